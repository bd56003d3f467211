"""Whether a segment resembles anything seen in training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats

_EXEMPLARS = 3000
_FAMILIAR_SHARE = 0.99


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Familiar is within `reach` of an exemplar, as 99% of them are of one from another photo."""

    exemplars: Floats
    reach: float

    @classmethod
    def fit(
        cls, photos: Sequence[Floats], weights: Floats, rng: np.random.Generator
    ) -> "Familiarity":
        """Photos are sampled by `weights`, so that rare subjects have exemplars too."""
        sizes = np.array([len(blobs) for blobs in photos])
        owners = np.repeat(np.arange(len(photos)), sizes)
        drawn = np.argsort(rng.exponential(size=len(owners)) / weights[owners])[:_EXEMPLARS]
        owners, rows = owners[drawn], drawn - (np.cumsum(sizes) - sizes)[owners[drawn]]
        places = zip(owners.tolist(), rows.tolist(), strict=True)
        exemplars = np.array([photos[owner][row] for owner, row in places], np.float32)
        distances = _squared_distances(exemplars, exemplars)
        distances[owners[:, None] == owners] = distances.max()
        return cls(exemplars, float(np.quantile(distances.min(axis=1), _FAMILIAR_SHARE)) + 1e-3)

    def __call__(self, blobs: Floats) -> Bools:
        return np.asarray(_squared_distances(blobs, self.exemplars).min(axis=1) <= self.reach)


def _squared_distances(first: Floats, second: Floats) -> Floats:
    lengths = np.einsum("ij,ij->i", second, second)
    return np.asarray((first**2).sum(axis=1)[:, None] - 2 * first @ second.T + lengths)
