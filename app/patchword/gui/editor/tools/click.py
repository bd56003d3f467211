"""Outlining the object under a click, or in a box."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QMouseEvent, QPainter, QPainterPath, QPen, QPolygonF
from PySide6.QtWidgets import QApplication

from patchword.gui.editor.layer import EditLayer
from patchword.gui.editor.palette import WordPalette
from patchword.gui.editor.tools.tool import DRAFT_FILL, Tool, has_shift, trace
from patchword.gui.jobs.job import Job
from patchword.gui.theme import tone
from patchword_core.outlines.editing.encoded_views import EncodedViews
from patchword_core.outlines.editing.prompts import Box, Click, Prompt
from patchword_core.outlines.geometry.outline import Area, fitted, word_or_background

if TYPE_CHECKING:
    from patchword_core.outlines.editing.clicks import EncodedView, Offer

_AT_REST_MS = 350
_RANKING_SIDE = 256


@dataclass(frozen=True)
class _Answer:
    offer: "Offer"
    path: QPainterPath
    coarse: Area


@dataclass(frozen=True)
class _Question:
    """Prompts on the `box` of a photo, or on all of it. Any thread may work out the outline."""

    views: EncodedViews
    path: Path
    box: Box | None
    prompts: tuple[Prompt, ...]
    earlier: "Offer | None"

    def offer(self) -> "Offer":
        return self.views.get(self.path, self.box).outline(self.prompts, self.earlier)

    def answer(self, _: object) -> _Answer:
        offer, path = self.offer(), QPainterPath()
        for ring in offer.rings():
            path.addPolygon(QPolygonF([QPointF(x, y) for x, y in ring.tolist()]))
        return _Answer(offer, path, offer.area(fitted(offer.view.shape, _RANKING_SIDE)))


class ClickTool(Tool):
    """Outlines with SAM. Clicks are kept while it is encoding, or not yet `available`."""

    hint = (
        "Click an object, or drag a box around it. Further clicks add to it, and right clicks "
        "take away. Enter or a number names it. Zoom in on small things."
    )
    buttons = Qt.MouseButton.LeftButton | Qt.MouseButton.RightButton

    def __init__(self, layer: EditLayer, words: WordPalette) -> None:
        super().__init__(layer, words)
        self.available = False
        self.answer: _Answer | None = None
        self._views = EncodedViews(layer.session.stores.places)
        self._question: _Question | None = None
        self._drag: QRectF | None = None
        # A slip of the hand makes a box of a click, so what a box replaces can be had back.
        self._replaced: tuple[Prompt, ...] = ()
        self._in_use = False
        self._answering, self._encoding = Job(self), Job(self)
        self._at_rest = QTimer(self, singleShot=True, interval=_AT_REST_MS)
        self._at_rest.timeout.connect(self._encode_ahead)
        self._answering.failed.connect(self._give_up)
        layer.canvas.moved.connect(self._at_rest.start)
        layer.session.folder.switched.connect(self._forget_views)

    @property
    def has_draft(self) -> bool:
        return self._question is not None

    @property
    def is_waiting(self) -> bool:
        """Whether a click is waiting for the photo to be encoded."""
        asked = self._question
        return asked is not None and not self._views.is_ready(asked.path, asked.box)

    def set_in_use(self, in_use: bool) -> None:
        self._in_use = in_use
        self._encode_ahead()

    def set_available(self, available: bool) -> None:
        self.available = available
        self._ask(self._prompts)
        self._encode_ahead()

    def cursor(self) -> QCursor:
        return QCursor(Qt.CursorShape.BusyCursor if self.is_waiting else Qt.CursorShape.ArrowCursor)

    def press(self, point: QPointF, event: QMouseEvent) -> None:
        self._drag = QRectF(point, point)

    def move(self, point: QPointF, event: QMouseEvent) -> None:
        if self._drag is not None:
            self._drag.setBottomRight(point)
            self._layer.canvas.update()

    def release(self, point: QPointF, event: QMouseEvent) -> None:
        if self._drag is None:
            return
        start, self._drag = self._drag.topLeft(), None
        dragged = QRectF(start, point).normalized()
        box = Box(dragged.left(), dragged.top(), dragged.right(), dragged.bottom())
        box = box.within(self._layer.whole)
        least = QApplication.startDragDistance() / self._layer.canvas.camera.scale
        inside = event.button() == Qt.MouseButton.LeftButton and not has_shift(event)
        if inside and min(box.width, box.height) > 0 and box.width + box.height > least:
            self._replaced = self._prompts
            self._ask((box,))
        elif self._layer.whole.holds(click := Click(start.x(), start.y(), inside)):
            self._ask((*self._prompts, click) if inside or self._prompts else ())
        self._show()

    def paint(self, painter: QPainter) -> None:
        to_screen = self._layer.to_screen
        if self.answer is not None:
            path = to_screen.map(self.answer.path)
            painter.fillPath(path, DRAFT_FILL)
            trace(painter, path)
        boxes = [] if self._drag is None else [self._drag.normalized()]
        for prompt in self._prompts:
            if isinstance(prompt, Box):
                boxes.append(QRectF(prompt.left, prompt.top, prompt.width, prompt.height))
            else:
                _paint_click(painter, to_screen.map(QPointF(prompt.x, prompt.y)), prompt.inside)
        painter.setPen(QPen(QColor("white"), 1, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for box in boxes:
            painter.drawRect(to_screen.mapRect(box))

    def name(self, label: str) -> None:
        if self._question is None or not self.available:
            return
        question, word = self._asking(self._prompts), word_or_background(label)
        if self.answer is not None:
            self._layer.pending.fill(self.answer.path, self._layer.colour(label))
        if self.is_waiting:
            # Keys wait for the save, and for some seconds the window would seem to have hung.
            self._layer.session.said.emit(f"Still looking at the photo. “{label}” is saved next…")
        self._layer.save(
            f"Outline “{label}”", lambda e: e.add_object(word, question.offer().area())
        )
        self.clear()

    def encoder(self) -> "Callable[[Box], EncodedView] | None":
        """What gives a job the closest view that holds a box, or None if SAM is not here."""
        layer, views, path = self._layer, self._views, self._path(0)
        if not self.available or path is None:
            return None
        near = views.box_for(path, layer.whole, layer.visible)
        return lambda box: views.get(path, near if near and near.holds(box) else None)

    def step_back(self) -> None:
        if len(self._prompts) > 1:
            self._ask(self._prompts[:-1])
        else:
            prompts, self._replaced = self._replaced, ()
            self._ask(prompts)

    def clear(self) -> None:
        self._answering.drop()
        self._question = self.answer = self._drag = None
        self._replaced = ()
        self._show()

    @property
    def _prompts(self) -> tuple[Prompt, ...]:
        return self._question.prompts if self._question else ()

    def _ask(self, prompts: tuple[Prompt, ...]) -> None:
        if not prompts or self._layer.view is None:
            self.clear()
            return
        is_first = self._question is None
        self._question = self._asking(prompts)
        if self.available:
            self._answering.run_next(self._question.answer, self._take)
        if is_first and self.is_waiting:
            self._words.rank(self._spot(prompts[0]))
        self._show()

    def _asking(self, prompts: tuple[Prompt, ...]) -> _Question:
        """The question for these prompts, in their first crop unless another fits better."""
        layer, offer = self._layer, self.answer.offer if self.answer else None
        path = self._path(0)
        assert path is not None
        in_view = self._views.box_for(path, layer.whole, layer.visible)
        if self._question is not None and prompts == self._prompts:
            in_view = self._question.box
        needed = [*prompts, *([offer.bounds] if offer and offer.bounds and prompts[1:] else [])]
        boxes = [in_view, self._question.box if self._question else None]
        box = next((each for each in boxes if each is None or all(map(each.holds, needed))), None)
        return _Question(self._views, path, box, prompts, offer)

    def _take(self, answer: _Answer) -> None:
        self.answer = answer
        self._words.rank(answer.coarse)
        self._show()

    def _give_up(self, message: str) -> None:
        self.clear()
        self._layer.session.failed.emit("Could not outline the object", message)

    def _spot(self, prompt: Prompt) -> Area:
        """The one pixel in the middle of a prompt."""
        x, y = prompt.centre if isinstance(prompt, Box) else prompt[:2]
        shape = round(self._layer.whole.height), round(self._layer.whole.width)
        corner = min(int(y), shape[0] - 1), min(int(x), shape[1] - 1)
        return Area.of(np.ones((1, 1), bool), shape, corner)

    def _path(self, step: int) -> Path | None:
        """The path of the photo that is `step` places from the current one in the list."""
        library, listing = self._layer.session.folder.library, self._layer.session.listing
        files = listing.files[max(listing.row + step, 0) :][:1] if listing.current else []
        return library.path(files[0]) if library and files else None

    def _encode_ahead(self) -> None:
        """Encode this photo and the next. A failure is reported only when a click meets it."""
        self._encoding.drop()
        layer, path = self._layer, self._path(0)
        if self._in_use and self.available and path and layer.view:
            box = self._views.box_for(path, layer.whole, layer.visible)
            for photo, part in ((path, box), (self._path(1), None)):
                if photo and not self._views.is_ready(photo, part):
                    self._encoding.add(partial(_encode, self._views, photo, part))

    def _forget_views(self) -> None:
        self._views = EncodedViews(self._layer.session.stores.places)


def _encode(views: EncodedViews, path: Path, box: Box | None, _: object) -> None:
    views.get(path, box)


def _paint_click(painter: QPainter, at: QPointF, inside: bool) -> None:
    painter.setPen(QPen(QColor("white"), 1.5))
    painter.setBrush(tone("good" if inside else "bad"))
    painter.drawEllipse(at, 6, 6)
    for arm in (QPointF(3, 0), QPointF(0, 3))[: 1 + inside]:
        painter.drawLine(at - arm, at + arm)
