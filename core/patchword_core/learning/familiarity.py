"""Whether a segment, or a photo, resembles anything seen in training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.holdout import Holdout

_EXEMPLARS_AT_ONCE = 250
# A copy's greatest squared distance from its original: as a share of that within a typical pair,
# and of that to its eighth neighbour.
_COPY_OF_TYPICAL, _COPY_OF_NEIGHBOUR, _NEIGHBOURS = 0.05, 0.25, 8


@dataclass(frozen=True, eq=False)
class Familiarity:
    """A sample (N, D) of training's rows, and the squared distance within which one is familiar.

    Most `exemplars` are within `reach` of one from another group.
    """

    exemplars: Floats
    reach: float

    @classmethod
    def fit(
        cls,
        photos: Sequence[Floats],
        weights: Floats,
        groups: Ints,
        rng: np.random.Generator,
        most: int = 3000,
        share: float = 0.99,
    ) -> "Familiarity":
        """Sample exemplars by their photos' `weights`, so that rare subjects have some too.

        `share` of the exemplars are within reach of another.
        """
        sizes = np.array([len(blobs) for blobs in photos])
        owners = np.repeat(np.arange(len(photos)), sizes)
        drawn = np.argsort(rng.exponential(size=len(owners)) / weights[owners])[:most]
        owners, rows = owners[drawn], drawn - (np.cumsum(sizes) - sizes)[owners[drawn]]
        places = zip(owners.tolist(), rows.tolist(), strict=True)
        exemplars = np.array([photos[owner][row] for owner, row in places], np.float32)
        distances = _squared_distances(exemplars, exemplars)
        distances[groups[owners, None] == groups[owners]] = distances.max()
        return cls(exemplars, float(np.quantile(distances.min(axis=1), share)) + 1e-3)

    @classmethod
    def of_photos(
        cls, vectors: Floats, holdout: Holdout, rng: np.random.Generator
    ) -> "Familiarity":
        """The familiarity of whole photos, by their unit vectors."""
        photos = list(vectors[:, None])
        fitted = cls.fit(photos, holdout.weights, holdout.groups, rng, most=1000, share=0.95)
        # With few scenes, the quantile is rough.
        return cls(fitted.exemplars, 1.1 * fitted.reach)

    def __call__(self, blobs: Floats) -> Bools:
        """Which of the (N, D) rows are familiar."""
        is_familiar = np.zeros(len(blobs), bool)
        # Most rows are settled by the first few exemplars.
        for start in range(0, len(self.exemplars), _EXEMPLARS_AT_ONCE):
            rest = np.flatnonzero(~is_familiar)
            some = self.exemplars[start : start + _EXEMPLARS_AT_ONCE]
            is_familiar[rest] = _squared_distances(blobs[rest], some).min(axis=1) <= self.reach
        return is_familiar


def near_copies(rows: Floats, originals: Floats) -> Bools:
    """Which of the (N, D) rows are copies of one of the (M, D) `originals`, saved again or resized.

    A copy is near its original, and much nearer than to the others. So a fixed camera's next frame,
    which is near them all, is no copy.
    """
    typical = 2 * float(originals.var(axis=0).sum())
    nearest = np.sort(_squared_distances(rows, originals), axis=1)[:, :_NEIGHBOURS]
    limits = np.minimum(_COPY_OF_TYPICAL * typical, _COPY_OF_NEIGHBOUR * nearest[:, -1])
    return np.asarray(nearest[:, 0] < limits)


def _squared_distances(first: Floats, second: Floats) -> Floats:
    lengths = np.einsum("ij,ij->i", second, second)
    return np.asarray((first**2).sum(axis=1)[:, None] - 2 * first @ second.T + lengths)
