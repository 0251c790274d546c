"""One timed fit and prediction of a YDF forest that is set up as ours is."""

import json
import math
import signal
import sys
from importlib import import_module, metadata
from typing import Any

import numpy as np

from bench.arrays import load_arrays
from bench.time_estimator import fit_and_predict, warm_up_rows


def _columns(X: Any) -> dict[str, Any]:
    """YDF's own layout. The conversion is not timed."""
    return {f"x{index}": np.ascontiguousarray(column) for index, column in enumerate(X.T)}


def measure(job: dict[str, Any]) -> dict[str, Any]:
    ydf = import_module("ydf")
    ydf.verbose(0)
    X_train, y_train, X_test, y_test = load_arrays(job["arrays"])
    regresses = job["estimator"].endswith("Regressor")
    width, threads = X_train.shape[1], job["threads"]
    train, test = _columns(X_train) | {"y": y_train}, _columns(X_test)
    del X_train, X_test
    learner = ydf.RandomForestLearner(
        label="y",
        task=ydf.Task.REGRESSION if regresses else ydf.Task.CLASSIFICATION,
        num_trees=job["params"]["n_estimators"],
        max_depth=-1,
        min_examples=1,
        num_candidate_attributes=width if regresses else math.isqrt(width),
        winner_take_all=False,
        compute_oob_performances=False,
        num_threads=threads,
    )

    def predict(model: Any, rows: dict[str, Any] = test) -> Any:
        outputs = model.predict(rows, num_threads=threads)
        if regresses:
            return outputs
        chosen = outputs.argmax(axis=1) if outputs.ndim == 2 else (outputs > 0.5).astype(int)
        return np.array(model.label_classes()).astype(int)[chosen]

    few = {
        name: np.ascontiguousarray(column[warm_up_rows(len(column))])
        for name, column in train.items()
    }
    predict(learner.train(few), few)
    try:
        result = fit_and_predict(job, lambda: learner.train(train), predict, y_test)
    except ValueError as error:
        if "interrupted" in str(error):  # YDF catches the time limit's alarm.
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.raise_signal(signal.SIGALRM)
        raise
    return result | {"version": metadata.version(job["distribution"])}


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
