"""Every use of scikit-learn's private parts, which a release may move.

What a shared search needs may be used only if `AVAILABLE` is true.
"""

from inspect import signature
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.model_selection import GridSearchCV
from sklearn.tree._tree import NODE_DTYPE, Tree
from sklearn.utils._param_validation import InvalidParameterError

__all__ = [
    "AVAILABLE",
    "InvalidParameterError",
    "Tree",
    "_PassthroughScorer",
    "_check_method_params",
    "_fit_and_score",
    "_num_samples",
    "_score",
]

_SEARCH_METHODS = (
    "_check_scorers_accept_sample_weight",
    "_format_results",
    "_get_routed_params_for_fit",
    "_get_scorers",
    "_run_search",
    "_select_best_index",
    "_validate_params",
)
_FIT_KEYWORDS = {
    "candidate_progress",
    "error_score",
    "fit_params",
    "parameters",
    "return_n_test_samples",
    "return_times",
    "return_train_score",
    "score_params",
    "scorer",
    "split_progress",
    "test",
    "train",
    "verbose",
}

try:
    from sklearn.metrics._scorer import _MultimetricScorer, _PassthroughScorer, _Scorer
    from sklearn.model_selection._validation import (
        _fit_and_score,
        _score,
        _warn_or_raise_about_fit_failures,
    )
    from sklearn.utils.validation import _check_method_params, _num_samples
except ImportError:
    AVAILABLE = False
else:
    AVAILABLE = (
        all(hasattr(GridSearchCV, name) for name in _SEARCH_METHODS)
        and signature(_fit_and_score).parameters.keys() >= _FIT_KEYWORDS
    )


def search_scorers(search: Any) -> tuple[Any, str]:
    """Checks a search's parameters, and gives its scorer and the metric that it refits by."""
    search._validate_params()
    scorer, metric = search._get_scorers()
    return scorer, metric


def routed_params(search: Any, X: Any, params: dict[str, Any]) -> Any:
    return search._get_routed_params_for_fit(_check_method_params(X, params=params))


def search_results(search: Any, settings: list[Any], fits: list[dict[str, Any]]) -> Any:
    _warn_or_raise_about_fit_failures(fits, search.error_score)
    return search._format_results(settings, search.n_splits_, fits)


def best_index(search: Any, metric: str, results: Any) -> Any:
    return search._select_best_index(search.refit, metric, results)


def named_scorers(scorer: Any) -> dict[str, Any] | None:
    return scorer._scorers if isinstance(scorer, _MultimetricScorer) else None


def response_methods(scorer: Any) -> set[str] | None:
    """The estimator's methods that a scorer of a known type may call."""
    if type(scorer) is _PassthroughScorer:
        return {"predict"}
    methods = set()
    for each in scorer._scorers.values() if type(scorer) is _MultimetricScorer else [scorer]:
        if type(each) is not _Scorer:
            return None
        wanted = each._response_method
        methods |= {wanted} if isinstance(wanted, str) else set(wanted)
    return methods


def scorers_take_weights(search: Any) -> bool:
    return bool(search._check_scorers_accept_sample_weight())


def searches_as_usual(search: Any) -> bool:
    """Whether it has no callbacks, and no order of its own."""
    has_callbacks = any(
        getattr(each, "_skl_callbacks", None) for each in (search, search.estimator)
    )
    return not has_callbacks and type(search)._run_search is GridSearchCV._run_search


def new_tree(kind: type[Any], arrays: Any, thresholds: Any) -> Any:
    """A `Tree`, or a subclass of it, with the nodes of a `TreeArrays`."""
    nodes = np.zeros(arrays.node_count, NODE_DTYPE)
    nodes["left_child"], nodes["right_child"] = arrays.children_left, arrays.children_right
    nodes["threshold"] = thresholds
    for name in (
        "feature",
        "impurity",
        "n_node_samples",
        "weighted_n_node_samples",
        "missing_go_to_left",
    ):
        nodes[name] = getattr(arrays, name)
    tree = kind(arrays.n_features, np.array(arrays.n_classes, np.intp), len(arrays.n_classes))
    state = {"max_depth": arrays.max_depth, "node_count": arrays.node_count}
    tree.__setstate__(state | {"nodes": nodes, "values": np.ascontiguousarray(arrays.value)})
    return tree


def complete_isolation_forest(forest: Any) -> None:
    """Adds what follows from the public attributes."""
    from sklearn.ensemble._iforest import _average_path_length

    trees = [member.tree_ for member in forest.estimators_]
    forest._max_samples, forest._max_features = forest.max_samples_, forest.n_features_in_
    forest._decision_path_lengths = tuple(tree.compute_node_depths() for tree in trees)
    forest._average_path_length_per_tree = tuple(
        _average_path_length(tree.n_node_samples) for tree in trees
    )


def complete_kernel_svm(svm: Any, gamma: float, support_counts: Any) -> None:
    """Adds LIBSVM's own form of the public attributes."""
    classes = len(getattr(svm, "classes_", ()))
    sign = -1 if classes == 2 else 1
    svm._dual_coef_, svm._intercept_ = sign * svm.dual_coef_, sign * svm.intercept_
    svm._n_support = np.resize(support_counts, max(classes, 2)).astype(np.int32)
    svm._sparse = sparse.issparse(svm.support_vectors_)
    svm._gamma, svm._effective_probability = gamma, False
    svm._probA, svm._probB = np.empty(0), np.empty(0)
