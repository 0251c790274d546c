"""How good a fitted model is, computed here in double precision rather than taken on trust."""

import hashlib
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

BLOCK_ROWS = 1024


def _half_squared_norm(vectors: NDArray[Any], signed: NDArray[Any], gamma: float) -> float:
    total = 0.0
    for start in range(0, len(signed), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        total += signed[block] @ rbf_kernel(vectors[block], vectors, gamma=gamma) @ signed / 2
    return total


def svc_dual_objective(model: Any, X: NDArray[Any], gamma: float) -> float:
    """The sum over class pairs of sum(alpha) - alpha' Q alpha / 2, for an RBF kernel."""
    edges = np.concatenate([[0], np.cumsum(np.ravel(model.n_support_))]).astype(int)
    support = np.ravel(model.support_).astype(int)
    given = model.dual_coef_
    coefficients = np.asarray(given.toarray() if sparse.issparse(given) else given, np.float64)
    total = 0.0
    for first, second in combinations(range(len(edges) - 1), 2):
        left, right = slice(*edges[first : first + 2]), slice(*edges[second : second + 2])
        signed = np.concatenate([coefficients[second - 1, left], coefficients[first, right]])
        rows = np.concatenate([support[left], support[right]])[signed != 0]
        vectors, signed = X[rows].astype(np.float64), signed[signed != 0]
        total += np.abs(signed).sum()
        total -= _half_squared_norm(vectors, signed, gamma)
    return float(total)


def svr_dual_objective(model: Any, X: NDArray[Any], y: NDArray[Any], gamma: float) -> float:
    """y'b - epsilon |b| - b' K b / 2, for an RBF kernel."""
    support = np.ravel(model.support_).astype(int)
    signed = np.ravel(model.dual_coef_).astype(np.float64)
    linear = y[support] @ signed - model.epsilon * np.abs(signed).sum()
    return float(linear - _half_squared_norm(X[support].astype(np.float64), signed, gamma))


def linear_objective(
    coefficients: NDArray[Any],
    intercepts: NDArray[Any],
    X: Any,
    y: NDArray[Any],
    params: dict[str, Any],
) -> float:
    """The sum over one-vs-rest problems of |w|^2 / 2 + C sum(loss), with a free intercept."""
    weights = np.asarray(coefficients, dtype=np.float64)
    signs = np.where(y[:, None] == np.unique(y)[-len(weights) :], 1, -1)
    slack = np.maximum(1 - signs * (X.astype(np.float64) @ weights.T + intercepts), 0)
    loss = slack if params["loss"] == "hinge" else slack**2
    return float(np.sum(weights**2) / 2 + params["C"] * loss.sum())


def svc_fingerprint(model: Any, X_test: NDArray[Any]) -> str:
    """Equal only for models, and decision values, with identical bits."""
    coefficients = model.dual_coef_.data if sparse.issparse(model.dual_coef_) else model.dual_coef_
    parts = [model.support_, coefficients, model.intercept_, model.decision_function(X_test)]
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:12]


def forest_fingerprint(model: Any, X_test: NDArray[Any]) -> str:
    """Equal only for forests whose importances and outputs have identical bits."""
    outputs = getattr(model, "predict_proba", model.predict)(X_test)
    return hashlib.sha256(model.feature_importances_.tobytes() + outputs.tobytes()).hexdigest()[:12]
