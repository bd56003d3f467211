"""Fitting a detector by cross-validation, so that its threshold and figures are held out."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.objects.descent import Schedule
from patchword_core.learning.objects.detector import (
    Calibration,
    Detector,
    Member,
    Taught,
    candidates,
    log_odds,
)
from patchword_core.learning.objects.proposer import Proposer
from patchword_core.learning.objects.refiner import Refiner
from patchword_core.learning.objects.scoring import Matches, joined
from patchword_core.learning.objects.views import Truth, View
from patchword_core.learning.scaling import Scaling
from patchword_core.progress import Progress

FOLDS = 3
# The first stage takes this many steps times the number of patches to this power.
STEPS, _GROWTH = 0.16, 0.75
_MOST_STEPS = 2400
_REFINER_STEPS = 1.5
# Learning again goes at no less than this share of the rate.
_PACE_AGAIN = 0.4
# How many objects it takes to move the calibration, and a word's own part of it, from no change.
_PRIORS = 1.0, 4.0
_THRESHOLDS = 0.3, 0.6
# With no finished photo. The fewer of a photo's objects are outlined, the lower the others score.
_UNMEASURED_THRESHOLD = 0.4


@dataclass(frozen=True, eq=False)
class Photo:
    """A photo to learn from. With no `views`, its grid of `tokens` only measures the detector."""

    fingerprint: int
    checksum: int
    scene: int
    truth: Truth
    tokens: Floats
    views: Sequence[View]


class Fitted(NamedTuple):
    """A detector, and its matches on each finished photo, by the member that had not seen it."""

    detector: Detector
    held_out: list[Matches]


def fit_detector(
    photos: Sequence[Photo],
    words: Ints,
    earlier: Detector | None,
    seed: int,
    progress: Progress,
    one_thread: Callable[[], AbstractContextManager[None]],
) -> Fitted:
    """Fit a detector, from an `earlier` one if there is any. At least one photo has an object.

    `words` gives the vocabulary's number for each number in the photos. An earlier detector's words
    that are not among them are dropped.
    """
    rng = np.random.default_rng([seed, len(photos)] if earlier else seed)
    folds = _folds(photos, len(words), earlier)
    fingerprints, checksums = np.array([(one.fingerprint, one.checksum) for one in photos]).T
    taught = Taught(words, _shaped(photos, words, earlier), fingerprints, checksums, folds)
    sample = np.vstack([row[::3] for photo in photos for row in photo.tokens[::3]])
    scaling = earlier.scaling if earlier else Scaling.fit(sample, standardise=True)

    plans = []
    for fold in range(FOLDS):
        views = [view for photo in compress(photos, folds != fold) for view in photo.views]
        start = _start(earlier, fold, words, sample.shape[1], rng)
        plans.append((start, views, *_effort(views, start)))
    total = sum(steps + int(_REFINER_STEPS * steps) for *_, steps, _ in plans)
    progress.stage("Learning the objects", total)
    members = tuple(
        _trained(start, views, scaling, Schedule(steps, pace, progress, one_thread), rng)
        if steps
        else start
        for start, views, steps, pace in plans
    )

    held_out = []
    for photo, fold in zip(photos, folds.tolist(), strict=True):
        progress.checkpoint()
        if photo.truth.finished and (member := members[fold]).knows.any():
            with one_thread():
                found = candidates([member], scaling(photo.tokens), taught.shaped)
            held_out.append(Matches.of(found, photo.truth).among(np.flatnonzero(member.knows)))
    calibration = _calibrated(held_out, len(words))
    held_out = [replace(one, scores=calibration(one.words, one.scores)) for one in held_out]
    return Fitted(Detector(taught, scaling, members, calibration), held_out)


def _folds(photos: Sequence[Photo], words: int, earlier: Detector | None) -> Ints:
    """Each photo's fold. A scene stays together, and each word is spread over the folds.

    A photo keeps its earlier fold, since the other members have seen it.
    """
    _, scenes, sizes = np.unique(
        [one.scene for one in photos], return_inverse=True, return_counts=True
    )
    # Holding out a scene that is larger than a fold would leave a member too little to learn from.
    is_too_large = sizes[scenes] > -(-len(photos) // FOLDS)
    scenes = np.where(is_too_large, -1 - np.arange(len(photos)), scenes)
    shown = np.array([np.bincount(photo.truth.words, minlength=words) > 0 for photo in photos])
    known = dict(zip(earlier.taught.photos, earlier.taught.folds, strict=True)) if earlier else {}
    folds = np.array([known.get(photo.fingerprint, -1) for photo in photos])
    rarities = shown / shown.sum(axis=0).clip(1)
    for row in np.argsort(-rarities.max(axis=1), kind="stable"):
        if folds[row] < 0:
            scene = scenes == scenes[row]
            loads = [
                (shown[folds == fold].sum(axis=0) @ rarities[row], np.sum(folds == fold), fold)
                for fold in range(FOLDS)
            ]
            taken = folds[scene].max()
            folds[scene & (folds < 0)] = min(loads)[2] if taken < 0 else taken
    return folds


def _shaped(photos: Sequence[Photo], words: Ints, earlier: Detector | None) -> Bools:
    """Which words have been taught a mask."""
    shaped = np.isin(words, earlier.taught.words[earlier.taught.shaped] if earlier else [])
    for photo in photos:
        shaped[photo.truth.words[photo.truth.shaped]] = True
    return shaped


def _start(
    earlier: Detector | None, fold: int, words: Ints, inputs: int, rng: np.random.Generator
) -> Member:
    """The member to go on from, with a place for each of the words."""
    if earlier:
        member, before = earlier.members[fold], earlier.taught.words
    else:
        member = Member(Proposer.random(inputs, rng), Refiner.random(rng), np.zeros(0, bool))
        before = words[:0]
    same = (before[:, None] == words).astype(np.float32)
    return Member(
        replace(member.proposer, namer=member.proposer.namer @ same),
        replace(member.refiner, namer=member.refiner.namer @ same),
        member.knows @ same > 0,
    )


def _effort(views: Sequence[View], start: Member) -> tuple[int, float]:
    """The first stage's steps and their pace, which follow how much is new to the member."""
    is_new = np.array([view.is_new or not start.knows.any() for view in views])
    if not (is_new.any() and any(len(view.words) for view in views)):
        return 0, 0.0
    patches = np.array([view.shape.prod() for view in views])
    new = patches[is_new].sum()
    return 1 + int(min(_MOST_STEPS, STEPS * new**_GROWTH)), max(_PACE_AGAIN, new / patches.sum())


def _trained(
    start: Member,
    views: Sequence[View],
    scaling: Scaling,
    schedule: Schedule,
    rng: np.random.Generator,
) -> Member:
    proposer = start.proposer.fitted(views, scaling, schedule, rng)
    longer = replace(schedule, steps=int(_REFINER_STEPS * schedule.steps))
    refiner = start.refiner.fitted(proposer, views, scaling, longer, rng)
    shown = np.concatenate([view.words for view in views])
    return Member(proposer, refiner, start.knows | np.isin(np.arange(len(start.knows)), shown))


def _calibrated(held_out: Sequence[Matches], words: int) -> Calibration:
    """Platt scaling, and the threshold at which as many objects are found as there are."""
    if not any(len(one.true) for one in held_out):
        return Calibration(1.0, np.zeros(words), _UNMEASURED_THRESHOLD, np.ones(words))
    whole = joined(held_out)
    odds, priors = log_odds(whole.scores), np.repeat(_PRIORS, [2, words]) / 4

    def loss(changes: Floats) -> tuple[float, Floats]:
        logits = (1 + changes[0]) * odds + changes[1] + changes[2:][whole.words]
        errors = expit(logits) - whole.right
        by_word = np.bincount(whole.words, errors, words)
        value = (np.logaddexp(0, logits) - whole.right * logits).sum() + priors @ changes**2 / 2
        return value, np.array([errors @ odds, errors.sum(), *by_word]) + priors * changes

    changes = minimize(loss, np.zeros(2 + words), jac=True, method="L-BFGS-B").x
    slope, offsets = max(0.1, 1 + float(changes[0])), changes[1] + changes[2:]
    platt = Calibration(slope, offsets, 0.0, np.ones(words))
    chances = np.sort(platt(whole.words, whole.scores))[::-1]
    even = chances[len(whole.true) - 1] if len(chances) >= len(whole.true) else 0
    threshold = float(np.clip(even, *_THRESHOLDS))
    numbers = np.arange(words)
    shown = np.array([np.isin(numbers, one.true) for one in held_out])
    kept = [one.words[platt(one.words, one.scores) >= threshold] for one in held_out]
    missed = shown & ~np.array([np.isin(numbers, each) for each in kept])
    misses = (missed.sum(axis=0) + 1) / (shown.sum(axis=0) + 1)
    return replace(platt, threshold=threshold, misses=misses)
