"""How far a figure could be from the truth, given how few independent scenes it rests on."""

from typing import TypeVar

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.learning.scoring.metrics import harmonic_mean, share
from patchword_core.records import Range

# Ranges hold the truth nineteen times in twenty.
_Z = 1.96
_RESAMPLES = 200
_Real = TypeVar("_Real", float, Floats)


def ratio_range(parts: Floats, wholes: Floats) -> Range:
    """Wilson's interval for Σ parts / Σ wholes, where each element is one group's.

    The groups are the trials. Unequal ones count as fewer (Kish's effective sample size).
    """
    total = float(wholes.sum())
    if not total:
        return 0.0, 1.0
    ratio, trials = min(float(parts.sum()) / total, 1), total**2 / float((wholes**2).sum())
    low, high = wilson_interval(ratio, trials, _Z)
    return max(low, 0.0), min(high, 1.0)


def wilson_interval(ratio: _Real, trials: _Real, z: float) -> tuple[_Real, _Real]:
    """The ends of Wilson's interval, at `z` standard deviations."""
    centre = (ratio * trials + z**2 / 2) / (trials + z**2)
    spread = z * (ratio * (1 - ratio) * trials + z**2 / 4) ** 0.5 / (trials + z**2)
    return centre - spread, centre + spread


def f1_range(f1: float, hits: Floats, guesses: Floats, examples: Floats) -> Range:
    """F1's interval, by the Bayesian bootstrap of groups. The arrays are (groups, words)."""
    draws = np.random.default_rng(0).standard_exponential((_RESAMPLES, len(hits)), np.float32)
    occurs = examples.any(axis=0)
    found, guessed, true = ((draws @ each)[:, occurs] for each in (hits, guesses, examples))
    resampled = harmonic_mean(share(found, guessed).mean(axis=1), share(found, true).mean(axis=1))
    spread = _Z * float(resampled.std())
    # A few scenes that are all right do not vary when resampled, and still prove little.
    sizes = examples.sum(axis=1)
    least, most = ratio_range(f1 * sizes, sizes)
    return max(min(f1 - spread, least), 0.0), min(max(f1 + spread, most), 1.0)
