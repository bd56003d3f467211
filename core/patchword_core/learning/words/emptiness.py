"""Whether a photo shows any of the words at all.

Every photo with a word is an example of this, so it carries over to a new place far better than
any one word does.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from patchword_core.arrays import Bools, Floats
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.words.calibration import rising_logistic
from patchword_core.learning.words.kernel_ridge import KernelRidge, fit_kernel_ridge
from patchword_core.progress import Progress


@dataclass(frozen=True, eq=False)
class Presence:
    """The chance (N) that something is there, by regressions on "nothing" and "something"."""

    scorer: KernelRidge
    offset: float
    slope: float

    def __call__(self, X: Floats) -> Floats:
        return self.chances(self.scorer(X))

    def chances(self, scores: Floats) -> Floats:
        return np.asarray(expit(self.offset + self.slope * np.diff(scores)[:, 0]), np.float32)


def fit_presence(
    X: Floats, empty: Bools, holdout: Holdout, rng: np.random.Generator, progress: Progress
) -> tuple[Presence, list[Floats]]:
    """Also returns the held-out chances for each partition."""
    targets = np.column_stack([empty, ~empty]).astype(np.int8)
    scorer, held_out = fit_kernel_ridge(X, targets, holdout, rng, progress)
    terms = np.column_stack([np.ones(len(X)), np.diff(held_out[0])])
    presence = Presence(scorer, *rising_logistic(terms, ~empty, holdout.weights, 1).tolist())
    return presence, [presence.chances(scores) for scores in held_out]
