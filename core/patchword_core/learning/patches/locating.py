"""Where a thing is that is too small for the cut, judged from captions alone.

A prototype is discriminative for a word if the photos with the word each hold something like it,
and the others do not. The ground around a thing is less so: it turns up without the thing too.
"""

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.bags import Bags

# Captions cannot place a word that this share of them have.
_EVERYWHERE = 0.9
# In standard errors. Words dealt out at random reach about 2.
_BEYOND_CHANCE = 3.0
# Two frames whose prototypes match this well, on average, show one view.
_SAME_VIEW = 0.75
_COMPARED_FRAMES = 3
# Cameras are fixed if this share of the photos have such a frame, and something in them differs.
_MOSTLY = 0.75
_LEAST_CHANGE = 0.3
_BANK = 4000
_NEAREST_CHANGES = 8


def everywhere(present: Bools) -> Bools:
    """Which words (columns) are in nearly every caption (row)."""
    return np.asarray(present.mean(axis=0) >= _EVERYWHERE)


def discriminativeness(embeddings: Bags, shares: Floats, present: Bools, groups: Ints) -> Floats:
    """Scores (prototypes, words), about 1 for a photo's most discriminative prototype of a word.

    `embeddings` holds unit vectors and `shares` the part of its photo that each stands for.
    `present` is (photos, words), and a photo's prototypes get 0 for the words that it lacks. Photos
    of one group do not vouch for each other. In front of fixed cameras a word is what moves, unless
    its own appearance is beyond all doubt.
    """
    scores, errors = _effects(embeddings, shares, present, groups)
    if (moving := _movement(embeddings, shares, groups)) is not None:
        doubtful = _best(errors, embeddings, present)[1] < 2 * _BEYOND_CHANCE
        scores[:, doubtful] = moving[:, None] * present[embeddings.owners][:, doubtful]
    return _relative(scores, embeddings, present)


def has_fixed_cameras(embeddings: Bags, shares: Floats, groups: Ints) -> bool:
    """Whether most photos have another frame of the same view, in which something differs."""
    return _movement(embeddings, shares, groups) is not None


def photos_for_each_word(present: Bools, most: int, each: int) -> Ints:
    """Up to `most` rows of `present`, in order: words take turns until they have `each`."""
    waiting = [iter(np.flatnonzero(column).tolist()) for column in present.T]
    chosen: dict[int, None] = {}
    for _ in range(each):
        for rows in waiting:
            if len(chosen) < most and (row := next(rows, None)) is not None:
                chosen[row] = None
    return np.array(sorted(chosen), np.intp)


def _effects(
    embeddings: Bags, shares: Floats, present: Bools, groups: Ints
) -> tuple[Floats, Floats]:
    """How much more each prototype is found with each word: as a score, and in standard errors."""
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
    return effects / spread**0.5, effects / (spread * np.diag(inverse) ** 0.5)


def _relative(scores: Floats, embeddings: Bags, present: Bools) -> Floats:
    """The scores divided by the mean of the photo's best score and the word's usual best."""
    best, usual = _best(scores, embeddings, present)
    return np.asarray(2 * scores / (best[embeddings.owners] + usual + 1e-9), np.float32)


def _best(scores: Floats, embeddings: Bags, present: Bools) -> tuple[Floats, Floats]:
    """Each photo's best score for each word, and each word's upper quartile of those."""
    best = np.maximum.reduceat(scores, embeddings.starts[:-1])
    columns = zip(best.T, present.T, strict=True)
    return best, np.array(
        [np.quantile(each[has], 0.75) if has.any() else 0 for each, has in columns]
    )


def _movement(embeddings: Bags, shares: Floats, groups: Ints) -> Floats | None:
    """How much each prototype seems to be a thing that comes and goes. None if no camera is fixed.

    Before a fixed camera, a word's discriminative prototypes are those of the places where it was
    seen. The thing itself is what the scene's other frames lack.
    """
    own, areas = embeddings.split(embeddings.blobs), embeddings.split(shares)
    changes = np.full(len(shares), np.nan)
    for photo, change in enumerate(embeddings.split(changes)):
        others = [other for other in np.flatnonzero(groups == groups[photo]) if other != photo]
        matches = np.array([(own[photo] @ own[other].T).max(axis=1) for other in others])
        if others and (alike := matches @ areas[photo]).max() > _SAME_VIEW:
            closest = np.argsort(-alike)[:_COMPARED_FRAMES]
            change[:] = 1 - matches[closest[alike[closest] > _SAME_VIEW]].mean(axis=0)
    most = np.maximum.reduceat(changes, embeddings.starts[:-1])
    if np.mean(most > _LEAST_CHANGE) < _MOSTLY:
        return None
    # Light and leaves change too, but what is like an animal changes in other scenes as well.
    known = np.flatnonzero(~np.isnan(changes))
    bank = known[:: 1 + len(known) // _BANK]
    elsewhere = []
    for photo, blobs in enumerate(own):
        likeness = blobs @ embeddings.blobs[bank].T - 2 * (
            groups[embeddings.owners[bank]] == groups[photo]
        )
        nearest = np.argpartition(-likeness, min(_NEAREST_CHANGES, len(bank) - 1))[
            :, :_NEAREST_CHANGES
        ]
        elsewhere.append(changes[bank][nearest].mean(axis=1))
    changes[np.isnan(changes)] = np.median(changes[known])
    return np.asarray(np.sqrt((np.concatenate(elsewhere) * changes).clip(0) * shares**0.25))
