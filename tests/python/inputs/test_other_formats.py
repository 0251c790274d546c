"""Parquet, Feather and Excel files, Arrow data and DuckDB results give the model that CSV does."""

import os
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import hingewood
from hingewood.model_selection import GridSearchCV

WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path),
    "feather": lambda frame, path: frame.to_feather(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    size = random.normal(5, 2, 80).round(3)
    return pd.DataFrame(
        {
            "size": np.where(random.random(80) < 0.1, np.nan, size),
            "town": random.choice(["Łódź", "New, York", "Oslo"], 80),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(99, size=80), "D"),
            "count": random.integers(900, size=80),
            "kind": np.where(size + random.normal(size=80) > 5, "big", "small"),
        }
    )


@pytest.fixture
def clean(frame, tmp_path):
    frame.to_csv(tmp_path / "clean.csv", index=False)
    return hingewood.train(tmp_path / "clean.csv", "kind")


@pytest.mark.parametrize("end", WRITERS)
def test_a_path_serves_wherever_one_is_taken(end, frame, clean, tmp_path):
    WRITERS[end](frame, tmp_path / f"rows.{end}")
    path = (tmp_path / f"rows.{end}").rename(tmp_path / "rows")
    expected = clean.decision_function(frame)
    assert_array_equal(hingewood.train(path, "kind").decision_function(path), expected)
    assert_array_equal(clean.decision_function(str(path)), expected)
    assert_array_equal(clean.explain(path).values, clean.explain(frame).values)
    assert clean.report(path).figures == clean.report(tmp_path / "clean.csv").figures


@pytest.mark.parametrize("end", WRITERS)
def test_the_commands_line_converts_the_file(end, frame, clean, command):
    WRITERS[end](frame, f"it's$HOME.{end}")
    message = command.error(f"inspect it's$HOME.{end}", 1)
    line = message[message.index("python3 -c") :]
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    subprocess.run(line, shell=True, check=True, env=variables)
    converted = hingewood.train(f"it's$HOME.{end}.csv", "kind")
    assert_array_equal(converted.decision_function(frame), clean.decision_function(frame))
    again = subprocess.run(line, shell=True, env=variables, capture_output=True, text=True)
    assert "FileExistsError" in again.stderr


def test_a_sheet_is_read_as_its_text_would_be(tmp_path):
    rows = [["Prices"], [], ["x", "y"], [1.787, "a"], [476, "b"], ["***", "a"], ["12.5", "b"]]
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame([*rows, ["soon", "a"]]).to_excel(
            book, sheet_name="old", index=False, header=False
        )
        pd.DataFrame(rows).to_excel(book, sheet_name="new", index=False, header=False)
    with pytest.warns(UserWarning, match="skipped 1 line above"):
        model = hingewood.train(path, "y", "tree", sheet="new", ccp_alpha=0)
    assert model.tree_.threshold[0] == pytest.approx((1.787 + 12.5) / 2, abs=5)
    with (
        pytest.warns(UserWarning, match=r"first of the sheets \['old', 'new'\]"),
        pytest.raises(hingewood.Error, match=r"book.xlsx, line 8, column 'x': 'soon'"),
    ):
        hingewood.train(path, "y")
    with pytest.raises(hingewood.ParameterError, match=r"give one of \['old', 'new'\]"):
        hingewood.train(path, "y", sheet="other")


def test_a_named_index_is_a_column_and_a_folder_is_one_table(frame, clean, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    for number, part in enumerate([frame[:30], frame[30:]]):
        part.set_index("town").to_parquet(folder / f"{number}.parquet")
    assert_array_equal(clean.decision_function(folder), clean.decision_function(frame))


@pytest.mark.parametrize(
    ("end", "setting"),
    [("parquet", "decimal"), ("feather", "missing"), ("xlsx", "encoding"), ("parquet", "sheet")],
)
def test_a_setting_that_does_not_apply_is_refused(end, setting, frame, tmp_path):
    WRITERS[end](frame, path := tmp_path / f"rows.{end}")
    with pytest.raises(hingewood.ParameterError, match=f"^{setting} .*leave it out"):
        hingewood.train(path, "kind", **{setting: "comma"})


@pytest.mark.parametrize("end", WRITERS)
def test_a_damaged_file_or_a_missing_library_is_named(end, frame, tmp_path, monkeypatch):
    WRITERS[end](frame, path := tmp_path / f"rows.{end}")
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(hingewood.Error, match=f"rows.{end} cannot be read as"):
        hingewood.train(path, "kind")
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=r"pip install 'hingewood\[(excel|parquet)\]'"):
        hingewood.train(path, "kind")


SOURCES = {
    "table": pa.Table.from_pandas,
    "batch": pa.RecordBatch.from_pandas,
    "stream": lambda rows: pa.Table.from_pandas(rows).to_reader(7),
    "relation": lambda rows: duckdb.sql("SELECT * FROM rows"),
    "cursor": lambda rows: duckdb.connect().execute("SELECT * FROM rows"),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_arrow_data_and_duckdb_results_are_frames(source, frame, clean):
    model = hingewood.train(source(frame), "kind")
    assert_array_equal(model.decision_function(source(frame)), clean.decision_function(frame))
    X, y = frame.drop(columns="kind"), frame["kind"]
    tree = hingewood.DecisionTreeClassifier(categorical_features=["town"], random_state=0)
    assert tree.fit(source(X), pa.array(y)).rules() == tree.fit(X, y).rules()
    search = GridSearchCV(tree, {"max_depth": [1, 2]})
    assert search.fit(source(X), y).best_score_ == search.fit(X, y).best_score_


def test_duckdbs_types_equal_their_text(tmp_path):
    rows = duckdb.sql("""
        SELECT (i / 10)::DECIMAL(9, 2) AS a, (i * 7 % 10)::HUGEINT AS b, i % 2 = 0 AS c,
          TIMESTAMPTZ '2024-01-01 10:00:00+02' + INTERVAL (i % 5) HOUR AS d,
          DATE '2024-01-01' + i::INT AS e, (['x', 'y', NULL])[i % 3 + 1]::ENUM('x', 'y') AS f,
          TIME '10:00' + INTERVAL (i % 7) MINUTE AS g, NULLIF(i % 4, 2)::DECIMAL(4, 1) AS h,
          INTERVAL (i % 6) HOUR AS k, sin(i) AS y
        FROM range(30) AS t(i)""")
    rows.to_csv(str(path := tmp_path / "rows.csv"))
    assert_array_equal(
        hingewood.train(rows, "y").predict(rows), hingewood.train(path, "y").predict(path)
    )
