"""A fitted estimator as scikit-learn's own class."""

import json
from collections.abc import Mapping
from copy import deepcopy
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import svm
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hingewood import _core, _sklearn_private
from hingewood._estimator.base import Estimator
from hingewood._inputs.arrays import csr
from hingewood._inputs.job import new_job
from hingewood._tree_arrays import TreeArrays

_FITTED = {
    "tree": "classes_ n_classes_ n_outputs_ max_features_",
    "forest": "classes_ n_classes_ n_outputs_ oob_score_ oob_prediction_ oob_decision_function_ "
    "max_samples_ offset_ estimators_features_",
    "linear": "classes_ coef_ intercept_ n_iter_",
    "svm": "classes_ class_weight_ support_ support_vectors_ dual_coef_ intercept_ offset_ n_iter_ "
    "shape_fit_ fit_status_",
}


def to_sklearn(model: Any) -> Any:
    """The estimator of scikit-learn's that has the same fitted state, for tools that look up the
    exact class. An SVM that scales or imputes becomes the last step of a `Pipeline`.

    Raises `hingewood.Error` for what scikit-learn cannot express, such as a column of categories.
    """
    if not isinstance(model, Estimator):
        raise TypeError(f"to_sklearn takes one of Hingewood's models, not {type(model).__name__}")
    model._require_fit()
    kind = model._model_name
    _refuse(kind == "blend", "a blend", "convert each of its members_")
    _refuse(model._model.has_log_target, "a log target", "train without target_transform")
    # One tree tells as much of the columns as all do.
    sample = _core.single_tree(model._model, 0) if kind == "forest" else model._model
    description = json.loads(sample.export("json", None, None, False, new_job()))
    _check_columns(description["input"])
    _check_rule(model)
    _refuse(description["preparation"]["ranks"], "the scale rank", "train with another")
    converted = _converted(model)
    steps = _steps(description["preparation"])
    if "feature_names_in_" in vars(model):
        (steps or [converted])[0].feature_names_in_ = model.feature_names_in_.copy()
    return make_pipeline(*steps, converted) if steps else converted


def _refuse(applies: object, what: str, remedy: str) -> None:
    if applies:
        raise _core.Error(f"scikit-learn's estimator cannot express {what}; {remedy}")


def _check_columns(described: dict[str, Any]) -> None:
    for column in described["columns"]:
        name = f"column {column['name']!r}"
        has_categories = column["categories"] or column["levels"]
        _refuse(has_categories, f"the categories of {name}", "one-hot encode it and fit again")
        _refuse(
            column["meaning"] != "number",
            f"the {column['meaning']}s of {name}",
            "make it numbers and fit again",
        )
    _refuse(
        described["missing_numbers"], "a number that means missing", "make it NaN and fit again"
    )


def _check_rule(model: Any) -> None:
    values = model._model.params().values()
    _refuse(model._model.threshold is not None, "a threshold", "fit again without one")
    _refuse(model._model.costs(), "costs", "fit again without them")
    _refuse(values.get("voting") == "hard", 'voting="hard"', 'fit with "soft"')
    _refuse(values.get("n_landmarks"), "n_landmarks", "fit the exact model")
    _refuse(values.get("cell_size"), "cell_size", "fit the exact model")
    _refuse(values.get("probability"), "our sigmoids for probability", "fit without it")
    _refuse(values.get("loss") == "log", 'loss="log"', "fit its LogisticRegression")
    _refuse(callable(getattr(model, "kernel", None)), "a callable kernel", 'use "precomputed"')
    _refuse(model._model.training_rows == 0, "a model from a LIBSVM file", "fit it here")


def _converted(model: Any) -> Any:
    kind = model._model_name
    bases = type(model).__mro__
    if kind in ("tree", "forest"):
        base = next(each for each in bases if each.__module__.startswith("sklearn."))
    else:
        base = getattr(
            svm, next(each for each in bases if each.__module__ == "hingewood.svm").__name__
        )
    params = {name: getattr(model, name) for name in signature(base).parameters}
    if params.get("ccp_alpha") == "cv":
        params["ccp_alpha"] = getattr(model, "ccp_alpha_", 0.0)
    if isinstance(named := params.get("monotonic_cst"), Mapping):
        params["monotonic_cst"] = [named.get(name, 0) for name in model._model.features()]
    converted = base(**params)
    for name in ["n_features_in_", *_FITTED[kind].split()]:
        if (value := getattr(model, name, None)) is not None:
            setattr(converted, name, deepcopy(value))
    if kind == "tree":
        converted.tree_ = TreeArrays.of(model._model).for_floats()
    elif kind == "forest":
        converted.estimators_ = [_converted(model._member(index)) for index in range(len(model))]
        converted.estimator_ = type(converted.estimators_[0])()
        if model._task == "outliers":
            _sklearn_private.complete_isolation_forest(converted)
    elif kind == "svm":
        converted.support_ = converted.support_.astype(np.int32)
        vectors = converted.support_vectors_.astype(float)
        if sparse.issparse(vectors):
            converted.dual_coef_ = _with_every_cell(converted.dual_coef_.toarray())
            indices = (vectors.indices.astype(np.int32), vectors.indptr.astype(np.int32))
            converted.support_vectors_ = csr((vectors.data, *indices), vectors.shape)
        else:
            converted.support_vectors_ = np.ascontiguousarray(vectors)
        _sklearn_private.complete_kernel_svm(converted, model._gamma, model.n_support_)
    return converted


def _with_every_cell(values: NDArray[np.float64]) -> Any:
    """LIBSVM reads the stored cells of the sparse coefficients as a dense array."""
    stored = csr(np.ones(values.shape))
    stored.data = values.ravel()
    return stored


def _steps(preparation: dict[str, list[float]]) -> list[Any]:
    fills, centers, divisors = (
        np.array(preparation[name]) for name in ("fills", "centers", "divisors")
    )
    steps = [SimpleImputer().fit(fills[None])] if fills.size else []
    if width := max(centers.size, divisors.size):
        scaler = StandardScaler(with_mean=centers.size > 0).fit(np.zeros((1, width)))
        scaler.mean_ = centers if centers.size else np.zeros(width)
        scaler.scale_ = divisors if divisors.size else np.ones(width)
        scaler.var_ = scaler.scale_**2
        steps.append(scaler)
    return steps
