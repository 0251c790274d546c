"""Parquet, Feather and Excel files, which pandas reads."""

import csv
import datetime
import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import narwhals as nw

from hingewood import _core
from hingewood._inputs.frames import Frame
from hingewood._inputs.job import warn

# The reader would doubt whether the point of such a number parts thousands.
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_frame(path: Path, kind: str) -> Frame:
    """A Parquet or Feather file, with its types. A named index is a column."""
    with _pandas_for(path, kind, "pyarrow", extra="parquet") as pandas:
        frame = pandas.read_parquet(path) if kind == "parquet" else pandas.read_feather(path)
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    table: Frame = nw.from_native(frame.reset_index(named) if named else frame, eager_only=True)
    return table


def write_sheet(path: Path, sheet: object, decimal_comma: bool, out: IO[str]) -> None:
    """Writes a sheet as CSV, row for row. It has titles and odd cells as any table of text does."""
    with (
        _pandas_for(path, "a workbook", "python_calamine", extra="excel") as pandas,
        path.open("rb") as file,
        pandas.ExcelFile(file, engine="calamine") as book,
    ):
        names = book.sheet_names
        if sheet is not None and sheet not in names:
            raise _core.ParameterError(f"sheet is {sheet!r}; give one of {names}")
        name = names[0] if sheet is None else sheet
        cells = book.parse(name, header=None, dtype=object, na_filter=False)
    if sheet is None and len(names) > 1:
        warn(f'{path}: read the first of the sheets {names}; `sheet="NAME"` chooses', UserWarning)
    rows = ([_spelled(cell, decimal_comma) for cell in row] for row in cells.to_numpy())
    csv.writer(out, delimiter="\t").writerows(rows)
    out.flush()


def _spelled(cell: object, decimal_comma: bool) -> str:
    if isinstance(cell, float):
        text = f"{cell}0" if _LIKE_THOUSANDS.fullmatch(str(cell)) else str(cell)
        return text.replace(".", ",") if decimal_comma else text
    is_day = isinstance(cell, datetime.datetime) and cell.time() == datetime.time()
    return str(cell).removesuffix(" 00:00:00") if is_day else str(cell)


@contextmanager
def _pandas_for(path: Path, kind: str, engine: str, extra: str) -> Iterator[Any]:
    try:
        pandas = import_module("pandas")
        import_module(engine)
    except ImportError as error:
        raise ImportError(f"{path} needs {error.name}: pip install 'hingewood[{extra}]'") from error
    try:
        yield pandas
    except (_core.Error, MemoryError):
        raise
    except Exception as error:  # The libraries share no class of errors.
        raise _core.Error(
            f"{path} cannot be read as {kind} ({error}); unpack it, or save it again"
        ) from error
