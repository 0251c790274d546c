"""Grows ranges of a forest's trees on the workers, each on all the rows or on a random share."""

from itertools import accumulate, pairwise
from operator import getitem
from typing import Any, NamedTuple

import numpy as np
from distributed import as_completed
from numpy.typing import NDArray
from sklearn.base import clone

from hingewood import _core
from hingewood._inputs.job import new_job, reporting, warn
from hingewood.dask._blocks import Block, join
from hingewood.dask._cluster import Cluster, Part
from hingewood.dask._plan import Plan, Recipe, make_plan, messages, settle, survey_block
from hingewood.ensemble._forest import Forest


class Grown(NamedTuple):
    model: _core.Model
    warnings: list[str]
    # What a model's bytes leave out.
    out_of_bag_predictions: NDArray[np.float64]
    rates: NDArray[np.float64]
    own_score: Any


def fit_forest(
    cluster: Cluster, forest: Forest, recipe: Recipe, parts: list[Part], whole: bool
) -> None:
    if forest.oob_score and not whole:
        raise _core.ParameterError(
            "oob_score needs all the rows on each worker, and the mode is 'partitioned'; turn it "
            "off, or give mode='whole'"
        )
    trees = recipe.values["n_estimators"]
    with reporting(forest.verbose, f"Fitting {type(forest).__name__}") as progress:
        # Even for the whole: a fault is then named by its partition, before any rows move.
        planned = make_plan(cluster, recipe, parts)
        planned.result().open(new_job())
        rows = None
        if whole:
            rows = cluster.submit(join, [part.block for part in parts])
            # Sums in one piece, so that class weights round as they do on one machine.
            planned = cluster.submit(
                settle, recipe, cluster.submit(survey_block, rows, None, recipe)
            )
            places: list[Any] = list(cluster.workers())[:trees] or [None]
            sources = [rows] * len(places)
        else:
            sources = _shuffle(cluster, parts, trees, recipe.values["random_state"])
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
        grown: Grown = joined.result()
    planned.result().adopt(forest, grown.model)
    forest._predictions, forest._rates = grown.out_of_bag_predictions, grown.rates
    if callable(forest.oob_score):
        forest.oob_score_ = grown.own_score
    forest._keep_training(_refuse_importances)
    for message in grown.warnings:
        warn(message, UserWarning)


def _refuse_importances(*_: object) -> _core.Model:
    raise AttributeError("oob_importances_ needs the training rows in memory; fit without Dask")


def _shuffle(cluster: Cluster, parts: list[Part], trees: int, seed: int) -> list[Any]:
    """Deals the rows that have weight into groups of equal size."""
    starts = list(accumulate((part.extent.weighted_rows for part in parts), initial=0))
    groups = min(trees, len(parts), starts.pop())
    dealt = cluster.map(_deal, [part.block for part in parts], starts, groups=groups, seed=seed)
    pieces = [cluster.map(getitem, dealt, [group] * len(dealt)) for group in range(groups)]
    return cluster.map(join, pieces)


def _deal(block: Block, start: int, groups: int, seed: int) -> list[Block]:
    rows = np.arange(len(block)) if block.weights is None else np.flatnonzero(block.weights)
    rows = np.random.default_rng([seed % 2**64, start]).permutation(rows)
    return [
        block.take(np.sort(rows[(group - start) % groups :: groups])) for group in range(groups)
    ]


def _grow(plan: Plan, block: Block, begin: int, end: int) -> bytes:
    return _core.grow_trees(plan.open(), plan.rows(block), begin, end, plan.recipe.job())


def _join(plan: Plan, ranges: list[bytes], whole: Block | None) -> Grown:
    job = plan.recipe.job()
    model = _core.join_trees(
        plan.open(job), ranges, None if whole is None else plan.rows(whole), job
    )
    forest = clone(plan.recipe.estimator)
    plan.adopt(forest, model)
    score = None
    if whole is not None and callable(forest.oob_score):
        score = forest._own_score(whole.y, whole.weights)
    return Grown(model, messages(job), forest._predictions, forest._rates, score)
