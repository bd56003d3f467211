"""A detector's second stage: it looks inside a proposed box, then moves, judges and names it.

This is Fast R-CNN's head (Girshick, 2015). It sees every box at one size, so that what it learns
from large objects serves small ones.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.objects.boxes import Grids, around, centres, sizes
from patchword_core.learning.objects.descent import (
    Schedule,
    affine,
    affine_gradient,
    descend,
    dropout,
    random_layer,
)
from patchword_core.learning.objects.proposer import WIDTH, Proposer, proposals
from patchword_core.learning.objects.views import View, object_chances
from patchword_core.learning.scaling import Scaling
from patchword_core.outlines.geometry.areas import ious

# A box is read at this many points each way, across this many times its size.
_POINTS = 5
_CONTEXT = 1.5
# An output of 1 moves an edge by this share of the box's size.
_MOVE = 0.2
# A box is wrong up to the first IoU with an object, and right from the second.
_WRONG_IOU, _RIGHT_IOU = 0.3, 0.7

_BATCH = 128
_ON_OBJECTS = 0.6
_JITTER = 0.15
_DROPOUT = 0.15
_PATCHES_A_PROPOSAL = 10


class Refined(NamedTuple):
    """N better `boxes`, the log-odds that those given were `right`, and `words`' logits (N, L)."""

    boxes: Floats
    right: Floats
    words: Floats


class _Seeds(NamedTuple):
    """Boxes to train on: each one's `grid`, and the box and word of the object that it is nearest.

    `exact` ones are the objects themselves, and the others are the first stage's proposals.
    """

    grid: Ints
    boxes: Floats
    nearest: Floats
    words: Ints
    exact: Ints


@dataclass(frozen=True, eq=False)
class Refiner:
    """Two layers, of which the second is residual. `head` moves and judges, and `namer` names."""

    first: Floats
    second: Floats
    head: Floats
    namer: Floats

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Refiner":
        """An untrained network, which has no words yet."""
        head = np.zeros((WIDTH + 1, 5), np.float32)
        first = random_layer(_POINTS**2 * WIDTH, WIDTH, rng)
        return cls(first, random_layer(WIDTH, WIDTH, rng), head, head[:, :0])

    def __call__(self, features: Floats, boxes: Floats) -> Refined:
        """The verdict on boxes, in patches, of the first stage's grid of `features`."""
        inputs = _inputs(Grids.of([features]), np.zeros(len(boxes), int), boxes)
        hidden = np.add(*self._forward(inputs))
        outputs = affine(hidden, self.head)
        moved = boxes + _MOVE * outputs[:, :4].clip(-2, 2) * np.tile(sizes(boxes), 2)
        return Refined(moved, outputs[:, 4], affine(hidden, self.namer))

    def fitted(
        self,
        proposer: Proposer,
        views: Sequence[View],
        scaling: Scaling,
        schedule: Schedule,
        rng: np.random.Generator,
    ) -> "Refiner":
        """The network after more training, on the objects and on what `proposer` takes for them."""
        new = replace(self, **{name: matrix.copy() for name, matrix in vars(self).items()})
        features, found = [], []
        for number, view in enumerate(views):
            schedule.progress.checkpoint()
            with schedule.one_thread():
                features.append(proposer.features(scaling(view.tokens)))
                found.append(_seeds(number, view, proposer.maps(features[-1])[0]))
        seeds = _Seeds(*map(np.concatenate, zip(*found, strict=True)))
        batches = _batches(Grids.of(features), seeds, object_chances(views), rng)
        gradients = (new.gradients(*batch) for batch in batches)
        descend([new.first, new.second], [new.head, new.namer], gradients, schedule)
        return new

    def gradients(self, inputs: Floats, boxes: Floats, true: Floats, words: Ints) -> list[Floats]:
        """The loss's gradients, for boxes whose nearest objects have `true` boxes and `words`."""
        first, added = self._forward(inputs)
        hidden, overlaps = first + added, ious(boxes, true).diagonal()[:, None]
        outputs = affine(hidden, self.head)
        misses = outputs[:, :4] - (true - boxes) / np.tile(sizes(boxes), 2) / _MOVE
        rightness = ((overlaps - _WRONG_IOU) / (_RIGHT_IOU - _WRONG_IOU)).clip(0, 1)
        by_moves = (5 * misses).clip(-1, 1) * (overlaps > _WRONG_IOU) / 2
        by_outputs = np.hstack([by_moves, 2 * (expit(outputs[:, 4:]) - rightness)], dtype="f")
        by_words = softmax(affine(hidden, self.namer), axis=1)
        by_words[np.arange(len(words)), words] -= 1
        by_words *= overlaps > _WRONG_IOU

        by_hidden = by_outputs @ self.head[:-1].T + by_words @ self.namer[:-1].T
        by_added = by_hidden * (added > 0)
        by_first = (by_hidden + by_added @ self.second[:-1].T) * (first > 0)
        return [
            affine_gradient(inputs, by_first),
            affine_gradient(first, by_added),
            affine_gradient(hidden, by_outputs),
            affine_gradient(hidden, by_words),
        ]

    def _forward(self, inputs: Floats) -> tuple[Floats, Floats]:
        first = np.maximum(affine(inputs, self.first), 0)
        return first, np.maximum(affine(first, self.second), 0)


def _inputs(grids: Grids, numbers: Ints, boxes: Floats) -> Floats:
    values = grids.aligned(numbers, around(centres(boxes), _CONTEXT * sizes(boxes)), _POINTS)
    return values.reshape(len(boxes), _POINTS**2 * WIDTH)


def _seeds(number: int, view: View, cells: Floats) -> _Seeds:
    proposed, _ = proposals(cells, int(view.shape.prod()) // _PATCHES_A_PROPOSAL)
    boxes = np.vstack([view.boxes, proposed[view.is_known(centres(proposed))]])
    # A view may have no object. The last box here is then the nearest, and overlaps nothing.
    true, words = np.vstack([view.boxes, [-9, -9, -8, -8]]), np.append(view.words, 0)
    nearest = ious(boxes, true).argmax(axis=1)
    exact = np.arange(len(boxes)) < len(view.boxes)
    return _Seeds(np.full(len(boxes), number), boxes, true[nearest], words[nearest], exact * 1)


def _batches(
    grids: Grids, seeds: _Seeds, chances: Floats, rng: np.random.Generator
) -> Iterator[tuple[Floats, Floats, Floats, Ints]]:
    """Seeds that are moved and stretched at random. `chances` are the exact ones'."""
    exact = seeds.exact == 1
    weights = np.full(len(exact), (1 - _ON_OBJECTS) / max(1, (~exact).sum()))
    weights[exact] = _ON_OBJECTS * chances
    ends = np.cumsum(weights)
    while True:
        rows = np.searchsorted(ends, rng.random(_BATCH) * ends[-1])
        spread = _JITTER * rng.uniform(0.2, 1.6, _BATCH) * np.where(exact[rows], 1, 0.4)
        shift, stretch = rng.standard_normal((2, _BATCH, 2)) * spread[:, None]
        extents = sizes(seeds.boxes[rows]) * np.exp(1.5 * stretch)
        boxes = around(centres(seeds.boxes[rows]) + shift * extents, extents)
        inputs = _inputs(grids, seeds.grid[rows], boxes)
        inputs *= np.tile(dropout((_BATCH, WIDTH), _DROPOUT, rng), _POINTS**2)
        yield inputs, boxes, seeds.nearest[rows], seeds.words[rows]
