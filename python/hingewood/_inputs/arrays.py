"""Hands dense and sparse arrays to the library, in place where their type allows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn import get_config
from sklearn.utils import check_array

from hingewood import _core

_SPARSE_TYPES = [np.float64, np.float32]
_DENSE_TYPES = [*_SPARSE_TYPES, np.uint8]
_FEW_ROWS = 16


def refuse_dask(data: object) -> None:
    """NumPy would compute the collection, and so gather all of it here."""
    if type(data).__module__.partition(".")[0] in ("dask", "dask_expr"):
        raise _core.Error(
            "this would gather a Dask collection on one machine; call hingewood.dask.fit or "
            "hingewood.dask.predict, or compute() it first"
        )


def as_matrix(X: Any) -> _core.Matrix:
    """Views `X`. The library checks that the values are finite, in a pass that it makes anyway."""
    if sparse.issparse(X):
        return _sparse_matrix(_checked(X, _SPARSE_TYPES))
    if not (type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype in _DENSE_TYPES):
        X = _checked(X, _DENSE_TYPES)
    return _core.dense_view(X if X.flags.aligned else X.copy())


def few_as_floats(X: Any) -> NDArray[Any] | None:
    """A short list or array of plain numbers as floats, without scikit-learn's slow checks."""
    if type(X) not in (list, np.ndarray):
        return None
    if type(X) is np.ndarray and X.dtype.char in "fd":
        return X
    try:
        array = np.asarray(X) if len(X) <= _FEW_ROWS else None
    except (TypeError, ValueError):  # The full checks say what is wrong.
        return None
    return array.astype(np.float64) if array is not None and array.dtype.kind in "biuf" else None


def _checked(X: Any, types: list[Any]) -> Any:
    refuse_dask(X)
    return check_array(X, accept_sparse="csr", dtype=types, ensure_all_finite=False, input_name="X")


def _sparse_matrix(X: Any) -> _core.Matrix:
    try:
        return _sparse_view(X)
    except _core.Error:
        # Unsorted and repeated indices are legal in SciPy. The caller's matrix is left as it is.
        tidy = X.copy()
        tidy.check_format(full_check=True)
        tidy.sum_duplicates()
        return _sparse_view(tidy)


def _sparse_view(X: Any) -> _core.Matrix:
    narrow = X.indices.dtype == X.indptr.dtype == np.int32
    indices, row_starts = (
        np.require(part, np.int32 if narrow else np.int64, ["C", "A"])
        for part in (X.indices, X.indptr)
    )
    return _core.sparse_view(np.require(X.data, None, ["C", "A"]), indices, row_starts, *X.shape)


def as_weights(sample_weight: ArrayLike | None, rows: int) -> NDArray[np.float64]:
    """One weight for each row, or none at all. The library checks their values."""
    if sample_weight is None:
        return np.empty(0)
    refuse_dask(sample_weight)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape not in {(), (rows,)}:
        raise _core.Error(
            f"sample_weight has shape {weights.shape}; give one weight for each of the {rows} rows"
        )
    return np.require(np.broadcast_to(weights, rows), None, ["C", "A"])


def flat_if_single(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values.ravel() if values.shape[1] == 1 else values


def from_copy(copy: Any) -> Any:
    """A matrix that the library copied out, dense or sparse."""
    return csr(*copy) if isinstance(copy, tuple) else copy


def csr(*arguments: Any) -> Any:
    """A sparse result, of the class that scikit-learn is configured to return."""
    wants_array = get_config().get("sparse_interface") == "sparray"
    return (sparse.csr_array if wants_array else sparse.csr_matrix)(*arguments)
