"""Turns pandas, Polars and other data frames into the library's tables."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from hingewood import _core
from hingewood._inputs.arrays import as_matrix, refuse_dask
from hingewood._inputs.times import as_numbers

Frame = nw.DataFrame[Any]
Series = nw.Series[Any]


def as_frame(data: Any) -> Frame | None:
    if isinstance(data, np.ndarray):
        return None
    refuse_dask(data)
    frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise _core.Error("the frame is lazy; collect it first")
    return frame if isinstance(frame, nw.DataFrame) else None


def feature_names(frame: Frame | None) -> list[str]:
    """The names that count by scikit-learn's rule: all of them if all are text, and else none."""
    labels: list[Any] = [] if frame is None else frame.columns
    names = [label for label in labels if isinstance(label, str)]
    if names and len(names) < len(labels):
        raise TypeError(
            "Feature names are only supported if all input features have string names; "
            "convert them with X.columns = X.columns.astype(str)"
        )
    return names


def other_labels(frame: Frame | None) -> list[Any]:
    """The labels of the columns, such as 0, 1 and 2, if they are not names."""
    return [] if frame is None or feature_names(frame) else list(frame.columns)


def in_training_order(frame: Frame, trained: Sequence[Any]) -> Frame:
    """The columns by their `other_labels` in training, or else as they come."""
    given: list[Any] = frame.columns
    if not trained or given == trained:
        return frame
    places = {label: place for place, label in enumerate(given)}
    if places.keys() >= set(trained):
        return frame[:, [places[label] for label in trained]]
    # A frame that was made from an array is numbered afresh.
    is_moved = any(places.get(label, place) != place for place, label in enumerate(trained))
    if is_moved and given != list(range(len(given))):
        absent = next(label for label in trained if label not in places)
        raise _core.Error(
            f"the frame lacks the column {absent!r} of training, and has others in new places; "
            "give those columns, or X.to_numpy() to take them by position"
        )
    return frame


def refuse_shuffled(frame: Frame) -> None:
    """For a model that has no record of its columns' labels."""
    labels: list[Any] = frame.columns
    numbered = list(range(len(labels)))
    if labels != numbered and set(labels) == set(numbered):
        raise _core.Error(
            "the frame's numbered columns are out of order, and the model takes columns by "
            "position; give X.sort_index(axis=1), or X.to_numpy() if this was training's order"
        )


def is_text(series: Series) -> bool:
    return series.dtype in (nw.String, nw.Categorical, nw.Enum)


def positional_table(frame: Frame, names: Sequence[str]) -> _core.Table:
    """Every column in order, under `names` if there are any. Booleans are numbers."""
    native = frame.to_native()
    # scikit-learn's checks of a frame take longer than many predictions do.
    types = set(native.dtypes) if frame.implementation.is_pandas() else set()
    if types and all(isinstance(each, np.dtype) and each.kind in "biuf" for each in types):
        return _core.Table(as_matrix(native.to_numpy(np.result_type(*types))), names)
    if all(dtype.is_numeric() or dtype == nw.Boolean for dtype in frame.schema.dtypes()):
        return _core.Table(as_matrix(native), names)
    named = zip(names or map(str, frame.columns), frame.iter_columns(), strict=True)
    return _core.Table([_column(name, series) for name, series in named])


def named_table(frame: Frame, wanted: Mapping[str, Sequence[str] | None]) -> _core.Table:
    """The wanted columns that the frame has. One that maps to a list of categories is text."""
    lacks_some = not wanted.keys() <= set(map(str, frame.columns))
    columns = []
    for series in frame.iter_columns():
        name = str(series.name)
        if name in wanted:
            columns.append(_column(name, series, as_text=wanted[name] is not None))
        elif lacks_some:
            # The library may know it by a name that differs only in case, or suggest it.
            with suppress(_core.Error):
                columns.append(_column(name, series))
    return _core.Table(columns)


def training_table(frame: Frame, as_text: Sequence[str], unused: Sequence[str]) -> _core.Table:
    """The table that the frame's CSV file would give: booleans are categories."""
    columns = []
    for series in frame.iter_columns():
        name = str(series.name)
        if name in unused and name not in as_text:
            # Only its name matters, so its type may be one that cannot be converted.
            columns.append(_missing_column(name, len(series)))
        else:
            columns.append(_column(name, series, name in as_text or _is_boolean(series)))
    return _core.Table(columns)


def _is_boolean(series: Series) -> bool:
    """pandas holds booleans as objects once one of them is missing."""
    if series.dtype != nw.Object:
        return series.dtype == nw.Boolean
    return all(isinstance(value, bool | np.bool_) for value in series.drop_nulls().to_numpy())


def _is_ordered(series: Series) -> bool:
    """Every Enum of Polars has an order, whether or not its user means one."""
    if series.implementation.is_pyarrow():
        return nw.is_ordered_categorical(series)
    return series.dtype == nw.Enum and series.implementation.is_pandas_like()


def _column(name: str, series: Series, as_text: bool = False) -> _core.Column:
    dtype = series.dtype
    if not as_text and (dtype.is_float() or dtype.is_integer()):
        numbers = np.require(series.to_numpy(), np.float64, ["C", "A"])  # A null becomes NaN.
        return _core.Column.numeric(name, numbers, _core.Meaning.number)
    # With no value at all, a column has whatever type its library falls back on.
    if series.null_count() == len(series):
        return _missing_column(name, len(series))
    if dtype.is_temporal() or dtype == nw.Object:
        times = as_numbers(series.drop_nulls().to_numpy())
        if times is not None:
            return _numeric_column(name, series, *times)
    if not (is_text(series) or dtype.is_numeric() or dtype in (nw.Boolean, nw.Object)):
        raise _core.Error(
            f"column {name!r} has the type {dtype}; make it numbers, dates or text, or drop it"
        )
    if not as_text and _is_ordered(series):
        native = series.to_native()
        ordered = (native.to_pandas() if series.implementation.is_pyarrow() else native).cat
        ranks = np.where(ordered.codes < 0, np.nan, ordered.codes).astype(np.float64)
        return _core.Column.ordered(name, ranks, ordered.categories.astype(str).tolist())
    if not as_text and not is_text(series):
        # A column of objects is text unless every one of them is a number.
        with suppress(*((TypeError, ValueError) if dtype == nw.Object else ())):
            return _numeric_column(name, series, series.drop_nulls().to_numpy())
    return _text_column(name, series)


def _missing_column(name: str, rows: int) -> _core.Column:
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
