"""Fits linear and landmark SVMs in rounds: the client sends a point, and gets sums back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingewood import _core
from hingewood._estimator.base import Estimator
from hingewood._inputs.job import issue_warnings, new_job, warn
from hingewood.dask._blocks import Block
from hingewood.dask._cluster import Cluster, Part, naming_partition
from hingewood.dask._plan import FitSpec, Plan, make_plan, messages

Numbers = NDArray[np.float64]
# The library's message, and the warnings that came with it.
Sample = tuple[bytes, list[str]]


def fit_svm(cluster: Cluster, estimator: Estimator, spec: FitSpec, parts: list[Part]) -> None:
    job = new_job(estimator.n_jobs)
    with estimator._progress() as progress:
        planned = make_plan(cluster, spec, parts)
        plan: Plan = planned.result()
        opened = plan.open(job)
        blocks, places = [part.block for part in parts], range(len(parts))
        numbers = [part.number for part in parts]
        samples = cluster.map(_sample, blocks, places, numbers, plan=planned)
        chosen = cluster.submit(_basis, cluster.reduce(_merge, samples, plan=planned), planned)
        basis, warnings = chosen.result()
        del samples
        rounds = _core.SvmRounds(opened, basis, estimator._warm_start_model(), job)
        share = min(1, max(1, len(cluster.workers())) / len(parts))
        prepared = cluster.map(SvmBlock, blocks, places, plan=planned, basis=chosen, share=share)
        while not rounds.is_done:
            sums = cluster.map(SvmBlock.evaluate, prepared, point=rounds.question())
            rounds.tell(np.require(cluster.reduce(_add, sums).result(), None, ["C", "A"]), job)
            if progress:
                progress(rounds.progress)
        plan.set_model(estimator, rounds.finish(job))
    for message in warnings:
        warn(message, UserWarning)
    issue_warnings(job)


def _sample(block: Block, place: int, number: int, plan: Plan) -> Sample:
    job = plan.spec.job()
    with naming_partition(number):
        return _core.sample_partition(plan.open(), plan.rows(block), place, job), messages(job)


def _merge(samples: list[Sample], plan: Plan) -> Sample:
    merged = _core.merge_samples(plan.open(), [message for message, _ in samples])
    return merged, [warning for _, warnings in samples for warning in warnings]


def _basis(sample: Sample, plan: Plan) -> Sample:
    return _core.choose_basis(plan.open(), sample[0], plan.spec.job()), sample[1]


@dataclass(eq=False, repr=False)
class SvmBlock:
    """A block that is imputed, scaled and encoded on first use, and again if Dask moves it."""

    block: Block
    place: int
    plan: Plan
    basis: Sample
    share: float
    rows: _core.SvmPartition | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"rows": None}

    def __sizeof__(self) -> int:
        return self.block.__sizeof__()

    def evaluate(self, point: Numbers) -> Numbers:
        plan, job = self.plan, self.plan.spec.job()
        if self.rows is None:
            rows = plan.rows(self.block)
            self.rows = _core.SvmPartition(
                plan.open(), rows, self.place, self.basis[0], self.share, job
            )
        return self.rows.answer(np.require(point, None, ["C", "A"]), job)


def _add(sums: list[Numbers]) -> Numbers:
    return sum(sums[1:], sums[0])
