"""SigLIP (Zhai et al., 2023): photos and English phrases as vectors in one space."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from patchword_core.arrays import Bools, Floats, Pixels
from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones import runtime
from patchword_core.extraction.backbones.graph import Block, Checkpoint, Graph, Linear, Mlp
from patchword_core.extraction.backbones.published import SIGLIP, TOKENIZER
from patchword_core.extraction.backbones.weights import Weights, bytes_to_download, fetch
from patchword_core.places import Places
from patchword_core.progress import Progress

_KIND = "siglip-views"
_PATCH = 16
_GRID = 14
_SPIKY_BLOCKS = (0, 5, 6, 9)
_HALF = np.full(3, 0.5)
# The model was trained on texts filled up to this length with the end token.
TEXT_LENGTH = 64
_END_TOKEN = 1


@dataclass(frozen=True)
class Siglip:
    """The image tower. Small enough to send to workers, which open the graph on first use."""

    weights: Weights
    graph: Path

    @classmethod
    def load(
        cls, places: Places, progress: Progress | None = None, int8: bool | None = None
    ) -> "Siglip":
        """Fetch the weights and build the graph, unless that is done. int8 suits the CPU."""
        progress = progress or Progress()
        weights = fetch(places, SIGLIP, progress)
        return cls(
            weights,
            runtime.cached_graph(places, _KIND, weights, _build_image_tower, int8, progress),
        )

    @classmethod
    def if_used_before(cls, places: Places) -> "Siglip | None":
        """The model, where loading it takes neither a download nor the building of a graph."""
        if bytes_to_download(places, SIGLIP):
            return None
        weights = fetch(places, SIGLIP, Progress())
        graph = runtime.graph_path(places, _KIND, weights, None)
        return cls(weights, graph) if graph.is_file() else None

    @property
    def key(self) -> str:
        """The cache key, which changes whenever the vectors would, even slightly."""
        return self.graph.stem

    def views(self, pixels: Pixels) -> Floats:
        """Unit vectors of the whole photo, and then of each ninth of it, all from one pass."""
        # Squeezed square, as in the model's training.
        patches = runtime.cut_into_patches(pixels, _GRID, _GRID, _PATCH)
        vectors = runtime.run(self.graph, patches=patches)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


class TextTower:
    """SigLIP's text encoder. Call `open` before `vector`, which threads may then call at once."""

    def __init__(self, places: Places, weights: Weights, int8: bool | None = None) -> None:
        self._places, self._weights, self._int8 = places, weights, int8
        self._session: Any = None

    @cached_property
    def key(self) -> str:
        """The cache key, which changes whenever the vectors would, even slightly."""
        return runtime.graph_path(self._places, "siglip-text", self._weights, self._int8).stem

    def open(self, progress: Progress) -> None:
        if self._session is None:
            graph = runtime.cached_graph(
                self._places, "siglip-text", self._weights, _build_text_tower, self._int8, progress
            )
            self._session = runtime.open_session(graph)

    def token_ids(self, text: str) -> list[int]:
        # Without its brackets, "</s>" in a user's text is no longer a control token.
        return list(self._tokenizer.encode(text.replace("<", " ").replace(">", " ")).ids)

    def vector(self, text: str) -> Floats:
        """The text's unit vector. What does not fit in TEXT_LENGTH tokens is cut off."""
        ids = self.token_ids(text)[: TEXT_LENGTH - 1]
        ids += [_END_TOKEN] * (TEXT_LENGTH - len(ids))
        file = Checkpoint(self._weights.tensors)
        tokens = file.rows("text_model.embeddings.token_embedding.weight", ids)
        vector = runtime.infer(self._session, {"tokens": tokens[None]})[0][0, 0]
        return np.asarray(vector / np.linalg.norm(vector))

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        path = self._weights.folder / TOKENIZER
        try:
            tokenizer = Tokenizer.from_file(str(path))
            # Releases before 1.0, which transformers requires, encode without this step.
            return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        except Exception as error:  # Those releases raise nothing narrower.
            raise PatchwordError(
                f"Could not read {path} ({error}). Delete it and fetch it again."
            ) from error


def _encoder_blocks(file: Checkpoint, tower: str) -> list[Block]:
    return [
        Block(
            norm=file.norm(f"{layer}.layer_norm1"),
            query=file.linear(f"{layer}.self_attn.q_proj"),
            key=file.linear(f"{layer}.self_attn.k_proj"),
            value=file.linear(f"{layer}.self_attn.v_proj"),
            out=file.linear(f"{layer}.self_attn.out_proj"),
            mlp=_mlp(file, f"{layer}.layer_norm2", f"{layer}.mlp"),
        )
        for layer in file.layers(f"{tower}.encoder.layers")
    ]


def _mlp(file: Checkpoint, norm: str, mlp: str) -> Mlp:
    return Mlp(file.norm(norm), file.linear(f"{mlp}.fc1"), "FastGelu", file.linear(f"{mlp}.fc2"))


def _build_image_tower(weights: Weights, int8: bool) -> bytes:
    file, graph = Checkpoint(weights.tensors), Graph(int8)
    embedding = file.patch_embedding("vision_model.embeddings.patch_embedding", _HALF, _HALF)
    positions = graph.constant(file.tensor("vision_model.embeddings.position_embedding.weight"))
    x = graph.node("Add", graph.linear("patches", embedding, exact=True), positions)
    x = graph.encoder(x, _encoder_blocks(file, "vision_model"), _SPIKY_BLOCKS)
    x = graph.norm(x, file.norm("vision_model.post_layernorm"))
    return graph.serialize({"patches": len(embedding.weight)}, _pool(graph, file, x))


def _pool(graph: Graph, file: Checkpoint, x: str) -> str:
    """Attention pooling: one learned query attends to the patches of each view."""
    head = "vision_model.head"
    query, key, value = map(
        Linear,
        np.split(file.tensor(f"{head}.attention.in_proj_weight").T, 3, axis=1),
        np.split(file.tensor(f"{head}.attention.in_proj_bias"), 3),
    )
    hidden = np.where(_view_masks(), 0.0, -1e4)
    probes = (file.tensor(f"{head}.probe") @ query.weight + query.bias).repeat(len(hidden), axis=1)
    pooled = graph.attend(
        graph.constant(probes),
        graph.linear(x, key),
        graph.linear(x, value),
        len(key.bias),
        bias=graph.constant(hidden[None, None]),
    )
    # Ten rows cost little, and their rounding would go straight into the result.
    graph.int8 = False
    pooled = graph.linear(pooled, file.linear(f"{head}.attention.out_proj"))
    return graph.mlp(pooled, _mlp(file, f"{head}.layernorm", f"{head}.mlp"))


def _view_masks() -> Bools:
    third = np.arange(_GRID) * 3 // _GRID
    ninth = (3 * third[:, None] + third).ravel()
    return np.vstack([np.ones(len(ninth), bool), ninth == np.arange(9)[:, None]])


def _build_text_tower(weights: Weights, int8: bool) -> bytes:
    file, graph = Checkpoint(weights.tensors), Graph(int8)
    positions = file.tensor("text_model.embeddings.position_embedding.weight")
    blocks = _encoder_blocks(file, "text_model")
    x = graph.node("Add", "tokens", graph.constant(positions))
    x = graph.encoder(x, blocks, spiky=range(len(blocks)))
    last = graph.node("Gather", x, graph.constant(np.array([TEXT_LENGTH - 1], np.int64)), axis=1)
    last = graph.norm(last, file.norm("text_model.final_layer_norm"))
    vector = graph.linear(last, file.linear("text_model.head"), exact=True)
    return graph.serialize({"tokens": positions.shape[1]}, vector)
