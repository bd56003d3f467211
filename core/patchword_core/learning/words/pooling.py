"""Letting the frames of a burst inform each other.

They show one visitor, so their evidence for each word is pooled. Whether it is in a given frame is
that frame's own question, but the others help: empty frames are nearly identical.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.partitions import by_size, membership, renumbered
from patchword_core.learning.words.calibration import rising_logistic
from patchword_core.learning.words.tree_crf import Potentials

NO_MOTION = np.zeros(0, np.float32)
_STILLEST, _USUAL, _LIVELIEST = 0.001, 0.02, 0.1
_COPY = 1e-5
_FEWEST_FRAMES = 5


@dataclass(frozen=True, eq=False)
class Frames:
    """Each photo's run of successive frames, and how far it is from the likest of the others.

    `motion` is on a log scale, and NaN for a photo on its own.
    """

    runs: Ints
    motion: Floats

    @classmethod
    def of(cls, vectors: Floats, runs: Ints) -> "Frames":
        runs, apart = renumbered(runs), np.full(len(runs), np.nan)
        for rows in by_size(runs):
            if rows.shape[1] > 1:
                between = 1 - vectors[rows] @ vectors[rows].swapaxes(1, 2)
                # Neither the frame itself nor a copy of it says anything about motion.
                apart[rows] = np.fmin.reduce(np.where(between > _COPY, between, np.nan), axis=2)
        return cls(runs, np.log(np.clip(apart, _STILLEST, _LIVELIEST) / _USUAL))

    @property
    def in_company(self) -> Bools:
        return ~np.isnan(self.motion)


@dataclass(frozen=True, eq=False)
class Pooling:
    """A map of N frames' potentials and presence (N) to the same, informed by their runs.

    `share` of a frame's potentials are its run's. `motion` weighs `_terms`, or is empty.
    """

    share: float
    motion: Floats

    def __call__(
        self, potentials: Potentials, presence: Floats, frames: Frames
    ) -> tuple[Potentials, Floats]:
        if self.motion.size:
            informed = expit(_terms(presence, frames) @ self.motion)
            presence = np.where(frames.in_company, informed, presence).astype(np.float32)
        # An empty frame knows nothing of what the others show.
        node, edge = (pooled(own, self.share, presence, frames.runs) for own in potentials)
        return (node, edge), presence


def pooled(rows: Floats, share: float, weights: Floats, runs: Ints) -> Floats:
    """The frames' `rows`, with a `share` of each replaced by the weighted mean over its run."""
    votes = membership(runs) * (weights + 1e-6)
    means = (votes @ rows)[runs] / votes.sum(axis=1)[runs, None]
    return np.asarray(rows + share * (means - rows))


def fit_motion(presence: Floats, frames: Frames, empty: Bools, weights: Floats) -> Floats:
    """The weights of `_terms`, from held-out `presence`. Empty if too few frames are in runs."""
    rows = frames.in_company
    if min(weights @ (rows & empty), weights @ (rows & ~empty)) < _FEWEST_FRAMES:
        return NO_MOTION
    fitted = rising_logistic(_terms(presence, frames)[rows], ~empty[rows], weights[rows], 1)
    # Halfway to appearance alone, or an animal that stands still would be called empty.
    return (fitted + np.array([0, 1, 0], np.float32)) / 2


def _terms(presence: Floats, frames: Frames) -> Floats:
    odds = logit(np.clip(presence, 1e-5, 1 - 1e-5))
    return np.column_stack([np.ones(len(odds)), odds, frames.motion])
