"""Correcting for the words that captions leave out: learning from positive and unlabelled photos.

If a word that is there is named at the rate c, then P(named | x) = c P(there | x) (Elkan and Noto,
2008). A word that is hard to see also has low scores, so two kinds of evidence tell them apart:

- A backdrop is left out however plain it is. Held-out captions are then likelier under "easy to
  see, and named at the rate c" than under any account in which the word is always named.
- A small thing is named where it stands out, which scores alone cannot show. SigLIP can, as it has
  not seen the captions.

With neither, there is no correction at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, softmax

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.scoring.metrics import UNKNOWN, share, top_n
from patchword_core.learning.words.calibration import Link, without_review
from patchword_core.learning.words.segment_scorer import SegmentScorer
from patchword_core.progress import Progress

_RATES = np.array([1, 0.85, 0.7, 0.58, 0.48, 0.4, 0.33, 0.27, 0.22, 0.17], np.float32)
# The prior on those, counted in words. The user's own words soon outweigh it.
_PRIOR_WORDS = np.r_[3, np.full(len(_RATES) - 1, 0.2)]
# A word that is named more often than this is ranked better by the CRF than by its segments.
_SELDOM = 0.7
# So is one with fewer captions than this, unless they are this share of all.
_FEWEST_CAPTIONS, _LEAST_FREQUENCY = 25, 0.02
# No word is taken to be on more than this share of the photos for being seldom named.
_COMMONEST = 0.7
# A word has a look if its scores explain the captions this much better than its frequency does.
_LEAST_NATS = 3.0
# A word that shares fewer of its captions than this with another is a class, and excludes the rest.
_LEAST_SHARED = 0.1
_ROUNDS = 3
_MOST_PHOTOS = 5000
# SigLIP sees a word clearly this far above its usual score. Where captions are complete, it does
# so 0.5 to 1.1 times as often as they name one.
_CLEAR_DEVIATIONS, _SURPLUS = 3.0, 1.3
# It knows the words if this share of its best photos for them are named so.
_LEAST_AGREEMENT = 0.65
# A word's rate starts from that of all words, which counts as this many captions.
_POOLED_CAPTIONS = 2
# Backdrops are given where they are likelier than not. The rates of small things are only upper
# bounds, so their scores are still too low.
_BACKDROP_THRESHOLD, _SMALL_THING_THRESHOLD = 0.5, 0.3


class Mention(IntEnum):
    """How it is known whether a photo has a word."""

    # Naming has no part in it: a rejection, a label file, or a decision with no caption.
    CHECKED = 0
    NAMED = 1
    # The caption lacks it, and the user accepted it.
    ADDED = 2
    SILENT = 3


@dataclass(frozen=True, eq=False)
class Omissions:
    """How often each word is named when it is there, and the correction that follows.

    `rates` and `shifts` are (words). The `backdrops` are the words that `scorer` and `link` score
    afresh. Any other word's log-odds rise by its shift.
    """

    rates: Floats
    shifts: Floats
    backdrops: Ints
    scorer: SegmentScorer
    link: Link

    def __call__(self, scores: Floats, bags: Sequence[Floats], hints: Floats | None) -> Floats:
        """The chances (N, words) that words are there, from the `scores` that they are named."""
        return self.corrected(scores, self.scorer(bags), hints)

    def corrected(self, scores: Floats, by_segments: Floats, hints: Floats | None) -> Floats:
        result = expit(logit(scores) + self.shifts)
        hints = None if hints is None else hints[:, self.backdrops]
        result[:, self.backdrops] = expit(self.link(by_segments, hints))
        return np.asarray(result)

    @property
    def lower_bounds(self) -> tuple[str, ...]:
        """The figures that such captions understate.

        Small things that get named are the easiest to find, which flatters all but precision.
        """
        if self.shifts.any():
            return ("precision",)
        return "precision", "f1", "mean_average_precision", "macro_f1", "micro_f1"

    def thresholds(self, uncorrected: Floats) -> Floats:
        lowered = np.minimum(uncorrected, _SMALL_THING_THRESHOLD)
        result = np.where(self.rates < 1, lowered, uncorrected)
        result[self.backdrops] = _BACKDROP_THRESHOLD
        return result


@dataclass(frozen=True, eq=False)
class Evidence:
    """N photos' `truth`, `mentions`, held-out `scores` and `hints`, all (N, words)."""

    truth: Ints
    mentions: Ints
    scores: Floats
    hints: Floats | None
    weights: Floats

    def take(self, rows: Ints, weights: Floats) -> "Evidence":
        hints = None if self.hints is None else self.hints[rows]
        return Evidence(self.truth[rows], self.mentions[rows], self.scores[rows], hints, weights)

    def count(self, mention: Mention) -> Floats:
        return np.asarray(self.weights @ (self.mentions == mention))

    @property
    def frequencies(self) -> Floats:
        examples, known = (self.weights @ cells for cells in (self.truth == 1, self.truth >= 0))
        return np.asarray((examples + 0.5) / (known + 1))

    def known_shares(self, rates: Floats) -> Floats:
        """The share of each word's photos that are known to have it, by caption or otherwise."""
        known = self.weights @ (self.truth == 1) + 1e-6
        missing = self.count(Mention.NAMED) * (1 / rates - 1) - self.count(Mention.ADDED)
        return np.asarray(known / (known + np.maximum(missing, 0)))

    def cell_rates(self, rates: Floats) -> Floats:
        """For each cell, the chance that the word would be known of if it were there."""
        naming = np.where(self.mentions == Mention.ADDED, 1 - rates, rates)
        return np.where(self.mentions == Mention.CHECKED, np.float32(1), naming)

    def log_likelihoods(self, chances: Floats) -> Floats:
        """Each word's log-likelihood, given the `chances` that its cells are known to be true."""
        chances = np.clip(chances, 1e-3, 1 - 1e-3)
        cells = np.log(np.where(self.truth == 1, chances, 1 - chances)) * (self.truth != UNKNOWN)
        return np.asarray(self.weights @ cells)

    def has_look(self, chances: Floats) -> Bools:
        gain = self.log_likelihoods(chances) - self.log_likelihoods(self.frequencies)
        return np.asarray(gain >= _LEAST_NATS)

    @property
    def may_be_left_out(self) -> Bools:
        """Which words some caption is silent on, and are no classes."""
        named = self.mentions == Mention.NAMED
        shared = self.weights @ (named & (named.sum(axis=1, keepdims=True) > 1))
        is_class = shared <= _LEAST_SHARED * self.count(Mention.NAMED)
        return np.asarray((self.count(Mention.SILENT) > 0) & ~is_class)


def fit_omissions(
    evidence: Evidence,
    bags: Sequence[Floats],
    holdout: Holdout,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Omissions, list[Floats]] | None:
    """The omissions, if any show, and the backdrops' held-out segment scores for each partition."""
    if not evidence.may_be_left_out.any():
        return None
    scorer, held_out = SegmentScorer.fit(bags, evidence.truth, holdout, rng, progress)
    rows, sample = holdout.sample((evidence.truth != UNKNOWN).any(axis=1), _MOST_PHOTOS, rng)
    evidence = replace(evidence, truth=without_review(evidence.truth))
    evidence, by_segments = evidence.take(rows, sample.weights), held_out[0][rows]
    rates, link = _backdrop_rates(evidence, by_segments, rng, progress)
    backdrops = np.flatnonzero(rates < 1)
    small = _small_thing_rates(evidence, rates == 1)
    if (rates := np.minimum(rates, small)).min() == 1:
        return None
    shifts = _shifts(evidence, evidence.known_shares(small))
    shares = evidence.known_shares(rates)[backdrops].astype(np.float32)
    scorer = replace(scorer, coefficients=scorer.coefficients[:, backdrops] / shares)
    link = replace(link, rarity=link.rarity[backdrops])
    omissions = Omissions(rates, shifts, backdrops, scorer, link)
    return omissions, [scores[:, backdrops] / shares for scores in held_out]


def _backdrop_rates(
    evidence: Evidence, by_segments: Floats, rng: np.random.Generator, progress: Progress
) -> tuple[Floats, Link]:
    """Each word's rate, or 1 if it is no backdrop, and the link from scores to being there.

    A regression is linear in its targets, so dividing its scores by a word's known share undoes the
    omissions. All words then have one link, which is fitted in turn with their rates.
    """
    frequencies, hints = evidence.frequencies, evidence.hints

    def link_for(rates: Floats) -> Link:
        shares = evidence.known_shares(rates).astype(np.float32)
        rarity = np.log(shares / frequencies).astype(np.float32)
        scores, cells = by_segments / shares, evidence.cell_rates(rates)
        return Link.fit(scores, hints, evidence.truth, evidence.weights, rng, rarity, cells)

    def chances(link: Link, rate: Floats) -> Floats:
        progress.checkpoint()
        shares = evidence.known_shares(rate).astype(np.float32)
        link = replace(link, rarity=np.log(shares / frequencies).astype(np.float32))
        return np.asarray(expit(link(by_segments / shares, hints)) * evidence.cell_rates(rate))

    rates = np.ones(len(frequencies), np.float32)
    # The rival account: the user has added all that the captions left out, if anything.
    named, added = evidence.count(Mention.NAMED), evidence.count(Mention.ADDED)
    known = np.where(evidence.truth == 1, evidence.cell_rates(share(named, named + added)), 1)
    by_crf = evidence.log_likelihoods(evidence.scores * known)
    by_frequency = evidence.log_likelihoods(frequencies * known)
    is_rare = (named < _FEWEST_CAPTIONS) & (frequencies < _LEAST_FREQUENCY)
    too_common = np.array([frequencies / evidence.known_shares(r) > _COMMONEST for r in _RATES])
    is_excluded = too_common | ~evidence.may_be_left_out
    link = link_for(rates)
    for _ in range(_ROUNDS):
        fits = np.array([evidence.log_likelihoods(chances(link, rate)) for rate in _RATES])
        is_ruled_out = is_excluded | (fits < by_frequency + _LEAST_NATS)
        fits[1:][is_ruled_out[1:]] = -np.inf
        fits[0] = np.maximum(fits[0], by_crf)
        estimates = np.exp(np.log(_RATES) @ _posteriors(fits))
        rates = np.where((estimates < _SELDOM) & ~is_rare, estimates, 1).astype(np.float32)
        if rates.min() == 1:
            break
        link = link_for(rates)
    return rates, link


def _posteriors(log_likelihoods: Floats) -> Floats:
    """Each word's posterior (rates, words), by empirical Bayes: the words share a learned prior."""
    counts = _PRIOR_WORDS
    for _ in range(50):
        posteriors = softmax(log_likelihoods + np.log(counts)[:, None], axis=0)
        counts = _PRIOR_WORDS + posteriors.sum(axis=1)
    return np.asarray(posteriors)


def _small_thing_rates(evidence: Evidence, among: Bools) -> Floats:
    """How often each word is named where SigLIP sees it best, or 1 if the captions seem complete.

    SigLIP is believed over the captions only if it knows these words, and yet sees them clearly on
    far more photos than name them.
    """
    rates = np.ones(len(among), np.float32)
    if evidence.hints is None:
        return rates
    among = among & (evidence.count(Mention.SILENT) > 0)
    hints = np.where(evidence.mentions == Mention.CHECKED, np.nan, evidence.hints)[:, among]
    named = evidence.mentions[:, among] == Mention.NAMED
    unnamed = np.where(named, np.nan, hints)
    usual = np.nanmedian(unnamed, axis=0)
    # The standard deviation, as the median gives it: the word's own photos do not widen that.
    spread = 1.48 * np.nanmedian(np.abs(unnamed - usual), axis=0)
    is_clear = hints > usual + _CLEAR_DEVIATIONS * spread
    best = top_n(np.nan_to_num(hints, nan=-np.inf).T, named.sum(axis=0)).T
    counts, seen, hits = (evidence.weights @ cells for cells in (named, is_clear, best & named))
    total = float(counts.sum())
    if hits.sum() <= _LEAST_AGREEMENT * total or seen.sum() < _SURPLUS * total + 2 * total**0.5:
        return rates
    shrunk = (hits + _POOLED_CAPTIONS * hits.sum() / total) / (counts + _POOLED_CAPTIONS)
    rates[among] = np.maximum(shrunk, _RATES[-1])
    return np.where(evidence.may_be_left_out & evidence.has_look(evidence.scores), rates, 1)


def _shifts(evidence: Evidence, known_shares: Floats) -> Floats:
    """What each word's log-odds must gain for its expected count to include the unknown photos."""

    def excess(shift: float, odds: Floats, wanted: float) -> float:
        return float(np.average(expit(odds + shift), weights=evidence.weights)) - wanted

    shifts = np.zeros(len(known_shares), np.float32)
    for word in np.flatnonzero(known_shares < 1).tolist():
        odds = logit(np.clip(evidence.scores[:, word].astype(float), 1e-9, 1 - 1e-9))
        expected = excess(0, odds, 0)
        if (wanted := min(expected / known_shares[word], _COMMONEST)) > expected:
            shifts[word] = brentq(excess, -1, 50, (odds, wanted), xtol=1e-3)
    return shifts
