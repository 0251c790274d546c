"""Shapley values against enumeration of all subsets, and the other explanations."""

import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hingewood as hw


def enumerated(worth, players):
    """Shapley values, players first, of a game on sets."""
    known = {
        frozenset(subset): np.asarray(worth(subset))
        for size in range(players + 1)
        for subset in itertools.combinations(range(players), size)
    }
    return np.array(
        [
            sum(
                (known[subset | {player}] - value) / (players * math.comb(players - 1, len(subset)))
                for subset, value in known.items()
                if player not in subset
            )
            for player in range(players)
        ]
    )


def table(classes, rows=120):
    random = np.random.default_rng(classes)
    X = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    X["kind"] = random.choice(list("pqrs"), rows)
    y = X.a * X.b + X.c + X.kind.isin(["p", "r"]) + random.normal(size=rows) / 3
    X.loc[random.random(rows) < 0.15, "b"] = np.nan
    X.loc[random.random(rows) < 0.15, "kind"] = None
    return X, (pd.qcut(y, classes, labels=False) if classes else y).to_numpy()


def tree_game(tree, X, row):
    """Known columns follow the row, and others go both ways by weight."""
    nodes = tree.tree_
    weights = nodes.weighted_n_node_samples
    # Training rows that reach a node, with one cell changed, show where that cell would go.
    reached = tree.decision_path(X).toarray().astype(bool)

    def goes_left(node):
        column = nodes.feature[node]
        probe = X.iloc[[np.flatnonzero(reached[:, node])[0]]].copy()
        probe.iloc[0, column] = X.iloc[row, column]
        path = tree.decision_path(probe).toarray()[0]
        return bool(path[nodes.children_left[node]])

    left = {node: goes_left(node) for node in np.flatnonzero(nodes.children_left >= 0)}

    def expected(node, known):
        children = nodes.children_left[node], nodes.children_right[node]
        if children[0] < 0:
            return nodes.value[node, 0]
        if nodes.feature[node] in known:
            return expected(children[0 if left[node] else 1], known)
        return sum(weights[child] / weights[node] * expected(child, known) for child in children)

    return lambda known: expected(0, known)


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("split", ["subset", "multiway"])
def test_a_tree_equals_enumeration(classes, split):
    X, y = table(classes)
    kind = hw.DecisionTreeClassifier if classes else hw.DecisionTreeRegressor
    tree = kind(max_depth=6, categorical_split=split).fit(X, y, np.arange(len(y)) % 3 + 1.0)
    for row in [0, X.b.isna().argmax(), X.kind.isna().argmax()]:
        expected = enumerated(tree_game(tree, X, row), 4).squeeze()
        np.testing.assert_allclose(tree.explain(X.iloc[[row]]).values[0], expected, atol=1e-12)


@pytest.mark.parametrize("voting", ["soft", "hard"])
def test_a_forest_is_the_mean_of_its_trees(voting):
    X, y = table(3)
    forest = hw.RandomForestClassifier(4, voting=voting, random_state=0, max_depth=4).fit(X, y)
    found = forest.explain(X)
    np.testing.assert_allclose(
        found.values.sum(1) + found.base_values, forest.predict_proba(X), atol=1e-12
    )
    if voting == "soft":
        games = [tree_game(tree, X, 5) for tree in forest.estimators_]
        expected = enumerated(lambda known: np.mean([game(known) for game in games], 0), 4)
        np.testing.assert_allclose(found.values[5], expected, atol=1e-12)


@pytest.mark.parametrize("size", [80, 400])
@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
def test_a_deep_tree_stays_exact(size, layout):
    X = layout(np.vstack([np.eye(size), np.zeros((size, size))]))
    tree = hw.DecisionTreeRegressor().fit(X, np.repeat([1.0, 0.0], size))
    assert tree.explain(X[-1:]).values.sum() == pytest.approx(-0.5, abs=1e-9)


SVMS = [
    (hw.SVC(), 2),
    (hw.SVC(gamma=3), 2),
    (hw.SVC(decision_function_shape="ovo"), 3),
    (hw.SVC(), 3),
    (hw.SVC(kernel="linear"), 2),
    (hw.SVC(kernel="poly"), 2),
    (hw.SVR(), 0),
    (hw.OneClassSVM(), 0),
    (hw.LinearSVC(), 3),
]


@pytest.mark.parametrize(("svm", "classes"), SVMS, ids=str)
def test_an_svm_equals_enumeration(svm, classes):
    X, y = table(classes)
    svm.set_params(scale="standard", impute=True).fit(X, y)
    output = getattr(svm, "decision_function", svm.predict)
    background = X.iloc[10:17]

    def worth(known):
        return output(
            background.assign(**{name: X[name].iloc[0] for name in X.columns[list(known)]})
        ).mean(0)

    found = svm.explain(X.iloc[:1], background)
    assert found.errors is None
    assert found.feature_names == list(X.columns)
    np.testing.assert_allclose(found.values[0], enumerated(worth, 4), atol=1e-11)
    stored = pickle.loads(pickle.dumps(svm)).explain(X[:9])
    np.testing.assert_allclose(stored.values.sum(1) + stored.base_values, output(X[:9]), atol=1e-10)


def test_many_columns_are_exact_for_rbf_and_else_estimated_with_errors():
    random = np.random.default_rng(0)
    X = random.normal(size=(80, 11))
    y = X[:, 0] * X[:, 1] * X[:, 2]
    subsets = (np.arange(2**11)[:, None] >> np.arange(11)) & 1
    for kernel in ["rbf", "poly"]:
        svm = hw.SVR(kernel=kernel).fit(X, y)
        worths = svm.predict(np.where(subsets, X[0], X[1]))
        expected = enumerated(
            lambda known, worths=worths: worths[sum(1 << each for each in known)], 11
        )
        found = svm.explain(X[:1], X[1:2])
        assert found.values.sum() == pytest.approx(expected.sum())
        assert ("estimated" in found.method) == (kernel == "poly")
        allowed = 1e-12 if kernel == "rbf" else 4 * found.errors[0]
        assert (abs(found.values[0] - expected) <= allowed).all()
        assert np.max(allowed) < abs(expected).max() / 2


def test_the_heaviest_training_rows():
    X = np.random.default_rng(0).normal(size=(60, 2))
    svm = hw.SVR(gamma=1).fit(X, X[:, 0] ** 2)
    terms = svm.dual_coef_[0] * np.exp(-((svm.support_vectors_ - X[0]) ** 2).sum(1))
    rows, weights = zip(*svm.explain(X[:1]).influential_rows[0], strict=True)
    assert np.allclose(weights, terms[np.argsort(-abs(terms))[:5]])
    assert rows[0] == svm.support_[abs(terms).argmax()]


def test_a_path_reads_as_a_sentence():
    X = pd.DataFrame({"age": [1, 2, 3, 9, 9], "town": list("bbbab")})
    tree = hw.DecisionTreeClassifier().fit(X, ["no"] * 4 + ["yes"])
    assert tree.explain(X[4:]).paths == [
        "Because age > 6, and town is b, the tree predicts yes with probability 1, "
        "from 1 training row."
    ]


def test_importance_and_effect_of_a_known_function():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.normal(size=900), "noise": random.normal(size=900)})
    X["town"] = random.choice(["a", "b", None], 900)
    y = 2 * X.x + (X.town == "b")
    model = hw.LinearSVR(C=100, impute=True).fit(X, y)
    # Shuffling a term doubles its variance in the error.
    expected = 2 * np.array([(2 * X.x).var(), 0, (X.town == "b").var()]) / y.var()
    assert model.permutation_importance(X, y).importances_mean == pytest.approx(
        expected, rel=0.1, abs=1e-3
    )
    line = model.partial_dependence(X, "x")
    assert line.values[:, 0] == pytest.approx(2 * line.numbers + (X.town == "b").mean(), abs=1e-2)
    towns = model.partial_dependence(X, 2)
    assert dict(
        zip(towns.points, towns.values[:, 0] - 2 * X.x.mean(), strict=True)
    ) == pytest.approx({"a": 0, "b": 1, "missing": 0}, abs=1e-2)


def test_what_cannot_be_explained_is_refused():
    X, y = np.eye(4), [0, 1, 0, 1]
    for model, background, word in [
        (hw.SVC(background_rows=0), None, "background_rows"),
        (hw.SVC(kernel="precomputed"), None, "precomputed"),
        (hw.DecisionTreeClassifier(), X, "background does not apply"),
    ]:
        with pytest.raises(hw.ParameterError, match=word):
            model.fit(X, y).explain(X, background)


def test_estimated_votes_of_an_rbf_kernel_add_up_and_lie_within_their_errors():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(150, 11))).add_prefix("x")
    X["kind"] = random.choice(list("pqr"), 150)
    X.loc[1:2, "x3"] = X.x3[0]
    y = (X.x0 * X.x1 > 0).astype(int) + (X.kind == "p")
    svm = hw.SVC(C=10).fit(X, y)
    known = ((np.arange(2**12)[:, None] >> np.arange(12)) & 1).astype(bool)
    mixtures = [
        X.iloc[[0] * len(known)]
        .reset_index(drop=True)
        .where(known, X.iloc[[other] * len(known)].reset_index(drop=True))
        for other in [1, 2]
    ]
    worths = np.mean([svm.decision_function(rows) for rows in mixtures], axis=0)
    expected = enumerated(lambda known: worths[sum(1 << each for each in known)], 12)
    found = svm.explain(X[:1], X[1:3])
    np.testing.assert_allclose(found.values[0].sum(0) + found.base_values[0], worths[-1], atol=1e-6)
    assert not found.values[0, 3].any()
    assert (abs(found.values[0] - expected) <= 5 * found.errors[0] + 0.01).all()
    assert found.errors.max() < abs(expected).max() / 5
