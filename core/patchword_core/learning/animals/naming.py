"""Naming animals. The CRF reads each frame's best crop, and the frames of a burst are pooled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.animals.finder import Candidates, Finder
from patchword_core.learning.animals.presence import MISS_COST, Judge, fit_judge
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.scoring.metrics import average_precisions
from patchword_core.learning.words.calibration import choose_thresholds
from patchword_core.learning.words.fitting import FittedWords, HeldOut, WordExamples
from patchword_core.learning.words.inference import marginals
from patchword_core.learning.words.pooling import pooled
from patchword_core.learning.words.tree_crf import Potentials, TreeCRF, fit_held_out
from patchword_core.predictions import given_presence
from patchword_core.progress import Progress

_POOLED_SHARES = (1.0, 0.8, 0.5, 0.0)
_ONE_SPECIES = 0.95
# A word needs odds of two to one on an animal. Presence has those odds times the cost of a miss.
_LIKELY = 2 * MISS_COST / (2 * MISS_COST + 1)


@dataclass(frozen=True, eq=False)
class Naming:
    """From crops' potentials to frames' scores.

    `share` of a frame's potentials are its burst's. Where frames show one species, the words
    compete, in a softmax of this `sharpness`. It is 0 where they do not.
    """

    share: float
    sharpness: float

    def pooled(self, potentials: Potentials, presence: Floats, runs: Ints) -> Potentials:
        """The potentials, in which the frames that surely show the animal have most say."""
        chances = presence / (presence + MISS_COST * (1 - presence))
        return pooled(potentials, self.share, chances**2, runs)

    def scores(
        self, edges: Ints, potentials: Potentials, presence: Floats, thresholds: Floats
    ) -> Floats:
        """Each word's chance if an animal is there, kept below its threshold if it cannot be given.

        That is so in a frame that may well be empty, and for all but the best of competing words.
        """
        if self.sharpness:
            chances = softmax(self.sharpness * potentials[0], axis=1)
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
    vectors = np.array(
        [its.vectors[one.best] for its, one in zip(candidates, sighted, strict=True)]
    )
    scaling = Scaling.fit(vectors[~empty], False, [(vectors.shape[1], 1.0)])
    of_words = replace(holdout, weights=holdout.weights * ~empty)
    held_out = fit_held_out(crf, scaling(vectors), truth, examples.hints, of_words, progress)

    fair = holdout.fair(truth)
    is_single = (truth == 1).sum(axis=1) == 1
    compete = np.average(is_single[shown], weights=holdout.weights[shown]) >= _ONE_SPECIES
    scored = is_single & (fair == 1).any(axis=1)

    def pooling(share: float) -> Naming:
        node, _ = Naming(share, 0).pooled(held_out[0], presence, runs)
        sharpness = _sharpness(node[scored], truth[scored], holdout.weights[scored])
        return Naming(share, sharpness if compete else 0.0)

    def scores(naming: Naming, potentials: Potentials, thresholds: Floats) -> Floats:
        of_burst = naming.pooled(potentials, presence, runs)
        return given_presence(naming.scores(crf.edges_, of_burst, presence, thresholds), presence)

    def merit(naming: Naming) -> float:
        ranked = scores(naming, held_out[0], np.ones(truth.shape[1]))
        return float(average_precisions(fair, ranked, holdout.weights).mean())

    naming = max(map(pooling, _POOLED_SHARES), key=merit)
    offered = scores(naming, held_out[0], np.zeros(truth.shape[1]))
    crf.thresholds_ = choose_thresholds(offered, fair, holdout.weights, empty)
    results = [HeldOut(scores(naming, each, crf.thresholds_), presence) for each in held_out]
    return FittedWords(scaling, None, None, results, None), Animals(finder, judge, naming)


def _sharpness(odds: Floats, truth: Ints, weights: Floats) -> float:
    """The factor on the log-odds whose softmax makes the true words likeliest."""

    def loss(factor: float) -> float:
        return float(-weights @ (log_softmax(factor * odds, axis=1) * (truth == 1)).sum(axis=1))

    return float(minimize_scalar(loss, bounds=(0.25, 4), method="bounded").x)
