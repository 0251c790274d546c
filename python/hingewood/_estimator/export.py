"""A fitted estimator as a model file, or in formats that run without Hingewood."""

import json
from collections.abc import Callable
from importlib.util import find_spec
from numbers import Integral
from os import PathLike
from typing import Literal, overload

from hingewood import _core
from hingewood._inputs.job import issue_warnings, new_job
from hingewood._inputs.params import require_switch

TextFormat = Literal["json", "dot", "sql", "c", "libsvm"]
Path = str | PathLike[str] | None


class Exporter:
    _model: _core.Model
    _require_fit: Callable[[], None]

    def _require_standalone(self) -> None:
        """Raises unless the library's model predicts without this object."""
        self._require_fit()

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model file that `hingewood.load` and the `hingewood` command read."""
        self._require_standalone()
        self._model.save(path, new_job())

    @overload
    def export(
        self, format: Literal["onnx"], path: Path = None, *, tree: int | None = None
    ) -> bytes: ...
    @overload
    def export(
        self,
        format: TextFormat,
        path: Path = None,
        *,
        name: str | None = None,
        tree: int | None = None,
        proba: bool = False,
    ) -> str: ...
    def export(
        self,
        format: str,
        path: Path = None,
        *,
        name: str | None = None,
        tree: int | None = None,
        proba: bool = False,
    ) -> str | bytes:
        """The model as "json", "dot", "sql", "c" or "libsvm" text, or as the bytes of "onnx".

        It is also written to `path`, if that is given. `name` starts the identifiers of a C
        header, and `tree` chooses one tree of a forest. With `proba`, SQL gives each class's
        probability. A format that cannot hold the model raises `ParameterError`.
        """
        self._require_standalone()
        if not isinstance(format, str) or not isinstance(name, str | None):
            raise _core.ParameterError(
                "format and name must be text, as in export('c', name='iris')"
            )
        if tree is not None and not (isinstance(tree, Integral) and 0 <= tree < 2**63):
            raise _core.ParameterError(f"tree is {tree!r}; it must be a whole number from 0")
        require_switch("proba", proba)
        job = new_job()
        content: str | bytes
        content = self._model.export(
            "json" if format == "onnx" else format, name, tree, bool(proba), job
        )
        if format == "onnx":
            if find_spec("onnx") is None:
                raise ImportError(
                    "ONNX export needs the onnx package; run pip install 'hingewood[onnx]'"
                )
            from hingewood._onnx.model import build_model

            content = build_model(json.loads(content))
        issue_warnings(job)
        if path is not None:
            _core.write_file(path, content.encode() if isinstance(content, str) else content, job)
        return content
