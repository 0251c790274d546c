"""90% intervals or sets around one of our estimators: its own, or MAPIE's cross-conformal ones."""

import json
import sys
from importlib import import_module, metadata
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import KFold

import hingewood
from bench.arrays import load_arrays
from bench.time_estimator import megabytes, timed

COVERAGE = 0.9
SPLITS = 5


def one_split(job: dict[str, Any], X: Any, y: Any, X_test: Any, y_test: Any) -> list[float]:
    """The seconds to fit and to predict, the coverage and the mean width."""
    estimator = getattr(hingewood, job["estimator"].split(".")[1])(**job["params"])
    classifies = is_classifier(estimator)
    if is_ours := job["package"] == "hingewood":
        fit, model = timed(lambda: estimator.set_params(conformal=True).fit(X, y))
    else:
        kind = (
            import_module("mapie.classification").CrossConformalClassifier
            if classifies
            else import_module("mapie.regression").CrossConformalRegressor
        )
        folds = KFold(5, shuffle=True, random_state=0)
        wrapped = kind(estimator, confidence_level=COVERAGE, cv=folds, random_state=0)
        fit, model = timed(lambda: wrapped.fit_conformalize(X, y))
    method = model.predict_set if classifies else model.predict_interval
    predict, found = timed(
        lambda: method(X_test, COVERAGE) if is_ours else method(X_test)[1][..., 0]
    )
    if classifies:
        return [
            fit,
            predict,
            found[np.arange(len(y_test)), y_test].mean(),
            found.sum(axis=1).mean(),
        ]
    covered = (found[:, 0] <= y_test) & (y_test <= found[:, 1])
    return [fit, predict, covered.mean(), np.diff(found).mean()]


def measure(job: dict[str, Any]) -> dict[str, Any]:
    X, y, X_test, y_test = load_arrays(job["arrays"])
    all_X, all_y = np.concatenate([X, X_test]), np.concatenate([y, y_test])
    runs = []
    for seed in range(SPLITS):
        train, test = np.split(np.random.default_rng(seed).permutation(len(all_y)), [len(y)])
        runs.append(one_split(job, all_X[train], all_y[train], all_X[test], all_y[test]))
    figures = dict(zip(["fit", "predict", "coverage", "width"], np.mean(runs, axis=0), strict=True))
    is_ours = job["package"] == "hingewood"
    version = hingewood.__version__ if is_ours else metadata.version(job["distribution"])
    return figures | {"megabytes": megabytes("VmHWM"), "version": version}


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
