"""Fits and predicts on Dask arrays and frames, without gathering their rows on the client."""

from importlib.util import find_spec

if find_spec("distributed") is None:
    raise ImportError("hingewood.dask needs Dask; run pip install 'hingewood[dask]'")

from hingewood.dask._fit import fit
from hingewood.dask._predict import (
    apply,
    decision_function,
    predict,
    predict_log_proba,
    predict_proba,
    score_samples,
)

__all__ = [
    "apply",
    "decision_function",
    "fit",
    "predict",
    "predict_log_proba",
    "predict_proba",
    "score_samples",
]
