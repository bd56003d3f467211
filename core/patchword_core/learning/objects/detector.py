"""A detector: from a photo's grid of tokens to its objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, softmax

from patchword_core.arrays import Arrays, Bools, Floats, Ints
from patchword_core.learning.objects.boxes import Grids, sizes, suppress
from patchword_core.learning.objects.proposer import Proposer, proposals
from patchword_core.learning.objects.refiner import Refiner
from patchword_core.learning.objects.views import MASK_CELLS, MASK_SIDE
from patchword_core.learning.scaling import Scaling
from patchword_core.limits import MAX_OBJECTS

FEATURE_PREFIX = "object_"
_PATCHES_A_PROPOSAL = 4
_MOST_IOU = 0.4
# A box that is narrower than this, in patches, lay almost wholly outside the photo.
_NARROWEST = 0.1


class Found(NamedTuple):
    """A photo's N objects, best first. `boxes` run from 0 to 1 across it.

    `masks` (N, MASK_SIDE, MASK_SIDE) are stretched over the boxes.
    """

    words: Ints
    scores: Floats
    boxes: Floats
    masks: Bools

    def take(self, rows: Ints | Bools) -> "Found":
        return Found._make(each[rows] for each in self)

    def as_features(self) -> Arrays:
        """The arrays under the names that they have among a photo's features."""
        return {f"{FEATURE_PREFIX}{name}": array for name, array in self._asdict().items()}

    @classmethod
    def among(cls, features: Arrays) -> "Found":
        return cls._make(features[f"{FEATURE_PREFIX}{name}"] for name in cls._fields)


@dataclass(frozen=True, eq=False)
class Member:
    """The two stages, as learned without one fold of the photos. It `knows` some of the words."""

    proposer: Proposer
    refiner: Refiner
    knows: Bools


@dataclass(frozen=True, eq=False)
class Calibration:
    """From a score to the chance of being right: a `slope`, and `offsets` by word, on log-odds.

    An object is kept if its chance reaches the `threshold`. `misses` is, for each word, the share
    of its photos in which none is kept, or 1 if that is not known.
    """

    slope: float
    offsets: Floats
    threshold: float
    misses: Floats

    def __call__(self, words: Ints, scores: Floats) -> Floats:
        return np.asarray(expit(self.slope * log_odds(scores) + self.offsets[words]))


@dataclass(frozen=True, eq=False)
class Taught:
    """What a detector was taught.

    `words` are its words' numbers in the model's vocabulary, and `shaped` ones have masks. `photos`
    are its photos' fingerprints, `checksums` those of their truths, and `folds` the member that has
    not seen each.
    """

    words: Ints
    shaped: Bools
    photos: Ints
    checksums: Ints
    folds: Ints


@dataclass(frozen=True, eq=False)
class Detector:
    """The members of a cross-validation, which vote. `scaling` standardises tokens."""

    taught: Taught
    scaling: Scaling
    members: tuple[Member, ...]
    calibration: Calibration

    def find(self, grid: Floats) -> Found:
        """The objects in a grid (rows, columns, D), with words numbered as in the vocabulary."""
        found = candidates(self.members, self.scaling(grid), self.taught.shaped)
        chances = self.calibration(found.words, found.scores)
        order = np.argsort(-chances, kind="stable")
        found = found._replace(words=self.taught.words[found.words], scores=chances)
        return found.take(order[chances[order] >= self.calibration.threshold][:MAX_OBJECTS])

    def candidates(self, grid: Floats) -> Found:
        """Like `find`, but all that may be an object, with uncalibrated scores."""
        found = candidates(self.members, self.scaling(grid), self.taught.shaped)
        return found._replace(words=self.taught.words[found.words])


def candidates(members: Sequence[Member], tokens: Floats, shaped: Bools) -> Found:
    """All that may be an object in a grid of standardised tokens, with uncalibrated scores.

    A large frame's tiles were blended into this one grid, so no object is found twice.
    """
    members = [member for member in members if member.knows.any()]
    features = [member.proposer.features(tokens) for member in members]
    maps = [member.proposer.maps(grid) for member, grid in zip(members, features, strict=True)]
    cells, on_object = (np.mean(each, axis=0) for each in zip(*maps, strict=True))
    extent = np.array(tokens.shape[1::-1] * 2)
    boxes, heat = proposals(
        cells, min(2 * MAX_OBJECTS, 1 + extent[:2].prod() // _PATCHES_A_PROPOSAL)
    )
    # The first look moves the boxes, so that the second can judge them where they belong.
    boxes = members[0].refiner(features[0], boxes).boxes.clip(0, extent)
    looks = [member.refiner(grid, boxes) for member, grid in zip(members, features, strict=True)]
    boxes = np.mean([look.boxes for look in looks], axis=0).clip(0, extent)
    right = np.mean([expit(look.right) for look in looks], axis=0)

    knows = np.array([member.knows for member in members])[:, None]
    votes = softmax(np.where(knows, [look.words for look in looks], -np.inf), axis=2)
    words = votes.sum(axis=0) / knows.sum(axis=0).clip(1)
    scores = np.sqrt(heat * right) * words.max(axis=1) / words.sum(axis=1)
    usable = np.flatnonzero(sizes(boxes).min(axis=1) > _NARROWEST)
    kept = usable[suppress(boxes[usable], scores[usable], _MOST_IOU)]
    names = words[kept].argmax(axis=1)
    masks = np.ones((len(kept), MASK_SIDE, MASK_SIDE), bool)
    masks[shaped[names]] = _masks(on_object, boxes[kept][shaped[names]])
    return Found(names, scores[kept], boxes[kept] / extent, masks)


def log_odds(chances: Floats) -> Floats:
    return np.asarray(logit(np.clip(chances, 1e-4, 1 - 1e-4)))


def _masks(on_object: Floats, boxes: Floats) -> Bools:
    """The cells of each box that lie on an object: at least the likeliest fifth of them."""
    grids, numbers = Grids.of([on_object[..., None]]), np.zeros(len(boxes), int)
    odds = grids.aligned(numbers, boxes * MASK_CELLS, MASK_SIDE).reshape(-1, MASK_SIDE**2)
    least = np.minimum(np.sort(odds, axis=1)[:, -(MASK_SIDE**2 // 5), None], 0)
    return np.asarray(odds >= least).reshape(-1, MASK_SIDE, MASK_SIDE)
