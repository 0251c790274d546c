"""Ctrl-C at random moments of every kind of fit. `make sanitize` runs these too."""

import os
import signal
import time
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

MOMENTS = 4
CLASSES = "- --target kind --drop value,town -o out.hw"
VALUES = "- --target value --drop kind,town -o out.hw"
TOWNS = "- --target kind --drop value -o out.hw"
MULTIWAY = "--model forest --categorical-split multiway"
# The rows, and the words.
FITS = {
    "svc": (2500, f"train {CLASSES} --C 10"),
    "nu-svc": (1500, f"train {CLASSES} --nu 0.5"),
    "svr": (2000, f"train {VALUES}"),
    "nu-svr": (2000, f"train {VALUES} --nu 0.5"),
    "one-class": (4000, f"train {CLASSES} --task outliers --nu 0.5"),
    "probability": (1500, f"train {CLASSES} --probability"),
    "landmarks": (4000, f"train {CLASSES} --n-landmarks 100"),
    "landmarks-svr": (4000, f"train {VALUES} --n-landmarks 100"),
    "linear": (5000, f"train {CLASSES} --model linear --loss hinge"),
    "linear-l1": (5000, f"train {TOWNS} --model linear --loss log --penalty l1"),
    "linear-svr": (5000, f"train {VALUES} --model linear"),
    "tree": (4000, f"train {TOWNS} --model tree"),
    "multiway": (20_000, f"train {TOWNS} --drop b,c,d {MULTIWAY} --n-estimators 20"),
    "forest": (2000, f"train {VALUES} --model forest --n-estimators 30 --oob-importances"),
    "tune": (200, f"train {CLASSES} --tune --folds 2"),
    "cv": (1500, "cv - --target kind --drop value,town"),
    "compare": (150, f"compare {CLASSES} --folds 2 --report out.html"),
}


def table(rows):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 4))
    towns = random.integers(0, rows // 20, rows)
    values = X[:, 0] * X[:, 1] + X[:, 2] + towns % 3 + random.normal(size=rows)
    kinds = np.array(list("abc"))[np.digitize(values, [0, 2])]
    lines = [
        f"{kind},{value:.4f}," + "".join(f"{cell:.4f}," for cell in row) + f"t{town}"
        for kind, value, town, row in zip(kinds, values, towns, X, strict=True)
    ]
    # More than a pipe holds, so the command is reading by the time that this is written.
    return "\n".join(["kind,value,a,b,c,d,town", *lines, " " * 100_000]).encode()


@pytest.fixture
def full_pipe():
    """A command cannot print its results here, and so cannot end before the signal comes."""
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with suppress(BlockingIOError):
        while True:
            os.write(writing, b"x" * 4096)
    yield writing
    os.close(reading)
    os.close(writing)


@pytest.mark.parametrize("name", FITS)
def test_ctrl_c_gives_130_and_leaves_no_part_of_a_file(command, full_pipe, name):
    rows, words = FITS[name]
    words, data = words + " --threads 2", table(rows)
    start = time.perf_counter()
    command.run(words, stdin=data)
    seconds = time.perf_counter() - start
    outputs = sorted(Path().iterdir())

    shares = np.random.default_rng(zlib.crc32(name.encode())).random(MOMENTS)
    for moment in seconds * (np.arange(MOMENTS) + shares) / MOMENTS:
        for path in outputs:
            path.write_bytes(b"old")
        with command.start(words, stdout=full_pipe) as process:
            try:
                process.stdin.write(data)
                process.stdin.close()
                time.sleep(moment)
                process.send_signal(signal.SIGINT)
                code = process.wait(timeout=120)
            finally:
                process.kill()
            message = process.stderr.read().decode()
        assert code == 130, message
        assert message.endswith("hingewood: interrupted\n")
        assert sorted(Path().iterdir()) == outputs
        for path in outputs:
            content = path.read_bytes()
            if content != b"old" and path.suffix == ".hw":
                command.run(f"show {path}")
            elif content != b"old":
                assert content.rstrip().endswith(b"</html>")
