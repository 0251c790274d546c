import json
import os
import subprocess
from pathlib import Path

import pytest

# On arrays this small, the threads of NumPy's BLAS only spin and take a core from other tests.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

DEFAULT = Path(__file__).parents[1] / "build/release/hingewood"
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

    def shell(self, line):
        """The output of a line from the documentation, in which `hingewood` is this command."""
        folders = f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"
        variables = os.environ | {"PATH": folders}
        return subprocess.check_output(line, shell=True, env=variables, text=True)

    def error(self, words, code, **options):
        out, err = self.run(words, code, **options)
        assert out == ""
        assert err.count("\n") == 1, err
        return err


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command()
