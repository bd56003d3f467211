"""Puts features of different kinds on one footing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Scaling:
    """Centres and divides. If there are blocks, each then gets unit length and so an equal say."""

    centre: Floats
    spread: Floats
    block_starts: Ints

    @classmethod
    def fit(cls, rows: Floats, standardise: bool, blocks: Sequence[int] = ()) -> "Scaling":
        spread = rows.std(axis=0, dtype=np.float64) if standardise else np.ones(rows.shape[1])
        return cls(
            rows.mean(axis=0, dtype=np.float64).astype(np.float32),
            # A feature that hardly varies must not be blown up into noise.
            (spread + 0.1 * np.median(spread) + 1e-4).astype(np.float32),
            np.cumsum([0, *blocks], dtype=np.int64)[:-1],
        )

    def __call__(self, rows: Floats) -> Floats:
        scaled = (rows.astype(np.float32) - self.centre) / self.spread
        if len(self.block_starts):
            for block in np.split(scaled, self.block_starts[1:], axis=1):
                block /= np.linalg.norm(block, axis=1, keepdims=True) + 1e-9
        return np.asarray(scaled)
