"""Training and loading as the command does them."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import narwhals as nw
import numpy as np

from hingewood import _core, _frames
from hingewood._job import issue_warnings, new_job
from hingewood._labels import typed_class_weight
from hingewood.svm import SVC

_ESTIMATORS = {"svm": SVC}


def train(
    data: Any,
    target: str | None = None,
    model: str = "svm",
    *,
    task: str = "auto",
    weight: str | None = None,
    drop: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    labels: str | PathLike[str] | None = None,
    **params: Any,
) -> SVC:
    """Learns the column `target` from the others, as `hingewood train` does.

    `data` is a data frame, or the path of a CSV, LIBSVM or IDX file. The last two need no `target`,
    and IDX images need the file of their `labels`. `weight`, `drop` and `categorical` name columns.
    `params` are the estimator's, except that scaling and imputation are on unless turned off.

    Returns a fitted estimator that finds its columns by name and ignores any others.
    """
    defaults: dict[str, Any] = _core.Params(model).values()
    estimator = _ESTIMATORS[model](**defaults)
    if unknown := sorted(params.keys() - estimator.get_params().keys()):
        known = ", ".join(estimator.get_params())
        raise _core.ParameterError(f"{unknown[0]} is not a parameter of {model}; it has {known}")
    library_params = estimator.set_params(**params)._library_params()
    target, weight = _name("target", target), _name("weight", weight)
    drop, categorical = _names(drop), _names(categorical)
    options = _core.TrainOptions(task, weight, drop, categorical)

    frame = _frames.as_frame(data)
    if frame is not None:
        if labels is not None:
            raise _core.ParameterError("labels is for IDX files; name a frame's target column")
        table = _frames.training_table(frame, as_text=[target, *categorical], unused=drop)
    elif isinstance(data, str | PathLike):
        table = _file_table(data, labels, _core.read_options(target, options), estimator.n_jobs)
    else:
        raise _core.Error(
            f"train takes a data frame or a path, not {type(data).__name__}; "
            f"for arrays call {type(estimator).__name__}().fit(X, y)"
        )

    with estimator._training_job() as job:
        trained = _core.train_on_column(table, target, library_params, options, job)
    estimator._adopt(trained, list(trained.features()), by_name=True)
    if frame is not None and frame.schema.get(target) == nw.String:
        # Text such as "1" stays text, or predictions would not equal the frame's own labels.
        estimator.classes_ = np.array(trained.labels(), dtype=object)
    estimator._warn_of_fit(job)
    return estimator


def load(path: str | PathLike[str]) -> SVC:
    """The fitted estimator in a model file. It finds its columns by name and ignores any others."""
    model = _core.Model.load(path, new_job())
    params = model.params()
    values: dict[str, Any] = params.values()
    values["class_weight"] = typed_class_weight(values["class_weight"], model)
    estimator = _ESTIMATORS[params.model](**values)
    estimator._adopt(model, list(model.features()), by_name=True)
    return estimator


def _name(role: str, column: object) -> str:
    if not isinstance(column, str | int | None):
        raise _core.ParameterError(
            f"{role} takes a column's name, not {type(column).__name__}; for arrays call fit(X, y)"
        )
    return "" if column is None else str(column)


def _names(columns: str | Sequence[str]) -> list[str]:
    return [columns] if isinstance(columns, str) else [str(name) for name in columns]


def _file_table(
    path: str | PathLike[str],
    labels: str | PathLike[str] | None,
    options: _core.ReadOptions,
    n_jobs: int | None,
) -> _core.Table:
    if labels is not None:
        options.labels = labels
    job = new_job(n_jobs)
    table = _core.read_table(path, options, job)
    issue_warnings(job.warnings)
    return table
