"""A small way to write an ONNX graph as ordinary expressions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, partialmethod
from typing import Any

import numpy as np
from onnx import ModelProto, helper, numpy_helper

_OPSETS = {"": 18, "ai.onnx.ml": 3}
_ML = {"LabelEncoder", "TreeEnsembleRegressor"}


def _tensor_type(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


@dataclass(frozen=True)
class Value:
    """A tensor in a graph. Arithmetic adds nodes; a plain operand takes the element type of the tensor."""

    graph: "Graph"
    name: str
    dtype: Any

    def _apply(self, operator: str, other: Any, flipped: bool = False, dtype: Any = None) -> "Value":
        other = other if isinstance(other, Value) else np.asarray(other, self.dtype)
        return self.graph.node(operator, *((other, self) if flipped else (self, other)), dtype=dtype or self.dtype)

    __add__ = partialmethod(_apply, "Add")
    __sub__ = partialmethod(_apply, "Sub")
    __rsub__ = partialmethod(_apply, "Sub", flipped=True)
    __mul__ = partialmethod(_apply, "Mul")
    __truediv__ = partialmethod(_apply, "Div")
    __matmul__ = partialmethod(_apply, "MatMul")
    __gt__ = partialmethod(_apply, "Greater", dtype=bool)
    __ge__ = partialmethod(_apply, "GreaterOrEqual", dtype=bool)
    at_least = partialmethod(_apply, "Max")
    at_most = partialmethod(_apply, "Min")

    def cast(self, dtype: Any) -> "Value":
        return self.graph.node("Cast", self, to=_tensor_type(dtype), dtype=dtype)

    def take(self, indices: Any, axis: int = 1) -> "Value":
        return self.graph.Gather(self, indices, axis=axis)

    def sum(self, axis: int, keep: bool = False) -> "Value":
        return self.graph.ReduceSum(self, [axis], keepdims=int(keep))

    def where(self, condition: "Value | np.ndarray", other: Any) -> "Value":
        """This where the condition holds, and `other` elsewhere."""
        other = other if isinstance(other, Value) else np.asarray(other, self.dtype)
        return self.graph.node("Where", condition, self, other, dtype=self.dtype)


class Graph:
    """`graph.Relu(x)` adds that operator. Its result has the first input's element type, unless `dtype` is given."""

    def __init__(self) -> None:
        self._nodes, self._constants, self._inputs, self._outputs = [], [], [], []

    def __getattr__(self, operator: str) -> Callable[..., Value]:
        return partial(self.node, operator)

    def input(self, name: str, dtype: Any) -> Value:
        self._inputs.append(helper.make_tensor_value_info(name, _tensor_type(dtype), ["rows"]))
        return Value(self, name, dtype)

    def output(self, name: str, value: Value, *width: int) -> None:
        # Inputs and outputs share one set of names, and a feature may be called `score`.
        while any(name == taken.name for taken in self._inputs):
            name += "_"
        self._nodes.append(helper.make_node("Identity", [value.name], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, _tensor_type(value.dtype), ["rows", *width]))

    def constant(self, value: Any) -> Value:
        array, name = np.asarray(value), f"/constant/{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return Value(self, name, array.dtype)

    def node(self, operator: str, *inputs: Any, dtype: Any = None, **attributes: Any) -> Value:
        values = [value if isinstance(value, Value) else self.constant(value) for value in inputs]
        name, domain = f"/{operator}/{len(self._nodes)}", "ai.onnx.ml" if operator in _ML else ""
        self._nodes.append(helper.make_node(operator, [v.name for v in values], [name], domain=domain, **attributes))
        return Value(self, name, dtype or values[0].dtype)

    def model(self, name: str, metadata: dict[str, str]) -> ModelProto:
        graph = helper.make_graph(self._nodes, name, self._inputs, self._outputs, self._constants)
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        model = helper.make_model_gen_version(graph, opset_imports=opsets, producer_name="rarewatch")
        helper.set_model_props(model, metadata)
        return model
