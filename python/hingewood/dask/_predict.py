"""Lazy predictions, partition by partition."""

from collections.abc import Sized
from copy import copy
from typing import Any

import dask.array as da
import numpy as np
import pandas as pd
from dask.delayed import delayed

from hingewood import _core
from hingewood._estimator.base import Estimator
from hingewood._estimator.tasks import Classifier
from hingewood.dask._blocks import whole_rows


def predict(estimator: Any, X: Any) -> Any:
    """`estimator.predict`, lazily: a Dask array for an array, and a series for a frame."""
    return _lazily("predict", estimator, X)


def predict_proba(estimator: Any, X: Any) -> Any:
    """`estimator.predict_proba`, lazily: a Dask array, or a frame with a column for each class."""
    return _lazily("predict_proba", estimator, X)


def predict_log_proba(estimator: Any, X: Any) -> Any:
    """The logarithm of `predict_proba`."""
    return _lazily("predict_log_proba", estimator, X)


def decision_function(estimator: Any, X: Any) -> Any:
    """`estimator.decision_function`, lazily."""
    return _lazily("decision_function", estimator, X)


def score_samples(estimator: Any, X: Any) -> Any:
    """An outlier detector's `score_samples`, lazily."""
    return _lazily("score_samples", estimator, X)


def apply(estimator: Any, X: Any) -> Any:
    """The leaves that each row reaches in a tree or a forest, lazily."""
    return _lazily("apply", estimator, X)


def _lazily(method: str, estimator: Any, X: Any) -> Any:
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Estimator):
        raise _core.ParameterError(
            f"{type(estimator).__name__} cannot predict on Dask; give a fitted Hingewood "
            "estimator, or a search that has a best_estimator_"
        )
    estimator._require_fit()
    getattr(estimator, method)  # Says why, if it lacks the method.
    X = whole_rows(X)
    # A copy, since the estimator may be fitted again before this is computed.
    shipped = delayed(copy(estimator), traverse=False)
    if not isinstance(X, da.Array):
        meta = _on_frame(X._meta, estimator, method)
        return X.map_partitions(_on_frame, shipped, method, meta=meta)
    empty = _empty(method, estimator)
    layout = {"drop_axis": 1} if empty.ndim == 1 else {"chunks": (X.chunks[0], empty.shape[1:])}
    return da.map_blocks(_on_rows, X, shipped, method, dtype=empty.dtype, meta=empty, **layout)


def _columns(method: str, estimator: Estimator) -> list[Any] | None:
    """The names of a result's columns, or None if it has one value for each row."""
    if method == "apply":
        return list(range(len(estimator))) if isinstance(estimator, Sized) else None
    if method == "predict" or not isinstance(estimator, Classifier):
        return None
    classes: list[Any] = estimator.classes_.tolist()
    if method != "decision_function":
        return classes
    if len(classes) == 2:
        return None
    pairs = len(classes) * (len(classes) - 1) // 2
    return list(range(pairs)) if estimator._is_pairwise() else classes


def _empty(method: str, estimator: Estimator) -> Any:
    """The result for no rows."""
    is_integer = method == "apply" or (method == "predict" and estimator._task == "outliers")
    dtype: Any = np.int64 if is_integer else np.float64
    if method == "predict" and isinstance(estimator, Classifier):
        dtype = estimator.classes_.dtype
    columns = _columns(method, estimator)
    return np.empty((0,) if columns is None else (0, len(columns)), dtype)


def _on_rows(rows: Any, estimator: Estimator, method: str) -> Any:
    return getattr(estimator, method)(rows) if rows.shape[0] else _empty(method, estimator)


def _on_frame(frame: Any, estimator: Estimator, method: str) -> Any:
    values, columns = _on_rows(frame, estimator, method), _columns(method, estimator)
    if columns is not None:
        return pd.DataFrame(values, frame.index, columns)
    kind = None
    if isinstance(estimator, Classifier) and values.dtype.kind in "OU":
        # Dask cannot write a column of objects, whose type it does not know, to Parquet.
        kind = pd.Series(estimator.classes_.tolist()).convert_dtypes().dtype
    return pd.Series(values, frame.index, kind, "prediction" if method == "predict" else method)
