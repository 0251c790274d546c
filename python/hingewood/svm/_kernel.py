"""The fitted attributes and methods that kernel SVMs share."""

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingewood import _core
from hingewood._estimator.base import Features, fitted
from hingewood._inputs.arrays import as_matrix, csr, from_copy
from hingewood.svm._base import Svm, SvmClassifier


class KernelSvm(Svm):
    _model_name = "svm"

    kernel: Any
    # A callable kernel with the rows that it was fitted on.
    _kernel_and_rows: tuple[Any, Any] | None = None

    def _require_standalone(self) -> None:
        super()._require_standalone()
        if self._kernel_and_rows is not None:
            raise _core.ParameterError(
                "a model with a callable kernel cannot be saved or exported, since a file holds "
                "no code; pickle it, or use kernel='precomputed'"
            )

    @fitted
    def support_(self) -> NDArray[np.signedinteger[Any]]:
        """The training row of each support vector."""
        narrow = self._trained_model.training_rows < 2**31
        return self._exact_svm.support().astype(np.int32 if narrow else np.int64)

    @fitted
    def support_vectors_(self) -> Any:
        """The support vectors, after any encoding and scaling. Sparse if the input was."""
        if self._exact_svm.is_precomputed:
            return np.empty((0, 0))
        return self._like_input(self._svm.vectors())

    @fitted
    def n_support_(self) -> NDArray[np.int32]:
        """The number of support vectors of each class."""
        return self._exact_svm.support_counts().astype(np.int32)

    @fitted
    def dual_coef_(self) -> Any:
        """The signed coefficients of the support vectors, in scikit-learn's layout."""
        rows = max(len(self.n_support_) - 1, 1)
        values = self._svm.coefficients().reshape(rows, int(self.n_support_.sum()))
        return csr(values) if self._has_sparse_attributes() else values

    @fitted
    def landmarks_(self) -> Any:
        """An approximate model's landmarks, after any encoding and scaling."""
        return self._like_input(self._approximate_svm.vectors())

    @fitted
    def landmark_coef_(self) -> NDArray[np.float64]:
        """For each decision function, its weights on the kernel values against `landmarks_`."""
        return self._approximate_svm.coefficients().reshape(len(self.intercept_), -1)

    @fitted
    def n_cells_(self) -> int:
        """The number of cells, each with its own machine. It is 1 without `cell_size`."""
        return max(len(self._model.cell_reports()), 1)

    @fitted
    def coef_(self) -> Any:
        """A linear kernel's weights for each decision function, on encoded and scaled columns."""
        if not self._svm.is_linear:
            raise AttributeError("coef_ is only available when using a linear kernel")
        return self._like_input(self._svm.linear_weights())

    @fitted
    def n_iter_(self) -> Any:
        """The solver's steps. A classifier has a count for each pair of classes."""
        steps = [report.iterations for report in self._trained_model.reports()]
        return np.array(steps, dtype=np.int64) if self._model.task == "classify" else steps[0]

    @fitted
    def intercept_(self) -> NDArray[np.float64]:
        """The constant of each decision function."""
        return self._svm.intercepts()

    @fitted
    def shape_fit_(self) -> tuple[int, int]:
        """The shape of the training input."""
        return self._trained_model.training_rows, getattr(self, "n_features_in_", self._model.width)

    @fitted
    def fit_status_(self) -> int:
        """0 if the fit converged, and else 1."""
        return int(not self.converged_)

    @fitted
    def _gamma(self) -> float:
        """Private in scikit-learn too, yet converters read it: nothing else tells its value."""
        return self._svm.gamma

    @property
    def _svm(self) -> _core.KernelSvm:
        svm = self._model.kernel_svm
        if svm is None:
            raise AttributeError(
                "a model with cell_size has a machine for each cell, and no one set of support "
                "vectors or coefficients; export('json') gives them all"
            )
        return svm

    @property
    def _exact_svm(self) -> _core.KernelSvm:
        if self._svm.has_landmarks:
            raise AttributeError(
                "a model with n_landmarks is approximate and has no support vectors; see "
                "landmarks_ and landmark_coef_"
            )
        return self._svm

    @property
    def _approximate_svm(self) -> _core.KernelSvm:
        if not self._svm.has_landmarks:
            raise AttributeError("only a model that was fitted with n_landmarks has landmarks")
        return self._svm

    def _has_sparse_attributes(self) -> bool:
        # The library may hold encoded categories as sparse rows, which the input was not.
        is_encoded = self._model.has_categorical_columns
        return self._svm.is_sparse and not self._svm.is_precomputed and not is_encoded

    def _like_input(self, copy: Any) -> Any:
        matrix = from_copy(copy)
        expands = self._svm.is_sparse and not self._has_sparse_attributes()
        return matrix.toarray() if expands else matrix

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = isinstance(self.kernel, str) and self.kernel == "precomputed"
        return tags

    def _has_own_kernel(self) -> bool:
        return callable(self.kernel) or self.__sklearn_tags__().input_tags.pairwise

    def _can_share_fits(self) -> bool:
        # Cells and landmarks are drawn by row number, which a fold changes.
        is_exact = self.n_landmarks is None and getattr(self, "cell_size", None) is None
        is_exact = is_exact and self.max_iter == -1  # It is like time_limit.
        return super()._can_share_fits() and is_exact and not self._has_own_kernel()

    def _explain_rows(self, table: _core.Table, job: _core.Job) -> tuple[Any, Any]:
        has_landmarks = self._model.kernel_svm is not None and self._svm.has_landmarks
        has_vectors = not has_landmarks and self._model.training_rows > 0
        return None, _core.influential_rows(self._model, table, 5, job) if has_vectors else None

    def _set_library_params(self, values: dict[str, Any]) -> None:
        # The library's default, True, is for the other kernels.
        is_given = values["kernel"] == "precomputed"
        super()._set_library_params(values | {"impute": False} if is_given else values)

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        if getattr(self, "nu", 1) is None:
            raise _core.ParameterError("nu is None; it must be a number above 0 and up to 1")
        if self._has_own_kernel() and self.impute:
            raise _core.ParameterError(
                "impute does not apply to a precomputed or callable kernel; leave it off"
            )
        if callable(self.kernel):
            values["kernel"] = "precomputed"

    def _training_features(self, X: Any) -> Features:
        if not callable(self.kernel):
            return super()._training_features(X)
        # A copy, since the model must not change when the caller's rows do.
        rows = deepcopy(X)
        return Features(_kernel_table(self.kernel, X, rows), [], source=(self.kernel, rows))

    def _after_fit(self, features: Features, examples: _core.Examples) -> None:
        if features.source is not None:
            _, rows = self._kernel_and_rows = features.source
            del self.n_features_in_
            if getattr(rows, "ndim", None) == 2:
                self.n_features_in_ = rows.shape[1]

    def _model_takes_rows(self) -> bool:
        return self._kernel_and_rows is None

    def _prediction_table(self, X: Any) -> _core.Table:
        if self._kernel_and_rows is None:
            return super()._prediction_table(X)
        kernel, rows = self._kernel_and_rows
        return _kernel_table(kernel, X, rows)


def _kernel_table(kernel: Any, X: Any, training_rows: Any) -> _core.Table:
    expected = tuple(
        rows.shape[0] if hasattr(rows, "shape") else len(rows) for rows in (X, training_rows)
    )
    values = kernel(X, training_rows)
    if np.shape(values) != expected:
        raise _core.Error(
            f"the callable kernel gave the shape {np.shape(values)}; it must give {expected}, "
            "a value for each pair of rows of its two arguments"
        )
    return _core.Table(as_matrix(values), [])


class KernelClassifier(SvmClassifier, KernelSvm):
    break_ties: bool
    decision_function_shape: str

    def decision_function(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """With two classes, one value for each row, which is positive for the second class.

        With more, a column for each class, or for each pair if `decision_function_shape` is "ovo".
        """
        self._check_decision_shape()
        return self._decision_values(X, reading, self._is_pairwise())

    def predict(self, X: Any, **reading: Any) -> NDArray[Any]:
        """The class of each row of an array, a sparse matrix, a data frame or a data file."""
        self._require_fit()
        if self.break_ties and self._is_pairwise():
            raise _core.ParameterError(
                "break_ties must be False when decision_function_shape is 'ovo'"
            )
        votes = len(self.classes_) > 2 and not self._model.has_probabilities
        if self.break_ties == self._fitted_break_ties or not votes:
            return super().predict(X, **reading)
        # scikit-learn lets break_ties change after a fit. A score rounds to the class's votes.
        scores = self._decision_values(X, reading, pairwise=False)
        winners: NDArray[np.intp] = np.argmax(scores if self.break_ties else scores.round(), axis=1)
        labels: NDArray[Any] = self.classes_.take(winners)
        return labels

    @fitted
    def probA_(self) -> NDArray[np.float64]:
        """With `probB_`, LIBSVM's sigmoid for each pair of classes. Empty without probabilities."""
        return np.array([-sigmoid.slope for sigmoid in self._svm.calibration()])

    @fitted
    def probB_(self) -> NDArray[np.float64]:
        """See `probA_`."""
        # With two classes LIBSVM's decision value has the opposite sign.
        sign = 1 if len(self.classes_) == 2 else -1
        return np.array([sign * sigmoid.offset for sigmoid in self._svm.calibration()])

    def _set_model(self, model: _core.Model, names: list[str], by_name: bool) -> None:
        super()._set_model(model, names, by_name)
        self._fitted_break_ties = model.params().values()["break_ties"]

    def _is_pairwise(self) -> bool:
        return self.decision_function_shape == "ovo"

    def _can_share_fits(self) -> bool:
        return super()._can_share_fits() and not (self.break_ties and self._is_pairwise())

    def _check_decision_shape(self) -> None:
        if self.decision_function_shape not in ("ovr", "ovo"):
            raise _core.ParameterError(
                f"decision_function_shape is {self.decision_function_shape!r}; give 'ovr' or 'ovo'"
            )

    def _convert_params(self, values: dict[str, Any]) -> None:
        super()._convert_params(values)
        self._check_decision_shape()
