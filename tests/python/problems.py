"""Seeded problems and helpers that several test files share."""

import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from hingewood import ensemble, svm, tree

each_layout = pytest.mark.parametrize(
    "layout", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"]
)


def every_estimator():
    return [
        *(getattr(svm, name)() for name in svm.__all__),
        *(getattr(tree, name)(random_state=0) for name in tree.__all__),
        *(getattr(ensemble, name)(n_estimators=8, random_state=0) for name in ensemble.__all__),
    ]


def column(values):
    return np.array(values, dtype=float).reshape(-1, 1)


def blobs(seed=0, rows=120, columns=6, classes=2, density=1.0):
    """Overlapping classes, so that there are both free and bounded support vectors."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows) % classes)
    X = random.normal(size=(classes, columns))[y] * 0.8 + random.normal(size=(rows, columns))
    return X * (random.random(X.shape) < density), y


def problem_for(estimator, seed=0, rows=120, classes=3, density=0.7):
    """Classes, or for a regressor noisy values."""
    X, y = blobs(seed, rows=rows, classes=classes, density=density)
    if type(estimator).__name__.endswith(("SVR", "Regressor")):
        y = X[:, 0] - 2 * X[:, 1] + np.sin(2 * X[:, 2]) + 0.3 * y
    return X, y


def outputs(model, X):
    """The continuous output of any estimator."""
    return model.decision_function(X) if hasattr(model, "decision_function") else model.predict(X)


def noise(rows, columns):
    """Labels without a pattern: slow to fit, and nearly every row is a support vector."""
    random = np.random.default_rng(0)
    return random.random((rows, columns), dtype=np.float32), random.integers(0, 2, rows)


def dense(matrix):
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def run_script(script, prelude="from problems import *\nfrom hingewood import SVC\n"):
    """In a process of its own, so that signals and forks cannot disturb the test runner."""
    done = subprocess.run(
        [sys.executable, "-c", prelude + textwrap.dedent(script)],
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()
