"""The error bars of permutation importance."""

import numpy as np
import pytest

from hingewood import LinearSVC, LinearSVR


def test_the_error_bar_covers_one_extreme_row():
    random = np.random.default_rng(0)
    X = random.normal(size=(1000, 3))
    X[:, 2] *= random.random(1000) < 0.03
    y = X @ [1, 0.5, 0.1] + random.normal(size=1000) / 10
    model = LinearSVR().fit(X[:600], y[:600])
    rows, truth = X[600:], y[600:]
    without = model.permutation_importance(rows, truth).importances_mean
    rows[7, 2] = 300
    truth[7] = model.predict(rows[7:8])[0]
    _, means, errors = model.permutation_importance(rows, truth)
    assert means[2] > means[1] > 100 * without[2]
    assert means[2] - 2 * errors[2] < without[2]


@pytest.mark.parametrize("classifies", [False, True])
def test_the_error_bar_is_the_spread_over_other_rows(classifies):
    random = np.random.default_rng(1)

    def draw():
        X = random.normal(size=(300, 2))
        y = X @ [1, 0.4] + random.normal(size=300)
        return X, y > 1 if classifies else y

    model = (LinearSVC() if classifies else LinearSVR()).fit(*draw())
    found = [model.permutation_importance(*draw(), random_state=seed) for seed in range(60)]
    spread = np.std([each.importances_mean for each in found], axis=0)
    errors = np.mean([each.importances_std for each in found], axis=0)
    assert errors == pytest.approx(spread, rel=0.35)
