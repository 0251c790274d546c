import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hingewood
from hingewood import (
    SVC,
    SVR,
    DecisionTreeClassifier,
    LinearSVC,
    OneClassSVM,
    RandomForestClassifier,
)


def problem(seed, rows=120):
    X = np.random.default_rng(seed).normal(size=(rows, 3))
    return X, np.where(X[:, 1] > 0, "yes", "no")


def texts(figure):
    return [node.text for node in ElementTree.fromstring(figure._repr_svg_()).iterfind("{*}text")]


def test_a_notebook_and_a_file_get_the_same_report(tmp_path):
    (X, y), (rows, truth) = problem(0), problem(1)
    model = SVC().fit(pd.DataFrame(X, columns=["a", "b", "c"]), y)
    frame = pd.DataFrame(rows, columns=["a", "b", "c"])
    report = model.report(frame, truth, columns=["c", 1])
    assert f"{model.score(frame, truth):.2%}" in report.summary[1]
    assert report.summary[2].startswith("It relies most on b")
    assert report.warnings == []
    assert [text for text in texts(report.figures["boundary"]) if text in frame] == ["c", "b"]
    report.save(tmp_path / "report.html")
    report.save_figures(tmp_path)
    assert report._repr_html_() in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (tmp_path / "roc.svg").read_text(encoding="utf-8") == report.figures["roc"].svg


def test_the_boundary_and_the_margins_lie_where_the_model_puts_them():
    X = np.array([[10.0, 0], [30, 0], [10, 1], [30, 1]])
    model = SVC(kernel="linear", C=1e4, scale="standard").fit(X, [0, 1, 0, 1])
    with pytest.warns(UserWarning, match="training rows|guessing"):
        svg = model.report(X, [0, 1, 0, 1], columns=[0, 1]).figures["boundary"].svg
    root = ElementTree.fromstring(svg)
    place = {node.text: float(node.get("x")) for node in root.iterfind("{*}text")}
    frame = root.find("{*}svg")
    middle = float(frame.get("y")) + float(frame.get("height")) / 2
    left, right = float(frame.get("x")), float(frame.get("x")) + float(frame.get("width"))

    def lines(dashed):
        """Where they cross the middle of the plot."""
        paths = [p for p in frame if p.get("stroke") and bool(p.get("stroke-dasharray")) == dashed]
        across = []
        for path in paths:
            points = np.array(re.findall(r"-?[\d.]+", path.get("d")), float).reshape(-1, 2)
            for (x0, y0), (x1, y1) in zip(points, np.roll(points, 1, axis=0), strict=True):
                if (y0 < middle) != (y1 < middle):
                    across.append(x0 + (x1 - x0) * (middle - y0) / (y1 - y0))
        return sorted(x for x in across if left < x < right)

    assert lines(dashed=False) == pytest.approx([place["20"]], abs=0.2)
    assert lines(dashed=True) == pytest.approx([place["10"], place["30"]], abs=0.2)
    rings = [node for node in root.iterfind("{*}circle") if node.get("r") == "5.2"]
    assert {float(ring.get("cx")) for ring in rings} == {place["10"], place["30"]}


def test_the_waterfall_ends_at_the_prediction():
    (X, _), (rows, _) = problem(0), problem(1)
    model = SVR().fit(X, X[:, 0] * 3)
    report = model.report(rows, rows[:, 0] * 3, row=5)
    assert texts(report.figures["waterfall"])[-1] == f"{model.predict(rows)[5]:.3g}"


def test_the_out_of_bag_curve_ends_at_the_score_and_is_saved(tmp_path):
    X, y = problem(0)
    y[::7] = "no"
    model = RandomForestClassifier(30, oob_score=True, random_state=0).fit(X, y)
    model.save(tmp_path / "forest.hw")
    figure = hingewood.load(tmp_path / "forest.hw").report(*problem(1)).figures["out_of_bag"]
    assert f"With all 30 it is {100 * (1 - model.oob_score_):.3g}%" in figure.caption


def test_training_rows_are_noticed_in_any_order_and_form():
    X, y = problem(0, 2000)
    model = LinearSVC().fit(X, y)
    order = np.random.default_rng(0).permutation(2000)
    with pytest.warns(UserWarning, match="scored on training rows"):
        model.report(sparse.csr_array(X[order].astype(np.float32)), y[order])


def test_nothing_confirms_a_guess_at_a_training_row():
    X, y = problem(0, 300)
    model = DecisionTreeClassifier(max_depth=1, random_state=0).fit(X, y)
    assert not [line for line in model.report(X[1:], y[1:]).warnings if "training rows" in line]
    # Within their bins, the values of an unused column show only in the digest and the checksum.
    X[:, 1 - min(model.tree_.feature[0], 1)] += 1e-6
    other = DecisionTreeClassifier(max_depth=1, random_state=0).fit(X, y)
    first, second = (each.__getstate__()["hingewood_fit"]["model"] for each in (model, other))
    assert first[:-12] == second[:-12]
    assert first[-12:-4] != second[-12:-4]


def test_large_data_is_sampled_and_the_page_says_so():
    report = LinearSVC().fit(*problem(0)).report(*problem(1, 25_000))
    assert "a random sample of 20,000 of the 25,000 rows" in report.html()


@pytest.mark.parametrize("model", [SVC(), LinearSVC(), RandomForestClassifier(10, random_state=0)])
def test_wide_rows_are_ranked_without_shuffling(model):
    y = np.arange(100) % 2
    X = sparse.random_array((100, 5000), density=0.002, rng=0).tolil()
    X[:, [1234]] = y[:, None]
    model.set_params(**({"max_features": None} if hasattr(model, "max_features") else {}))
    with pytest.warns(UserWarning, match="training rows"):
        report = model.fit(X.tocsr(), y).report(X.tocsr(), y)
    assert report.summary[2].startswith("It relies most on x[1234]")
    assert "boundary" not in report.figures


def test_models_with_little_to_draw():
    (X, y), (rows, truth) = problem(0), problem(1)
    report = SVC(kernel="precomputed").fit(X @ X.T, y).report(rows @ X.T, truth)
    assert set(report.figures) == {"confusion", "roc", "precision_recall", "slack"}
    assert (
        "waterfall" in SVC(kernel="poly", background_rows=0).fit(X, y).report(rows, truth).figures
    )
    detector = OneClassSVM().fit(X)
    assert "confusion" not in detector.report(rows).figures
    assert "100.00%" in detector.report(rows, detector.predict(rows)).summary[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": None}, "y is None"),
        ({"y": ["yes"]}, "1 labels for 120 rows"),
        ({"row": -1}, "row is -1"),
        ({"columns": "ab"}, "list of two"),
        ({"columns": [0, 3]}, "columns holds 3"),
        ({"colour": "red"}, "colour is not"),
    ],
)
def test_refusals(arguments, message):
    X, y = problem(0)
    with pytest.raises(hingewood.Error, match=message):
        SVC().fit(X, y).report(X, **{"y": y} | arguments)
