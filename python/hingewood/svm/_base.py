"""What kernel and linear SVMs share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hingewood import _core
from hingewood._estimator.base import Estimator, fitted
from hingewood._estimator.tasks import Classifier, OutlierDetector
from hingewood._inputs.arrays import flat_if_single
from hingewood._inputs.files import with_settings
from hingewood._inputs.labels import class_codes


class Svm(Estimator):
    impute: bool

    @fitted
    def objective_(self) -> float:
        """The primal objective, summed over the decision functions."""
        return self._trained_model.report().objective

    @fitted
    def duality_gap_(self) -> float:
        """The share of `objective_` by which any model could be better.

        With `n_landmarks` both refer to the approximate problem, which has those landmarks.
        """
        return self._trained_model.report().duality_gap

    @fitted
    def converged_(self) -> bool:
        """Whether the fit reached `tol`."""
        return self._trained_model.report().converged

    @property
    def _trained_model(self) -> _core.Model:
        """The model, for an attribute that tells of its training."""
        if self._model.training_rows == 0:
            raise AttributeError("the model is from a LIBSVM file, which has no record of training")
        return self._model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = bool(self.impute)
        return tags

    def _decision_values(self, X: Any, pairwise: bool) -> NDArray[np.float64]:
        return flat_if_single(
            self._apply(X, lambda table, job: self._model.decision_values(table, pairwise, job))
        )


class SvmClassifier(Classifier, Svm):
    probability: bool | str

    def slack(self, X: Any, y: ArrayLike) -> NDArray[np.float64]:
        """max(0, 1 - y f(x)): 0 outside the margin, up to 1 inside it, more on the wrong side.

        With more than two classes there is a column for each entry of `margin_`. A pair of classes
        gives 0 to the rows of other classes.
        """
        self._require_fit()
        codes = class_codes(y, self.classes_)
        return flat_if_single(
            self._apply(X, lambda table, job: self._model.slack(table, codes, job))
        )

    @fitted
    def margin_(self) -> Any:
        """1 / |w|. With more than two classes, an array with that of each decision function."""
        margins = [report.margin for report in self._trained_model.reports()]
        return margins[0] if len(margins) == 1 else np.array(margins)

    @fitted
    def class_weight_(self) -> NDArray[np.float64]:
        """The factor that `class_weight` put on each class."""
        return self._trained_model.class_weights()

    def _offers_probabilities(self) -> bool:
        if self.probability in (False, "deprecated"):
            raise AttributeError("predict_proba is not available when probability=False")
        return True

    def _library_params(self, **replaced: Any) -> _core.Params:
        if isinstance(self.probability, str) and self.probability == "deprecated":
            replaced["probability"] = False
        return super()._library_params(**replaced)


class SvmOutlierDetector(OutlierDetector, Svm):
    def decision_function(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """One value for each row: 0 or more for an inlier."""
        return self._decision_values(with_settings(X, reading), pairwise=True)

    def score_samples(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """`decision_function` plus `offset_`: the kernel expansion alone."""
        return self.decision_function(X, **reading) + self.offset_

    @fitted
    def offset_(self) -> NDArray[np.float64]:
        """The score at the boundary."""
        offset: NDArray[np.float64] = -self.intercept_
        return offset
