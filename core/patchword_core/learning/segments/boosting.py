"""The arithmetic of one MLBoost round: D and q, the vote, the pseudoloss and the new weights.

Every array has a row for each photo and a column for each word. In `truth`, UNKNOWN words are
neither rewarded nor punished.
"""

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.scoring.metrics import UNKNOWN, top_n

# A word ranked lower gets under a millionth of a vote.
_VOTED_RANKS = 24


def distributions(weights: Floats, truth: Ints, count_missed: bool) -> tuple[Floats, Floats]:
    """D over photos, and q over each photo's wrong words.

    The paper's D follows the wrong words alone. `count_missed` adds the true words' weights.
    """
    wrong = weights * (truth == 0)
    photos = wrong.sum(axis=1)
    confusions = wrong / np.maximum(photos, 1e-30)[:, None]
    if count_missed:
        photos = _row_means(weights, truth, 0) + _row_means(weights, truth, 1)
    photos = photos + 1e-30
    return photos / photos.sum(), confusions


def rank_votes(labellings: Floats) -> Floats:
    """Each blob gives its word of rank r the weight 2^-r."""
    order = np.argsort(-labellings, axis=1, kind="stable")[:, :_VOTED_RANKS]
    shares = 0.5 ** np.arange(order.shape[1])
    votes = np.zeros_like(labellings)
    np.put_along_axis(votes, order, shares / shares.sum(), axis=1)
    return votes


def pseudoloss(hypothesis: Floats, truth: Ints, photos: Floats, confusions: Floats) -> float:
    """ε = ½ Σ_i D(i) [1 − mean_{y∈Y_i} h(i,y) + Σ_{y∉Y_i} q(i,y) h(i,y)]."""
    losses = 1 - _row_means(hypothesis, truth, 1) + (confusions * hypothesis).sum(axis=1)
    return float(photos @ losses / 2)


def round_weight(loss: float) -> float:
    """log(1/β), with β = ε / (1 − ε). It is negative for a round worse than chance."""
    bounded = min(max(loss, 1e-6), 1 - 1e-6)
    return float(np.log((1 - bounded) / bounded))


def reweighted(weights: Floats, hypothesis: Floats, truth: Ints, speed: float) -> Floats:
    """Multiply by K where the best |Y_i| words and the truth disagree, and divide elsewhere."""
    present = truth == 1
    annotation = top_n(np.where(truth == UNKNOWN, -1, hypothesis), present.sum(axis=1))
    return np.where(annotation != present, weights * speed, weights / speed)


def _row_means(values: Floats, truth: Ints, state: int) -> Floats:
    among = truth == state
    return np.asarray((values * among).sum(axis=1) / np.maximum(among.sum(axis=1), 1))
