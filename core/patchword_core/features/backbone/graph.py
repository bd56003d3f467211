"""Builds the ONNX graph of a pre-norm transformer encoder, in float32 or with int8 products."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from patchword_core.arrays import Floats

HEAD_WIDTH = 64
_EPSILON = 1e-6
# Seven bits: without VNNI, x86 adds pairs of 8-bit products in 16 bits, which would saturate.
_WEIGHT_LEVELS = 63
_FUSED = "com.microsoft"

Activation = Literal["Gelu", "FastGelu"]


@dataclass(frozen=True)
class Norm:
    scale: Floats
    shift: Floats


@dataclass(frozen=True)
class Linear:
    """x @ weight + bias."""

    weight: Floats
    bias: Floats

    def scaled(self, factor: Floats) -> "Linear":
        return Linear(self.weight * factor, self.bias * factor)

    def after(self, norm: Norm) -> "Linear":
        """The same map with an elementwise scale and shift of its input folded in."""
        return Linear(self.weight * norm.scale[:, None], norm.shift @ self.weight + self.bias)


@dataclass(frozen=True)
class Block:
    attention_norm: Norm
    query: Linear
    key: Linear
    value: Linear
    attention_out: Linear
    mlp_norm: Norm
    expand: Linear
    contract: Linear


class Graph:
    """Each method adds nodes and returns the name of their result, shaped (1, tokens, width)."""

    def __init__(self, int8: bool) -> None:
        self._int8 = int8
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []

    def constant(self, values: NDArray[Any]) -> str:
        name = f"c{len(self._constants)}"
        if values.dtype.kind == "f":
            values = values.astype(np.float32, copy=False)
        self._constants.append(numpy_helper.from_array(values, name))
        return name

    def node(self, operator: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        name = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], domain=domain, **attributes))
        return name

    def norm(self, x: str, norm: Norm) -> str:
        scale, shift = self.constant(norm.scale), self.constant(norm.shift)
        return self.node("LayerNormalization", x, scale, shift, epsilon=_EPSILON)

    def linear(self, x: str, linear: Linear, exact: bool = False) -> str:
        bias = self.constant(linear.bias)
        if exact or not self._int8:
            return self.node("Add", self.node("MatMul", x, self.constant(linear.weight)), bias)
        steps = np.maximum(np.abs(linear.weight).max(axis=0), 1e-12) / _WEIGHT_LEVELS
        levels = self.constant(np.rint(linear.weight / steps).astype(np.int8))
        return self.node(
            "DynamicQuantizeMatMul", x, levels, self.constant(steps), "", bias, domain=_FUSED
        )

    def attend(self, query: str, key: str, value: str, width: int) -> str:
        heads = width // HEAD_WIDTH
        return self.node("MultiHeadAttention", query, key, value, num_heads=heads, domain=_FUSED)

    def mlp(self, x: str, norm: Norm, expand: Linear, contract: Linear, gelu: Activation) -> str:
        hidden = self.node(gelu, self.linear(self.norm(x, norm), expand), domain=_FUSED)
        return self.node("Add", x, self.linear(hidden, contract))

    def encoder(self, x: str, blocks: Sequence[Block], gelu: Activation) -> str:
        for block in blocks:
            normed = self.norm(x, block.attention_norm)
            parts = [self.linear(normed, part) for part in (block.query, block.key, block.value)]
            mixed = self.attend(*parts, width=len(block.query.bias))
            x = self.node("Add", x, self.linear(mixed, block.attention_out))
            x = self.mlp(x, block.mlp_norm, block.expand, block.contract, gelu)
        return x

    def serialize(self, inputs: dict[str, int], output: str) -> bytes:
        """`inputs` gives the width of each float input."""
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, f"{name}_count", width])
                for name, width in inputs.items()
            ],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        return bytes(model.SerializeToString())
