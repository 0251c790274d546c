"""Collects the nodes and constants of a graph, under names that no column has."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import TensorProto, helper, numpy_helper

from hingewood._core import ParameterError

BOOL, DOUBLE, STRING = TensorProto.BOOL, TensorProto.DOUBLE, TensorProto.STRING
INT32, INT64 = TensorProto.INT32, TensorProto.INT64
ML_DOMAIN = "ai.onnx.ml"
OPSETS = {"": 18, ML_DOMAIN: 2}
IR_VERSION = 8
MOST_BYTES = 2**31 - 1

# The name of a tensor, or a constant.
Operand = str | float | Sequence[int] | NDArray[Any]


def require_room(size: int) -> None:
    if size > MOST_BYTES:
        raise ParameterError(
            f"the model needs at least {size:,} bytes as ONNX, whose files end at 2 GB; "
            "export it as c, or train a smaller one"
        )


def _is_nearly(operand: Operand, number: float) -> bool:
    if isinstance(operand, str) or np.size(operand) != 1:
        return False
    return bool(0 < abs(np.ravel(operand)[0] - number) < 1e-6)


class Graph:
    def __init__(self, column_names: Iterable[str]) -> None:
        self._taken = set(column_names)
        self._numbers = itertools.count()
        self._model = helper.make_model(
            helper.make_graph([], "hingewood", [], []),
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid(*entry) for entry in OPSETS.items()],
            producer_name="hingewood",
        )
        self._scope: onnx.GraphProto = self._model.graph
        self._size = 0
        self._caught: dict[str, str] | None = None

    @contextmanager
    def catching_outputs(self) -> Iterator[dict[str, str]]:
        """Gives the tensors by name, in place of making them outputs."""
        outer, self._caught = self._caught, {}
        yield self._caught
        self._caught = outer

    def input(self, name: str, kind: int, width: int, about: str) -> str:
        self._taken.add(name)
        self._scope.input.append(helper.make_tensor_value_info(name, kind, ["rows", width], about))
        return name

    def output(self, name: str, tensor: str, kind: int = DOUBLE, width: int | None = None) -> None:
        """Flat unless it has a width. A column keeps its name, so the output gives way."""
        if self._caught is not None:
            self._caught[name] = tensor
            return
        name = self._unused(name)
        shape = [] if width is None else [width]
        shaped = self.constant([-1, *shape], np.int64)
        self._scope.node.append(helper.make_node("Reshape", [tensor, shaped], [name]))
        self._scope.output.append(helper.make_tensor_value_info(name, kind, ["rows", *shape]))

    def constant(self, values: ArrayLike, dtype: DTypeLike | None = None) -> str:
        array = np.asarray(values, dtype)
        self._size += array.nbytes
        require_room(self._size)
        name = self._fresh("constant")
        self._model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        """Adds a node and names its result. A float is a double, and an int an int64."""
        # ONNX Runtime drops a lone term that is 0, or a factor that is 1, once rounded to a float.
        if operator in ("Add", "Sub") and _is_nearly(operands[1], 0):
            sign = 1 if operator == "Add" else -1
            return self("Sum", operands[0], np.multiply(operands[1], sign))
        if operator in ("Mul", "Div") and _is_nearly(operands[1], 1):
            return self("Neg", self(operator, operands[0], np.negative(operands[1])))
        inputs = [item if isinstance(item, str) else self.constant(item) for item in operands]
        name = self._fresh(operator)
        self._scope.node.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def matches(self, texts: str, pattern: str) -> str:
        """Only a graph that needs this operator asks for the later opset that has it."""
        self._model.opset_import[0].version, self._model.ir_version = 20, 9
        return self("RegexFullMatch", texts, pattern=pattern)

    def row_count(self, rows: str) -> str:
        return self("Shape", rows, end=1)

    def zeros(self, rows: str, width: int) -> str:
        """`width` doubles for each of `rows`."""
        return self("Expand", 0.0, self("Concat", self.row_count(rows), [width], axis=0))

    def any(self, flags: str) -> str:
        count = self("ReduceSum", self("Cast", flags, to=INT64), keepdims=0)
        return self("Greater", count, 0)

    def refuse(self, tensor: str, flags: str, reason: str) -> str:
        """`tensor`, unless a flag is set.

        ONNX has no assertion, but an index out of range is an error that quotes the node's name.
        """
        index = self("Cast", self.any(flags), to=INT64)
        return self("Gather", self("Unsqueeze", tensor, [0]), index, name=self._unused(reason))

    def require_finite(self, tensor: str, reason: str) -> str:
        return self.refuse(tensor, self("Not", self("Less", self("Abs", tensor), np.inf)), reason)

    def repeat(self, times: int, start: str, kind: int, step: Callable[[str, str], str]) -> str:
        """Replaces `start` by `step(iteration, state)`, so many times."""
        iteration, state = self._fresh("turn"), self._fresh("state")
        body = self._body(iteration, {state: kind}, lambda: step(iteration, state), kind)
        return self("Loop", times, np.array(True), start, body=body)

    def columns(self, count: int, column: Callable[[str], str]) -> str:
        """The matrix whose columns are the vectors `column(iteration)`."""
        iteration = self._fresh("turn")
        body = self._body(iteration, {}, lambda: column(iteration), DOUBLE)
        return self("Transpose", self("Loop", count, np.array(True), body=body), perm=[1, 0])

    def serialize(self) -> bytes:
        # Protobuf cannot even measure a message beyond its limit, so measure the parts.
        graph = self._model.graph
        parts = [*graph.initializer, *graph.node, *graph.input, *graph.output]
        require_room(sum(part.ByteSize() + 8 for part in parts) + 1024)
        return bytes(self._model.SerializeToString())

    def _body(
        self, iteration: str, state: dict[str, int], result: Callable[[], str], kind: int
    ) -> onnx.GraphProto:
        def declared(kinds: dict[str, int]) -> list[onnx.ValueInfoProto]:
            return [helper.make_tensor_value_info(*entry, None) for entry in kinds.items()]

        condition = self._fresh("going")
        outer = self._scope
        body = self._scope = helper.make_graph([], self._fresh("body"), [], [])
        body.input.append(helper.make_tensor_value_info(iteration, INT64, []))
        body.input.append(helper.make_tensor_value_info(condition, BOOL, []))
        body.input.extend(declared(state))
        body.output.extend(declared({self("Identity", condition): BOOL, result(): kind}))
        self._scope = outer
        return body

    def _fresh(self, stem: str) -> str:
        return self._unused(f"{stem}_{next(self._numbers)}")

    def _unused(self, name: str) -> str:
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name
