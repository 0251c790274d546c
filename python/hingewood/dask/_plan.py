"""Summarises the partitions, and decides what all of them must do alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from distributed import get_worker
from numpy.typing import NDArray

from hingewood import _core
from hingewood._estimator.base import Estimator, Features
from hingewood._inputs.job import new_job
from hingewood._inputs.labels import (
    find_classes,
    library_target,
    spelled_class_weight,
)
from hingewood._inputs.params import library_params
from hingewood._limits import limits
from hingewood.dask._blocks import Block
from hingewood.dask._cluster import Cluster, Part, naming_partition


class Survey(NamedTuple):
    message: bytes
    names: list[str]
    classes: NDArray[Any] | None
    labels: Sequence[Any]  # Of the columns, if they are not names.


@dataclass(frozen=True)
class Recipe:
    """What a worker needs to read a block as the estimator would."""

    estimator: Estimator  # Unfitted.
    values: dict[str, Any]  # The library's parameters, with the seed drawn.
    limits: dict[str, int]

    def params(self, classes: NDArray[Any] | None = None) -> _core.Params:
        values = dict(self.values)
        if classes is not None:
            values["class_weight"] = spelled_class_weight(self.estimator.class_weight, classes)
        return library_params(self.estimator._model_name, values)

    def job(self) -> _core.Job:
        """On a worker, `n_jobs=None` means as many threads as Dask gave it."""
        n_jobs = self.estimator.n_jobs
        with limits(**self.limits):
            return new_job(get_worker().state.nthreads if n_jobs is None else n_jobs)

    def read(self, block: Block) -> tuple[_core.Partition, Features, NDArray[Any] | None]:
        features = self.estimator._training_features(block.X)
        classes, target, values = library_target(self.estimator._task, block.y)
        weights = np.empty(0) if block.weights is None else block.weights
        rows = _core.Partition(features.table, target, values, weights, features.categorical)
        return rows, features, classes


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    survey: Survey

    def open(self, job: _core.Job | None = None) -> _core.Plan:
        """The library's plan, which does not pickle. Its warnings go to `job`."""
        classes = self.survey.classes
        target = None if classes is None else find_classes(classes)[1]
        return _core.Plan(
            self.survey.message, self.recipe.params(classes), target, job or self.recipe.job()
        )

    def rows(self, block: Block) -> _core.Partition:
        return self.recipe.read(block)[0]

    def adopt(self, estimator: Estimator, model: _core.Model) -> None:
        estimator._adopt(model, self.survey.names, by_name=False)
        estimator._column_labels = self.survey.labels
        if self.survey.classes is not None:
            estimator.classes_ = self.survey.classes


def make_plan(cluster: Cluster, recipe: Recipe, parts: list[Part]) -> Any:
    """The future of the `Plan`, from one reduction over the partitions."""
    blocks, numbers = [part.block for part in parts], [part.number for part in parts]
    surveys = cluster.map(survey_block, blocks, numbers, recipe=recipe)
    return cluster.submit(Plan, recipe, cluster.reduce(_merge, surveys))


def survey_block(block: Block, number: int | None, recipe: Recipe) -> Survey:
    with naming_partition(number):
        rows, features, classes = recipe.read(block)
        message = _core.survey_partition(rows, recipe.params(), recipe.job())
        return Survey(message, features.names, classes, features.labels)


def _merge(surveys: list[Survey]) -> Survey:
    labels = [survey.classes for survey in surveys if survey.classes is not None]
    classes = find_classes(np.concatenate(labels))[0] if labels else None
    message = _core.merge_surveys([survey.message for survey in surveys])
    return Survey(message, surveys[0].names, classes, surveys[0].labels)


def messages(job: _core.Job) -> list[str]:
    """A worker's warnings, for the client to issue."""
    return [message for message, _ in job.warnings]
