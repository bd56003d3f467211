"""The graph of SAM's image encoder: a Hiera (Ryali et al., 2023) under a feature pyramid."""

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.extraction.backbones.graph import Checkpoint, Graph, Linear, Mlp
from patchword_core.extraction.backbones.sam.layout import (
    GRID_SIDE,
    MASK_SIDE,
    PHOTO_SIDE,
    convolution,
    token_numbers,
    token_places,
)
from patchword_core.extraction.backbones.weights import Weights

_BACKBONE = "vision_encoder.backbone"
# The side of each block's windows, in tokens. 0 attends to the whole photo.
_WINDOWS = (8, 8, 4, 4, 14, 0, 14, 0, 14, 0, 14, 7)
_MEAN = np.array([0.485, 0.456, 0.406])
_DEVIATION = np.array([0.229, 0.224, 0.225])


def build(weights: Weights, int8: bool) -> bytes:
    """The encoder's graph: from `planes`, (3, 1024²) in 0–255, to grids of 64², 128² and 256²."""
    file, graph = Checkpoint(weights.tensors), Graph(int8)
    x, side, stages = _embed(graph, file), MASK_SIDE, []
    for layer, window in zip(file.layers(f"{_BACKBONE}.blocks"), _WINDOWS, strict=True):
        x_next, side_next = _block(graph, file, layer, x, side, window)
        if side_next != side:
            stages.append(x)
        x, side = x_next, side_next
    return graph.serialize({"planes": PHOTO_SIDE**2}, *_pyramid(graph, file, [*stages, x]))


def _embed(graph: Graph, file: Checkpoint) -> str:
    x = graph.reshape("planes", 1, 3, PHOTO_SIDE, PHOTO_SIDE)
    # The mean cannot be folded into the kernel, because the padding comes after it.
    x = graph.node("Sub", x, graph.constant(255 * _MEAN[:, None, None]))
    name = f"{_BACKBONE}.patch_embed.projection"
    kernel = file.tensor(f"{name}.weight") / (255 * _DEVIATION[:, None, None])
    bias = graph.constant(file.tensor(f"{name}.bias"))
    x = graph.node("Conv", x, graph.constant(kernel), bias, strides=[4, 4], pads=[3] * 4)
    width = len(kernel)
    coarse = graph.constant(file.tensor(f"{_BACKBONE}.pos_embed"))
    sizes = graph.constant(np.array([1, width, MASK_SIDE, MASK_SIDE], np.int64))
    x = graph.node("Add", x, graph.node("Resize", coarse, "", "", sizes, mode="cubic"))
    x = graph.reshape(graph.node("Transpose", x, perm=[0, 2, 3, 1]), 1, -1, width)
    within = file.tensor(f"{_BACKBONE}.pos_embed_window")[0]
    within = within.reshape(width, -1).T[token_places(within.shape[-1])]
    windows = graph.take(x, token_places(MASK_SIDE).reshape(-1, len(within)))
    return graph.reshape(graph.node("Add", windows, graph.constant(within)), 1, -1, width)


def _block(
    graph: Graph, file: Checkpoint, layer: str, x: str, side: int, window: int
) -> tuple[str, int]:
    """The block's tokens and the side of their grid, which halves where the tokens widen."""
    joined, norm = file.linear(f"{layer}.attn.qkv"), file.norm(f"{layer}.layer_norm1")
    parts = list(map(Linear, np.hsplit(joined.weight, 3), np.split(joined.bias, 3)))
    width = len(parts[0].bias)
    shrink = 1 if width == len(norm.scale) else 2
    if shrink == 1:
        query, key, value = graph.normed_linears(x, norm, *parts)
    else:
        query, key, value, x = graph.normed_linears(x, norm, *parts, file.linear(f"{layer}.proj"))
        query, x = _pool(graph, query, width), _pool(graph, x, width)
    window = window or side
    mixed = graph.attend(
        _split(graph, query, parts[0], side // shrink, window // shrink),
        _split(graph, key, parts[1], side, window),
        _split(graph, value, parts[2], side, window),
        width,
        head_width=len(file.tensor(f"{_BACKBONE}.patch_embed.projection.bias")),
    )
    mixed = _join(graph, mixed, width, side // shrink, window // shrink)
    x = graph.node("Add", x, graph.linear(mixed, file.linear(f"{layer}.attn.proj")))
    mlp = Mlp(
        norm=file.norm(f"{layer}.layer_norm2"),
        expand=file.linear(f"{layer}.mlp.proj_in"),
        activation="Gelu",
        contract=file.linear(f"{layer}.mlp.proj_out"),
    )
    return graph.mlp(x, mlp, spiky=side // shrink < GRID_SIDE), side // shrink


def _pool(graph: Graph, x: str, width: int) -> str:
    largest = graph.node("ReduceMax", graph.reshape(x, -1, 4, width), axes=[1])
    return graph.reshape(largest, 1, -1, width)


def _split(graph: Graph, x: str, made_by: Linear, side: int, window: int) -> str:
    """Tokens as (windows, window², width). Past the grid's edge, `made_by` was given zeros."""
    if side % window:
        padded = graph.node("Concat", x, graph.constant(made_by.bias[None, None]), axis=1)
        x = graph.take(padded, _padded_windows(side, window))
    return graph.reshape(x, -1, window**2, len(made_by.bias))


def _join(graph: Graph, windows: str, width: int, side: int, window: int) -> str:
    x = graph.reshape(windows, 1, -1, width)
    if side % window:
        return graph.take(x, np.argsort(_padded_windows(side, window))[: side**2])
    return x


def _padded_windows(side: int, window: int) -> Ints:
    """The tokens of one window after another. `side`² stands for the padding."""
    numbers = np.pad(token_numbers(side), (0, -side % window), constant_values=side**2)
    across = len(numbers) // window
    return numbers.reshape(across, window, across, window).swapaxes(1, 2).ravel()


def _pyramid(graph: Graph, file: Checkpoint, stages: list[str]) -> list[str]:
    """The feature pyramid's levels, with the decoder's narrowing of the fine two folded in."""
    top, third, second, first = (
        convolution(file, f"vision_encoder.neck.convs.{level}") for level in range(4)
    )
    width = len(top.bias)
    top = Linear(top.weight, top.bias + file.tensor("no_memory_embedding")[0, 0])
    coarse = graph.node(
        "Add",
        graph.reshape(graph.linear(stages[3], top, exact=True), -1, 1, width),
        graph.reshape(graph.linear(stages[2], third, exact=True), -1, 4, width),
    )
    return [
        graph.reshape(coarse, 1, -1, width),
        graph.linear(stages[1], second.then(convolution(file, "mask_decoder.conv_s1")), exact=True),
        graph.linear(stages[0], first.then(convolution(file, "mask_decoder.conv_s0")), exact=True),
    ]
