"""How often each word is right at each score, and from which score it can be accepted unseen."""

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.scoring.ranges import wilson_interval
from patchword_core.records import FEWEST_SCENES

# The lowest score of each band.
BANDS = np.array([0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98], np.float32)
# A word is sure from a score at which its precision is at least this, nine times in ten.
_SURE, _Z = 0.9, 1.28
# Or else a word's many good suggestions would carry a band of poor ones.
_LEAST_IN_BAND = 0.8
# The precision of all words at that score counts as this many trials of each.
_POOLED_TRIALS = 10
# Held-out photos count as no more than this, so that decisions on other photos can overturn them.
_MOST_HELD_OUT = 50


def tally(words: Ints, scores: Floats, right: Bools, scenes: Ints, count: int) -> Floats:
    """How many suggestions were right and wrong, shaped (`count` words, bands, 2).

    The suggestions of a word for one scene stand or fall together, so they share one trial.
    """
    kept = scores >= BANDS[0]
    words, bands = words[kept], BANDS.searchsorted(scores[kept], "right") - 1
    trials = scenes[kept].astype(np.int64) * count + words
    _, trials, sizes = np.unique(trials, return_inverse=True, return_counts=True)
    counts = np.zeros((count, len(BANDS), 2), np.float32)
    np.add.at(counts, (words, bands, 1 - right[kept]), 1 / sizes[trials])
    return counts


def sure_scores(held_out: Floats, decided: Floats) -> Floats:
    """The score from which each word is sure, or infinity, given two tallies.

    The decisions may also speak alone: where captions leave a word out, it only seems to be wrong.
    """
    above = _from_each_band(held_out)
    above *= _MOST_HELD_OUT / np.maximum(above.sum(axis=2, keepdims=True), _MOST_HELD_OUT)
    own = _from_each_band(decided)
    is_sure = _are_sure(held_out + decided, above + own) | _are_sure(decided, own)
    return np.asarray(np.where(is_sure, BANDS, np.inf).min(axis=1))


def _from_each_band(counts: Floats) -> Floats:
    return counts[:, ::-1].cumsum(axis=1)[:, ::-1]


def _are_sure(within: Floats, above: Floats) -> Bools:
    """Whether each word is sure from each band, given its tallies `within` and from that band."""
    lowest = wilson_interval(*_pooled(above), _Z)[0]
    has_evidence = above.sum(axis=2) >= FEWEST_SCENES
    return np.asarray(has_evidence & (lowest >= _SURE) & (_pooled(within)[0] >= _LEAST_IN_BAND))


def _pooled(counts: Floats) -> tuple[Floats, Floats]:
    """Each precision, drawn towards that of all words, and the number of trials behind it."""
    overall = counts.sum(axis=0) + 1
    counts = counts + _POOLED_TRIALS * overall / overall.sum(axis=1, keepdims=True)
    trials = counts.sum(axis=2)
    return counts[..., 0] / trials, trials
