"""From MLBoost's distributions to segment names that agree with the photo's words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.base import clone

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.familiarity import Familiarity
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.scoring.metrics import UNKNOWN
from patchword_core.learning.segments.mlboost import MLBoost
from patchword_core.predictions import UNLABELLED
from patchword_core.progress import Progress

_LEAST_NAMED_SCORE = 0.2
# To be named with a word that its photo was not given, a segment must be surer, and the word must
# have come within a quarter of its threshold.
_LEAST_DISSENTING_SCORE = 0.5
_LEAST_SUPPORT = 0.25
_SHARPEST = 3.0
# Allows for segments that show something their caption leaves out.
_UNCAPTIONED = 0.1
_HELD_OUT_PHOTOS = 300
# With this many photos the held-out ones are not missed, and MLBoost need not be fitted twice.
_PLENTY = 2000
_COMMON_WORD = 6
# MLBoost has its own use for weights, so a long burst is thinned instead. A short one is often a
# few distinct photos, which a rare word cannot spare.
_LONG_BURST = 10
_FRAMES_A_BURST = 2
# A segment that the user named counts as this many photos of that segment alone.
_NAMED_SEGMENT_WEIGHT = 3


def support(scores: Floats, thresholds: Floats) -> Floats:
    """Each word's support: 1 if it is chosen, and less the further it is below its threshold."""
    return np.asarray(np.clip(scores / thresholds, 1e-6, 1))


@dataclass(frozen=True, eq=False)
class Namer:
    """Names segments by (MLBoost's distribution × the photo's support) ^ sharpness, normalised."""

    booster: MLBoost
    sharpness: float
    familiarity: Familiarity

    def name(self, photos: Sequence[Floats], supports: Floats) -> list[tuple[Floats, Ints]]:
        """For each photo of S segments, their distributions (S, words) and words or UNLABELLED.

        `supports` is (photos, words).
        """
        named = []
        labellings = self.booster.predict_segments(photos)
        ends = np.cumsum([len(blobs) for blobs in photos])
        familiar = np.split(self.familiarity(np.vstack(photos)), ends[:-1])
        for known, labelling, backing in zip(familiar, labellings, supports, strict=True):
            distributions = _sharpened(labelling * backing, self.sharpness).astype(np.float32)
            best = distributions.argmax(axis=1)
            least = np.where(backing[best] < 1, _LEAST_DISSENTING_SCORE, _LEAST_NAMED_SCORE)
            sure = (distributions.max(axis=1) >= least) & (backing[best] >= _LEAST_SUPPORT)
            sure &= known
            named.append((distributions, np.where(sure, best, UNLABELLED)))
        return named


def fit_namer(
    booster: MLBoost,
    photos: Sequence[Floats],
    truth: Ints,
    holdout: Holdout,
    supports: Floats,
    named_segments: Sequence[tuple[Floats, int]],
    progress: Progress,
) -> Namer:
    """Fit `booster` and its namer. `supports` are out of fold; `named_segments` are the user's."""
    rng = np.random.default_rng(booster.random_state)
    present = truth == 1
    examples = present.sum(axis=0)
    spare = (truth != UNKNOWN).all(axis=1) & present.any(axis=1)
    spare &= ~present[:, examples < _COMMON_WORD].any(axis=1)
    in_short_bursts = np.flatnonzero(holdout.weights > 1 / _LONG_BURST)
    everyone = np.union1d(holdout.thinned(_FRAMES_A_BURST), in_short_bursts)
    set_aside = holdout.set_aside(spare | ~present.any(axis=1), _HELD_OUT_PHOTOS, rng)
    held = np.intersect1d(np.flatnonzero(set_aside & spare), everyone)

    lone = list(named_segments) * _NAMED_SEGMENT_WEIGHT
    lone_truth = np.zeros((len(lone), truth.shape[1]), np.int8)
    lone_truth[np.arange(len(lone)), [word for _, word in lone]] = 1

    def fit(model: MLBoost, rows: Ints, listener: Progress) -> MLBoost:
        bags = [*(photos[row] for row in rows), *(blob[None] for blob, _ in lone)]
        return model.fit(bags, np.vstack([truth[rows], lone_truth]), progress=listener)

    rest = everyone[~set_aside[everyone]]
    if not len(held) or not present[rest].any():
        held, held_out_model = held[:0], fit(booster, everyone, progress)
    elif len(everyone) >= _PLENTY:
        held_out_model = fit(booster, rest, progress)
    else:
        fit(booster, everyone, progress)
        progress.stage("Checking regions on held-out photos")
        held_out_model = clone(booster).set_params(n_rounds=min(8, len(booster.rounds_)))
        fit(held_out_model, rest, progress.silent())

    sharpness = 1.0
    if len(held):
        labellings = held_out_model.predict_segments([photos[row] for row in held])
        owners = np.repeat(held, [len(labelling) for labelling in labellings])
        sharpness = _fit_sharpness(np.vstack(labellings) * supports[owners], present[owners])
    rarity = present.astype(np.float32) @ np.maximum(examples, 1).astype(np.float32) ** -0.5
    familiarity = Familiarity.fit(photos, (rarity + 1e-3) * holdout.weights, holdout.groups, rng)
    return Namer(booster, sharpness, familiarity)


def _fit_sharpness(labellings: Floats, captions: Bools) -> float:
    """The sharpness that best keeps segments within their captions, for want of true words."""

    def loss(sharpness: float) -> float:
        within_caption = (_sharpened(labellings, sharpness) * captions).sum(axis=1)
        return float(-np.log(within_caption + _UNCAPTIONED).sum())

    return float(minimize_scalar(loss, bounds=(0.5, _SHARPEST), options={"xatol": 0.02}).x)


def _sharpened(weights: Floats, sharpness: float) -> Floats:
    raised = (weights / weights.max(axis=1, keepdims=True)).astype(np.float64) ** sharpness
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))
