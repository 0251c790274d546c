"""Dates, times and durations as the numbers that the file reader makes of them."""

import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingewood._core import Meaning

_DAY = 86_400
_HOUR = 3_600


def as_numbers(values: NDArray[Any]) -> tuple[NDArray[np.float64], Meaning] | None:
    """Days since 1970 in UTC, or hours. None unless all `values` are dates, or all are times."""
    if values.dtype == object:
        values = _from_objects(values)
    if values.dtype.kind == "M":
        midnights = values.astype("datetime64[D]")
        seconds = midnights.astype(np.int64) * float(_DAY) + _seconds(values - midnights)
        return seconds / _DAY, Meaning.date
    return (_seconds(values) / _HOUR, Meaning.time) if values.dtype.kind == "m" else None


def _seconds(spans: NDArray[Any]) -> NDArray[np.float64]:
    """Whole minutes and then the rest, so that the sum rounds as that of a clock's text does."""
    minutes, rest = np.divmod(spans, np.timedelta64(1, "m"))
    seconds: NDArray[np.float64] = 60.0 * minutes + rest / np.timedelta64(1, "s")
    return seconds


def _from_objects(values: NDArray[Any]) -> NDArray[Any]:
    if all(isinstance(value, datetime.date) for value in values):
        return np.array([_in_utc(value) for value in values], "datetime64[us]")
    if all(isinstance(value, datetime.time | datetime.timedelta) for value in values):
        return np.array([_as_span(value) for value in values], "timedelta64[us]")
    return values


def _in_utc(value: datetime.date) -> datetime.date:
    if isinstance(value, datetime.datetime) and value.tzinfo is not None:
        return value.astimezone(datetime.UTC).replace(tzinfo=None)
    return value


def _as_span(value: datetime.time | datetime.timedelta) -> datetime.timedelta:
    if isinstance(value, datetime.timedelta):
        return value
    clock = datetime.timedelta(
        hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond
    )
    return clock - (value.utcoffset() or datetime.timedelta())
