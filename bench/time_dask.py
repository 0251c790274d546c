"""One timed fit and prediction on a local Dask cluster, with a worker process for each thread."""

import json
import sys
from importlib import metadata
from typing import Any

import dask.array as da
from distributed import Client, wait

import hingewood.dask
from bench.arrays import load_arrays
from bench.time_estimator import WARM_UP_ROWS, fit_and_predict

PARTITION_ROWS = 50_000


def measure(job: dict[str, Any]) -> dict[str, Any]:
    X_train, y_train, X_test, y_test = load_arrays(job["arrays"])
    model = getattr(hingewood, job["estimator"].rpartition(".")[2])(**job["params"])
    with Client(n_workers=job["threads"], threads_per_worker=1, dashboard_address=None):
        X = da.from_array(X_train, chunks=(PARTITION_ROWS, -1)).persist()
        y = da.from_array(y_train, chunks=PARTITION_ROWS).persist()
        hingewood.dask.fit(model, X[:WARM_UP_ROWS], y[:WARM_UP_ROWS])
        wait([X, y])
        result = fit_and_predict(
            job, lambda: hingewood.dask.fit(model, X, y), lambda fit: fit.predict(X_test), y_test
        )
    return result | {"version": metadata.version("distributed"), "gap": model.duality_gap_}


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
