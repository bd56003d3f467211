"""Scoring words by what is anywhere in a photo, where its vector tells what it is mostly about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.partitions import membership, renumbered
from patchword_core.learning.vectors import unit
from patchword_core.learning.words.kernel_ridge import solve_ridge
from patchword_core.progress import Progress

_CLUSTERS = 200
_CLUSTERED_PHOTOS = 500
# Heavy, since most photos of a backdrop are among its regression's negatives.
_RIDGE = 5.0


@dataclass(frozen=True, eq=False)
class SegmentScorer:
    """Ridge regressions on a photo's best match to each of K `clusters` (K, D) of segments.

    The matches are measured from `centre` (K) in units of `spread`. The last row of `coefficients`
    (K + 1, words) is the intercept.
    """

    clusters: Floats
    centre: Floats
    spread: float
    coefficients: Floats

    @classmethod
    def fit(
        cls,
        bags: Sequence[Floats],
        truth: Ints,
        holdout: Holdout,
        rng: np.random.Generator,
        progress: Progress,
    ) -> tuple["SegmentScorer", list[Floats]]:
        """The scorer and, for each partition, the photos' scores without their own part."""
        rows, _ = holdout.sample(holdout.weights > 0, _CLUSTERED_PHOTOS, rng)
        clusters = _clusters(unit(np.vstack([bags[row] for row in rows])), rng)
        matches = _matches(bags, clusters)
        centre = np.average(matches, axis=0, weights=holdout.weights)
        squares = ((matches - centre) ** 2).sum(axis=1)
        spread = float(np.average(squares, weights=holdout.weights)) ** 0.5 + 1e-6
        features = _features(matches, centre, spread)
        coefficients, held_out = solve_ridge(features, truth, holdout, _RIDGE, progress)
        return cls(clusters, centre, spread, coefficients), held_out

    def __call__(self, bags: Sequence[Floats]) -> Floats:
        """Scores (photos, words), from each photo's blobs (segments, D)."""
        features = _features(_matches(bags, self.clusters), self.centre, self.spread)
        return np.asarray(features @ self.coefficients)


def _clusters(blobs: Floats, rng: np.random.Generator) -> Floats:
    """Spherical k-means, from blobs drawn at random."""
    clusters = blobs[rng.permutation(len(blobs))[:_CLUSTERS]]
    for _ in range(10):
        clusters = unit(membership(renumbered((blobs @ clusters.T).argmax(axis=1))) @ blobs)
    return clusters.astype(np.float32)


def _matches(bags: Sequence[Floats], clusters: Floats) -> Floats:
    return np.array([(unit(blobs) @ clusters.T).max(axis=0) for blobs in bags])


def _features(matches: Floats, centre: Floats, spread: float) -> Floats:
    return np.column_stack([(matches - centre) / spread, np.ones(len(matches))]).astype(np.float32)
