"""How good a fitted model is, computed here in double precision rather than taken on trust."""

import hashlib
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel

BLOCK_ROWS = 1024


def svc_dual_objective(model: Any, X: NDArray[Any], gamma: float) -> float:
    """The sum over class pairs of sum(alpha) - alpha' Q alpha / 2, for an RBF kernel."""
    edges = np.concatenate([[0], np.cumsum(np.ravel(model.n_support_))]).astype(int)
    support = np.ravel(model.support_).astype(int)
    coefficients = np.asarray(model.dual_coef_, dtype=np.float64)
    total = 0.0
    for first, second in combinations(range(len(edges) - 1), 2):
        left, right = slice(*edges[first : first + 2]), slice(*edges[second : second + 2])
        signed = np.concatenate([coefficients[second - 1, left], coefficients[first, right]])
        rows = np.concatenate([support[left], support[right]])[signed != 0]
        vectors, signed = X[rows].astype(np.float64), signed[signed != 0]
        total += np.abs(signed).sum()
        for start in range(0, len(signed), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            total -= signed[block] @ rbf_kernel(vectors[block], vectors, gamma=gamma) @ signed / 2
    return float(total)


def svc_fingerprint(model: Any, X_test: NDArray[Any]) -> str:
    """Equal only for models, and decision values, with identical bits."""
    parts = [model.support_, model.dual_coef_, model.intercept_, model.decision_function(X_test)]
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:12]
