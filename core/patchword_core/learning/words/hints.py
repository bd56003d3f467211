"""What a pretrained image-and-text model makes of each word, as evidence for the CRF.

It needs no examples, so it helps most where a word has few.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Hints:
    """A photo's likeness to each word, in standard deviations of the training photos'.

    `directions` is (words, D), and `centre` and `spread` are (words).
    """

    directions: Floats
    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, directions: Floats, photos: Sequence[Floats]) -> "Hints":
        directions = directions.astype(np.float32)
        likeness = _likeness(directions, photos)
        return cls(directions, likeness.mean(axis=0), likeness.std(axis=0) + 1e-6)

    def __call__(self, photos: Sequence[Floats]) -> Floats:
        """Hints (photos, words). Each photo is (views, D): the whole of it, and then its parts."""
        return (_likeness(self.directions, photos) - self.centre) / self.spread


def _likeness(directions: Floats, photos: Sequence[Floats]) -> Floats:
    by_view = (views.astype(np.float32) @ directions.T for views in photos)
    return np.array([cosines[0] + cosines[1:].max(axis=0) for cosines in by_view])
