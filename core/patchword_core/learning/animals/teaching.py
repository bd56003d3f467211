"""Teaching a finder what an animal looks like, from movement, empty frames and any boxes.

In a frame with an animal, the patches that differ most from the view's other frames are taken to
be on it. Light and leaves change too, so a second fit takes those that also look like an animal.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.animals.finder import SURROUNDINGS, Finder, covered, smoothed
from patchword_core.learning.animals.movement import movement
from patchword_core.learning.objects.boxes import around, centres, sizes
from patchword_core.learning.vectors import unit
from patchword_core.learning.words.logistic import fit_logistic
from patchword_core.progress import Progress

_ROUNDS = 2
_ANIMAL_PATCHES, _BOXED_PATCHES, _OTHER_PATCHES = 3, 8, 16
_STILL_SHARE = 0.6
# Patches with this share of the best one's evidence may be on the animal.
_DOUBTFUL = 0.4
_PENALTY = 1.0
_MOST_FRAMES, _MOST_OF_A_VIEW = 1000, 16


class Frame(NamedTuple):
    """A training frame's `tokens` (rows, columns, D), and any `boxes` (N, 4) of its animals.

    `moved` (rows, columns) is None if there is no other frame of its view.
    """

    tokens: Floats
    is_empty: bool
    boxes: Floats
    moved: Floats | None = None

    @property
    def shows_where(self) -> bool:
        return not self.is_empty and (self.moved is not None or len(self.boxes) > 0)


def sample_of_views(views: Ints, boxed: Bools, rng: np.random.Generator) -> Ints:
    """The rows of as many frames as fit in memory, by whole views. Those with boxes come first."""
    turns = rng.permutation(views.max() + 1)[views]
    order = np.lexsort((~boxed, turns, np.bincount(views, boxed)[views] == 0))
    positions = np.arange(len(order))
    firsts = np.maximum.accumulate(np.where(np.diff(views[order], prepend=-1) != 0, positions, 0))
    # Where the views are few, each has to give more.
    most = max(_MOST_OF_A_VIEW, _MOST_FRAMES // (4 * (views.max() + 1)))
    return np.asarray(order[positions - firsts < most][:_MOST_FRAMES])


def with_movement(frames: Sequence[Frame], views: Ints) -> list[Frame]:
    """The frames, each compared with a few others that have its view and its shape."""
    result, shapes = list(frames), [frame.tokens.shape[:2] for frame in frames]
    keys = np.column_stack([views, shapes])
    for key in np.unique(keys, axis=0):
        rows = np.flatnonzero((keys == key).all(axis=1))
        for some in np.array_split(rows, -(-len(rows) // _MOST_OF_A_VIEW)) if len(rows) > 1 else ():
            maps = movement(unit(np.array([frames[row].tokens for row in some])))
            for row, moved in zip(some, maps, strict=True):
                result[row] = frames[row]._replace(moved=moved)
    return result


def fit_finder(frames: Sequence[Frame], rng: np.random.Generator, progress: Progress) -> Finder:
    """A finder for the frames, some of which must show where an animal is."""
    useful = [frame for frame in frames if frame.is_empty or frame.shows_where]
    finder = Finder(np.zeros(frames[0].tokens.shape[2], np.float32), 0.0)
    for _ in range(_ROUNDS):
        pairs = [_examples(frame, finder, rng) for frame in useful]
        animal, other = (np.concatenate(side) for side in zip(*pairs, strict=True))
        targets = np.repeat([[1], [0]], [len(animal), len(other)], axis=0)
        tokens, counts = unit(np.vstack([animal, other])), np.ones(len(targets), np.float32)
        fitted = fit_logistic(tokens, targets, counts, _PENALTY, progress)
        finder = Finder(fitted.coefficients[:, 0], float(fitted.intercepts[0]))
    return finder


def _examples(frame: Frame, finder: Finder, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Some of a frame's tokens that are on an animal, and some that are not."""
    tokens, shape = frame.tokens, frame.tokens.shape[:2]
    if frame.is_empty:
        return tokens[0, :0], _some(tokens[np.ones(shape, bool)], _OTHER_PATCHES, rng)
    if len(frame.boxes):
        middles = around(centres(frame.boxes), sizes(frame.boxes) / 2)
        inside = np.any([covered(box, shape) for box in middles], axis=0)
        animal = _some(tokens[inside], _BOXED_PATCHES, rng)
        clear = ~np.any([covered(box, shape) for box in frame.boxes], axis=0)
    else:
        assert frame.moved is not None
        evidence = smoothed(finder.look(tokens) * frame.moved)
        animal = tokens.reshape(evidence.size, -1)[np.argsort(-evidence, None)[:_ANIMAL_PATCHES]]
        doubtful = evidence > _DOUBTFUL * evidence.max()
        clear = ~ndimage.maximum_filter(doubtful, 2 * SURROUNDINGS + 1)
    if frame.moved is not None:
        clear &= frame.moved <= np.quantile(frame.moved, _STILL_SHARE)
    return animal, _some(tokens[clear], _OTHER_PATCHES, rng)


def _some(tokens: Floats, count: int, rng: np.random.Generator) -> Floats:
    return tokens[rng.permutation(len(tokens))[:count]]
