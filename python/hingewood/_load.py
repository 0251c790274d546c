"""Makes the estimator that stands for a model of the library."""

from os import PathLike
from typing import Any

from hingewood import _core, blend, ensemble, svm, tree
from hingewood._estimator.base import Estimator
from hingewood._inputs.job import issue_warnings, new_job
from hingewood._inputs.labels import typed_params

_ESTIMATORS: list[type[Estimator]] = [
    getattr(package, name) for package in (svm, tree, ensemble, blend) for name in package.__all__
]


def load(path: str | PathLike[str]) -> Any:
    """The fitted estimator in a model file, Hingewood's own or LIBSVM's.

    It finds its columns by name and ignores any others.
    """
    job = new_job()
    model = _core.Model.load(path, job)
    estimator = estimator_of(model)
    if model.training_rows == 0:  # A LIBSVM file does not give these.
        estimator.set_params(
            **dict.fromkeys(estimator.get_params().keys() & {"C", "nu", "epsilon"})
        )
    estimator._set_model(model, list(model.features()), by_name=True)
    issue_warnings(job)
    return estimator


def as_estimator(model: Any) -> Estimator:
    """A fitted estimator as it is, or the one in a file."""
    estimator = load(model) if isinstance(model, str | PathLike) else model
    if not isinstance(estimator, Estimator):
        raise _core.ParameterError(
            f"the model is a {type(model).__name__}; give one of Hingewood's, or its file"
        )
    estimator._require_fit()
    return estimator


def estimator_of(model: _core.Model) -> Estimator:
    return estimator_for(model.params().model, model.task, typed_params(model))


def estimator_for(model: str, task: str, values: dict[str, Any]) -> Estimator:
    """The estimator for the library's parameter `values`."""
    classes = [each for each in _ESTIMATORS if (each._model_name, each._task) == (model, task)]
    if not classes:
        raise _core.ParameterError(
            f"the {model} model does not take the task {task}; use svm or forest"
        )
    is_extra = values.get("splitter") == "random" and not values.get("bootstrap")
    prefix = "Extra" if is_extra else "Nu" if values.get("nu") is not None else ""
    # Of several for one model and task, the plain one has no such prefix.
    chosen = [each for each in classes if _prefix(each) == prefix] or classes
    estimator = chosen[0]()
    estimator._set_library_params(values)
    return estimator


def _prefix(kind: type[Estimator]) -> str:
    return next((start for start in ("Extra", "Nu") if kind.__name__.startswith(start)), "")
