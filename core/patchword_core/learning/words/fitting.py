"""Fitting all that gives a photo its words, with whole groups held out at each step."""

from dataclasses import dataclass, replace

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.scoring.metrics import UNKNOWN, average_precisions
from patchword_core.learning.words.block_weights import reweighed
from patchword_core.learning.words.emptiness import Presence, fit_presence
from patchword_core.learning.words.pooling import NO_MOTION, Frames, Pooling, fit_motion
from patchword_core.learning.words.thresholds import choose_thresholds
from patchword_core.learning.words.tree_crf import Potentials, TreeCRF, fit_held_out, probabilities
from patchword_core.predictions import given_presence
from patchword_core.progress import Progress

# With empty photos from fewer groups than this, they are only examples of each word's absence.
_FEWEST_EMPTY_GROUPS = 3
_POOLED_SHARES = (0.5, 0.8)
# Pooling is tried where this share of the photos are in runs, and kept if mAP gains this much.
_FEWEST_IN_RUNS = 0.2
_LEAST_GAIN = 0.005


@dataclass(frozen=True, eq=False)
class WordExamples:
    """N training photos' `vectors` (N, D), and their `hints` and `truth` (N, words).

    `empty` (N) says which show nothing at all.
    """

    vectors: Floats
    hints: Floats | None
    truth: Ints
    empty: Bools
    frames: Frames
    holdout: Holdout


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Held-out `scores` (N, words), and the chance (N) that something is there."""

    scores: Floats
    presence: Floats


@dataclass(frozen=True, eq=False)
class FittedWords:
    """What is fitted beside the CRF, with held-out scores for each of the holdout's partitions."""

    scaling: Scaling
    presence: Presence | None
    pooling: Pooling | None
    held_out: list[HeldOut]


def fit_words(
    crf: TreeCRF, scaling: Scaling, examples: WordExamples, progress: Progress
) -> FittedWords:
    """Fits `crf` in place. Given enough empty photos, it learns only what a photo shows if any."""
    truth, empty, holdout = examples.truth, examples.empty, examples.holdout
    rng = np.random.default_rng(crf.random_state)
    is_tuned = crf.form == "default"
    has_presence = is_tuned and len(np.unique(holdout.groups[empty])) >= _FEWEST_EMPTY_GROUPS
    of_words = replace(holdout, weights=holdout.weights * ~(empty & has_presence))
    if is_tuned:
        progress.stage("Weighing shape against colour")
        scaling = reweighed(scaling, examples.vectors, truth, of_words, rng, progress)
    X = scaling(examples.vectors)
    potentials = fit_held_out(crf, X, truth, examples.hints, of_words, progress)

    presence, motion = None, NO_MOTION
    chances: list[Floats] = [np.ones(len(X), np.float32) for _ in potentials]
    if has_presence:
        progress.stage("Learning what empty looks like")
        is_known = (truth == 1).any(axis=1) | (truth != UNKNOWN).all(axis=1)
        of_presence = replace(holdout, weights=holdout.weights * is_known)
        presence, chances = fit_presence(X, empty, of_presence, rng, progress)
        motion = fit_motion(chances[0], examples.frames, empty, of_presence.weights)

    def score(pooling: Pooling | None, found: Potentials, there: Floats) -> HeldOut:
        if pooling:
            found, there = pooling(found, there, examples.frames)
        return HeldOut(given_presence(probabilities(crf.edges_, found, progress), there), there)

    def merit(pooling: Pooling | None) -> float:
        scores = score(pooling, potentials[0], chances[0]).scores
        precisions = average_precisions(truth, scores, holdout.weights)
        return float(precisions.mean()) - (_LEAST_GAIN if pooling else 0)

    pooling = None
    if is_tuned and examples.frames.in_company.mean() >= _FEWEST_IN_RUNS:
        unpooled = Pooling(0.0, motion) if motion.size else None
        pooling = max([unpooled, *(Pooling(share, motion) for share in _POOLED_SHARES)], key=merit)
    held_out = [score(pooling, *each) for each in zip(potentials, chances, strict=True)]
    if is_tuned and (pooling or empty.any()):
        fair = holdout.fair(truth)
        crf.thresholds_ = choose_thresholds(held_out[0].scores, fair, holdout.weights, empty)
    return FittedWords(scaling, presence, pooling, held_out)
