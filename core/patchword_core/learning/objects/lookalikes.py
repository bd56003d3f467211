"""Finding the things in one photo that look like a few examples, with no training."""

import numpy as np
from scipy.ndimage import maximum_filter

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.objects.boxes import Grids, around, centres, sizes, suppress
from patchword_core.learning.projection import Projection
from patchword_core.learning.vectors import unit

_DIMENSIONS = 48
_WHITENING = 0.25
_POINTS = 5
_CONTEXT = 1.25
# A smaller box would win by its purer middle, and cut the thing off.
_SCALES = (1.0, 1.25)
_MOST_PLACES = 12_000
_MOST_IOU = 0.25
# The best few candidates join the examples, at this weight, in each of some rounds.
_EXPANSIONS = (3, 6)
_EXPANSION_WEIGHT = 0.5
# As shares of the best candidates' score: the least that joins, and the least that is offered.
_EXPANSION_SHARE = 0.7
_CUT = 0.58
_REJECTION = 0.3
# A box is not offered if it is less like the examples than this share of what they are themselves.
_AS_ALIKE = 0.8
# Likeness to the examples alone: under the first a box is passed over, and if no box reaches the
# second, the example is taken to be the only one.
_LEAST_LIKENESS, _ANOTHER = 0.3, 0.42


def comparable_grid(tokens: Floats) -> Floats:
    """A grid of short unit vectors, which stress what differs within this photo."""
    rows = unit(tokens.reshape(-1, tokens.shape[2]))
    # Not centred: where objects fill the photo, the mean token is what they have in common.
    projected = rows @ Projection.fit(rows, _DIMENSIONS, _WHITENING).axes
    return unit(projected).reshape(*tokens.shape[:2], -1)


def lookalikes(grid: Floats, examples: Floats, rejected: Floats) -> tuple[Floats, Floats, float]:
    """Boxes like the `examples` and unlike the `rejected`, best first, their scores, and a cut.

    Boxes are in patches of a `comparable_grid`. A score is the geometric mean of two cosines: of
    what lies in the middle of the box, and of how that is laid out across it.
    """
    extent, size = np.array(grid.shape[1::-1]), np.exp(np.log(sizes(examples)).mean(axis=0))
    stride = max(0.5, size.min() / 6, (extent.prod() / _MOST_PLACES) ** 0.5)
    places = np.stack(np.meshgrid(*(np.arange(min(stride, n) / 2, n, stride) for n in extent)), 2)
    by_scale = [around(places, scale * size).clip(0, np.tile(extent, 2)) for scale in _SCALES]
    boxes, taken = np.reshape(by_scale, (-1, 4)), np.vstack([examples, rejected])
    looks, wanted, unwanted = (_looks(grid, each) for each in (boxes, examples, rejected))

    kept: Ints = np.zeros(0, np.intp)
    scores: Floats = np.zeros(len(boxes))
    mean = [unit(own.sum(axis=0))[None] for own in wanted]
    likeness = _likeness(looks, mean)
    for count in (0, *_EXPANSIONS):
        best = kept[:count]
        best = best[scores[best] > _EXPANSION_SHARE * scores[best].max(initial=0)]
        query = [
            unit(own.sum(axis=0) + _EXPANSION_WEIGHT * part[best].sum(axis=0))[None]
            for own, part in zip(wanted, looks, strict=True)
        ]
        scores = _likeness(looks, query)
        # Candidates that have joined the examples score highly by their likeness to themselves.
        scores = np.where(likeness < _LEAST_LIKENESS, np.minimum(scores, likeness), scores)
        kept = _peaks(scores.reshape(len(_SCALES), *places.shape[:2]), boxes, taken)
    has_others = likeness[kept].max(initial=0) >= _ANOTHER
    cut = _CUT * float(scores[kept[:2]].mean()) if has_others else 1.0

    # The cut stays where it is from here on, or else worse boxes would rise above it.
    # A box loses by as much as it is more like a rejected one than the examples explain.
    excess = _likeness(looks, unwanted) - _likeness(mean, unwanted) * scores
    scores = (scores - _REJECTION * excess.clip(0)).clip(0)
    scores[likeness < _AS_ALIKE * _usual_likeness(wanted)] *= cut
    kept = kept[np.argsort(-scores[kept], kind="stable")]
    return boxes[kept], scores[kept], cut


def _looks(grid: Floats, boxes: Floats) -> list[Floats]:
    """Two unit vectors for each box: its middle, and its layout."""
    wider = around(centres(boxes), _CONTEXT * sizes(boxes))
    values = Grids.of([grid]).aligned(np.zeros(len(boxes), int), wider, _POINTS)
    # There are tens of thousands of boxes, so the means are products and the rest is in place.
    flat = values.reshape(len(boxes), _POINTS**2, grid.shape[2])
    inner = np.pad(np.ones((_POINTS - 2, _POINTS - 2), np.float32), 1).ravel()
    middle = inner @ flat
    flat -= np.full((1, _POINTS**2), _POINTS**-2, np.float32) @ flat
    layout = flat.reshape(len(boxes), _POINTS**2 * grid.shape[2])
    layout /= np.sqrt(np.einsum("ij,ij->i", layout, layout))[:, None] + 1e-9
    return [unit(middle), layout]


def _likeness(looks: list[Floats], others: list[Floats]) -> Floats:
    """Each box's score against the one of the others that it is most like."""
    middle, layout = ((part @ other.T).clip(0) for part, other in zip(looks, others, strict=True))
    return np.asarray(np.sqrt(middle * layout).max(axis=1, initial=0))


def _usual_likeness(looks: list[Floats]) -> float:
    """The median score of a box against the mean of the others. For a lone one it is 0."""
    middle, layout = ((part * unit(part.sum(axis=0) - part)).sum(axis=1).clip(0) for part in looks)
    return float(np.median(np.sqrt(middle * layout)))


def _peaks(scores: Floats, boxes: Floats, taken: Floats) -> Ints:
    """The rows of the local maxima that overlap no better one and no `taken` box, best first."""
    rows = np.flatnonzero((scores == maximum_filter(scores, 3)) & (scores > 0))
    ranks = np.concatenate([np.full(len(taken), np.inf), scores.ravel()[rows]])
    kept = suppress(np.vstack([taken, boxes[rows]]), ranks, _MOST_IOU) - len(taken)
    return rows[kept[kept >= 0]]
