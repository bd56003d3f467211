"""A lexicon as names and links, laid out, and painted on the screen or into a file."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFont,
    QFontInfo,
    QFontMetricsF,
    QImage,
    QImageWriter,
    QPainter,
    QPainterPath,
    QPalette,
    QPen,
)
from PySide6.QtSvg import QSvgGenerator

from patchword.gui.theme import tone, word_colour
from patchword.gui.tree.layout import arrange, strongest_forest
from patchword.gui.widgets.painting import faded
from patchword_core.arrays import Floats
from patchword_core.files import replacing
from patchword_core.predictions import Lexicon
from patchword_core.vocabulary.hierarchy import short_names

# One word, or the two ends of a link, by their positions in the lexicon.
Choice = tuple[int, ...]
_LONGEST_NAME, _BEFORE_NAME, _AFTER_NAME = 200.0, 18.0, 6.0
_MARGIN, _LINK_SLACK, _POINTS_A_LINK = 10, 8.0, 80
# With more links in view they are hairlines, which are many times quicker.
_MANY_LINKS = 120
_PNG_SCALE, _LONGEST_PNG_SIDE = 2.0, 8000


class Drawing:
    """A laid-out label tree. It touches no widget, so it can be made in a job.

    Of a dense graph, the `links` are only the strongest that still make a tree.
    """

    def __init__(self, lexicon: Lexicon, font: QFont) -> None:
        self.lexicon, self._font = lexicon, QFont(font)
        # Unhinted, so that a name's width follows the zoom.
        self._font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        self._font.setPixelSize(max(13, QFontInfo(font).pixelSize()))
        metrics, short = QFontMetricsF(self._font), short_names(lexicon.words)
        self.names = [
            metrics.elidedText(short[word], Qt.TextElideMode.ElideRight, _LONGEST_NAME)
            for word in lexicon.words
        ]
        self._colours = [word_colour(word, lexicon) for word in lexicon.words]
        sizes = np.array([(metrics.horizontalAdvance(n), metrics.height()) for n in self.names])

        edges, strengths = lexicon.edges.reshape(-1, 2), np.maximum(lexicon.strengths, 0.0)
        kept = strongest_forest(len(self.names), edges, strengths)
        self.links = edges[kept]
        self.widths = 0.8 + 1.4 * strengths[kept] / (strengths.max(initial=0) or 1)
        # Which links join words that are seldom together, once the folder has been counted.
        self.excluding = np.zeros(len(kept), bool)
        sizes += (_BEFORE_NAME + _AFTER_NAME, 6)
        layout = arrange(self.links, lexicon.counts, sizes)
        self.boxes, self._curves = layout.boxes(), layout.curves(self.links)
        self._link_boxes = np.hstack([self._curves.min(axis=1), self._curves.max(axis=1)])
        self.paths = list(map(_path, self._curves))
        right, bottom = self.boxes[:, 2:].max(axis=0).tolist()
        self.page = QRectF(0, 0, right, bottom).adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)

    def box(self, word: int) -> QRectF:
        left, top, right, bottom = self.boxes[word].tolist()
        return QRectF(left, top, right - left, bottom - top)

    def at(self, point: QPointF) -> Choice:
        """The word under a point, or else the nearest link if that is near enough."""
        spot = QRectF(point, point)
        if words := _meeting(self.boxes, spot):
            return (words[0],)
        near = _meeting(self._link_boxes, spot.adjusted(0, -_LINK_SLACK, 0, _LINK_SLACK))
        t = np.linspace(0, 1, _POINTS_A_LINK)[:, None]
        weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
        offsets = weights @ self._curves[near] - (point.x(), point.y())
        distances = np.linalg.norm(offsets, axis=2).min(axis=1)
        if distances.min(initial=np.inf) > _LINK_SLACK:
            return ()
        return tuple(self.links[near[distances.argmin()]].tolist())

    def paint(
        self, painter: QPainter, part: QRectF, palette: QPalette, marked: Collection[Choice] = ()
    ) -> None:
        """Paint what lies in a part of the page, with some words and links marked."""
        painter.fillRect(part, palette.base())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        accent, plain = palette.highlight().color(), faded(tone("muted"), 0.55)
        in_view = _meeting(self._link_boxes, part.adjusted(-2, -2, 2, 2))
        is_crowded = len(in_view) > _MANY_LINKS and part != self.page
        for link in in_view:
            pen = QPen(plain, 0 if is_crowded else self.widths[link], c=Qt.PenCapStyle.FlatCap)
            if tuple(self.links[link].tolist()) in marked:
                pen = QPen(accent, 4, c=Qt.PenCapStyle.FlatCap)
            if self.excluding[link]:
                pen.setColor(tone("bad"))
                pen.setStyle(Qt.PenStyle.DashLine)
            painter.strokePath(self.paths[link], pen)
        painter.setFont(self._font)
        lit = {word for choice in marked for word in choice}
        for word in _meeting(self.boxes, part):
            box, colour = self.box(word), self._colours[word]
            painter.setPen(QPen(accent, 2) if word in lit else Qt.PenStyle.NoPen)
            painter.setBrush(faded(colour, 0.2))
            painter.drawRoundedRect(box, 6, 6)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawEllipse(QPointF(box.left() + 10, box.center().y()), 4, 4)
            painter.setPen(palette.text().color())
            flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
            painter.drawText(box.adjusted(_BEFORE_NAME, 0, 0, 0), flags, self.names[word])

    def save(self, path: Path, palette: QPalette) -> None:
        """Save the whole tree, as SVG if `path` ends in .svg and otherwise as PNG."""
        page, contents = self.page, QBuffer()
        contents.open(QBuffer.OpenModeFlag.WriteOnly)

        def render(device: QSvgGenerator | QImage, scale: float) -> None:
            with QPainter(device) as painter:
                painter.scale(scale, scale)
                painter.translate(-page.topLeft())
                self.paint(painter, page, palette)

        if path.suffix.lower() == ".svg":
            svg = QSvgGenerator()
            svg.setOutputDevice(contents)
            svg.setSize(page.size().toSize())
            svg.setViewBox(QRectF(QPointF(), page.size()))
            svg.setTitle("Label tree")
            svg.setDescription("Words that occur together, drawn by Patchword")
            render(svg, 1.0)
        else:
            scale = min(_PNG_SCALE, _LONGEST_PNG_SIDE / max(page.width(), page.height()))
            image = QImage((page.size() * scale).toSize(), QImage.Format.Format_RGB32)
            image.fill(palette.base().color())
            render(image, scale)
            QImageWriter(contents, b"png").write(image)
        with replacing(path) as stream:
            stream.write(contents.data().data())


def _path(curve: Floats) -> QPainterPath:
    start, *rest = (QPointF(x, y) for x, y in curve.tolist())
    path = QPainterPath(start)
    path.cubicTo(*rest)
    return path


def _meeting(boxes: Floats, part: QRectF) -> list[int]:
    starts, ends = boxes[:, :2], boxes[:, 2:]
    meets = (starts <= (part.right(), part.bottom())) & (ends >= (part.left(), part.top()))
    return list(np.flatnonzero(meets.all(axis=1)).tolist())
