"""Chooses what every partition of an SVM shares: the kernel, and the cells or landmarks."""

from typing import Any

from hingewood import _core
from hingewood.dask._blocks import Block
from hingewood.dask._cluster import Cluster, Part, naming_partition
from hingewood.dask._plan import Plan, messages

# The library's message, and the warnings that came with it.
Sample = tuple[bytes, list[str]]


def choose_basis(cluster: Cluster, planned: Any, parts: list[Part]) -> Any:
    """The future of a `Sample`."""
    blocks, numbers = [part.block for part in parts], [part.number for part in parts]
    samples = cluster.map(_sample, blocks, range(len(parts)), numbers, plan=planned)
    return cluster.submit(_basis, cluster.reduce(_merge, samples, plan=planned), planned)


def _sample(block: Block, place: int, number: int, plan: Plan) -> Sample:
    job = plan.spec.job()
    with naming_partition(number):
        return _core.sample_partition(plan.open(), plan.rows(block), place, job), messages(job)


def _merge(samples: list[Sample], plan: Plan) -> Sample:
    merged = _core.merge_samples(plan.open(), [message for message, _ in samples])
    return merged, [warning for _, warnings in samples for warning in warnings]


def _basis(sample: Sample, plan: Plan) -> Sample:
    return _core.choose_basis(plan.open(), sample[0], plan.spec.job()), sample[1]
