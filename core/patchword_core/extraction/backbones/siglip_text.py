"""SigLIP's text tower."""

from functools import cached_property
from typing import Any

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones import runtime
from patchword_core.extraction.backbones.checkpoint import Checkpoint
from patchword_core.extraction.backbones.graph import Graph
from patchword_core.extraction.backbones.published import TOKENIZER
from patchword_core.extraction.backbones.siglip import encoder_blocks
from patchword_core.extraction.backbones.weights import Weights
from patchword_core.places import Places
from patchword_core.progress import Progress

# The model was trained on texts filled up to this length with the end token.
LENGTH = 64
_END = 1


class TextTower:
    """Call `open` before `vector`, which several threads may then call at once."""

    def __init__(self, places: Places, weights: Weights, int8: bool | None = None) -> None:
        self._places, self._weights, self._int8 = places, weights, int8
        self._session: Any = None

    @cached_property
    def key(self) -> str:
        """Changes whenever the vectors would, even slightly."""
        return runtime.graph_path(self._places, "siglip-text", self._weights, self._int8).stem

    def open(self, progress: Progress) -> None:
        if self._session is None:
            graph = runtime.cached_graph(
                self._places, "siglip-text", self._weights, _build, self._int8, progress
            )
            self._session = runtime.open_session(graph)

    def token_ids(self, text: str) -> list[int]:
        # Without its brackets, "</s>" in a user's text is no longer a control token.
        return list(self._tokenizer.encode(text.replace("<", " ").replace(">", " ")).ids)

    def vector(self, text: str) -> Floats:
        """A unit vector. What does not fit in LENGTH tokens is cut off."""
        ids = self.token_ids(text)[: LENGTH - 1]
        ids += [_END] * (LENGTH - len(ids))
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


def _build(weights: Weights, int8: bool) -> bytes:
    file, graph = Checkpoint(weights.tensors), Graph(int8)
    positions = file.tensor("text_model.embeddings.position_embedding.weight")
    blocks = encoder_blocks(file, "text_model")
    x = graph.node("Add", "tokens", graph.constant(positions))
    x = graph.encoder(x, blocks, spiky=range(len(blocks)))
    last = graph.node("Gather", x, graph.constant(np.array([LENGTH - 1], np.int64)), axis=1)
    last = graph.norm(last, file.norm("text_model.final_layer_norm"))
    vector = graph.linear(last, file.linear("text_model.head"), exact=True)
    return graph.serialize({"tokens": positions.shape[1]}, vector)
