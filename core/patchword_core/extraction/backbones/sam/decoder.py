"""The graph of SAM's mask decoder, in which the prompts and the photo attend to each other."""

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.extraction.backbones.graph import Checkpoint, Graph, Linear
from patchword_core.extraction.backbones.sam.layout import (
    GRID_SIDE,
    convolution,
    token_places,
    transposed_convolution,
)
from patchword_core.extraction.backbones.weights import Weights

MASKS = 4
_HEADS = 8
_EPSILON = 1e-5
_TRANSFORMER = "mask_decoder.transformer"


def position_codes(places: Floats, frequencies: Floats) -> Floats:
    """Fourier features of (x, y) pairs, which run from 0 to 1 across the photo."""
    angles = 2 * np.pi * (2 * places - 1) @ frequencies
    return np.concatenate([np.sin(angles), np.cos(angles)], axis=-1)


def build(weights: Weights, int8: bool) -> bytes:
    """The decoder's graph, which gives four masks' logits, (4, 256²), and each one's expected IoU.

    Takes the encoder's `coarse`, `middle` and `fine` tokens, the embedded `prompts`, and the
    logits of an `earlier` mask, (128², 4), which count where `refining` is 1.
    """
    return _Decoder(Checkpoint(weights.tensors), Graph(int8)).serialize()


class _Decoder:
    """Builds the graph. `tokens` are the few queries, kept in float32, and `photo` the grid's."""

    def __init__(self, file: Checkpoint, graph: Graph) -> None:
        self._file, self._graph = file, graph
        rows, columns = np.divmod(token_places(GRID_SIDE), GRID_SIDE)
        self._positions = position_codes(
            (np.column_stack([columns, rows]) + 0.5) / GRID_SIDE,
            file.tensor("shared_image_embedding.positional_embedding"),
        )
        names = ("obj_score_token", "iou_token", "mask_tokens")
        learned = np.concatenate([file.tensor(f"mask_decoder.{name}.weight") for name in names])
        self._width = learned.shape[1]
        self._asked = graph.node("Concat", graph.constant(learned[None]), "prompts", axis=1)

    def serialize(self) -> bytes:
        graph, width = self._graph, self._width
        tokens, photo = self._asked, self._add("coarse", self._earlier_mask())
        for number, layer in enumerate(self._file.layers(f"{_TRANSFORMER}.layers")):
            tokens, photo = self._layer(layer, tokens, photo, first=number == 0)
        tokens = self._read_photo(f"{_TRANSFORMER}.final_attn_token_to_image", tokens, photo)
        tokens = self._norm(tokens, f"{_TRANSFORMER}.layer_norm_final_attn")
        kernels = [
            self._head(f"output_hypernetworks_mlps.{mask}", tokens, 2 + mask)
            for mask in range(MASKS)
        ]
        logits = graph.node(
            "Gemm",
            graph.reshape(graph.node("Concat", *kernels, axis=1), MASKS, -1),
            graph.reshape(self._enlarged(photo), -1, width // 8),
            transB=1,
        )
        quality = graph.node("Sigmoid", self._head("iou_prediction_head", tokens, 1))
        inputs = {"coarse": width, "middle": width // 4, "fine": width // 8, "prompts": width}
        return graph.serialize(inputs | {"earlier": 4, "refining": 1}, logits, quality)

    def _earlier_mask(self) -> str:
        graph, file, name = self._graph, self._file, "prompt_encoder.mask_embed"
        x = "earlier"
        for step in (1, 2):
            linear = convolution(file, f"{name}.conv{step}")
            x = graph.linear(graph.reshape(x, 1, -1, len(linear.weight)), linear, exact=True)
            x = graph.gelu(graph.norm(x, file.norm(f"{name}.layer_norm{step}")))
        last = convolution(file, f"{name}.conv3")
        without = file.tensor("prompt_encoder.no_mask_embed.weight")[0]
        x = graph.node("MatMul", graph.node("Mul", x, "refining"), graph.constant(last.weight))
        bias = graph.linear("refining", Linear((last.bias - without)[None], without), exact=True)
        return self._add(x, bias)

    def _layer(self, layer: str, tokens: str, photo: str, first: bool) -> tuple[str, str]:
        name = f"{layer}.self_attn"
        placed = tokens if first else self._add(tokens, self._asked)
        query, key = (self._linear(placed, f"{name}.{part}_proj") for part in "qk")
        mixed = self._attend(query, key, self._linear(tokens, f"{name}.v_proj"), self._width)
        mixed = self._linear(mixed, f"{name}.o_proj")
        tokens = self._norm(mixed if first else self._add(tokens, mixed), f"{layer}.layer_norm1")
        tokens = self._read_photo(f"{layer}.cross_attn_token_to_image", tokens, photo)
        tokens = self._norm(tokens, f"{layer}.layer_norm2")
        mixed = self._mlp(tokens, f"{layer}.mlp.proj_in", f"{layer}.mlp.proj_out")
        tokens = self._norm(self._add(tokens, mixed), f"{layer}.layer_norm3")
        photo = self._read_tokens(f"{layer}.cross_attn_image_to_token", tokens, photo)
        return tokens, self._norm(photo, f"{layer}.layer_norm4")

    def _read_photo(self, name: str, tokens: str, photo: str) -> str:
        mixed = self._attend(
            self._linear(self._add(tokens, self._asked), f"{name}.q_proj"),
            self._placed(photo, f"{name}.k_proj"),
            self._graph.linear(photo, self._file.linear(f"{name}.v_proj")),
            self._width // 2,
        )
        return self._add(tokens, self._linear(mixed, f"{name}.o_proj"))

    def _read_tokens(self, name: str, tokens: str, photo: str) -> str:
        mixed = self._attend(
            self._placed(photo, f"{name}.q_proj"),
            self._linear(self._add(tokens, self._asked), f"{name}.k_proj"),
            self._linear(tokens, f"{name}.v_proj"),
            self._width // 2,
        )
        return self._add(photo, self._graph.linear(mixed, self._file.linear(f"{name}.o_proj")))

    def _enlarged(self, photo: str) -> str:
        graph, file = self._graph, self._file
        x = graph.linear(photo, transposed_convolution(file, "mask_decoder.upscale_conv1"))
        x = self._add(graph.reshape(x, 1, -1, self._width // 4), "middle")
        x = graph.gelu(graph.norm(x, file.norm("mask_decoder.upscale_layer_norm")))
        x = graph.linear(x, transposed_convolution(file, "mask_decoder.upscale_conv2"))
        return graph.gelu(self._add(graph.reshape(x, 1, -1, self._width // 8), "fine"))

    def _head(self, name: str, tokens: str, token: int) -> str:
        parts = (f"mask_decoder.{name}.{part}" for part in ("proj_in", "layers.0", "proj_out"))
        return self._mlp(self._graph.take(tokens, np.array([token])), *parts)

    def _mlp(self, x: str, *layers: str) -> str:
        for layer in layers[:-1]:
            x = self._graph.node("Relu", self._linear(x, layer))
        return self._linear(x, layers[-1])

    def _placed(self, photo: str, name: str) -> str:
        """A map of the photo's tokens plus their positions, whose share is known beforehand."""
        linear = self._file.linear(name)
        share = self._graph.constant(self._positions @ linear.weight)
        return self._add(self._graph.linear(photo, linear), share)

    def _attend(self, query: str, key: str, value: str, width: int) -> str:
        return self._graph.attend(query, key, value, width, head_width=width // _HEADS)

    def _linear(self, tokens: str, name: str) -> str:
        return self._graph.linear(tokens, self._file.linear(name), exact=True)

    def _norm(self, x: str, name: str) -> str:
        return self._graph.norm(x, self._file.norm(name), _EPSILON)

    def _add(self, x: str, y: str) -> str:
        return self._graph.node("Add", x, y)
