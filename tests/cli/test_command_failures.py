import os
import pty
import resource
import signal
from pathlib import Path

import numpy as np
import pytest

TRAIN = "train shapes.csv --target shape -o model.hw"


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("words", "code", "named"),
    [
        ("", 2, "give a command"),
        ("fit shapes.csv", 2, "'fit' is not a command"),
        ("train", 2, "DATA is required"),
        ("train shapes.csv -o model.hw", 2, "--target"),
        ("train shapes.csv --target shape", 2, "give -o"),
        ("train shapes.csv --target shape -o shapes.csv", 2, "overwrite an input"),
        (TRAIN + " --C -1", 2, "C is '-1'"),
        (TRAIN + " --C 1 --C 2", 2, "--C"),
        (TRAIN + " --depth 3", 2, "'--depth'"),
        (TRAIN + " --max-depth 3", 2, "--max-depth does not apply to --model svm"),
        (TRAIN + " --model net", 2, "'net'"),
        (TRAIN + " --task cluster", 2, "'cluster'"),
        (TRAIN + " --threads -1", 2, "--threads is '-1'"),
        (TRAIN + " --seed -1", 2, "--seed is '-1'"),
        (TRAIN + " --holdout 1", 2, "holdout is 1"),
        (TRAIN + " --class-weight ball=2", 2, "'ball'"),
        ("predict model.hw shapes.csv --C 1", 2, "'--C'"),
        ("predict - -", 2, "only once"),
        (TRAIN + " --drop weight", 1, "no column 'weight'"),
        (TRAIN + " --impute false", 1, "shapes.csv, line 2, column 'size'"),
        (TRAIN + " --task regress", 1, "line 2, column 'shape': 'box' is not a number"),
        (TRAIN + " --degree 2", 2, "--degree does not apply to the rbf kernel"),
        (TRAIN + " --nu 0.5 --C 1", 2, "--C does not apply to nu-SVC"),
        (TRAIN + " --epsilon 0.1", 2, "--epsilon does not apply to classification"),
        (TRAIN + " --loss hinge", 2, "--loss does not apply to --model svm"),
        (TRAIN + " --model linear --gamma 1", 2, "--gamma does not apply to --model linear"),
        (TRAIN + " --model linear --intercept-scaling 2", 2, "--intercept-scaling does not"),
        (TRAIN + " --model linear --task outliers", 2, "outliers"),
        (TRAIN + " --model linear --warm-start model.hw", 2, "warm start"),
        (TRAIN + " --task outliers --C 1", 2, "--C does not apply to outlier detection"),
        (TRAIN + " --kernel precomputed", 1, "'colour' holds categories"),
        (TRAIN + " --kernel precomputed --holdout 0.2", 2, "--holdout does not apply"),
        (TRAIN + " --kernel linear --C inf", 1, "not separable"),
        ("train shapes.csv --target mass -o model.hw --probability true", 2, "--probability"),
        ("train shapes.csv --target mass -o model.hw --nu 0.5 --epsilon 1", 2, "nu-SVR"),
        ("predict model.hw shapes.csv --proba", 2, "no probabilities"),
        ("train absent.csv -o model.hw", 1, "cannot read absent.csv"),
        ("train - -o model.hw", 1, "standard input is empty"),
        ("train absent.csv -o absent/model.hw", 1, "cannot write absent/model.hw"),
        ("predict shapes.csv model.hw", 1, "shapes.csv is not a Hingewood model"),
    ],
)
def test_one_message_and_no_file_is_harmed(command, model, words, code, named):
    before = files()
    assert named in command.error(words, code)
    assert files() == before


def test_a_bad_row_leaves_old_predictions(command, model):
    Path("out.csv").write_text("old")
    rows = b"size,mass,colour\n1,2,red\nbig,2,red\n"
    message = command.error("predict model.hw - -o out.csv", 1, stdin=rows)
    assert "line 3, column 'size': 'big' is not a number" in message
    assert Path("out.csv").read_text() == "old"


def test_a_write_that_fails_halfway_leaves_the_old_model(command, model):
    before = files()
    message = command.error(
        TRAIN, 1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    )
    assert "cannot write model.hw" in message
    assert files() == before


def test_dev_stdout_keeps_a_redirection(command, model):
    Path("log").write_text("before\n")
    with Path("log").open("a") as log:
        command.run("predict model.hw shapes.csv -o /dev/stdout", stdout=log)
    assert Path("log").read_text().startswith("before\nprediction\n")


def test_ctrl_c_while_waiting_for_input(command, model):
    before = files()
    with command.start("train - -o model.hw") as process:
        # More than a pipe holds, so the command is reading by the time this returns.
        process.stdin.write(b"1 1:1\n" * 100_000)
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    assert files() == before


@pytest.fixture
def slow_fit(command):
    """The words of a fit that takes many seconds."""
    random = np.random.default_rng(0)
    rows = np.column_stack([random.integers(0, 2, 40_000), random.integers(0, 99, (40_000, 8))])
    np.savetxt("noise.csv", rows, "%d", ",", header="y,a,b,c,d,e,f,g,h", comments="")
    return "train noise.csv --target y --C 1000 -o model.hw"


def test_a_terminal_gets_a_bar_and_ctrl_c_stops_the_fit(command, model, slow_fit):
    before = files()
    screen, terminal = pty.openpty()
    with command.start(slow_fit, stderr=terminal) as process:
        os.close(terminal)
        first = os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    os.close(screen)
    assert b"Training [" in first
    assert files() == before


def test_a_time_limit_leaves_a_usable_model(command, slow_fit):
    _, warning = command.run(slow_fit + " --time-limit 0.2")
    assert "warning" in warning
    assert "\r" not in warning
    assert command.json("show model.hw")["converged"] is False
