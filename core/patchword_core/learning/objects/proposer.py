"""A detector's first stage: a small convolutional network that proposes boxes at their centres.

It follows CenterNet (Zhou et al., 2019), on a grid of the frozen backbone's tokens.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.special import expit, softmax

from patchword_core.arrays import Floats
from patchword_core.learning.objects.boxes import around
from patchword_core.learning.objects.descent import (
    Schedule,
    affine,
    affine_gradient,
    descend,
    dropout,
    random_layer,
)
from patchword_core.learning.objects.views import (
    CELLS,
    MASK_CELLS,
    UNKNOWN,
    Targets,
    View,
    as_map,
    object_chances,
)
from patchword_core.learning.scaling import Scaling

WIDTH = 64
_DILATIONS = (1, 2, 4)
# How many patches a cell sees each way.
_REACH = sum(_DILATIONS)
_BAND_PATCHES = 16_000
# A cell's outputs: the log-odds of a centre, the offset (x, y) to it, and the log of the size.
_FIRST_CELL = (-3, 0, 0, 1, 1)
_CELL_OUTPUTS = CELLS**2 * len(_FIRST_CELL)
_LEAST_PROPOSED = 0.08

_WINDOW = 10
_BATCH = 10
_ON_OBJECTS = 0.6
_DROPOUT = 0.2
_BOX_WEIGHT = 0.75
_WORD_WEIGHT = 0.5
_MASK_WEIGHT = 0.03


@dataclass(frozen=True, eq=False)
class Proposer:
    """A 1×1 `stem`, residual 3×3 `layers`, and two linear heads.

    `head` gives a patch's cells and mask. `namer` gives its word, which is learned only so that
    the features tell words apart for the second stage.
    """

    stem: Floats
    layers: Floats
    head: Floats
    namer: Floats

    @classmethod
    def random(cls, inputs: int, rng: np.random.Generator) -> "Proposer":
        """An untrained network, which has no words yet."""
        head = np.zeros((WIDTH + 1, _CELL_OUTPUTS + MASK_CELLS**2), np.float32)
        head[-1, :_CELL_OUTPUTS] = np.tile(_FIRST_CELL, CELLS**2)
        layers = np.stack([random_layer(9 * WIDTH, WIDTH, rng) / 2 for _ in _DILATIONS])
        return cls(random_layer(inputs, WIDTH, rng), layers, head, head[:, :0])

    def features(self, tokens: Floats) -> Floats:
        """(rows, columns, WIDTH) for a grid of standardised tokens, in bands to spare memory."""
        rows, bands = max(_REACH, _BAND_PATCHES // tokens.shape[1]), []
        for top in range(0, len(tokens), rows):
            start = max(0, top - _REACH)
            band = self._forward(tokens[None, start : top + rows + _REACH])[0][0]
            bands.append(band[top - start :][:rows])
        return np.concatenate(bands)

    def maps(self, features: Floats) -> tuple[Floats, Floats]:
        """The map of cells (…, 5), and the finer one of the log-odds of lying on an object."""
        cells, mask = _split(affine(features, self.head))
        return as_map(cells, CELLS), as_map(mask, MASK_CELLS)

    def fitted(
        self, views: Sequence[View], scaling: Scaling, schedule: Schedule, rng: np.random.Generator
    ) -> "Proposer":
        """The network after more training."""
        new = replace(self, **{name: matrix.copy() for name, matrix in vars(self).items()})
        gradients = (
            new.gradients(
                scaling(tokens) * dropout((_BATCH, 1, 1, tokens.shape[3]), _DROPOUT, rng), targets
            )
            for tokens, targets in _batches(views, rng)
        )
        descend([new.stem, *new.layers], [new.head, new.namer], gradients, schedule)
        return new

    def gradients(self, tokens: Floats, targets: Targets) -> list[Floats]:
        """The loss's gradients for a stack of grids: the stem's, each layer's, and the heads'.

        Centres have a focal loss, boxes a smooth L1 loss in units of their own size, and words and
        masks the cross-entropy.
        """
        features, trace = self._forward(tokens)
        cells, mask = _split(affine(features, self.head))
        by_cells = np.zeros_like(cells)
        errors = (expit(cells[..., 0]) - targets.heat) * (targets.heat != UNKNOWN)
        by_cells[..., 0] = errors * (abs(errors) + 0.05)

        near = targets.shares > 0
        wanted, shares = targets.geometry[near], targets.shares[near][:, None]
        units = np.hstack([2 * np.exp(-wanted[:, 2:]), np.ones_like(wanted[:, 2:])])
        misses = (cells[near][:, 1:] - wanted) * units
        by_cells[near, 1:] = _BOX_WEIGHT * shares * units * (10 * misses).clip(-1, 1)
        by_mask = _MASK_WEIGHT * (expit(mask) - targets.mask) * (targets.mask != UNKNOWN)
        by_outputs = np.concatenate([by_cells.reshape(*mask.shape[:3], -1), by_mask], axis=3)
        by_features = by_outputs @ self.head[:-1].T

        patches = near.nonzero()[:3]
        by_words = softmax(affine(features[patches], self.namer), axis=1)
        by_words[np.arange(len(by_words)), targets.words[near]] -= 1
        by_words *= _WORD_WEIGHT * shares
        np.add.at(by_features, patches, by_words @ self.namer[:-1].T)
        return [
            *self._backward(trace, by_features),
            affine_gradient(features, by_outputs),
            affine_gradient(features[patches], by_words),
        ]

    def _forward(self, tokens: Floats) -> tuple[Floats, list[tuple[Floats, Floats]]]:
        """The features of a stack of grids, and each layer's inputs and outputs."""
        features = np.maximum(affine(tokens, self.stem), 0)
        trace = [(tokens, features)]
        for matrix, dilation in zip(self.layers, _DILATIONS, strict=True):
            inputs = _neighbourhoods(features, dilation)
            added = np.maximum(affine(inputs, matrix), 0)
            features = features + added
            trace.append((inputs, added))
        return features, trace

    def _backward(self, trace: list[tuple[Floats, Floats]], by_features: Floats) -> list[Floats]:
        (tokens, first), *steps = trace
        gradients = []
        for matrix, dilation, (inputs, added) in zip(
            self.layers[::-1], _DILATIONS[::-1], steps[::-1], strict=True
        ):
            by_added = by_features * (added > 0)
            gradients.append(affine_gradient(inputs, by_added))
            # A convolution's transpose is the convolution with its kernel turned round.
            turned = matrix[:-1].reshape(9, WIDTH, WIDTH)[::-1].swapaxes(1, 2).reshape(-1, WIDTH)
            spread = _neighbourhoods(by_added, dilation).reshape(-1, len(turned)) @ turned
            by_features = by_features + spread.reshape(by_features.shape)
        return [affine_gradient(tokens, by_features * (first > 0)), *gradients[::-1]]


def proposals(cells: Floats, most: int) -> tuple[Floats, Floats]:
    """The boxes, in patches, and the scores of the highest peaks in a map of cells."""
    heat = expit(cells[..., 0])
    peaks = np.argwhere((heat == maximum_filter(heat, 3)) & (heat > _LEAST_PROPOSED))
    peaks = peaks[np.argsort(-heat[tuple(peaks.T)], kind="stable")[:most]]
    # The cells around a peak vote on its box.
    voters = (peaks[:, None] + np.argwhere(np.ones((3, 3))) - 1).clip(0, np.array(heat.shape) - 1)
    rows, columns = np.moveaxis(voters, 2, 0)
    votes, weights = cells[rows, columns], heat[rows, columns, None] ** 2
    middles = (voters[..., ::-1] + 0.5) / CELLS + votes[..., 1:3]
    boxes = around(middles, np.exp(votes[..., 3:].clip(-2, 6)))
    return (boxes * weights).sum(axis=1) / weights.sum(axis=1), heat[tuple(peaks.T)]


def _split(outputs: Floats) -> tuple[Floats, Floats]:
    cells, mask = np.split(outputs, [_CELL_OUTPUTS], axis=-1)
    return cells.reshape(*cells.shape[:-1], CELLS**2, -1), mask


def _batches(views: Sequence[View], rng: np.random.Generator) -> Iterator[tuple[Floats, Targets]]:
    """Stacked windows of the views. Most hold an object."""
    shape = np.min([view.shape for view in views], axis=0).clip(max=_WINDOW)
    owners = np.repeat(np.arange(len(views)), [len(view.words) for view in views])
    boxes = np.vstack([view.boxes for view in views])
    by_object = np.cumsum(object_chances(views))
    by_view = np.cumsum([np.count_nonzero(view.targets.heat != UNKNOWN) for view in views])
    while True:
        windows = []
        for _ in range(_BATCH):
            if rng.random() < _ON_OBJECTS:
                row = np.searchsorted(by_object, rng.random() * by_object[-1])
                view, place = views[owners[row]], (boxes[row, 1::-1] + boxes[row, :1:-1]) / 2
            else:
                view = views[np.searchsorted(by_view, rng.random() * by_view[-1])]
                place = rng.random(2) * view.shape
            corner = (place - shape * rng.uniform(0.2, 0.8, 2)).round().astype(int)
            top, left = corner.clip(0, view.shape - shape)
            window = np.s_[top : top + shape[0], left : left + shape[1]]
            windows.append([each[window] for each in (view.tokens, *view.targets)])
        tokens, *targets = map(np.stack, zip(*windows, strict=True))
        yield tokens, Targets(*targets)


def _neighbourhoods(grids: Floats, dilation: int) -> Floats:
    """Each patch's values beside those of its eight neighbours, which are 0 past the edge."""
    count, rows, columns, width = grids.shape
    padded = np.zeros((count, rows + 2 * dilation, columns + 2 * dilation, width), grids.dtype)
    padded[:, dilation:-dilation, dilation:-dilation] = grids
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2 * dilation + 1,) * 2, (1, 2))
    taps = np.moveaxis(windows[..., ::dilation, ::dilation], 3, 5)
    return taps.reshape(count, rows, columns, 9 * width)
