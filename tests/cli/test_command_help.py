import re
from pathlib import Path

import numpy as np

COMMANDS = [
    "inspect",
    "train",
    "predict",
    "explain",
    "report",
    "evaluate",
    "cv",
    "compare",
    "show",
    "export",
]


def write_penguins():
    """The files that the examples name."""
    random = np.random.default_rng(0)
    for name in ["penguins.csv", "test.csv", "new.csv"]:
        lines = ["island,bill,mass,species"]
        for row in range(60):
            bill, mass = random.normal([40 + 8 * (row % 2), 4000], [2, 400])
            island = random.choice(["Biscoe", "Dream"])
            lines.append(f"{island},{bill:.1f},{mass:.0f},{['Adelie', 'Gentoo'][row % 2]}")
        if name == "new.csv":
            lines = [line.rpartition(",")[0] for line in lines]
        Path(name).write_text("\n".join(lines) + "\n")


def test_every_example_of_the_help_runs(command):
    write_penguins()
    listing = command.run("--help")[0].partition("Subcommands:")[2].partition("Example:")[0]
    assert re.findall(r"^  (\w+)", listing, re.MULTILINE) == COMMANDS
    for name in ["", *COMMANDS]:
        examples = command.run(f"{name} --help")[0].partition("Example:\n")[2].strip().splitlines()
        assert examples, name
        for example in examples:
            assert example.strip().startswith(f"hingewood {name}")
            words = example.split()[1:]
            out, _ = command.run(" ".join(words))
            assert Path(words[words.index("-o") + 1]).stat().st_size if "-o" in words else out


def test_the_version_names_the_instruction_set(command):
    targets = r"AVX\w+|S?SSE\d|NEON\w*|SVE\w*|PPC\d+|Z1\d|RVV|LA?SX|EMU128|SCALAR"
    assert re.fullmatch(rf"hingewood \d+\.\d+\.\d+ \(({targets})\)\n", command.run("--version")[0])
