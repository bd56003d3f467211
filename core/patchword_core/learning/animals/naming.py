"""Naming animals. The CRF reads the crops of a burst's frames, pooled into one vector."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.animals.finder import CROPPED, Candidates, Finder
from patchword_core.learning.animals.presence import Judge, Sighted, fit_judge
from patchword_core.learning.partitions import renumbered
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.vectors import unit
from patchword_core.learning.words.calibration import choose_thresholds
from patchword_core.learning.words.fitting import FittedWords, HeldOut, WordExamples
from patchword_core.learning.words.inference import marginals
from patchword_core.learning.words.kernel_ridge import tune, tuning_sample
from patchword_core.learning.words.pooling import pooled
from patchword_core.learning.words.tree_crf import Potentials, TreeCRF, fit_held_out
from patchword_core.predictions import given_presence
from patchword_core.progress import Progress

_POOLED_SHARES = (1.0, 0.8, 0.5, 0.0)
_ONE_SPECIES = 0.95
# A word needs a little more than even odds on an animal, at which presence is 0.75.
_LIKELY = 0.8
# A direction's variance is halved if the background's there is this many times its mean.
_SHRINKAGE = 8


@dataclass(frozen=True, eq=False)
class Naming:
    """From crops' vectors to what the CRF reads, and from its potentials to frames' scores.

    `share` of a frame's vector is its burst's. Where frames show one species, the words
    compete, in a softmax of this `sharpness`, less their `handicaps`. It is 0 where they do not.
    `whitening` (D, D) damps what tells one background from another.
    """

    share: float
    sharpness: float
    handicaps: Floats
    whitening: Floats

    def whitened(self, vectors: Floats) -> Floats:
        return unit(vectors @ self.whitening)

    def pooled(
        self, crops: Sequence[Floats], hints: Floats | None, sighted: Sequence[Sighted], runs: Ints
    ) -> tuple[Floats, Floats | None]:
        """Each frame's crops' vectors and its hints, pooled. The surest animals have most say.

        A mean cancels what differs between poses, and at unit length what is left counts in full.
        """
        chances = [one.chances[:CROPPED] + 1e-6 for one in sighted]
        say = np.array([its.sum() for its in chances])
        sums = np.array([its @ vectors for its, vectors in zip(chances, crops, strict=True)])
        hints = None if hints is None else pooled(hints, self.share, say, runs)
        return self.whitened(pooled(sums / say[:, None], self.share, say, runs)), hints

    def scores(
        self, edges: Ints, potentials: Potentials, presence: Floats, thresholds: Floats
    ) -> Floats:
        """Each word's chance if an animal is there, kept below its threshold if it cannot be given.

        That is so in a frame that may well be empty, and for all but the best of competing words.
        """
        if self.sharpness:
            chances = softmax(self.sharpness * potentials[0] - self.handicaps, axis=1)
            may_give = np.arange(chances.shape[1]) == chances.argmax(axis=1)[:, None]
        else:
            chances, may_give = marginals(edges, *potentials), np.array(True)
        may_give = may_give & (presence >= _LIKELY)[:, None]
        return np.asarray(np.where(may_give, chances, chances * thresholds).clip(1e-6, 1 - 1e-6))


@dataclass(frozen=True, eq=False)
class Animals:
    """What a model that looks at the animal has beside its CRF."""

    finder: Finder
    judge: Judge
    naming: Naming


def fit_animals(
    crf: TreeCRF,
    finder: Finder,
    candidates: Sequence[Candidates],
    examples: WordExamples,
    progress: Progress,
) -> tuple[FittedWords, Animals]:
    """Fits `crf` in place, to crops. No frame's `candidates` are by a finder that saw its scene."""
    truth, empty, runs = examples.truth, examples.empty, examples.frames.runs
    holdout, shown = examples.holdout, (truth == 1).any(axis=1)
    judge = fit_judge(candidates, runs, shown, empty, holdout.weights)
    sighted = judge(candidates, runs)
    presence = np.array([one.presence for one in sighted], np.float32)
    best = np.array([its.vectors[one.best] for its, one in zip(candidates, sighted, strict=True)])
    scaling = Scaling.fit(best[~empty], False, [(best.shape[1], 1.0)])
    crops = [scaling(its.vectors) for its in candidates]
    whitening = fit_whitening(crops, sighted, holdout.weights)
    of_words = replace(holdout, weights=holdout.weights * ~empty)
    # Frames that are held out apart must not share a vector.
    runs = renumbered(np.column_stack([runs, holdout.groups]))
    rows, sample = tuning_sample(truth, of_words, np.random.default_rng(crf.random_state))

    def error(naming: Naming) -> float:
        progress.checkpoint()
        read, _ = naming.pooled(crops, None, sighted, runs)
        return tune(read[rows], truth[rows], sample, sharpnesses=(1.0,))[0]

    handicaps = logit_adjustment(holdout.weights @ (truth == 1))
    naming = min((Naming(share, 0.0, handicaps, whitening) for share in _POOLED_SHARES), key=error)
    read, hints = naming.pooled(crops, examples.hints, sighted, runs)
    held_out = fit_held_out(crf, read, truth, hints, of_words, progress)

    fair, is_single = holdout.fair(truth), (truth == 1).sum(axis=1) == 1
    if np.average(is_single[shown], weights=holdout.weights[shown]) >= _ONE_SPECIES:
        scored = is_single & (fair == 1).any(axis=1)
        sharpness = _sharpness(held_out[0][0][scored], truth[scored], holdout.weights[scored])
        naming = replace(naming, sharpness=sharpness)

    def scores(potentials: Potentials, thresholds: Floats) -> Floats:
        return given_presence(naming.scores(crf.edges_, potentials, presence, thresholds), presence)

    offered = scores(held_out[0], np.zeros(truth.shape[1]))
    crf.thresholds_ = choose_thresholds(offered, fair, holdout.weights, empty)
    results = [HeldOut(scores(each, crf.thresholds_), presence) for each in held_out]
    return FittedWords(scaling, None, None, results, None), Animals(finder, judge, naming)


def fit_whitening(crops: Sequence[Floats], sighted: Sequence[Sighted], weights: Floats) -> Floats:
    """A shrunk whitening (D, D) of those among the frames' crops that seem to be of no animal.

    An animal's crop shows its ground and its light too, which mislead at a new site.
    """
    pairs = zip(sighted, weights, strict=True)
    roots = np.concatenate([(1 - one.chances[:CROPPED]) * weight**0.5 for one, weight in pairs])
    background = np.vstack(crops) * roots[:, None]
    variances, directions = np.linalg.eigh(background.T @ background)
    relative = variances / (variances.mean() + 1e-9)
    return np.asarray(directions / np.sqrt(1 + relative / _SHRINKAGE), np.float32)


def logit_adjustment(counts: Floats) -> Floats:
    """What to take off each species' log-odds, given in how many visits it was seen.

    A classifier favours a species in proportion to its count, but small counts differ by chance.
    The true rates are taken to be gamma-distributed, so a species' expected rate is proportional
    to 1 + count × dispersion. The dispersion is 0 if the counts vary no more than a Poisson's.
    """
    counts = np.maximum(counts, 1)
    dispersion = max(counts.var() - counts.mean(), 0) / counts.mean() ** 2
    return np.asarray(np.log(counts / (1 + counts * dispersion)), np.float32)


def _sharpness(odds: Floats, truth: Ints, weights: Floats) -> float:
    """The factor on the log-odds whose softmax makes the true words likeliest."""

    def loss(factor: float) -> float:
        return float(-weights @ (log_softmax(factor * odds, axis=1) * (truth == 1)).sum(axis=1))

    return float(minimize_scalar(loss, bounds=(0.25, 4), method="bounded").x)
