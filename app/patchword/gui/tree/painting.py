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
from patchword_core.files import replacing

_DIMMED = 0.3
_THIN_LINE = 1.8
_MANY_LINKS = 300
_NAME_FLAGS = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip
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
    placement: Placement,
    highlight: Highlight,
    palette: QPalette,
    visible: QRectF,
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    focus = highlight.in_focus
    opacities = np.where(focus | (not focus.any()), 1.0, _DIMMED).tolist()
    _paint_links(painter, drawing, placement, highlight, palette, visible)
    reach = placement.sizes + placement.radii[:, None] + 4
    shown = _touching(visible, placement.centres - reach, placement.centres + reach)
    painter.setPen(QPen(palette.base().color(), min(1.0, placement.zoom)))
    centres, radii = placement.centres.tolist(), placement.radii.tolist()
    for word in np.flatnonzero(shown).tolist():
        painter.setOpacity(opacities[word])
        painter.setBrush(drawing.colours[word])
        painter.drawEllipse(QPointF(*centres[word]), radii[word], radii[word])
    _paint_names(painter, drawing, placement, shown, highlight.lit, opacities, palette)
    painter.setOpacity(1)


def save_drawing(path: Path, drawing: Drawing, highlight: Highlight, palette: QPalette) -> None:
    """Save the whole tree with every name, as SVG if `path` ends in .svg and otherwise as PNG."""
    placement = drawing.placed(1.0)
    page = placement.bounds().marginsAdded(QMarginsF(24, 24, 24, 24))
    contents = QBuffer()
    contents.open(QBuffer.OpenModeFlag.WriteOnly)

    def render(device: QSvgGenerator | QImage, scale: float) -> None:
        with QPainter(device) as painter:
            painter.scale(scale, scale)
            painter.translate(-page.topLeft())
            painter.fillRect(page, palette.base())
            paint(painter, drawing, placement, highlight, palette, page)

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
    placement: Placement,
    highlight: Highlight,
    palette: QPalette,
    visible: QRectF,
) -> None:
    ends = placement.centres[drawing.links]
    counts = drawing.lexicon.counts[drawing.links]
    commoner = drawing.links[np.arange(len(ends)), counts.argmax(axis=1)]
    scale = min(placement.text_scale, placement.zoom**0.5)
    usual = 0.15 if highlight.in_focus.any() else 0.55
    shown = np.flatnonzero(_touching(visible, ends.min(axis=1), ends.max(axis=1)))
    crowded = len(shown) > _MANY_LINKS and painter.paintEngine().type() == QPaintEngine.Type.Raster
    lines, widths = ends.reshape(-1, 4).tolist(), (drawing.widths * scale).tolist()
    ink, text = painter.deviceTransform().m11(), palette.text().color()
    for link in shown[np.argsort(highlight.links[shown], kind="stable")].tolist():
        width = widths[link]
        if highlight.links[link]:
            colour, opacity, width = text, 0.8, max(2.0, width)
        elif drawing.in_forest[link]:
            colour, opacity = drawing.colours[commoner[link]], usual
        else:
            colour, opacity = text, usual / 3
        if width < _THIN_LINE and crowded:
            # A hairline of the same weight of ink looks alike, and is many times quicker.
            opacity, width = min(1.0, opacity * width * ink), 0
        painter.setOpacity(opacity)
        painter.setPen(QPen(colour, width))
        painter.drawLine(QLineF(*lines[link]))


def _paint_names(
    painter: QPainter,
    drawing: Drawing,
    placement: Placement,
    shown: Bools,
    lit: Bools,
    opacities: list[float],
    palette: QPalette,
) -> None:
    text, plate, scale = (
        palette.text().color(),
        faded(palette.base().color(), 0.8),
        placement.text_scale,
    )
    boxes = np.hstack([placement.corners / scale, drawing.sizes]).tolist()
    painter.save()
    painter.scale(scale, scale)
    for word in np.flatnonzero(shown & placement.named).tolist():
        box, is_lit = QRectF(*boxes[word]), bool(lit[word])
        painter.setOpacity(opacities[word])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, is_lit)
        painter.setPen(text)
        if is_lit:
            painter.setBrush(drawing.colours[word])
            painter.drawRoundedRect(box.adjusted(-1, -1, 1, 1), 4, 4)
            painter.setPen(text_on(drawing.colours[word]))
        else:
            painter.fillRect(box.adjusted(1, 1, -1, -1), plate)
        painter.setFont(drawing.fonts[word])
        painter.drawText(box, _NAME_FLAGS, drawing.names[word])
    painter.restore()
