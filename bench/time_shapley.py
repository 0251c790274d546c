"""The time of a forest's path-dependent Shapley values, for each row."""

from importlib import import_module
from time import perf_counter
from typing import Any

import numpy as np

ROWS = 8


def time_shapley_values(forest: Any, X: Any, job: dict[str, Any]) -> float:
    """Building shap's explainer is not timed. Our own preparation is."""
    rows = X[:ROWS]
    is_peer = job["distribution"] == "shap"
    explain = import_module("shap").TreeExplainer(forest) if is_peer else forest.explain
    start = perf_counter()
    found = explain(rows, check_additivity=False) if is_peer else explain(rows)
    seconds = perf_counter() - start
    error = np.abs(found.values.sum(axis=1) + found.base_values - forest.predict_proba(rows)).max()
    if not is_peer and error > 1e-9:
        raise SystemExit(f"The Shapley values miss the probabilities by {error}.")
    return seconds / len(rows)
