"""The accuracy suite: `compare --blend` on raw tables, beside boosted trees at their defaults."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import geometric_mean

import pandas as pd
from sklearn.datasets import make_classification, make_friedman1

import hingewood
from bench.contenders import (
    CATBOOST,
    HINGEWOOD,
    LIGHTGBM,
    WORK_FOLDER,
    Contender,
    interpreter,
    variables,
)
from bench.raw_tables import OTHER_TABLES, TABLES, RawTable
from bench.report import table
from bench.runner import Runner

FOLDER = WORK_FOLDER / "tables"
FIELD = [HINGEWOOD, LIGHTGBM, CATBOOST]
# Below this, a classifier's error is a row or two, and a ratio says nothing.
LEAST_ERROR = 0.001


def _result(runner: Runner, raw: RawTable, contender: Contender) -> dict[str, float]:
    kept = FOLDER / f"{raw.name}-{contender.name}-{runner.threads}.json"
    if contender.name in runner.chosen:
        job = raw._asdict() | {
            "file": str(FOLDER / f"{raw.name}.csv"),
            "package": contender.package,
            "threads": runner.threads,
            "params": {"blend": True} | runner.our_params,
        }
        words = [str(interpreter(contender)), "-m", "bench.time_accuracy", json.dumps(job)]
        kept.write_bytes(subprocess.check_output(words, env=variables(runner.threads)))
        print(f"{raw.name}, {contender.name}: {kept.read_text().strip()}", file=sys.stderr)
    if not kept.exists():
        raise SystemExit(f"No result of {contender.name} is kept for {raw.name}; let it run.")
    return dict(json.loads(kept.read_text()))


def _table(runner: Runner, tables: list[RawTable]) -> str:
    rows, ratios = [], []
    for raw in tables:
        results = [_result(runner, raw, contender) for contender in FIELD]
        ours, *peers = (max(each["error"], 0 if raw.regresses else LEAST_ERROR) for each in results)
        ratios.append([ours / peer for peer in peers])
        times = " / ".join(f"{each['seconds']:.1f}" for each in results)
        error = f"{results[0]['error']:.{5 if raw.regresses else 3}g}"
        rows.append([raw.name, error, *(f"{ratio:.2f}" for ratio in ratios[-1]), times])
    means = [f"**{geometric_mean(column):.3f}**" for column in zip(*ratios, strict=True)]
    header = ["Table", "Our error", "Over LightGBM's", "Over CatBoost's", "Seconds, in that order"]
    return table(header, [*rows, ["Geometric mean", "", *means, ""]])


def _times(runner: Runner) -> str:
    sizes = {"n_samples": 5000, "n_features": 50, "random_state": 0}
    tables = {
        "Friedman's first regression": make_friedman1(**sizes, noise=1),
        "Three classes": make_classification(**sizes, n_informative=15, n_classes=3, flip_y=0.05),
    }
    rows = []
    for name, (X, y) in tables.items():
        frame = pd.DataFrame(X).add_prefix("x").assign(y=y)
        start = time.perf_counter()
        hingewood.compare(frame, "y", blend=True, n_jobs=runner.threads)
        rows.append([name, f"{time.perf_counter() - start:.1f}"])
    return table(["5,000 x 50", "Seconds"], rows)


def compare_accuracy(runner: Runner) -> Iterator[str]:
    words = [interpreter(LIGHTGBM), "-m", "bench.raw_tables", runner.data, FOLDER]
    subprocess.run(list(map(str, words)), env=variables(runner.threads), check=True)
    yield _table(runner, TABLES)
    yield "On other tables:"
    yield _table(runner, OTHER_TABLES)
    yield _times(runner)
