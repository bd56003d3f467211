"""Where a thing is that is too small for the cut, judged from captions alone.

A prototype is discriminative for a word if the photos with the word each hold something like it,
and the others do not. The ground around a thing is less so: it turns up without the thing too.
"""

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.bags import Bags

# Captions cannot place a word that this share of them have.
_EVERYWHERE = 0.9


def everywhere(present: Bools) -> Bools:
    """Which words (columns) are in nearly every caption (row)."""
    return np.asarray(present.mean(axis=0) >= _EVERYWHERE)


def discriminativeness(embeddings: Bags, shares: Floats, present: Bools, groups: Ints) -> Floats:
    """Scores (prototypes, words), about 1 for a photo's most discriminative prototype of a word.

    `embeddings` holds unit vectors and `shares` the part of its photo that each stands for.
    `present` is (photos, words), and a photo's prototypes get 0 for the words that it lacks. Photos
    of one group do not vouch for each other.
    """
    return _relative(_effects(embeddings, shares, present, groups), embeddings, present)


def photos_for_each_word(present: Bools, most: int, each: int) -> Ints:
    """Up to `most` rows of `present`, in order: words take turns until they have `each`."""
    waiting = [iter(np.flatnonzero(column).tolist()) for column in present.T]
    chosen: dict[int, None] = {}
    for _ in range(each):
        for rows in waiting:
            if len(chosen) < most and (row := next(rows, None)) is not None:
                chosen[row] = None
    return np.array(sorted(chosen), np.intp)


def _effects(embeddings: Bags, shares: Floats, present: Bools, groups: Ints) -> Floats:
    """How much more each prototype is found with each word."""
    matches = np.empty((len(embeddings), len(embeddings.blobs)), np.float32)
    pairs = zip(
        embeddings.split(embeddings.blobs), embeddings.split(shares.astype(np.float32)), strict=True
    )
    for row, (own, areas) in zip(matches, pairs, strict=True):
        likeness = own @ embeddings.blobs.T
        # Less the mean, so that a prototype is not found merely because the whole scene is alike.
        row[:] = likeness.max(axis=0) - areas @ likeness
    apart = groups[:, None] != groups[embeddings.owners]
    matches -= (matches * apart).sum(axis=0) / np.maximum(apart.sum(axis=0), 1)
    matches *= apart
    # A regression on all words at once keeps apart those that often come together.
    words = (present - present.mean(axis=0)).astype(np.float32)
    inverse = np.linalg.inv(words.T @ words + np.eye(words.shape[1]))
    effects = np.maximum(inverse @ words.T @ matches, 0).T * present[embeddings.owners]
    spread = matches.std(axis=0)[:, None] + 1e-6
    return np.asarray(effects / spread**0.5)


def _relative(scores: Floats, embeddings: Bags, present: Bools) -> Floats:
    """The scores divided by the mean of the photo's best score and the word's usual best."""
    best = np.maximum.reduceat(scores, embeddings.starts[:-1])
    columns = zip(best.T, present.T, strict=True)
    usual = np.array([np.quantile(each[has], 0.75) if has.any() else 0 for each, has in columns])
    return np.asarray(2 * scores / (best[embeddings.owners] + usual + 1e-9), np.float32)
