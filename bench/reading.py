"""The read suite: generated CSV and LIBSVM files of two sizes, against the usual readers."""

import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.contenders import HINGEWOOD, PYARROW, SKLEARN, Contender, interpreter, variables
from bench.report import table
from bench.runner import Runner

SMALL, LARGE = 20, 200
CELLS = 50


def _csv_line(random: np.random.Generator) -> str:
    return ",".join(f"{value:.6f}" for value in random.normal(size=CELLS)) + "\n"


def _libsvm_line(random: np.random.Generator) -> str:
    indices = np.cumsum(random.integers(1, 400, CELLS))
    pairs = zip(indices, random.normal(size=CELLS), strict=True)
    cells = " ".join(f"{index}:{value:.6f}" for index, value in pairs)
    return f"{random.choice(['+1', '-1'])} {cells}\n"


class Form(NamedTuple):
    name: str
    header: str
    line: Callable[[np.random.Generator], str]
    peer: Contender


FORMS = [
    Form("CSV", ",".join(f"x{column}" for column in range(CELLS)) + "\n", _csv_line, PYARROW),
    Form("LIBSVM", "", _libsvm_line, SKLEARN),
]


def _write(form: Form, folder: Path) -> dict[int, int]:
    """Writes a file for each size in megabytes, named by it, and returns the rows of each."""
    random = np.random.default_rng(0)
    lines = [form.line(random) for _ in range(4000)]
    length = statistics.mean(map(len, lines))
    rows = {0: 100} | {size: round(size * 1e6 / length) for size in [SMALL, LARGE]}
    for size, count in rows.items():
        with (folder / str(size)).open("w") as file:
            file.write(form.header)
            file.writelines(lines[index] for index in random.integers(len(lines), size=count))
    return rows


def _run(runner: Runner, contender: Contender, file: Path, rows: int) -> dict[str, float]:
    job = {
        "reader": contender.name,
        "threads": runner.threads,
        "file": str(file),
        "warm_up": str(file.with_name("0")),
    }
    python = (runner.peers_python if contender.is_peer else None) or interpreter(contender)
    output = subprocess.check_output(
        [python, "-m", "bench.time_read", json.dumps(job)], env=variables(runner.threads)
    )
    run: dict[str, float] = json.loads(output)
    if run["rows"] != rows:
        raise SystemExit(f"{contender.name} read {run['rows']} rows of {rows}.")
    print(f"{contender.name}, {file.name} MB: {run['seconds']:.3f} s", file=sys.stderr)
    return run


def _race(runner: Runner, form: Form) -> Iterator[list[str]]:
    entries = [(HINGEWOOD, SMALL), (HINGEWOOD, LARGE), (form.peer, LARGE)]
    runs: dict[tuple[Contender, int], list[dict[str, float]]] = {
        entry: [] for entry in entries if entry[0].name in runner.chosen
    }
    with tempfile.TemporaryDirectory() as folder:
        rows = _write(form, Path(folder))
        for _ in range(runner.repeats):
            for (contender, size), done in runs.items():
                done.append(_run(runner, contender, Path(folder, str(size)), rows[size]))
    seconds = {
        entry: statistics.median(run["seconds"] for run in done) for entry, done in runs.items()
    }
    for (contender, size), done in runs.items():
        peer = None if contender.is_peer else seconds.get((form.peer, size))
        yield [
            f"{form.name}, {size} MB",
            contender.name,
            f"{seconds[contender, size]:.3g}",
            f"{max(run['megabytes'] for run in done):,.0f}",
            f"{peer / seconds[contender, size]:.2f}x" if peer else "",
        ]


def read_files(runner: Runner) -> Iterator[str]:
    rows = [row for form in FORMS for row in _race(runner, form)]
    yield table(["File", "Reader", "Time, s", "Rise in peak memory, MB", "Ratio"], rows)
