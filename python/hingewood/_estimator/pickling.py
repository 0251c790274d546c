"""The state in a pickle, which later releases must go on reading.

It holds public attributes under their own names, and under `_FIT` what a fit keeps in private, as
plain values and arrays. So private names and classes may change. Entries may be added, if a state
that lacks them still loads.
"""

from typing import Any

from hingewood import _core

_FIT = "hingewood_fit"
_VERSION = 1


def packed(state: dict[str, Any], fit: dict[str, Any]) -> dict[str, Any]:
    return state | {_FIT: {"version": _VERSION} | fit}


def unpacked(kind: type, state: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The attributes, with defaults for parameters newer than the pickle, and the fit if any."""
    attributes: dict[str, Any] = {}
    for base in kind.__mro__:
        if base.__module__.startswith("hingewood.") and "__init__" in vars(base):
            attributes |= vars(base)["__init__"].__kwdefaults__
    attributes |= state
    fit = attributes.pop(_FIT, None)
    if fit is not None and fit["version"] > _VERSION:
        raise _core.Error(f"this {kind.__name__} was pickled by a newer Hingewood; upgrade it")
    return attributes, fit
