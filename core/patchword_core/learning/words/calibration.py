"""Calibrating the CRF on classifiers' out-of-fold scores, and choosing its words' thresholds.

A pair's log-odds is nearly always negative, so used as the paper uses it, an edge can only punish
co-occurrence. Here an edge says how much likelier the pair is than its two words apart.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.scoring.metrics import UNKNOWN, harmonic_mean, share, weight_from
from patchword_core.learning.words.inference import expectations, is_forest
from patchword_core.progress import Progress

_LINK_SAMPLE = 40_000
_LIKELIHOOD_CELLS = 600_000
_BIAS_PRECISION = 10.0
_EDGE_PRECISION = 0.5
_LEVELS = np.arange(-2.5, 0.51, 0.125)
_SLOPES = np.arange(0, 0.61, 0.1)
# The share of empty photos that may get a word at no charge.
_WORDED_EMPTIES = 0.1
_EMPTY_SAMPLE = 1000
# About one standard error of the merit, on a few thousand photos.
_CHANCE = 0.01
_ENOUGH_CAPTIONS = 10


@dataclass(frozen=True, eq=False)
class Link:
    """One logistic regression, shared by all columns, from score and rarity to log-odds.

    `hints`, shaped like the scores, are further evidence that needed no training.
    """

    rarity: Floats
    weights: Floats

    @classmethod
    def fit(
        cls,
        scores: Floats,
        hints: Floats | None,
        targets: Ints,
        weights: Floats,
        rng: np.random.Generator,
        rarity: Floats | None = None,
        rates: Floats | None = None,
    ) -> "Link":
        """Fit. `rates` are each cell's chance of a target of 1 where its word is there."""
        known = (targets != UNKNOWN) & (weights[:, None] > 0)
        positive = known & (targets == 1)
        if rarity is None:
            # A word whose examples were all withheld from the targets still had one.
            examples = np.maximum(weights @ positive, 1)
            rarity = np.log((weights @ known + 1) / (examples + 0.5)).astype(np.float32)
        # Plain negatives are the great majority, so they are sampled and weighted up.
        telling = positive | known & (scores > np.quantile(scores[:: 1 + len(scores) // 500], 0.97))
        cells, counts = [], []
        for group in (np.flatnonzero(telling), np.flatnonzero(known & ~telling)):
            cells.append(rng.choice(group, min(len(group), _LINK_SAMPLE), replace=False))
            counts.append(np.full(len(cells[-1]), len(group) / max(len(cells[-1]), 1)))
        rows, columns = np.unravel_index(np.concatenate(cells), scores.shape)
        hinted = None if hints is None else hints[rows, columns]
        terms = np.column_stack(_terms(scores[rows, columns], hinted, rarity[columns]))
        counted = np.concatenate(counts) * weights[rows]
        rate = 1.0 if rates is None else rates[rows, columns]
        return cls(rarity, rising_logistic(terms, positive[rows, columns], counted, 2, rate))

    def __call__(self, scores: Floats, hints: Floats | None) -> Floats:
        terms = zip(self.weights, _terms(scores, hints, self.rarity), strict=True)
        return np.asarray(sum(weight * term for weight, term in terms))


def rising_logistic(
    terms: Floats, outcomes: Bools, counts: Floats, offsets: int, rates: Floats | float = 1.0
) -> Floats:
    """A logistic regression's weights. Only the first `offsets` may be negative, so it rises.

    What is true is among the true `outcomes` only at the given `rates`.
    """
    unreported = 1 - np.where(outcomes, 1, rates)
    terms = terms.astype(np.float64)
    step = (outcomes * np.minimum(counts, 1) @ terms**2 / 4 + 1) ** -0.5

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat * step
        odds = terms @ weights
        hidden = unreported * np.exp(np.minimum(odds, 700))
        fits = log_expit(np.where(outcomes, odds, -odds)) + np.log1p(hidden)
        errors = expit(odds) - outcomes - hidden / (1 + hidden)
        value = -counts @ fits + 0.05 * weights @ weights
        return float(value), (counts * errors @ terms + 0.1 * weights) * step

    bounds = [(None, None)] * offsets + [(0, None)] * (len(step) - offsets)
    found = minimize(loss, np.zeros(len(step)), jac=True, bounds=bounds, options={"ftol": 1e-7})
    return np.asarray(found.x * step, np.float32)


@dataclass(frozen=True, eq=False)
class Coupling:
    """The weights that turn calibrated probabilities into potentials.

    edge = c log(p_ij / p_i p_j) + d_ij;  node = a logit(p_i) + b_i − Σ_j edge_ij p_j.

    The last term cancels what a neighbour adds on average, so that an edge matters only when the
    neighbour turns out likelier or less likely than its own classifier said.
    """

    a: float
    b: Floats
    c: float
    d: Floats

    def potentials(self, edges: Ints, odds: Floats) -> tuple[Floats, Floats]:
        return _Evidence(edges, odds).potentials(self)


class _Evidence:
    """What the potentials need of the linked log-odds: words' columns first, then pairs'."""

    def __init__(self, edges: Ints, odds: Floats) -> None:
        words = odds.shape[1] - len(edges)
        self.first, self.second = edges.T
        self.odds = odds[:, :words]
        self.chance = expit(self.odds)
        log_chance = log_expit(odds)
        apart = log_chance[:, self.first] + log_chance[:, self.second]
        self.lift = np.clip(log_chance[:, words:] - apart, -3, 6)
        places = (edges.T.ravel(), np.arange(edges.size))
        self._ends = sparse.csr_array((np.ones(edges.size), places), shape=(words, edges.size))

    def pull(self, edge: Floats, states: Floats) -> Floats:
        """Σ_j edge_ij states_j for each word i."""
        pulls = np.hstack([edge * states[:, self.second], edge * states[:, self.first]])
        return np.asarray((self._ends @ pulls.T).T)

    def pull_gradient(self, by_word: Floats, states: Floats) -> Floats:
        first, second = self.first, self.second
        return by_word[:, first] * states[:, second] + by_word[:, second] * states[:, first]

    def potentials(self, coupling: Coupling) -> tuple[Floats, Floats]:
        edge = coupling.c * self.lift + coupling.d
        return coupling.a * self.odds + coupling.b - self.pull(edge, self.chance), edge


def fit_coupling(
    edges: Ints,
    odds_of: Callable[[Ints], Floats],
    truth: Ints,
    holdout: Holdout,
    rng: np.random.Generator,
    progress: Progress,
) -> Coupling:
    """Fit the coupling: by exact likelihood on a forest, and by pseudo-likelihood with loops.

    `odds_of` gives some rows' out-of-fold log-odds.
    """
    words = truth.shape[1]
    complete = (truth != UNKNOWN).all(axis=1)
    rows = holdout.thinned(1)
    if complete[rows].sum() >= 10:
        rows = rows[complete[rows]]
    rows = rng.permutation(rows)[: max(1500, _LIKELIHOOD_CELLS // words)]
    evidence, truth = _Evidence(edges, odds_of(rows)), truth[rows]
    exact = is_forest(edges, words) and bool(complete[rows].all())
    objective = _likelihood if exact else _pseudolikelihood

    examples = (truth == 1).sum(axis=0)
    pairs = np.minimum(examples[evidence.first], examples[evidence.second])
    precision = np.r_[
        1.0, np.full(words, _BIAS_PRECISION), 1.0, np.full(len(edges), _EDGE_PRECISION)
    ]
    # Rough curvatures: scaled by them, the search needs a dozen steps and not a hundred.
    step = (np.r_[2 * examples.sum(), examples / 2, pairs.sum() / 4, pairs / 8] + precision) ** -0.5

    def unpack(flat: Floats) -> Coupling:
        shift = flat * step
        return Coupling(1 + shift[0], shift[1 : words + 1], shift[words + 1], shift[words + 2 :])

    def loss(flat: Floats) -> tuple[float, Floats]:
        progress.checkpoint()
        value, by_node, by_edge = objective(evidence, *evidence.potentials(unpack(flat)), truth)
        by_edge = by_edge - evidence.pull_gradient(by_node, evidence.chance)
        gradient = np.r_[
            (by_node * evidence.odds).sum(),
            by_node.sum(axis=0),
            (by_edge * evidence.lift).sum(),
            by_edge.sum(axis=0),
        ]
        shift = flat * step
        return value + precision @ shift**2 / 2, (gradient + precision * shift) * step

    options = {"maxiter": 25, "ftol": 3e-4}
    found = minimize(loss, np.zeros(len(step)), jac=True, method="L-BFGS-B", options=options)
    return unpack(found.x)


def choose_thresholds(
    probabilities: Floats, truth: Ints, weights: Floats, empty: Bools | None = None
) -> Floats:
    """Thresholds whose odds are proportional to a power of each word's frequency.

    Two numbers serve all words, as a rare word has too few examples to tune its own. They
    maximise the sum of the field's F1, which counts all words alike, and micro-F1. Neither
    minds much a stray word on an `empty` photo, which costs a look, so that is charged too.
    """
    truth = without_review(truth)
    examples = weights @ (truth == 1)
    occurs = examples > 0
    frequency = np.log(np.maximum(examples, 1))
    relative = frequency - np.average(frequency, weights=examples)
    candidates = expit(_LEVELS[:, None, None] + _SLOPES[:, None] * relative).reshape(
        -1, len(occurs)
    )
    # Else a model that has learned nothing would do best by choosing every word.
    base_rate = np.maximum(examples, 1) / np.maximum(weights @ (truth != UNKNOWN), 1)
    candidates = np.maximum(candidates, np.minimum(1.25 * base_rate, 0.6))
    hits, guesses = np.zeros((2, *candidates.shape))
    for word, (scores, states) in enumerate(zip(probabilities.T, truth.T, strict=True)):
        for counts, among in ((hits, states == 1), (guesses, states != UNKNOWN)):
            counts[:, word] = weight_from(scores[among], weights[among], candidates[:, word])
    precision = share(hits, guesses)[:, occurs].mean(axis=1)
    recall = (hits[:, occurs] / examples[occurs]).mean(axis=1)
    micro = 2 * hits.sum(axis=1) / (guesses.sum(axis=1) + examples.sum())
    merit = harmonic_mean(precision, recall) + micro
    if empty is not None and empty.any():
        sample = probabilities[empty][:: 1 + empty.sum() // _EMPTY_SAMPLE]
        worded = np.array([(sample >= thresholds).any(axis=1).mean() for thresholds in candidates])
        merit -= 2 * np.maximum(worded - _WORDED_EMPTIES, 0)
    # A rare word loses much of its evidence when a group is held out, and so does better in use
    # than it seems to here. Hence the steepest slope that is within chance of the best.
    slack = min(_CHANCE, 0.1 * float(np.mean(1 / examples[occurs])))
    by_slope = merit.reshape(len(_LEVELS), len(_SLOPES))
    slope = np.flatnonzero(by_slope.max(axis=0) >= merit.max() - slack)[-1]
    # Of equally good levels, as on easy data, the middle one has the most room to spare.
    best = np.flatnonzero(by_slope[:, slope] >= by_slope[:, slope].max() - 1e-9)
    return np.asarray(candidates[best[len(best) // 2] * len(_SLOPES) + slope])


def without_review(truth: Ints) -> Ints:
    """`truth` without the partly labelled rows, for each word that has enough examples elsewhere.

    Those rows were chosen by their words. Acceptances alone would count hits and no false alarms.
    """
    complete = (truth != UNKNOWN).all(axis=1)
    has_enough = (truth[complete] == 1).sum(axis=0) >= _ENOUGH_CAPTIONS
    return np.where(has_enough & ~complete[:, None], np.int8(UNKNOWN), truth)


def _terms(scores: Floats, hints: Floats | None, rarity: Floats) -> list[Floats]:
    """Two offsets, then curves that rise with the score: straight, steep at 0, and steep at 1."""
    near_zero, near_one = np.arcsinh(20 * scores), np.arcsinh(10 * (scores - 1))
    terms = [np.ones_like(rarity), rarity, scores, rarity * scores, near_zero, near_one]
    return terms if hints is None else [*terms, hints, rarity * hints]


def _likelihood(
    evidence: _Evidence, node: Floats, edge: Floats, truth: Ints
) -> tuple[float, Floats, Floats]:
    """The negative log-likelihood, and its gradients by node and edge potentials."""
    edges = np.column_stack([evidence.first, evidence.second])
    log_partition, single, both = expectations(edges, node, edge)
    together = truth[:, evidence.first] * truth[:, evidence.second]
    value = log_partition.sum() - (node * truth).sum() - (edge * together).sum()
    return float(value), single - truth, both - together


def _pseudolikelihood(
    evidence: _Evidence, node: Floats, edge: Floats, truth: Ints
) -> tuple[float, Floats, Floats]:
    known = truth != UNKNOWN
    states = np.where(known, truth, evidence.chance)
    odds = node + evidence.pull(edge, states)
    by_node = (expit(odds) - states) * known
    value = ((np.logaddexp(0, odds) - odds * states) * known).sum()
    return float(value), by_node, evidence.pull_gradient(by_node, states)
