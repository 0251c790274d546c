"""The sizes of input beyond which it is refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral

from hingewood import _core

_CHOSEN: ContextVar[dict[str, int] | None] = ContextVar("limits", default=None)


@contextmanager
def limits(**sizes: int) -> Iterator[None]:
    """Changes limits for this thread's calls, as in `with limits(classes=20_000): ...`.

    They are `line_length`, `columns`, `categories`, `classes`, `decompressed_size` and
    `skipped_text`.
    """
    token = _CHOSEN.set(chosen_limits() | sizes)
    try:
        current_limits()  # Refuses a bad name or size here, rather than in some later call.
        yield
    finally:
        _CHOSEN.reset(token)


def chosen_limits() -> dict[str, int]:
    return _CHOSEN.get() or {}


def current_limits() -> _core.Limits | None:
    """None stands for the defaults."""
    sizes = _CHOSEN.get()
    if not sizes:
        return None
    chosen = _core.Limits()
    for name, size in sizes.items():
        if not isinstance(size, Integral) or not 0 < size < 2**64:
            raise _core.ParameterError(f"the limit {name} is {size!r}; give a whole number from 1")
        chosen.set(name, int(size))
    return chosen
