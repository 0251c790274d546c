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
    class_weight_by_text,
    find_classes,
    library_target,
)
from hingewood._inputs.params import library_params
from hingewood._limits import limits
from hingewood.dask._blocks import Block
from hingewood.dask._cluster import Cluster, Part, naming_partition


class Summary(NamedTuple):
    message: bytes
    names: list[str]
    classes: NDArray[Any] | None
    labels: Sequence[Any]  # Of the columns, if they are not names.


@dataclass(frozen=True)
class FitSpec:
    """What a worker needs to read a block as the estimator would."""

    estimator: Estimator  # Unfitted.
    values: dict[str, Any]  # The library's parameters, with the seed drawn.
    limits: dict[str, int]

    def params(self, classes: NDArray[Any] | None = None) -> _core.Params:
        values = dict(self.values)
        if classes is not None:
            values["class_weight"] = class_weight_by_text(self.estimator.class_weight, classes)
        return library_params(self.estimator._model_name, values)

    def job(self) -> _core.Job:
        """On a worker, `n_jobs=None` means as many threads as Dask gave it."""
        n_jobs = self.estimator.n_jobs
        with limits(**self.limits):
            return new_job(get_worker().state.nthreads if n_jobs is None else n_jobs)

    def read(self, block: Block) -> tuple[_core.Examples, Features, NDArray[Any] | None]:
        features = self.estimator._training_features(block.X)
        task = self.estimator._task
        classes, target, values = library_target(task, block.y)
        weights = np.empty(0) if block.weights is None else block.weights
        rows = _core.Examples(features.table, task, target, values, weights, features.categorical)
        return rows, features, classes


@dataclass(frozen=True)
class Plan:
    spec: FitSpec
    summary: Summary

    def open(self, job: _core.Job | None = None) -> _core.Plan:
        """The library's plan, which does not pickle. Its warnings go to `job`."""
        classes = self.summary.classes
        target = None if classes is None else find_classes(classes)[1]
        return _core.Plan(
            self.summary.message, self.spec.params(classes), target, job or self.spec.job()
        )

    def rows(self, block: Block) -> _core.Examples:
        return self.spec.read(block)[0]

    def set_model(self, estimator: Estimator, model: _core.Model) -> None:
        estimator._set_model(model, self.summary.names, by_name=False)
        estimator._column_labels = self.summary.labels
        if self.summary.classes is not None:
            estimator.classes_ = self.summary.classes


def make_plan(cluster: Cluster, spec: FitSpec, parts: list[Part]) -> Any:
    """The future of the `Plan`, from one reduction over the partitions."""
    blocks, numbers = [part.block for part in parts], [part.number for part in parts]
    summaries = cluster.map(summarize_block, blocks, numbers, spec=spec)
    return cluster.submit(Plan, spec, cluster.reduce(_merge, summaries))


def summarize_block(block: Block, number: int | None, spec: FitSpec) -> Summary:
    with naming_partition(number):
        rows, features, classes = spec.read(block)
        message = _core.summarise_partition(rows, spec.params(), spec.job())
        return Summary(message, features.names, classes, features.labels)


def _merge(summaries: list[Summary]) -> Summary:
    labels = [summary.classes for summary in summaries if summary.classes is not None]
    classes = find_classes(np.concatenate(labels))[0] if labels else None
    message = _core.merge_summaries([summary.message for summary in summaries])
    return Summary(message, summaries[0].names, classes, summaries[0].labels)


def messages(job: _core.Job) -> list[str]:
    """A worker's warnings, for the client to issue."""
    return [message for message, _ in job.warnings]
