"""The growth suite: each command on a usual table, and with ten times one of its dimensions."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.report import table
from bench.runner import Runner
from bench.time_command import COMMAND

FACTOR = 10
TELLING_COLUMNS = 5

# A child's peak memory is counted from its parent's, so a bare interpreter starts the command.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
mute = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=mute)
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Shape(NamedTuple):
    rows: int = 2000
    columns: int = 20
    classes: int = 3
    categories: int = 20


# Each file has one in so many of the rows. The slowest commands get the smaller ones.
FILES = {"all.csv": 1, "tenth.csv": 10, "hundredth.csv": 100}


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def _commands() -> Iterator[str]:
    yield "inspect all.csv --target y"
    for kind in ["svm", "linear", "tree", "forest"]:
        model, is_slow = f"{kind}.hw", kind in ("svm", "forest")
        yield f"train all.csv --target y --model {kind} -o {model}"
        yield f"cv all.csv --target y --model {kind}"
        yield f"predict {model} all.csv"
        yield f"evaluate {model} all.csv"
        yield f"explain {model} {'hundredth' if is_slow else 'all'}.csv"
        yield f"explain {model} {'tenth' if is_slow else 'all'}.csv --importance"
        yield f"explain {model} all.csv --effect x0"
        yield f"report {model} all.csv -o page.html"
        yield f"show {model}"
        yield f"export {model} --format json"
    yield "compare tenth.csv --target y"


def _write(shape: Shape, folder: Path) -> None:
    """Classes are overlapping clouds in a few of the columns, and each favours one category."""
    random = np.random.default_rng(0)
    labels = np.arange(shape.rows) % shape.classes
    numbers = random.normal(size=(shape.rows, shape.columns))
    centres = 1.5 * random.normal(size=(shape.classes, TELLING_COLUMNS))
    numbers[:, :TELLING_COLUMNS] += centres[labels]
    chance = random.integers(shape.categories, size=shape.rows)
    categories = np.where(random.random(shape.rows) < 0.2, labels % shape.categories, chance)
    lines = [
        ",".join(f"{value:.4f}" for value in row) + f",c{category},y{label}\n"
        for row, category, label in zip(numbers, categories, labels, strict=True)
    ]
    header = ",".join(f"x{column}" for column in range(shape.columns)) + ",category,y\n"
    for name, one_in in FILES.items():
        (folder / name).write_text(header + "".join(lines[: shape.rows // one_in]))


def _run(command: str, folder: Path, threads: int) -> Cost:
    arguments = command.split()
    if arguments[0] not in ("show", "export"):
        arguments.append(f"--threads={threads}")
    launch = [sys.executable, "-I", "-S", "-c", LAUNCHER, str(COMMAND), *arguments]
    done = subprocess.run(launch, cwd=folder, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"hingewood {command} failed: {done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def _measure(shape: Shape, threads: int) -> list[Cost]:
    with tempfile.TemporaryDirectory() as folder:
        _write(shape, Path(folder))
        costs = [_run(command, Path(folder), threads) for command in _commands()]
    print(f"{shape}: {sum(cost.seconds for cost in costs):.1f} s", file=sys.stderr)
    return costs


def grow_tables(runner: Runner) -> Iterator[str]:
    usual = Shape()
    larger = [usual._replace(**{name: FACTOR * size}) for name, size in usual._asdict().items()]
    costs = [_measure(shape, runner.threads) for shape in [usual, *larger]]
    yield (
        f"The usual table has {usual.rows:,} rows, {usual.columns} numeric columns,"
        f" {usual.classes} classes and a column of {usual.categories} categories. The other"
        " cells are factors on its time / peak memory. Each is one run."
    )
    rows = [
        [
            f"`{command.replace(' --target y', '').partition(' -o ')[0]}`",
            f"{base.seconds:.3f}",
            f"{base.megabytes:.0f}",
            *(
                f"{cost.seconds / base.seconds:.1f} / {cost.megabytes / base.megabytes:.1f}"
                for cost in grown
            ),
        ]
        for command, base, *grown in zip(_commands(), *costs, strict=True)
    ]
    titles = [f"{FACTOR}x {name}" for name in Shape._fields]
    yield table(["Command", "Time, s", "Peak MB", *titles], rows)
