"""A data file with the reader's settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from hingewood import _core
from hingewood._inputs import frames, other_formats
from hingewood._inputs.job import issue_warnings, new_job
from hingewood._limits import limits

# Whether each setting takes a list. Only Python reads workbooks, which have sheets.
READ_SETTINGS = _core.read_settings() | {"sheet": False}
_FOR_TEXT_ALONE = {"data_format", "encoding", "separator"}


@dataclass(frozen=True)
class DataFile:
    path: str | PathLike[str]
    settings: Mapping[str, Any]
    labelled: bool = False  # Whether the model's target is read too.

    def read(self, options: _core.ReadOptions, n_jobs: int | None) -> _core.Table | frames.Frame:
        """The whole file, with the settings added to `options`. One with types gives a frame."""
        path = Path(self.path)
        given = {name: value for name, value in self.settings.items() if value is not None}
        sizes, sheet = limit_sizes(given.pop("limits", None)), given.pop("sheet", None)
        for name, value in given.items():
            listed = READ_SETTINGS[name] and isinstance(value, list | tuple | set)
            for each in value if listed else [value]:
                options.set(name, _as_text(each))
        with limits(**sizes):
            job = new_job(n_jobs)
        is_data_set = path.is_dir() and any(path.rglob("*.parquet"))
        found = "parquet" if is_data_set else _core.read_table(self.path, options, job)
        if sheet is not None and found != "excel":
            raise _core.ParameterError(f"sheet is for workbooks, and {path} is none; leave it out")
        if found == "excel":
            self._refuse(given.keys() & _FOR_TEXT_ALONE, "a workbook", options)
            options.name = str(path)
            options.set("separator", "tab")
            options.set("encoding", "utf-8")
            with NamedTemporaryFile("w", encoding="utf-8", newline="") as text:
                other_formats.write_sheet(path, sheet, given.get("decimal") == "comma", text)
                found = _core.read_table(text.name, options, job)
        issue_warnings(job)
        if isinstance(found, _core.Table):
            return found
        self._refuse(set(given), f"{found.title()}, whose columns have types", options)
        return other_formats.read_frame(path, found)

    def _refuse(self, names: set[str], kind: str, options: _core.ReadOptions) -> None:
        if Path(options.labels).name:
            names.add("labels")
        if names:
            raise _core.ParameterError(
                f"{min(names)} does not apply to {self.path}, which is {kind}; leave it out"
            )


def with_settings(X: Any, settings: Mapping[str, Any]) -> Any:
    """A `DataFile` if there are any settings, which only a path can take, and else `X`."""
    if not settings:
        return X
    for name in settings:
        if name not in READ_SETTINGS and name != "limits":
            known = ", ".join(READ_SETTINGS)
            raise _core.ParameterError(
                f"{name} is not a setting of the reader; it has {known} and limits"
            )
    if not isinstance(X, str | PathLike):
        raise _core.ParameterError(
            f"{next(iter(settings))} is for reading a file, not a {type(X).__name__}; leave it out"
        )
    return DataFile(X, settings)


def limit_sizes(sizes: object) -> Mapping[str, int]:
    """The value of a `limits` argument."""
    if sizes is not None and not isinstance(sizes, Mapping):
        raise _core.ParameterError(f"limits is {sizes!r}; give a dict such as {{'classes': 20000}}")
    return sizes or {}


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
