"""SLIC superpixels (Achanta et al., 2012), and the CIE Lab colours that they are found in."""

import numpy as np
from skimage.measure import label

from patchword_core.arrays import Bools, Floats, Ints, Pixels
from patchword_core.extraction.segmentation.pieces import across_borders, renumbered

# The distance in Lab that counts as much as the width of a cell.
_COMPACTNESS = 14
# A connected piece with less than this share of a cell joins a neighbour.
_SMALLEST_PIECE = 0.25
_MOVES = 3
_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS > 0.04045, ((_LEVELS + 0.055) / 1.055) ** 2.4, _LEVELS / 12.92).astype(
    np.float32
)
# Linear sRGB to XYZ, each row divided by the D65 white point.
_TO_XYZ = np.array(
    [[0.433953, 0.376219, 0.189828], [0.212671, 0.71516, 0.072169], [0.017758, 0.109477, 0.872766]],
    np.float32,
)
_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]], np.float32)


def slic(lab: Floats, count: int) -> Ints:
    """About `count` connected superpixels of `lab` (height, width, 3), numbered from 0.

    The photo is divided into cells, one for each centre. A cell's pixels choose among the same nine
    centres, so that all distances are one batch of small matrix products.
    """
    height, width = lab.shape[:2]
    side = max(1.0, (height * width / count) ** 0.5)
    ys, xs = _cells(height, side), _cells(width, side)
    places = (ys[:, None, :, None] * width + xs[:, None]).reshape(-1, ys.shape[1], xs.shape[1])
    planes = np.ones((6, height, width), np.float32)
    planes[:3] = np.moveaxis(lab, 2, 0) / _COMPACTNESS
    planes[3], planes[4] = np.arange(height)[:, None] / side, np.arange(width) / side
    points = planes.reshape(6, -1).take(places, axis=1).swapaxes(0, 1)
    candidates = _around(len(ys), len(xs))

    # A quarter of the pixels place the centres as well as all of them.
    some = points[..., ::2, ::2].reshape(len(points), 6, -1)
    centres = some.mean(axis=2)
    slots = (candidates.astype(np.intp)[..., None] * 6 + np.arange(6)).ravel()
    for _ in range(_MOVES):
        sums = np.ascontiguousarray(1e-3 * centres)
        members = _nearest(centres, candidates, some).astype(np.float32)
        np.add.at(sums.reshape(-1), slots, (members @ some.swapaxes(1, 2)).ravel())
        centres = sums / sums[:, 5:]
    nearest = _nearest(centres, candidates, points.reshape(len(points), 6, -1))
    labels = np.empty(height * width, np.int16)
    labels[places.ravel()] = (nearest * candidates[..., None]).max(axis=1).ravel()
    return _connected(labels.reshape(height, width), planes[:3], _SMALLEST_PIECE * side**2)


def skimage_slic(lab: Floats, count: int) -> Ints:
    """SLIC superpixels by scikit-image, which takes three times as long as `slic`."""
    from skimage import segmentation

    # It stretches its input to 0..1, so the compactness must shrink by the same factor.
    spread = max(float(np.ptp(lab)), 1.0)
    labels = segmentation.slic(
        lab,
        n_segments=count,
        compactness=_COMPACTNESS / spread,
        max_num_iter=_MOVES + 1,
        convert2lab=False,
        min_size_factor=_SMALLEST_PIECE,
        start_label=0,
    )
    return np.asarray(labels)


def to_lab(pixels: Pixels) -> Floats:
    """CIE Lab by table look-up: several times quicker than `rgb2lab` on 8-bit input."""
    xyz = _LINEAR.take(pixels.reshape(-1, 3)) @ _TO_XYZ.T
    roots, dark = np.cbrt(xyz), xyz <= 0.008856
    roots[dark] = 7.787 * xyz[dark] + 16 / 116
    lab = roots @ _TO_LAB.T
    lab[:, 0] -= 16
    return np.asarray(lab.reshape(pixels.shape))


def _cells(pixels: int, side: float) -> Ints:
    """Each cell's pixels along one side. Cells have one size, and so may overlap a little."""
    count = max(1, round(pixels / side))
    size = -(-pixels // count)
    starts = np.arange(count) * (pixels - size) // max(1, count - 1)
    return starts[:, None] + np.arange(size)


def _around(rows: int, columns: int) -> Ints:
    """Each cell and its neighbours, shaped (cells, 9). At the edge some are repeated."""
    ys, xs = ((np.arange(n)[:, None] + (-1, 0, 1)).clip(0, n - 1) for n in (rows, columns))
    return np.asarray(ys[:, None, :, None] * columns + xs[:, None], np.int16).reshape(-1, 9)


def _nearest(centres: Floats, candidates: Ints, points: Floats) -> Bools:
    """Which candidate centre is nearest each pixel, shaped (cells, 9, pixels).

    `centres` is (cells, 6) and `points` (cells, 6, pixels). A point's last coordinate is 1, so that
    one product gives ‖c‖² − 2 c·p.
    """
    weights = -2 * centres
    weights[:, 5] = (centres[:, :5] ** 2).sum(axis=1)
    distances = weights.take(candidates, axis=0) @ points
    return np.asarray(distances == distances.min(axis=1, keepdims=True))


def _connected(labels: Ints, colours: Floats, smallest: float) -> Ints:
    """The labels made connected: a small piece joins the neighbour closest in colour."""
    pieces = label(labels, background=-1, connectivity=1) - 1
    sizes = np.bincount(pieces.ravel())
    means = np.stack([np.bincount(pieces.ravel(), plane.ravel()) / sizes for plane in colours])
    one, other = across_borders(pieces)
    piece, neighbour = np.concatenate([one, other]), np.concatenate([other, one])
    # Joining only large or earlier pieces cannot go round in a circle.
    is_small = sizes < smallest
    may_join = np.flatnonzero(is_small[piece] & ((neighbour < piece) | ~is_small[neighbour]))
    piece, neighbour = piece[may_join], neighbour[may_join]
    gaps = ((means.take(piece, axis=1) - means.take(neighbour, axis=1)) ** 2).sum(axis=0)
    least = np.full(len(sizes), np.inf)
    np.minimum.at(least, piece, gaps)
    closest = gaps == least[piece]
    joined = np.arange(len(sizes))
    joined[piece[closest]] = neighbour[closest]
    while not np.array_equal(onward := joined[joined], joined):
        joined = onward
    return np.asarray(renumbered(joined)[0].astype(np.intp)[pieces])
