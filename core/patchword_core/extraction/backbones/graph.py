"""Building a transformer's ONNX graph from a checkpoint, in float32 or with int8 products."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from patchword_core.arrays import Floats, Ints
from patchword_core.errors import PatchwordError

HEAD_WIDTH = 64
_EPSILON = 1e-6
# Seven bits: without VNNI, x86 adds pairs of 8-bit products in 16 bits, which would saturate.
_WEIGHT_LEVELS = 63
_FUSED = "com.microsoft"


@dataclass(frozen=True)
class Norm:
    scale: Floats
    shift: Floats


@dataclass(frozen=True)
class Linear:
    """The affine map x @ weight + bias."""

    weight: Floats
    bias: Floats

    def scaled(self, factor: Floats) -> "Linear":
        return Linear(self.weight * factor, self.bias * factor)

    def then(self, other: "Linear") -> "Linear":
        """This map followed by another, as one."""
        return Linear(self.weight @ other.weight, self.bias @ other.weight + other.bias)

    def after(self, norm: Norm) -> "Linear":
        """The same map with an elementwise scale and shift of its input folded in."""
        return Linear(self.weight * norm.scale[:, None], norm.shift @ self.weight + self.bias)


@dataclass(frozen=True)
class Mlp:
    """A block's feed-forward layers. FastGelu is GELU's tanh approximation."""

    norm: Norm
    expand: Linear
    activation: Literal["Gelu", "FastGelu"]
    contract: Linear


@dataclass(frozen=True)
class Block:
    norm: Norm
    query: Linear
    key: Linear
    value: Linear
    out: Linear
    mlp: Mlp


class Graph:
    """An ONNX graph. Its methods add nodes, and return the name of a (1, tokens, width) result."""

    def __init__(self, int8: bool) -> None:
        # Slow to import, and workers, which only run graphs, import this module too.
        import onnx

        self.int8 = int8
        self._onnx = onnx
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def constant(self, values: NDArray[Any]) -> str:
        name = f"c{len(self._constants)}"
        if values.dtype.kind == "f":
            values = values.astype(np.float32, copy=False)
        self._constants.append(self._onnx.numpy_helper.from_array(values, name))
        return name

    def node(self, operator: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        name = f"n{len(self._nodes)}"
        node = self._onnx.helper.make_node(operator, inputs, [name], domain=domain, **attributes)
        self._nodes.append(node)
        return name

    def norm(self, x: str, norm: Norm, epsilon: float = _EPSILON) -> str:
        scale, shift = self.constant(norm.scale), self.constant(norm.shift)
        return self.node("LayerNormalization", x, scale, shift, epsilon=epsilon)

    def reshape(self, x: str, *shape: int) -> str:
        return self.node("Reshape", x, self.constant(np.array(shape, np.int64)))

    def take(self, x: str, tokens: Ints) -> str:
        """The tokens with these numbers, in the shape of `tokens`."""
        return self.node("Gather", x, self.constant(tokens.astype(np.int32)), axis=1)

    def gelu(self, x: str) -> str:
        return self.node("Gelu", x, domain=_FUSED)

    def linear(self, x: str, linear: Linear, exact: bool = False) -> str:
        bias = self.constant(linear.bias)
        if exact or not self.int8:
            return self.node("Add", self.node("MatMul", x, self.constant(linear.weight)), bias)
        steps = np.maximum(np.abs(linear.weight).max(axis=0), 1e-12) / _WEIGHT_LEVELS
        levels = self.constant(np.rint(linear.weight / steps).astype(np.int8))
        return self.node(
            "DynamicQuantizeMatMul", x, levels, self.constant(steps), "", bias, domain=_FUSED
        )

    def attend(
        self,
        query: str,
        key: str,
        value: str,
        width: int,
        bias: str = "",
        head_width: int = HEAD_WIDTH,
    ) -> str:
        """Multi-head attention. `bias` is added to the attention scores."""
        inputs = (query, key, value, "", "", bias) if bias else (query, key, value)
        return self.node(
            "MultiHeadAttention", *inputs, num_heads=width // head_width, domain=_FUSED
        )

    def mlp(self, x: str, mlp: Mlp, spiky: bool = False) -> str:
        (expanded,) = self.normed_linears(x, mlp.norm, mlp.expand)
        hidden = self.node(mlp.activation, expanded, domain=_FUSED)
        contract = self._linear_by_token if spiky and self.int8 else self.linear
        return self.node("Add", x, contract(hidden, mlp.contract))

    def encoder(self, x: str, blocks: Sequence[Block], spiky: Collection[int] = ()) -> str:
        """A stack of blocks. In the `spiky` ones, a few tokens' activations dwarf the rest."""
        for index, block in enumerate(blocks):
            query, key, value = self.normed_linears(
                x, block.norm, block.query, block.key, block.value
            )
            mixed = self.attend(query, key, value, len(block.query.bias))
            x = self.node("Add", x, self.linear(mixed, block.out))
            x = self.mlp(x, block.mlp, index in spiky)
        return x

    def normed_linears(self, x: str, norm: Norm, *linears: Linear) -> list[str]:
        """Linear maps of normalised `x`. The norm's root goes into the weights, to suit int8."""
        root = np.sqrt(np.maximum(np.abs(norm.scale), 1e-3))
        normed = self.norm(x, Norm(norm.scale / root, np.zeros_like(root)))
        return [self.linear(normed, linear.after(Norm(root, norm.shift))) for linear in linears]

    def _linear_by_token(self, x: str, linear: Linear) -> str:
        """A linear map with an int8 scale for each token. `x` is a GELU's output, so above -0.2."""
        span = self.node("Add", self.node("ReduceMax", x, axes=[-1]), self.constant(np.array(0.2)))
        unbiased = Linear(linear.weight, np.zeros_like(linear.bias))
        product = self.node("Mul", self.linear(self.node("Div", x, span), unbiased), span)
        return self.node("Add", product, self.constant(linear.bias))

    def serialize(self, inputs: dict[str, int], *outputs: str) -> bytes:
        """The graph as an ONNX file. `inputs` gives the width of each float input."""
        helper, floats = self._onnx.helper, self._onnx.TensorProto.FLOAT
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [
                helper.make_tensor_value_info(name, floats, [1, f"{name}_count", width])
                for name, width in inputs.items()
            ],
            [helper.make_tensor_value_info(output, floats, None) for output in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        return bytes(model.SerializeToString())


class Checkpoint:
    """Reads layers from a safetensors file, one tensor at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def tensor(self, name: str) -> Floats:
        try:
            with safe_open(self._path, "numpy") as file:
                return np.asarray(file.get_tensor(name), np.float32)
        except (SafetensorError, OSError) as error:
            raise PatchwordError(
                f"Could not read {self._path} ({error}). Delete it and fetch it again."
            ) from error

    def rows(self, name: str, indices: Sequence[int]) -> Floats:
        """Rows of a table that is too large to read for a few of them."""
        with safe_open(self._path, "numpy") as file:
            table = file.get_slice(name)
            return np.concatenate([table[i : i + 1] for i in indices], dtype=np.float32)

    def layers(self, prefix: str) -> list[str]:
        """The names `prefix.0`, `prefix.1` and so on that the file has."""
        with safe_open(self._path, "numpy") as file:
            names = file.keys()
        inside = (name.removeprefix(f"{prefix}.") for name in names if name.startswith(prefix))
        return [f"{prefix}.{n}" for n in sorted({int(name.partition(".")[0]) for name in inside})]

    def norm(self, name: str) -> Norm:
        return Norm(self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias"))

    def linear(self, name: str) -> Linear:
        return Linear(self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias"))

    def patch_embedding(self, name: str, mean: Floats, deviation: Floats) -> Linear:
        """A patch convolution as a map from raw patches, with the channels' scaling folded in."""
        kernel = self.tensor(f"{name}.weight")
        linear = Linear(
            kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel)), self.tensor(f"{name}.bias")
        )
        repeats = len(linear.weight) // 3
        return linear.after(
            Norm(np.tile(1 / (255 * deviation), repeats), np.tile(-mean / deviation, repeats))
        )
