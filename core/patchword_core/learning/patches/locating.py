"""Where in its photos a word is, judged from captions alone.

A look is particular to a word if the photos with the word each hold something like it, and the
others do not. The ground around a thing is less so: it turns up without the thing too.
"""

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.bags import Bags
from patchword_core.learning.patches.movement import movement

# Captions cannot place a word that this share of them have.
_EVERYWHERE = 0.9
_FEWEST_TO_JUDGE = 20
_FEWEST_EXAMPLES = 5
# In standard errors. Words dealt out at random reach about 2.
_BEYOND_CHANCE = 3.0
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
    group do not vouch for each other. In front of fixed cameras a word is what moves, unless its
    own look is beyond all doubt.
    """
    scores, errors = _effects(looks, shares, present, groups)
    if (moving := movement(looks, shares, groups)) is not None:
        doubtful = _best(errors, looks, present)[1] < 2 * _BEYOND_CHANCE
        scores[:, doubtful] = moving[:, None] * present[looks.owners][:, doubtful]
    return _relative(scores, looks, present)


def _effects(looks: Bags, shares: Floats, present: Bools, groups: Ints) -> tuple[Floats, Floats]:
    """How much more each look is found with each word: as a score, and in standard errors."""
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
    inverse = np.linalg.inv(words.T @ words + np.eye(words.shape[1]))
    effects = np.maximum(inverse @ words.T @ matches, 0).T * present[looks.owners]
    spread = matches.std(axis=0)[:, None] + 1e-6
    return effects / spread**0.5, effects / (spread * np.diag(inverse) ** 0.5)


def _relative(scores: Floats, looks: Bags, present: Bools) -> Floats:
    """Against the mean of the photo's best score and the word's usual best."""
    best, usual = _best(scores, looks, present)
    return np.asarray(2 * scores / (best[looks.owners] + usual + 1e-9), np.float32)


def _best(scores: Floats, looks: Bags, present: Bools) -> tuple[Floats, Floats]:
    """Each photo's best score for each word, and each word's upper quartile of those."""
    best = np.maximum.reduceat(scores, looks.starts[:-1])
    columns = zip(best.T, present.T, strict=True)
    return best, np.array(
        [np.quantile(each[has], 0.75) if has.any() else 0 for each, has in columns]
    )


def leaves_much_out(looks: Bags, shares: Floats, present: Bools, groups: Ints) -> bool:
    """Whether photos show much that their captions do not name. Too few to tell is a no."""
    present = present[:, ~everywhere(present) & (present.sum(axis=0) >= _FEWEST_EXAMPLES)]
    if present.any(axis=1).sum() < _FEWEST_TO_JUDGE:
        return False
    is_short = present.sum() < _SHORT_CAPTION * present.any(axis=1).sum()
    scores, errors = _effects(looks, shares, present, groups)
    # A word that has no look of its own still has a best one, and many such would cover a photo.
    seen = _best(errors, looks, present)[1] > _BEYOND_CHANCE
    if present[:, seen].any(axis=1).sum() >= _FEWEST_TO_JUDGE:
        scores, present = scores[:, seen], present[:, seen]
    described = _relative(scores, looks, present).max(axis=1) > _DESCRIBED
    share = np.average(described, weights=shares * present[looks.owners].any(axis=1))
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
