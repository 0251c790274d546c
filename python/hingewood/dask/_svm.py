"""Fits linear and landmark SVMs in rounds: the client sends a point, and gets sums back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hingewood import _core
from hingewood._estimator.base import Estimator
from hingewood._inputs.job import issue_warnings, new_job, warn
from hingewood.dask._basis import Sample, choose_basis
from hingewood.dask._blocks import Block
from hingewood.dask._cluster import Cluster, Part
from hingewood.dask._plan import FitSpec, Plan, make_plan

Numbers = NDArray[np.float64]


def fit_svm(cluster: Cluster, estimator: Estimator, spec: FitSpec, parts: list[Part]) -> None:
    job = new_job(estimator.n_jobs)
    with estimator._progress() as progress:
        planned = make_plan(cluster, spec, parts)
        plan: Plan = planned.result()
        opened = plan.open(job)
        blocks, places = [part.block for part in parts], range(len(parts))
        chosen = choose_basis(cluster, planned, parts)
        basis, warnings = chosen.result()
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
