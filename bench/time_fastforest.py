"""One timed fit and prediction of fastforest, which samples rows and so approximates."""

import json
import resource
import sys
from importlib import import_module, metadata
from typing import Any

from bench.arrays import load_arrays
from bench.time_estimator import fit_and_predict, warm_up_rows

MEMORY_CAP = 8 * 2**30


def measure(job: dict[str, Any]) -> dict[str, Any]:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    fastforest = import_module("fastforest")
    X_train, y_train, X_test, y_test = load_arrays(job["arrays"])
    regresses = job["estimator"].endswith("Regressor")
    params: dict[str, Any] = {"seed": 0}
    if not job["own_defaults"]:
        params["n_trees"] = job["params"]["n_estimators"]
        params["max_features"] = 1.0 if regresses else "sqrt"
    kind = fastforest.FastForest if regresses else fastforest.FastForestClassifier

    def predict(model: Any) -> Any:
        if job["probabilities"]:
            return model.classes_[model.predict_proba(X_test).argmax(axis=1)]
        return model.predict(X_test)

    few = warm_up_rows(len(y_train))
    kind(seed=0, n_trees=2).fit(X_train[few], y_train[few]).predict(X_test[:1])
    result = fit_and_predict(job, lambda: kind(**params).fit(X_train, y_train), predict, y_test)
    return result | {"version": metadata.version(job["distribution"])}


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
