"""A partition's rows with their targets and weights, as a worker holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.delayed import delayed
from dask.sizeof import sizeof
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import _safe_indexing

from hingewood import _core
from hingewood._inputs.arrays import as_weights
from hingewood._inputs.labels import target_column


@dataclass(frozen=True)
class Block:
    X: Any
    y: NDArray[Any]
    weights: NDArray[np.float64] | None

    def __len__(self) -> int:
        return len(self.y)

    def __sizeof__(self) -> int:
        """By this the scheduler leaves a block where it is."""
        return int(sizeof([self.X, self.y, self.weights]))

    def take(self, rows: NDArray[np.intp]) -> "Block":
        weights = None if self.weights is None else self.weights[rows]
        return Block(_safe_indexing(self.X, rows), self.y[rows], weights)


def join(blocks: Sequence[Block]) -> Block:
    # An empty block's types may be only a guess.
    blocks = [block for block in blocks if len(block)] or blocks[:1]
    weights = [block.weights for block in blocks if block.weights is not None]
    return Block(
        _stack([block.X for block in blocks]),
        np.concatenate([block.y for block in blocks]),
        np.concatenate(weights) if weights else None,
    )


def _stack(parts: list[Any]) -> Any:
    if any(map(sparse.issparse, parts)):
        return sparse.vstack([sparse.csr_array(part) for part in parts], format="csr")
    if not isinstance(parts[0], pd.DataFrame):
        return np.concatenate(parts)
    # pandas would turn categories that differ between the parts into plain values.
    kinds = parts[0].select_dtypes("category").dtypes
    categories = [name for name, kind in kinds.items() if not kind.ordered]
    joined = pd.concat([part.astype(dict.fromkeys(categories, object)) for part in parts])
    return joined.astype(dict.fromkeys(categories, "category"))


def whole_rows(X: Any) -> Any:
    """`X` with all the columns in each partition."""
    if isinstance(X, da.Array) and X.ndim == 2:
        if np.isnan(X.shape[1]):
            raise _core.Error("X has an unknown width; call X.compute_chunk_sizes()")
        return X if X.numblocks[1] == 1 else X.rechunk({1: -1})
    if isinstance(X, dd.DataFrame):
        return X
    raise _core.Error(
        f"X is a {type(X).__name__}, not a Dask frame or a Dask array of two dimensions; give one "
        "of those, or call the estimator's own method on data in memory"
    )


def delayed_blocks(X: Any, y: Any, sample_weight: Any) -> list[Any]:
    X = whole_rows(X)
    rows = _partitions(X)
    targets = _aligned(X, len(rows), y, "y")
    weights = _aligned(X, len(rows), sample_weight, "sample_weight")
    make = delayed(_block, pure=False)
    return [
        make(index, *each) for index, each in enumerate(zip(rows, targets, weights, strict=True))
    ]


def _partitions(collection: Any) -> list[Any]:
    parts = collection.to_delayed()
    return parts if isinstance(parts, list) else list(parts.ravel())


def _aligned(X: Any, count: int, column: Any, name: str) -> list[Any]:
    """The part of `column` that belongs to each partition of `X`."""
    if column is None:
        return [None] * count
    if isinstance(column, str):
        if not isinstance(X, dd.DataFrame) or column not in X.columns:
            raise _core.Error(f"{name} is {column!r}, which is not a column of X; name one that is")
        return [column] * count
    if not isinstance(column, da.Array | dd.Series | dd.DataFrame):
        raise _core.Error(
            f"{name} is a {type(column).__name__}; give a Dask array or series with the "
            "partitions of X, or the name of a column"
        )
    if isinstance(column, da.Array) and column.ndim > 1:
        column = whole_rows(column)
    if isinstance(column, da.Array) and isinstance(X, da.Array) and column.shape[0] == X.shape[0]:
        column = column.rechunk({0: X.chunks[0]}) if np.isfinite(X.shape[0]) else column
    parts = _partitions(column)
    if len(parts) != count:
        raise _core.Error(f"{name} has {len(parts)} partitions and X has {count}; cut them alike")
    return parts


def _block(index: int, X: Any, y: Any, weights: Any) -> Block:
    named = [column for column in (y, weights) if isinstance(column, str)]
    y, weights = (X[column] if isinstance(column, str) else column for column in (y, weights))
    for name, column in (("y", y), ("sample_weight", weights)):
        if column is None:
            continue
        if len(column) != X.shape[0]:
            raise _core.Error(
                f"partition {index} has {X.shape[0]} rows of X and {len(column)} of {name}; "
                "cut them alike"
            )
        both_indexed = isinstance(X, pd.DataFrame) and isinstance(column, pd.Series | pd.DataFrame)
        if both_indexed and not X.index.equals(column.index):
            raise _core.Error(
                f"partition {index} has another index in {name} than in X, as after a shuffle; "
                f"keep {name} as a column of X, and give its name"
            )
    if X.shape[0] == 0:
        return Block(X, np.empty(0), None)
    rows = X.drop(columns=named) if named else X
    return Block(
        rows.tocsr() if sparse.issparse(rows) else rows,
        target_column(y),
        None if weights is None else as_weights(weights, len(y)),
    )
