"""A lexicon as dots, names and links, measured and laid out but not yet painted."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF

from patchword.gui.theme import word_colour
from patchword.gui.tree.forest import strongest_forest
from patchword.gui.tree.layout import Layout, arrange, name_offsets
from patchword.gui.tree.name_placement import HIDDEN, share_out
from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.predictions import Lexicon
from patchword_core.progress import Progress

# Zoomed out further than this, names keep their size and the rarer ones give way.
SMALLEST_TEXT = 0.8
_LONGEST_NAME_EMS = 16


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
            sides = share_out(names, dots, sides, np.lexsort((-counts, ~first)), first, within)
        chosen = np.where(sides[:, None] == HIDDEN, np.nan, corners[np.arange(len(sides)), sides])
        return Placement(zoom, text_scale, centres, radii, chosen, sizes)


def draw_up(lexicon: Lexicon, font: QFont, stretch: float, progress: Progress) -> Drawing:
    """Touches no widget, so it can run off the window's thread."""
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
    """For rare, common and the commonest words. Unhinted, so that widths scale with the zoom."""
    fonts = []
    for scale, bold in ((1.0, False), (1.15, False), (1.25, True)):
        font = QFont(base)
        font.setPixelSize(round(max(13, QFontInfo(base).pixelSize()) * scale))
        font.setBold(bold)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        fonts.append(font)
    return fonts
