"""Telling whether a word goes with a photo's looks, its time, its position, or nothing.

Looks predict an event's word too, since its photos resemble each other. What gives it away is that
every photo of its occasions has it, whatever they show. A word is a subject unless the evidence or
a hint says otherwise, so a rare one is still learned.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import linalg

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.context.occasions import DAY, Context
from patchword_core.learning.context.variety import (
    MOST_PHOTOS,
    ONE_THING,
    SMALLEST_PART,
    least_cosine,
)
from patchword_core.learning.scoring.metrics import UNKNOWN
from patchword_core.vocabulary.kinds import Kind

# What settled a word's kind. An `undecided` word fills its occasions, and looks like one thing.
Grounds = Literal["looks", "occasions", "hint", "unpredicted", "undecided"]

# A strong ridge, since captions that seldom name a word give only a faint signal.
_FOLDS, _RIDGE = 10, 20.0
# Looks predict a word from this area under the ROC curve, which is 0.5 by chance.
_PREDICTED = 0.8
# With fewer photos than this, a real subject can score as low as chance. A species, which is its
# photos' only word, needs more, since its few photos may be of as many sites. So does any word
# in a small folder, where the regression has little to set it against.
_FEWEST_TO_DISMISS, _FEWEST_IF_HARD, _SMALL_FOLDER = 5, 8, 50
# A word fills its occasions from this share of their other photos, beyond its share of all.
_FILLED = 0.6
# A run of photos, or a site, has a word from this share. People forget it now and then.
_UNBROKEN = 0.8
# Photos this far apart in seconds are of different visits, and this near in kilometres of one site.
_VISIT, _SITE = 14 * DAY, 1.0
_MOST_SITES = 200
_YEAR = 365.25 * DAY


class Judgement(NamedTuple):
    kind: Kind
    grounds: Grounds


def judge_kinds(
    vectors: Floats,
    truth: Ints,
    context: Context,
    sites: Ints,
    hints: Sequence[Kind | None],
    capitalised: Bools,
) -> list[Judgement]:
    """The kind of each of W words, from N photos' unit `vectors` and their `truth` (N, W).

    `sites` number the photos' outermost folders. `hints` and `capitalised` go by word.
    """
    photos = _Photos(vectors, truth, context, sites)
    words = [_Evidence(photos, column) for column in range(truth.shape[1])]
    fills = np.array([word.fills for word in words])
    # A capital says nothing in German, or where every keyword has one.
    are_subjects_lower = 3 * capitalised[~fills].sum() <= (~fills).sum()
    with_lower = np.asarray(photos.present[:, ~capitalised].any(axis=1))
    judged = []
    for word, hint, has_capital in zip(words, hints, capitalised, strict=True):
        # A name stands beside the subjects. A species with a capital is its photos' only word.
        is_name = are_subjects_lower and has_capital and with_lower[word.has].mean() > 0.5
        judged.append(_judge(word, hint, is_name))
    # An outing has one word for the event, so its other word is the place.
    events = [
        one.kind == "event" and (hint == "event" or not word.is_one_visit)
        for one, hint, word in zip(judged, hints, words, strict=True)
    ]
    with_event = np.asarray(photos.present[:, events].any(axis=1))
    for column, (word, one) in enumerate(zip(words, judged, strict=True)):
        is_second = one.kind == "event" and not events[column] and with_event[word.has].mean() > 0.5
        if is_second and not word.is_lacking_there:
            judged[column] = one._replace(kind="place")
    return judged


def _judge(word: "_Evidence", hint: Kind | None, is_name: bool) -> Judgement:
    if not (word.fills or word.is_one_run):
        if hint and not (word.has_company and word.is_predicted):
            return Judgement(hint, "hint")
        if word.is_unpredictable:
            return Judgement("other", "unpredicted")
        return Judgement("subject", "looks")
    if hint:
        return Judgement(hint, "hint")
    if not word.fills:
        is_outing = is_name and word.is_varied
        return Judgement("event", "hint") if is_outing else Judgement("subject", "looks")
    if word.is_seen_within:
        return Judgement("subject", "looks")
    if word.is_varied and not word.is_seen_elsewhere:
        return Judgement(word.event_or_place(), "occasions")
    if is_name and (word.is_varied or word.is_at_its_sites or not word.is_seen_elsewhere):
        return Judgement(word.event_or_place(), "hint")
    is_sure = word.is_alone or not word.has_company
    is_sure = is_sure or (word.is_seen_elsewhere and not word.is_at_its_sites)
    return Judgement("subject", "looks" if is_sure else "undecided")


class _Photos:
    """What the evidence on all words shares. Each part is worked out when it is first needed."""

    def __init__(self, vectors: Floats, truth: Ints, context: Context, sites: Ints) -> None:
        self.vectors = (vectors - vectors.mean(axis=0)).astype(np.float32)
        self.present, self.known = np.asfortranarray(truth == 1), truth != UNKNOWN
        self.captioned = self.known.all(axis=1)
        self.context, self.sites = context, sites
        # The frames of a burst share their words and their looks, and so count as one.
        minutes = np.where(context.dated, context.times // 60, np.arange(len(truth)) + 0.5)
        self.moments = np.unique(minutes, return_inverse=True)[1]
        # Where few photos are keyworded, the lone ones of a day stand together.
        occasions = context.occasions
        is_lone = (np.bincount(occasions)[occasions] == 1) & context.dated
        by_day = len(occasions) + context.days - context.days.min()
        self.occasions = np.unique(np.where(is_lone, by_day, occasions), return_inverse=True)[1]

    @cached_property
    def scores(self) -> Floats:
        """Each photo's scores from the looks of other moments."""
        return self._held_out(self.moments)

    @cached_property
    def scores_elsewhere(self) -> Floats:
        """The same from the photos of other weeks, or of other folders if it has no date."""
        context = self.context
        visits = np.where(context.dated, context.days // (_VISIT // DAY), -1 - context.folders)
        return self._held_out(np.unique(visits, return_inverse=True)[1])

    @cached_property
    def _sums(self) -> tuple[Floats, Floats]:
        ridge = _RIDGE * np.eye(self.vectors.shape[1], dtype=np.float32)
        return self.vectors.T @ self.vectors + ridge, self.vectors.T @ self.present

    def _held_out(self, groups: Ints) -> Floats:
        """Cross-validated ridge regression for all words at once."""
        gram, sums = self._sums
        scores = np.zeros(self.present.shape, np.float32, order="F")
        for fold in np.unique(groups % _FOLDS):
            rows = groups % _FOLDS == fold
            own = self.vectors[rows]
            factor = linalg.cho_factor(gram - own.T @ own)
            scores[rows] = own @ linalg.cho_solve(factor, sums - own.T @ self.present[rows])
        return scores


class _Evidence:
    """What predicts one word, over the photos of which it is known whether they have it."""

    def __init__(self, photos: _Photos, column: int) -> None:
        self._photos, self._column, self._context = photos, column, photos.context
        self.has = photos.present[:, column]
        # A word that was only accepted here and there would seem to fill its occasions.
        self._known = photos.known[:, column] | (not (self.has & photos.captioned).any())
        self._moments = len(np.unique(photos.moments[self.has]))
        self._lacks = self._known & ~self.has
        self._totals = np.bincount(photos.occasions, self._known)
        self._counts = np.bincount(photos.occasions, self.has)
        shared = self._totals > 1
        counts, others = self._counts[shared], self._totals[shared] - 1
        fill = (counts * (counts - 1) / others).sum() / max(counts.sum(), 1)
        share = self.has.sum() / self._known.sum()
        self.fills = bool(share < 1 and fill - share >= _FILLED * (1 - share))
        self._times = self._context.times[self.has & self._context.dated]
        # Whether time could have predicted it.
        self.has_company = 2 * len(self._times) > self.has.sum() and counts.sum() > 0

    @property
    def is_alone(self) -> bool:
        """Whether it is the only word of most of its photos, as a species is in a survey."""
        return bool(np.median(self._photos.present[self.has].sum(axis=1)) == 1)

    @property
    def is_one_visit(self) -> bool:
        return not len(self._times) or bool(np.ptp(self._times) < 2 * _VISIT)

    @property
    def is_one_run(self) -> bool:
        """Whether it is one unbroken part of an occasion, as when one outing follows another."""
        if not (self.has_company and self.is_one_visit and self._lacks.any()):
            return False
        order = self._context.order
        at = np.flatnonzero(self.has[order[self._known[order]]])
        return bool(len(at) >= max(2 * SMALLEST_PART, _UNBROKEN * np.ptp(at)))

    @property
    def is_predicted(self) -> bool:
        area, error = self._area(self._photos.scores, self._lacks)
        return area >= _PREDICTED and area - 3 * error > 0.5

    @property
    def is_unpredictable(self) -> bool:
        """Whether looks do no better than chance, on enough photos to have shown it."""
        is_hard = self.is_alone or self._known.sum() < _SMALL_FOLDER
        fewest = _FEWEST_IF_HARD if is_hard else _FEWEST_TO_DISMISS
        if min(self._moments, self._lacks.sum()) < fewest:
            return False
        area, error = self._area(self._photos.scores, self._lacks)
        return area + 1.5 * error < _PREDICTED and area - 3 * error < 0.5

    @property
    def is_seen_within(self) -> bool:
        """Whether looks tell which photos of its own occasions lack it."""
        beside = self._lacks & (self._counts[self._photos.occasions] > 0)
        area, error = self._area(self._photos.scores, beside)
        return area >= _PREDICTED and area - 2 * error > 0.5

    @cached_property
    def is_seen_elsewhere(self) -> bool:
        """Whether the looks of its other visits predict it."""
        is_once = self.is_one_visit if len(self._times) else (self._counts > 0).sum() == 1
        return (
            not is_once and self._area(self._photos.scores_elsewhere, self._lacks)[0] >= _PREDICTED
        )

    @cached_property
    def is_varied(self) -> bool:
        """Whether its photos show unlike things within one occasion, on its fullest ones.

        Only times make an occasion of that kind: an undated folder may hold one broad subject.
        """
        photos, among = self._photos, self.has & self._context.dated
        fullest = (
            np.flatnonzero(among & (photos.occasions == one))[:MOST_PHOTOS]
            for one in np.argsort(-self._counts)[:5]
        )
        rest = photos.vectors[~self.has].mean(axis=0)
        cosines = [
            least_cosine(photos.vectors[rows], rest, photos.present[rows])
            for rows in fullest
            if len(rows) >= 2 * SMALLEST_PART
        ]
        return bool(cosines and np.median(cosines) < ONE_THING)

    @property
    def is_at_its_sites(self) -> bool:
        """Whether, over several visits, the photos at its positions or in its folders have it."""
        sites = self._photos.sites
        there = self._nearby if self._nearby.any() else np.isin(sites, sites[self.has])
        there = there & self._known
        return not self.is_one_visit and self.has[there].mean() >= _UNBROKEN

    @property
    def is_lacking_there(self) -> bool:
        """Whether most photos from its positions, on other occasions, lack it."""
        other = self._nearby & self._known & (self._counts[self._photos.occasions] == 0)
        occasions = len(np.unique(self._photos.occasions[other]))
        return bool(occasions >= np.count_nonzero(self._counts))

    def event_or_place(self) -> Kind:
        if self.is_one_visit or self.is_lacking_there:
            return "event"
        seasons = np.exp(2j * np.pi * self._times / _YEAR)
        is_yearly = abs(np.angle(seasons / seasons.mean())).max() < 2 * np.pi * _VISIT / _YEAR
        return "event" if is_yearly else "place"

    @cached_property
    def _nearby(self) -> Bools:
        """The photos that were taken at any of its sites."""
        points, nearby = self._context.points, np.zeros(len(self.has), bool)
        left = self.has & self._context.located
        for _ in range(_MOST_SITES):
            if not left.any():
                break
            nearby |= np.linalg.norm(points - points[left.argmax()], axis=1) <= _SITE
            left &= ~nearby
        return nearby

    def _area(self, scores: Floats, against: Bools) -> tuple[float, float]:
        """The area under the ROC curve against some photos, and its standard error by chance."""
        own, others = scores[self.has, self._column], np.sort(scores[against, self._column])
        if not len(others):
            return 0.5, 1.0
        ranks = others.searchsorted(own) + others.searchsorted(own, "right")
        error = np.sqrt((1 / self._moments + 1 / len(others)) / 12)
        return float(ranks.mean() / 2 / len(others)), float(error)
