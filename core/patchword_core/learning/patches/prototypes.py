"""A few patches that stand for all the looks in a sample of captioned photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.bags import Bags
from patchword_core.learning.patches.locating import particularity
from patchword_core.learning.patches.tokens import comparable, quantised
from patchword_core.learning.projection import Projection
from patchword_core.learning.vectors import unit

_A_PHOTO = 48
_MOST_A_PHOTO = 96
_MOST_PATCHES = 40_000
# From this particularity a specimen is taken for the word itself, and not for its surroundings.
_PARTICULAR = 0.8
_STEEPNESS = 3.0
_NAMED = 0.5
# The Gaussian process that spreads what is known of some patches to others like them.
_REACH = 0.35
_NOISE = 0.3


@dataclass(frozen=True, eq=False)
class Picked:
    """One photo's specimens: tokens, (row, column) in a grid of `shape`, and shares of its area."""

    tokens: Ints
    cells: Ints
    shares: Floats
    shape: tuple[int, int]


def pick(grid: Floats) -> Picked:
    """Clusters begin at the patches furthest apart, so that a small thing gets one of its own."""
    flat = grid.reshape(-1, grid.shape[2])
    considered = np.arange(0, len(flat), -(-len(flat) // _MOST_PATCHES))
    looks = unit(flat[considered])
    looks = unit(looks - 0.75 * looks.mean(axis=0))
    usual = looks.mean(axis=0)
    seeds = [int((looks @ usual).argmax())]
    nearest = looks @ looks[seeds[0]]
    count = np.clip(len(flat) // 64, _A_PHOTO, _MOST_A_PHOTO)
    while len(seeds) < count and nearest.min() < 0.999:
        seeds.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, looks @ looks[seeds[-1]])
    centres = looks[seeds]
    for _ in range(2):
        members = (looks @ centres.T).argmax(axis=1) == np.arange(len(centres))[:, None]
        members = members[members.any(axis=1)]
        centres = unit(members @ looks)
    # The patch that has most of what sets its cluster apart from the rest of the photo.
    chosen = considered[np.where(members, (centres - usual / 2) @ looks.T, -np.inf).argmax(axis=1)]
    cells = np.column_stack(np.divmod(chosen, grid.shape[1]))
    shape = grid.shape[0], grid.shape[1]
    return Picked(quantised(flat[chosen]), cells, members.mean(axis=1), shape)


@dataclass(frozen=True, eq=False)
class Prototypes:
    """N specimens from P photos, of which photo i has the next `sizes[i]`.

    `tokens` is (N, D). `shares` (N) are parts of their photos, and `names` (N) the words that
    MLBoost gives their segments. `present` (P, words) holds the captions. `photos` (P) are
    fingerprints, and `groups` (P) number the scenes.
    """

    tokens: Ints
    shares: Floats
    names: Ints
    sizes: Ints
    present: Bools
    photos: Ints
    groups: Ints

    @classmethod
    def of(
        cls, picks: Sequence[Picked], names: Ints, present: Bools, photos: Ints, groups: Ints
    ) -> "Prototypes":
        return cls(
            np.vstack([picked.tokens for picked in picks]),
            np.concatenate([picked.shares for picked in picks]).astype(np.float32),
            names,
            np.array([len(picked.tokens) for picked in picks]),
            present,
            photos,
            groups,
        )

    @cached_property
    def looks(self) -> Bags:
        return Bags(self._comparable[0], self.sizes)

    def signature_of(self, tokens: Floats | Ints) -> Floats:
        """Other tokens, in a form to compare with `looks`."""
        return unit(self._comparable[1](unit(tokens)))

    def may_show(self, words: Ints) -> Bools:
        """(N, words): whether the caption allows it. Captions say nothing of a word they lack."""
        allows = np.ones((len(self.sizes), len(words)), bool)
        known = words < self.present.shape[1]
        allows[:, known] = self.present[:, words[known]]
        return np.asarray(allows[self.looks.owners])

    def beliefs(self, words: Ints, ubiquitous: Ints, background: bool) -> Floats:
        """(N, words): from -1 to 1, whether captions alone suggest that a specimen is the word.

        With a `background`, only a word's most particular looks are it. Without, MLBoost decides.
        """
        beliefs = np.where(self.names[:, None] == words, _NAMED, -_NAMED).astype(np.float32)
        placed = np.setdiff1d(np.flatnonzero(self.present.any(axis=0)), ubiquitous)
        if background and (wanted := np.isin(words, placed)).any():
            # Other words help to tell these apart, but a regression has room for only so many.
            among = np.union1d(words[wanted], placed[: len(self.sizes) // 4])
            scores = particularity(self.looks, self.shares, self.present[:, among], self.groups)
            scores = scores[:, np.searchsorted(among, words[wanted])]
            beliefs[:, wanted] = ((scores - _PARTICULAR) * _STEEPNESS).clip(-1, 1)
        beliefs[:, ~np.isin(words, placed)] = -_NAMED
        return np.where(self.may_show(words), beliefs, -1)

    @cached_property
    def _comparable(self) -> tuple[Floats, Projection]:
        return comparable(self.tokens)


def updated_beliefs(
    looks: Floats, prior: Floats, known: Floats, shows: Bools
) -> tuple[Floats, Floats]:
    """Beliefs about `looks`, and the doubt left, given whether each of `known` shows the word.

    This is a Gaussian process around the `prior`. Doubt runs from 0 to 1.
    """
    if not len(known) or not len(looks):
        return prior, np.ones_like(prior)
    across = _kernel(looks, known)
    surprises = np.where(shows, 1, -1) - prior[across.argmax(axis=0)]
    inverse = np.linalg.inv(_kernel(known, known) + _NOISE * np.eye(len(known)))
    gains = across @ inverse.astype(np.float32)
    return prior + gains @ surprises, np.sqrt(np.maximum(1 - (gains * across).sum(axis=1), 0))


def _kernel(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.exp((first @ second.T - 1) / _REACH))
