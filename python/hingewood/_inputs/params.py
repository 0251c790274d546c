"""Hands parameters to the library, whose table decides what is valid."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from hingewood import _core


def library_params(model: str, values: Mapping[str, Any]) -> _core.Params:
    params = _core.Params(model)
    for name, value in values.items():
        params.set(name, _plain(name, value))
    return params


def seed_of(random_state: Any) -> int:
    """None is a fixed seed, so that a fit is repeatable unless it is given a generator."""
    if random_state is None:
        return 0
    if isinstance(random_state, Integral):
        return int(random_state)
    try:
        return int(check_random_state(random_state).randint(2**31))
    except ValueError as error:
        raise _core.ParameterError(f"random_state is invalid: {error}") from None


def require_switch(name: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise _core.ParameterError(f"{name} is {value!r}; it must be True or False")


def number(name: str, value: object) -> float:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise _core.ParameterError(f"{name} is {value!r}; it must be a number")
    return float(value)


def _plain(name: str, value: Any) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, Mapping) and all(isinstance(each, Real) for each in value.values()):
        return {str(label): float(weight) for label, weight in value.items()}
    if callable(value):
        raise _core.ParameterError(f"a callable {name} is not supported; give a name or a number")
    # As text, it gets the library's message, which says what the parameter allows.
    return repr(value)
