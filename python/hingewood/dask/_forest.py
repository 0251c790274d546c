"""Grows ranges of a forest's trees on the workers, each on all the rows or on a random share."""

from itertools import accumulate, pairwise
from operator import getitem
from typing import Any

import numpy as np
from distributed import as_completed
from sklearn.base import clone

from hingewood import _core
from hingewood._inputs.job import new_job, warn
from hingewood.dask._blocks import Block, join
from hingewood.dask._cluster import Cluster, Part
from hingewood.dask._plan import FitSpec, Plan, make_plan, messages, summarize_block
from hingewood.ensemble._forest import Forest


def fit_forest(
    cluster: Cluster, forest: Forest, spec: FitSpec, parts: list[Part], whole: bool
) -> None:
    if forest.oob_score and not whole:
        raise _core.ParameterError(
            "oob_score needs all the rows on each worker, and the mode is 'partitioned'; turn it "
            "off, or give mode='whole'"
        )
    trees = spec.values["n_estimators"]
    with forest._progress() as progress:
        # Even for the whole: a fault is then named by its partition, before any rows move.
        planned = make_plan(cluster, spec, parts)
        planned.result().open(new_job())
        rows = None
        if whole:
            rows = cluster.submit(join, [part.block for part in parts])
            # Sums in one piece, so that class weights round as they do on one machine.
            planned = cluster.submit(Plan, spec, cluster.submit(summarize_block, rows, None, spec))
            places: list[Any] = list(cluster.workers())[:trees] or [None]
            sources = [rows] * len(places)
        else:
            sources = _shuffle(cluster, parts, trees, spec.values["random_state"])
            places = [None] * len(sources)
        ends = [trees * index // len(sources) for index in range(len(sources) + 1)]
        ranges = [
            cluster.submit(_grow, planned, source, begin, end, near=place)
            for source, place, (begin, end) in zip(sources, places, pairwise(ends), strict=True)
        ]
        del sources
        joined = cluster.submit(_join, planned, ranges, rows)
        if progress:
            for count, _ in enumerate(as_completed(ranges), start=1):
                progress(count / len(ranges))
        fitted, warnings = joined.result()
    planned.result().set_model(forest, fitted._model)
    for name in vars(fitted).keys() & {"_oob_predictions", "_row_rates", "oob_score_"}:
        setattr(forest, name, getattr(fitted, name))
    forest._keep_training(_refuse_importances)
    for message in warnings:
        warn(message, UserWarning)


def _refuse_importances(*_: object) -> _core.Model:
    raise AttributeError("oob_importances_ needs the training rows in memory; fit without Dask")


def _shuffle(cluster: Cluster, parts: list[Part], trees: int, seed: int) -> list[Any]:
    """Assigns the rows that have weight at random to groups of equal size."""
    starts = list(accumulate((part.weighted_rows for part in parts), initial=0))
    groups = min(trees, len(parts), starts.pop())
    split = cluster.map(_split, [part.block for part in parts], starts, groups=groups, seed=seed)
    pieces = [cluster.map(getitem, split, [group] * len(split)) for group in range(groups)]
    return cluster.map(join, pieces)


def _split(block: Block, start: int, groups: int, seed: int) -> list[Block]:
    rows = np.arange(len(block)) if block.weights is None else np.flatnonzero(block.weights)
    rows = np.random.default_rng([seed % 2**64, start]).permutation(rows)
    return [
        block.take(np.sort(rows[(group - start) % groups :: groups])) for group in range(groups)
    ]


def _grow(plan: Plan, block: Block, begin: int, end: int) -> bytes:
    return _core.grow_trees(plan.open(), plan.rows(block), begin, end, plan.spec.job())


def _join(plan: Plan, ranges: list[bytes], whole: Block | None) -> tuple[Forest, list[str]]:
    job = plan.spec.job()
    model = _core.join_trees(
        plan.open(job), ranges, None if whole is None else plan.rows(whole), job
    )
    forest = clone(plan.spec.estimator)
    plan.set_model(forest, model)
    if whole is not None and callable(forest.oob_score):
        forest.oob_score_ = forest._own_score(whole.y, whole.weights)
    return forest, messages(job)
