"""Threads, progress, warnings and failure of one call into the library."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from numbers import Integral
from pathlib import Path
from types import FrameType

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from hingewood import _core
from hingewood._inputs.threads import thread_count
from hingewood._limits import current_limits

_PACKAGE_FOLDER = f"{Path(__file__).parents[1]}{os.sep}"

Progress = Callable[[float], None]


def new_job(
    n_jobs: object = None, progress: Progress | None = None, trains: bool = False
) -> _core.Job:
    """A job that `trains` warns of a long fit while it runs."""
    interruptible = threading.current_thread() is threading.main_thread()
    advise = partial(warn, category=UserWarning) if trains else None
    return _core.Job(thread_count(n_jobs), interruptible, progress, current_limits(), advise)


def issue_warnings(job: _core.Job) -> None:
    for message, kind in job.warnings:
        category = ConvergenceWarning if kind == _core.WarningKind.convergence else UserWarning
        warn(message, category)


def warn(message: str, category: type[Warning]) -> None:
    """Warns as from the first caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


@contextmanager
def reporting(verbose: object, title: str) -> Iterator[Progress | None]:
    """Writes a percentage to standard error: in place on a terminal, else a line for each tenth."""
    if not isinstance(verbose, Integral | np.bool_) or int(verbose) < 0:
        raise _core.ParameterError(f"verbose is {verbose!r}; give True, False or a level from 0")
    in_place = bool(verbose) and sys.stderr.isatty()
    step, shown = 1 if in_place else 10, None

    def show(fraction: float) -> None:
        nonlocal shown
        percent = int(fraction * 100) // step * step
        if percent != shown:
            shown = percent
            line = f"{title} {percent:3}%"
            sys.stderr.write(f"\r{line}" if in_place else f"{line}\n")
            sys.stderr.flush()

    try:
        yield show if verbose else None
    finally:
        if in_place and shown is not None:
            sys.stderr.write("\n")


@contextmanager
def unchanged_on_failure(estimator: object) -> Iterator[None]:
    """Puts every attribute back if a fit raises, so that none is left from half of it."""
    before = dict(vars(estimator))
    try:
        yield
    except BaseException:
        estimator.__dict__ = before
        raise
