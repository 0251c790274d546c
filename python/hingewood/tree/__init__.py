"""Decision trees, in place of `sklearn.tree`."""

from typing import Any

from sklearn import tree

from hingewood._inputs.labels import ClassWeight
from hingewood.tree._base import MaxFeatures, TreeClassifier, TreeRegressor
from hingewood.tree._single import SingleTree

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ExtraTreeClassifier",
    "ExtraTreeRegressor",
]


class DecisionTreeClassifier(SingleTree, TreeClassifier, tree.DecisionTreeClassifier):  # type: ignore[misc]
    """A decision tree for classification, with exact splits on numbers and on categories.

    The parameters up to `monotonic_cst` and the fitted attributes are those of
    `sklearn.tree.DecisionTreeClassifier`. `ccp_alpha="cv"` chooses the pruning by
    cross-validation. `rules()` gives the tree as text.

    Parameters
    ----------
    n_jobs : int or None, default=None
        The number of threads; None means all usable cores. It never changes a result.
    categorical_features : "from_dtype", None or array-like, default="from_dtype"
        The columns that hold categories: a frame's text and categorical ones, none, or those
        given by name, by position or by a mask.
    categorical_split : {"subset", "multiway"}, default="subset"
        Whether a split parts the categories into two sets, or gives each a branch.
    conformal : bool, default=False
        Whether to keep quantiles of the out-of-fold errors, for prediction sets and intervals.
    search : {"greedy", "optimal"}, default="greedy"
        "optimal" finds the tree of `max_depth` with the least training error plus `ccp_alpha` for
        each leaf, and of equal ones that with the fewest leaves.
    time_limit : float or None, default=None
        Seconds after which the optimal search returns its best tree, with a ConvergenceWarning.
    max_cuts : int or None, default=None
        The same after it has tried so many cuts, which gives the same tree on every run.

    Attributes
    ----------
    ccp_alpha_ : float
        The alpha that the tree was pruned or searched with.
    objective_, lower_bound_ : float
        Of the optimal search: the tree's objective, and what no tree of that depth can beat.
    optimal_ : bool
        Whether the two meet.
    restricted_columns_ : ndarray
        The columns with over eight categories, of which the search tried only some subsets.
    """

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: ClassWeight = None,
        ccp_alpha: float | str = 0.0,
        monotonic_cst: Any = None,
        n_jobs: int | None = None,
        categorical_features: Any = "from_dtype",
        categorical_split: str = "subset",
        conformal: bool = False,
        search: str = "greedy",
        time_limit: float | None = None,
        max_cuts: int | None = None,
    ) -> None:
        self._keep_params(locals())

    def predict_proba(self, X: Any, check_input: bool = True, **reading: Any) -> Any:
        """The probability of each of `classes_`, or a list of those for several targets."""
        return super().predict_proba(X, **reading)


class DecisionTreeRegressor(SingleTree, TreeRegressor, tree.DecisionTreeRegressor):  # type: ignore[misc]
    """A decision tree for regression.

    It is `sklearn.tree.DecisionTreeRegressor` with the additions of `DecisionTreeClassifier`.
    """

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "best",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = None,
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        ccp_alpha: float | str = 0.0,
        monotonic_cst: Any = None,
        n_jobs: int | None = None,
        categorical_features: Any = "from_dtype",
        categorical_split: str = "subset",
        conformal: bool = False,
        search: str = "greedy",
        time_limit: float | None = None,
        max_cuts: int | None = None,
    ) -> None:
        self._keep_params(locals())


class ExtraTreeClassifier(DecisionTreeClassifier, tree.ExtraTreeClassifier):  # type: ignore[misc]
    """A `DecisionTreeClassifier` whose defaults try one random cut in each drawn column."""

    def __init__(
        self,
        *,
        criterion: str = "gini",
        splitter: str = "random",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = "sqrt",
        random_state: Any = None,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        class_weight: ClassWeight = None,
        ccp_alpha: float | str = 0.0,
        monotonic_cst: Any = None,
        n_jobs: int | None = None,
        categorical_features: Any = "from_dtype",
        categorical_split: str = "subset",
        conformal: bool = False,
        search: str = "greedy",
        time_limit: float | None = None,
        max_cuts: int | None = None,
    ) -> None:
        self._keep_params(locals())


class ExtraTreeRegressor(DecisionTreeRegressor, tree.ExtraTreeRegressor):  # type: ignore[misc]
    """A `DecisionTreeRegressor` whose defaults try one random cut in each drawn column."""

    def __init__(
        self,
        *,
        criterion: str = "squared_error",
        splitter: str = "random",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: MaxFeatures = 1.0,
        random_state: Any = None,
        min_impurity_decrease: float = 0.0,
        max_leaf_nodes: int | None = None,
        ccp_alpha: float | str = 0.0,
        monotonic_cst: Any = None,
        n_jobs: int | None = None,
        categorical_features: Any = "from_dtype",
        categorical_split: str = "subset",
        conformal: bool = False,
        search: str = "greedy",
        time_limit: float | None = None,
        max_cuts: int | None = None,
    ) -> None:
        self._keep_params(locals())
