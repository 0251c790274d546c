"""Blends, ranks and a log target, each of which wraps or precedes a model that exports."""

import numpy as np
import pandas as pd
import pytest
from runners import c_file, duckdb_frame, onnx_frame, sqlite_frame

import hingewood as hw

IN_SQL = "3 linear; 2 forest n_estimators=3 max_depth=3"
WITH_KERNEL = f"svm scale=rank precision=double; {IN_SQL}"


def table(seed):
    random = np.random.default_rng(seed)
    size, mass = random.normal(size=(2, 90))
    rows = pd.DataFrame({"size": np.exp(2 * size), "mass": mass})
    rows["shop"] = random.choice(["north", "south"], 90)
    rows.loc[::9, "size"] = np.nan
    sums = size + mass + random.normal(0, 0.5, 90)
    three = np.array(["low", "mid", "top"])[np.digitize(sums, [-0.6, 0.6])]
    return rows, {"price": np.exp(sums), "three": three, "two": np.where(sums > 0.5, "yes", "no")}


@pytest.mark.parametrize(
    ("target", "kind", "options"),
    [
        *((target, "blend", {"members": WITH_KERNEL}) for target in ("price", "two", "three")),
        *((target, "blend", {"members": IN_SQL}) for target in ("price", "two", "three")),
        ("two", "blend", {"members": IN_SQL, "threshold": 0.2}),
        ("three", "blend", {"members": IN_SQL, "costs": {"mid": 3}}),
        ("price", "blend", {"members": IN_SQL, "target_transform": "log"}),
        ("price", "linear", {"target_transform": "log"}),
        ("price", "tree", {"target_transform": "log"}),
        ("price", "svm", {"target_transform": "log", "scale": "rank", "precision": "double"}),
    ],
)
def test_each_format_predicts_as_the_model_does(tmp_path, target, kind, options):
    (rows, targets), (new, _) = table(0), table(1)
    model = hw.train(rows.assign(y=targets[target]), "y", kind, **options)
    new.to_csv(tmp_path / "new.csv", index=False)
    results = [c_file(model, tmp_path / "new.csv"), onnx_frame(model, new)]
    if kind == "svm" or options.get("members") == WITH_KERNEL:
        with pytest.raises(hw.ParameterError, match="kernel is not linear"):
            model.export("sql")
    else:
        results += [sqlite_frame(model, new), duckdb_frame(model, new)]
    for found in results:
        if target == "price":
            assert np.array(found, float) == pytest.approx(model.predict(new), rel=1e-8)
        else:
            assert found == list(model.predict(new))
