from pathlib import Path

import pytest

import hingewood


@pytest.mark.parametrize("kind", ["json", "dot", "sql", "c"])
def test_the_command_writes_what_python_does(command, shapes, kind):
    command.run("train shapes.csv --target shape --model tree -o tree.hw")
    expected = hingewood.load("tree.hw").export(kind)
    assert command.run(f"export tree.hw --format {kind}") == (expected, "")
    assert command.run(f"export tree.hw --format {kind} -o out") == ("", "")
    assert Path("out").read_text() == expected


def test_a_tree_of_a_forest_gets_its_name(command, shapes):
    command.run("train shapes.csv --target shape --model forest -o forest.hw")
    header, _ = command.run("export forest.hw --format c --tree 7 --name oak")
    assert header == hingewood.load("forest.hw").estimators_[7].export("c", name="oak")


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("", "--format is required"),
        ("--format onnx", "from Python"),
        ("--format sql -o kept", "not linear"),
        ("--format c -o model.hw", "would overwrite an input"),
    ],
)
def test_a_refusal_loses_nothing(command, model, flags, reason):
    Path("kept").write_text("earlier")
    assert reason in command.error(f"export model.hw {flags}", 2)
    assert Path("kept").read_text() == "earlier"
