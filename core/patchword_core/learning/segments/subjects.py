"""Which segments of a captioned photo show its words, and which show nothing that it names.

A segment's *contrast* for a word is how much better it is matched in other photos with the word
than in photos without. That finds a thing's most telling part, and sometimes the ground that goes
with it. What all subjects have in common is therefore learned from all words at once, as one
logistic regression for *objectness*, and a segment needs both. Segments along the frame's edge
are taught to it as less likely subjects.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.bags import Bags
from patchword_core.learning.patches.locating import everywhere
from patchword_core.learning.projection import Projection
from patchword_core.learning.vectors import unit
from patchword_core.options import Background

_DIMENSIONS = 96
_WHITENING = 0.25
# A segment is compared with so many photos that have a word, and that lack it. The best-matched
# share of each counts: a word has several looks, and its ground is in only some other photos.
_PHOTOS_WITH, _SHARE_WITH = 40, 0.5
_PHOTOS_WITHOUT, _SHARE_WITHOUT = 160, 0.15
_PHOTOS_AT_ONCE = 64
# Objectness is taught by each photo's segments above and below these quantiles.
_SURELY_SUBJECT, _SURELY_NOT = 0.85, 0.3
# For that, lying along the frame's edge counts this much against a segment's contrast.
_EDGE = 2.0
_PENALTY = 1e-3
# Where objectness is no guide to a word, the edge takes this much of a segment's evidence.
_EDGE_ALONE = 0.8
# Segments of one photo share their evidence, with a weight of exp(cosine / this).
_REACH = 0.15
# A word takes the segments that have this much of its best one's evidence.
_WHOLE = 0.7
# Contrast runs to 1. It is faint under the first of these, and a matter of chance under the second.
_FAINT, _UNSEEN = 0.5, 0.15
# A backdrop is ground unless it goes with objectness this much, beside the median word.
_SUBJECT_LIKE = 0.5
# A word comes with another if this share of its photos have both.
_NESTED = 0.8
_FEWEST_JUDGED, _MOST_JUDGED = 20, 400
# The words of captions that name everything take 50% to 70% of a photo, and subjects about a third.
_ALL_NAMED = 0.45
# Things that stand out in less of a photo than this are too small for its segments.
_SMALL = 0.2


@dataclass(frozen=True, eq=False)
class Subjects:
    """What each photo's segments may show, and whether the things `are_small`.

    A photo has K of the `vocabulary`'s words, in `words`, and its `claims` are (segments, K).
    """

    vocabulary: int
    words: list[Ints]
    claims: list[Bools]
    are_small: bool

    def allowed(self, row: int) -> Bools:
        """What each segment of a photo may be: (segments, words and then the background)."""
        allowed = np.zeros((len(self.claims[row]), self.vocabulary + 1), bool)
        allowed[:, self.words[row]] = self.claims[row]
        allowed[:, -1] = ~allowed.any(axis=1)
        return allowed


def find_subjects(
    photos: Sequence[Floats],
    areas: Sequence[Floats],
    edges: Sequence[Floats],
    named: Bools,
    implied: Bools,
    backdrops: Bools,
    groups: Ints,
    background: Background,
    seed: int,
) -> Subjects | None:
    """The photos' subjects, or None where the captions name everything or can place nothing.

    For each segment, a photo has a row of features and its shares of the area and of the frame's
    edge. `named` and `implied` are (photos, words): the captions, and the words that photos seem to
    show, of those that captions often leave out. The `backdrops` (words) are left out however plain
    they are. Photos of one of the `groups` do not vouch for each other.
    """
    placeable = ~everywhere(named)
    captioned = np.flatnonzero(named[:, placeable].any(axis=1))
    # Words that every caption has may be all the rest of a photo.
    can_tell = len(captioned) >= _FEWEST_JUDGED and 2 * named[:, placeable].sum() >= named.sum()
    if background == "no" or not len(captioned) or (background == "auto" and not can_tell):
        return None
    rng = np.random.default_rng(seed)
    at_edge = [edge / np.sqrt(area) for edge, area in zip(edges, areas, strict=True)]
    finder = _Finder(photos, at_edge, named & placeable, (named | implied) & placeable, groups, rng)
    judged = captioned[_groups_in_turn(groups[captioned], rng)[:_MOST_JUDGED]]
    sample = list(zip(finder.evidence(judged, backdrops, placeable), judged, strict=True))
    covered = np.mean([evidence.covered(areas[row]) for evidence, row in sample])
    if background == "auto" and covered >= _ALL_NAMED:
        return None
    sizes = np.concatenate([evidence.telling_areas(areas[row]) for evidence, row in sample])
    # A thing can stand out less than its ground does, so only backdrops may be ground.
    found = finder.evidence(np.arange(len(photos)), backdrops, backdrops)
    words, claims = [each.words for each in found], [each.claims for each in found]
    finder.tell_parts_from_wholes(words, claims)
    are_small = bool(2 * (sizes >= _SMALL).sum() <= len(sizes))
    return Subjects(named.shape[1], words, claims, are_small)


@dataclass(frozen=True, eq=False)
class _Evidence:
    """One photo's `words` (K), with their `contrast` and `total` evidence for S segments (S, K).

    A word's best contrast is 1, unless it is faint. `named` (K) says which words the caption has.
    """

    words: Ints
    named: Bools
    contrast: Floats
    total: Floats

    @property
    def claims(self) -> Bools:
        """Which segments each word takes (S, K). The caption's own words come first."""
        claims = self.total > _WHOLE * self.total.max(axis=0)
        return np.asarray(claims & (self.named | ~claims[:, self.named].any(axis=1, keepdims=True)))

    def covered(self, areas: Floats) -> float:
        """The share of the photo that its caption's words take, of those that can be seen."""
        seen = self.named & (self.contrast.max(axis=0) > _UNSEEN)
        return float(areas @ self.claims[:, seen].any(axis=1))

    def telling_areas(self, areas: Floats) -> Floats:
        """The share of the photo in which each of its caption's words stands out, if it does."""
        shares = areas @ (self.contrast[:, self.named] > _FAINT)
        return np.asarray(shares[shares > 0])


class _Finder:
    """Weighs the evidence in photos. A word is `shown` where it is `named`, or seems to be seen."""

    def __init__(
        self,
        photos: Sequence[Floats],
        at_edge: Sequence[Floats],
        named: Bools,
        shown: Bools,
        groups: Ints,
        rng: np.random.Generator,
    ) -> None:
        sample = np.vstack(photos[:: 1 + len(photos) // 400])
        projection = Projection.fit(sample, _DIMENSIONS, _WHITENING)
        self._embeddings = Bags.pack([unit(projection(blobs)) for blobs in photos])
        self._named, self._shown, self._groups = named, shown, groups
        self._at_edge = [each / (each.max() + 1e-9) for each in at_edge]
        self._order = _groups_in_turn(groups, rng)

    def evidence(self, rows: Ints, backdrops: Bools, may_be_ground: Bools) -> list[_Evidence]:
        """The evidence in some of the photos, where only some words `may_be_ground`."""
        embeddings = self._embeddings.take(rows)
        photos, shown = embeddings.split(embeddings.blobs), self._shown[rows]
        words = [np.flatnonzero(row) for row in shown]
        contrasts = self._contrasts(rows)
        strengths = np.array([each.max(initial=0) for each in contrasts])
        # A word that nothing sets apart still has a best segment, which must not count for much.
        least = _FAINT * np.median(strengths) + 1e-9
        contrasts = [each / each.max(axis=0).clip(least) for each in contrasts]
        likely = [
            contrast.max(axis=1, initial=0) - _EDGE * self._at_edge[row]
            for contrast, row in zip(contrasts, rows, strict=True)
        ]
        objectness = embeddings.split(_objectness(embeddings, likely, strengths))
        # An odd word stands out where subjects are not. It may be the ground, such as grass.
        agreement = np.zeros(shown.shape[1])
        for own, contrast, chances in zip(words, contrasts, objectness, strict=True):
            agreement[own] += (chances - chances.mean()) @ contrast
        agreement /= shown.sum(axis=0).clip(1)
        backdrops = backdrops & (agreement < _SUBJECT_LIKE * np.median(agreement))
        found = []
        for row, blobs, own, contrast, chances in zip(
            rows, photos, words, contrasts, objectness, strict=True
        ):
            is_odd, is_backdrop = agreement[own] < 0, backdrops[own]
            is_ground = is_backdrop | (is_odd & may_be_ground[own])
            fitting = np.tile(chances[:, None], len(own))
            fitting[:, is_odd] = 1 - _EDGE_ALONE * self._at_edge[row][:, None]
            fitting[:, is_ground] = 1 - chances[:, None]
            # With no subject named, what looks like one may be a backdrop: a lone tree, say.
            if not self._named[row, own][~is_backdrop].any():
                fitting[:, is_backdrop] = 1
            alike = softmax(blobs @ blobs.T / _REACH, axis=1)
            total = alike @ np.sqrt((contrast + _UNSEEN) * fitting)
            # Backdrops come together, as trees and sky do, so each yields to a likelier one.
            rivals = alike @ contrast[:, is_backdrop] + 1e-6
            total[:, is_backdrop] *= rivals / rivals.max(axis=1, keepdims=True, initial=0)
            # Captions often leave the ground out. A subject that they lack is likelier wrong.
            total *= self._named[row, own] | is_ground
            found.append(_Evidence(own, self._named[row, own], contrast, total))
        return found

    def tell_parts_from_wholes(self, words: Sequence[Ints], claims: Sequence[Bools]) -> None:
        """Share out the `claims` of a word that seldom comes without another, as a face its body.

        Contrast gives both words the same segments. The commoner word keeps those that are better
        matched where it comes alone, and the other takes the rest.
        """
        named = self._named.astype(np.float32)
        together, counts = named.T @ named, named.sum(axis=0)[:, None]
        for part, whole in np.argwhere((together > _NESTED * counts) & (counts < counts.T)):
            rows = np.flatnonzero(self._named[:, part] & self._named[:, whole]).tolist()
            columns = [np.searchsorted(words[row], [part, whole]) for row in rows]
            pairs = np.vstack(
                [claims[row][:, both] for row, both in zip(rows, columns, strict=True)]
            )
            if (shared := pairs.all(axis=1)).any():
                alone = self._order[(self._named[:, whole] & ~self._named[:, part])[self._order]]
                bags = self._embeddings.take(np.array(rows))
                matched = self._matched(bags, alone[:_PHOTOS_WITH], _SHARE_WITH)[shared]
                pairs[shared] = (matched < matched.mean())[:, None] == [True, False]
                for row, both, own in zip(
                    rows, columns, np.split(pairs, bags.starts[1:-1]), strict=True
                ):
                    claims[row][:, both] = own

    def _contrasts(self, rows: Ints) -> list[Floats]:
        """For each of these photos, its segments' contrasts for each word that it shows."""
        columns: list[list[Floats]] = [[] for _ in rows]
        for named, shown in zip(self._named.T, self._shown.T, strict=True):
            having = self._order[named[self._order]][:_PHOTOS_WITH]
            lacking = self._order[~shown[self._order]][:_PHOTOS_WITHOUT]
            places = np.flatnonzero(shown[rows])
            for start in range(0, len(places), _PHOTOS_AT_ONCE):
                some = places[start : start + _PHOTOS_AT_ONCE]
                bags = self._embeddings.take(rows[some])
                apart = self._groups[rows[some]][bags.owners, None] != self._groups[having]
                # A word that is known from one scene has only that scene to go by.
                apart |= ~apart.any(axis=1, keepdims=True)
                contrast = self._matched(bags, having, _SHARE_WITH, apart)
                contrast -= self._matched(bags, lacking, _SHARE_WITHOUT)
                for place, column in zip(some, bags.split(contrast.clip(0)), strict=True):
                    columns[place].append(column)
        sizes = self._embeddings.sizes[rows]
        return [np.reshape(own, (-1, size)).T for own, size in zip(columns, sizes, strict=True)]

    def _matched(self, bags: Bags, rows: Ints, share: float, among: Bools | bool = True) -> Floats:
        """Each segment's best match in a photo, averaged over the best `share` of those `rows`."""
        if not len(rows):
            return np.zeros(len(bags.blobs), np.float32)
        others = self._embeddings.take(rows)
        best = np.array([(own @ bags.blobs.T).max(axis=0) for own in others.split(others.blobs)]).T
        ranked = -np.sort(np.where(among, -best, np.inf), axis=1)
        counts = np.ceil(share * np.isfinite(ranked).sum(axis=1, keepdims=True))
        return np.asarray(ranked.mean(axis=1, where=np.arange(len(rows)) < counts))


def _groups_in_turn(groups: Ints, rng: np.random.Generator) -> Ints:
    """A random order of the photos, in which groups take turns."""
    shuffled = rng.permutation(len(groups))
    by_group = shuffled[np.argsort(groups[shuffled], kind="stable")]
    turns = np.empty(len(groups), np.intp)
    turns[by_group] = np.arange(len(groups)) - np.searchsorted(groups[by_group], groups[by_group])
    return shuffled[np.argsort(turns[shuffled], kind="stable")]


def _objectness(embeddings: Bags, likely: Sequence[Floats], strengths: Floats) -> Floats:
    """Each segment's chance of being part of some subject, learned from how `likely` each seems.

    Photos teach in proportion to their `strengths`.
    """
    chosen = []
    for each in likely:
        low, high = np.quantile(each, [_SURELY_NOT, _SURELY_SUBJECT])
        sides = np.column_stack([each <= low, each >= high])
        chosen.append(sides / sides.sum(axis=0))
    shares = np.vstack(chosen)
    rows, labels = np.nonzero(shares)
    weights = shares[rows, labels] * (strengths[embeddings.owners[rows]] + 1e-6)
    # The weights' total sets the penalty, whose own parameter scikit-learn has renamed.
    regression = LogisticRegression(solver="newton-cholesky")
    regression.fit(embeddings.blobs[rows], labels, weights / weights.sum() / _PENALTY)
    return np.asarray(regression.predict_proba(embeddings.blobs)[:, 1])
