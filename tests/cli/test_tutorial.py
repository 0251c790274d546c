"""With HINGEWOOD_UPDATE_DOCS=1 it also draws the tutorial's figures anew."""

import math
import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

DOCS = Path(__file__).parents[2] / "docs"
SECTIONS = (DOCS / "tutorial.md").read_text(encoding="utf-8").split("\n## ")[1:]
SUM = re.compile(r"`([^`=]+) = (-?[\d.]+)`")
NUMBER = re.compile(r"\d+(?:\.\d+)?")


def run_commands(command, section):
    """Returns the commands and all that they print."""
    record = printed = ""
    for line in re.findall("^    (.*)", section, re.MULTILINE):
        if line.startswith("# "):
            assert line[2:] in printed
        else:
            printed = command.shell(line)
            record += f"{line}\n{printed}"
    return record


def words_of(figure):
    return " ".join(text.text for text in ElementTree.parse(figure).findall(".//{*}text"))


def check_figures(section):
    """Returns their text."""
    record = ""
    for name in re.findall(r"\(figures/tutorial/(.*?)\)", section):
        shown = DOCS / "figures/tutorial" / name
        if os.environ.get("HINGEWOOD_UPDATE_DOCS"):
            shown.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(name, shown)
        assert words_of(shown) == words_of(name)
        record += f" {words_of(name)}"
    return record


def check_sums(section):
    """Returns their text. Each is right to its last digit, and exact if that is a whole number."""
    for formula, result in SUM.findall(section):
        value = eval(formula.replace("^", "**"), {"sqrt": math.sqrt, "log2": math.log2})
        digits = len(result.partition(".")[2])
        assert round(value, digits if digits > 2 else 12) == float(result), formula
    return " ".join(match[0] for match in SUM.finditer(section))


def test_each_number_is_printed_drawn_or_worked_out(command):
    assert len(SECTIONS) > 5
    for section in SECTIONS:
        record = run_commands(command, section) + check_figures(section) + check_sums(section)
        prose = re.sub("^    .*", "", section, flags=re.MULTILINE)
        assert set(NUMBER.findall(prose)) <= set(NUMBER.findall(record)), section.split("\n")[0]
