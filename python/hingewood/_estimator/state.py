"""An estimator's parameters, and its state in a pickle, which later releases must go on reading.

The state holds public attributes under their own names, and under `_FIT` what a fit keeps in
private, as plain values and arrays. So private classes may change. Entries may be added, if a
state that lacks them still loads.
"""

from typing import Any

from sklearn.base import BaseEstimator

from hingewood import _core

_FIT = "hingewood_fit"
_VERSION = 1


class Picklable(BaseEstimator):  # type: ignore[misc]
    def _keep_params(self, arguments: dict[str, Any]) -> None:
        """Stores a constructor's `locals()`, so that each parameter is typed only once."""
        for name, value in arguments.items():
            if name != "self":
                setattr(self, name, value)

    def _pop_fit(self, state: dict[str, Any]) -> dict[str, Any]:
        """Takes a fit's private attributes out of `state`, and gives what `_restore_fit` needs."""
        raise NotImplementedError

    def _restore_fit(self, fit: dict[str, Any]) -> None:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if self.__sklearn_is_fitted__():
            state[_FIT] = {"version": _VERSION} | self._pop_fit(state)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        attributes: dict[str, Any] = {}
        for base in type(self).__mro__:  # A parameter newer than the pickle takes its default.
            if base.__module__.startswith("hingewood.") and "__init__" in vars(base):
                attributes |= vars(base)["__init__"].__kwdefaults__
        attributes |= state
        if (fit := attributes.pop(_FIT, None)) is not None:
            if fit["version"] > _VERSION:
                name = type(self).__name__
                raise _core.Error(f"this {name} was pickled by a newer Hingewood; upgrade it")
            self._restore_fit(fit)
        super().__setstate__(attributes)
