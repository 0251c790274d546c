"""An SVM's decision functions."""

from typing import Any

import numpy as np
from scipy import sparse

from hingewood._onnx.graph import Graph
from hingewood._onnx.matrices import products, squared_distances, squared_norms

# |x|^2 + |v|^2 - 2 x.v errs by about 2^-52 of its terms. Up to this gamma |v|^2, that moves a
# kernel value by about 1e-13 at most.
_LARGEST_EXPANDED = 256


def decision_values(graph: Graph, rows: str, svm: dict[str, Any]) -> str:
    """A column for each function."""
    vectors = _read_matrix(svm["vectors"])
    functions = svm["functions"]
    coefficients = sparse.csr_array(
        (
            np.concatenate([np.array(entry["coefficients"], np.float64) for entry in functions]),
            np.concatenate([np.array(entry["vectors"], np.int64) for entry in functions]),
            np.cumsum([0, *(len(entry["vectors"]) for entry in functions)]),
        ),
        shape=(len(functions), vectors.shape[0]),
    )
    if coefficients.nnz == 0:
        sums = graph.zeros(rows, len(functions))
    elif svm["kernel"] is None:
        sums = products(graph, rows, coefficients @ vectors)
    else:
        sums = products(graph, _kernel_values(graph, rows, vectors, svm["kernel"]), coefficients)
    values = graph("Add", sums, np.array([entry["intercept"] for entry in functions], np.float64))
    return graph.require_finite(values, "a decision value overflows; check the row's units")


def _read_matrix(matrix: dict[str, Any]) -> sparse.csr_array:
    shape = matrix["rows"], matrix["columns"]
    values = np.array(matrix["values"], np.float64)
    if matrix.get("row_starts") is None:
        return sparse.csr_array(values.reshape(shape))
    indices = np.array(matrix["indices"], np.int64)
    return sparse.csr_array((values, indices, matrix["row_starts"]), shape=shape)


def _kernel_values(
    graph: Graph, rows: str, vectors: sparse.csr_array, kernel: dict[str, Any]
) -> str:
    gamma = float(kernel["gamma"])
    if kernel["kind"] == "rbf":
        return graph("Exp", graph("Mul", _distances(graph, rows, vectors, gamma), -gamma))
    scaled = graph("Mul", products(graph, rows, vectors), gamma)
    shifted = graph("Add", scaled, float(kernel["coef0"]))
    if kernel["kind"] == "sigmoid":
        return graph("Tanh", shifted)
    return graph("Pow", shifted, float(kernel["degree"]))


def _distances(graph: Graph, rows: str, vectors: sparse.csr_array, gamma: float) -> str:
    """Squared. By one matrix product if the vectors lie near their centre, for that gamma."""
    count, width = vectors.shape
    # Columns that are mostly zeros stay so.
    filled = 2 * np.bincount(vectors.indices, minlength=width) > count
    center = np.where(filled, vectors.sum(axis=0) / count, 0)
    centred = vectors - sparse.csr_array(np.ones((count, 1))) @ sparse.csr_array(center[None, :])
    norms = centred.power(2).sum(axis=1)
    if gamma * norms.max() > _LARGEST_EXPANDED:
        return squared_distances(graph, rows, vectors)
    rows = graph("Sub", rows, center)
    squares = graph("Add", squared_norms(graph, rows), norms)
    return graph("Max", graph("Add", squares, products(graph, rows, -2 * centred)), 0.0)
