"""One timed run of the command on IDX files, from reading them to writing the model.

It imports little, because a child's peak memory is counted from its parent's.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

COMMAND = Path(__file__).parents[1] / "build" / "release" / "hingewood"


def run(*arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run([COMMAND, *arguments], check=True, stdout=subprocess.PIPE, text=True)
    return time.perf_counter() - start, done.stdout


def measure(job: dict[str, Any]) -> dict[str, Any]:
    images, labels, test_images, test_labels = job["files"]
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in job["params"].items()]
    common = [f"--threads={job['threads']}", "--json", "--quiet"]
    with tempfile.TemporaryDirectory() as folder:
        model = f"{folder}/model.hw"
        fit, _ = run("train", images, "--labels", labels, "-o", model, *flags, *common)
        predict, scores = run("evaluate", model, test_images, "--labels", test_labels, *common)
    return {
        "fit": fit,
        "predict": predict,
        "megabytes": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024,
        "accuracy": json.loads(scores)["accuracy"],
        "version": run("--version")[1].strip().removeprefix("hingewood "),
    }


if __name__ == "__main__":
    print(json.dumps(measure(json.loads(sys.argv[1]))))
