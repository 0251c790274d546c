"""Places tasks on the cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from hingewood import _core
from hingewood.dask._blocks import Block

_FAN_IN = 8
# A worker holds its own partitions, all the others, their join, and the learner's two copies.
_COPIES_OF_WHOLE = 5


class Part(NamedTuple):
    """A partition that has rows."""

    number: int
    block: Any  # The future of a `Block`.
    rows: int
    weighted_rows: int
    bytes: int


class Cluster:
    """Nothing is scattered, so the scheduler can recompute whatever a lost worker held."""

    def __init__(self, client: Any) -> None:
        self.client = client

    def submit(self, function: Callable[..., Any], *arguments: Any, near: str | None = None) -> Any:
        place = {"workers": [near], "allow_other_workers": True} if near else {}
        return self.client.submit(function, *arguments, pure=False, **place)

    def map(self, function: Callable[..., Any], *lists: Sequence[Any], **shared: Any) -> list[Any]:
        return list(self.client.map(function, *lists, pure=False, **shared))

    def reduce(self, merge: Callable[..., Any], futures: list[Any], **shared: Any) -> Any:
        """Merges lists of neighbours, in an order that depends only on how many there are."""
        while len(futures) > 1:
            groups = [futures[first : first + _FAN_IN] for first in range(0, len(futures), _FAN_IN)]
            futures = self.map(merge, groups, **shared)
        return futures[0]

    def parts(self, blocks: list[Any]) -> list[Part]:
        sizes = self.client.gather(self.map(_sizes, blocks))
        parts = [Part(number, block, *sizes[number]) for number, block in enumerate(blocks)]
        if not any(part.rows for part in parts):
            raise _core.Error("the data has no rows; give at least two")
        return [part for part in parts if part.rows]

    def workers(self) -> dict[str, Any]:
        return dict(self.client.scheduler_info(n_workers=-1)["workers"])

    def fits_each_worker(self, parts: list[Part]) -> bool:
        needed = _COPIES_OF_WHOLE * sum(part.bytes for part in parts)
        limits = [worker["memory_limit"] for worker in self.workers().values()]
        return all(needed <= limit for limit in limits if limit)


def _sizes(block: Block) -> tuple[int, int, int]:
    weighted = len(block) if block.weights is None else int((block.weights != 0).sum())
    return len(block), weighted, block.__sizeof__()


@contextmanager
def naming_partition(number: int | None) -> Iterator[None]:
    """The library counts rows from the start of what it was given."""
    try:
        yield
    except _core.Error as error:
        if number is None or isinstance(error, _core.ParameterError):
            raise
        raise _core.Error(f"partition {number}: {error}") from None
