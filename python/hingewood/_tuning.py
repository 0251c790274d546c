"""Turns `train`'s arguments into the library's options for a search."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from hingewood import _core
from hingewood._inputs.params import library_params

USUAL_FOLDS = 5


def search_options(
    params: _core.Params,
    fixed: Iterable[str],
    grid: Mapping[str, Iterable[Any]] | None,
    metric: str | None,
    folds: int | None,
    time_limit: float | None,
) -> _core.TuneOptions:
    folds = USUAL_FOLDS if folds is None else folds
    time_limit = math.inf if time_limit is None else time_limit
    if not isinstance(folds, Integral) or not 2 <= folds < 2**63:
        raise _core.ParameterError(f"folds is {folds!r}; it must be a whole number from 2")
    if not isinstance(time_limit, Real):
        raise _core.ParameterError(f"time_limit is {time_limit!r}; it must be a number of seconds")
    if grid is not None and not (isinstance(grid, Mapping) and grid):
        raise _core.ParameterError(f"grid is {grid!r}; give values by name, as in {{'C': [1, 10]}}")
    seed: Any = params.values()["random_state"]
    options = _core.TuneOptions(
        list(fixed), "" if metric is None else str(metric), int(folds), seed, float(time_limit)
    )
    for name, values in (grid or {}).items():
        options.add_axis(str(name), _library_values(params.model, str(name), values))
    return options


def _library_values(model: str, name: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise _core.ParameterError(f"the grid has {values!r} for {name}; give a list of values")
    return [library_params(model, {name: value}).values()[name] for value in values]
