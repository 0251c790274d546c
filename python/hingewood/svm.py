"""Support vector machines, in place of `sklearn.svm`."""

from collections.abc import Mapping
from typing import Any

from hingewood._kernel_svm import KernelClassifier

__all__ = ["SVC"]


class SVC(KernelClassifier):
    """Soft-margin kernel SVM for classification, with one machine for each pair of classes.

    The parameters up to `random_state` and the fitted attributes are those of
    `sklearn.svm.SVC`. Precomputed and callable kernels and `probability=True` are refused.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads; None means all usable cores. It never changes a result.
    scale : {"none", "standard", "range", "auto"}, default="none"
        How numeric columns are scaled. It is fitted on the training rows and kept in the model.
    impute : bool, default=False
        Whether to fill in missing values rather than refuse them.
    precision : {"auto", "single", "double"}, default="auto"
        The arithmetic of kernel values. "auto" is single unless its error would threaten `tol`.
    time_limit : float or None, default=None
        Seconds after which the fit returns the model so far, with a ConvergenceWarning.
    warm_start : bool, default=False
        True is refused.

    Attributes
    ----------
    objective_ : float
        The primal objective, summed over pairs of classes.
    duality_gap_ : float
        The share of `objective_` by which any model could be better.
    converged_ : bool
        Whether the fit reached `tol`.
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = "deprecated",
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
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
    ) -> None:
        self._keep_params(locals())
