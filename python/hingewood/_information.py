"""Entropy and information gain, in bits."""

from typing import Any

from numpy.typing import ArrayLike

from hingewood import _core
from hingewood._inputs.labels import number_outcomes


def entropy(y: ArrayLike) -> float:
    """The entropy of the labels `y`. Missing ones (None or NaN) are left out."""
    return _core.entropy(_outcomes("y", y))


def conditional_entropy(x: ArrayLike, y: ArrayLike) -> float:
    """The entropy of `y` that is left once `x` is known.

    Each distinct value of `x` is an outcome, and a missing value is one more. To score a number by
    a threshold, pass `x <= threshold`.
    """
    return _core.conditional_entropy(_outcomes("x", x), _outcomes("y", y))


def information_gain(x: ArrayLike, y: ArrayLike) -> float:
    """`entropy(y)` less `conditional_entropy(x, y)`."""
    return _core.information_gain(_outcomes("x", x), _outcomes("y", y))


def _outcomes(name: str, values: Any) -> _core.Column:
    codes, distinct = number_outcomes(name, values)
    return _core.Column.categorical(name, codes, list(map(str, range(len(distinct)))))
