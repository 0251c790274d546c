"""The suites. Each names its workloads and yields the paragraphs of its report."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from bench.accuracy import compare_accuracy
from bench.cells import CELL_WORKLOADS, compare_cells
from bench.contenders import (
    COMMAND,
    DASK,
    FASTFOREST,
    FOREST_PEERS,
    HINGEWOOD,
    LIBLINEAR,
    MAPIE,
    ONEDAL,
    ONNX,
    QUANTILE_FOREST,
    ROOT,
    SHAP,
    SKLEARN,
    Contender,
)
from bench.forest_report import forest_times_table, row_table, sizes_table
from bench.grid_report import grid_ratios_table, grid_times_table
from bench.growth import grow_tables
from bench.optimal import OPTIMAL_WORKLOADS, STOPPED_WORKLOAD, held_out_accuracy, race_contree
from bench.reading import read_files
from bench.report import (
    Race,
    leading_cells,
    linear_ratios_table,
    linear_times_table,
    ratios_table,
    table,
    times_table,
)
from bench.runner import Entry, Runner
from bench.shapes import SWEEP_WORKLOADS
from bench.sweep_report import sweep_report
from bench.text import learn_from_text
from bench.workloads import (
    EXTRA_WORKLOADS,
    FOREST_COVTYPE,
    FOREST_HOUSING,
    FOREST_INPUT_WORKLOADS,
    FOREST_WORKLOADS,
    GRID_WORKLOADS,
    INTERVAL_WORKLOADS,
    LANDMARK_COVTYPE,
    LANDMARK_MILLION,
    LANDMARK_WORKLOADS,
    LINEAR_WORKLOADS,
    QUANTILE_WORKLOADS,
    ROW_WORKLOADS,
    SHAPLEY_ADULT,
    SVC_COVTYPE,
    SVC_INPUT_WORKLOADS,
    SVC_WHOLE_FASHION,
    SVC_WORKLOADS,
    SVR_HOUSING,
    TREE_COVTYPE,
    Problem,
    Workload,
)


@dataclass(frozen=True)
class Suite:
    title: str
    workloads: list[Workload]  # Empty if the suite makes its own data.
    run: Callable[[Runner, list[Problem]], Iterator[str]]


def _race(runner: Runner, problem: Problem, field: list[Contender], reference: Contender) -> Race:
    results = runner.race(problem, [Entry(contender, runner.threads) for contender in field])
    return Race(problem, {entry.contender: result for entry, result in results.items()}, reference)


def _against_peers(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    races = [_race(runner, problem, [HINGEWOOD, ONEDAL, SKLEARN], SKLEARN) for problem in problems]
    yield ratios_table(races)
    yield times_table(races)


def _sweep(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    races = []
    for problem in problems:
        words = set(problem.workload.name.split("-"))
        field = [HINGEWOOD, ONEDAL, SKLEARN]
        if "forest" in words:
            # Only scikit-learn has a forest for sparse rows.
            field = [HINGEWOOD, SKLEARN] if "sparse" in words else [*field, FASTFOREST]
        races.append(_race(runner, problem, field, SKLEARN))
    yield from sweep_report(races)
    yield times_table(races)


def _against_linear_peers(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    field = [HINGEWOOD, LIBLINEAR, SKLEARN]
    races = [_race(runner, problem, field, HINGEWOOD) for problem in problems]
    yield linear_ratios_table(races)
    yield linear_times_table(races)


def _against_forest_peers(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    races = [_race(runner, problem, [HINGEWOOD, *FOREST_PEERS], SKLEARN) for problem in problems]
    yield ratios_table(races)
    yield sizes_table(races)
    yield forest_times_table(races)


def _against_grid_peers(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    field = [replace(each, timer="bench.time_grid") for each in [HINGEWOOD, ONEDAL, SKLEARN]]
    races = [_race(runner, problem, field, field[-1]) for problem in problems]
    yield grid_ratios_table(races)
    yield grid_times_table(races)


def _with_landmarks(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    rows = []
    for problem in problems:
        others = {LANDMARK_COVTYPE.name: [SKLEARN], LANDMARK_MILLION.name: [DASK]}
        race = _race(
            runner, problem, [HINGEWOOD, *others.get(problem.workload.name, [])], HINGEWOOD
        )
        for contender, result in race.results.items():
            cells = [f"{1e6 * result.fit / problem.shape[0]:.1f}", f"{result.predict:.3g}"]
            cells += [f"{result.score:.4f}", "" if result.gap is None else f"{result.gap:.1e}"]
            rows.append([*leading_cells(race, contender), *cells, f"{result.megabytes:,.0f}"])
        if race.results.keys() == {HINGEWOOD, SKLEARN}:
            ours, theirs = race.results.values()
            yield (
                f"On {problem.workload.name} the fit is {theirs.fit / ours.fit:.1f}x as fast as"
                f" Nystroem and LinearSVC, and {'no' if ours.score >= theirs.score else '**is**'}"
                " less accurate."
            )
    header = ["Workload", "Rows x columns", "Contender", "Version", "Fit, s", "A row, µs"]
    yield table([*header, "Predict, s", "Accuracy", "Gap", "Peak MB"], rows)


def _against_sklearn(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    races = [_race(runner, problem, [HINGEWOOD, SKLEARN], SKLEARN) for problem in problems]
    yield ratios_table(races)
    yield forest_times_table(races)


def _row_by_row(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    yield row_table([_race(runner, problem, [HINGEWOOD, ONNX], ONNX) for problem in problems])


def _shapley_values(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    rows = []
    for problem in problems:
        results = _race(runner, problem, [HINGEWOOD, SHAP], SHAP).results
        if len(results) == 2:
            ours, theirs = results[HINGEWOOD].predict, results[SHAP].predict
            cells = [f"{ours:.3g}", f"{theirs:.3g}", results[SHAP].version, f"{theirs / ours:.1f}x"]
            rows.append([problem.workload.name, *cells])
    yield table(["Workload", "Ours, s a row", "shap", "Its version", "Ratio"], rows)


def _beside(
    peer: Contender, figures: dict[str, str], runner: Runner, problems: list[Problem]
) -> Iterator[str]:
    """Ours and one peer, both run by the peer's timer. `figures` gives each one's heading."""
    rows = []
    for problem in problems:
        field = [replace(HINGEWOOD, timer=peer.timer), peer]
        results = _race(runner, problem, field, peer).results
        if len(results) == 2:
            ours, theirs = results.values()
            cells = [f"{getattr(ours, name):.4g} / {getattr(theirs, name):.4g}" for name in figures]
            for step in ["fit", "predict"]:
                own, other = getattr(ours, step), getattr(theirs, step)
                cells.append(f"{own:.3g} / {other:.3g} = {other / own:.1f}x")
            rows.append([problem.workload.name, *cells, theirs.version])
    yield f"Each cell has ours, and then {peer.name}'s."
    yield table(["Workload", *figures.values(), "Fit, s", "Predict, s", "Its version"], rows)


def _through_the_command(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    # The default cache, not the peers' 2000 MB, which would make the memory bound meaningless.
    runner = replace(runner, our_params={"cache_size": 200} | runner.our_params)
    races = [_race(runner, problem, [COMMAND, ONEDAL], ONEDAL) for problem in problems]
    yield "The command's times include reading the gzip files, and writing or loading the model."
    yield ratios_table(races)
    yield times_table(races)
    for race in races:
        if COMMAND in race.results:
            rows, columns = race.problem.shape
            cache = runner.params(race.problem, COMMAND)["cache_size"]
            bound = 2 * rows * columns * 4 / 2**20 + cache + 100
            peak = race.results[COMMAND].megabytes
            yield (
                f"The command peaks at {peak:,.0f} MB, {'within' if peak <= bound else '**over**'}"
                f" {bound:,.0f} MB: twice the float32 data, a cache of {cache} MB, and 100 MB."
            )


def _one_against_two_threads(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    rows = []
    for problem in problems:
        results = runner.race(problem, [Entry(HINGEWOOD, 1), Entry(HINGEWOOD, 2)])
        if len(results) == 2:
            one, two = results.values()
            rows.append(
                [
                    problem.workload.name,
                    f"{one.fit:.3g} / {two.fit:.3g} = {one.fit / two.fit:.2f}x",
                    f"{one.predict:.3g} / {two.predict:.3g} = {one.predict / two.predict:.2f}x",
                    "yes" if one.fingerprint and one.fingerprint == two.fingerprint else "**no**",
                ]
            )
    yield table(["Workload", "Fit, s", "Predict, s", "Identical bits"], rows)


def _kernel_tile(_runner: Runner, _problems: list[Problem]) -> Iterator[str]:
    build = ["cmake", "--build", "--preset", "release", "--target", "kernel_tile"]
    subprocess.run(build, cwd=ROOT, stdout=sys.stderr, check=True)
    yield subprocess.check_output([ROOT / "build/release/bench/kernel_tile"], text=True).strip()


SUITES = {
    "sweep": Suite("Shapes of data", SWEEP_WORKLOADS, _sweep),
    "svc": Suite("RBF classifiers", SVC_WORKLOADS, _against_peers),
    "svr": Suite("RBF regression", [SVR_HOUSING], _against_peers),
    "svc-inputs": Suite("RBF classifiers on other inputs", SVC_INPUT_WORKLOADS, _against_peers),
    "tile": Suite("The kernel tile", [], _kernel_tile),
    "linear": Suite("Linear classifiers", LINEAR_WORKLOADS, _against_linear_peers),
    "cells": Suite("Cells", CELL_WORKLOADS, compare_cells),
    "landmarks": Suite("Landmarks", LANDMARK_WORKLOADS, _with_landmarks),
    "grid": Suite("Grid search", GRID_WORKLOADS, _against_grid_peers),
    "forest": Suite("Random forests", FOREST_WORKLOADS, _against_forest_peers),
    "forest-inputs": Suite(
        "Forests on other inputs", FOREST_INPUT_WORKLOADS, _against_forest_peers
    ),
    "row": Suite("One row through a forest", ROW_WORKLOADS, _row_by_row),
    "explain": Suite("Shapley values of a forest", [SHAPLEY_ADULT], _shapley_values),
    "intervals": Suite(
        "Intervals and sets",
        INTERVAL_WORKLOADS,
        partial(_beside, MAPIE, {"coverage": "Coverage", "width": "Mean width"}),
    ),
    "quantiles": Suite(
        "Quantile forests",
        QUANTILE_WORKLOADS,
        partial(_beside, QUANTILE_FOREST, {"pinball": "Pinball loss"}),
    ),
    "tree": Suite("One tree", [TREE_COVTYPE], _against_sklearn),
    "optimal": Suite("Optimal trees", [*OPTIMAL_WORKLOADS, STOPPED_WORKLOAD], race_contree),
    "optimal-accuracy": Suite(
        "Optimal trees on held-out rows",
        [each for each in OPTIMAL_WORKLOADS if each.params["max_depth"] == 3],
        held_out_accuracy,
    ),
    "extra": Suite("Extra trees and isolation forests", EXTRA_WORKLOADS, _against_sklearn),
    "command": Suite("Through the command", [SVC_WHOLE_FASHION], _through_the_command),
    "accuracy": Suite("Accuracy on raw tables", [], lambda runner, _: compare_accuracy(runner)),
    "text": Suite("A column of text", [], lambda runner, _: learn_from_text(runner)),
    "read": Suite("Reading", [], lambda runner, _: read_files(runner)),
    "growth": Suite("Growth", [], lambda runner, _: grow_tables(runner)),
    "threads": Suite(
        "One thread against two",
        [SVC_COVTYPE, FOREST_COVTYPE, FOREST_HOUSING, TREE_COVTYPE],
        _one_against_two_threads,
    ),
}
