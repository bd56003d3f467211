"""Standardising features, so that different kinds can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Floats, Ints

Blocks = Sequence[tuple[int, float]]


@dataclass(frozen=True, eq=False)
class Scaling:
    """A map of (N, D) rows, which centres and divides, then brings any blocks to their lengths."""

    centre: Floats
    spread: Floats
    block_sizes: Ints
    block_lengths: Floats

    @classmethod
    def fit(cls, rows: Floats, standardise: bool, blocks: Blocks = ()) -> "Scaling":
        spread = np.ones(rows.shape[1])
        if standardise:
            spread = rows.std(axis=0, dtype=np.float64)
            # A feature that hardly varies must not be blown up into noise.
            spread += 0.3 * np.median(spread) + 1e-4
        return cls(
            rows.mean(axis=0, dtype=np.float64).astype(np.float32),
            spread.astype(np.float32),
            np.array([size for size, _ in blocks], np.int64),
            np.array([length for _, length in blocks], np.float32),
        )

    def __call__(self, rows: Floats) -> Floats:
        scaled = (rows.astype(np.float32) - self.centre) / self.spread
        blocks = np.split(scaled, np.cumsum(self.block_sizes), axis=-1)[:-1]
        for block, length in zip(blocks, self.block_lengths, strict=True):
            block *= length / (np.linalg.norm(block, axis=-1, keepdims=True) + 1e-9)
        return np.asarray(scaled)
