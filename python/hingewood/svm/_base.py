"""What kernel and linear SVMs share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hingewood import _core
from hingewood._estimator.base import Estimator, fitted
from hingewood._estimator.tasks import Classifier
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

        With `n_landmarks` both refer to the approximate problem, which has those landmarks. With
        `cell_size` it is the worst cell's.
        """
        reports = self._trained_model.cell_reports() or [self._model.report()]
        return max(report.duality_gap for report in reports)

    @fitted
    def converged_(self) -> bool:
        """Whether the fit reached `tol`."""
        return self._trained_model.report().converged

    def _allows_nan(self) -> bool:
        return bool(self.impute)

    def _can_share_fits(self) -> bool:
        # Where a fit with a limit stops depends on where it starts.
        return super()._can_share_fits() and self.time_limit is None

    def _decision_values(
        self, X: Any, reading: dict[str, Any], pairwise: bool
    ) -> NDArray[np.float64]:
        rows = with_settings(X, reading)
        return flat_if_single(self._apply(rows, _core.Model.decision_values, pairwise))


class SvmClassifier(Classifier, Svm):
    probability: bool | str

    def slack(self, X: Any, y: ArrayLike) -> NDArray[np.float64]:
        """max(0, 1 - y f(x)): 0 outside the margin, up to 1 inside it, more on the wrong side.

        With more than two classes there is a column for each entry of `margin_`. A pair of classes
        gives 0 to the rows of other classes.
        """
        self._require_fit()
        codes = class_codes(y, self.classes_)
        return flat_if_single(self._apply(X, _core.Model.slack, codes))

    @fitted
    def margin_(self) -> Any:
        """1 / |w|. With more than two classes, an array with that of each decision function."""
        if self._model.cell_reports():
            raise AttributeError("a model with cell_size has another margin in each cell")
        margins = [report.margin for report in self._trained_model.reports()]
        return margins[0] if len(margins) == 1 else np.array(margins)

    def _offers_probabilities(self) -> bool:
        if self.probability in (False, "deprecated"):
            raise AttributeError("predict_proba is not available when probability=False")
        return True

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        if isinstance(self.probability, str) and self.probability == "deprecated":
            values["probability"] = False
