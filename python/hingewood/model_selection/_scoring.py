"""Scores predictions that the library has already made, with scikit-learn's scorers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import r2_score

from hingewood._estimator.tasks import Classifier, OutlierDetector
from hingewood._inputs.arrays import flat_if_single
from hingewood.model_selection import _sklearn_private as private


class Truth(NamedTuple):
    """What one side of a fold is scored against."""

    y: Any  # As the caller gave it.
    target: NDArray[Any]  # A classifier's positions in its classes, or a regressor's values.
    score_params: dict[str, Any]


def needed_methods(scorer: Any) -> set[str] | None:
    """The estimator's methods that the scorer may call, or None if it could do anything."""
    if type(scorer) is private._PassthroughScorer:
        return {"predict"}
    methods = set()
    for each in (
        scorer._scorers.values() if type(scorer) is private._MultimetricScorer else [scorer]
    ):
        if type(each) is not private._Scorer:
            return None
        wanted = each._response_method
        methods |= {wanted} if isinstance(wanted, str) else set(wanted)
    known = {"predict", "decision_function", "predict_proba", "predict_log_proba"}
    return methods if methods <= known else None


class Replay:
    """Stands in for a fitted estimator, on the one set of rows whose predictions it holds."""

    def __init__(self, learner: Any, classes: Any, arrays: Sequence[NDArray[Any]]) -> None:
        self._learner = learner
        self.classes_ = classes
        self._predictions, self._decisions, self._probabilities = arrays

    def scored(self, scorer: Any, truth: Truth, error_score: Any) -> Any:
        if type(scorer) is private._PassthroughScorer:
            return self._default_score(truth)
        return private._score(self, None, truth.y, scorer, truth.score_params, error_score)

    def _default_score(self, truth: Truth) -> float:
        """Without scikit-learn's checks of its input, which take longer than a small fit."""
        weights = truth.score_params.get("sample_weight")
        if isinstance(self._learner, Classifier):
            return float(np.average(self._predictions == truth.target, weights=weights))
        if np.ptp(truth.target) == 0 or weights is not None:
            return float(r2_score(truth.target, self._predictions, sample_weight=weights))
        return float(1 - np.mean((truth.target - self._predictions) ** 2) / truth.target.var())

    def __sklearn_tags__(self) -> Any:
        return self._learner.__sklearn_tags__()

    def __getattr__(self, name: str) -> Callable[[Any], NDArray[Any]]:
        """A method exists only if the learner has it, since scorers choose by that."""
        answers: dict[str, Callable[[], NDArray[Any]]] = {
            "predict": self._labels,
            "decision_function": lambda: flat_if_single(self._decisions),
            "predict_proba": lambda: self._probabilities,
            "predict_log_proba": self._log_probabilities,
        }
        if name not in answers or not hasattr(self._learner, name):
            raise AttributeError(name)

        def method(_: Any) -> NDArray[Any]:
            return answers[name]()

        method.__name__ = name
        return method

    def _labels(self) -> NDArray[Any]:
        if isinstance(self._learner, OutlierDetector):
            return 2 * self._predictions.astype(np.intp) - 1
        labels: NDArray[Any] = self._predictions
        return labels if self.classes_ is None else self.classes_.take(labels)

    def _log_probabilities(self) -> NDArray[Any]:
        with np.errstate(divide="ignore"):
            logarithms: NDArray[Any] = np.log(self._probabilities)
        return logarithms
