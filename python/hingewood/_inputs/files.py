"""A data file with the reader's settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

from hingewood import _core
from hingewood._inputs.job import issue_warnings, new_job
from hingewood._limits import limits

# Whether each setting takes a list.
READ_SETTINGS = _core.read_settings()


@dataclass(frozen=True)
class DataFile:
    path: str | PathLike[str]
    settings: Mapping[str, Any]
    labelled: bool = False  # Whether the model's target is read too.

    def read(self, options: _core.ReadOptions, n_jobs: int | None) -> _core.Table:
        """The whole file, read with the settings added to `options`."""
        for name, value in self.settings.items():
            if name != "limits" and value is not None:
                listed = READ_SETTINGS[name] and isinstance(value, list | tuple | set)
                for each in value if listed else [value]:
                    options.set(name, _as_text(each))
        with limits(**limit_sizes(self.settings.get("limits"))):
            job = new_job(n_jobs)
        table = _core.read_table(self.path, options, job)
        issue_warnings(job)
        return table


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
