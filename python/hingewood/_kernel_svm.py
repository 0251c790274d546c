"""The fitted attributes and methods that kernel SVMs share."""

from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_random_state

from hingewood import _core
from hingewood._arrays import csr
from hingewood._base import Classifier, Estimator, fitted


class KernelSvm(Estimator):
    _model_name = "svm"

    impute: bool
    kernel: str
    warm_start: bool

    @fitted
    def support_(self) -> NDArray[np.signedinteger[Any]]:
        """The training row of each support vector."""
        narrow = self._model.training_rows < 2**31
        return self._svm.support().astype(np.int32 if narrow else np.int64)

    @fitted
    def support_vectors_(self) -> Any:
        """The support vectors, after any encoding and scaling. Sparse if the input was."""
        svm = self._svm
        return csr(*svm.sparse_vectors()) if svm.is_sparse else svm.dense_vectors()

    @fitted
    def n_support_(self) -> NDArray[np.int32]:
        """The number of support vectors of each class."""
        return self._svm.support_counts().astype(np.int32)

    @fitted
    def dual_coef_(self) -> Any:
        """The signed coefficients of the support vectors, in scikit-learn's layout."""
        return csr(self._coefficients) if self._svm.is_sparse else self._coefficients

    @fitted
    def intercept_(self) -> NDArray[np.float64]:
        """The constant of each decision function."""
        return self._svm.intercepts()

    @fitted
    def shape_fit_(self) -> tuple[int, int]:
        """The shape of the training input."""
        return self._model.training_rows, self._model.width

    @fitted
    def objective_(self) -> float:
        """The primal objective, summed over pairs of classes."""
        return self._svm.report().objective

    @fitted
    def duality_gap_(self) -> float:
        """The share of `objective_` by which any model could be better."""
        return self._svm.report().duality_gap

    @fitted
    def converged_(self) -> bool:
        """Whether the fit reached `tol`."""
        return self._converged()

    @fitted
    def fit_status_(self) -> int:
        """0 if the fit converged, and else 1."""
        return int(not self._converged())

    @fitted
    def _gamma(self) -> float:
        """Private in scikit-learn too, yet converters read it: nothing else tells its value."""
        return self._svm.gamma

    @fitted
    def _coefficients(self) -> NDArray[np.float64]:
        rows = max(len(self.n_support_) - 1, 1)
        return self._svm.coefficients().reshape(rows, len(self.support_))

    @property
    def _svm(self) -> _core.KernelSvm:
        svm = self._model.kernel_svm
        assert svm is not None
        return svm

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = bool(self.impute)
        return tags

    def _converged(self) -> bool:
        return self._svm.report().converged

    def _check_own_params(self) -> None:
        if isinstance(self.kernel, str) and self.kernel == "precomputed":
            raise _core.ParameterError(
                "kernel='precomputed' is not supported; pass the rows, and name a kernel"
            )
        if self.warm_start not in (False,):
            raise _core.ParameterError(
                f"warm_start={self.warm_start!r} is not supported; leave it False"
            )


class KernelClassifier(Classifier, KernelSvm):
    break_ties: bool
    decision_function_shape: str
    probability: bool | str
    random_state: Any

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """With two classes, one value for each row, which is positive for the second class.

        With more, a column for each class, or for each pair if `decision_function_shape` is "ovo".
        """
        self._check_decision_shape()
        values = self._decision_values(X, pairwise=self.decision_function_shape == "ovo")
        return values.ravel() if len(self.classes_) == 2 else values

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row of an array, a sparse matrix, a data frame or a data file."""
        self._require_fit()
        if self.break_ties and self.decision_function_shape == "ovo":
            raise _core.ParameterError(
                "break_ties must be False when decision_function_shape is 'ovo'"
            )
        if self.break_ties == self._fitted_break_ties or len(self.classes_) == 2:
            return super().predict(X)
        # scikit-learn lets break_ties change after a fit. A score rounds to the class's votes.
        scores = self._decision_values(X, pairwise=False)
        winners: NDArray[np.intp] = np.argmax(scores if self.break_ties else scores.round(), axis=1)
        return self.classes_.take(winners)

    @fitted
    def class_weight_(self) -> NDArray[np.float64]:
        """The factor that `class_weight` put on each class."""
        return self._model.class_weights()

    @fitted
    def n_iter_(self) -> NDArray[np.int64]:
        """The solver's steps for each pair of classes."""
        return np.array([report.iterations for report in self._svm.reports()], dtype=np.int64)

    @fitted
    def coef_(self) -> Any:
        """A linear kernel's weights for each pair of classes, on encoded and scaled columns."""
        if not self._svm.is_linear:
            raise AttributeError("coef_ is only available when using a linear kernel")
        edges = np.concatenate([[0], np.cumsum(self.n_support_)])

        def share(own: int, against: int) -> Any:
            rows = slice(edges[own], edges[own + 1])
            signed = self._coefficients[[against - (against > own)], rows]
            return (csr(signed) if self._svm.is_sparse else signed) @ self.support_vectors_[rows]

        pairs = combinations(range(len(self.classes_)), 2)
        weights = [share(first, second) + share(second, first) for first, second in pairs]
        return csr(sparse.vstack(weights)) if self._svm.is_sparse else np.vstack(weights)

    def _adopt(self, model: _core.Model, names: list[str], by_name: bool) -> None:
        super()._adopt(model, names, by_name)
        self._fitted_break_ties = model.params().values()["break_ties"]

    def _decision_values(self, X: Any, pairwise: bool) -> NDArray[np.float64]:
        return self._apply(X, lambda table, job: self._model.decision_values(table, pairwise, job))

    def _check_decision_shape(self) -> None:
        if self.decision_function_shape not in ("ovr", "ovo"):
            raise _core.ParameterError(
                f"decision_function_shape is {self.decision_function_shape!r}; give 'ovr' or 'ovo'"
            )

    def _check_own_params(self) -> None:
        super()._check_own_params()
        self._check_decision_shape()
        if self.probability not in (False, "deprecated"):
            raise _core.ParameterError(
                f"probability={self.probability!r} is not supported; wrap the estimator in "
                "scikit-learn's CalibratedClassifierCV"
            )
        try:
            check_random_state(self.random_state)
        except ValueError as error:
            raise _core.ParameterError(f"random_state is invalid: {error}") from None
