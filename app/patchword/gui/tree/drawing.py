"""A lexicon as dots, names and links, measured and laid out but not yet painted."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF

from patchword.gui.theme import word_colour
from patchword.gui.tree.layout import Layout, arrange, name_offsets, strongest_forest
from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.predictions import Lexicon
from patchword_core.progress import Progress

# Zoomed out further than this, names keep their size and the rarer ones give way.
SMALLEST_TEXT = 0.8
_LONGEST_NAME_EMS = 16
HIDDEN = -1
_CELL = 1.5
# So many of the first words may cover a rarer word's dot with their name.
_MAY_COVER_DOTS = 14


@dataclass(frozen=True, eq=False)
class Placement:
    """The dots and names at one zoom, in pixels. `corners` is NaN where a name gives way."""

    zoom: float
    text_scale: float
    centres: Floats
    radii: Floats
    corners: Floats
    sizes: Floats

    @property
    def named(self) -> Bools:
        return np.asarray(~np.isnan(self.corners[:, 0]))

    def name_rect(self, word: int) -> QRectF:
        return QRectF(*self.corners[word].tolist(), *self.sizes[word].tolist())

    def bounds(self) -> QRectF:
        named, dots = self.named, self.radii[:, None]
        low = np.vstack([self.centres - dots, self.corners[named]]).min(axis=0)
        high = np.vstack([self.centres + dots, (self.corners + self.sizes)[named]]).max(axis=0)
        return QRectF(*low.tolist(), *(high - low).tolist())


@dataclass(frozen=True, eq=False)
class Drawing:
    """A laid-out label tree.

    `links` are the edges that are drawn; those not `in_forest` are a dense graph's extras.
    """

    lexicon: Lexicon
    names: list[str]
    fonts: list[QFont]
    colours: list[QColor]
    radii: Floats
    sizes: Floats
    links: Ints
    widths: Floats
    in_forest: Bools
    layout: Layout

    def placed(
        self, zoom: float, important: Bools | None = None, within: QRectF | None = None
    ) -> Placement:
        """Where everything stands at `zoom`.

        When names must give way, the `important` go last, and none sticks out of `within`.
        """
        text_scale = min(max(zoom, SMALLEST_TEXT), max(1.0, zoom**0.4))
        centres, sizes = self.layout.centres * zoom, self.sizes * text_scale
        radii = self.radii * min(text_scale, np.sqrt(zoom * text_scale))
        corners = centres[:, None] + name_offsets(radii / text_scale, self.sizes) * text_scale
        sides = self.layout.sides
        if zoom < SMALLEST_TEXT:
            counts = self.lexicon.counts.astype(float)
            first = np.zeros(len(counts), dtype=bool) if important is None else important
            names = np.concatenate([corners, corners + sizes[:, None]], axis=2)
            dots = np.hstack([centres - radii[:, None], centres + radii[:, None]])
            sides = _choose_sides(names, dots, sides, np.lexsort((-counts, ~first)), first, within)
        chosen = np.where(sides[:, None] == HIDDEN, np.nan, corners[np.arange(len(sides)), sides])
        return Placement(zoom, text_scale, centres, radii, chosen, sizes)


def build_drawing(lexicon: Lexicon, font: QFont, stretch: float, progress: Progress) -> Drawing:
    """Measure and lay out the lexicon. It touches no widget, so it can run in a job."""
    weight = np.sqrt(lexicon.counts / max(1, lexicon.counts.max()))
    fonts = _fonts(font)
    word_fonts = [fonts[tier] for tier in np.digitize(weight, [0.35, 0.7])]
    names, sizes = [], np.zeros((len(weight), 2))
    for index, (word, word_font) in enumerate(zip(lexicon.words, word_fonts, strict=True)):
        metrics = QFontMetricsF(word_font)
        longest = _LONGEST_NAME_EMS * word_font.pixelSize()
        names.append(metrics.elidedText(word, Qt.TextElideMode.ElideMiddle, longest))
        sizes[index] = metrics.horizontalAdvance(names[-1]) + 4, metrics.height()
    radii = 3 + 13 * weight

    edges, strengths = lexicon.edges.reshape(-1, 2), np.maximum(lexicon.strengths, 0.0)
    in_forest = strongest_forest(len(weight), edges, strengths)
    # All of a dense graph's links would be a grey blot: add only the strongest to its forest.
    extras = np.flatnonzero(~in_forest & (strengths > 0))
    extras = extras[np.argsort(-strengths[extras], kind="stable")][: len(weight) // 2]
    drawn = np.concatenate([extras, np.flatnonzero(in_forest)])
    return Drawing(
        lexicon=lexicon,
        names=names,
        fonts=word_fonts,
        colours=[word_colour(word, lexicon) for word in lexicon.words],
        radii=radii,
        sizes=sizes,
        links=edges[drawn],
        widths=1 + 6 * (strengths[drawn] / (strengths.max(initial=0) or 1)) ** 0.7,
        in_forest=in_forest[drawn],
        layout=arrange(edges[in_forest], lexicon.counts, radii, sizes, stretch, progress),
    )


def _fonts(base: QFont) -> list[QFont]:
    """Fonts for rare, common and the commonest words, unhinted so that widths scale."""
    fonts = []
    for scale, bold in ((1.0, False), (1.15, False), (1.25, True)):
        font = QFont(base)
        font.setPixelSize(round(max(13, QFontInfo(base).pixelSize()) * scale))
        font.setBold(bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        fonts.append(font)
    return fonts


def _choose_sides(
    names: Floats, dots: Floats, liked: Ints, order: Ints, important: Bools, within: QRectF | None
) -> Ints:
    """Give each name in `order` a free side of its dot, as on a map, or else HIDDEN.

    `names` (words, side, 4) and `dots` (words, 4) are boxes: left, top, right, bottom.
    """
    boxes = np.concatenate([names, dots[:, None]], axis=1)
    boxes = (boxes - np.tile(boxes[..., :2].min(axis=(0, 1)), 2)) / _CELL
    cells = np.concatenate([np.floor(boxes[..., :2]), np.ceil(boxes[..., 2:])], axis=2).astype(int)
    places, cores = cells[:, :-1], cells[:, -1] + np.array([1, 1, -1, -1])
    taken = np.zeros(cells[..., 2:].max(axis=(0, 1)), dtype=bool)

    cost = _dots_under(places, cores, taken.shape).astype(float)
    privileged = important.copy()
    privileged[order[:_MAY_COVER_DOTS]] = True
    cost[(cost > 0) & ~privileged[:, None]] = np.inf
    cost[np.arange(len(liked)), liked] -= 0.5
    if within is not None:
        cost[(names[..., :2] < (within.left(), within.top())).any(axis=2)] = np.inf
        cost[(names[..., 2:] > (within.right(), within.bottom())).any(axis=2)] = np.inf
    best_first, possible = cost.argsort(axis=1).tolist(), np.isfinite(cost).sum(axis=1)

    sides = np.full(len(order), HIDDEN)
    for word in order[possible[order] > 0].tolist():
        core = _view(taken, cores[word])
        # A name beside a covered dot would seem to belong to another word.
        if not important[word] and 2 * np.count_nonzero(core) > core.size:
            continue
        for side in best_first[word][: possible[word]]:
            place = _view(taken, places[word, side])
            if not np.count_nonzero(place):
                place[:] = core[:] = True
                sides[word] = side
                break
    return sides


def _view(grid: Bools, box: Ints) -> Bools:
    left, top, right, bottom = box.tolist()
    return grid[left:right, top:bottom]


def _dots_under(places: Ints, dots: Ints, shape: tuple[int, ...]) -> Ints:
    """How many of each place's cells hold a dot, from a summed-area table."""
    dotted = np.zeros(np.add(shape, 1), dtype=bool)
    for dot in dots + 1:
        _view(dotted, dot)[:] = True
    sums = dotted.cumsum(axis=1, dtype=np.int32)
    # Row by row is several times quicker than a sum down the columns.
    for above, row in pairwise(sums):
        row += above
    left, top, right, bottom = np.moveaxis(places, -1, 0)
    return np.asarray(sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top])
