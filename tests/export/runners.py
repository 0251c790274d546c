"""Runs exports where their users would: in databases, in C and in ONNX's runtimes."""

import contextlib
import csv
import sqlite3
import subprocess
import warnings

import duckdb
import numpy as np
import onnx.reference
import onnxruntime
import pandas as pd


def _query(model):
    return f"SELECT {model.export('sql')} FROM t"


def sqlite_frame(model, frame):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        return [value for (value,) in database.execute(_query(model))]


def sqlite_import(model, path):
    """As the shell's .import leaves a file: all text, and '' for an empty cell."""
    return sqlite_frame(model, pd.read_csv(path, dtype=str, keep_default_na=False))


def duckdb_select(model, source, frame=None):
    with duckdb.connect(config={"threads": 1}) as database:
        if frame is not None:
            database.register("frame", frame)
        database.execute(f"CREATE TABLE t AS {source}")
        return [value for (value,) in database.execute(_query(model)).fetchall()]


def duckdb_frame(model, frame):
    return duckdb_select(model, "SELECT * FROM frame", frame)


def duckdb_file(model, path):
    return duckdb_select(model, f"SELECT * FROM read_csv('{path}', header = true)")


def duckdb_text(model, path):
    return duckdb_select(model, f"SELECT * FROM read_csv('{path}', header = true, all_varchar = 1)")


_PROGRAM = r"""
#include <stdio.h>
#include "model.h"

int main(int count, char **cells) {
  for (++cells; count > 1; count -= MODEL_COLUMNS) {
    double row[MODEL_COLUMNS];
    for (size_t column = 0; column < MODEL_COLUMNS; ++column) {
      row[column] = model_cell(column, *cells++);
    }
#ifdef MODEL_CLASSES
    puts(model_predict(row) < 0 ? "" : model_label(model_predict(row)));
#else
    printf("%.17g\n", model_predict(row));
#endif
  }
  return 0;
}
"""


def c_file(model, path):
    """Hands the header the text of each cell."""
    model.export("c", path.parent / "model.h")
    (path.parent / "main.c").write_text(_PROGRAM)
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(["cc", *strict, "main.c", "-lm", "-o", "main"], cwd=path.parent, check=True)
    with path.open(newline="", encoding="utf-8") as file:
        cells = [row[name] for row in csv.DictReader(file) for name in model.feature_names_in_]
    done = subprocess.run([path.parent / "main", *cells], capture_output=True, check=True)
    return [line or None for line in done.stdout.decode().splitlines()]


def onnx_frame(model, frame, reference=False):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the export reads numbers only")
        data = model.export("onnx")
    feed = {}
    for given in onnx.load_from_string(data).graph.input:
        cells = frame[given.name]
        if given.type.tensor_type.elem_type == onnx.TensorProto.STRING:
            cells = np.array(["" if pd.isna(cell) else str(cell) for cell in cells], object)
        elif cells.dtype.kind == "M":
            cells = (cells - pd.Timestamp(0)) / pd.Timedelta(days=1)
        else:
            cells = cells.astype(float)
        feed[given.name] = np.asarray(cells).reshape(-1, 1)
    if reference:
        return onnx.reference.ReferenceEvaluator(data).run(None, feed)[0].tolist()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(data, options).run(None, feed)[0].tolist()


FILE_RUNNERS = [sqlite_import, duckdb_file, duckdb_text, c_file]
FRAME_RUNNERS = [sqlite_frame, duckdb_frame, onnx_frame]
