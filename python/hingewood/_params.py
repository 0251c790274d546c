"""Hands parameters to the library, whose table decides what is valid."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from hingewood import _core


def library_params(model: str, values: Mapping[str, Any]) -> _core.Params:
    params = _core.Params(model)
    for name, value in values.items():
        params.set(name, _plain(name, value))
    return params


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
