"""DINOv2-small (Oquab et al., 2023): a vector for a photo and one for each of its patches."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from patchword_core.arrays import Floats, Pixels
from patchword_core.extraction.backbones import runtime
from patchword_core.extraction.backbones.graph import Block, Checkpoint, Graph, Mlp
from patchword_core.extraction.backbones.published import DINOV2
from patchword_core.extraction.backbones.weights import Weights, fetch
from patchword_core.extraction.detail import PATCH, patch_grid
from patchword_core.places import Places
from patchword_core.progress import Progress

_MEAN = np.array([0.485, 0.456, 0.406])
_DEVIATION = np.array([0.229, 0.224, 0.225])
_POSITIONS = "embeddings.position_embeddings"


@dataclass(frozen=True)
class Dinov2:
    """The backbone. It is small enough to send to workers, which open the graph on first use."""

    weights: Weights
    graph: Path

    @classmethod
    def load(
        cls, places: Places, progress: Progress | None = None, int8: bool | None = None
    ) -> "Dinov2":
        """Fetch the weights and build the graph, unless that is done. int8 suits the CPU."""
        progress = progress or Progress()
        weights = fetch(places, DINOV2, progress)
        return cls(weights, runtime.cached_graph(places, "dinov2", weights, _build, int8, progress))

    def tokens(self, pixels: Pixels, patches: int = 256) -> tuple[Floats, Floats]:
        """The class token, and a grid of about `patches` tokens that covers the whole photo."""
        return self.grid_tokens(pixels, *patch_grid(pixels.shape[0], pixels.shape[1], patches))

    def grid_tokens(self, pixels: Pixels, rows: int, columns: int) -> tuple[Floats, Floats]:
        tokens = runtime.run(
            self.graph,
            patches=runtime.cut_into_patches(pixels, rows, columns, PATCH),
            positions=_positions(self.weights.tensors, rows, columns),
        )
        return tokens[0], tokens[1:].reshape(rows, columns, -1)


@lru_cache(maxsize=16)
def _positions(tensors: Path, rows: int, columns: int) -> Floats:
    table = Checkpoint(tensors).tensor(_POSITIONS)[0, 1:]
    side = math.isqrt(len(table))
    by_row = (_bicubic(side, rows) @ table.reshape(side, -1)).reshape(rows, side, -1)
    return (_bicubic(side, columns) @ by_row).reshape(rows * columns, -1).astype(np.float32)


def _bicubic(source: int, target: int) -> Floats:
    """PyTorch's resampling matrix: Keys's kernel with a = -0.75 and no antialiasing."""
    centres = (np.arange(target) + 0.5) * source / target - 0.5
    taps = np.floor(centres)[:, None] + np.arange(-1, 3)
    x, a = np.abs(taps - centres[:, None]), -0.75
    shares = np.where(x <= 1, ((a + 2) * x - (a + 3)) * x * x + 1, a * (((x - 5) * x + 8) * x - 4))
    matrix = np.zeros((target, source))
    np.add.at(matrix, (np.arange(target)[:, None], taps.clip(0, source - 1).astype(int)), shares)
    return matrix


def _build(weights: Weights, int8: bool) -> bytes:
    file, graph = Checkpoint(weights.tensors), Graph(int8)
    embedding = file.patch_embedding("embeddings.patch_embeddings.projection", _MEAN, _DEVIATION)
    class_token = file.tensor("embeddings.cls_token") + file.tensor(_POSITIONS)[:, :1]
    x = graph.node("Add", graph.linear("patches", embedding, exact=True), "positions")
    x = graph.node("Concat", graph.constant(class_token), x, axis=1)
    x = graph.encoder(x, [_block(file, layer) for layer in file.layers("encoder.layer")])
    inputs = {"patches": len(embedding.weight), "positions": len(embedding.bias)}
    return graph.serialize(inputs, graph.norm(x, file.norm("layernorm")))


def _block(file: Checkpoint, layer: str) -> Block:
    attention_gain, mlp_gain = (file.tensor(f"{layer}.layer_scale{n}.lambda1") for n in (1, 2))
    return Block(
        norm=file.norm(f"{layer}.norm1"),
        query=file.linear(f"{layer}.attention.attention.query"),
        key=file.linear(f"{layer}.attention.attention.key"),
        value=file.linear(f"{layer}.attention.attention.value"),
        out=file.linear(f"{layer}.attention.output.dense").scaled(attention_gain),
        mlp=Mlp(
            norm=file.norm(f"{layer}.norm2"),
            expand=file.linear(f"{layer}.mlp.fc1"),
            activation="Gelu",
            contract=file.linear(f"{layer}.mlp.fc2").scaled(mlp_gain),
        ),
    )
