"""The editor's layer over the photo: its regions, and the strokes that are not saved yet."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QTransform

from patchword.gui.editor.rendering import BACKGROUND, OWN_TINT, Rendered, render
from patchword.gui.jobs.job import Job
from patchword.gui.state.session import Session
from patchword.gui.viewer.canvas import Canvas
from patchword.gui.viewer.objects import paint_name
from patchword_core.errors import PatchwordError
from patchword_core.library import Change, Library, PhotoView
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.geometry.outline import word_or_background

if TYPE_CHECKING:
    from patchword_core.outlines.editing.edits import Editing

_LONGEST_NAME = 140.0


class EditLayer(QObject):
    """The layer that tools draw on. Points are pixels of the upright photo at its full size.

    `by_segment` shows the cut's segments, and not the regions that they make up. The viewer
    paints objects, but for the user's masks when the layer is `by_pixel`.
    """

    rendered_again = Signal()

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.session, self.canvas = session, canvas
        self.rendered: Rendered | None = None
        self.pending = _PendingStrokes(canvas)
        self._shown = self._by_segment = self._by_pixel = self._named = False
        self._rendering = Job(self)
        self._rendering.failed.connect(session.said)
        canvas.moved.connect(self._render)
        session.photo.changed.connect(self._render)
        session.decisions.saving.ended.connect(self._follow_saving)
        session.listing.current_changed.connect(self._start_over)

    @property
    def view(self) -> PhotoView | None:
        """The current photo's view, if it can be drawn on."""
        view = self.session.photo.cut
        usable = view and view.file == self.session.listing.current and not view.problem
        return view if usable and not self.canvas.image.isNull() else None

    @property
    def whole(self) -> Box:
        return Box(0, 0, self.canvas.camera.photo.width(), self.canvas.camera.photo.height())

    @property
    def visible(self) -> Box:
        seen = self.to_screen.inverted()[0].mapRect(QRectF(self.canvas.rect()))
        return Box(seen.left(), seen.top(), seen.right(), seen.bottom()).within(self.whole)

    @property
    def to_screen(self) -> QTransform:
        return self.canvas.camera.pixel_transform

    def show(self, shown: bool, by_segment: bool, by_pixel: bool, named: bool) -> None:
        wanted = shown, by_segment, by_pixel, named
        if wanted != (self._shown, self._by_segment, self._by_pixel, self._named):
            self._shown, self._by_segment, self._by_pixel, self._named = wanted
            self._render()

    def colour(self, label: str) -> QColor:
        return self.session.folder.colour(label) if word_or_background(label) else BACKGROUND

    def region_at(self, point: QPointF) -> int | None:
        whole = self.whole
        fraction = QPointF(point.x() / whole.width, point.y() / whole.height)
        return self.rendered.region_at(fraction) if self.rendered else None

    def save(self, label: str, edit: Callable[["Editing"], Change]) -> None:
        """Save an edit as one step of undo. It is applied after all earlier edits."""
        if self.view is not None:
            self.pending.submit()
            seen = self.canvas.camera.photo.toSize()
            self.session.decisions.record(label, partial(_edit, self.view.file, seen, edit))

    def paint(self, painter: QPainter) -> None:
        if self.rendered is not None:
            target = self.canvas.camera.transform.mapRect(self.rendered.part)
            painter.drawImage(target, self.rendered.image)

    def _paint_names(self, painter: QPainter, rendered: Rendered) -> None:
        """Paint the regions' names into the image, small and clear of small regions."""
        ratio, part = self.canvas.devicePixelRatioF(), rendered.part
        size = QSizeF(rendered.image.size()) / ratio
        painter.scale(ratio, ratio)
        font = self.canvas.font()
        font.setPointSizeF(0.85 * font.pointSizeF())
        painter.setFont(font)
        view, metrics, taken = rendered.view, QFontMetricsF(font), list[QRectF]()
        transform = QTransform.fromScale(size.width() / part.width(), size.height() / part.height())
        transform.translate(-part.left(), -part.top())
        for region, point, above in rendered.names:
            word, is_own = view.segments[region].word or "", region in view.renamed
            text = metrics.elidedText(word, Qt.TextElideMode.ElideMiddle, _LONGEST_NAME)
            text = text if is_own else f"{text}?"
            box = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 1)
            box.moveCenter(transform.map(point) - QPointF(0, above * (box.height() / 2 + 5)))
            box.moveTop(max(box.top(), 0))
            box.moveLeft(min(max(box.left(), 0), size.width() - box.width()))
            in_photo = QTransform.fromScale(self.whole.width, self.whole.height).mapRect(
                transform.inverted()[0].mapRect(box)
            )
            hides = self.canvas.objects is not None and self.canvas.objects.meets(in_photo)
            if not (hides or any(map(box.intersects, taken))):
                taken.append(box)
                paint_name(painter, box, text, self.colour(word) if is_own else BACKGROUND)

    def _start_over(self) -> None:
        self._rendering.drop()
        self.rendered = None
        self.pending.clear()

    def _follow_saving(self) -> None:
        """Render after an edit that brings no new view, because it failed or changed nothing."""
        if not self.session.photo.stale:
            self._render()

    def _render(self) -> None:
        session, view, camera = self.session, self.view, self.canvas.camera
        seen = camera.frame.intersected(QRectF(self.canvas.rect()))
        size = (seen.size() * self.canvas.devicePixelRatioF()).toSize()
        if view is None or not self._shown or size.isEmpty():
            return
        part, by_segment = camera.transform.inverted()[0].mapRect(seen), self._by_segment
        is_behind = session.decisions.saving.busy or session.photo.stale
        saved, colour = 0 if is_behind else self.pending.submitted, session.folder.colour
        by_pixel = self._by_pixel

        def work(_: object) -> Rendered:
            shown = view if by_segment else view.joined
            # The viewer paints the model's objects, in place of its regions of their words.
            named = (each for each in shown.segments if each.word not in shown.detected_words)
            ids = shown.renamed.union(each.id for each in named) - {
                region
                for region, each in shown.outlines.items()
                if each.is_object and (each.kind == "box" or not by_pixel)
            }
            colours = [colour(s.word) if s.word and s.id in ids else None for s in shown.segments]
            return render(shown, colours, part, size, all_edges=by_segment)

        self._rendering.run_next(work, partial(self._take, saved))

    def _take(self, saved: int, rendered: Rendered) -> None:
        if self._named and rendered.names:
            with QPainter(rendered.image) as painter:
                self._paint_names(painter, rendered)
        self.rendered = rendered
        self.pending.drop_saved(saved)
        self.canvas.update()
        self.rendered_again.emit()


@dataclass
class _Stroke:
    """A filled path, or a line through points. `number` is its place among those submitted."""

    colour: QColor
    path: QPainterPath | None = None
    points: list[QPointF] = field(default_factory=list)
    width: float = 0.0
    number: float = float("inf")


class _PendingStrokes:
    """Strokes that show until they are saved. One image holds them, so each move adds little."""

    def __init__(self, canvas: Canvas) -> None:
        self.submitted = 0
        self._canvas = canvas
        self._strokes: deque[_Stroke] = deque()
        self._stroke = _Stroke(QColor())
        self._image = QImage()
        self._made_for: tuple[QTransform, QSize] | None = None

    def fill(self, path: QPainterPath, colour: QColor) -> None:
        self._strokes.append(_Stroke(colour, path))
        self._repaint()

    def start_stroke(self, point: QPointF, width: float, colour: QColor) -> None:
        self._stroke = _Stroke(colour, width=width)
        self._strokes.append(self._stroke)
        self.extend_stroke(point)

    def extend_stroke(self, point: QPointF) -> None:
        stroke, transform = self._stroke, self._canvas.camera.pixel_transform
        stroke.points.append(point)
        piece = stroke.points[-2:]
        if self._made_for is not None:
            with self._painter(self._made_for[0]) as painter:
                _draw(painter, stroke, piece)
        reach = transform.m11() * stroke.width / 2 + 2
        touched = transform.mapRect(QRectF(piece[0], point).normalized())
        self._canvas.update(touched.adjusted(-reach, -reach, reach, reach).toAlignedRect())

    def submit(self) -> None:
        """Note that the latest stroke is being saved."""
        self.submitted += 1
        if self._strokes:
            self._strokes[-1].number = min(self._strokes[-1].number, self.submitted)

    def drop_saved(self, submitted: int) -> None:
        """Drop the first so many submitted strokes, which are now part of the outlines."""
        while self._strokes and self._strokes[0].number <= submitted:
            self._strokes.popleft()
            self._repaint()

    def clear(self) -> None:
        self._strokes.clear()
        self._repaint()

    def paint(self, painter: QPainter) -> None:
        if not self._strokes:
            return
        canvas = self._canvas
        if self._made_for != (wanted := (canvas.camera.pixel_transform, canvas.size())):
            self._made_for, ratio = wanted, canvas.devicePixelRatioF()
            self._image = QImage(canvas.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            self._image.setDevicePixelRatio(ratio)
            self._image.fill(0)
            with self._painter(wanted[0]) as again:
                for stroke in self._strokes:
                    if stroke.path is None:
                        _draw(again, stroke, stroke.points)
                    else:
                        again.fillPath(stroke.path, stroke.colour)
        painter.setOpacity(1.4 * OWN_TINT)
        painter.drawImage(0, 0, self._image)
        painter.setOpacity(1)

    def _painter(self, transform: QTransform) -> QPainter:
        painter = QPainter(self._image)
        painter.setTransform(transform)
        return painter

    def _repaint(self) -> None:
        self._made_for = None
        self._canvas.update()


def _edit(file: str, seen: QSize, edit: Callable[["Editing"], Change], library: Library) -> Change:
    # Slow to import, and so kept off the window's thread.
    from patchword_core.outlines.editing.edits import Editing

    editing = Editing(library, file)
    if editing.shape != (seen.height(), seen.width()):
        raise PatchwordError(f"{file} has changed since it was opened. Open it again, and redraw.")
    return edit(editing)


def _draw(painter: QPainter, stroke: _Stroke, points: list[QPointF]) -> None:
    """Draw a stroke piece by piece: one long line that crosses itself is far slower to fill."""
    painter.setPen(QPen(stroke.colour, stroke.width, c=Qt.PenCapStyle.RoundCap))
    painter.drawPoint(points[0])
    for start, end in pairwise(points):
        painter.drawLine(start, end)
