"""Spreads a grid search over the workers."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, cycle, product
from traceback import format_exc
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import clone

from hingewood import _core
from hingewood import _sklearn_private as private
from hingewood.dask._blocks import Block, join
from hingewood.dask._cluster import Cluster, Part
from hingewood.dask._learner import fit_parts, fit_spec
from hingewood.model_selection import GridSearchCV
from hingewood.model_selection._grid import Candidate
from hingewood.model_selection._scoring import Scoring, needed_methods, with_predictions

Rows = NDArray[np.intp]
Split = tuple[Rows, Rows]
# As scikit-learn's `_fit_and_score` returns it.
FitResult = dict[str, Any]
# A block's targets, and each method's output for its rows.
Predictions = tuple[Block, dict[str, NDArray[Any]]]

# Each fit on partitions holds a copy of its fold, and keeps every worker busy for part of a round.
_FITS_AT_ONCE = 2


@dataclass(frozen=True)
class BlockScoring(Scoring):
    weighs: bool  # Whether the scorer takes the rows' weights.

    def params(self, block: Block) -> dict[str, Any]:
        return {"sample_weight": block.weights} if self.weighs and block.weights is not None else {}


def fit_search(
    cluster: Cluster,
    search: GridSearchCV,
    candidates: list[Candidate],
    parts: list[Part],
    whole: bool,
) -> None:
    if get_config()["enable_metadata_routing"]:
        raise _core.ParameterError(
            "metadata routing does not apply to a search on Dask; turn it off"
        )
    scorer, refit_metric = private.search_scorers(search)
    if not whole and needed_methods(scorer) is None:
        raise _core.ParameterError(
            "this scoring may read X, which needs mode='whole'; give a metric's name, or one from "
            "make_scorer"
        )
    blocks = [part.block for part in parts]
    targets = cluster.submit(join, cluster.map(_without_columns, blocks))
    splits = cluster.submit(_split, clone(search), targets)
    folds, is_weighted = cluster.submit(_folds_and_is_weighted, splits, targets).result()
    weighs = is_weighted and private.scorers_take_weights(search)
    scoring = BlockScoring(scorer, search.error_score, search.return_train_score, weighs)
    fits = list(product(candidates, range(folds)))
    search.n_splits_ = folds
    search._print_opening(len(candidates))
    if whole:
        rows = cluster.submit(join, blocks)
        places: Any = cycle(list(cluster.workers()) or [None])
        fit_results = cluster.client.gather(
            [
                cluster.submit(
                    _on_whole, candidate.estimator, rows, splits, fold, scoring, near=place
                )
                for (candidate, fold), place in zip(fits, places, strict=False)
            ]
        )
    else:
        by_fold = [
            _on_fold(cluster, candidates, parts, splits, fold, scoring) for fold in range(folds)
        ]
        fit_results = [result for own in zip(*by_fold, strict=True) for result in own]
    for (candidate, fold), result in zip(fits, fit_results, strict=True):
        search._print_fit(candidate, fold, result)
    search._set_results(fit_results, candidates, scorer, refit_metric)
    search.dask_mode_ = "whole" if whole else "partitioned"
    if search.refit:
        search._refit(
            candidates, lambda best: fit_parts(cluster, best, fit_spec(best), parts, whole)
        )


def _without_columns(block: Block) -> Block:
    return Block(np.empty((len(block), 0)), block.y, block.weights)


def _folds_and_is_weighted(splits: list[Split], targets: Block) -> tuple[int, bool]:
    return len(splits), targets.weights is not None


def _split(search: GridSearchCV, targets: Block) -> list[Split]:
    """On one worker, so that the folds are those of one machine."""
    return search._splits(targets.X, targets.y, {})


def _on_whole(
    estimator: Any, rows: Block, splits: list[Split], fold: int, scoring: BlockScoring
) -> Any:
    fit_params = {} if rows.weights is None else {"sample_weight": rows.weights}
    params = {"parameters": None, "fit_params": fit_params, "score_params": scoring.params(rows)}
    return scoring.fit_and_score(estimator, rows.X, rows.y, splits[fold], verbose=0, **params)


def _on_fold(
    cluster: Cluster,
    candidates: list[Candidate],
    parts: list[Part],
    splits: Any,
    fold: int,
    scoring: BlockScoring,
) -> list[FitResult]:
    """Fits each candidate across all the workers."""
    ends = list(accumulate((part.rows for part in parts), initial=0))
    sides = []
    for side in (0, 1):
        rows = cluster.map(_own_rows, ends[:-1], ends[1:], splits=splits, fold=fold, side=side)
        sides.append(cluster.parts(cluster.map(Block.take, [part.block for part in parts], rows)))
    run = partial(_on_parts, cluster, sides[0], sides[1], scoring)
    with ThreadPoolExecutor(_FITS_AT_ONCE) as threads:
        running = [
            threads.submit(copy_context().run, run, clone(each.estimator)) for each in candidates
        ]
        try:
            return [each.result() for each in running]
        finally:
            threads.shutdown(cancel_futures=True)


def _own_rows(begin: int, end: int, splits: list[Split], fold: int, side: int) -> Rows:
    rows = np.asarray(splits[fold][side], dtype=np.intp)
    return rows[(begin <= rows) & (rows < end)] - begin


def _on_parts(
    cluster: Cluster,
    training: list[Part],
    held_out: list[Part],
    scoring: BlockScoring,
    estimator: Any,
) -> FitResult:
    start = time.perf_counter()
    result: FitResult = {
        "fit_error": None,
        "n_test_samples": sum(part.rows for part in held_out),
    }
    try:
        fit_parts(cluster, estimator, fit_spec(estimator), training, whole=False)
    except _core.Error:
        if scoring.error_score == "raise":
            raise
        result["fit_error"] = format_exc()
    result["fit_time"] = time.perf_counter() - start
    scored = {"test_scores": held_out} | (
        {"train_scores": training} if scoring.scores_training else {}
    )
    for name, parts in scored.items():
        if result["fit_error"] is None:
            result[name] = _score_parts(cluster, estimator, parts, scoring)
        elif scorers := private.named_scorers(scoring.scorer):
            result[name] = dict.fromkeys(scorers, scoring.error_score)
        else:
            result[name] = scoring.error_score
    return result | {"score_time": time.perf_counter() - start - result["fit_time"]}


def _score_parts(cluster: Cluster, estimator: Any, parts: list[Part], scoring: BlockScoring) -> Any:
    """The predictions and the targets meet on one worker, since most metrics do not add up."""
    methods = [name for name in needed_methods(scoring.scorer) or () if hasattr(estimator, name)]
    shipped = cluster.submit(dict, [("estimator", estimator)])
    blocks = [part.block for part in parts]
    predictions = cluster.map(_predict_block, blocks, shipped=shipped, methods=methods)
    return cluster.submit(_score, predictions, shipped, scoring).result()


def _predict_block(block: Block, shipped: dict[str, Any], methods: list[str]) -> Predictions:
    by_method = {name: getattr(shipped["estimator"], name)(block.X) for name in methods}
    return _without_columns(block), by_method


def _score(parts: list[Predictions], shipped: dict[str, Any], scoring: BlockScoring) -> Any:
    fitted = shipped["estimator"]
    joined = {name: np.concatenate([own[name] for _, own in parts]) for name in parts[0][1]}
    stand_in = with_predictions(clone(fitted), getattr(fitted, "classes_", None), joined)
    truth = join([block for block, _ in parts])
    return scoring.score(stand_in, truth.X, truth.y, scoring.params(truth))
