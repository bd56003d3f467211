"""Where in its photos a word is, judged from captions alone.

A look is particular to a word if the photos with the word each hold something like it, and the
others do not. The ground around a thing is less so: it turns up without the thing too.
"""

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.bags import Bags

# Captions cannot place a word that this share of them have.
_EVERYWHERE = 0.9
_FEWEST_TO_JUDGE = 20
_FEWEST_EXAMPLES = 5
# A look counts as described from this particularity. Captions that name everything describe over
# half of the area, and those of small things under a fifth.
_DESCRIBED = 0.6
_LEAST_DESCRIBED = 0.38
# Captions of about one word name a subject, unless that fills the photo.
_SHORT_CAPTION = 1.5
_LEAST_DESCRIBED_BY_SHORT = 0.55


def everywhere(present: Bools) -> Bools:
    """Which words (columns) are in nearly every caption (row)."""
    return np.asarray(present.mean(axis=0) >= _EVERYWHERE)


def particularity(looks: Bags, shares: Floats, present: Bools, groups: Ints) -> Floats:
    """(looks, words): about 1 for the look in a photo that is most particular to a word.

    `looks` holds unit vectors and `shares` the part of its photo that each stands for. `present`
    is (photos, words), and a photo's looks get 0 for the words that it lacks. Photos of one
    group do not vouch for each other.
    """
    matches = np.empty((len(looks), len(looks.blobs)), np.float32)
    pairs = zip(looks.split(looks.blobs), looks.split(shares.astype(np.float32)), strict=True)
    for row, (own, areas) in zip(matches, pairs, strict=True):
        likeness = own @ looks.blobs.T
        # Less the mean, so that a look is not found merely because the whole scene is alike.
        row[:] = likeness.max(axis=0) - areas @ likeness
    apart = groups[:, None] != groups[looks.owners]
    matches -= (matches * apart).sum(axis=0) / np.maximum(apart.sum(axis=0), 1)
    matches *= apart
    # A regression on all words at once keeps apart those that often come together.
    words = (present - present.mean(axis=0)).astype(np.float32)
    effects = np.linalg.solve(words.T @ words + np.eye(words.shape[1]), words.T) @ matches
    scores = np.maximum(effects / (matches.std(axis=0) + 1e-6) ** 0.5, 0).T * present[looks.owners]
    best = np.maximum.reduceat(scores, looks.starts[:-1])
    usual = [
        np.quantile(column[has], 0.75) if has.any() else 0
        for column, has in zip(best.T, present.T, strict=True)
    ]
    return np.asarray(2 * scores / (best[looks.owners] + usual + 1e-9), np.float32)


def leaves_much_out(looks: Bags, shares: Floats, present: Bools, groups: Ints) -> bool:
    """Whether photos show much that their captions do not name. Too few to tell is a no."""
    judged = ~everywhere(present) & (present.sum(axis=0) >= _FEWEST_EXAMPLES)
    counted = np.asarray(present[:, judged].any(axis=1))
    if counted.sum() < _FEWEST_TO_JUDGE:
        return False
    described = particularity(looks, shares, present[:, judged], groups).max(axis=1) > _DESCRIBED
    share = np.average(described, weights=shares * counted[looks.owners])
    is_short = present[counted].sum(axis=1).mean() < _SHORT_CAPTION
    return bool(share < (_LEAST_DESCRIBED_BY_SHORT if is_short else _LEAST_DESCRIBED))


def photos_for_each_word(present: Bools, most: int, each: int) -> Ints:
    """Up to `most` rows of `present`, in order: words take turns until they have `each`."""
    waiting = [iter(np.flatnonzero(column).tolist()) for column in present.T]
    chosen: dict[int, None] = {}
    for _ in range(each):
        for rows in waiting:
            if len(chosen) < most and (row := next(rows, None)) is not None:
                chosen[row] = None
    return np.array(sorted(chosen), np.intp)
