"""Choosing the look-alike patches whose answer would teach most about a word."""

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.bags import Bags
from patchword_core.learning.patches.prototypes import updated_beliefs

SHEET = 6
# The first sheets look for the word, and later ones for where it ends.
_SEARCHING_SHEETS = 3
_ALIKE = 0.5


class Questioner:
    """Picks sheets for one word from N `looks`, its photos' specimens, with beliefs `prior` (N)."""

    def __init__(self, looks: Bags, prior: Floats) -> None:
        self._looks, self._prior = looks.blobs, prior
        # Each specimen's sheet is itself and its closest matches, one from a photo.
        matches, likeness = [], []
        for start, own in zip(looks.starts.tolist(), looks.split(looks.blobs), strict=False):
            products = looks.blobs @ own.T
            matches.append(start + products.argmax(axis=1))
            likeness.append(products.max(axis=1))
        closest = np.argsort(-np.array(likeness), axis=0, kind="stable")[:SHEET]
        self._sheets = np.take_along_axis(np.array(matches), closest, 0).T
        self._alike = np.take_along_axis(np.array(likeness), closest, 0).mean(axis=0)

    def next_sheet(self, known: Floats, shows: Bools, seen: Bools) -> Ints:
        """Rows of `looks`, given the looks that were answered. Empty when all have been `seen`."""
        beliefs, doubt = updated_beliefs(self._looks, self._prior, known, shows)
        is_searching = not shows.any() or len(known) < _SEARCHING_SHEETS * SHEET
        worth = doubt + (beliefs if is_searching else -abs(beliefs))
        worth = worth[self._sheets].mean(axis=1) + _ALIKE * self._alike
        worth[seen[self._sheets].mean(axis=1) >= 0.5] = -np.inf
        sheet = self._sheets[worth.argmax()]
        return np.asarray(sheet[~seen[sheet]] if np.isfinite(worth.max()) else sheet[:0])
