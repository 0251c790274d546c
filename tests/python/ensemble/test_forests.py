import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble, metrics
from sklearn.base import is_classifier

import hingewood
from hingewood import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ParameterError,
    RandomForestClassifier,
    RandomForestRegressor,
)

FORESTS = [RandomForestClassifier, RandomForestRegressor]
every_forest = pytest.mark.parametrize("kind", FORESTS)
every_kind = pytest.mark.parametrize(
    "kind", [DecisionTreeClassifier, DecisionTreeRegressor, *FORESTS]
)


def problem(rows=300):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 6))
    return X, 10 * np.digitize(X[:, 0] + X[:, 1] + random.normal(size=rows), [-1, 1])


def messy(rows=300):
    X, y = problem(rows)
    frame = pd.DataFrame(X, columns=list("abcdef"))
    frame["b"] = np.array(list("pqrstu"))[np.digitize(X[:, 1], [-1, -0.5, 0, 0.5, 1])]
    frame.loc[::7, ["a", "b"]] = None
    return frame, y


def outputs(model, X):
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)


@every_forest
def test_a_forest_is_the_mean_of_its_estimators(kind):
    X, y = messy()
    forest = kind(7, min_samples_leaf=3, random_state=0).fit(X, y)
    assert len(forest) == 7
    assert_allclose(outputs(forest, X), np.mean([outputs(tree, X) for tree in forest], axis=0))
    assert_array_equal(forest.apply(X).T, [tree.apply(X) for tree in forest])
    paths, starts = forest.decision_path(X)
    assert_array_equal(
        paths[:, starts[2] : starts[3]].toarray(), forest[2].decision_path(X).toarray()
    )
    assert forest[0].max_features_ == (2 if is_classifier(forest) else 6)
    assert forest[0].min_samples_leaf == 3


def test_hard_voting_counts_votes():
    X, y = problem()
    forest = RandomForestClassifier(9, max_depth=3, voting="hard", random_state=0).fit(X, y)
    votes = np.mean([np.eye(3)[tree.predict(X).astype(int)] for tree in forest], axis=0)
    assert_allclose(forest.predict_proba(X), votes)
    assert_array_equal(forest.predict(X), forest.classes_[votes.argmax(axis=1)])


@every_forest
def test_out_of_bag_results_follow_from_the_samples(kind):
    X, y = problem()
    weights = np.arange(300) % 10
    with pytest.warns(UserWarning, match="every tree drew"):
        forest = kind(4, oob_score=True, max_samples=200, random_state=0).fit(X, y, weights)
    total, count = 0, 0
    for tree, sample in zip(forest, forest.estimators_samples_, strict=True):
        assert len(sample) == 200
        assert tree.tree_.weighted_n_node_samples[0] == 200
        assert tree.tree_.n_node_samples[0] == len(set(sample))
        out = (~np.isin(np.arange(300), sample) & (weights > 0))[:, None]
        total, count = total + out * outputs(tree, X).reshape(300, -1), count + out
    expected = total / np.where(count > 0, count, np.nan)
    scored = count[:, 0] > 0
    if is_classifier(forest):
        assert_allclose(forest.oob_decision_function_, expected)
        metric, predicted = metrics.accuracy_score, 10 * expected.argmax(axis=1)
    else:
        assert_allclose(forest.oob_prediction_, expected[:, 0])
        metric, predicted = metrics.r2_score, expected[:, 0]
    score = metric(y[scored], predicted[scored], sample_weight=weights[scored])
    assert forest.oob_score_ == pytest.approx(score)
    with pytest.warns(UserWarning, match="every tree drew"):
        forest.set_params(
            oob_score=lambda *pair, sample_weight: -metric(*pair, sample_weight=sample_weight)
        ).fit(X, y, weights)
    assert forest.oob_score_ == pytest.approx(-score)
    assert not hasattr(forest.set_params(oob_score=False).fit(X, y), "oob_score_")


@pytest.mark.parametrize("replace", [False, True])
def test_columns_can_be_drawn_once_for_each_tree(replace):
    forest = RandomForestRegressor(30, max_features_per_tree=3, bootstrap_features=replace)
    forest.set_params(random_state=0).fit(*problem())
    used = {np.count_nonzero(tree.feature_importances_) for tree in forest}
    assert (max(used), min(used) < 3) == (3, replace)
    assert forest.feature_importances_.all()


@every_forest
def test_a_warm_start_gives_the_forest_of_one_fit(kind):
    X, y = problem()
    forest = kind(30, warm_start=True).fit(X, y)
    forest.set_params(n_estimators=50, oob_score=True).fit(X, y)
    whole = kind(50, oob_score=True, random_state=forest[0].random_state).fit(X, y)
    assert_array_equal(outputs(forest, X), outputs(whole, X))
    assert forest.oob_score_ == whole.oob_score_
    with pytest.warns(UserWarning, match="does not fit new trees"):
        forest.fit(X, y)
    with pytest.raises(ParameterError, match="warm start has 50 trees"):
        forest.set_params(n_estimators=49).fit(X, y)
    with pytest.raises(hingewood.Error, match="other columns"):
        forest.set_params(n_estimators=51).fit(X[:, 1:], y)
    with pytest.raises(ParameterError, match="out-of-bag results need the rows"):
        forest.fit(X[1:], y[1:])
    assert len(forest.set_params(oob_score=False).fit(X[1:], y[1:])) == 51
    with pytest.raises(hingewood.Error, match="samples are lost"):
        _ = forest.estimators_samples_


def test_no_seed_gives_a_fresh_forest():
    X, y = problem()
    forest = RandomForestRegressor(3)
    assert (forest.fit(X, y).predict(X) != forest.fit(X, y).predict(X)).any()


@every_kind
@pytest.mark.parametrize("data", [messy, problem])
def test_threads_do_not_change_a_bit(kind, data):
    X, y = data(3000)
    params = {"n_estimators": 30, "oob_score": True} if kind in FORESTS else {"ccp_alpha": "cv"}
    one, two = (kind(n_jobs=jobs, random_state=3, **params).fit(X, y) for jobs in (1, 2))
    assert pickle.dumps(one._model) == pickle.dumps(two._model)
    assert_array_equal(outputs(one, X), outputs(two, X))
    if kind in FORESTS:
        assert_array_equal(one.oob_importances_, two.oob_importances_)


@every_kind
def test_a_file_and_a_pickle_keep_the_model(kind, tmp_path):
    X, y = messy()
    model = kind(max_features=0.5, min_samples_leaf=2, monotonic_cst=[-1, 0, 0, 1, 0, 0])
    model.set_params(random_state=0).fit(X, y > 0)
    model.save(tmp_path / "model.hw")
    for copy in (hingewood.load(tmp_path / "model.hw"), pickle.loads(pickle.dumps(model))):
        assert type(copy) is kind
        assert copy.get_params() == model.get_params()
        assert_array_equal(outputs(copy, X), outputs(model, X))
        assert_array_equal(copy.feature_importances_, model.feature_importances_)
        if kind in FORESTS:
            assert_array_equal(copy.estimators_samples_, model.estimators_samples_)


def test_what_is_kept_of_the_out_of_bag_results(tmp_path):
    X, y = problem()
    forest = RandomForestClassifier(oob_score=True, class_weight="balanced_subsample").fit(X, y)
    forest.save(tmp_path / "forest.hw")
    loaded, pickled = hingewood.load(tmp_path / "forest.hw"), pickle.loads(pickle.dumps(forest))
    assert loaded.class_weight == "balanced_subsample"
    assert_array_equal(pickled.oob_decision_function_, forest.oob_decision_function_)
    with pytest.raises(AttributeError, match="model file does not hold"):
        _ = loaded.oob_decision_function_
    assert_array_equal(pickled.estimators_samples_, forest.estimators_samples_)
    for copy in (loaded, pickled):
        assert copy.oob_score_ == forest.oob_score_
        with pytest.raises(AttributeError, match="needs the training data"):
            _ = copy.oob_importances_
    importances = forest.oob_importances_
    assert_array_equal(pickle.loads(pickle.dumps(forest)).oob_importances_, importances)


@every_forest
@pytest.mark.parametrize("leaf", [1, 5])
def test_a_file_is_under_a_fifth_of_scikit_learns_pickle(kind, leaf, tmp_path):
    X, y = problem(2000)
    y = y > 0 if kind is RandomForestClassifier else y + X[:, 5]
    kind(10, min_samples_leaf=leaf, random_state=0).fit(X, y).save(tmp_path / "forest.hw")
    theirs = getattr(ensemble, kind.__name__)(10, min_samples_leaf=leaf, random_state=0).fit(X, y)
    assert (tmp_path / "forest.hw").stat().st_size < len(pickle.dumps(theirs)) / 5


@every_kind
@pytest.mark.parametrize("dtype", [np.float32, np.float64, ">f8"])
def test_a_single_row_gets_the_batchs_answer(kind, dtype):
    X, y = problem()
    X[::5, 0] = np.nan
    X = np.asfortranarray(X, dtype)
    model = kind(random_state=0).fit(X, y)
    batch = sparse.csr_array(X[:20].astype(float))
    assert_array_equal(
        [outputs(model, X[row : row + 1])[0] for row in range(20)], outputs(model, batch)
    )
    assert_array_equal(
        [model.predict(X[row : row + 1])[0] for row in range(20)], model.predict(batch)
    )
    with pytest.raises(hingewood.Error, match=r"row 0, column 0.*infinity"):
        model.predict(np.full((1, 6), np.inf, dtype))
    with pytest.raises(ValueError, match="X has 5 features"):
        model.predict(X[:1, 1:])


@every_kind
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64])
def test_a_single_row_may_be_whole_numbers_or_a_list(kind, dtype):
    X, y = problem()
    X = np.abs(np.rint(2 * X)).astype(dtype)
    model = kind(random_state=0).fit(X, y)
    for rows in (X[:20], X[:20].tolist()):
        singly = [outputs(model, rows[row : row + 1])[0] for row in range(20)]
        assert_array_equal(singly, outputs(model, X[:20].astype(float)))
    with pytest.raises(ValueError, match="inhomogeneous"):
        model.predict([[0] * 6, [0] * 5])


@pytest.mark.parametrize("max_samples", [30, 0.25, 1.0, 1.5, 500])
def test_max_samples_draws_as_many_rows_as_scikit_learn(max_samples):
    ours, theirs = (
        kind(2, max_samples=max_samples).fit(*problem(200)).estimators_samples_[1]
        for kind in (RandomForestRegressor, ensemble.RandomForestRegressor)
    )
    assert len(ours) == len(theirs)


@pytest.mark.parametrize(
    ("layout", "choice"),
    [
        (np.asarray, [1]),
        (np.asarray, [False, True]),
        (pd.DataFrame, [1]),
        (lambda X: pd.DataFrame(X, columns=["a", "b"]), ["b"]),
    ],
)
def test_numbers_can_be_categories(layout, choice):
    X, y = layout(np.c_[np.zeros(4), [10, 20, 30, 40]]), [0, 1, 0, 1]
    tree = DecisionTreeClassifier(max_depth=1, categorical_features=choice).fit(X, y)
    assert_array_equal(tree.predict(X), y)
    assert tree.tree_.listed_categories[0] in [("10", "30"), ("20", "40")]
    assert np.isnan(tree.tree_.numeric_threshold[0])
    with pytest.raises(ValueError, match="read-only"):
        tree.tree_.numeric_threshold[0] = 1


def test_train_has_the_commands_defaults():
    X, y = messy()
    data = X.assign(y=y)
    tree = hingewood.train(data, "y", "tree")
    assert (type(tree), tree.criterion, tree.ccp_alpha) == (DecisionTreeClassifier, "entropy", "cv")
    assert tree.ccp_alpha_ > 0
    assert 2 <= tree.get_n_leaves() < 20
    forest = hingewood.train(data, "y", "forest", task="regress")
    direct = RandomForestRegressor(oob_score=True, random_state=0).fit(X, y)
    assert forest.oob_score_ == direct.oob_score_
    assert_array_equal(forest.oob_importances_, direct.oob_importances_)
    assert not hasattr(hingewood.train(data, "y", "forest", bootstrap=False), "oob_score_")


def test_a_single_class_is_learnt_with_a_warning():
    X, _ = problem()
    with pytest.warns(UserWarning, match="only one class"):
        forest = RandomForestClassifier(3).fit(X, ["a"] * 300)
    assert_array_equal(pickle.loads(pickle.dumps(forest)).predict_proba(X), np.ones((300, 1)))
    assert forest[0].rules().startswith("all rows -> a (")


@pytest.mark.parametrize(
    "params",
    [
        {"n_estimators": 0},
        {"criterion": "poisson"},
        {"max_depth": 0},
        {"max_depth": 2.0},
        {"min_samples_split": 1},
        {"min_samples_leaf": 1.0},
        {"min_weight_fraction_leaf": 0.6},
        {"max_features": 1.5},
        {"max_features_per_tree": 7},
        {"max_leaf_nodes": 1},
        {"ccp_alpha": None},
        {"monotonic_cst": [1]},
        {"monotonic_cst": [0.5] * 6},
        {"categorical_features": [6]},
        {"categorical_features": "all"},
        {"class_weight": {0: 0, 10: 0, 20: 0}},
        {"class_weight": [{0: 1}, {0: 1}]},
        {"oob_score": "yes"},
        {"oob_score": True, "bootstrap": False},
        {"max_samples": 0.5, "bootstrap": False},
    ],
    ids=str,
)
def test_a_bad_parameter_is_refused_by_name(params):
    with pytest.raises(ParameterError, match=next(iter(params))):
        RandomForestClassifier(**params).fit(*problem())


@every_kind
def test_what_is_not_built_is_refused_by_name(kind):
    X, y = problem()
    with pytest.raises(ParameterError, match="categorical_features needs dense"):
        kind(categorical_features=[0]).fit(sparse.csr_array(X), y)
    with pytest.raises(hingewood.Error, match="column 'b' holds text"):
        kind(categorical_features=None).fit(*messy())
