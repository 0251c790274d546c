"""One timed fit of our `SVC`, with cells or without, and how well it ranks the test rows."""

import json
import sys
from typing import Any

from sklearn.metrics import roc_auc_score

import hingewood
from bench.arrays import load_arrays
from bench.time_estimator import fit_and_predict, warm_up_rows


def measure(job: dict[str, Any]) -> dict[str, Any]:
    X, y, X_test, y_test = load_arrays(job["arrays"])
    model = hingewood.SVC(**job["params"], n_jobs=job["threads"])
    few = warm_up_rows(len(y))
    model.fit(X[few], y[few])
    result = fit_and_predict(job, lambda: model.fit(X, y), lambda _: model.predict(X_test), y_test)
    if len(model.classes_) == 2:
        result["auroc"] = float(roc_auc_score(y_test, model.decision_function(X_test)))
    return result | {"gap": model.duality_gap_, "version": hingewood.__version__}


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
