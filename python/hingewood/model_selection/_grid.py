"""Turns a parameter grid into candidates, and finds those that can share work."""

from collections.abc import Hashable
from numbers import Number
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline

from hingewood import _core
from hingewood._estimator.base import Estimator


class Candidate(NamedTuple):
    setting: dict[str, Any]
    estimator: Any  # Unfitted, with the setting applied.

    @property
    def steps(self) -> list[tuple[str, Any]]:
        """Empty unless the estimator is a pipeline."""
        return self.estimator.steps if type(self.estimator) is Pipeline else []

    @property
    def learner(self) -> Any:
        return self.steps[-1][1] if self.steps else self.estimator

    @property
    def earlier_steps(self) -> Any:
        """A pipeline without its last step, or None."""
        return self.estimator[:-1] if len(self.steps) > 1 else None

    @property
    def weight_name(self) -> str:
        """The parameter of `fit` that weighs the learner's rows."""
        return f"{self.steps[-1][0]}__sample_weight" if self.steps else "sample_weight"

    def can_share(self) -> bool:
        """Whether the library's own loop gives what `fit` and `predict` would."""
        # A user's subclass may override either.
        return _is_ours(self.learner) and bool(self.learner._can_share_fits())

    def input_key(self) -> Hashable:
        """Equal for candidates that learn from the same rows and predict in the same form."""
        learner = self.learner
        earlier = [
            (name, _identity(value))
            for name, value in self.setting.items()
            if self.steps and name.partition("__")[0] != self.steps[-1][0]
        ]
        categories = _identity(getattr(learner, "categorical_features", None))
        return type(learner), categories, learner._is_pairwise(), *earlier


def _is_ours(learner: Any) -> bool:
    return isinstance(learner, Estimator) and type(learner).__module__.startswith("hingewood.")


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
    errors: dict[Hashable, _core.ParameterError | None] = {}
    for candidate in candidates:
        error = _parameter_error(candidate.learner)
        for name, value in candidate.setting.items():
            key = name, _identity(value)
            if error is None or key not in errors:
                errors[key] = error
    for error in errors.values():
        if error is not None:
            raise error
    return candidates


def _parameter_error(learner: Any) -> _core.ParameterError | None:
    if _is_ours(learner):
        try:
            learner._library_params()
        except _core.ParameterError as error:
            return error
    return None
