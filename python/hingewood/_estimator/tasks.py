"""`fit` and `predict` for each task, whatever the learner.

`Estimator` comes before the mixins, so that it also comes before any class of scikit-learn's that a
subclass adds.
"""

from copy import copy
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, OutlierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from hingewood import _core
from hingewood._estimator.base import Estimator, fitted
from hingewood._inputs.files import with_settings
from hingewood._inputs.labels import classes_of
from hingewood._inputs.params import number

Method = TypeVar("Method")


def _if_probabilities(method: Method) -> Method:
    """scikit-learn's decorator alone would hide the method's types."""
    return cast(Method, available_if(lambda self: self._offers_probabilities())(method))


class Classifier(Estimator, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    _task = "classify"

    class_weight: Any
    classes_: Any

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learns to tell the classes of `y` apart.

        `X` is an array, a sparse matrix or a data frame, which may have text columns. A sample
        weight of 2 equals a repeated row.
        """
        self.classes_ = self._fit(X, y, sample_weight)
        return self

    def predict(self, X: Any, *, threshold: float | None = None, **reading: Any) -> NDArray[Any]:
        """The class of each row of an array, a sparse matrix, a data frame or a data file.

        A `threshold` stands in for `threshold_`.
        """
        indices = self._class_indices(X, threshold, reading)
        labels: NDArray[Any] = self.classes_.take(indices)
        return labels

    def predict_set(self, X: Any, coverage: float = 0.9, **reading: Any) -> NDArray[np.bool_]:
        """Which of `classes_` are in each row's prediction set. It needs `conformal=True`.

        The sets of a share `coverage` of new rows hold their true class.
        """
        rows = with_settings(X, reading)
        return self._apply(rows, _core.Model.ranges, number("coverage", coverage)).astype(bool)

    def with_threshold(self, threshold: float) -> Self:
        """A copy that predicts, saves and exports with another `threshold_`."""
        self._require_fit()
        other = copy(self)
        other._model = self._model.with_threshold(number("threshold", threshold))
        return other

    def _class_indices(
        self, X: Any, threshold: float | None, reading: dict[str, Any]
    ) -> NDArray[Any]:
        return (self if threshold is None else self.with_threshold(threshold))._predict(X, reading)

    def _offers_probabilities(self) -> bool:
        """True, or raises AttributeError with the reason."""
        return True

    @_if_probabilities
    def predict_proba(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_`. Without a threshold or costs, the highest wins."""
        self._require_fit()
        if not self._model.has_probabilities:
            raise NotFittedError("the model was fitted without probabilities; fit it again")
        return self._predict(X, reading, probabilities=True)

    @_if_probabilities
    def predict_log_proba(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            logarithms: NDArray[np.float64] = np.log(self.predict_proba(X, **reading))
        return logarithms

    @fitted
    def class_weight_(self) -> NDArray[np.float64]:
        """The factor that `class_weight` put on each class."""
        return self._trained_model.class_weights()

    @fitted
    def positive_(self) -> Any:
        """Of two classes, the one that metrics and `threshold_` speak of, and else None."""
        index = self._model.positive_class
        return None if index is None else self.classes_[index]

    @fitted
    def threshold_(self) -> float | None:
        """The score from which `predict` gives `positive_`, if `train` has set one.

        It is that class's probability or, in a model without probabilities, its decision value.
        """
        return self._model.threshold

    @fitted
    def costs_(self) -> dict[Any, float] | None:
        """The cost of getting a row of each class wrong, if `train` was given costs."""
        costs = self._model.costs()
        return dict(zip(self.classes_.tolist(), costs, strict=True)) if costs else None

    def _set_model(self, model: _core.Model, names: list[str], by_name: bool) -> None:
        super()._set_model(model, names, by_name)
        self.classes_ = classes_of(model)


class Regressor(Estimator, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    _task = "regress"

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learns to predict the numbers `y`.

        `X` is an array, a sparse matrix or a data frame, which may have text columns. A sample
        weight of 2 equals a repeated row.
        """
        self._fit(X, y, sample_weight)
        return self

    def predict(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """The value for each row of an array, a sparse matrix, a data frame or a data file."""
        return self._predict(X, reading)

    def predict_interval(
        self, X: Any, coverage: float = 0.9, **reading: Any
    ) -> NDArray[np.float64]:
        """Each row's lower and upper bound, as rows x 2. It needs `conformal=True`.

        The intervals of a share `coverage` of new rows hold their true value.
        """
        rows = with_settings(X, reading)
        return self._apply(rows, _core.Model.ranges, number("coverage", coverage))


class OutlierDetector(Estimator, OutlierMixin, BaseEstimator):  # type: ignore[misc]
    _task = "outliers"

    def fit(self, X: Any, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Learns where the rows of `X` lie. `y` is there for pipelines, and is not read."""
        self._fit(X, None, sample_weight)
        return self

    def predict(self, X: Any, **reading: Any) -> NDArray[np.intp]:
        """1 for each row that is an inlier, and -1 for an outlier."""
        return np.array([-1, 1], np.intp).take(self._predict(X, reading))
