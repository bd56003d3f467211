"""Moving coarse borders onto the edges in the photo."""

from itertools import product

import numpy as np
from PIL import Image

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.outlines.geometry.outline import nearest_cells, resized

_AROUND = list(product((-1, 0, 1), repeat=2))
_NEIGHBOURS = [*_AROUND, *((2 * down, 2 * across) for down, across in _AROUND if down or across)]
_DIFFUSION_STEPS = 4
# How far, in cells, diffusion carries a value.
DIFFUSION_REACH = 2 * _DIFFUSION_STEPS
_CONTRAST = 0.25
# Colours closer than this, in levels of 255, vote about equally.
_NOISE = 15.0
_BAND_PIXELS = 1_000_000


def colours_at(photo: Image.Image, shape: tuple[int, int]) -> Pixels:
    """The mean colour of each cell of a grid."""
    return np.asarray(photo.resize(shape[::-1], Image.Resampling.BOX))


def diffused(values: Floats, colours: Pixels) -> Floats:
    """`values` (rows, columns, channels), each averaged with its neighbours of like colour.

    This is the pixel-adaptive refinement of Araslanov and Roth, 2020.
    """
    own, planes = (
        np.moveaxis(colours, 2, 0).astype(np.float32, order="C"),
        np.moveaxis(values, 2, 0),
    )
    gaps = np.sqrt([np.square(other - own).sum(axis=0) for other in _shifted(own)])
    weights = np.exp(-gaps / (_CONTRAST * gaps.mean(axis=0) + 1))
    weights /= weights.sum(axis=0)
    for _ in range(_DIFFUSION_STEPS):
        shifted, planes = _shifted(planes), np.zeros(planes.shape, np.float32)
        for weight, other in zip(weights, shifted, strict=True):
            planes += weight * other
    return np.moveaxis(planes, 0, 2)


def along_edges(labels: Ints, pixels: Pixels) -> Ints:
    """A map of labels at the size of `pixels`, with its borders on the photo's edges.

    The map is doubled until it is that large. Each time, a new cell near a border takes the label
    of the old cells around it that are most like it in colour.
    """
    photo, full = Image.fromarray(pixels), (pixels.shape[0], pixels.shape[1])
    shape = labels.shape[0], labels.shape[1]
    coarse = colours_at(photo, shape)
    while shape[0] < full[0] and shape[1] < full[1]:
        shape = full if 2.8 * shape[0] > full[0] else (2 * shape[0], 2 * shape[1])
        fine = pixels if shape == full else colours_at(photo, shape)
        labels, coarse = _enlarged(labels, coarse, fine), fine
    return resized(labels, full)


def _shifted(planes: Floats) -> list[Floats]:
    rows, columns = planes.shape[1:]
    padded = np.pad(np.ascontiguousarray(planes), ((0, 0), (2, 2), (2, 2)), "edge")
    return [padded[:, 2 + y :, 2 + x :][:, :rows, :columns] for y, x in _NEIGHBOURS]


def _enlarged(labels: Ints, coarse: Pixels, fine: Pixels) -> Ints:
    (old_rows, old_columns), (rows, columns) = labels.shape, fine.shape[:2]
    from_rows, from_columns = nearest_cells(old_rows, rows), nearest_cells(old_columns, columns)
    padded, near_border = np.pad(labels, 1, "edge"), np.zeros(labels.shape, bool)
    for down, across in _AROUND:
        near_border |= padded[1 + down :, 1 + across :][:old_rows, :old_columns] != labels
    result, band = labels.take(from_columns, axis=1)[from_rows], max(1, _BAND_PIXELS // columns)
    for top in range(0, rows, band):
        in_band = near_border[from_rows[top : top + band]].take(from_columns, axis=1)
        y, x = np.divmod(np.flatnonzero(in_band) + top * columns, columns)
        centres = (y + 0.5) * (old_rows / rows), (x + 0.5) * (old_columns / columns)
        result[y, x] = _vote(labels, coarse, centres, fine[y, x].astype(np.float32))
    return np.asarray(result)


def _vote(labels: Ints, colours: Pixels, centres: tuple[Floats, Floats], own: Floats) -> Ints:
    """For each point, the label that the nine cells around it favour, by nearness and colour."""
    steps = np.arange(-1, 2)[:, None]
    cells, nearness = [], []
    for along, length in zip(centres, labels.shape, strict=True):
        cells.append((along.astype(np.intp) + steps).clip(0, length - 1))
        nearness.append(np.exp(-1.25 * (cells[-1] + 0.5 - along).astype(np.float32) ** 2))
    around = (cells[0][:, None] * labels.shape[1] + cells[1]).reshape(9, -1)
    gaps = colours.reshape(-1, 3).take(around, axis=0) - own
    votes = (nearness[0][:, None] * nearness[1]).reshape(9, -1)
    votes /= _NOISE**2 + np.einsum("ijk,ijk->ij", gaps, gaps)
    choices = labels.take(around)
    totals = np.array([np.einsum("ij,ij->j", choices == choice, votes) for choice in choices])
    return np.asarray(choices[totals.argmax(axis=0), np.arange(len(own))])
