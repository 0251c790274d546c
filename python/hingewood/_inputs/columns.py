"""Turns one column of a frame, or of an array of objects, into one of the library's."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from hingewood import _core
from hingewood._inputs.times import as_numbers

Series = nw.Series[Any]


def plain(series: Series) -> Series:
    """With one of the types that every library has, in place of those that only one does."""
    native = series.to_native()
    kind = type(getattr(native, "dtype", None)).__name__
    if series.implementation.is_pyarrow() and str(native.type) == "month_day_nano_interval":
        spans = native.to_pylist()
        if any(span and span.months for span in spans):  # A month has no one length.
            return series
        lengths = [span and timedelta(span.days, 0, span.nanoseconds / 1000) for span in spans]
        return nw.new_series(series.name, lengths, nw.Duration, backend=series.implementation)
    if kind == "SparseDtype":
        native = native.sparse.to_dense()
    elif kind == "PeriodDtype":
        native = native.dt.start_time
    elif kind == "DatetimeTZDtype":
        native = native.dt.tz_convert(None)
    else:
        return series
    converted: Series = nw.from_native(native, series_only=True)
    return converted


def _is_text(series: Series) -> bool:
    return series.dtype in (nw.String, nw.Categorical, nw.Enum)


def is_boolean(series: Series) -> bool:
    """pandas holds booleans as objects once one of them is missing."""
    if series.dtype != nw.Object:
        return series.dtype == nw.Boolean
    return all(isinstance(value, bool | np.bool_) for value in series.drop_nulls().to_numpy())


def _is_ordered(series: Series) -> bool:
    """Every Enum of Polars has an order, whether or not its user means one."""
    if series.implementation.is_pyarrow():
        return nw.is_ordered_categorical(series)
    return series.dtype == nw.Enum and series.implementation.is_pandas_like()


def as_column(name: str, series: Series, as_text: bool = False) -> _core.Column:
    series = plain(series)
    dtype = series.dtype
    if not as_text and (dtype.is_float() or dtype.is_integer()):
        numbers = np.require(series.to_numpy(), np.float64, ["C", "A"])  # A null becomes NaN.
        return _core.Column.numeric(name, numbers, _core.Meaning.number)
    # With no value at all, a column has whatever type its library falls back on.
    if series.null_count() == len(series):
        return missing_column(name, len(series))
    if dtype.is_temporal() or dtype == nw.Object:
        times = as_numbers(series.drop_nulls().to_numpy())
        if times is not None:
            return _numeric_column(name, series, *times)
    if not (_is_text(series) or dtype.is_numeric() or dtype in (nw.Boolean, nw.Object)):
        raise _core.Error(
            f"column {name!r} has the type {dtype}; make it numbers, dates or text, or drop it"
        )
    if not as_text and _is_ordered(series):
        native = series.to_native()
        ordered = (native.to_pandas() if series.implementation.is_pyarrow() else native).cat
        ranks = np.where(ordered.codes < 0, np.nan, ordered.codes).astype(np.float64)
        return _core.Column.ordered(name, ranks, ordered.categories.astype(str).tolist())
    if not as_text and not _is_text(series):
        # A column of objects is text unless every one of them is a number.
        with suppress(*((TypeError, ValueError) if dtype == nw.Object else ())):
            return _numeric_column(name, series, series.drop_nulls().to_numpy())
    return _text_column(name, series)


def missing_column(name: str, rows: int) -> _core.Column:
    return _core.Column.numeric(name, np.full(rows, np.nan), _core.Meaning.number)


def _numeric_column(
    name: str, series: Series, given: NDArray[Any], meaning: _core.Meaning = _core.Meaning.number
) -> _core.Column:
    """`given` holds a number for each cell that is not null."""
    numbers = np.full(len(series), np.nan)
    numbers[~series.is_null().to_numpy()] = given
    return _core.Column.numeric(name, numbers, meaning)


def _text_column(name: str, series: Series) -> _core.Column:
    if series.dtype.is_float():
        series = series.fill_nan(None)
    texts = series.drop_nulls().cast(nw.String)
    categories = texts.unique(maintain_order=True).to_list()
    codes = np.full(len(series), -1, dtype=np.int32)
    numbered = texts.replace_strict(categories, range(len(categories)), return_dtype=nw.Int32)
    codes[~series.is_null().to_numpy()] = numbered.to_numpy()
    return _core.Column.categorical(name, codes, categories)


def column_of_cells(name: str, cells: NDArray[Any], as_text: bool) -> _core.Column:
    """Numbers if every cell is one, or else dates or times, or else text."""
    given = np.array([not _is_null(cell) for cell in cells], bool)
    numbers, times = np.full(len(cells), np.nan), as_numbers(cells[given])
    if times is not None:
        numbers[given] = times[0]
        return _core.Column.numeric(name, numbers, times[1])
    if not as_text:
        with suppress(TypeError, ValueError):
            numbers[given] = cells[given]
            return _core.Column.numeric(name, numbers, _core.Meaning.number)
    known: dict[str, int] = {}
    codes = np.full(len(cells), -1, np.int32)
    codes[given] = [known.setdefault(str(cell), len(known)) for cell in cells[given]]
    return _core.Column.categorical(name, codes, list(known))


def _is_null(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or cell != cell
