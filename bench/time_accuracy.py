"""One contender's error and time on several splits of one raw table."""

import json
import sys
import time
import warnings
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sklearn.model_selection import train_test_split

SPLITS = 3


def _fit(job: dict[str, Any], X: pd.DataFrame, y: Any) -> Any:
    library = import_module(job["package"])
    kind = "Regressor" if job["regresses"] else "Classifier"
    if job["package"] == "lightgbm":
        return getattr(library, f"LGBM{kind}")(verbose=-1, n_jobs=job["threads"]).fit(X, y)
    if job["package"] == "catboost":
        settings = {"verbose": 0, "thread_count": job["threads"], "allow_writing_files": False}
        names = list(X.select_dtypes("category"))
        return getattr(library, f"CatBoost{kind}")(**settings, cat_features=names).fit(X, y)
    task = "regress" if job["regresses"] else "classify"
    return library.compare(X.assign(target_=y), "target_", task=task, **job["params"]).best


def _error(model: Any, X: pd.DataFrame, y: Any, regresses: bool) -> float:
    if regresses:
        return float(root_mean_squared_error(y, model.predict(X)))
    if y.max() == 1:
        return 1 - float(roc_auc_score(y, model.predict_proba(X)[:, 1]))
    return float(np.mean(np.ravel(model.predict(X)) != y))


def measure(job: dict[str, Any]) -> dict[str, float]:
    X = pd.read_csv(job["file"])
    y = X.pop(job["target"]).to_numpy()
    if not job["regresses"]:
        y = np.unique(y, return_inverse=True)[1]
    for name in X.select_dtypes(exclude="number"):
        X[name] = X[name].fillna("no value").astype(str).astype("category")  # As CatBoost needs.
    errors, seconds = [], []
    for seed in range(SPLITS):
        classes = None if job["regresses"] else y
        train, test, y_train, y_test = train_test_split(X, y, random_state=seed, stratify=classes)
        start = time.perf_counter()
        model = _fit(job, train, y_train)
        seconds.append(time.perf_counter() - start)
        errors.append(_error(model, test, y_test, job["regresses"]))
    return {"error": float(np.mean(errors)), "seconds": float(np.median(seconds))}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(measure(json.loads(sys.argv[1]))))
