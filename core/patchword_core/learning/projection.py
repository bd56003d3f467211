"""PCA ahead of the diagonal Gaussians, whose axes are then uncorrelated."""

from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Floats

_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class Projection:
    """A map from (N, D) rows to (N, dimensions), by `centre` (D) and `axes` (D, dimensions)."""

    centre: Floats
    axes: Floats

    @classmethod
    def fit(cls, blobs: Floats, dimensions: int, whitening: float) -> "Projection":
        """Fit a PCA. `whitening` runs from 0, which keeps each axis's variance, to 1, all level."""
        sample = blobs[:: max(1, len(blobs) // _SAMPLE)].astype(np.float64)
        centre = sample.mean(axis=0)
        sample -= centre
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        variances, axes = variances[::-1][:dimensions], axes[:, ::-1][:, :dimensions]
        axes = axes / (np.maximum(variances, 0) + 1e-4 * variances[0] + 1e-12) ** (whitening / 2)
        scale = np.std(sample @ axes) + 1e-6
        return cls(centre.astype(np.float32), (axes / scale).astype(np.float32))

    def __call__(self, blobs: Floats) -> Floats:
        return np.asarray(blobs @ self.axes - self.centre @ self.axes)
