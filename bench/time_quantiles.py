"""One timed quantile regression forest. Runs in a process of its own."""

import json
import sys
from importlib import import_module
from typing import Any

import numpy as np

from bench.arrays import load_arrays
from bench.time_estimator import megabytes, steadied, timed, warm_up_rows

LEVELS = [0.05, 0.5, 0.95]


def measure(job: dict[str, Any]) -> dict[str, Any]:
    X, y, X_test, y_test = load_arrays(job["arrays"])
    package = import_module(job["package"])
    params = job["params"] | {"n_jobs": job["threads"]}
    if job["package"] == "hingewood":
        model = package.RandomForestRegressor(quantiles=True, **params)
        method = model.predict_quantiles
    else:
        model = package.RandomForestQuantileRegressor(**params)
        method = model.predict
    few = warm_up_rows(len(y))
    model.fit(X[few], y[few])
    method(X[few], LEVELS)
    fit = steadied(lambda: model.fit(X, y), timed(lambda: model.fit(X, y))[0])
    seconds, quantiles = timed(lambda: method(X_test, LEVELS))
    errors = y_test[:, None] - quantiles
    return {
        "fit": fit,
        "predict": steadied(lambda: method(X_test, LEVELS), seconds),
        "megabytes": megabytes("VmHWM"),
        "version": package.__version__,
        "pinball": float(np.mean(errors * (np.array(LEVELS) - (errors < 0)))),
    }


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
