"""Turns a model's JSON description into an ONNX graph that computes in doubles."""

from importlib.util import find_spec
from typing import Any


def to_onnx(description: dict[str, Any]) -> bytes:
    """The serialised ModelProto."""
    if find_spec("onnx") is None:
        raise ImportError("ONNX export needs the onnx package; run pip install 'hingewood[onnx]'")
    from hingewood._onnx.model import build_model

    return build_model(description)
