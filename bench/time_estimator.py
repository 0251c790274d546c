"""One timed fit and prediction. Runs in a process of its own, in the contender's environment."""

import json
import logging
import pickle
import re
import signal
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from importlib import import_module, metadata
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from bench.arrays import load_arrays
from bench.quality import (
    forest_fingerprint,
    linear_objective,
    svc_dual_objective,
    svc_fingerprint,
    svr_dual_objective,
)
from bench.single_rows import time_single_rows
from bench.time_shapley import time_shapley_values

WARM_UP_ROWS = 300
SHORT_SECONDS = 0.5
MOST_CALLS = 9


def warm_up_rows(count: int) -> slice:
    """From all over, since a file may be sorted by class."""
    return slice(None, None, max(count // WARM_UP_ROWS, 1))


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def steadied(call: Callable[[], Any], first_seconds: float) -> float:
    """A short time is the median of three to nine calls."""
    times = [first_seconds]
    while sum(times) < SHORT_SECONDS and len(times) < MOST_CALLS:
        times += [timed(call)[0], timed(call)[0]]
    return statistics.median(times)


def megabytes(field: str) -> float:
    """VmRSS is the memory that the process holds now, and VmHWM its peak."""
    # Not getrusage, whose figure starts from the peak of the parent process.
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def require_onedal(estimator: Any, X: Any) -> None:
    """sklearnex falls back to scikit-learn without a warning; only its log tells."""
    logger, log = logging.getLogger("sklearnex"), BufferingHandler(capacity=1_000_000)
    logger.handlers = [log]
    logger.setLevel(logging.INFO)
    estimator.predict(X)
    logger.setLevel(logging.WARNING)
    messages = [record.getMessage() for record in log.buffer]
    accelerated = messages and all("running accelerated version" in text for text in messages)
    if not (accelerated and hasattr(estimator, "_onedal_estimator")):
        raise SystemExit(f"oneDAL did not run; sklearnex logged: {messages}")


def fit_and_predict(
    job: dict[str, Any], fit: Callable[[], Any], predict: Callable[[Any], Any], y_test: Any
) -> dict[str, Any]:
    """Times both steps. A fit that passes the job's time limit ends the process by SIGALRM."""
    before = megabytes("VmRSS")
    signal.alarm(job["time_limit"] or 0)
    fit_seconds, model = timed(fit)
    signal.alarm(0)
    added = megabytes("VmHWM") - before
    predict_seconds, predictions = timed(lambda: predict(model))
    result: dict[str, Any] = {
        "megabytes": megabytes("VmHWM"),
        "predict": steadied(lambda: predict(model), predict_seconds),
        "fit": steadied(fit, fit_seconds),
        "fit_megabytes": added,
    }
    if np.issubdtype(y_test.dtype, np.floating):
        result["rmse"] = float(np.sqrt(np.mean((predictions - y_test) ** 2)))
    else:
        result["accuracy"] = float(np.mean(predictions == y_test))
    return result


def saved_megabytes(estimator: Any) -> float:
    """The size of our model file, or of a peer's pickle."""
    if not hasattr(estimator, "save"):
        return len(pickle.dumps(estimator, pickle.HIGHEST_PROTOCOL)) / 2**20
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.hw")
        estimator.save(path)
        return path.stat().st_size / 2**20


def nystroem_pipeline(params: dict[str, Any]) -> Any:
    features = Nystroem(gamma=params["gamma"], n_components=params["n_landmarks"], random_state=0)
    return make_pipeline(features, LinearSVC(C=params["C"]))


def as_frame(X: Any) -> Any:
    return pd.DataFrame(X).add_prefix("x")


def measure(job: dict[str, Any]) -> dict[str, Any]:
    X_train, y_train, X_test, y_test = load_arrays(job["arrays"])
    # The report shows how far from the optimum each fit stopped.
    warnings.simplefilter("ignore", ConvergenceWarning)
    module, _, name = job["estimator"].rpartition(".")
    approximates = "n_landmarks" in job["params"]
    if approximates and job["package"] == "sklearn":
        estimator = nystroem_pipeline(job["params"])
    else:
        estimator = getattr(import_module(f"{job['package']}.{module}"), name)(**job["params"])
    if "n_jobs" in estimator.get_params():
        estimator.set_params(n_jobs=job["threads"])
    # Loading shared libraries and starting thread pools is not what is being compared.
    few = warm_up_rows(len(y_train))
    rows, test_rows = (as_frame(X) if job["as_frame"] else X for X in (X_train, X_test))
    clone(estimator).fit(rows[few], y_train[few]).predict(test_rows[:1])

    def predict(model: Any) -> Any:
        if job["probabilities"]:
            return model.classes_[model.predict_proba(test_rows).argmax(axis=1)]
        return model.predict(test_rows)

    result = fit_and_predict(job, lambda: estimator.fit(rows, y_train), predict, y_test)
    if name == "IsolationForest":  # It has no labels, so the rarest class stands for the outliers.
        labels, counts = np.unique(y_test, return_counts=True)
        is_rare = y_test == labels[counts.argmin()]
        result["accuracy"] = float(roc_auc_score(is_rare, -estimator.score_samples(test_rows)))
    warnings.filterwarnings("ignore", "X does not have valid feature names")
    if job["row_by_row"]:
        result["predict"] = time_single_rows(estimator, X_test, job)
    if job["explains"]:
        result["predict"] = time_shapley_values(estimator, X_test, job)
    if job["package"] == "sklearnex":
        require_onedal(estimator, X_test)
    if job["package"] == "hingewood":
        package = import_module("hingewood")
        result["version"] = f"{package.__version__} ({package.simd_target()})"
    else:
        result["version"] = metadata.version(job["distribution"])
    if job["inspect"] and module in {"ensemble", "tree"} and job["package"] != "sklearnex":
        result["saved_megabytes"] = saved_megabytes(estimator)
        if job["package"] == "hingewood":
            result["fingerprint"] = forest_fingerprint(estimator, X_test)
    if approximates and job["package"] == "hingewood":
        result["gap"] = estimator.duality_gap_
    if job["inspect"] and name == "SVC" and not approximates:
        result["dual_objective"] = svc_dual_objective(estimator, X_train, job["params"]["gamma"])
        if job["package"] == "hingewood":
            result["fingerprint"] = svc_fingerprint(estimator, X_test)
    if job["inspect"] and name == "SVR":
        result["dual_objective"] = svr_dual_objective(
            estimator, X_train, y_train, job["params"]["gamma"]
        )
    if job["inspect"] and name == "LinearSVC":
        result["objective"] = linear_objective(
            estimator.coef_, estimator.intercept_, X_train, y_train, job["params"]
        )
        if job["package"] == "hingewood":
            result["gap"] = float(np.max(estimator.duality_gap_))
    return result


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
