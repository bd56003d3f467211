"""From outlines to objects: which words are things, how large they are, and where none can be."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from skimage.filters import threshold_otsu

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.objects.boxes import Grids, around, centres, sizes
from patchword_core.learning.objects.views import MASK_SIDE, Truth
from patchword_core.learning.vectors import unit
from patchword_core.outlines.geometry.outline import Outline, is_finished, resized

_MAP = 128, 128
# Outlines that cover this much of a photo finish it, as a mask with thin gaps does.
_COVERED = 0.9
# Stuff runs along the frame for at least this much of a side.
_ALONG_FRAME = 0.1
# A piece of a mask that is this much smaller than its word's usual side is a speck.
_SPECK = 0.15
# How many patches should span the median object, and the usual one of a small word.
_ACROSS_MEDIAN, _ACROSS_SMALL = 3.3, 2.9


def things_and_stuff(photos: Iterable[Sequence[Outline]]) -> tuple[list[str], list[str]]:
    """The outlined words that are separate things, and those that are stuff.

    A box shows a thing. So does a shape, unless on most photos its word runs along the frame or is
    mostly in crowds, as sky, road and grass do.
    """
    votes = defaultdict(list)
    for outlines in photos:
        by_word = defaultdict(list)
        for each in outlines:
            if each.word and each.area and (each.is_object or each.crowd):
                by_word[each.word].append(each)
        for word, some in by_word.items():
            votes[word].append(not _is_stuff(some))
    things = sorted(word for word, some in votes.items() if np.mean(some) > 0.5)
    return things, sorted(votes.keys() - things)


def truth_of(outlines: Sequence[Outline], words: Sequence[str]) -> Truth:
    """A photo's objects of these words. Outlines of other words show where there is none."""
    numbers = {word: number for number, word in enumerate(words)}
    shown = [each for each in outlines if each.area and each.kind not in ("answer", "others")]
    objects = [each for each in shown if each.is_object and each.word in numbers]
    empty, covered, unsure = np.zeros((3, *_MAP), bool)
    for each in shown:
        window, inside = each.area.cells(_MAP)
        covered[window] |= inside & (each.kind != "box")
        if each.word in numbers and not each.denied:
            unsure[window] |= inside & (not each.is_object)
        else:
            empty[window] |= inside & (each.kind != "box" or each.denied)
    finished = covered.mean() >= _COVERED or all(is_finished(outlines, word) for word in words)
    boxes = np.array([each.area.box_on((1, 1)) for each in objects]).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    insides = (each.area.window(each.area.shape)[1] for each in objects)
    masks = np.array([_resized(mask, (MASK_SIDE, MASK_SIDE)) for mask in insides], bool)
    truth = Truth(
        words=np.array([numbers[str(each.word)] for each in objects], np.intp),
        boxes=boxes.clip(0, 1),
        masks=masks.reshape(-1, MASK_SIDE, MASK_SIDE),
        shaped=np.array([each.kind == "drawn" for each in objects], bool),
        empty=(empty | finished) & ~unsure,
        finished=bool(finished),
    )
    return truth.take(sizes(truth.boxes).min(axis=1) > 0)


def without_specks(truths: Sequence[Truth]) -> list[Truth]:
    """The truths without the stray bits that masks have."""
    words = np.concatenate([truth.words for truth in truths])
    sides = np.concatenate([truth.sides for truth in truths])
    usual = np.zeros(1 + words.max(initial=0))
    usual[np.unique(words)] = _usual_sides(sides, words)
    return [one.take(~one.shaped | (one.sides >= _SPECK * usual[one.words])) for one in truths]


def patch_side(sides: Floats, words: Ints) -> float:
    """The side of a patch that suits objects with these `sides`, in the same unit."""
    small = np.quantile(_usual_sides(sides, words), 0.15)
    return float(min(_usual_sides(sides, 0 * words)[0] / _ACROSS_MEDIAN, small / _ACROSS_SMALL))


def with_likely_background(truths: Sequence[Truth], grids: Sequence[Floats]) -> list[Truth]:
    """The truths, where an unfinished photo is also empty wherever it is unlike every object.

    The rest of it stays unknown. These are the reliable negatives of learning from positive and
    unlabelled examples, and without them nothing would say what is not an object.
    """
    if all(truth.finished for truth in truths):
        return list(truths)
    centre = np.mean([unit(grid[::2, ::2]).mean(axis=(0, 1)) for grid in grids], axis=0)
    middles = [
        _middles(unit(grid) - centre, one.boxes) for one, grid in zip(truths, grids, strict=True)
    ]
    looks, words = unit(np.vstack(middles)), np.concatenate([truth.words for truth in truths])
    means = unit(np.array([looks[words == word].mean(axis=0) for word in np.unique(words)]))
    likeness = [(unit(unit(grid) - centre) @ means.T).max(axis=2) for grid in grids]
    of_objects = np.quantile((looks @ means.T).max(axis=1), 0.05)
    cut = min(threshold_otsu(np.concatenate([one.ravel() for one in likeness])), 0.6 * of_objects)
    return [
        truth if truth.finished else _emptier(truth, alike < cut)
        for truth, alike in zip(truths, likeness, strict=True)
    ]


def _emptier(truth: Truth, empty: Bools) -> Truth:
    shape = max(empty.shape[0], _MAP[0]), max(empty.shape[1], _MAP[1])
    return replace(truth, empty=_resized(truth.empty, shape) | _resized(empty, shape))


def _middles(grid: Floats, boxes: Floats) -> Floats:
    """The mean value in the middle of each box."""
    middles = around(centres(boxes), sizes(boxes) / 2) * (grid.shape[1::-1] * 2)
    values = Grids.of([grid]).aligned(np.zeros(len(boxes), int), middles, 2)
    return np.asarray(values.mean(axis=(1, 2)))


def _usual_sides(sides: Floats, words: Ints) -> Floats:
    """Each word's median side. It is weighted by side, so that specks do not sway it."""
    by_word = (sides[words == word] for word in np.unique(words))
    return np.array([np.quantile(s, 0.5, weights=s, method="inverted_cdf") for s in by_word])


def _is_stuff(outlines: Sequence[Outline]) -> bool:
    """Whether most of a word's area in a photo is in crowds, or in shapes that leave it."""
    rows = []
    for each in outlines:
        mask = each.area.mask(_MAP)
        along = sum(edge.mean() for edge in (mask[1], mask[-2], mask[:, 1], mask[:, -2]))
        rows.append((mask.sum(), 1 if each.crowd else along * (each.kind != "box")))
    cells, contact = np.array(rows).T
    return bool(contact.sum() >= _ALONG_FRAME and 2 * cells[contact > 0].sum() > cells.sum())


def _resized(mask: Bools, shape: tuple[int, int]) -> Bools:
    return resized(mask.view(np.uint8), shape).view(bool)
