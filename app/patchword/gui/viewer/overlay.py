"""Tints, outlines, names and the heat map, painted over a photo."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QLinearGradient,
    QPainter,
    QPainterPath,
    QPen,
    QTransform,
)

from patchword.gui.theme.word_colours import hatchings
from patchword.gui.viewer.segments import SegmentShapes
from patchword.gui.widgets.painting import faded
from patchword_core.arrays import Floats
from patchword_core.library import PhotoView
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL
from patchword_core.records import Segment
from patchword_core.vocabulary.hierarchy import leaf, short_names

# A region's colour lies along its border, and leaves the photo its own.
_TINT, _RIM = 0.06, 2.6
_HATCHES = (Qt.PenStyle.DotLine, Qt.PenStyle.DashLine, Qt.PenStyle.DashDotLine)
_LONGEST_NAME = 180.0
SCRIM = QColor(20, 20, 24, 215)
# Lightness rises steadily from cold to hot, so the map reads without colour vision.
_HEAT_STOPS = (0.0, 0.3, 0.65, 1.0)
_HEAT_RGBA = np.array(
    [(12, 10, 50, 150), (130, 30, 130, 165), (245, 100, 35, 175), (255, 225, 60, 175)]
)
# Of the regions that are smaller than this, only each word's largest one is named.
_SMALLEST_LABELLED = 0.015
# A name stands inside a region of which it hides the first share, or at a pinch the second.
_HARDLY_HIDES, _MAY_HIDE = 0.03, 0.12
_GAP = 3.0


@dataclass(frozen=True)
class SegmentStyle:
    """How one segment looks. `label` is None when it has nothing to say.

    A `hatching` above 0 breaks its border, to set it apart from another word of much the same
    colour. One that is not `shown` gives way to the photo's objects.
    """

    label: str | None
    colour: QColor
    fill: QColor
    hatching: int = 0
    shown: bool = True


_HIDDEN = SegmentStyle(None, QColor(), QColor(), shown=False)


@dataclass(frozen=True)
class Overlay:
    segments: SegmentShapes
    styles: tuple[SegmentStyle, ...]
    heat_word: str | None = None

    def paint_segments(self, painter: QPainter, transform: QTransform) -> None:
        shown = [number for number, style in enumerate(self.styles) if style.shown]
        outlines = [transform.map(self.segments.shapes[number].outline) for number in shown]
        for outline, style in zip(outlines, (self.styles[n] for n in shown), strict=True):
            painter.fillPath(outline, style.fill)
            if style.fill.alpha() and self.heat_word is None:
                pattern = _HATCHES[(style.hatching - 1) % len(_HATCHES)]
                rim = QPen(style.colour, 2 * _RIM, c=Qt.PenCapStyle.FlatCap)
                rim.setStyle(pattern if style.hatching else Qt.PenStyle.SolidLine)
                painter.save()
                painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
                painter.strokePath(outline, rim)
                painter.restore()
        for outline in outlines:
            painter.strokePath(outline, QPen(QColor(255, 255, 255, 120), 1.0))

    def paint_emphasis(
        self, painter: QPainter, transform: QTransform, segment: int, *, selected: bool
    ) -> None:
        outline = transform.map(self.segments.shapes[segment].outline)
        if selected:
            # An outline alone does not say which of its sides is meant, so the rest is dimmed.
            rest = QPainterPath(outline)
            rest.addRect(transform.mapRect(QRectF(-1, -1, 3, 3)))
            painter.fillPath(rest, QColor(0, 0, 0, 0 if self.heat_word else 60))
        else:
            painter.fillPath(outline, QColor(255, 255, 255, 45))
        painter.strokePath(outline, QPen(QColor("white"), 3.0 if selected else 1.8))

    def place_names(
        self, metrics: QFontMetricsF, frame: QRectF, view: QRectF, first: int | None
    ) -> dict[int, QRectF]:
        """A box for each name that fits: that of `first`, and then those of the larger segments."""
        shapes = self.segments.shapes
        named = (number for number, style in enumerate(self.styles) if style.label)
        order = sorted(named, key=lambda i: (i != first, -shapes[i].area))
        reserved = [self._legend_box(metrics, view)] if self.heat_word else []
        room = view.adjusted(3, 3, -3, -3)
        origin, extent = (frame.left(), frame.top()), (frame.width(), frame.height())
        to_screen = QTransform(frame.width(), 0, 0, frame.height(), *origin)
        sizes = {one: _name_size(metrics, self.styles[one].label or "") for one in order}
        hides = {
            one: size.width() * size.height() / (shapes[one].area * extent[0] * extent[1])
            for one, size in sizes.items()
        }
        things = {
            one: to_screen.mapRect(shapes[one].outline.boundingRect())
            for one in order
            if self._is_named_from_outside(one, hides[one])
        }
        boxes: dict[int, QRectF] = {}
        for segment, size in sizes.items():
            anchors = shapes[segment].anchors * extent + origin
            taken = [*reserved, *boxes.values()]
            places = _beside(things[segment], size) if segment in things else anchors
            box = _place_name(size, places, room, [*taken, *things.values()])
            if box is None and hides[segment] <= _MAY_HIDE:
                box = _place_name(size, anchors, room & frame, taken)
            if box:
                boxes[segment] = box
        return boxes

    def _is_named_from_outside(self, segment: int, hides: float) -> bool:
        """Whether it is small, or a thing that stands free. A piece of a region is neither."""
        shape, colour = self.segments.shapes[segment], self.styles[segment].colour
        if self.heat_word or any(self.styles[one].colour == colour for one in shape.neighbours):
            return hides > _MAY_HIDE
        return hides > _HARDLY_HIDES or QRectF(0, 0, 1, 1).contains(shape.outline.boundingRect())

    def paint_names(
        self, painter: QPainter, transform: QTransform, boxes: dict[int, QRectF]
    ) -> None:
        """Paint the names. One that stands outside its segment points at it."""
        metrics, to_photo = QFontMetricsF(painter.font()), transform.inverted()[0]
        for segment, box in boxes.items():
            style, shape = self.styles[segment], self.segments.shapes[segment]
            if not shape.outline.contains(centre := to_photo.map(box.center())):
                away = np.hypot(*(shape.anchors - (centre.x(), centre.y())).T)
                tip = transform.map(QPointF(*shape.anchors[away.argmin()].tolist()))
                for pen in (QPen(SCRIM, 3), QPen(style.colour, 1.5)):
                    painter.setPen(pen)
                    painter.drawLine(box.center(), tip)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(SCRIM.rgb()))
            painter.drawRoundedRect(box, 4, 4)
            painter.setBrush(style.colour)
            painter.drawEllipse(QPointF(box.left() + 10, box.center().y()), 4, 4)
            painter.setPen(QColor("white"))
            label = shortened(metrics, style.label or "")
            painter.drawText(box.adjusted(12, 0, 0, 0), Qt.AlignmentFlag.AlignCenter, label)

    def paint_legend(self, painter: QPainter, view: QRectF) -> None:
        if self.heat_word is None:
            return
        metrics = QFontMetricsF(painter.font())
        box, line = self._legend_box(metrics, view), metrics.height()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(SCRIM)
        painter.drawRoundedRect(box, 6, 6)
        inside = box.adjusted(0.6 * line, 0, -0.6 * line, 0)
        ramp = QRectF(0, 0, 5 * line, 0.5 * line)
        ramp.moveCenter(inside.center())
        ramp.moveRight(inside.right() - metrics.horizontalAdvance(" 100%"))
        gradient = QLinearGradient(ramp.topLeft(), ramp.topRight())
        for stop in _HEAT_STOPS:
            gradient.setColorAt(stop, QColor(_heat_colour(stop).rgb()))
        painter.setBrush(gradient)
        painter.drawRoundedRect(ramp, 2, 2)
        painter.setPen(QColor("white"))
        middle = Qt.AlignmentFlag.AlignVCenter
        painter.drawText(inside, middle, self._legend_text(metrics))
        painter.drawText(inside, middle | Qt.AlignmentFlag.AlignRight, "100%")

    def _legend_text(self, metrics: QFontMetricsF) -> str:
        return f"{shortened(metrics, self.heat_word or '')}    0"

    def _legend_box(self, metrics: QFontMetricsF, view: QRectF) -> QRectF:
        line = metrics.height()
        width = metrics.horizontalAdvance(f"{self._legend_text(metrics)}  100%") + 6.2 * line
        box = QRectF(0, 0, width, 1.8 * line)
        box.moveCenter(QPointF(view.center().x(), view.bottom() - 2.4 * line))
        return box


def word_styles(
    view: PhotoView, colour_of: Callable[[str], QColor], hidden: Container[str | None] = ()
) -> tuple[SegmentStyle, ...]:
    """Each segment's style. A model's regions of the `hidden` words are left out."""
    largest = {each.word: each.id for each in sorted(view.segments, key=lambda each: each.area)}
    words = sorted(view.shares, key=view.shares.__getitem__, reverse=True)
    hatching = dict(zip(words, hatchings(list(map(colour_of, words))), strict=True))
    styles, renamed, names = [], view.renamed, short_names(words)
    for segment in view.segments:
        word, label = segment.word, None
        if gives_way(view, segment) or (word in hidden and segment.id not in renamed):
            styles.append(_HIDDEN)
            continue
        if segment.id in renamed:
            label = f"✓ {names[word] if word else BACKGROUND_LABEL}"
        elif word and (segment.area >= _SMALLEST_LABELLED or largest[word] == segment.id):
            label = names[word]
        styles.append(
            _word_style(label, colour_of(word), hatching[word])
            if word
            else _word_style(label, None)
        )
    return tuple(styles)


def gives_way(view: PhotoView, segment: Segment) -> bool:
    """Whether a segment is one of the photo's objects, or only what lies around or under those."""
    own = view.outlines.get(segment.id)
    if own and not own.denied and own.kind != "rest":
        return own.is_object
    if segment.word:
        return segment.word in view.detected_words
    return bool(view.detected_words or (view.objects and (own or view.kind != "trained")))


def heat_styles(view: PhotoView, word: str) -> tuple[SegmentStyle, ...]:
    scores = np.zeros(len(view.segments))
    scores[view.segment_map] = view.heat_map(word)
    return tuple(map(_heat_style, scores.tolist()))


def _word_style(label: str | None, colour: QColor | None, hatching: int = 0) -> SegmentStyle:
    if colour is None:
        return SegmentStyle(label, QColor("#c8c8c8"), QColor(0, 0, 0, 0))
    return SegmentStyle(label, colour, faded(colour, _TINT), hatching)


def _heat_style(score: float) -> SegmentStyle:
    fill = _heat_colour(score)
    return SegmentStyle(f"{score:.0%}" if score >= 0.05 else None, QColor(fill.rgb()), fill)


def _heat_colour(score: float) -> QColor:
    return QColor(*(round(np.interp(score, _HEAT_STOPS, channel)) for channel in _HEAT_RGBA.T))


def shortened(metrics: QFontMetricsF, text: str) -> str:
    """A word's last level, cut to the length of a name on the picture."""
    return metrics.elidedText(leaf(text), Qt.TextElideMode.ElideRight, _LONGEST_NAME)


def _name_size(metrics: QFontMetricsF, label: str) -> QSizeF:
    return QSizeF(metrics.horizontalAdvance(shortened(metrics, label)) + 26, metrics.height() + 4)


def _beside(bounds: QRectF, size: QSizeF) -> Floats:
    """The centres of a name of this size around a box: close by its sides first, then further."""
    reach = np.array([bounds.width() + size.width(), bounds.height() + size.height()]) / 2
    sides = np.array([(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1)])
    centre = bounds.center().x(), bounds.center().y()
    return np.vstack([sides * (reach + gap) + centre for gap in (8, 32)])


def _place_name(
    size: QSizeF, anchors: Floats, view: QRectF, taken: Sequence[QRectF]
) -> QRectF | None:
    """The box on the first anchor in view that is clear of the taken boxes, if there is one."""
    if size.width() > view.width() or size.height() > view.height():
        return None
    low, high = np.array([view.left(), view.top()]), np.array([view.right(), view.bottom()])
    half = np.array([size.width(), size.height()]) / 2
    in_view = anchors[((anchors >= low) & (anchors <= high)).all(axis=1)]
    centres = np.clip(in_view, low + half, high - half)
    for box in taken:
        reach = half + np.array([box.width(), box.height()]) / 2 + _GAP
        distance = np.abs(centres - (box.center().x(), box.center().y()))
        centres = centres[(distance >= reach).any(axis=1)]
    if not len(centres):
        return None
    left, top = (centres[0] - half).tolist()
    return QRectF(left, top, size.width(), size.height())
