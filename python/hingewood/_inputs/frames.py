"""Turns pandas, Polars and other data frames into the library's tables."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from hingewood import _core
from hingewood._inputs.arrays import as_matrix, refuse_dask
from hingewood._inputs.columns import as_column, column_of_cells, is_boolean, missing_column, plain

Frame = nw.DataFrame[Any]


def collected(data: Any) -> Any:
    """A DuckDB result or a stream of Arrow batches as a table, since it may be read only once."""
    kind = type(data).__name__
    if kind in ("DuckDBPyRelation", "DuckDBPyConnection"):
        return (getattr(data, "to_arrow_table", None) or data.fetch_arrow_table)()  # Before 1.5.
    if kind in ("RecordBatchReader", "RecordBatch"):
        return import_module("pyarrow").table(data)
    return data


def as_frame(data: Any) -> Frame | None:
    if isinstance(data, np.ndarray):
        return None
    refuse_dask(data)
    frame = nw.from_native(collected(data), pass_through=True)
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


def positional_table(frame: Frame, names: Sequence[str]) -> _core.Table:
    """Every column in order, under `names` if there are any. Booleans are numbers."""
    native = frame.to_native()
    # scikit-learn's checks of a frame take longer than many predictions do.
    types = set(native.dtypes) if frame.implementation.is_pandas() else set()
    if types and all(isinstance(each, np.dtype) and each.kind in "biuf" for each in types):
        return _core.Table(as_matrix(native.to_numpy(np.result_type(*types))), names)
    dtypes = frame.schema.dtypes()
    if all(dtype.is_float() or dtype.is_integer() or dtype == nw.Boolean for dtype in dtypes):
        return _core.Table(as_matrix(native), names)
    named = zip(names or map(str, frame.columns), frame.iter_columns(), strict=True)
    return _core.Table([as_column(name, series) for name, series in named])


def mixed_array(X: Any) -> NDArray[Any] | None:
    """An array or list of rows as objects, if some cell is no number."""
    if not isinstance(X, list | tuple) and not (isinstance(X, np.ndarray) and X.dtype.kind in "OU"):
        return None
    try:
        np.asarray(X, np.float64)
    except (TypeError, ValueError):
        cells = np.asarray(X, object)
        return cells if cells.ndim == 2 else None
    return None


def array_table(cells: NDArray[Any], names: Sequence[str], as_text: Collection[str]) -> _core.Table:
    """The table that a frame of a `mixed_array` would give."""
    if cells.shape[1] != len(names):
        raise _core.Error(
            f"X has {cells.shape[1]} features, but the model is expecting {len(names)} features as "
            "input; give the columns of training, in order"
        )
    named = zip(names, cells.T, strict=True)
    return _core.Table([column_of_cells(name, column, name in as_text) for name, column in named])


def named_table(frame: Frame, wanted: Mapping[str, Sequence[str] | None]) -> _core.Table:
    """The wanted columns that the frame has. One that maps to a list of categories is text."""
    lacks_some = not wanted.keys() <= set(map(str, frame.columns))
    columns = []
    for series in frame.iter_columns():
        name = str(series.name)
        if name in wanted:
            columns.append(as_column(name, series, as_text=wanted[name] is not None))
        elif lacks_some:
            # The library may know it by a name that differs only in case, or suggest it.
            with suppress(_core.Error):
                columns.append(as_column(name, series))
    return _core.Table(columns)


def training_table(frame: Frame, as_text: Sequence[str], unused: Sequence[str]) -> _core.Table:
    """The table that the frame's CSV file would give: booleans are categories."""
    columns = []
    for series in frame.iter_columns():
        name = str(series.name)
        if name in unused and name not in as_text:
            # Only its name matters, so its type may be one that cannot be converted.
            columns.append(missing_column(name, len(series)))
        else:
            columns.append(as_column(name, series, name in as_text or is_boolean(plain(series))))
    return _core.Table(columns)
