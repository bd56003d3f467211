"""Photos as bags of blobs, packed into flat arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from patchword_core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Bags:
    """The blobs (B, D) of P photos, of which photo i owns the next `sizes[i]` rows."""

    blobs: Floats
    sizes: Ints

    @classmethod
    def pack(cls, photos: Sequence[Floats]) -> "Bags":
        return cls(np.vstack(photos).astype(np.float32), np.array([len(bag) for bag in photos]))

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Ints:
        return np.concatenate([[0], np.cumsum(self.sizes)])

    @cached_property
    def owners(self) -> Ints:
        return np.repeat(np.arange(len(self)), self.sizes)

    def take(self, photos: Ints) -> "Bags":
        sizes = self.sizes[photos]
        rows = np.repeat(self.starts[photos] - np.cumsum(sizes) + sizes, sizes)
        return Bags(self.blobs[rows + np.arange(len(rows))], sizes)

    def chunks(self, photos: int = 64) -> Iterator[tuple[slice, "Bags"]]:
        """Runs of photos small enough that a blobs × concepts array stays in the CPU's cache."""
        for first in range(0, len(self), photos):
            end = min(first + photos, len(self))
            blobs = self.blobs[self.starts[first] : self.starts[end]]
            yield slice(first, end), Bags(blobs, self.sizes[first:end])

    def mean(self, per_blob: Floats) -> Floats:
        """Each photo's mean (P, …) of the (B, …) rows of its blobs."""
        weights = (1 / self.sizes).astype(np.float32)[self.owners]
        pool = sparse.csr_array((weights, np.arange(len(weights)), self.starts))
        return np.asarray(pool @ per_blob)

    def split(self, per_blob: Floats) -> list[Floats]:
        return np.split(per_blob, self.starts[1:-1])
