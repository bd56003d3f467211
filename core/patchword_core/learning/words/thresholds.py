"""When a word is likely enough to be chosen."""

import numpy as np
from scipy.special import expit

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.scoring.metrics import UNKNOWN, harmonic_mean, weight_from

_LEVELS = np.arange(-2.5, 0.51, 0.125)
_SLOPES = np.arange(0, 0.61, 0.1)
# The share of empty photos that may get a word at no charge.
_WORDED_EMPTIES = 0.1
_EMPTY_SAMPLE = 1000
# About one standard error of the merit, on a few thousand photos.
_CHANCE = 0.01


def choose_thresholds(
    probabilities: Floats, truth: Ints, weights: Floats, empty: Bools | None = None
) -> Floats:
    """Thresholds whose odds are proportional to a power of each word's frequency.

    Two numbers serve all words, as a rare word has too few examples to tune its own. They
    maximise the sum of the field's F1, which counts all words alike, and micro-F1. Neither
    minds much a stray word on an `empty` photo, which costs a look, so that is charged too.
    """
    examples = weights @ (truth == 1)
    occurs = examples > 0
    frequency = np.log(np.maximum(examples, 1))
    relative = frequency - np.average(frequency, weights=examples)
    candidates = expit(_LEVELS[:, None, None] + _SLOPES[:, None] * relative).reshape(
        -1, len(occurs)
    )
    # Else a model that has learned nothing would do best by choosing every word.
    base_rate = np.maximum(examples, 1) / np.maximum(weights @ (truth != UNKNOWN), 1)
    candidates = np.maximum(candidates, np.minimum(1.25 * base_rate, 0.6))
    hits, guesses = np.zeros((2, *candidates.shape))
    for word, (scores, states) in enumerate(zip(probabilities.T, truth.T, strict=True)):
        for counts, among in ((hits, states == 1), (guesses, states != UNKNOWN)):
            counts[:, word] = weight_from(scores[among], weights[among], candidates[:, word])
    precision = (hits / np.maximum(guesses, 1e-9))[:, occurs].mean(axis=1)
    recall = (hits[:, occurs] / examples[occurs]).mean(axis=1)
    micro = 2 * hits.sum(axis=1) / (guesses.sum(axis=1) + examples.sum())
    merit = harmonic_mean(precision, recall) + micro
    if empty is not None and empty.any():
        sample = probabilities[empty][:: 1 + empty.sum() // _EMPTY_SAMPLE]
        worded = np.array([(sample >= bars).any(axis=1).mean() for bars in candidates])
        merit -= 2 * np.maximum(worded - _WORDED_EMPTIES, 0)
    # A rare word loses much of its evidence when a group is held out, and so does better in use
    # than it seems to here. Hence the steepest slope that is within chance of the best.
    slack = min(_CHANCE, 0.1 * float(np.mean(1 / examples[occurs])))
    by_slope = merit.reshape(len(_LEVELS), len(_SLOPES))
    slope = np.flatnonzero(by_slope.max(axis=0) >= merit.max() - slack)[-1]
    # Of equally good levels, as on easy data, the middle one has the most room to spare.
    best = np.flatnonzero(by_slope[:, slope] >= by_slope[:, slope].max() - 1e-9)
    return np.asarray(candidates[best[len(best) // 2] * len(_SLOPES) + slope])
