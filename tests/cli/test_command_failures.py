import gzip
import os
import pty
import re
import resource
import signal
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

TRAIN = "train shapes.csv --target shape -o model.hw"


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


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
        ("explain model.hw - --background -", 2, "only once"),
        ("predict - /dev/stdin", 2, "only once"),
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


@pytest.mark.parametrize(
    ("words", "redirected"),
    [
        ("explain model.hw shapes.csv --background copy.csv -o copy.csv", {}),
        ("explain model.hw shapes.csv --background copy.csv -o ./pictures/../copy.csv", {}),
        ("explain model.hw shapes.csv --background - -o copy.csv", {"stdin": "copy.csv"}),
        ("predict model.hw - -o copy.csv", {"stdin": "copy.csv"}),
        ("predict model.hw /dev/stdin -o soft.csv", {"stdin": "copy.csv"}),
        ("predict - shapes.csv -o model.hw", {"stdin": "model.hw"}),
        ("predict model.hw soft.csv -o copy.csv", {}),
        ("predict model.hw copy.csv -o hard.csv", {}),
        ("predict model.hw copy.csv", {"stdout": "copy.csv"}),
        ("predict model.hw -", {"stdin": "copy.csv", "stdout": "copy.csv"}),
        ("evaluate model.hw shapes.csv --labels copy.csv", {"stdout": "copy.csv"}),
        ("show model.hw", {"stdout": "model.hw"}),
        ("export model.hw --format json -o model.hw", {}),
        (f"{TRAIN} --warm-start model.hw", {"stdout": "model.hw"}),
        ("train shapes.csv --labels copy.csv -o copy.csv", {}),
        ("compare - --target shape --report copy.csv", {"stdin": "copy.csv"}),
        ("compare shapes.csv --target shape -o new.hw --report dangling", {}),
        ("compare shapes.csv --target shape -o - --report /dev/stdout", {}),
        ("report model.hw copy.csv --figures pictures", {}),
        ("report model.hw pictures/boundary.svg --figures pictures/", {}),
        ("report model.hw shapes.csv --figures new -o new/boundary.svg", {}),
        ("report model.hw shapes.csv --figures new/ -o new", {}),
    ],
)
def test_no_output_takes_the_place_of_another_file(command, model, words, redirected):
    Path("copy.csv").write_bytes(Path("shapes.csv").read_bytes())
    Path("soft.csv").symlink_to("copy.csv")
    Path("hard.csv").hardlink_to("copy.csv")
    Path("dangling").symlink_to("new.hw")
    Path("pictures").mkdir()
    Path("pictures/boundary.svg").symlink_to("../copy.csv")
    before = files()
    with ExitStack() as stack:
        streams = {
            name: stack.enter_context(Path(path).open("rb" if name == "stdin" else "ab"))
            for name, path in redirected.items()
        }
        with command.start(words, **streams) as process:
            _, message = process.communicate(timeout=120)
    assert process.returncode == 2
    assert re.search("an input|the same file", message.decode())
    assert files() == before


def test_a_model_may_replace_the_one_that_it_started_from(command, shapes):
    command.run(f"{TRAIN} --model forest --n-estimators 3")
    command.run(f"{TRAIN} --model forest --n-estimators 5 --warm-start model.hw")
    assert command.json("show model.hw")["trees"] == 5


def little_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (300 << 20, 300 << 20))


@pytest.mark.parametrize("model", ["--model linear", "--n-landmarks 20"])
def test_memory_follows_the_cells_and_not_the_categories(command, model):
    # Dense rows would take 640 MB.
    lines = [f"s{row % 2000},{row % 7},{'ab'[row % 7 > 3]}" for row in range(40_000)]
    Path("shops.csv").write_text("\n".join(["shop,size,kind", *lines]) + "\n")
    words = f"train shops.csv --target kind {model} --threads 1 -o model.hw"
    command.run(words, preexec_fn=little_memory)
    assert command.json("evaluate model.hw shops.csv")["accuracy"] == 1


@pytest.mark.parametrize(
    "line",
    [b"\n", b" \t\r\n", b",,\n", b"# remark, long\n", b"#remark\n", b"# " + b"x" * 500_000 + b"\n"],
    ids=lambda line: repr(line[:12]),
)
@pytest.mark.parametrize("start", [b"", b"size,mass,colour\n1,2,red\n", b"1 1:1\n0 2:1\n"])
def test_gigabytes_of_lines_that_are_no_rows_are_refused_early(command, start, line):
    member = gzip.compress(line * (2**22 // len(line)), 1)
    Path("rows.gz").write_bytes(gzip.compress(start) + member * 512)
    message = command.error("inspect rows.gz --threads 1", 1, preexec_fn=little_memory)
    assert "past the limit skipped_text" in message


def test_the_limit_on_skipped_text_can_be_changed(command):
    Path("rows.csv").write_text("# remark\n" * 1000 + "a,b\n1,2\n")
    words = "inspect rows.csv --limit skipped_text="
    assert "limit skipped_text of 4000" in command.error(words + "4000", 1)
    assert command.json(words + "9000")["rows"] == 1


@pytest.mark.parametrize(
    ("limit", "start", "part"),
    [
        ("line_length", b"size,mass,colour\n1,2,", b"x"),
        ("line_length", b'size,mass,colour\n1,2,"', b"1,2\n"),
        ("decompressed_size", b"a,b\n", b"1,2\n"),
        ("columns", b"1 99999999999:1\n", b"0 1:1\n"),
        ("columns", b"\0\0\x08\x02\0\0\0\x01\x7f\xff\xff\xff", b"\0"),
    ],
    ids=["one line", "an open quote", "content", "an index", "an image"],
)
def test_a_limit_is_named_before_memory_runs_out(command, model, limit, start, part):
    member = gzip.compress(part * (2**22 // len(part)), 1)
    Path("rows.gz").write_bytes(gzip.compress(start) + member * 512)
    flags = "" if limit == "columns" else f"--limit {limit}=20000000"
    words = f"predict model.hw rows.gz --threads 1 {flags}"
    if limit != "line_length":
        words = words.replace("predict model.hw", "inspect")
    message = command.error(words, 1, preexec_fn=little_memory)
    assert f"past the limit {limit}" in message


def test_a_file_that_is_packed_too_deep_is_named(command):
    content = b"a,b\n1,2\n"
    for _ in range(4):
        content = gzip.compress(content)
    command.run("inspect -", stdin=content)
    assert "more than 4 deep" in command.error("inspect -", 1, stdin=gzip.compress(content))


def test_a_long_preamble_is_no_limit(command):
    Path("rows.csv").write_text("# remark\n" * 50_000 + "a,b\n1,2\n")
    assert command.json("inspect rows.csv")["layout"]["skipped_lines"] == 50_000
    Path("rows.csv").write_text("A remark\n" * 50_000 + "a,b\n1,2\n")
    assert command.json("inspect rows.csv --skip-lines 1-50000")["rows"] == 1


def test_a_row_now_and_then_does_not_lift_the_limit(command, model):
    member = gzip.compress(b"1,2,red\n" + b"# remark\n" * 100_000)
    rows = gzip.compress(b"size,mass,colour\n") + member * 60
    for words in ("inspect -", "predict model.hw - -o out.csv"):
        assert "past the limit skipped_text" in command.run(words, 1, stdin=rows)[1]


@pytest.mark.parametrize(
    ("head", "line", "count", "rows"),
    [
        ("a,b\n1,2\n3,4\n", "," * 20 + "\r\n", 2**20, 2),
        ("a,b\n", "#12," + "x" * 1000 + "\n", 20_000, 20_000),
        ("a,b\n", "1,2\n# " + "x" * 1000 + "\n", 20_000, 20_000),
    ],
    ids=["a spreadsheet's empty rows", "rows that start with #", "a comment for each row"],
)
def test_what_is_only_large_is_read(command, head, line, count, rows):
    Path("rows.csv").write_text(head + line * count)
    assert command.json("inspect rows.csv")["rows"] == rows


@pytest.mark.parametrize(
    ("start", "cell", "line"),
    [("", ",", 1), ("", "1;", 1), ("", "1 ", 1), ("a,b\n" + "1,2\n" * 50_000, ",", 50_002)],
    ids=["commas", "semicolons", "spaces", "late"],
)
def test_a_line_of_millions_of_cells_gets_the_limit_on_columns(command, start, cell, line):
    Path("rows.csv").write_text(start + cell * 17_000_000 + "1\n")
    message = command.error("inspect rows.csv --threads 1", 1, preexec_fn=little_memory)
    assert f"line {line}, with 17000001 columns, is past the limit columns" in message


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
