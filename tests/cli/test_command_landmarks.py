import re
import signal
from pathlib import Path

import numpy as np
import pytest

TRAIN = "train shapes.csv --target shape -o model.hw"


def test_every_summary_says_that_the_model_is_approximate(command, shapes):
    for words in (f"{TRAIN} --n-landmarks 10 --class-weight box=2.5", "show model.hw"):
        text = command.run(words)[0]
        assert "10; the model is approximate" in text
        assert "Support vectors" not in text
        found = command.json(words)
        assert (found["approximate"], found["landmarks"]) == (True, 10)
        assert not {"support_vectors", "support_counts"} & found.keys()
    assert ["box", "2.5"] in [line.split() for line in text.splitlines()]
    assert command.json(TRAIN)["approximate"] is False


def test_an_explanation_names_no_training_rows(command, shapes):
    command.run(f"{TRAIN} --n-landmarks 10")
    lines = Path("shapes.csv").read_text().splitlines()
    Path("one.csv").write_text(f"{lines[0]}\n{lines[2]}\n")
    found = command.json("explain model.hw one.csv --pairwise")
    assert found["method"].startswith("exact for the RBF kernel")
    assert "influential_rows" not in found
    assert "raining row" not in command.run("explain model.hw one.csv")[0]


@pytest.mark.parametrize("target", ["shape", "mass"])
def test_the_report_says_so_too(command, shapes, target):
    command.run(f"train shapes.csv --target {target} --n-landmarks 10 -o model.hw")
    command.run("report model.hw shapes.csv -o page.html")
    page = Path("page.html").read_text()
    assert "is approximate: it works through 10 landmarks" in page
    assert "The gap is that of the approximate problem" in page
    assert "support vector" not in page


def test_tuning_keeps_landmarks_and_never_adds_them(command, shapes):
    assert command.json(f"{TRAIN} --n-landmarks 8 --tune --folds 2")["landmarks"] == 8
    assert command.json(f"{TRAIN} --grid n_landmarks=1,20")["landmarks"] == 20
    assert command.json(f"{TRAIN} --tune --folds 2")["approximate"] is False
    one, many = (
        command.run(f"cv shapes.csv --target shape --n-landmarks {count}")[0] for count in (1, 20)
    )
    assert one != many


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--landmark-method sample", "--landmark-method does not apply"),
        ("--n-landmarks 9 --shrinking false", "--shrinking does not apply"),
        ("--n-landmarks 9 --nu 0.3", "n_landmarks does not go with nu"),
        ("--n-landmarks 9 --model forest", "n.landmarks"),
    ],
)
def test_flags_that_do_not_go_together_are_refused(command, shapes, flags, reason):
    assert re.search(reason, command.error(f"{TRAIN} {flags}", 2))


@pytest.mark.parametrize("words", ["train -o model.hw", "cv"])
def test_a_long_exact_fit_names_a_route_once_while_it_runs(command, words):
    cells = np.random.default_rng(0).integers(0, [1000, 2], (1500, 2))
    Path("large.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in cells) * 1000)
    with command.start(f"{words} large.csv --target y --threads 1") as process:
        try:
            first = process.stderr.readline()
        finally:
            process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert b"may take many minutes" in first
    assert re.search(rb"--n-landmarks 1000|--cell-size auto", first)
    assert b"landmarks" not in rest
    assert process.returncode == 130
