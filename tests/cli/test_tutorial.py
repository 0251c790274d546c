import os
import subprocess
from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_commands_print_what_the_tutorial_says(command):
    folder = command.path.parent
    variables = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    lines = [line[4:] for line in TUTORIAL.read_text().splitlines() if line.startswith("    ")]
    assert sum(line.startswith("# ") for line in lines) > 5
    printed = ""
    for line in lines:
        if line.startswith("# "):
            assert line[2:] in printed
        else:
            printed = subprocess.check_output(line, shell=True, env=variables, text=True)
