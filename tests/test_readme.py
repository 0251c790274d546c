"""Runs the README's examples, on a made-up table with the columns of the Palmer penguins."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

README = (Path(__file__).parents[1] / "README.md").read_text()
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def penguins(command):
    random = np.random.default_rng(0)
    kind = np.arange(90) % 3
    sizes = np.array([[39, 18, 190, 3700], [49, 18, 196, 3700], [47, 15, 217, 5100]])[kind]
    table = pd.DataFrame(
        random.normal(sizes, [3, 1, 6, 450]).round(1),
        columns=["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"],
    )
    table.iloc[3] = np.nan
    table.insert(0, "species", np.array(["Adelie", "Chinstrap", "Gentoo"])[kind])
    table.insert(1, "island", random.choice(["Biscoe", "Dream", "Torgersen"], 90))
    table["sex"] = random.choice(["female", "male", "NA"], 90, p=[0.47, 0.47, 0.06])
    table["year"] = random.integers(2007, 2010, 90)
    table.to_csv("penguins.csv", index=False, na_rep="NA")


def test_the_commands_succeed_and_write_their_files(command):
    text = FENCED.sub("", README).replace("\\\n", " ")
    lines = re.findall(r"^ {4}(?!make\b|pip\b)(\S.*)", text, re.MULTILINE)
    assert any(line.startswith("hingewood train") for line in lines)
    for line in lines:
        command.shell(line)
        for name in re.findall(r" -o (\S+)", line):
            assert Path(name).stat().st_size > 0, line


def test_the_python_blocks_run():
    blocks = [code for language, code in FENCED.findall(README) if language == "python"]
    assert blocks
    names = {}
    for code in blocks:
        exec(compile(code, "README.md", "exec"), names)
