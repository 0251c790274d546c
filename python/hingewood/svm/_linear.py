"""The fitted attributes and methods of linear SVMs."""

from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from hingewood import _core
from hingewood._estimator.base import fitted
from hingewood._inputs.arrays import csr
from hingewood.svm._base import Svm, SvmClassifier


class LinearSvm(Svm):
    _model_name = "linear"

    dual: bool | str
    loss: str
    _sparse_coef = False

    @fitted
    def coef_(self) -> Any:
        """The weights on encoded and scaled columns; a classifier has a row for each function."""
        weights = self._svm.weights()
        if self._model.task == "regress":
            return weights[0]
        return csr(weights) if self._sparse_coef else weights

    @fitted
    def intercept_(self) -> Any:
        """The constant of each decision function, or 0.0 if none was fitted."""
        return self._svm.intercepts() if self._model.params().values()["fit_intercept"] else 0.0

    @fitted
    def n_iter_(self) -> int:
        """The most iterations that any decision function took."""
        return max(report.iterations for report in self._model.reports())

    @property
    def _svm(self) -> _core.LinearSvm:
        return cast(_core.LinearSvm, self._model.linear_svm)

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        if isinstance(self.dual, str) and self.dual == "auto":
            return
        if not isinstance(self.dual, bool | np.bool_):
            raise _core.ParameterError(f"dual is {self.dual!r}; it must be 'auto', True or False")
        penalty = getattr(self, "penalty", "l2")
        if penalty == "l1" if self.dual else self.loss in ("hinge", "epsilon_insensitive"):
            raise _core.ParameterError(
                f"the combination of penalty={penalty!r} and loss={self.loss!r} is not supported "
                f"when dual={self.dual}; leave dual='auto'"
            )


class LinearClassifier(SvmClassifier, LinearSvm):
    multi_class: str

    def decision_function(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """With two classes, one value for each row, which is positive for the second class.

        With more, a column for each class.
        """
        return self._decision_values(X, reading, pairwise=False)

    def sparsify(self) -> Self:
        """Makes `coef_` a sparse matrix until the next fit. Predictions do not change."""
        return self._present_coef(sparse=True)

    def densify(self) -> Self:
        """Makes `coef_` an array again."""
        return self._present_coef(sparse=False)

    def _present_coef(self, sparse: bool) -> Self:
        self._require_fit()
        self._sparse_coef = sparse
        self._attributes.pop("coef_", None)
        return self

    def _offers_probabilities(self) -> bool:
        return self.loss == "log" or super()._offers_probabilities()

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        if self.multi_class == "crammer_singer" and self.loss == "squared_hinge":
            values["loss"] = "auto"  # That is only the default; this problem has its own.
