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
from hingewood._estimator.tasks import Classifier, Regressor
from hingewood._inputs.arrays import as_weights
from hingewood._inputs.job import new_job, warn
from hingewood._inputs.labels import find_classes, spelled_class_weight, target_column
from hingewood.model_selection import _sklearn_private as private
from hingewood.model_selection._grid import Candidate
from hingewood.model_selection._scoring import Replay, Truth, needed_methods
from hingewood.tree._base import TreeModel

Rows = NDArray[np.intp]
# By candidate and fold, each as scikit-learn's `_fit_and_score` returns it.
Outcomes = dict[tuple[int, int], dict[str, Any]]


class Fold(NamedTuple):
    number: int
    training: Rows
    held_out: Rows
    scored_training: Rows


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
    scorer: Any
    score_params: dict[str, Any]
    error_score: Any
    scores_training: bool
    n_jobs: int | None

    def run(self, candidates: list[Candidate]) -> Outcomes:
        groups: dict[Hashable, dict[int, Candidate]] = defaultdict(dict)
        for number, candidate in enumerate(candidates):
            if candidate.can_share() and self.fit_params.keys() <= {candidate.weight_name}:
                groups[candidate.input_key()][number] = candidate
        outcomes: Outcomes = {}
        for group in groups.values():
            for batch in self._batches(next(iter(group.values())).earlier_steps):
                outcomes |= self._run_batch(group, batch)
        return outcomes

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
        if self.scores_training:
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

    def _run_batch(self, group: dict[int, Candidate], batch: Batch) -> Outcomes:
        first = next(iter(group.values()))
        try:
            examples, classes, target = self._examples(first, batch)
        except (TypeError, ValueError):
            return {}
        # A model that never saw a class has other `classes_`, and narrower answers.
        folds = [
            fold
            for fold in batch.folds
            if classes is None or np.bincount(target[fold.training], minlength=len(classes)).all()
        ]
        if isinstance(first.learner, TreeModel):
            # The library takes rows in rising order, and a seed draws them by their place.
            folds = [fold for fold in folds if (np.diff(fold.training) > 0).all()]
        params = {}
        for number, candidate in group.items():
            with suppress(_core.ParameterError):
                params[number] = _library_params(candidate.learner, classes)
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
        outcomes = {}
        for fit in fits:
            if fit.finished:
                number = numbers[fit.candidate]
                outcome = self._outcome(fit, group[number].learner, classes, *truths[fit.fold])
                outcome["fit_time"] += batch.seconds / len(numbers)
                outcomes[number, folds[fit.fold].number] = outcome
        return outcomes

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
        task, classes, coded, values = "outliers", None, None, np.empty(0)
        if isinstance(learner, Classifier):
            classes, coded = find_classes(target)
            task, target = "classify", np.searchsorted(classes, target)
        elif isinstance(learner, Regressor):
            task = "regress"
            target = values = target.astype(np.float64)
        weights = weights[batch.origins] if weights.size else weights
        examples = _core.Examples(
            features.table, task, coded, values, weights, features.categorical
        )
        return examples, classes, target

    def _options(self, candidate: Candidate) -> _core.CrossFitOptions:
        methods = needed_methods(self.scorer) or set()
        decisions = _core.Decisions.none
        if "decision_function" in methods:
            by_class = isinstance(candidate.learner, Classifier) and (
                getattr(candidate.learner, "decision_function_shape", "ovr") == "ovr"
            )
            decisions = _core.Decisions.per_class if by_class else _core.Decisions.pairwise
        return _core.CrossFitOptions(
            decisions,
            not methods.isdisjoint({"predict_proba", "predict_log_proba"}),
            self.scores_training and candidate.earlier_steps is None,
        )

    def _outcome(
        self, fit: _core.FoldFit, learner: Any, classes: Any, held_out: Truth, training: Truth
    ) -> dict[str, Any]:
        def score(arrays: Any, truth: Truth) -> Any:
            return Replay(learner, classes, arrays).scored(self.scorer, truth, self.error_score)

        for message in fit.warnings:
            warn(message, UserWarning)
        start = time.perf_counter()
        arrays, count = fit.take_held_out(), len(held_out.target)
        outcome = {
            "fit_error": None,
            "test_scores": score([array[:count] for array in arrays], held_out),
            "n_test_samples": count,
            "fit_time": fit.fit_seconds,
            "score_time": fit.predict_seconds + time.perf_counter() - start,
        }
        if self.scores_training:
            rest = [array[count:] for array in arrays]
            outcome["train_scores"] = score(rest if len(rest[0]) else fit.take_training(), training)
        return outcome


def _library_params(learner: Any, classes: Any) -> _core.Params:
    replaced = {}
    if classes is not None:
        replaced["class_weight"] = spelled_class_weight(learner.class_weight, classes)
    params: _core.Params = learner._library_params(**replaced)
    return params


def _stacked(parts: list[Any]) -> Any:
    if sparse.issparse(parts[0]):
        return sparse.vstack(parts, format="csr")
    if not hasattr(parts[0], "columns"):
        return np.concatenate(parts)
    if any(list(part.columns) != list(parts[0].columns) for part in parts):
        raise ValueError("a step gave different columns for different rows")
    return import_module(type(parts[0]).__module__.partition(".")[0]).concat(parts)
