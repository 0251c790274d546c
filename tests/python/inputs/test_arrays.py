import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import blobs
from scipy import sparse

from hingewood import SVC


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def wide_indices(X):
    matrix = sparse.csr_array(X)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


def unaligned(X):
    records = np.zeros(len(X), dtype=[("tag", "u1"), ("row", X.dtype, X.shape[1])])
    records["row"] = X
    return records["row"]


IN_PLACE = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "reversed": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "stepped": lambda X: X.repeat(2, axis=1)[:, ::2],
    "read-only": read_only,
    "csr": sparse.csr_matrix,
    "csr-64": wide_indices,
}
CONVERTED = {
    "list": np.ndarray.tolist,
    "objects": lambda X: X.astype(object),
    "big-endian": lambda X: X.astype(X.dtype.newbyteorder(">")),
    "unaligned": unaligned,
} | {
    name: getattr(sparse, name)
    for form in ("bsr", "coo", "csc", "dia", "dok", "lil")
    for name in (f"{form}_array", f"{form}_matrix")
}


@pytest.mark.filterwarnings("ignore:Constructing a DIA matrix")
@pytest.mark.parametrize("layout", IN_PLACE | CONVERTED)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_every_layout_gives_the_same_model(layout, dtype):
    X, y = blobs(classes=3, density=0.5)
    X = X.astype(dtype)
    other = (IN_PLACE | CONVERTED)[layout](X)
    plain = SVC(tol=1e-7).fit(X, y)
    expected = plain.decision_function(X)
    assert_allclose(SVC(tol=1e-7).fit(other, y).decision_function(X), expected, atol=1e-5)
    assert_allclose(plain.decision_function(other), expected, atol=1e-5)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int64, np.float16, bool])
def test_other_number_types(dtype):
    X, y = blobs()
    X = np.abs(X * 2).astype(int).astype(dtype)
    expected = SVC(tol=1e-7).fit(X.astype(float), y).decision_function(X.astype(float))
    assert_allclose(SVC(tol=1e-7).fit(X, y).decision_function(X), expected, atol=1e-5)


@pytest.mark.parametrize("layout", IN_PLACE)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_python_makes_no_copy(layout, dtype):
    X, y = blobs(rows=200, columns=2000)
    X = IN_PLACE[layout](X.astype(dtype))
    SVC().fit(X[:10], y[:10])  # Lets imports and caches settle.
    tracemalloc.start()  # NumPy reports its allocations to it.
    try:
        SVC().fit(X, y).predict(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200 * 2000 / 2  # Under a mask's one byte for each cell.


def test_the_model_keeps_nothing_of_the_callers_array():
    X, y = blobs()
    scratch = X.copy()
    model = SVC().fit(scratch, y)
    assert_array_equal(scratch, X)
    scratch[:] = np.nan
    assert_array_equal(model.decision_function(X), SVC().fit(X, y).decision_function(X))


def test_unsorted_and_repeated_indices_are_summed_in_a_copy():
    indices = [1, 0, 1, 0, 1, 0, 1]
    X = sparse.csr_matrix(([1.0, 2, 3, -1, -2, 4, -3], indices, [0, 3, 5, 6, 7]), shape=(4, 2))
    y = [1, 0, 1, 0]
    values = SVC(tol=1e-7).fit(X, y).decision_function(X)
    assert X.indices.tolist() == indices
    plain = X.toarray()
    assert_allclose(values, SVC(tol=1e-7).fit(plain, y).decision_function(plain), atol=1e-5)
