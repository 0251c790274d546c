"""What reaches a spreadsheet, a terminal, a full disk or a closed pipe."""

import csv
import io
import json
import os
import pty
import resource
import signal
from pathlib import Path

import pytest

CONTROLS = "\x1b\x07\x7f\x9b\u202e\u2066"


def write(rows):
    with Path("rows.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(rows)


def names():
    return sorted(path.name for path in Path().iterdir())


def test_text_stays_text_in_a_spreadsheet(command):
    formulas = ["=A1", "+A1", "-2+3", "@SUM(A1)", "-inf", '=T("a,b")']
    harmless = ["+1", "-1", "-2.5e3", "a=b", "a;=b", 'say "hi",\nthen go']
    notes = formulas + harmless
    rows = [[note, row % 2, ["=yes", "-1"][row % 2]] for row, note in enumerate(notes)]
    write([["=note", "x", "y"], *rows])
    command.run("train rows.csv --target y --drop =note -o model.hw")
    text, _ = command.run("predict model.hw rows.csv --keep =note")
    header, *found = csv.reader(io.StringIO(text))
    assert header == ["'=note", "prediction"]
    assert [row[0] for row in found] == ["'" + note for note in formulas] + harmless
    assert [row[1] for row in found] == ["'=yes", "-1"] * 6
    assert '"a;=b"' in text


def test_control_characters_never_reach_a_terminal(command):
    odd = f"é{CONTROLS}z"
    write([[f"x{odd}", "y"], *[[f"{side}{odd}", f"{side}{odd}"] for side in "ab" * 5]])
    train = "train rows.csv --target y -o model.hw --model "
    shown = [*command.run("inspect rows.csv"), *command.run("inspect rows.csv --drop q", 1)]
    for kind in ("linear", "tree --ccp-alpha 0"):
        for words in (train + kind, "show model.hw", "evaluate model.hw rows.csv"):
            shown += [*command.run(words), *command.run(words + " --json")]
    screen, terminal = pty.openpty()
    command.run("predict model.hw rows.csv --proba", stdout=terminal)
    shown.append(os.read(screen, 10_000).decode())
    os.close(terminal)
    os.close(screen)
    assert r"aé\x1b\x07\x7f\u009b\u202e\u2066z" in shown[-1]
    assert not set(CONTROLS) & set("".join(shown))
    assert json.loads(shown[-3])["labels"] == [f"a{odd}", f"b{odd}"]
    assert f"a{odd}" in command.run("predict model.hw rows.csv")[0]


def test_predict_does_not_read_the_target(command, shapes):
    command.run("train shapes.csv --target mass --drop shape -o model.hw")
    expected = command.run("predict model.hw -", stdin=b"size,colour\n1,red\n2,red\n")
    rows = b'size,colour,mass\n1,red,to do\n2,red,"1,234"\n'
    assert command.run("predict model.hw -", stdin=rows) == expected


@pytest.fixture
def long_rows(command, shapes):
    """More than one batch of rows for model.hw."""
    command.run("train shapes.csv --target shape --model tree -o model.hw")
    return b"size,mass,colour,remark\n" + (b"1,2,red," + b"x" * 200 + b"\n") * 50_000


def test_a_late_error_leaves_no_file(command, long_rows):
    before = names()
    message = command.error("predict model.hw - -o out.csv", 1, stdin=long_rows + b"big,2,red,x\n")
    assert "line 50002" in message
    assert names() == before


def test_termination_leaves_no_file(command, long_rows):
    before = names()
    with command.start("predict model.hw - -o out.csv") as process:
        process.stdin.write(long_rows)
        process.stdin.flush()
        process.terminate()
        assert process.wait(timeout=60) == 128 + signal.SIGTERM
    assert names() == before


def test_a_size_limit_leaves_no_file(command, model):
    before = names()
    message = command.error(
        "predict model.hw shapes.csv -o out.csv",
        1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert "cannot write out.csv" in message
    assert names() == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("words", ["predict model.hw shapes.csv", "show model.hw"])
def test_a_full_disk_is_named(command, model, words):
    with Path("/dev/full").open("wb") as full:
        assert "free some space" in command.error(words, 1, stdout=full)


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("predict model.hw shapes.csv", 0),
        ("show model.hw", 0),
        ("--help", 0),
        ("inspect shapes.csv", 0),
        ("evaluate model.hw shapes.csv", 0),
        ("explain model.hw shapes.csv", 0),
        ("explain model.hw shapes.csv -o /dev/stdout", 0),
        ("explain model.hw shapes.csv --row 0", 0),
        ("export model.hw --format json", 0),
        ("report model.hw shapes.csv -o -", 0),
        ("cv shapes.csv --target shape", 0),
        ("train shapes.csv --target shape -o new.hw", 0),
        ("compare shapes.csv --target shape --folds 2 -o new.hw --report -", 0),
        ("train shapes.csv --target shape -o -", 1),
        ("train shapes.csv --target shape -o /dev/stdout", 1),
    ],
)
def test_a_closed_pipe_is_an_error_only_for_a_model(command, model, words, code):
    reading, writing = os.pipe()
    os.close(reading)
    _, message = command.run(words, code, stdout=writing)
    os.close(writing)
    assert ("cannot write" in message) == bool(code)
    if "new.hw" in words:
        command.run("show new.hw")


def closing(*numbers):
    return {"preexec_fn": lambda: [os.close(number) for number in numbers]}


@pytest.mark.parametrize("closed", [(0,), (1,), (2,), (0, 1), (0, 2), (1, 2), (0, 1, 2)], ids=str)
def test_no_file_takes_the_place_of_a_closed_stream(command, model, closed):
    Path("new.csv").write_text("size,mass,colour\n1,2,purple\n")
    expected, warning = command.run("predict model.hw new.csv")
    assert "warning" in warning
    command.run("predict model.hw new.csv -o out.csv", **closing(*closed))
    assert Path("out.csv").read_text() == expected
    if 1 not in closed:
        assert command.run("predict model.hw new.csv", **closing(*closed))[0] == expected


def test_a_closed_stream_is_an_error_if_it_is_needed(command, model):
    words = "predict model.hw - -o out.csv"
    assert "cannot read standard input" in command.error(words, 1, **closing(0))
    assert not Path("out.csv").exists()
    assert "cannot write standard output" in command.error("show model.hw", 1, **closing(1))
