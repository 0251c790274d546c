"""Fits one estimator on partitions that the workers hold."""

from typing import Any

from hingewood import _core
from hingewood._estimator.base import Estimator
from hingewood.dask._cluster import Cluster, Part
from hingewood.dask._forest import fit_forest
from hingewood.dask._plan import Recipe
from hingewood.dask._svm import fit_svm
from hingewood.ensemble._forest import Forest


def recipe_for(estimator: Any) -> Recipe:
    if not isinstance(estimator, Estimator):
        raise _core.ParameterError(
            f"{type(estimator).__name__} cannot be fitted on Dask; give one of Hingewood's SVMs or "
            "forests, which scale, impute and encode for themselves, or its GridSearchCV"
        )
    return Recipe.of(estimator)


def fit_parts(
    cluster: Cluster, estimator: Estimator, recipe: Recipe, parts: list[Part], whole: bool
) -> None:
    """An SVM reaches the same optimum on partitions, so it never needs the `whole`."""
    if isinstance(estimator, Forest):
        fit_forest(cluster, estimator, recipe, parts, whole)
    else:
        fit_svm(cluster, estimator, recipe, parts)
        whole = False
    estimator.dask_mode_ = "whole" if whole else "partitioned"
