"""Fits one estimator on partitions. Only here does the kind of model choose the way."""

from typing import Any

from sklearn.base import clone

from hingewood import _core
from hingewood._estimator.base import Estimator
from hingewood._limits import chosen_limits
from hingewood.dask._cells import fit_cells
from hingewood.dask._cluster import Cluster, Part
from hingewood.dask._forest import fit_forest
from hingewood.dask._plan import FitSpec
from hingewood.dask._svm import fit_svm
from hingewood.ensemble._forest import Forest
from hingewood.svm._base import Svm


def fit_spec(estimator: Any) -> FitSpec:
    """Refuses what cannot be fitted on partitions."""
    if not isinstance(estimator, Estimator):
        raise _core.ParameterError(
            f"{type(estimator).__name__} cannot be fitted on Dask; give one of Hingewood's SVMs or "
            "forests, which scale, impute and encode for themselves, or its GridSearchCV"
        )
    params = estimator._library_params()
    _core.check_partitioned(params, estimator._task)
    if estimator.warm_start and (isinstance(estimator, Forest) or params.values().get("cell_size")):
        raise _core.ParameterError(
            "warm_start does not apply to a forest or to cells on Dask; turn it off"
        )
    return FitSpec(clone(estimator), params.values(), chosen_limits())


def check_mode(estimator: Any, mode: str) -> None:
    if mode not in ("auto", "whole", "partitioned"):
        raise _core.ParameterError(f"mode is {mode!r}; give 'auto', 'whole' or 'partitioned'")
    if mode == "whole" and isinstance(estimator, Svm):
        raise _core.ParameterError(
            "mode='whole' does not apply to an SVM, which reaches the same optimum on partitions; "
            "leave it out"
        )


def fit_parts(
    cluster: Cluster, estimator: Estimator, spec: FitSpec, parts: list[Part], whole: bool
) -> None:
    """An SVM reaches the same optimum on partitions, so it never needs the `whole`."""
    if isinstance(estimator, Forest):
        fit_forest(cluster, estimator, spec, parts, whole)
    else:
        (fit_cells if spec.values.get("cell_size") else fit_svm)(cluster, estimator, spec, parts)
        whole = False
    estimator.dask_mode_ = "whole" if whole else "partitioned"
