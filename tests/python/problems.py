"""Seeded problems that several test files share."""

import numpy as np


def blobs(seed=0, rows=120, columns=6, classes=2, density=1.0):
    """Overlapping classes, so that there are both free and bounded support vectors."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows) % classes)
    X = random.normal(size=(classes, columns))[y] * 0.8 + random.normal(size=(rows, columns))
    return X * (random.random(X.shape) < density), y


def noise(rows, columns):
    """Labels without a pattern: slow to fit, and nearly every row is a support vector."""
    random = np.random.default_rng(0)
    return random.random((rows, columns), dtype=np.float32), random.integers(0, 2, rows)


def dense(matrix):
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix
