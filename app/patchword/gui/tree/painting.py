"""Paints a drawing: on the screen, into an SVG file or into a PNG file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QImageWriter, QPaintEngine, QPainter, QPalette, QPen
from PySide6.QtSvg import QSvgGenerator

from patchword.gui.theme import text_on
from patchword.gui.tree.drawing import Drawing, Placement
from patchword.gui.widgets.painting import faded
from patchword_core.arrays import Bools
from patchword_core.atomic import replacing

_DIMMED = 0.3
_THIN_LINE = 1.8
_MANY_LINKS = 300
_PNG_SCALE = 2.0
_LONGEST_PNG_SIDE = 8000


@dataclass(frozen=True, eq=False)
class Highlight:
    """The words that stand out.

    `lit` words get a filled name. While any word is `in_focus`, the others are dimmed.
    """

    lit: Bools
    in_focus: Bools
    links: Bools


def paint(
    painter: QPainter,
    drawing: Drawing,
    marks: Placement,
    emphasis: Highlight,
    palette: QPalette,
    visible: QRectF,
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    focus = emphasis.in_focus
    opacities = np.where(focus | (not focus.any()), 1.0, _DIMMED)
    _paint_links(painter, drawing, marks, emphasis, palette, visible)
    reach = marks.sizes + marks.radii[:, None] + 4
    shown = _touching(visible, marks.centres - reach, marks.centres + reach)
    painter.setPen(QPen(palette.base().color(), min(1.0, marks.zoom)))
    for word in np.flatnonzero(shown).tolist():
        painter.setOpacity(opacities[word])
        painter.setBrush(drawing.colours[word])
        painter.drawEllipse(QPointF(*marks.centres[word]), marks.radii[word], marks.radii[word])
    for word in np.flatnonzero(shown & marks.named).tolist():
        painter.setOpacity(opacities[word])
        _paint_name(painter, drawing, marks, word, bool(emphasis.lit[word]), palette)
    painter.setOpacity(1)


def save_drawing(path: Path, drawing: Drawing, emphasis: Highlight, palette: QPalette) -> None:
    """The whole tree with every name, as SVG if `path` ends in .svg and otherwise as PNG."""
    marks = drawing.marks(1.0)
    page = marks.bounds().marginsAdded(QMarginsF(24, 24, 24, 24))
    contents = QBuffer()
    contents.open(QBuffer.OpenModeFlag.WriteOnly)

    def render(device: QSvgGenerator | QImage, scale: float) -> None:
        with QPainter(device) as painter:
            painter.scale(scale, scale)
            painter.translate(-page.topLeft())
            painter.fillRect(page, palette.base())
            paint(painter, drawing, marks, emphasis, palette, page)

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


def _touching(visible: QRectF, low: np.ndarray, high: np.ndarray) -> Bools:
    return np.asarray(
        (high >= (visible.left(), visible.top())).all(axis=1)
        & (low <= (visible.right(), visible.bottom())).all(axis=1)
    )


def _paint_links(
    painter: QPainter,
    drawing: Drawing,
    marks: Placement,
    emphasis: Highlight,
    palette: QPalette,
    visible: QRectF,
) -> None:
    ends = marks.centres[drawing.links]
    counts = drawing.lexicon.counts[drawing.links]
    commoner = drawing.links[np.arange(len(ends)), counts.argmax(axis=1)]
    scale = min(marks.text_scale, marks.zoom**0.5)
    usual = 0.15 if emphasis.in_focus.any() else 0.55
    shown = np.flatnonzero(_touching(visible, ends.min(axis=1), ends.max(axis=1)))
    crowded = len(shown) > _MANY_LINKS and painter.paintEngine().type() == QPaintEngine.Type.Raster
    for link in shown[np.argsort(emphasis.links[shown], kind="stable")].tolist():
        width = drawing.widths[link] * scale
        if emphasis.links[link]:
            colour, opacity, width = palette.text().color(), 0.8, max(2.0, width)
        elif drawing.in_forest[link]:
            colour, opacity = drawing.colours[commoner[link]], usual
        else:
            colour, opacity = palette.text().color(), usual / 3
        if width < _THIN_LINE and crowded:
            # A hairline of the same weight of ink looks alike, and is many times quicker.
            ink = width * painter.deviceTransform().m11()
            opacity, width = min(1.0, opacity * ink), 0
        painter.setOpacity(opacity)
        painter.setPen(QPen(colour, width))
        painter.drawLine(QLineF(*ends[link].ravel().tolist()))


def _paint_name(
    painter: QPainter, drawing: Drawing, marks: Placement, word: int, lit: bool, palette: QPalette
) -> None:
    plate = drawing.colours[word] if lit else faded(palette.base().color(), 0.8)
    rect = QRectF(0, 0, *drawing.sizes[word].tolist())
    painter.save()
    painter.translate(*marks.corners[word].tolist())
    painter.scale(marks.text_scale, marks.text_scale)
    if lit:
        painter.setPen(QPen(palette.text().color(), 1))
        painter.setBrush(plate)
        painter.drawRoundedRect(rect.adjusted(-1, -1, 1, 1), 4, 4)
    else:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillRect(rect.adjusted(1, 1, -1, -1), plate)
    painter.setPen(text_on(plate) if lit else palette.text().color())
    painter.setFont(drawing.fonts[word])
    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
    painter.drawText(rect, flags, drawing.names[word])
    painter.restore()
