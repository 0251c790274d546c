"""Which columns have moved since training."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from hingewood import _core
from hingewood._display import Figure, figure_of, frame_of, notebook_view


class ColumnDrift(NamedTuple):
    name: str
    moved: bool
    psi: float  # The population stability index.
    values: str  # Those whose share rose most, with that share then and now.
    training_share: float
    share: float


@dataclass(frozen=True, repr=False)
class Drift:
    """Each column against its histogram in training, from the one that moved most."""

    rows: int
    columns: list[ColumnDrift]

    @property
    def moved(self) -> list[str]:
        """The columns whose `psi` is 0.1 or more, and more than chance gives on so many rows."""
        return [column.name for column in self.columns if column.moved]

    def to_frame(self) -> Any:
        """A pandas frame with a row for each column."""
        return frame_of(self.columns)

    def plot(self) -> Figure:
        """Each column's population stability index."""
        names, _, indices, *_ = zip(*self.columns, strict=True)
        caption = "From 0.1 on, and on enough rows, a column has moved since training."
        return figure_of(
            _core.bar_figure("Drift", caption, "Population stability index", names, indices, [])
        )

    def _repr_html_(self) -> str:
        return notebook_view(self)

    def __repr__(self) -> str:
        lines = [f"In {self.rows:,} rows, {len(self.moved)} of {len(self.columns)} columns moved"]
        lines += [
            f"  {name}: {values} went from {then:.1%} to {now:.1%} of the rows (PSI {psi:.3f})"
            for name, moved, psi, values, then, now in self.columns
            if moved
        ]
        return "\n".join(lines)
