"""How many threads a call uses, and threadpoolctl's limit on them."""

import os
from numbers import Integral
from typing import ClassVar

import threadpoolctl

from hingewood import _core

_MOST_THREADS = 2**31 - 1
_CORES = os.cpu_count() or 1


class _Controller(threadpoolctl.LibController):  # type: ignore[misc]
    user_api = internal_api = "hingewood"
    filename_prefixes = ("_core",)
    check_symbols = ("hingewood_module",)
    limit: ClassVar[int] = 0  # For none.

    def get_num_threads(self) -> int:
        # Not the default count, which `n_jobs` may exceed. threadpoolctl sets this to lift a limit.
        return _Controller.limit or _CORES

    def set_num_threads(self, num_threads: int) -> None:
        _Controller.limit = num_threads if num_threads < _CORES else 0

    def get_version(self) -> str:
        return _core.version()


threadpoolctl.register(_Controller)


def thread_count(n_jobs: object) -> int:
    """The count for a `Job`, where 0 means all usable cores."""
    if n_jobs is None:
        return _Controller.limit and min(_Controller.limit, _core.default_thread_count())
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise _core.ParameterError(
            f"n_jobs is {n_jobs!r}; give a count of threads, or None or -1 for all usable cores"
        )
    count = int(n_jobs) if int(n_jobs) > 0 else _core.default_thread_count() + 1 + int(n_jobs)
    return max(1, min(count, _Controller.limit or _MOST_THREADS))
