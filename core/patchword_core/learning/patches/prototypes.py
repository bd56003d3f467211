"""Prototypes: a few patches that stand for a sample of photos, and which of them to ask about."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.bags import Bags
from patchword_core.learning.patches.locating import discriminativeness
from patchword_core.learning.patches.tokens import comparable, quantised
from patchword_core.learning.projection import Projection
from patchword_core.learning.vectors import unit

_A_PHOTO = 48
_MOST_A_PHOTO = 96
_MOST_PATCHES = 40_000
# From this score a prototype is taken for the word itself, and not for its surroundings.
_DISCRIMINATIVE = 0.8
_STEEPNESS = 3.0
_NAMED = 0.5
# The Gaussian process that spreads what is known of some patches to others like them.
_REACH = 0.35
_NOISE = 0.3
PATCHES_A_SHEET = 6
# The first sheets look for the word, and later ones for where it ends.
_SEARCHING_SHEETS = 3
_ALIKE = 0.5


@dataclass(frozen=True, eq=False)
class PhotoPrototypes:
    """One photo's prototypes: tokens, (row, column) in a grid of `shape`, and shares of area."""

    tokens: Ints
    cells: Ints
    shares: Floats
    shape: tuple[int, int]


def pick_prototypes(grid: Floats) -> PhotoPrototypes:
    """A photo's prototypes by k-means, seeded far apart so that a small thing gets its own."""
    flat = grid.reshape(-1, grid.shape[2])
    considered = np.arange(0, len(flat), -(-len(flat) // _MOST_PATCHES))
    embeddings = unit(flat[considered])
    embeddings = unit(embeddings - 0.75 * embeddings.mean(axis=0))
    usual = embeddings.mean(axis=0)
    seeds = [int((embeddings @ usual).argmax())]
    nearest = embeddings @ embeddings[seeds[0]]
    count = np.clip(len(flat) // 64, _A_PHOTO, _MOST_A_PHOTO)
    while len(seeds) < count and nearest.min() < 0.999:
        seeds.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, embeddings @ embeddings[seeds[-1]])
    centres = embeddings[seeds]
    for _ in range(2):
        members = (embeddings @ centres.T).argmax(axis=1) == np.arange(len(centres))[:, None]
        members = members[members.any(axis=1)]
        centres = unit(members @ embeddings)
    # The patch that has most of what sets its cluster apart from the rest of the photo.
    chosen = considered[
        np.where(members, (centres - usual / 2) @ embeddings.T, -np.inf).argmax(axis=1)
    ]
    cells = np.column_stack(np.divmod(chosen, grid.shape[1]))
    shape = grid.shape[0], grid.shape[1]
    return PhotoPrototypes(quantised(flat[chosen]), cells, members.mean(axis=1), shape)


@dataclass(frozen=True, eq=False)
class Prototypes:
    """N prototypes from P photos, of which photo i has the next `sizes[i]`.

    `tokens` is (N, D). `shares` (N) are parts of their photos, and `names` (N) the words, or
    BACKGROUND, that MLBoost gives their segments. `present` (P, words) holds the captions. `photos`
    (P) are fingerprints, and `groups` (P) number the scenes.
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
        cls,
        picks: Sequence[PhotoPrototypes],
        names: Ints,
        present: Bools,
        photos: Ints,
        groups: Ints,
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
    def embeddings(self) -> Bags:
        return Bags(self._comparable[0], self.sizes)

    def embed(self, tokens: Floats | Ints) -> Floats:
        """Other tokens as unit vectors in the space of `embeddings`."""
        return unit(self._comparable[1](unit(tokens)))

    def may_show(self, words: Ints) -> Bools:
        """Whether its caption lets each prototype be each word, as it does any added word."""
        allows = np.ones((len(self.sizes), len(words)), bool)
        known = words < self.present.shape[1]
        allows[:, known] = self.present[:, words[known]]
        return np.asarray(allows[self.embeddings.owners])

    def beliefs(self, words: Ints, ubiquitous: Ints, small_things: bool) -> Floats:
        """How far captions alone suggest that each prototype is each word: (N, words), -1 to 1.

        For `small_things`, only the most discriminative ones count. Otherwise MLBoost decides.
        """
        beliefs = np.where(self.names[:, None] == words, _NAMED, -_NAMED).astype(np.float32)
        placed = np.setdiff1d(np.flatnonzero(self.present.any(axis=0)), ubiquitous)
        if small_things and (wanted := np.isin(words, placed)).any():
            # Other words help to tell these apart, but a regression has room for only so many.
            among = np.union1d(words[wanted], placed[: len(self.sizes) // 4])
            scores = discriminativeness(
                self.embeddings, self.shares, self.present[:, among], self.groups
            )
            scores = scores[:, np.searchsorted(among, words[wanted])]
            beliefs[:, wanted] = ((scores - _DISCRIMINATIVE) * _STEEPNESS).clip(-1, 1)
        beliefs[:, ~np.isin(words, placed)] = -_NAMED
        return np.where(self.may_show(words), beliefs, -1)

    @cached_property
    def _comparable(self) -> tuple[Floats, Projection]:
        return comparable(self.tokens)


def updated_beliefs(
    embeddings: Floats, prior: Floats, known: Floats, shows: Bools
) -> tuple[Floats, Floats]:
    """Beliefs about `embeddings`, and the doubt left, given whether each of `known` shows the word.

    This is a Gaussian process around the `prior`. Doubt runs from 0 to 1.
    """
    if not len(known) or not len(embeddings):
        return prior, np.ones_like(prior)
    across = _kernel(embeddings, known)
    surprises = np.where(shows, 1, -1) - prior[across.argmax(axis=0)]
    inverse = np.linalg.inv(_kernel(known, known) + _NOISE * np.eye(len(known)))
    gains = across @ inverse.astype(np.float32)
    return prior + gains @ surprises, np.sqrt(np.maximum(1 - (gains * across).sum(axis=1), 0))


class Questioner:
    """Picks the sheets of similar prototypes whose answers would teach most about one word.

    `embeddings` holds its photos' N prototypes, and `prior` (N) the beliefs about them.
    """

    def __init__(self, embeddings: Bags, prior: Floats) -> None:
        self._embeddings, self._prior = embeddings.blobs, prior
        # Each prototype's sheet is itself and its closest matches, one from a photo.
        matches, likeness = [], []
        for start, own in zip(
            embeddings.starts.tolist(), embeddings.split(embeddings.blobs), strict=False
        ):
            products = embeddings.blobs @ own.T
            matches.append(start + products.argmax(axis=1))
            likeness.append(products.max(axis=1))
        closest = np.argsort(-np.array(likeness), axis=0, kind="stable")[:PATCHES_A_SHEET]
        self._sheets = np.take_along_axis(np.array(matches), closest, 0).T
        self._alike = np.take_along_axis(np.array(likeness), closest, 0).mean(axis=0)

    def next_sheet(self, known: Floats, shows: Bools, seen: Bools) -> Ints:
        """The next sheet's rows, given the `known` answers. Empty when all have been `seen`."""
        beliefs, doubt = updated_beliefs(self._embeddings, self._prior, known, shows)
        is_searching = not shows.any() or len(known) < _SEARCHING_SHEETS * PATCHES_A_SHEET
        worth = doubt + (beliefs if is_searching else -abs(beliefs))
        worth = worth[self._sheets].mean(axis=1) + _ALIKE * self._alike
        worth[seen[self._sheets].mean(axis=1) >= 0.5] = -np.inf
        sheet = self._sheets[worth.argmax()]
        return np.asarray(sheet[~seen[sheet]] if np.isfinite(worth.max()) else sheet[:0])


def _kernel(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.exp((first @ second.T - 1) / _REACH))
