"""The private parts of scikit-learn that a shared search needs, and that a release may move.

Nothing here may be used unless `AVAILABLE` is true.
"""

from inspect import signature

from sklearn.model_selection import GridSearchCV

__all__ = [
    "AVAILABLE",
    "_MultimetricScorer",
    "_PassthroughScorer",
    "_Scorer",
    "_check_method_params",
    "_fit_and_score",
    "_num_samples",
    "_score",
    "_warn_or_raise_about_fit_failures",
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
