"""Applies `categorical_features` to the training rows."""

from typing import Any

import numpy as np
from scipy import sparse

from hingewood import _core
from hingewood._estimator.base import Features
from hingewood._inputs import frames
from hingewood._inputs.arrays import as_matrix


def features_of_mixed_array(X: Any, choice: Any) -> Features | None:
    """For an array that holds text, if `choice` names columns."""
    cells = None if choice is None or isinstance(choice, str) else frames.mixed_array(X)
    if cells is None:
        return None
    names = _numbered_names(cells.shape[1])
    chosen = tuple(names[position] for position in _positions(choice, [], len(names)))
    table = frames.array_table(cells, names, chosen)
    _refuse_other_text(table, chosen)
    return Features(table, [], categorical=chosen)


def with_categories(features: Features, X: Any, choice: Any) -> Features:
    """`features`, which were made from `X`, with the chosen columns marked as categories."""
    if isinstance(choice, str) and choice == "from_dtype":
        return features
    positions = _positions(choice, features.names, features.table.width)
    if positions and sparse.issparse(X):
        raise _core.ParameterError("categorical_features needs dense rows; call X.toarray()")
    table, names = features.table, features.names
    frame = frames.as_frame(X)
    if frame is not None:
        names = [str(name) for name in frame.columns]
    if positions and not features.names:
        # The library knows categories only in columns that have names.
        if frame is None:
            names = _numbered_names(table.width)
            table = _core.Table(as_matrix(X), names)
        else:
            table = frames.positional_table(frame, names)
    chosen = tuple(names[position] for position in positions)
    _refuse_other_text(table, chosen)
    return features._replace(table=table, categorical=chosen)


def _numbered_names(width: int) -> list[str]:
    return [f"x[{position}]" for position in range(width)]


def _refuse_other_text(table: _core.Table, chosen: tuple[str, ...]) -> None:
    for name in table.text_columns():
        if name not in chosen:
            raise _core.Error(
                f"column {name!r} holds text or categories, but categorical_features leaves it "
                "out; list it, or convert it to numbers"
            )


def _positions(choice: Any, names: list[str], width: int) -> list[int]:
    entries = np.asarray([] if choice is None else choice)
    listed = entries.tolist()
    if entries.ndim == 1:
        if entries.dtype == bool:
            if len(entries) == width:
                return [position for position, chosen in enumerate(listed) if chosen]
        elif all(isinstance(entry, int) and 0 <= entry < width for entry in listed):
            return list(listed)
        elif all(entry in names for entry in listed):
            return [names.index(entry) for entry in listed]
    raise _core.ParameterError(
        f"categorical_features is {choice!r}; it must be 'from_dtype', None, names of a frame's "
        f"columns, positions from 0 to {width - 1}, or a mask of {width} booleans"
    )
