"""Tables that are hard to export, and rows at the edges of the models that learn them."""

import json
import warnings

import numpy as np
import pandas as pd

import hingewood

NUMBER = 'größe "net" \\ */ ??/ @$'
OTHER = "it's; -- 大小 &amp; {0}"
CATEGORY = "côté 'a'"
CATEGORIES = ["o'clock", 'say "hi"', "naïve 日本", "back\\slash ??)", "a&lt;b", "7"]
LABELS = ["it's */", 'é "q" \\n', "&amp; 猫", "@$"]


def table(target="classes", rows=240, gaps=True, seed=0):
    """The target is "two", "classes" or "value". One column lies far from zero."""
    random = np.random.default_rng(seed)
    first, second = random.normal(size=(2, rows))
    codes = random.integers(len(CATEGORIES), size=rows)
    value = first - np.abs(second) + codes % 3 + random.normal(scale=0.4, size=rows)
    frame = pd.DataFrame(
        {NUMBER: first, CATEGORY: np.array(CATEGORIES, dtype=object)[codes], OTHER: second + 1e6}
    )
    if gaps:
        frame = frame.mask(random.random(frame.shape) < 0.08)
    cuts = {"two": [0], "classes": [-1, 0, 1]}.get(target)
    return frame.assign(y=value if cuts is None else np.array(LABELS)[np.digitize(value, cuts)])


def trained(target, model, gaps=True, **params):
    return hingewood.train(table(target, gaps=gaps), "y", model, **params)


def probes(model):
    """New rows with gaps and unseen categories, and rows on and beside each threshold."""
    frame = table(seed=1).drop(columns="y")
    frame.loc[::9, CATEGORY] = "never seen"
    edges = [frame]
    for tree in (json.loads(model.export("json"))["trees"] or [])[:2]:
        for column, threshold in zip(tree["column"], tree["threshold"], strict=True):
            if threshold is not None:
                beside = np.nextafter(threshold, [-np.inf, threshold, np.inf])
                edges.append(frame[:24].assign(**{frame.columns[column]: np.tile(beside, 8)}))
    return pd.concat(edges, ignore_index=True)


def quietly(method, rows):
    """Without the warning of unseen categories."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return method(rows)


def assert_predicts(model, rows, found, tolerance=1e-9):
    expected = quietly(model.predict, rows)
    if isinstance(model, hingewood.OneClassSVM):
        expected = np.where(expected > 0, "inlier", "outlier")
    if expected.dtype.kind == "f":
        np.testing.assert_allclose(np.array(found, dtype=float), expected, rtol=0, atol=tolerance)
    else:
        assert list(found) == [str(label) for label in expected]


def staircase():
    """A tree that is 3,000 splits deep, and its rows."""
    X = np.arange(3000.0).reshape(-1, 1)
    return hingewood.DecisionTreeClassifier().fit(X, np.arange(3000) % 2), X
