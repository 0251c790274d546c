"""Applies scikit-learn's scorers, to estimators or to predictions that are already made."""

from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.metrics import r2_score

from hingewood import _sklearn_private as private


@dataclass(frozen=True)
class Scoring:
    scorer: Any
    error_score: Any
    scores_training: bool

    def score(self, estimator: Any, X: Any, y: Any, params: dict[str, Any]) -> Any:
        return private._score(estimator, X, y, self.scorer, params, self.error_score)

    def fit_and_score(self, estimator: Any, X: Any, y: Any, split: Any, **options: Any) -> Any:
        """Fits a clone on one split, and gives all that `cv_results_` is made from."""
        return private._fit_and_score(
            clone(estimator),
            X,
            y,
            scorer=self.scorer,
            train=split[0],
            test=split[1],
            return_train_score=self.scores_training,
            return_n_test_samples=True,
            return_times=True,
            error_score=self.error_score,
            **options,
        )


def needed_methods(scorer: Any) -> set[str] | None:
    """The estimator's methods that the scorer may call, or None if it could do anything."""
    methods = private.response_methods(scorer)
    known = {"predict", "decision_function", "predict_proba", "predict_log_proba"}
    return methods if methods is not None and methods <= known else None


def with_predictions(learner: Any, classes: Any, predictions: dict[str, NDArray[Any]]) -> Any:
    """A copy of an unfitted `learner`, whose methods give these `predictions` for any rows."""
    stand_in = copy(learner)
    if classes is not None:
        stand_in.classes_ = classes
    for name, values in predictions.items():
        if hasattr(learner, name):  # Scorers choose by which methods there are.
            method: Any = partial(_constant, values)
            method.__name__ = name
            vars(stand_in)[name] = method
    return stand_in


def _constant(values: NDArray[Any], _: object) -> NDArray[Any]:
    return values


def default_score(task: str, target: NDArray[Any], predicted: NDArray[Any], weights: Any) -> float:
    """`score` without scikit-learn's checks of its input, which take longer than a small fit."""
    if task == "classify":
        return float(np.average(predicted == target, weights=weights))
    if np.ptp(target) == 0 or weights is not None:
        return float(r2_score(target, predicted, sample_weight=weights))
    return float(1 - np.mean((target - predicted) ** 2) / target.var())
