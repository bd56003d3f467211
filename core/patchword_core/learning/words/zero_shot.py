"""The chance that a word belongs to a photo, from their vectors in a shared space.

A score depends on one photo, one word and the length of the word list, and on nothing else in the
folder. So a lone photo, a folder of one subject and a mixed one are treated alike, and a photo
can have no word at all. The weights below were chosen, mostly by logistic regression, on the
training captions of Corel-5k and MSRC.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.learning.vectors import unit

# Stored suggestions are reused while this stays the same: raise it with any change to the scores.
RULE_VERSION = 7
THRESHOLD = 0.2


@dataclass(frozen=True)
class _Understated:
    """Words that the web captions behind such a model seldom use, although they would be true.

    They, and words near them, gain `bonus` as far as a photo is more `like` than `unlike`.
    """

    words: tuple[str, ...]
    bonus: float
    like: tuple[str, ...]
    unlike: tuple[str, ...]
    per_cosine: float
    offset: float


_OUTDOORS = ("outdoors", "a landscape", "the countryside", "a street", "wildlife", "a garden")
_NOT_OUTDOORS = (
    *("indoors", "a room", "an object", "a meal", "a studio portrait"),
    *("a texture", "a blank image", "a document", "a diagram", "a microscope slide"),
)
_PEOPLE = ("people", "a person", "portrait")
_UNDERSTATED = (
    # Captions leave out what is merely behind the subject.
    _Understated(
        words=("sky", "clouds", "water", "grass", "tree", "road", "building"),
        bonus=3.6,
        like=_OUTDOORS,
        unlike=_NOT_OUTDOORS,
        per_cosine=100.0,
        offset=0.0,
    ),
    # Captions call people by name.
    _Understated(
        words=(*_PEOPLE, "body", "face"),
        bonus=5.0,
        like=_PEOPLE,
        unlike=_OUTDOORS + _NOT_OUTDOORS,
        per_cosine=200.0,
        offset=-1.0,
    ),
)
LANDMARKS = tuple(word for kind in _UNDERSTATED for word in kind.words + kind.like + kind.unlike)

_INTERCEPT = -3.4
_PER_COSINE = 75.0
# Each word of a long list is less likely than each of a few that were picked for these photos.
_PER_LOG_LENGTH = -0.75
# Shorter lists gain no more, or they could never answer "none of these".
_SHORTEST_LIST = 40
# Directions in which everyday words vary by more than this share of their variance are damped.
_RIDGE = 0.01
# A word starts to share an understated word's bonus at this cosine with it.
_NEAR = 0.5


@dataclass(frozen=True, eq=False)
class ZeroShot:
    """A map from photos' vectors to words' log-odds.

    `directions` is (words, D). For each understated kind, `gates` is (D) and `bonuses` (words).
    """

    directions: Floats
    bias: float
    gates: Floats
    bonuses: Floats

    @classmethod
    def of(
        cls,
        words: Sequence[str],
        everyday: Sequence[str],
        vectors: Callable[[Sequence[str]], Floats],
    ) -> "ZeroShot":
        """The map for `words`. `vectors` gives unit text vectors for them and for any others."""
        centre = vectors(everyday).mean(axis=0, dtype=np.float64)
        own = vectors(words) - centre
        gates, bonuses = [], []
        for kind in _UNDERSTATED:
            contrast = vectors(kind.like).mean(axis=0) - vectors(kind.unlike).mean(axis=0)
            gates.append(kind.per_cosine * contrast)
            bonuses.append(kind.bonus * _nearness(own, vectors(kind.words) - centre))
        return cls(
            directions=_PER_COSINE * (own + _distinctive(own, vectors(everyday) - centre)) / 2,
            bias=_INTERCEPT + _PER_LOG_LENGTH * math.log(max(len(words), _SHORTEST_LIST)),
            gates=np.array(gates),
            bonuses=np.array(bonuses),
        )

    def log_odds(self, views: Floats) -> Floats:
        """Log-odds (photos, words) from (photos, views, width), where view 0 is the whole photo.

        The best of the other views counts as much as the whole, which finds what is off-centre.
        """
        flat = views.reshape(-1, views.shape[2]) @ self.directions.T
        evidence = flat.reshape(*views.shape[:2], -1)
        both = (evidence[:, 0] + evidence[:, 1:].max(axis=1)) / 2
        return np.asarray(both + self._prior(views[:, 0]))

    def log_odds_of_whole(self, vectors: Floats) -> Floats:
        """Log-odds (photos, words) from whole-photo vectors alone."""
        return np.asarray(vectors @ self.directions.T + self._prior(vectors))

    def _prior(self, wholes: Floats) -> Floats:
        opened = probability(wholes @ self.gates.T + [kind.offset for kind in _UNDERSTATED])
        return np.asarray(self.bias + opened @ self.bonuses)


def probability(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def _distinctive(own: Floats, everyday: Floats) -> Floats:
    """Each word less what it shares with others, so that a sheep is little evidence of a dog."""
    covariance = everyday.T @ everyday / len(everyday)
    variance = np.trace(covariance)
    damped = np.linalg.solve(covariance + _RIDGE * variance * np.eye(len(covariance)), own.T).T
    return np.asarray(damped * np.sqrt(variance) / (damped * unit(own)).sum(axis=1, keepdims=True))


def _nearness(own: Floats, words: Floats) -> Floats:
    """Each word's nearness to these: 1 for the same, less for "lawn", and 0 if unrelated."""
    cosines = (unit(own) @ unit(words).T).max(axis=1)
    return np.asarray(((cosines - _NEAR) / (1 - _NEAR)).clip(0, 1))
