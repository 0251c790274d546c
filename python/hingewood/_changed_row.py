"""Puts a counterfactual's changes into a copy of the user's row, in the row's own types."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from os import PathLike
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hingewood import _core
from hingewood._inputs import frames


class Change(NamedTuple):
    column: int
    name: str
    text: str
    number: float | None  # None for a category.


def one_row(row: Any) -> Any:
    """A frame or a matrix, also for a pandas Series or a flat list."""
    if isinstance(row, str | PathLike | dict):
        raise _core.Error(f"give the row as a data frame or an array, not a {type(row).__name__}")
    if nw.dependencies.is_pandas_series(row):
        return row.to_frame().T.infer_objects()
    if (frame := frames.as_frame(row)) is not None:
        return frame.to_native()
    if sparse.issparse(row):
        return row.toarray().reshape(-1, row.shape[-1])
    cells = np.atleast_2d(np.asarray(row, object))
    return cells if frames.mixed_array(cells) is not None else cells.astype(np.float64)


def changed_row(row: Any, changes: Sequence[Change], labels: Sequence[Any]) -> Any:
    """`labels` are those of the training frame's columns, if they were not names."""
    frame = frames.as_frame(row)
    if frame is None:
        return _changed_array(row, changes)
    places = {str(name).strip().casefold(): place for place, name in enumerate(frame.columns)}
    places |= {str(name): place for place, name in enumerate(frame.columns)}
    for change in changes:
        name = str(labels[change.column]) if labels else change.name
        old = frame[:, places.get(name, places.get(name.strip().casefold(), change.column))]
        value = _typed(change, old.dtype)
        new = nw.new_series(old.name, [value], backend=frame.implementation)
        # The column's type may be too narrow for the value, as integers are for a fraction.
        with suppress(Exception):
            if frame.implementation.is_pandas():  # Its own cast keeps a list of categories.
                cast = nw.from_native(
                    new.to_native().astype(old.to_native().dtype), series_only=True
                )
            else:
                cast = new.cast(old.dtype)
            new = cast if cast.to_list() == [value] else new
        frame = frame.with_columns(new)
    return frame.to_native()


def _changed_array(row: NDArray[Any], changes: Sequence[Change]) -> NDArray[Any]:
    changed = row.copy()
    for column, _, text, number in changes:
        changed[0, column] = text if number is None else number
    return changed


def _typed(change: Change, dtype: Any) -> Any:
    text, number = change.text, change.number
    if dtype == nw.Boolean and (number in (0, 1) or text.lower() in ("true", "false")):
        return number == 1 or text.lower() == "true"
    if dtype.is_numeric() or dtype == nw.Boolean:
        with suppress(ValueError):
            return float(text) if number is None else number
    if number is None or not dtype.is_temporal():
        return text
    if dtype == nw.Duration:
        return timedelta(hours=number)
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(
        number / 24 if dtype == nw.Time else number
    )
    if dtype == nw.Time:
        return moment.time()
    if dtype == nw.Date and number.is_integer():
        return moment.date()
    return moment if getattr(dtype, "time_zone", None) else moment.replace(tzinfo=None)
