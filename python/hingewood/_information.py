"""Entropy and information gain, in bits."""

from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray

from hingewood import _core


def entropy(y: ArrayLike) -> float:
    """The entropy of the labels `y`. Missing ones (None or NaN) are left out."""
    return _core.entropy(_outcomes("y", y))


def conditional_entropy(x: ArrayLike, y: ArrayLike) -> float:
    """The entropy of `y` that is left once `x` is known.

    Each distinct value of `x` is an outcome, and a missing value is one more. To judge a number by
    a threshold, pass `x <= threshold`.
    """
    return _core.conditional_entropy(_outcomes("x", x), _outcomes("y", y))


def information_gain(x: ArrayLike, y: ArrayLike) -> float:
    """`entropy(y)` less `conditional_entropy(x, y)`."""
    return _core.information_gain(_outcomes("x", x), _outcomes("y", y))


def _outcomes(name: str, values: Any) -> _core.Column:
    codes, distinct = number_outcomes(name, values)
    return _core.Column.categorical(name, codes, list(map(str, range(len(distinct)))))


def number_outcomes(name: str, values: Any) -> tuple[NDArray[np.int32], list[Any]]:
    """Each value's place among the distinct ones, or -1 if it is missing, and those."""
    series = nw.from_native(values, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        cells = zip(series.to_list(), series.is_null().to_list(), strict=True)
        values = [None if missing else cell for cell, missing in cells]
    # As objects, since NumPy would turn a NaN among texts into the text "nan".
    array = np.asarray(values, dtype=object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise _core.Error(f"{name} has shape {array.shape}; give one value for each row")
    known: dict[Any, int] = {}
    codes = [
        -1 if cell is None or cell != cell else known.setdefault(cell, len(known))
        for cell in array.tolist()
    ]
    return np.array(codes, np.int32), list(known)
