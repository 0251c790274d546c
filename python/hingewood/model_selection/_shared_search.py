"""Fits candidates on folds in the library's own loop, which shares work between them.

It leaves out whatever it cannot do exactly, failures included. The caller gives those fits to
scikit-learn, so errors and their warnings are the usual ones.
"""

import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from hingewood import _core
from hingewood import _sklearn_private as private
from hingewood._inputs.arrays import as_weights, flat_if_single
from hingewood._inputs.job import new_job, warn
from hingewood._inputs.labels import library_target, target_column
from hingewood.model_selection._grid import Candidate
from hingewood.model_selection._scoring import (
    Scoring,
    default_score,
    needed_methods,
    with_predictions,
)

Rows = NDArray[np.intp]
# By candidate and fold, each as scikit-learn's `_fit_and_score` returns it.
FitResults = dict[tuple[int, int], dict[str, Any]]


class Fold(NamedTuple):
    number: int
    training: Rows
    held_out: Rows
    scored_training: Rows


class Truth(NamedTuple):
    """What one side of a fold is scored against."""

    y: Any  # As the caller gave it.
    target: NDArray[Any]  # A classifier's positions in its classes, or a regressor's values.
    score_params: dict[str, Any]


class Batch(NamedTuple):
    """The learner's input, and folds of its rows."""

    X: Any
    origins: Rows  # For each row, the caller's row that it came from.
    folds: list[Fold]
    seconds: float = 0  # That making it took.


@dataclass(frozen=True)
class SharedSearch:
    X: Any
    y: Any
    splits: list[tuple[Any, Any]]
    fit_params: dict[str, Any]
    scoring: Scoring
    score_params: dict[str, Any]
    n_jobs: int | None

    def run(self, candidates: list[Candidate]) -> FitResults:
        groups: dict[Hashable, dict[int, Candidate]] = defaultdict(dict)
        for number, candidate in enumerate(candidates):
            if candidate.can_share() and self.fit_params.keys() <= {candidate.weight_name}:
                groups[candidate.input_key()][number] = candidate
        fit_results: FitResults = {}
        for group in groups.values():
            for batch in self._batches(next(iter(group.values())).earlier_steps):
                fit_results |= self._run_batch(group, batch)
        return fit_results

    def _batches(self, steps: Any) -> Iterator[Batch]:
        rows = np.arange(private._num_samples(self.X))
        folds = []
        for number, split in enumerate(self.splits):
            with suppress(IndexError):
                training, held_out = (rows[np.asarray(side)] for side in split)
                # The library makes a repeated row a weight, which a leaf size does not count.
                if training.size and held_out.size and np.bincount(training).max() == 1:
                    folds.append(Fold(number, training, held_out, training))
        if steps is None:
            yield Batch(self.X, rows, folds)
            return
        for fold in folds:
            try:
                batch = self._transformed(clone(steps), fold)
            except Exception:  # A step may raise anything, and will again for scikit-learn.
                continue
            yield batch

    def _transformed(self, steps: Any, fold: Fold) -> Batch:
        start = time.perf_counter()
        X, y = (_safe_indexing(each, fold.training) for each in (self.X, self.y))
        parts = [
            steps.fit_transform(X, y),
            steps.transform(_safe_indexing(self.X, fold.held_out)),
        ]
        origins = [fold.training, fold.held_out]
        if self.scoring.scores_training:
            # A target encoder's `transform` differs from its `fit_transform`.
            parts.append(steps.transform(X))
            origins.append(fold.training)
        sizes = [len(each) for each in origins]
        if [private._num_samples(part) for part in parts] != sizes:
            raise ValueError("a step changed the number of rows")
        places = np.split(np.arange(sum(sizes)), np.cumsum(sizes[:2]))
        stacked = _stacked(parts)
        seconds = time.perf_counter() - start
        return Batch(stacked, np.concatenate(origins), [Fold(fold.number, *places)], seconds)

    def _run_batch(self, group: dict[int, Candidate], batch: Batch) -> FitResults:
        first = next(iter(group.values()))
        try:
            examples, classes, target = self._examples(first, batch)
        except (TypeError, ValueError):
            return {}
        # A model that never saw a class has other `classes_`, and fewer columns of predictions.
        folds = [
            fold
            for fold in batch.folds
            if classes is None or np.bincount(target[fold.training], minlength=len(classes)).all()
        ]
        if first.learner._depends_on_row_order:
            # The library takes rows in rising order.
            folds = [fold for fold in folds if (np.diff(fold.training) > 0).all()]
        params = {}
        for number, candidate in group.items():
            with suppress(_core.ParameterError):
                params[number] = candidate.learner._library_params(classes)
        if not folds or not params:
            return {}

        job = new_job(first.learner.n_jobs if self.n_jobs is None else self.n_jobs, trains=True)
        splits = [self._library_split(fold) for fold in folds]
        fits = _core.cross_fit(examples, [*params.values()], splits, self._options(first), job)

        def truth(rows: Rows) -> Truth:
            origins = batch.origins[rows]
            score_params = private._check_method_params(self.X, self.score_params, origins)
            return Truth(_safe_indexing(self.y, origins), target[rows], score_params)

        truths = [(truth(fold.held_out), truth(fold.scored_training)) for fold in folds]
        numbers = list(params)
        fit_results = {}
        for fit in fits:
            if fit.finished:
                number = numbers[fit.candidate]
                result = self._fit_result(fit, group[number].learner, classes, *truths[fit.fold])
                result["fit_time"] += batch.seconds / len(numbers)
                fit_results[number, folds[fit.fold].number] = result
        return fit_results

    def _library_split(self, fold: Fold) -> _core.Split:
        """Training rows that are scored in another form go after the held-out ones."""
        is_apart = fold.scored_training is not fold.training
        predicted = np.r_[fold.held_out, fold.scored_training] if is_apart else fold.held_out
        return _core.Split(fold.training.astype(np.uintp), predicted.astype(np.uintp))

    def _examples(self, candidate: Candidate, batch: Batch) -> tuple[_core.Examples, Any, Any]:
        """Also the classes, or None, and the target as `Truth` holds it."""
        learner = candidate.learner
        features = learner._training_features(batch.X)
        weights = as_weights(
            self.fit_params.get(candidate.weight_name), private._num_samples(self.X)
        )
        target = target_column(self.y)[batch.origins]
        classes, coded, values = library_target(learner._task, target)
        if learner._task != "outliers":
            target = values if classes is None else np.searchsorted(classes, target)
        weights = weights[batch.origins] if weights.size else weights
        examples = _core.Examples(
            features.table, learner._task, coded, values, weights, features.categorical
        )
        return examples, classes, target

    def _options(self, candidate: Candidate) -> _core.CrossFitOptions:
        methods = needed_methods(self.scoring.scorer) or set()
        decisions = _core.Decisions.none
        if "decision_function" in methods:
            by_class = (
                candidate.learner._task == "classify" and not candidate.learner._is_pairwise()
            )
            decisions = _core.Decisions.per_class if by_class else _core.Decisions.pairwise
        return _core.CrossFitOptions(
            decisions,
            not methods.isdisjoint({"predict_proba", "predict_log_proba"}),
            self.scoring.scores_training and candidate.earlier_steps is None,
        )

    def _fit_result(
        self, fit: _core.FoldFit, learner: Any, classes: Any, held_out: Truth, training: Truth
    ) -> dict[str, Any]:
        def score(arrays: Any, truth: Truth) -> Any:
            labels, decisions, probabilities = arrays
            if type(self.scoring.scorer) is private._PassthroughScorer:
                weights = truth.score_params.get("sample_weight")
                return default_score(learner._task, truth.target, labels, weights)
            if learner._task == "outliers":
                labels = 2 * labels.astype(np.intp) - 1
            predictions = {
                "predict": labels if classes is None else classes.take(labels),
                "decision_function": flat_if_single(decisions),
                "predict_proba": probabilities,
            }
            stand_in = with_predictions(learner, classes, predictions)
            return self.scoring.score(stand_in, None, truth.y, truth.score_params)

        for message in fit.warnings:
            warn(message, UserWarning)
        start = time.perf_counter()
        arrays, count = fit.take_held_out(), len(held_out.target)
        result = {
            "fit_error": None,
            "test_scores": score([array[:count] for array in arrays], held_out),
            "n_test_samples": count,
            "fit_time": fit.fit_seconds,
            "score_time": fit.predict_seconds + time.perf_counter() - start,
        }
        if self.scoring.scores_training:
            rest = [array[count:] for array in arrays]
            result["train_scores"] = score(rest if len(rest[0]) else fit.take_training(), training)
        return result


def _stacked(parts: list[Any]) -> Any:
    if sparse.issparse(parts[0]):
        return sparse.vstack(parts, format="csr")
    if not hasattr(parts[0], "columns"):
        return np.concatenate(parts)
    if any(list(part.columns) != list(parts[0].columns) for part in parts):
        raise ValueError("a step gave different columns for different rows")
    return import_module(type(parts[0]).__module__.partition(".")[0]).concat(parts)
