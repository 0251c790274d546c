"""A user's script, for mypy, which reports each `ignore` whose mistake it does not find."""

from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import hingewood
import hingewood.dask
from hingewood.ensemble import RandomForestRegressor
from hingewood.model_selection import GridSearchCV
from hingewood.svm import SVC
from hingewood.tree import DecisionTreeClassifier

Floats = NDArray[np.float64]


def right(X: Floats, y: list[int], lazy: Any) -> None:
    svm = assert_type(SVC(C=10, gamma="scale", class_weight={0: 2}).fit(X, y), SVC)
    assert_type(svm.decision_function(X), Floats)
    assert_type(svm.predict_proba(X), Floats)
    assert_type(svm.duality_gap_, float)
    assert_type(svm.explain(X), hingewood.Explanation)
    assert_type(svm.report(X, y), hingewood.Report)
    assert_type(svm.export("c"), str)
    assert_type(svm.export("onnx"), bytes)
    forest = RandomForestRegressor(50, max_features=0.5).fit(X, y, sample_weight=np.ones(len(y)))
    assert_type(forest.predict(X), Floats)
    assert_type(forest.oob_importances_, Floats)
    assert_type(forest.estimators_[0].rules(), str)
    tree = DecisionTreeClassifier(ccp_alpha="cv").fit(X, y)
    assert_type(tree.tree_.threshold, Floats)
    assert_type(GridSearchCV(svm, {"C": [1, 10]}).fit(X, y), GridSearchCV)
    assert_type(hingewood.dask.fit(forest, lazy, "y"), RandomForestRegressor)
    assert_type(hingewood.entropy(y), float)
    with hingewood.limits(classes=10):
        hingewood.train("table.csv", target="y", C=10).save("model.hw")


def wrong(X: Floats) -> None:
    SVC(C="10")  # type: ignore[arg-type]
    SVC(c=10)  # type: ignore[call-arg]
    SVC().fit(X)  # type: ignore[call-arg]
    SVC().export("pmml")  # type: ignore[call-overload]
    hingewood.load(3)  # type: ignore[arg-type]
