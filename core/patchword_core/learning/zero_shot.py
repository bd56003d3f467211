"""The chance that a word belongs to a photo, from their vectors in a shared space.

A score depends on one photo, one word and the length of the word list, and on nothing else in the
folder. So a lone photo, a folder of one subject and a mixed one are treated alike, and a photo
can have no word at all. The weights below come from one logistic regression on the training
captions of Corel-5k and MSRC.
"""

import math
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Floats

# Stored suggestions are reused while this stays the same: raise it with any change to the scores.
RULE_VERSION = 1
THRESHOLD = 0.2
# Web captions, from which such a model learns, seldom mention what is merely behind the subject.
BACKDROP_WORDS = ("sky", "clouds", "water", "grass", "tree", "road", "building", "wall", "people")

_INTERCEPT = -3.55
_PER_COSINE = 76.0
_PER_BACKDROP = 3.2
# Each word of a long list is less likely than each of a few that were picked for these photos.
_PER_LOG_LENGTH = -0.74
# Shorter lists gain no more, or they could never answer "none of these".
_SHORTEST_LIST = 20
# Directions in which everyday words vary by more than this share of their variance are damped.
_RIDGE = 0.01
_BACKDROP_FROM_COSINE = 0.5


@dataclass(frozen=True, eq=False)
class ZeroShot:
    """One direction (words, width) and one bias for each word."""

    directions: Floats
    biases: Floats

    @classmethod
    def of(cls, words: Floats, everyday: Floats, backdrops: Floats) -> "ZeroShot":
        """From unit text vectors: the wanted words, a broad vocabulary and BACKDROP_WORDS."""
        centre = everyday.mean(axis=0, dtype=np.float64)
        own = words - centre
        nearness = (_unit(own) @ _unit(backdrops - centre).T).max(axis=1)
        backdrop = ((nearness - _BACKDROP_FROM_COSINE) / (1 - _BACKDROP_FROM_COSINE)).clip(0, 1)
        length = math.log(max(len(words), _SHORTEST_LIST))
        return cls(
            directions=_PER_COSINE * (own + _distinctive(own, everyday - centre)) / 2,
            biases=_INTERCEPT + _PER_LOG_LENGTH * length + _PER_BACKDROP * backdrop,
        )

    def log_odds(self, views: Floats) -> Floats:
        """(photos, words) from (photos, views, width), where view 0 is the whole photo.

        The best of the other views counts as much as the whole, which finds what is off-centre.
        """
        flat = views.reshape(-1, views.shape[2]) @ self.directions.T
        evidence = flat.reshape(*views.shape[:2], -1)
        return np.asarray((evidence[:, 0] + evidence[:, 1:].max(axis=1)) / 2 + self.biases)

    def log_odds_of_whole(self, vectors: Floats) -> Floats:
        """(photos, words) from whole-photo vectors alone."""
        return np.asarray(vectors @ self.directions.T + self.biases)


def probability(log_odds: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


def _distinctive(own: Floats, everyday: Floats) -> Floats:
    """Each word less what it shares with others, so that a sheep is little evidence of a dog."""
    covariance = everyday.T @ everyday / len(everyday)
    variance = np.trace(covariance)
    damped = np.linalg.solve(covariance + _RIDGE * variance * np.eye(len(covariance)), own.T).T
    return np.asarray(damped * np.sqrt(variance) / (damped * _unit(own)).sum(axis=1, keepdims=True))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
