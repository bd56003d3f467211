"""What a word's decisions teach: a correction to predicted log-odds, linear in a photo's vector.

It is a ridge regression of what the prediction got wrong on the decided photos. The folder's other
photos weigh in lightly as needing no correction, which keeps a lesson to what is particular about
its examples. A second regression, in which they weigh far less, lowers the score of photos that
resemble a rejected photo which still scores high. Being linear, the sum is applied to a whole
archive in one product.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats

# The log-odds of a word that nothing speaks for. A rejection pulls towards it, and an acceptance
# towards a point this far above, most of which the ridge takes back.
USUAL = -5.3
_PULL = 19.0
# A rejected photo is often a near miss, whose look-alikes may well have the word.
_ACCEPTED_RIDGE, _REJECTED_RIDGE = 1.5, 4.0
# The undecided photos count as this many examples, or as this share of themselves.
_ANCHORS, _ANCHOR_SHARE = 200, 0.15
# In the second regression: their number, the ridge, and how far above USUAL a rejection may stay.
_FEW_ANCHORS, _STUBBORN_RIDGE, _TOLERATED = 10, 2.0, 3.0
# Their mean counts as this many more, or in a small folder one example would teach every photo.
_MEAN_ANCHORS = 5
# However many they are, accepted photos are lifted no further than this on average, or
# than a little above their prediction.
_HIGHEST, _LEAST_LIFT = 6.5, 0.5
# Rejecting a word that the model is sure of may be a slip, so it pulls no further than this.
_FURTHEST = 5.5
# Where all photos are much alike, small differences are not magnified to make up for it.
_LEAST_VARIANCE = 0.6


@dataclass(frozen=True, eq=False)
class InverseCovariance:
    """Regularised inverse covariances (D, D) of a folder's vectors, to play down what is common.

    `firm` gives the undecided photos more weight than `loose` does.
    """

    firm: Floats
    loose: Floats

    @classmethod
    def of(cls, sample: Floats, photos: int) -> "InverseCovariance":
        """Estimate them from the unit vectors of a sample of the folder's `photos`."""
        mean, moments = sample.mean(axis=0), sample.T @ sample / len(sample)
        rest = _MEAN_ANCHORS * np.outer(mean, mean)
        rest[np.diag_indices_from(rest)] += max(float(sample.var(axis=0).sum()), _LEAST_VARIANCE)
        weight = min(1.0, _ANCHOR_SHARE * photos / _ANCHORS)
        return cls(*(np.linalg.inv(rest + weight * n * moments) for n in (_ANCHORS, _FEW_ANCHORS)))


@dataclass(frozen=True, eq=False)
class Lesson:
    """One word's correction: `trust` of the prediction is kept, and `direction` (D) is added.

    It had `shown` acceptances and `denied` rejections. Acceptances alone never lower a score, and
    rejections alone never raise one.
    """

    direction: Floats
    trust: float
    shown: int
    denied: int


def fit_lesson(
    inverse_covariance: InverseCovariance,
    vectors: Floats,
    accepted: Bools,
    predicted: Floats,
    trained_on: int,
) -> Lesson:
    """Fit a word's lesson. `predicted` is log-odds by a model with `trained_on` photos of it."""
    shown = int(accepted.sum())
    trust = 1 / (1 + shown / max(shown + trained_on, 1))
    kept, weighed = trust * (predicted - USUAL), vectors @ inverse_covariance.firm
    kernel = (weighed @ vectors.T).astype(float)
    ridges = np.diag(np.where(accepted, _ACCEPTED_RIDGE, _REJECTED_RIDGE))
    excess = np.where(accepted, kept, np.minimum(kept, _FURTHEST))
    pull, rest = np.linalg.solve(kernel + ridges, np.column_stack([accepted, -excess])).T
    strength = _PULL
    if shown:
        lifts, lifted = (
            float(each[accepted].mean()) for each in (kernel @ pull, kept + kernel @ rest)
        )
        highest = max(_HIGHEST, float(predicted[accepted].mean()) - USUAL + _LEAST_LIFT)
        strength = min(_PULL, max(highest - lifted, 0) / max(lifts, 1e-9))
    direction = (strength * pull + rest).astype(np.float32) @ weighed
    left = np.clip(kept + vectors @ direction - _TOLERATED, 0, _FURTHEST) * ~accepted
    if left.any():
        rows = accepted | (left > 0)
        weighed = vectors[rows] @ inverse_covariance.loose
        kernel = weighed @ vectors[rows].T + _STUBBORN_RIDGE * np.eye(len(weighed))
        direction -= np.linalg.solve(kernel, left[rows]).astype(np.float32) @ weighed
    return Lesson(direction, trust, shown, len(accepted) - shown)


def corrected(lessons: Sequence[Lesson], predicted: Floats, products: Floats) -> Floats:
    """Log-odds (photos, lessons), given the predicted ones and each vector times each direction."""
    trusts, raises, lowers = np.array(
        [(lesson.trust, lesson.shown > 0, lesson.denied > 0) for lesson in lessons], np.float32
    ).T
    change = products + (trusts - 1) * (predicted - np.float32(USUAL))
    limit = np.float32(100)
    return np.asarray(predicted + np.clip(change, -limit * lowers, limit * raises, out=change))
