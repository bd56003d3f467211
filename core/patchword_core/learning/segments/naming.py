"""From MLBoost's distributions to segment names that agree with the photo's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.base import clone

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.familiarity import Familiarity
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.patches.classifier import STEPS, Network
from patchword_core.learning.scoring.metrics import UNKNOWN
from patchword_core.learning.segments.mlboost import MLBoost
from patchword_core.learning.segments.subjects import Subjects
from patchword_core.predictions import BACKGROUND, UNLABELLED
from patchword_core.progress import Progress

_LEAST_NAMED_SCORE = 0.2
# To be named with a word that its photo was not given, a segment must be surer, and the word must
# have come within a quarter of its threshold.
_LEAST_DISSENTING_SCORE = 0.5
_LEAST_SUPPORT = 0.25
_SHARPEST = 3.0
# Allows for segments that show something their caption leaves out.
_UNCAPTIONED = 0.1
# A segment may be named with a word that its caption lacks, but only if much surer of it.
_BEYOND_CAPTION = 0.02
# A given word's best segment is as likely to show it as the photo is, up to this.
_BEST_SEGMENT = 0.75
# The network cannot rule out what MLBoost is sure of.
_LEAST_CHANCE = 1e-4
_NETWORK_PHOTOS = 3000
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


class Named(NamedTuple):
    """A photo's S segments: their `words`, or UNLABELLED or BACKGROUND.

    `background` (S) is each one's chance of showing none of the words, if the model has a
    background, and `distributions` (S, words) take it that it shows one.
    """

    distributions: Floats
    words: Ints
    background: Floats | None


@dataclass(frozen=True, eq=False)
class Namer:
    """Names segments by (MLBoost's distribution × the photo's support) ^ sharpness, normalised.

    In a model with a background, that is MLBoost's last word. Its broad concepts blur a thing into
    its ground, so the distribution is then the geometric mean of its own and a `network`'s.
    `places_given` gives each of a photo's words a segment, as releases up to 0.2.0 did not.
    """

    booster: MLBoost
    sharpness: float
    familiarity: Familiarity
    network: Network | None = None
    places_given: bool = False

    def name(self, photos: Sequence[Floats], supports: Floats, given: Floats) -> list[Named]:
        """Name each photo's segments.

        `supports` and `given` are (photos, words). `given` has the scores of the words that must
        get a segment, and 0 for the others.
        """
        ends = np.cumsum([len(blobs) for blobs in photos])
        familiar = np.split(self.familiarity(np.vstack(photos)), ends[:-1])
        labellings = self._labellings(photos)
        parts = zip(labellings, supports, given * self.places_given, familiar, strict=True)
        return [self._named(*each) for each in parts]

    def name_within(self, blobs: Floats, caption: Bools) -> Ints:
        """Each segment's likeliest word, or BACKGROUND, in a photo whose `caption` is known."""
        (labelling,) = self._labellings([blobs])
        best = self._odds(labelling, caption + _BEYOND_CAPTION, 1.0 * caption).argmax(axis=1)
        return np.where(best < len(caption), best, BACKGROUND)

    def photo_scores(self, photos: Sequence[Floats]) -> Floats:
        """MLBoost's own scores (photos, words), without the background."""
        scores = self.booster.predict_proba(photos)
        return scores[:, :-1] if self.network else scores

    def _labellings(self, photos: Sequence[Floats]) -> list[Floats]:
        boosted = self.booster.predict_segments(photos)
        if not self.network:
            return boosted
        pairs = zip(boosted, map(self.network, photos), strict=True)
        return [np.sqrt(first * (second + _LEAST_CHANCE)) for first, second in pairs]

    def _named(self, labelling: Floats, support: Floats, given: Floats, familiar: Bools) -> Named:
        odds, count = self._odds(labelling, support, given), len(support)
        placed = _place_each(odds, given * familiar.any())
        chances = _sharpened(odds, self.sharpness)
        best = chances.argmax(axis=1)
        backing = np.append(support, 1)[best]
        least = np.where(backing < 1, _LEAST_DISSENTING_SCORE, _LEAST_NAMED_SCORE)
        sure = familiar & (chances.max(axis=1) >= least) & (backing >= _LEAST_SUPPORT)
        return Named(
            _sharpened(odds[:, :count], self.sharpness).astype(np.float32),
            np.where(best == count, BACKGROUND, np.where(sure | placed, best, UNLABELLED)),
            chances[:, count].astype(np.float32) if self.network else None,
        )

    def _odds(self, labelling: Floats, support: Floats, given: Floats) -> Floats:
        """The segments' odds (S, words and any background).

        A `given` word that is faint everywhere is raised against the background as a whole, so
        that it takes all that is nearly as good as its best segment.
        """
        if not self.network:
            return labelling * support
        odds = labelling * np.append(support, 1)
        words, chances = np.flatnonzero(given), np.minimum(given[given > 0], _BEST_SEGMENT)
        best = (odds[:, words] / odds[:, -1:]).max(axis=0)
        odds[:, words] *= np.maximum(chances / (1 - chances) / best, 1)
        return np.asarray(odds)


def _place_each(odds: Floats, given: Floats) -> Bools:
    """Keep a segment for each `given` word, surest first, and return which those are.

    A word that is first in no segment's `odds` is raised to first where it comes nearest.
    """
    placed = np.zeros(len(odds), bool)
    for word in np.argsort(-given, kind="stable")[: min(np.count_nonzero(given), len(odds))]:
        nearness = odds[:, word] / odds.max(axis=1) + 1e-3 * odds[:, word] / odds.sum(axis=1)
        segment = np.where(placed, -1, nearness).argmax()
        if odds[segment].argmax() != word:
            odds[segment, word] = 1.01 * odds[segment].max()
        placed[segment] = True
    return placed


def fit_namer(
    booster: MLBoost,
    photos: Sequence[Floats],
    truth: Ints,
    holdout: Holdout,
    supports: Floats,
    named_segments: Sequence[tuple[Floats, int]],
    subjects: Subjects | None,
    progress: Progress,
) -> Namer:
    """Fit `booster` and its namer. `supports` are out of fold; `named_segments` are the user's.

    With `subjects`, MLBoost learns from each photo's parts, and the background is one more word.
    """
    rng = np.random.default_rng(booster.random_state)
    present = truth == 1
    examples = present.sum(axis=0)
    spare = (truth != UNKNOWN).all(axis=1) & present.any(axis=1)
    spare &= ~present[:, examples < _COMMON_WORD].any(axis=1)
    in_short_bursts = np.flatnonzero(holdout.weights > 1 / _LONG_BURST)
    everyone = np.union1d(holdout.thinned(_FRAMES_A_BURST), in_short_bursts)
    set_aside = holdout.set_aside(spare | ~present.any(axis=1), _HELD_OUT_PHOTOS, rng)
    held = np.intersect1d(np.flatnonzero(set_aside & spare), everyone)

    alone = np.eye(truth.shape[1] + bool(subjects), dtype=bool)
    lone = [(blob[None], alone[word]) for blob, word in named_segments] * _NAMED_SEGMENT_WEIGHT
    if subjects:
        # Where there are only rejections, nothing says that the photo is all background.
        everyone = everyone[(present.any(axis=1) | (truth == 0).all(axis=1))[everyone]]

    def bags_of(row: int) -> list[tuple[Floats, Ints | Bools]]:
        if not subjects:
            return [(photos[row], truth[row])]
        allowed = subjects.allowed(row)
        parts = {words.tobytes(): words for words in allowed}.values()
        return [(photos[row][(allowed == words).all(axis=1)], words) for words in parts]

    def fit(model: MLBoost, rows: Ints, listener: Progress) -> MLBoost:
        bags, captions = zip(*(bag for row in rows for bag in bags_of(row)), *lone, strict=True)
        return model.fit(bags, np.array(captions, np.int8), progress=listener)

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
        # The background needs no support, and any caption allows it.
        wider = (0, 0), (0, int(bool(subjects)))
        sharpness = _fit_sharpness(
            np.vstack(labellings) * np.pad(supports[owners], wider, constant_values=1),
            np.pad(present[owners], wider, constant_values=True),
        )
    network = None
    if subjects:
        taught = rng.permutation(everyone)[:_NETWORK_PHOTOS]
        network = _fit_network(booster, [*(bag for row in taught for bag in bags_of(row)), *lone])
    rarity = present.astype(np.float32) @ np.maximum(examples, 1).astype(np.float32) ** -0.5
    familiarity = Familiarity.fit(photos, (rarity + 1e-3) * holdout.weights, holdout.groups, rng)
    return Namer(booster, sharpness, familiarity, network, places_given=True)


def _fit_network(booster: MLBoost, bags: Sequence[tuple[Floats, Ints | Bools]]) -> Network:
    """A network that learns each segment as the word of its bag that MLBoost finds likeliest."""
    blobs, captions = zip(*bags, strict=True)
    labellings = zip(booster.predict_segments(blobs), captions, strict=True)
    names = np.concatenate([(labelling * words).argmax(axis=1) for labelling, words in labellings])
    allowed = names[:, None] == np.arange(len(captions[0]))
    rows = np.vstack(blobs, dtype=np.float32)
    return Network.fit(rows, allowed, np.ones(len(rows)), STEPS // 2, booster.random_state or 0)


def _fit_sharpness(labellings: Floats, captions: Bools) -> float:
    """The sharpness that best keeps segments within their captions, for want of true words."""

    def loss(sharpness: float) -> float:
        within_caption = (_sharpened(labellings, sharpness) * captions).sum(axis=1)
        return float(-np.log(within_caption + _UNCAPTIONED).sum())

    return float(minimize_scalar(loss, bounds=(0.5, _SHARPEST), options={"xatol": 0.02}).x)


def _sharpened(weights: Floats, sharpness: float) -> Floats:
    raised = (weights / weights.max(axis=1, keepdims=True)).astype(np.float64) ** sharpness
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))
