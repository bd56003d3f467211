"""Runs SAM: a slow encoding of the photo, then a quick decoding for each prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from patchword_core.arrays import Floats, Pixels
from patchword_core.extraction.backbones import runtime
from patchword_core.extraction.backbones.graph import Checkpoint
from patchword_core.extraction.backbones.published import SAM
from patchword_core.extraction.backbones.sam import decoder, encoder
from patchword_core.extraction.backbones.sam.layout import (
    MASK_SIDE,
    PHOTO_SIDE,
    token_numbers,
    token_places,
)
from patchword_core.extraction.backbones.weights import fetch
from patchword_core.places import Places
from patchword_core.progress import Progress

_session = lru_cache(maxsize=2)(runtime.open_session)


class Role(IntEnum):
    """What a point says, numbered as SAM numbers it."""

    OUTSIDE = 0
    INSIDE = 1
    TOP_LEFT = 2
    BOTTOM_RIGHT = 3


class Point(NamedTuple):
    """A click or a corner. `x` and `y` run from 0 to 1 across what was encoded."""

    x: float
    y: float
    role: Role


@dataclass(frozen=True, eq=False)
class Encoding:
    """A photo's tokens on three grids: 17 MB in all."""

    coarse: Floats
    middle: Floats
    fine: Floats


class Sam:
    """SAM's encoder and decoder, ready to run. Several threads may use them at once."""

    def __init__(self, tensors: Path, encoding: Path, decoding: Path, threads: int) -> None:
        self._encoder, self._decoder = _session(encoding, threads), _session(decoding, threads)
        file = Checkpoint(tensors)
        self._frequencies = file.tensor("prompt_encoder.shared_embedding.positional_embedding")
        self._roles = file.tensor("prompt_encoder.point_embed.weight")
        self._padding = file.tensor("prompt_encoder.not_a_point_embed.weight")

    @classmethod
    def load(
        cls,
        places: Places,
        progress: Progress | None = None,
        int8: bool | None = None,
        threads: int = 1,
    ) -> "Sam":
        """Fetch the weights and build the graphs, unless that is done. int8 suits the CPU."""
        progress = progress or Progress()
        weights = fetch(places, SAM, progress)
        return cls(
            weights.tensors,
            runtime.cached_graph(places, "sam-encoder", weights, encoder.build, int8, progress),
            runtime.cached_graph(places, "sam-decoder", weights, decoder.build, int8, progress),
            threads,
        )

    def encode(
        self, pixels: Pixels, box: tuple[float, float, float, float] | None = None
    ) -> Encoding:
        """Encode the photo, or (left, top, right, bottom) of it, squeezed square as in training."""
        size = PHOTO_SIDE, PHOTO_SIDE
        square = Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR, box)
        planes = np.asarray(square).transpose(2, 0, 1).astype(np.float32, order="C")
        return Encoding(*runtime.infer(self._encoder, {"planes": planes.reshape(1, 3, -1)}))

    def decode(
        self, encoding: Encoding, points: Sequence[Point], earlier: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Four masks as logits, (4, 256, 256), and the IoU expected of each.

        The first is meant for several prompts. The others are the readings of a single point,
        from a part to the whole. `earlier` is the logits of a mask to improve on.
        """
        places = np.array([(point.x, point.y) for point in points])
        codes = decoder.position_codes(places, self._frequencies)
        codes += self._roles[[point.role for point in points]]
        before = np.zeros(MASK_SIDE**2) if earlier is None else earlier.ravel()
        feed = {
            "prompts": np.concatenate([codes, self._padding])[None],
            "earlier": before[token_places(MASK_SIDE)].reshape(1, -1, 4),
            "refining": np.full((1, 1, 1), earlier is not None),
        }
        feed = {name: values.astype(np.float32) for name, values in feed.items()}
        logits, quality = runtime.infer(self._decoder, feed | vars(encoding))
        return logits.take(token_numbers(MASK_SIDE), axis=1), quality.ravel()
