from pathlib import Path

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_commands_print_what_the_tutorial_says(command):
    lines = [line[4:] for line in TUTORIAL.read_text().splitlines() if line.startswith("    ")]
    assert sum(line.startswith("# ") for line in lines) > 5
    printed = ""
    for line in lines:
        if line.startswith("# "):
            assert line[2:] in printed
        else:
            printed = command.shell(line)
