"""MLBoost: boosted I-2 models that learn segments' words from whole photos' captions.

In a round's arithmetic, every array has a row for each photo and a column for each word. In
`truth`, UNKNOWN words are neither rewarded nor punished.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.bags import Bags
from patchword_core.learning.projection import Projection
from patchword_core.learning.scoring.metrics import UNKNOWN, top_n, top_n_scores
from patchword_core.learning.segments.concepts import (
    Concepts,
    Emphasis,
    em_step,
    seed_concepts,
    softened,
    word_table,
)
from patchword_core.learning.validation import as_blobs, as_truth, require_choice
from patchword_core.progress import BoostingRound, Progress

_PAPER_EM_STEPS = 10
_EM_STEPS = 3
_WORD_STEPS = 20
_VARIANCE_PRIOR = 50.0
_SURENESS = 0.6
_WHITENING = 0.25
_RARITY = 0.12
_BLOBS_PER_CONCEPT = 30
# A word ranked lower gets under a millionth of a vote.
_VOTED_RANKS = 24


class MLBoost(BaseEstimator):  # type: ignore[misc]
    """Learns P(word | blob) from photos that are labelled only as a whole.

    `X` is a sequence of photos, each an array with a row of features for each segment. `Y` has a
    row for each photo and a column for each word: 1, 0, or -1 for unknown.

    form: "paper" is the algorithm as published, whose round weights can turn negative.
    n_concepts, n_rounds: None follows the size of the data.
    speed: the constant K; 1 turns reweighting off. None is 1.3, or the paper's N^(1/T).
    vote: how blobs make a photo's scores. None is "sum", or the paper's "rank".
    """

    def __init__(
        self,
        *,
        form: Literal["default", "paper"] = "default",
        n_concepts: int | None = None,
        n_rounds: int | None = None,
        speed: float | None = None,
        vote: Literal["sum", "rank"] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.form = form
        self.n_concepts = n_concepts
        self.n_rounds = n_rounds
        self.speed = speed
        self.vote = vote
        self.random_state = random_state

    def fit(self, X: Sequence[Floats], Y: ArrayLike, *, progress: Progress | None = None) -> Self:
        require_choice("form", self.form, ("default", "paper"))
        require_choice("vote", self.vote, (None, "sum", "rank"))
        for name in ("n_concepts", "n_rounds", "speed"):
            if (value := getattr(self, name)) is not None and value < 1:
                raise ValueError(f"{name} must be at least 1, not {value}.")
        truth = as_truth(Y, len(X))
        captioned = np.flatnonzero((truth == 1).any(axis=1))
        photos, truth = [as_blobs(X[index]) for index in captioned.tolist()], truth[captioned]
        sample = np.vstack(photos[:: max(1, len(photos) // 2000)])
        if self.form == "paper":
            self.projection_ = Projection(0 * sample[0], np.eye(sample.shape[1], dtype=np.float32))
        else:
            dimensions = min(96, max(1, int(0.6 * sample.shape[1] + 0.5)))
            self.projection_ = Projection.fit(sample, dimensions, _WHITENING)
        self._boost(self._project(photos), truth, progress or Progress())
        return self

    def predict_segments(self, X: Sequence[Floats]) -> list[Floats]:
        """For each photo, a distribution over the words for each of its segments."""
        check_is_fitted(self)
        photos = []
        for _, bags in self._project(X).chunks():
            total = sum(
                weight * (concepts.posterior(bags.blobs) @ concepts.words)
                for concepts, weight in zip(self.rounds_, self.round_weights_.tolist(), strict=True)
            )
            photos += bags.split(_normalised(np.asarray(total)))
        return photos

    def predict_proba(self, X: Sequence[Floats]) -> Floats:
        """For each photo, a distribution over the words."""
        for scores in self.staged_predict_proba(X):
            final = scores
        return final

    def staged_predict_proba(self, X: Sequence[Floats]) -> Iterator[Floats]:
        """`predict_proba` after each round."""
        check_is_fitted(self)
        bags, total = self._project(X), np.zeros(())
        for concepts, weight in zip(self.rounds_, self.round_weights_, strict=True):
            total = total + weight * self._hypothesis(concepts, bags)
            yield _normalised(total)

    def score(self, X: Sequence[Floats], Y: ArrayLike) -> float:
        """The paper's score: the share of each photo's n words among its n best."""
        return float(top_n_scores(as_truth(Y, len(X)) == 1, self.predict_proba(X)).mean())

    def _project(self, photos: Sequence[Floats]) -> Bags:
        return Bags.pack([self.projection_(as_blobs(blobs)) for blobs in photos])

    def _boost(self, bags: Bags, truth: Ints, progress: Progress) -> None:
        paper = self.form == "paper"
        rounds = self.n_rounds or (20 if len(bags) < 2000 else 10)
        speed = self.speed or (len(bags) ** (1 / rounds) if paper else 1.3 ** min(1, 10 / rounds))
        rng = np.random.default_rng(self.random_state)
        weights, total = np.ones(truth.shape, np.float32), np.zeros(truth.shape, np.float32)
        self.rounds_: list[Concepts] = []
        losses, round_weights = [], []
        progress.stage("Learning regions", rounds)
        for number in range(1, rounds + 1):
            photos, confusions = distributions(weights, truth, count_missed=not paper)
            captions = sparse.csr_array((truth == 1) * (np.float32(1) if paper else weights))
            emphasis = Emphasis(photos * len(bags), captions, confusions)
            learn = self._paper_learner if paper else self._learner
            concepts, hypothesis = learn(bags, emphasis, rng, progress)
            # A hypothesis that sums to 1 starts at ε ≈ 0.47, and soon passes ½.
            judged = hypothesis if paper else hypothesis / hypothesis.max(axis=1, keepdims=True)
            losses.append(pseudoloss(judged, truth, photos, confusions))
            weight = round_weight(losses[-1])
            if paper or weight > 0:
                weights = reweighted(weights, hypothesis, truth, speed)
                weights /= weights.mean()
            else:
                weight, weights = 0.0, np.ones_like(weights)
            self.rounds_.append(concepts)
            round_weights.append(weight)
            total += weight * hypothesis
            score = float(top_n_scores(truth == 1, total).mean())
            progress.report(BoostingRound(number, rounds, score, losses[-1]))
            progress.advance()
        self.round_weights_, self.pseudolosses_ = np.array(round_weights), np.array(losses)

    def _concept_count(self, bags: Bags, words: int) -> int:
        by_data = min(round(1.2 * (len(bags) * words) ** 0.5), max(500, min(words, 1000)))
        return min(self.n_concepts or max(by_data, 2 * min(words, 20)), len(bags.blobs))

    def _paper_learner(
        self, bags: Bags, emphasis: Emphasis, rng: np.random.Generator, progress: Progress
    ) -> tuple[Concepts, Floats]:
        words = emphasis.captions.shape[1]
        seeds = rng.choice(len(bags.blobs), self._concept_count(bags, words), replace=False)
        concepts = seed_concepts(bags.blobs, seeds, words)
        for _ in range(_PAPER_EM_STEPS):
            progress.checkpoint()
            concepts = em_step(concepts, bags, emphasis)
        return concepts, self._hypothesis(concepts, bags)

    def _learner(
        self, bags: Bags, emphasis: Emphasis, rng: np.random.Generator, progress: Progress
    ) -> tuple[Concepts, Floats]:
        """Place the Gaussians on a sample that favours rare and missed words; name them on all."""
        words = emphasis.captions.shape[1]
        count = self._concept_count(bags, words)
        examples = np.bincount(emphasis.captions.indices, minlength=words)
        need = emphasis.captions @ np.maximum(examples, 1) ** -0.5
        size = max(count, int(_BLOBS_PER_CONCEPT * count / bags.sizes.mean()), 400)
        drawn = _draw(need, size, rng)
        sample, focus = bags.take(drawn), Emphasis(emphasis.photos[drawn], emphasis.captions[drawn])
        seeds = _draw((need[drawn] / sample.sizes)[sample.owners], count, rng)
        concepts = seed_concepts(sample.blobs, seeds, words)
        for _ in range(_EM_STEPS):
            progress.checkpoint()
            concepts = em_step(
                concepts, sample, focus, variance_prior=_VARIANCE_PRIOR, guided=True, word_steps=3
            )
        concepts = softened(concepts, sample.blobs, _SURENESS)
        lifted = emphasis.captions * np.maximum(examples, 1).astype(np.float32) ** -_RARITY
        emphasis = replace(emphasis, captions=sparse.csr_array(lifted))
        in_photos = concepts.in_photos(bags)
        table = word_table(np.ones_like(concepts.words), in_photos, emphasis, _WORD_STEPS)
        concepts = replace(concepts, words=table)
        return concepts, self._hypothesis(concepts, bags, in_photos)

    def _hypothesis(
        self, concepts: Concepts, bags: Bags, in_photos: Floats | None = None
    ) -> Floats:
        if (self.vote or ("rank" if self.form == "paper" else "sum")) == "sum":
            in_photos = concepts.in_photos(bags) if in_photos is None else in_photos
            return np.asarray(in_photos @ concepts.words)
        return np.vstack(
            [
                chunk.mean(rank_votes(concepts.posterior(chunk.blobs) @ concepts.words))
                for _, chunk in bags.chunks()
            ]
        )


def distributions(weights: Floats, truth: Ints, count_missed: bool) -> tuple[Floats, Floats]:
    """D over photos, and q over each photo's wrong words.

    The paper's D follows the wrong words alone. `count_missed` adds the true words' weights.
    """
    wrong = weights * (truth == 0)
    photos = wrong.sum(axis=1)
    confusions = wrong / np.maximum(photos, 1e-30)[:, None]
    if count_missed:
        photos = _row_means(weights, truth, 0) + _row_means(weights, truth, 1)
    photos = photos + 1e-30
    return photos / photos.sum(), confusions


def rank_votes(labellings: Floats) -> Floats:
    """The blobs' votes: each gives its word of rank r the weight 2^-r."""
    order = np.argsort(-labellings, axis=1, kind="stable")[:, :_VOTED_RANKS]
    shares = 0.5 ** np.arange(order.shape[1])
    votes = np.zeros_like(labellings)
    np.put_along_axis(votes, order, shares / shares.sum(), axis=1)
    return votes


def pseudoloss(hypothesis: Floats, truth: Ints, photos: Floats, confusions: Floats) -> float:
    """The pseudoloss ε = ½ Σ_i D(i) [1 − mean_{y∈Y_i} h(i,y) + Σ_{y∉Y_i} q(i,y) h(i,y)]."""
    losses = 1 - _row_means(hypothesis, truth, 1) + (confusions * hypothesis).sum(axis=1)
    return float(photos @ losses / 2)


def round_weight(loss: float) -> float:
    """log(1/β), with β = ε / (1 − ε). It is negative for a round worse than chance."""
    bounded = min(max(loss, 1e-6), 1 - 1e-6)
    return float(np.log((1 - bounded) / bounded))


def reweighted(weights: Floats, hypothesis: Floats, truth: Ints, speed: float) -> Floats:
    """Multiply by K where the best |Y_i| words and the truth disagree, and divide elsewhere."""
    present = truth == 1
    annotation = top_n(np.where(truth == UNKNOWN, -1, hypothesis), present.sum(axis=1))
    return np.where(annotation != present, weights * speed, weights / speed)


def _draw(weights: Floats, size: int, rng: np.random.Generator) -> Ints:
    """Up to `size` distinct indices, drawn in proportion to `weights`."""
    return np.sort(np.argsort(rng.exponential(size=len(weights)) / weights)[:size])


def _normalised(totals: Floats) -> Floats:
    """Rows as distributions, in the same order even where round weights were negative."""
    lifted = totals - np.minimum(totals.min(axis=1, keepdims=True), 0) + 1e-12
    return np.asarray(lifted / lifted.sum(axis=1, keepdims=True))


def _row_means(values: Floats, truth: Ints, state: int) -> Floats:
    among = truth == state
    return np.asarray((values * among).sum(axis=1) / np.maximum(among.sum(axis=1), 1))
