"""Random forests, extra trees and isolation forests, in place of those of `sklearn.ensemble`."""

from typing import Any

from sklearn import ensemble

from hingewood._inputs.labels import ClassWeight
from hingewood.ensemble._forest import ForestClassifier, ForestRegressor, Metric
from hingewood.ensemble._isolation import IsolationForest
from hingewood.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)
from hingewood.tree._base import MaxFeatures

__all__ = [
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "IsolationForest",
    "RandomForestClassifier",
    "RandomForestRegressor",
]


class RandomForestClassifier(ForestClassifier, ensemble.RandomForestClassifier):  # type: ignore[misc]
    """A random forest for classification.

    The parameters up to `monotonic_cst` and the fitted attributes are those of
    `sklearn.ensemble.RandomForestClassifier`, except that `n_jobs=None` means all usable cores.
    The next three, and `ccp_alpha="cv"`, are as in `DecisionTreeClassifier`.

    Parameters
    ----------
    max_features_per_tree : int, float or None, default=None
        The count or share of the columns that is drawn once for each tree.
    bootstrap_features : bool, default=False
        Whether those columns are drawn with replacement.
    voting : {"soft", "hard"}, default="soft"
        Whether `predict_proba` is the trees' mean probability, or the share of their votes.
    conformal : bool, default=False
        Whether to keep quantiles of the out-of-bag errors, for prediction sets and intervals.

    Attributes
    ----------
    oob_importances_ : ndarray
        How far the trees' out-of-bag balanced accuracy falls when each column is shuffled.
    """

    _tree_class = DecisionTreeClassifier

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool | Metric = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: ClassWeight = None,
        ccp_alpha: float | str = 0.0,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        categorical_split: str = "subset",
        splitter: str = "best",
        max_features_per_tree: float | None = None,
        bootstrap_features: bool = False,
        voting: str = "soft",
        conformal: bool = False,
    ) -> None:
        self._keep_params(locals())


class RandomForestRegressor(ForestRegressor, ensemble.RandomForestRegressor):  # type: ignore[misc]
    """A random forest for regression.

    It is `sklearn.ensemble.RandomForestRegressor` with the additions of `RandomForestClassifier`,
    except `voting`. `oob_importances_` is a fall in R^2. With `quantiles=True` it keeps the
    training targets, for `predict_quantiles`.
    """

    _tree_class = DecisionTreeRegressor

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool | Metric = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        ccp_alpha: float | str = 0.0,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        categorical_split: str = "subset",
        splitter: str = "best",
        max_features_per_tree: float | None = None,
        bootstrap_features: bool = False,
        conformal: bool = False,
        quantiles: bool = False,
    ) -> None:
        self._keep_params(locals())


class ExtraTreesClassifier(ForestClassifier, ensemble.ExtraTreesClassifier):  # type: ignore[misc]
    """Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).

    It is `RandomForestClassifier` with other defaults: each tree has all the rows, and tries one
    random cut in each drawn column.
    """

    _tree_class = ExtraTreeClassifier

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = False,
        oob_score: bool | Metric = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: ClassWeight = None,
        ccp_alpha: float | str = 0.0,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        categorical_split: str = "subset",
        splitter: str = "random",
        max_features_per_tree: float | None = None,
        bootstrap_features: bool = False,
        voting: str = "soft",
        conformal: bool = False,
    ) -> None:
        self._keep_params(locals())


class ExtraTreesRegressor(ForestRegressor, ensemble.ExtraTreesRegressor):  # type: ignore[misc]
    """Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006).

    It is `RandomForestRegressor` with other defaults: each tree has all the rows, and tries one
    random cut in each drawn column.
    """

    _tree_class = ExtraTreeRegressor

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "squared_error",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = 1.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = False,
        oob_score: bool | Metric = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        ccp_alpha: float | str = 0.0,
        max_samples: float | None = None,
        monotonic_cst: Any = None,
        categorical_features: Any = "from_dtype",
        categorical_split: str = "subset",
        splitter: str = "random",
        max_features_per_tree: float | None = None,
        bootstrap_features: bool = False,
        conformal: bool = False,
        quantiles: bool = False,
    ) -> None:
        self._keep_params(locals())
