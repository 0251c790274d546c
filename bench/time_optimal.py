"""One timed search for an optimal tree, ours or ConTree's."""

import json
import sys
from importlib import import_module, metadata
from typing import Any

from bench.arrays import load_arrays
from bench.time_estimator import fit_and_predict, warm_up_rows


def measure(job: dict[str, Any]) -> dict[str, Any]:
    X, y, _, _ = load_arrays(job["arrays"])
    package = import_module(job["package"])
    if job["package"] == "pycontree":
        model = package.ConTree(**job["params"])
        version = metadata.version("pycontree")
    else:
        model = package.DecisionTreeClassifier(search="optimal", n_jobs=job["threads"])
        model.set_params(**job["params"])
        version = package.__version__
    few = warm_up_rows(len(y) * 10)
    model.fit(X[few], y[few])
    result = fit_and_predict(job, lambda: model.fit(X, y), lambda _: model.predict(X), y)
    return result | {"version": version}


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
