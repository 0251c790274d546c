"""One timed reading of a file into memory, in a process of its own."""

import json
import re
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

Reader = Callable[[str], int]


def hingewood_reader(threads: int) -> Reader:
    # Here, since the peers lack it; and not by name, so that the type checker sees the calls.
    from hingewood import _core
    from hingewood._inputs.job import new_job

    options = _core.read_options("", _core.TrainOptions())

    def read(path: str) -> int:
        table = _core.read_table(path, options, new_job(threads))
        assert isinstance(table, _core.Table)
        return table.rows

    return read


def pyarrow_reader(threads: int) -> Reader:
    import_module("pyarrow").set_cpu_count(threads)
    csv = import_module("pyarrow.csv")
    return lambda path: int(csv.read_csv(path).num_rows)


def sklearn_reader(_threads: int) -> Reader:
    datasets = import_module("sklearn.datasets")
    return lambda path: len(datasets.load_svmlight_file(path)[1])


READERS = {"hingewood": hingewood_reader, "pyarrow": pyarrow_reader, "scikit-learn": sklearn_reader}


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(job: dict[str, Any]) -> dict[str, float]:
    read = READERS[job["reader"]](job["threads"])
    read(job["warm_up"])
    before = peak_megabytes()
    start = time.perf_counter()
    rows = read(job["file"])
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "megabytes": peak_megabytes() - before, "rows": rows}


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
