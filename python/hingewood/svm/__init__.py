"""Support vector machines, in place of `sklearn.svm`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingewood._estimator.base import fitted
from hingewood._estimator.tasks import OutlierDetector, Regressor
from hingewood._inputs.labels import ClassWeight
from hingewood.svm._kernel import KernelClassifier, KernelSvm
from hingewood.svm._linear import LinearClassifier, LinearSvm

__all__ = ["SVC", "SVR", "LinearSVC", "LinearSVR", "NuSVC", "NuSVR", "OneClassSVM"]

Kernel = str | Callable[[Any, Any], Any]


class SVC(KernelClassifier):
    """Soft-margin kernel SVM for classification, with one machine for each pair of classes.

    The parameters up to `random_state` and the fitted attributes are those of
    `sklearn.svm.SVC`. `C=inf` is a hard margin. With `probability=True`, `predict` is the most
    probable class.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads; None means all usable cores. It never changes a result.
    scale : {"none", "standard", "range", "rank", "auto"}, default="none"
        How numeric columns are scaled. It is fitted on the training rows and kept in the model.
    impute : bool, default=False
        Whether to fill in missing values rather than refuse them. Not for a kernel of your own.
    precision : {"auto", "single", "double"}, default="auto"
        The arithmetic of kernel values. "auto" is single unless its error would threaten `tol`.
    time_limit : float or None, default=None
        Seconds after which the fit returns the model so far, with a ConvergenceWarning.
    warm_start : bool, default=False
        Whether a fit begins from the previous one. It changes the time, not the optimum.
    background_rows : int, default=32
        The most means, each of ten similar training rows or more, that it keeps for `explain`.
    n_landmarks : int or None, default=None
        Makes the model approximate, for large data: the kernel is computed against only so many
        points. `objective_` and `duality_gap_` then refer to the approximate problem.
    landmark_method : {"kmeans", "sample"}, default="kmeans"
        Whether the landmarks are the centres of clusters, or rows. `random_state` seeds both.
    conformal : bool, default=False
        Whether to keep quantiles of the out-of-fold errors, for prediction sets and intervals.
    cell_size : int, "auto" or None, default=None
        Makes the model approximate, for large data: each cell of about so many neighbouring rows
        gets an exact machine. `random_state` seeds the cells. `duality_gap_` is the worst cell's.

    Attributes
    ----------
    n_cells_ : int
        1, unless `cell_size` cut the rows into more. Then there are no support vector attributes.
    landmarks_, landmark_coef_ : ndarray
        With `n_landmarks`, in place of the support vectors and their attributes.
    objective_ : float
        The primal objective, summed over pairs of classes.
    duality_gap_ : float
        The share of `objective_` by which any model could be better.
    converged_ : bool
        Whether the fit reached `tol`.
    margin_ : float or ndarray
        1 / |w|, for each pair if there are more than two classes.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = "deprecated",
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: ClassWeight = None,
        verbose: int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
        scale: str = "none",
        impute: bool = False,
        precision: str = "auto",
        time_limit: float | None = None,
        warm_start: bool = False,
        background_rows: int = 32,
        n_landmarks: int | None = None,
        landmark_method: str = "kmeans",
        conformal: bool = False,
        cell_size: int | str | None = None,
    ) -> None:
        self._keep_params(locals())


class NuSVC(KernelClassifier):
    """A kernel SVM classifier in which `nu` bounds the share of margin errors from above and that
    of support vectors from below. It is `sklearn.svm.NuSVC` with the additions of `SVC`.
    """

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = "deprecated",
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: ClassWeight = None,
        verbose: int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        n_jobs: int | None = None,
        scale: str = "none",
        impute: bool = False,
        precision: str = "auto",
        time_limit: float | None = None,
        warm_start: bool = False,
        background_rows: int = 32,
        n_landmarks: int | None = None,
        conformal: bool = False,
    ) -> None:
        self._keep_params(locals())


class SVR(Regressor, KernelSvm):
    """Kernel regression in which errors up to `epsilon` cost nothing.

    It is `sklearn.svm.SVR` with the additions of `SVC`, other than the margin. `C` and `epsilon`
    may be "auto", which follows the target's unit.
    """

    def __init__(
        self,
        *,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float | str = 1.0,
        epsilon: float | str = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
        scale: str = "none",
        impute: bool = False,
        precision: str = "auto",
        time_limit: float | None = None,
        warm_start: bool = False,
        background_rows: int = 32,
        n_landmarks: int | None = None,
        landmark_method: str = "kmeans",
        random_state: Any = None,
        conformal: bool = False,
        cell_size: int | str | None = None,
    ) -> None:
        self._keep_params(locals())


class NuSVR(Regressor, KernelSvm):
    """Kernel regression that finds the epsilon which at most a share `nu` of the rows exceed.

    It is `sklearn.svm.NuSVR` with the additions of `SVC`, other than the margin.
    """

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float | str = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
        scale: str = "none",
        impute: bool = False,
        precision: str = "auto",
        time_limit: float | None = None,
        warm_start: bool = False,
        background_rows: int = 32,
        n_landmarks: int | None = None,
        conformal: bool = False,
    ) -> None:
        self._keep_params(locals())


class OneClassSVM(OutlierDetector, KernelSvm):
    """A boundary that leaves out at most a share `nu` of the rows. A row on it is an inlier.

    It is `sklearn.svm.OneClassSVM` with the additions of `SVC`, other than the margin.
    """

    def __init__(
        self,
        *,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
        scale: str = "none",
        impute: bool = False,
        precision: str = "auto",
        time_limit: float | None = None,
        warm_start: bool = False,
        background_rows: int = 32,
        n_landmarks: int | None = None,
    ) -> None:
        self._keep_params(locals())

    def decision_function(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """One value for each row: 0 or more for an inlier."""
        return self._decision_values(X, reading, pairwise=True)

    def score_samples(self, X: Any, **reading: Any) -> NDArray[np.float64]:
        """`decision_function` plus `offset_`: the kernel expansion alone."""
        return self.decision_function(X, **reading) + self.offset_

    @fitted
    def offset_(self) -> NDArray[np.float64]:
        """The score at the boundary."""
        offset: NDArray[np.float64] = -self.intercept_
        return offset


class LinearSVC(LinearClassifier):
    """A linear SVM classifier, with one function for each class against the rest.

    It is `sklearn.svm.LinearSVC` with the additions of `SVC`, other than `precision`. `tol` bounds
    the relative duality gap. `dual` is checked but only a hint: the data decides the solver.

    Parameters
    ----------
    loss : {"squared_hinge", "hinge", "log"}, default="squared_hinge"
        "log" is logistic regression, which has probabilities of its own.
    multi_class : {"ovr", "crammer_singer"}, default="ovr"
        "crammer_singer" fits all the classes in one problem, with its own hinge loss.
    penalized_intercept : bool, default=False
        True solves LIBLINEAR's problem. With False, an `intercept_scaling` other than 1 is refused.
    probability : bool, default=False
        Whether to calibrate probabilities by cross-validation.
    """

    def __init__(
        self,
        penalty: str = "l2",
        loss: str = "squared_hinge",
        *,
        dual: bool | str = "auto",
        tol: float = 1e-4,
        C: float = 1.0,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: ClassWeight = None,
        verbose: int = 0,
        random_state: Any = None,
        max_iter: int = 1000,
        penalized_intercept: bool = False,
        probability: bool = False,
        n_jobs: int | None = None,
        scale: str = "none",
        impute: bool = False,
        time_limit: float | None = None,
        warm_start: bool = False,
        conformal: bool = False,
    ) -> None:
        self._keep_params(locals())


class LinearSVR(Regressor, LinearSvm):
    """Linear regression in which errors up to `epsilon` cost nothing.

    It is `sklearn.svm.LinearSVR`. `tol`, `dual` and the additions are as in `LinearSVC`.
    """

    def __init__(
        self,
        *,
        epsilon: float = 0.0,
        tol: float = 1e-4,
        C: float | str = 1.0,
        loss: str = "epsilon_insensitive",
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        dual: bool | str = "auto",
        verbose: int = 0,
        random_state: Any = None,
        max_iter: int = 1000,
        penalized_intercept: bool = False,
        n_jobs: int | None = None,
        scale: str = "none",
        impute: bool = False,
        time_limit: float | None = None,
        warm_start: bool = False,
        conformal: bool = False,
    ) -> None:
        self._keep_params(locals())
