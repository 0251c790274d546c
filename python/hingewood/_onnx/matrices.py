"""Products and distances between the rows and a constant matrix, which may be sparse."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from hingewood._onnx.graph import Graph

# Up to this many cells, or this many for each one stored, a matrix is written with its zeros.
DENSE_CELLS = 2**20
DENSE_RATIO = 8


def products(graph: Graph, rows: str, matrix: sparse.csr_array) -> str:
    """The dot product of each row with each row of `matrix`."""
    if int(matrix.shape[0]) * int(matrix.shape[1]) <= max(DENSE_CELLS, DENSE_RATIO * matrix.nnz):
        # Not MatMul, into which ONNX Runtime folds neighbouring factors as floats.
        return graph("Gemm", rows, matrix.toarray(), transB=1)

    def product(indices: str, values: str) -> str:
        terms = graph("Mul", graph("Gather", rows, indices, axis=1), values)
        return graph("ReduceSum", terms, [1], keepdims=0)

    return _for_each_row(graph, matrix, product)


def squared_norms(graph: Graph, rows: str, keepdims: int = 1) -> str:
    return graph("ReduceSum", graph("Mul", rows, rows), [1], keepdims=keepdims)


def squared_distances(graph: Graph, rows: str, matrix: sparse.csr_array) -> str:
    """From the differences themselves, which is slow but loses nothing to cancellation."""

    def distance(indices: str, values: str) -> str:
        vector = graph("ScatterElements", np.zeros(matrix.shape[1]), indices, values)
        return squared_norms(graph, graph("Sub", rows, vector), keepdims=0)

    return _for_each_row(graph, matrix, distance)


def _for_each_row(graph: Graph, matrix: sparse.csr_array, column: Callable[[str, str], str]) -> str:
    def sliced(row: str) -> str:
        starts = graph.constant(matrix.indptr[:, None], np.int64)
        span = graph("Gather", starts, row), graph("Gather", starts, graph("Add", row, 1))
        indices = graph("Slice", matrix.indices.astype(np.int32), *span)
        return column(indices, graph("Slice", matrix.data, *span))

    return graph.columns(matrix.shape[0], sliced)
