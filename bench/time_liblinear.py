"""One timed fit and prediction of LIBLINEAR, not counting the conversion to its own format."""

import json
import sys
from importlib import import_module, metadata
from typing import Any

import numpy as np
from scipy import sparse

from bench.arrays import load_arrays
from bench.quality import linear_objective
from bench.time_estimator import megabytes, timed

SOLVERS = {"squared_hinge": 1, "hinge": 3}


def measure(job: dict[str, Any]) -> dict[str, Any]:
    liblinear = import_module("liblinear.liblinearutil")
    X_train, y_train, X_test, y_test = load_arrays(job["arrays"])
    params = job["params"]
    options = liblinear.parameter(f"-s {SOLVERS[params['loss']]} -c {params['C']} -B 1 -q")
    problem = liblinear.problem(y_train, sparse.csr_matrix(X_train, dtype=np.float64), bias=1)
    fit_seconds, model = timed(lambda: liblinear.train(problem, options))

    # A column for each class in the order of their first rows, or one for the first of two.
    order = np.argsort(model.get_labels())
    weights = np.ctypeslib.as_array(
        model.w, (model.nr_feature + 1, len(order) if len(order) > 2 else 1)
    )
    weights = weights[:, order] if len(order) > 2 else weights * (1 if order[1] == 0 else -1)
    coefficients, intercepts = weights[:-1].T, weights[-1]
    # Its Python wrapper predicts row by row, which would not be a fair time.
    predict_seconds, values = timed(lambda: X_test @ coefficients.T + intercepts)
    chosen = values.argmax(axis=1) if len(order) > 2 else (values[:, 0] > 0).astype(int)
    return {
        "fit": fit_seconds,
        "predict": predict_seconds,
        "megabytes": megabytes("VmHWM"),
        "accuracy": float(np.mean(np.unique(y_train)[chosen] == y_test)),
        "version": metadata.version(job["distribution"]),
        "objective": linear_objective(coefficients, intercepts, X_train, y_train, params),
    }


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
