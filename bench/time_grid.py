"""One timed grid search. Runs in a process of its own, in the contender's environment."""

import json
import signal
import sys
import warnings
from importlib import import_module, metadata
from typing import Any

from joblib import parallel_config  # type: ignore[import-untyped]
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from bench.arrays import load_arrays
from bench.time_estimator import megabytes, require_onedal, timed, warm_up_rows

FOLDS = 5


def measure(job: dict[str, Any]) -> dict[str, Any]:
    X, y, X_test, _ = load_arrays(job["arrays"])
    package, threads = job["package"], job["threads"]
    grid = {name: values for name, values in job["params"].items() if isinstance(values, list)}
    fixed = {name: value for name, value in job["params"].items() if name not in grid}
    estimator = import_module(f"{package}.svm").SVC(**fixed)
    kind = import_module(package).GridSearchCV if package == "hingewood" else GridSearchCV
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    search = kind(estimator, grid, cv=folds, n_jobs=threads, refit=False)

    # oneDAL says for each fit that it will use all the threads that it may.
    warnings.filterwarnings("ignore", "'Threading' parallel backend")
    # Both peers release the GIL, and threads end with this process if it passes the time limit.
    with parallel_config(backend="threading"):
        few = warm_up_rows(len(y))
        clone(search).set_params(param_grid={"C": [1]}).fit(X[few], y[few])
        signal.alarm(job["time_limit"] or 0)
        seconds, _ = timed(lambda: search.fit(X, y))
        signal.alarm(0)
    if package == "sklearnex":
        require_onedal(estimator.fit(X[few], y[few]), X_test)
    is_ours = package == "hingewood"
    return {
        "fit": seconds,
        "predict": 0,
        "megabytes": megabytes("VmHWM"),
        "version": (
            import_module(package).__version__ if is_ours else metadata.version(job["distribution"])
        ),
        "accuracy": float(search.best_score_),
        "mean_scores": search.cv_results_["mean_test_score"].tolist(),
    }


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
