"""The time of predicting one row, as a service that answers requests would."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

ROWS = 2000
WARM_UP_ROWS = 50


def _median_seconds(predict: Callable[[Any], Any], inputs: list[Any]) -> float:
    seconds = []
    for each in inputs[-WARM_UP_ROWS:] + inputs:
        start = time.perf_counter()
        predict(each)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[-len(inputs) :])


def _through_onnx(estimator: Any, rows: list[Any], threads: int) -> float:
    runtime = import_module("onnxruntime")
    graph = import_module("skl2onnx").to_onnx(estimator, rows[0], options={"zipmap": False})
    content, batch = graph.SerializeToString(), np.concatenate(rows)
    seconds = []
    for count in {1, threads}:
        options = runtime.SessionOptions()
        options.intra_op_num_threads = count
        session = runtime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        predict = partial(session.run, ["label"])
        # It sums in float32, so a tie may fall the other way.
        if np.mean(predict({"X": batch})[0] == estimator.predict(batch)) < 0.99:
            raise SystemExit("ONNX Runtime does not predict what scikit-learn does.")
        seconds.append(_median_seconds(predict, [{"X": row} for row in rows]))
    return min(seconds)


def time_single_rows(estimator: Any, X: Any, job: dict[str, Any]) -> float:
    rows = [X[index : index + 1] for index in range(min(ROWS, len(X)))]
    if job["distribution"] == "onnxruntime":
        return _through_onnx(estimator, rows, job["threads"])
    return _median_seconds(estimator.predict, rows)
