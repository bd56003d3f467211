"""Fitting all that gives a photo its words, with whole groups held out at each step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.scoring.metrics import UNKNOWN, average_precisions
from patchword_core.learning.words.calibration import choose_thresholds, rising_logistic
from patchword_core.learning.words.kernel_ridge import (
    KernelRidge,
    fit_kernel_ridge,
    tune,
    tuning_sample,
)
from patchword_core.learning.words.omissions import Evidence, Omissions, fit_omissions
from patchword_core.learning.words.pooling import NO_MOTION, Frames, Pooling, fit_motion
from patchword_core.learning.words.tree_crf import Potentials, TreeCRF, fit_held_out, probabilities
from patchword_core.predictions import given_presence
from patchword_core.progress import Progress

# With empty photos from fewer groups than this, they are only examples of each word's absence.
_FEWEST_EMPTY_GROUPS = 3
_POOLED_SHARES = (0.5, 0.8)
# Pooling is tried where this share of the photos are in runs, and kept if mAP gains this much.
_FEWEST_IN_RUNS = 0.2
_LEAST_POOLING_GAIN = 0.005
_BLOCK_FACTORS = (0.0, 0.5, 0.7, 1.4, 2.0)
# The given weights suit most photos, so leaving them has to lower the error by this share.
_LEAST_BLOCK_GAIN = 0.003


@dataclass(frozen=True, eq=False)
class Presence:
    """The chance (N) that a photo shows any word, by regressions on "nothing" and "something".

    Every photo with a word is an example of this, so it carries over to a new place far better than
    any one word does.
    """

    scorer: KernelRidge
    offset: float
    slope: float

    def __call__(self, X: Floats) -> Floats:
        return self.chances(self.scorer(X))

    def chances(self, scores: Floats) -> Floats:
        return np.asarray(expit(self.offset + self.slope * np.diff(scores)[:, 0]), np.float32)


@dataclass(frozen=True, eq=False)
class WordExamples:
    """N training photos' `vectors` (N, D), and their `hints`, `truth` and `mentions` (N, words).

    `empty` (N) says which show nothing at all. `bags` has each photo's scaled blobs.
    """

    vectors: Floats
    hints: Floats | None
    truth: Ints
    empty: Bools
    frames: Frames
    holdout: Holdout
    mentions: Ints
    bags: Sequence[Floats]


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Held-out `scores` (N, words), and the chance (N) that something is there."""

    scores: Floats
    presence: Floats


@dataclass(frozen=True, eq=False)
class FittedWords:
    """What is fitted beside the CRF, with held-out scores for each of the holdout's partitions.

    The scores are chances that a word is there, whether or not a caption would name it. `rates`
    (words) say how often one does.
    """

    scaling: Scaling
    presence: Presence | None
    pooling: Pooling | None
    held_out: list[HeldOut]
    omissions: Omissions | None

    @property
    def rates(self) -> Floats:
        words = self.held_out[0].scores.shape[1]
        return self.omissions.rates if self.omissions else np.ones(words, np.float32)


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
        scaling = _with_tuned_blocks(scaling, examples.vectors, truth, of_words, rng, progress)
    X = scaling(examples.vectors)
    potentials = fit_held_out(crf, X, truth, examples.hints, of_words, progress)

    presence, motion = None, NO_MOTION
    chances: list[Floats] = [np.ones(len(X), np.float32) for _ in potentials]
    if has_presence:
        progress.stage("Learning what empty looks like")
        is_known = (truth == 1).any(axis=1) | (truth != UNKNOWN).all(axis=1)
        of_presence = replace(holdout, weights=holdout.weights * is_known)
        presence, chances = _fit_presence(X, empty, of_presence, rng, progress)
        motion = fit_motion(chances[0], examples.frames, empty, of_presence.weights)

    def score(pooling: Pooling | None, found: Potentials, there: Floats) -> tuple[Floats, Floats]:
        """The scores if something is there, and the chance that it is."""
        if pooling:
            found, there = pooling(found, there, examples.frames)
        return probabilities(crf.edges_, found, progress), there

    def merit(pooling: Pooling | None) -> float:
        scores = given_presence(*score(pooling, potentials[0], chances[0]))
        precisions = average_precisions(truth, scores, holdout.weights)
        return float(precisions.mean()) - (_LEAST_POOLING_GAIN if pooling else 0)

    pooling = None
    if is_tuned and examples.frames.in_company.mean() >= _FEWEST_IN_RUNS:
        unpooled = Pooling(0.0, motion) if motion.size else None
        pooling = max([unpooled, *(Pooling(share, motion) for share in _POOLED_SHARES)], key=merit)
    scored = [score(pooling, *each) for each in zip(potentials, chances, strict=True)]
    fair, hints, omissions = holdout.fair(truth), examples.hints, None
    if is_tuned and (pooling or empty.any()):
        named = given_presence(*scored[0])
        crf.thresholds_ = choose_thresholds(named, fair, holdout.weights, empty)
    if is_tuned:
        progress.stage("Looking for words that captions leave out")
        evidence = Evidence(fair, examples.mentions, scored[0][0], hints, of_words.weights)
        if found := fit_omissions(evidence, examples.bags, of_words, rng, progress):
            omissions, by_segments = found
            crf.thresholds_ = omissions.thresholds(crf.thresholds_)
            scored = [
                (omissions.corrected(scores, own, hints), there)
                for (scores, there), own in zip(scored, by_segments, strict=True)
            ]
    held_out = [HeldOut(given_presence(scores, there), there) for scores, there in scored]
    return FittedWords(scaling, presence, pooling, held_out, omissions)


def _fit_presence(
    X: Floats, empty: Bools, holdout: Holdout, rng: np.random.Generator, progress: Progress
) -> tuple[Presence, list[Floats]]:
    """The fitted presence, and its held-out chances for each partition."""
    targets = np.column_stack([empty, ~empty]).astype(np.int8)
    scorer, held_out = fit_kernel_ridge(X, targets, holdout, rng, progress)
    terms = np.column_stack([np.ones(len(X)), np.diff(held_out[0])])
    presence = Presence(scorer, *rising_logistic(terms, ~empty, holdout.weights, 1).tolist())
    return presence, [presence.chances(scores) for scores in held_out]


def _with_tuned_blocks(
    scaling: Scaling,
    vectors: Floats,
    truth: Ints,
    holdout: Holdout,
    rng: np.random.Generator,
    progress: Progress,
) -> Scaling:
    """The scaling with each later block's length tuned on held-out groups, the last block first.

    Colour tells a sunset from a snowfield, but in a camera trap it tells only which camera it was.
    """
    rows, sample = tuning_sample(truth, holdout, rng)
    vectors, truth = vectors[rows], truth[rows]

    def error(candidate: Scaling) -> float:
        progress.checkpoint()
        return tune(candidate(vectors), truth, sample, sharpnesses=(1.0,))[0]

    usual, blocks = error(scaling), np.arange(len(scaling.block_lengths))
    least, best = usual, scaling
    for block in blocks[:0:-1]:
        lengths = [best.block_lengths * np.where(blocks == block, f, 1) for f in _BLOCK_FACTORS]
        candidates = [replace(best, block_lengths=each.astype(np.float32)) for each in lengths]
        errors = list(map(error, candidates))
        if min(errors) < least:
            least, best = min(errors), candidates[int(np.argmin(errors))]
    return best if least < (1 - _LEAST_BLOCK_GAIN) * usual else scaling
