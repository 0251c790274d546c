"""How results show themselves: as a figure, in a notebook, and as a frame."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from importlib import import_module
from importlib.util import find_spec
from os import PathLike
from typing import Any

from hingewood import _core
from hingewood._inputs.job import new_job

_MOST_LISTED = 20


@dataclass(frozen=True)
class Figure:
    """One picture. A notebook shows it."""

    title: str
    caption: str
    svg: str = field(repr=False)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it as an SVG file."""
        _core.write_file(path, self.svg.encode(), new_job())

    def _repr_svg_(self) -> str:
        return self.svg


def figure_of(parts: tuple[str, str, str, str]) -> Figure:
    return Figure(*parts[1:])


def notebook_view(result: Any) -> str:
    """Its text beside its figure."""
    figure = result.plot()
    return (
        '<div style="display:flex;flex-wrap:wrap;gap:24px;align-items:flex-start">'
        f'<pre style="max-width:100%;overflow-x:auto">{escape(repr(result))}</pre>'
        f'<figure style="margin:0;max-width:400px"><b>{escape(figure.title)}</b>{figure.svg}'
        f"<figcaption>{escape(figure.caption)}</figcaption></figure></div>"
    )


def listing(header: Sequence[str], rows: Sequence[Sequence[str]], left: int = 1) -> str:
    """Lines up the first rows. So many columns are set to the left."""
    more = len(rows) - _MOST_LISTED
    text = _core.align([header, *rows[:_MOST_LISTED]], left)
    return f"{text}and {more:,} more; to_frame() lists them all" if more > 0 else text.rstrip()


def frame_of(*arguments: Any, **options: Any) -> Any:
    if find_spec("pandas") is None:
        raise ImportError("to_frame needs pandas; run pip install pandas")
    return import_module("pandas").DataFrame(*arguments, **options)
