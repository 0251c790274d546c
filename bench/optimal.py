"""The optimal suites: our search against ConTree's, and its held-out accuracy beside CART's."""

import statistics
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, cross_val_score

import hingewood
from bench.contenders import CONTREE, HINGEWOOD
from bench.datasets import Dataset, Split
from bench.report import table
from bench.runner import Entry, Result, Runner
from bench.workloads import Problem, Workload

NAMES = ["banknote", "bidding", "magic", "occupancy", "page", "raisin", "rice", "segment", "wilt"]
OURS = replace(HINGEWOOD, timer=CONTREE.timer)


def _read_ranks(paths: list[Path]) -> Split:
    """ConTree stores float32, and merges values that are closer than 1e-7."""
    rows = pd.read_csv(paths[0])
    y = np.unique(rows.pop("class"), return_inverse=True)[1]
    X = rows.rank(method="dense").to_numpy()
    return Split(X, y, X, y)


def _workload(name: str, depth: int, time_limit: int = 3600) -> Workload:
    source = (
        "From the UCI Machine Learning Repository, as in `train-datasets` of"
        " https://github.com/ConSol-Lab/contree, with a header and the target `class`."
    )
    dataset = Dataset((f"optimal/{name}.csv.gz",), source, _read_ranks)
    params = {"max_depth": depth, "time_limit": time_limit}
    return Workload(f"{name}-{depth}", dataset, "tree.DecisionTreeClassifier", params)


OPTIMAL_WORKLOADS = [_workload(name, depth) for depth in (2, 3) for name in NAMES]
STOPPED_WORKLOAD = _workload("magic", 5, time_limit=5)


def _errors(problem: Problem, result: Result) -> str:
    return f"{round((1 - result.score) * problem.shape[0]):,}"


def race_contree(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    entries = [Entry(CONTREE, 1), Entry(OURS, 1), Entry(OURS, 2)]
    rows, ratios = [], dict[tuple[int, int], list[float]]()
    for problem in problems:
        results = runner.race(problem, entries)
        peer = results.get(entries[0])
        for entry, result in results.items():
            ratio = peer.fit / result.fit if peer and result is not peer else None
            if (
                peer
                and ratio
                and result.score == peer.score
                and problem.workload != STOPPED_WORKLOAD
            ):
                depth = problem.workload.params["max_depth"]
                ratios.setdefault((depth, entry.threads), []).append(ratio)
            who = [problem.workload.name, entry.contender.name, str(entry.threads)]
            cells = [
                f"{result.fit:.3g}",
                f"{ratio:.1f}x" if ratio else "",
                _errors(problem, result),
            ]
            rows.append([*who, *cells])
    yield table(["Workload", "Contender", "Threads", "Fit, s", "Faster by", "Errors"], rows)
    means = [
        [str(depth), str(threads), str(len(own)), f"{statistics.geometric_mean(own):.1f}x"]
        for (depth, threads), own in ratios.items()
    ]
    yield table(["Depth", "Threads", "Sets with equal errors", "Geometric mean"], means)


def held_out_accuracy(runner: Runner, problems: list[Problem]) -> Iterator[str]:
    """Each as `train` fits it, with `ccp_alpha` chosen by cross-validation."""
    warnings.filterwarnings("ignore", "the search stopped")
    greedy = hingewood.DecisionTreeClassifier(
        criterion="entropy", max_depth=3, ccp_alpha="cv", random_state=0, n_jobs=runner.threads
    )
    optimal = hingewood.DecisionTreeClassifier(**greedy.get_params())
    optimal.set_params(search="optimal", time_limit=5)
    rows = []
    for problem in problems:
        frame = pd.read_csv(problem.files[0])
        y, folds = frame.pop("class"), StratifiedKFold(5, shuffle=True, random_state=0)
        means = [
            100 * cross_val_score(each, frame, y, cv=folds).mean() for each in (greedy, optimal)
        ]
        cells = [*(f"{mean:.2f}" for mean in means), f"{means[1] - means[0]:+.2f}"]
        rows.append([problem.workload.name, *cells])
    yield table(["Workload", "CART, %", "Optimal, %", "Gain"], rows)
