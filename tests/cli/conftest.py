import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

DEFAULT = Path(__file__).parents[2] / "build/release/hingewood"
COMMAND = Path(os.environ.get("HINGEWOOD_COMMAND", DEFAULT)).resolve()


class Command:
    """Runs the command in the current folder. Its words are split at spaces."""

    path = COMMAND

    def start(self, words, **options):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([COMMAND, *words.split()], **streams | options)

    def run(self, words, code=0, stdin=b"", **options):
        with self.start(words, **options) as process:
            out, err = process.communicate(stdin, timeout=120)
        assert process.returncode == code, err
        return (out or b"").decode(), err.decode()

    def json(self, words):
        return json.loads(self.run(words + " --json")[0])

    def error(self, words, code, **options):
        out, err = self.run(words, code, **options)
        assert out == ""
        assert err.count("\n") == 1, err
        return err


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command()


@pytest.fixture
def shapes(command):
    """Writes shapes.csv: three overlapping classes, a text column and missing values."""
    random = np.random.default_rng(0)
    lines = ["size,mass,colour,shape"]
    for row in range(120):
        kind = row % 3
        size, mass = random.normal([kind, 1000 * (kind == 1)], [0.7, 600])
        colour = random.choice(["red", "green", "NA"])
        shape = ["box", "cone", '"disc, flat"'][kind]
        lines.append(f"{size if row % 17 else ''},{mass},{colour},{shape}")
    Path("shapes.csv").write_text("\n".join(lines) + "\n")


@pytest.fixture
def model(command, shapes):
    """Writes model.hw, trained on shapes.csv."""
    command.run("train shapes.csv --target shape -o model.hw")
