import csv
import gzip
import io
import struct
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file
from sklearn.impute import SimpleImputer
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC


def columns(text):
    header, *rows = csv.reader(io.StringIO(text))
    return dict(zip(header, np.array(rows).T, strict=True))


def decisions(command, data):
    table = columns(command.run(f"predict model.hw {data} --decision")[0])
    return np.array([cells for name, cells in table.items() if name != "prediction"], float).T


def test_a_table_gives_what_a_scikit_learn_pipeline_gives(command, shapes):
    table = columns(Path("shapes.csv").read_text())
    numbers = np.array(
        [[cell or "nan" for cell in table[name]] for name in ("size", "mass")], float
    )
    X = np.hstack(
        [
            StandardScaler().fit_transform(SimpleImputer().fit_transform(numbers.T)),
            OneHotEncoder(sparse_output=False).fit_transform(table["colour"][:, None]),
        ]
    )
    y = table["shape"]
    peer = SVC(C=3, tol=1e-6).fit(X, y)

    fit = command.json("train shapes.csv --target shape --C 3 --tol 1e-6 -o model.hw")
    assert (fit["rows"], fit["task"], fit["params"]["C"]) == (120, "classify", 3)
    assert fit["converged"] is True
    assert fit["duality_gap"] < 1e-4 < fit["objective"]
    assert fit["seconds"] > 0
    assert fit["support_vectors"] == len(peer.support_)
    scores = peer.decision_function(X)
    np.testing.assert_allclose(decisions(command, "shapes.csv"), scores, atol=1e-3)

    result = command.json("evaluate model.hw shapes.csv")
    assert result["rows"] == 120
    assert result["accuracy"] == pytest.approx(peer.score(X, y))
    assert result["confusion"] == confusion_matrix(y, peer.predict(X)).tolist()
    areas = [roc_auc_score(y == label, scores[:, i]) for i, label in enumerate(peer.classes_)]
    assert result["auroc"] == pytest.approx(np.mean(areas), abs=1e-3)


def test_range_scaling_counts_the_zeros_of_a_libsvm_file(command):
    random = np.random.default_rng(1)
    X = random.uniform(5, 9, (80, 4)) * (random.random((80, 4)) < 0.7)
    y = np.where(X[:, 0] + random.normal(size=80) > X[:, 1], 1, -1)
    dump_svmlight_file(X, y, "data.svm", zero_based=False)
    scaled = MinMaxScaler((-1, 1)).fit_transform(X)
    peer = SVC(gamma="auto", class_weight={-1: 2}, tol=1e-6).fit(scaled, y)
    command.run(
        "train data.svm --scale range --gamma auto --class-weight -1=2 --tol 1e-6 -o model.hw"
    )
    found = decisions(command, "data.svm")[:, 0]
    np.testing.assert_allclose(found, peer.decision_function(scaled), atol=1e-3)


def test_images_are_divided_by_255(command):
    random = np.random.default_rng(2)
    pixels = random.integers(0, 200, (40, 9), dtype=np.uint8)
    labels = (pixels[:, 0] > 100).astype(np.uint8)
    Path("images").write_bytes(
        gzip.compress(struct.pack(">4I", 0x803, 40, 3, 3) + pixels.tobytes())
    )
    Path("labels").write_bytes(struct.pack(">2I", 0x801, 40) + labels.tobytes())
    assert "--labels" in command.error("train images -o model.hw", 2)
    command.run("train images --labels labels --gamma 0.5 --tol 1e-6 -o model.hw")
    peer = SVC(gamma=0.5, tol=1e-6).fit(pixels / 255, labels)
    found = decisions(command, "images")[:, 0]
    np.testing.assert_allclose(found, peer.decision_function(pixels / 255), atol=1e-3)
    accuracy = command.json("evaluate model.hw images --labels labels")["accuracy"]
    assert accuracy == pytest.approx(peer.score(pixels / 255, labels))


def test_labels_and_kept_cells_are_spelled_as_given(command):
    data = b"id,x,y\n007,0.0,-1\n008,1.50,+1\n"
    command.run("train - --target y --drop id -o model.hw", stdin=gzip.compress(data))
    out, err = command.run("predict model.hw - --keep id,x", stdin=data)
    assert (out, err) == ("id,x,prediction\n007,0.0,-1\n008,1.50,+1\n", "")


def test_the_thread_count_does_not_change_the_file(command, shapes):
    for threads in (1, 2):
        quiet = command.run(
            f"train shapes.csv --target shape --threads {threads} --quiet -o {threads}"
        )
        assert quiet == ("", "")
    assert Path("1").read_bytes() == Path("2").read_bytes()


def test_holdout_scores_rows_that_training_did_not_see(command, shapes):
    words = "train shapes.csv --target shape --holdout 0.25 --gamma 1000 --C 100"
    fit = command.json(words + " -o model.hw")
    assert fit["rows"] == 90
    assert [sum(row) for row in fit["holdout"]["confusion"]] == [10, 10, 10]
    # So narrow a kernel learns its rows by heart and knows nothing of others.
    assert (
        fit["holdout"]["accuracy"] < 0.6 < command.json("evaluate model.hw shapes.csv")["accuracy"]
    )
    assert command.json(words)["objective"] == fit["objective"]
    assert command.json(words + " --seed 1")["objective"] != fit["objective"]
    assert "Held-out accuracy" in command.run(words)[0]


def test_show_describes_the_model(command, model):
    text = command.run("show model.hw")[0]
    for part in ("classify shape", "120 rows x 3 columns", "rbf", "(missing), green, red"):
        assert part in text
    shown = command.json("show model.hw")
    assert shown["labels"] == ["box", "cone", "disc, flat"]
    assert sum(shown["support_counts"]) == shown["support_vectors"]


def test_control_characters_do_not_reach_the_terminal(command):
    out, _ = command.run("train - --target y -o model.hw", stdin=b"x,y\n0,\x1b[2J\n1,b\n")
    assert "\x1b" not in out
    assert "\\x1b[2J" in out
