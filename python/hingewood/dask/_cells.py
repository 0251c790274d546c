"""Fits local SVMs: each group of neighbouring cells gets its rows, and is fitted on a worker."""

import math
from operator import getitem

from distributed import as_completed

from hingewood import _core
from hingewood._estimator.base import Estimator
from hingewood._inputs.job import issue_warnings, new_job, warn
from hingewood.dask._basis import Sample, choose_basis
from hingewood.dask._blocks import Block
from hingewood.dask._cluster import Cluster, Part
from hingewood.dask._plan import FitSpec, Plan, make_plan, messages

_GROUPS_PER_WORKER = 2


def fit_cells(cluster: Cluster, estimator: Estimator, spec: FitSpec, parts: list[Part]) -> None:
    job = new_job(estimator.n_jobs)
    workers = max(len(cluster.workers()), 1)
    groups = max(len(parts), _GROUPS_PER_WORKER * workers)
    seconds = (spec.values["time_limit"] or math.inf) * workers / groups
    with estimator._progress() as progress:
        planned = make_plan(cluster, spec, parts)
        plan: Plan = planned.result()
        opened = plan.open(job)
        chosen = choose_basis(cluster, planned, parts)
        shared = {"plan": planned, "basis": chosen, "groups": groups}
        routed = cluster.map(_route, [part.block for part in parts], range(len(parts)), **shared)
        pieces = [cluster.map(getitem, routed, [group] * len(parts)) for group in range(groups)]
        fitted = cluster.map(_fit, pieces, range(groups), seconds=seconds, **shared)
        del routed, pieces
        if progress:
            for count, _ in enumerate(as_completed(fitted), start=1):
                progress(count / groups)
        basis, *results = cluster.client.gather([chosen, *fitted])
        machines = [message for message, _ in results]
        plan.set_model(estimator, _core.join_groups(opened, basis[0], machines, job))
    for message in dict.fromkeys(each for _, warnings in [basis, *results] for each in warnings):
        warn(message, UserWarning)
    issue_warnings(job)


def _route(block: Block, place: int, plan: Plan, basis: Sample, groups: int) -> list[bytes]:
    rows = plan.rows(block)
    return _core.route_partition(plan.open(), rows, place, basis[0], groups, plan.spec.job())


def _fit(
    pieces: list[bytes], group: int, plan: Plan, basis: Sample, groups: int, seconds: float
) -> Sample:
    job = plan.spec.job()
    machines = _core.fit_group(plan.open(), basis[0], pieces, group, groups, seconds, job)
    return machines, messages(job)
