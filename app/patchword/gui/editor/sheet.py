"""What lies on the photo in the editor: its regions, and the paint that is not saved yet."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QTransform

from patchword.gui.editor.rendering import BACKGROUND, Rendered, render
from patchword.gui.editor.wet_paint import WetPaint
from patchword.gui.jobs.job import Job
from patchword.gui.state.session import Session
from patchword.gui.theme import text_on
from patchword.gui.viewer.canvas import Canvas
from patchword_core.errors import PatchwordError
from patchword_core.library import Change, Library, PhotoView
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.geometry.outline import word_or_background

if TYPE_CHECKING:
    from patchword_core.outlines.editing.edits import Editing

_LONGEST_NAME = 140.0


class Sheet(QObject):
    """The tools draw on this. Their points are pixels of the upright photo at its full size.

    `by_segment` shows the cut's segments, and not the regions that they make up.
    """

    rendered_again = Signal()

    def __init__(self, session: Session, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.session, self.canvas = session, canvas
        self.rendered: Rendered | None = None
        self.wet = WetPaint(canvas)
        self._shown = self._by_segment = self._named = False
        self._rendering = Job(self)
        self._rendering.failed.connect(session.said)
        canvas.moved.connect(self._render)
        session.photo.changed.connect(self._render)
        session.decisions.saving.ended.connect(self._follow_saving)
        session.listing.current_changed.connect(self._start_over)

    @property
    def view(self) -> PhotoView | None:
        """The current photo's, if it can be drawn on."""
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

    def show(self, shown: bool, by_segment: bool, named: bool) -> None:
        if (shown, by_segment, named) != (self._shown, self._by_segment, self._named):
            self._shown, self._by_segment, self._named = shown, by_segment, named
            self._render()

    def colour(self, label: str) -> QColor:
        return self.session.folder.colour(label) if word_or_background(label) else BACKGROUND

    def region_at(self, point: QPointF) -> int | None:
        whole = self.whole
        fraction = QPointF(point.x() / whole.width, point.y() / whole.height)
        return self.rendered.region_at(fraction) if self.rendered else None

    def save(self, label: str, edit: Callable[["Editing"], Change]) -> None:
        """One step of undo. The edit is made to the photo as the steps before it leave it."""
        if self.view is not None:
            self.wet.release()
            seen = self.canvas.camera.photo.toSize()
            self.session.decisions.record(label, partial(_edit, self.view.file, seen, edit))

    def paint(self, painter: QPainter) -> None:
        if self.rendered is not None:
            target = self.canvas.camera.transform.mapRect(self.rendered.part)
            painter.drawImage(target, self.rendered.image)

    def _paint_names(self, painter: QPainter, rendered: Rendered) -> None:
        """Small ones, which keep off small things. They go into the image once."""
        ratio, part = self.canvas.devicePixelRatioF(), rendered.part
        size = QSizeF(rendered.image.size()) / ratio
        painter.scale(ratio, ratio)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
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
            if not any(map(box.intersects, taken)):
                taken.append(box)
                colour = self.colour(word) if is_own else BACKGROUND
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(colour)
                painter.drawRoundedRect(box, 3, 3)
                painter.setPen(text_on(colour))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def _start_over(self) -> None:
        self._rendering.drop()
        self.rendered = None
        self.wet.clear()

    def _follow_saving(self) -> None:
        """An edit that changed nothing, or failed, brings no new view."""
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
        dried, colour = 0 if is_behind else self.wet.released, session.folder.colour

        def work(_: object) -> Rendered:
            shown = view if by_segment else view.joined
            colours = [colour(each.word) if each.word else None for each in shown.segments]
            return render(shown, colours, part, size, all_edges=by_segment)

        self._rendering.run_next(work, partial(self._take, dried))

    def _take(self, dried: int, rendered: Rendered) -> None:
        if self._named and rendered.names:
            with QPainter(rendered.image) as painter:
                self._paint_names(painter, rendered)
        self.rendered = rendered
        self.wet.dry(dried)
        self.canvas.update()
        self.rendered_again.emit()


def _edit(file: str, seen: QSize, edit: Callable[["Editing"], Change], library: Library) -> Change:
    # Slow to import, and so kept off the window's thread.
    from patchword_core.outlines.editing.edits import Editing

    editing = Editing(library, file)
    if editing.shape != (seen.height(), seen.width()):
        raise PatchwordError(f"{file} has changed since it was opened. Open it again, and redraw.")
    return edit(editing)
