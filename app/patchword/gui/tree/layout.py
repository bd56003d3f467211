"""Where each word goes: a two-sided tidy tree, as in a mind map.

As in Reingold and Tilford's layout, a word's branches are stacked as closely as their contours
allow. Here a contour also takes in the gap in which a word's links fan out. So no link can cross
another or a name, and no two names can overlap.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Floats, Ints

# Up to so many words have room to spare, and stand further apart.
_BETWEEN_NAMES, _SPARE, _FEW_WORDS = 3.0, 24.0, 24
_BETWEEN_TREES = 20.0
# A taller fan of links gets a wider gap, so that they stay apart.
_LEAST_GAP, _GAP_PER_HEIGHT, _MOST_GAP = 22.0, 0.12, 160.0
# A contour has a top and a bottom for each column of this width.
_COLUMN = 4
_PAGE_SHAPE = 1.3


@dataclass(frozen=True, eq=False)
class Layout:
    """Each word's `centre` and `size`, and its `parent`, which is itself for a root."""

    centres: Floats
    sizes: Floats
    parents: Ints

    def boxes(self) -> Floats:
        """Each word's left, top, right and bottom."""
        return np.hstack([self.centres - self.sizes / 2, self.centres + self.sizes / 2])

    def curves(self, links: Ints) -> Floats:
        """Each link as the four points of a Bézier curve from parent to child: (links, 4, 2)."""
        first, second = links.T
        child = np.where(self.parents[first] == second, first, second)
        parent = self.parents[child]
        outwards = np.sign(self.centres[child] - self.centres[parent]) * (1, 0)
        start = self.centres[parent] + outwards * self.sizes[parent] / 2
        end = self.centres[child] - outwards * self.sizes[child] / 2
        # It climbs early, and so has a level run before the child, where it is easy to click.
        shares = np.array([(0, 0), (0.3, 0), (0.1, 1), (1, 1)])
        return np.asarray(start[:, None] + shares * (end - start)[:, None])


def arrange(forest: Ints, counts: Ints, sizes: Floats) -> Layout:
    """Lay out names of `sizes`, with each tree of the forest hung from the word at its middle."""
    trees, children = _rooted(forest, counts, range(len(counts)))
    trees, children = _rooted(forest, counts, [_centroid(tree, children) for tree in trees])
    # Each word's offset from its parent, as if all its tree were on the right.
    offsets, parents = np.zeros((len(counts), 2)), np.arange(len(counts))
    heights = sizes[:, 1] + _BETWEEN_NAMES + _SPARE * min(1.0, _FEW_WORDS / len(counts)) ** 2
    contours: dict[int, Floats] = {}

    def hang(word: int, family: list[int]) -> Floats:
        """Place the word's children, and return the contour of it with them."""
        own = int(sizes[word, 0] // _COLUMN) + 1
        box = np.array([-0.5, 0.5]) * heights[word]
        if not family:
            return np.tile(box, (own, 1))
        # The commonest words go in the middle, nearest to their parent.
        family = family[1::2][::-1] + family[::2]
        down, stacked = _stack([contours.pop(child) for child in family])
        gap = int(min(_LEAST_GAP + _GAP_PER_HEIGHT * float(np.ptp(down)), _MOST_GAP) // _COLUMN)
        across = (own + gap) * _COLUMN + (sizes[family, 0] - sizes[word, 0]) / 2
        offsets[family], parents[family] = np.c_[across, down], word
        return np.vstack([np.tile(box, (own, 1)), np.tile(box + down[[0, -1]], (gap, 1)), stacked])

    centres = np.zeros_like(offsets)
    for root, *words in trees:
        for word in reversed(words):
            contours[word] = hang(word, children[word])
        spans = {word: float(np.ptp(contours[word])) for word in children[root]}
        right, left = _halves(children[root], spans)
        hang(root, right)
        hang(root, left)
        offsets[left, 0] *= -1
        for word in words:
            side = -1 if centres[parents[word], 0] < 0 else 1
            centres[word] = centres[parents[word]] + offsets[word] * (side, 1)
    _shelve(trees, centres, sizes)
    return Layout(centres, sizes, parents)


def strongest_forest(words: int, edges: Ints, strengths: Floats) -> Ints:
    """The positions of the edges that make a maximum spanning forest."""
    # Imported here, off the window's thread, to keep it out of the start-up.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    order = np.argsort(-strengths, kind="stable")
    ends = tuple(edges[order].T.astype(np.int32))
    ranks = coo_array((np.arange(1.0, len(edges) + 1), ends), (words, words))
    return np.sort(order[minimum_spanning_tree(ranks).data.astype(int) - 1])


def _rooted(
    edges: Ints, counts: Ints, roots: Iterable[int]
) -> tuple[list[list[int]], list[list[int]]]:
    """Each tree's words, parents before children, and each word's children, commonest first."""
    children: list[list[int]] = [[] for _ in counts]
    for first, second in edges.tolist():
        children[first].append(second)
        children[second].append(first)
    trees, seen = [], set[int]()
    for root in roots:
        if root not in seen:
            trees.append(tree := [root])
            for word in tree:
                seen.add(word)
                children[word] = sorted(set(children[word]) - seen, key=counts.item, reverse=True)
                tree += children[word]
    return trees, children


def _centroid(tree: list[int], children: list[list[int]]) -> int:
    """The word that has no more than half of the tree in any one direction."""
    below: dict[int, int] = {}
    for word in reversed(tree):
        below[word] = 1 + sum(map(below.__getitem__, children[word]))
    return next(word for word, count in below.items() if 2 * count > len(tree))


def _stack(contours: list[Floats]) -> tuple[Floats, Floats]:
    """How far down each contour lies, about the middle of them all, and their joint contour."""
    joint = np.tile([np.inf, -np.inf], (max(map(len, contours)), 1))
    down = np.zeros(len(contours))
    for number, contour in enumerate(contours):
        tops, bottoms = joint[: len(contour)].T
        down[number] = (bottoms - contour[:, 0]).max(initial=0)
        np.minimum(tops, contour[:, 0] + down[number], out=tops)
        bottoms[:] = contour[:, 1] + down[number]
    return down - down[-1] / 2, joint - down[-1] / 2


def _halves(family: list[int], heights: dict[int, float]) -> list[list[int]]:
    """The family in two parts of about the same height, each in the family's order."""
    totals, sides = [0.0, 0.0], {}
    for word in sorted(family, key=heights.__getitem__, reverse=True):
        sides[word] = side = int(totals[1] < totals[0])
        totals[side] += heights[word]
    return [[word for word in family if sides[word] == side] for side in (0, 1)]


def _shelve(trees: list[list[int]], centres: Floats, sizes: Floats) -> None:
    """Move the trees into rows, the largest first."""
    trees = sorted(trees, key=len, reverse=True)
    lows = np.array([(centres[tree] - sizes[tree] / 2).min(axis=0) for tree in trees])
    highs = np.array([(centres[tree] + sizes[tree] / 2).max(axis=0) for tree in trees])
    extents = highs - lows + _BETWEEN_TREES
    width = max(extents[:, 0].max(), np.sqrt(_PAGE_SHAPE * extents.prod(axis=1).sum()))
    left = top = bottom = 0.0
    for tree, low, extent in zip(trees, lows, extents, strict=True):
        if left + extent[0] > width:
            left, top = 0.0, bottom
        centres[tree] += (left, top) - low
        left, bottom = left + extent[0], max(bottom, top + extent[1])
