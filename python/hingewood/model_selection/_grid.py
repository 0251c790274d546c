"""Turns a parameter grid into candidates, and finds those that can share work."""

from collections.abc import Hashable
from numbers import Number
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline

from hingewood import _core, ensemble, svm, tree
from hingewood._estimator.base import Estimator

_OUR_MODULES = {module.__name__ for module in (ensemble, svm, tree)}


class Candidate(NamedTuple):
    setting: dict[str, Any]
    estimator: Any  # Unfitted, with the setting applied.

    @property
    def learner(self) -> Any:
        is_pipeline = type(self.estimator) is Pipeline
        return self.estimator.steps[-1][1] if is_pipeline else self.estimator

    @property
    def earlier_steps(self) -> Any:
        """A pipeline without its last step, or None."""
        has_some = type(self.estimator) is Pipeline and len(self.estimator) > 1
        return self.estimator[:-1] if has_some else None

    @property
    def weight_name(self) -> str:
        """The parameter of `fit` that weighs the learner's rows."""
        is_pipeline = type(self.estimator) is Pipeline
        return f"{self.estimator.steps[-1][0]}__sample_weight" if is_pipeline else "sample_weight"

    def can_share(self) -> bool:
        """Whether the library's own loop gives what `fit` and `predict` would."""
        learner = self.learner
        # A user's subclass may override either.
        if not _is_ours(learner):
            return False
        values = vars(learner)
        kernel = values.get("kernel", "")
        return not (
            values.get("verbose")
            or callable(kernel)
            or kernel == "precomputed"
            or callable(values.get("oob_score"))
            or (values.get("break_ties") and values["decision_function_shape"] == "ovo")
            # The draw of landmarks goes by the numbers of the rows, which a fold changes.
            or values.get("n_landmarks") is not None
            # Where such a fit stops depends on where it starts.
            or values.get("time_limit") is not None
            or (kernel and values["max_iter"] != -1)
        )

    def input_key(self) -> Hashable:
        """Equal for candidates that learn from the same rows and answer in the same form."""
        learner = self.learner
        reading = [
            _identity(getattr(learner, name, None))
            for name in ("categorical_features", "decision_function_shape")
        ]
        if type(self.estimator) is Pipeline:
            last = self.estimator.steps[-1][0]
            reading += [
                (name, _identity(value))
                for name, value in self.setting.items()
                if name.partition("__")[0] != last
            ]
        return type(learner), *reading


def _is_ours(learner: Any) -> bool:
    return isinstance(learner, Estimator) and type(learner).__module__ in _OUR_MODULES


def _identity(value: Any) -> Hashable:
    if isinstance(value, list | tuple):
        return type(value), *map(_identity, value)
    return (type(value), value) if isinstance(value, str | Number) else id(value)


def candidates_of(estimator: Any, param_grid: Any) -> list[Candidate]:
    """Raises for an empty grid, an unknown name, or a value that no point of the grid accepts."""
    settings = list(ParameterGrid(param_grid))
    if not param_grid:
        raise _core.ParameterError(
            "param_grid is empty; give values such as {'C': [1, 10]}, or [{}] to score the "
            "estimator as it is"
        )
    candidates = [
        Candidate(setting, clone(estimator).set_params(**clone(setting, safe=False)))
        for setting in settings
    ]
    refusals: dict[Hashable, _core.ParameterError | None] = {}
    for candidate in candidates:
        refusal = _refusal(candidate.learner)
        for name, value in candidate.setting.items():
            key = name, _identity(value)
            if refusal is None or key not in refusals:
                refusals[key] = refusal
    for refusal in refusals.values():
        if refusal is not None:
            raise refusal
    return candidates


def _refusal(learner: Any) -> _core.ParameterError | None:
    if _is_ours(learner):
        try:
            learner._library_params()
        except _core.ParameterError as error:
            return error
    return None
