"""The label tree on screen: pan, zoom, hover and click."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from patchword.gui.tree.drawing import Drawing, Placement
from patchword.gui.tree.painting import Highlight, paint
from patchword.gui.widgets.text import tooltip
from patchword_core.arrays import Bools
from patchword_core.phrasing import counted
from patchword_core.vocabulary.spelling import word_key

ZOOM_STEP = 1.3
_MOST_ZOOM = 4.0
_MOST_FITTED_ZOOM = 1.7
_MARGIN = 10
_PAN_KEYS: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(60, 0),
    Qt.Key.Key_Right: QPointF(-60, 0),
    Qt.Key.Key_Up: QPointF(0, 60),
    Qt.Key.Key_Down: QPointF(0, -60),
}
_ZOOM_KEYS: dict[int, float] = {
    Qt.Key.Key_Plus: ZOOM_STEP,
    Qt.Key.Key_Equal: ZOOM_STEP,
    Qt.Key.Key_Minus: 1 / ZOOM_STEP,
}
# One word, or the two ends of a link.
Hit = tuple[int, ...]
_DOT_SLACK = 2.0
_LINK_SLACK = 4.0


class TreeCanvas(QWidget):
    """A view of the tree, which shows all of it at any size until the user moves it."""

    word_clicked = Signal(str)
    pair_clicked = Signal(str, str)

    def __init__(self, drawing: Drawing) -> None:
        super().__init__()
        self.drawing = drawing
        self._keys = [word_key(word) for word in drawing.lexicon.words]
        self._lit = self._found = np.zeros(len(self._keys), dtype=bool)
        self.placement: Placement = drawing.placed(1.0)
        self._origin = QPointF()
        self._fitted_zoom = 1.0
        self._moved = False
        self._hovered: Hit | None = None
        self._pressed_at: QPointF | None = None
        self._dragging = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Label tree")

    def set_lit(self, words: Iterable[str]) -> None:
        lit = set(map(word_key, words))
        self._lit = np.array([key in lit for key in self._keys])
        self._show(self.placement.zoom)

    def search(self, text: str) -> list[str]:
        """Pick out the words that contain `text` and go to the best. Returns them, best first."""
        wanted, keys, lexicon = word_key(text), self._keys, self.drawing.lexicon
        self._found = np.array([bool(wanted) and wanted in key for key in keys])
        ranked = sorted(
            np.flatnonzero(self._found).tolist(),
            key=lambda i: (keys[i] != wanted, not keys[i].startswith(wanted), -lexicon.counts[i]),
        )
        if not ranked:
            self.fit()
            return []
        self._show(self.placement.zoom)
        best = ranked[0]
        if not (self.placement.named[best] and self._inner().contains(self._name_on_screen(best))):
            self._moved = True
            self._show(max(self.placement.zoom, 1.0))
            self._origin = self._inner().center() - self.placement.name_rect(best).center()
        return [lexicon.words[index] for index in ranked]

    def fit(self) -> None:
        self._moved = False
        room, spread = self._inner(), np.ptp(self.drawing.layout.centres, axis=0) + 1
        available = np.maximum([room.width(), room.height()], 60.0)
        zoom = min(_MOST_FITTED_ZOOM, *(available / spread))
        # Names do not shrink in step with the zoom, so their overhang is found by trying.
        for _ in range(5):
            placement = self.drawing.placed(float(zoom))
            bounds = placement.bounds()
            excess = np.array([bounds.width(), bounds.height()]) - available
            if (excess <= 1).all():
                break
            zoom = max(zoom / 2, zoom - (excess / spread).max())
        self._fitted_zoom = placement.zoom
        self._origin = room.center() - bounds.center()
        self._show(placement.zoom)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        about = self._inner().center() if about is None else about
        before = self.placement.zoom
        if before * factor <= self._fitted_zoom * 1.001:
            self.fit()
            return
        self._moved = True
        self._show(min(before * factor, _MOST_ZOOM))
        self._origin = about - (about - self._origin) * (self.placement.zoom / before)

    def highlight(self) -> Highlight:
        links = self.drawing.links
        focus: Bools = self._found.copy()
        strong = np.asarray(self._lit[links].all(axis=1))
        if (hit := self._hovered) is not None:
            touching = np.isin(links, hit).sum(axis=1) == len(hit)
            focus[links[touching]] = focus[list(hit)] = True
            strong = touching if len(hit) == 2 else strong
        return Highlight(self._lit | self._found, focus, strong)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.translate(self._origin)
            visible = QRectF(self.rect()).translated(-self._origin)
            paint(painter, self.drawing, self.placement, self.highlight(), self.palette(), visible)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self._moved:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if turned := event.angleDelta().y():
            self.zoom_by(ZOOM_STEP ** (turned / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            self._hover(pick(self.drawing, self.placement, event.position() - self._origin))
            return
        moved = event.position() - self._pressed_at
        if self._dragging or moved.manhattanLength() >= QApplication.startDragDistance():
            self._pressed_at, self._dragging = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self._pan(moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = None
        if self._dragging:
            self.unsetCursor()
        elif event.button() == Qt.MouseButton.LeftButton:
            hit = pick(self.drawing, self.placement, event.position() - self._origin) or ()
            words = [self.drawing.lexicon.words[index] for index in hit]
            if words:
                (self.word_clicked if len(words) == 1 else self.pair_clicked).emit(*words)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def event(self, event: QEvent) -> bool:
        # The window's own shortcuts use the arrows too; here they move the tree.
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and event.key() in (*_PAN_KEYS, *_ZOOM_KEYS, Qt.Key.Key_0)
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in _PAN_KEYS:
            self._pan(_PAN_KEYS[key])
        elif key in _ZOOM_KEYS:
            self.zoom_by(_ZOOM_KEYS[key])
        elif key == Qt.Key.Key_0:
            self.fit()
        else:
            super().keyPressEvent(event)

    def _inner(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)

    def _name_on_screen(self, word: int) -> QRectF:
        return self.placement.name_rect(word).translated(self._origin)

    def _show(self, zoom: float) -> None:
        within = None if self._moved else QRectF(self.rect()).translated(-self._origin)
        self.placement = self.drawing.placed(zoom, self._lit | self._found, within)
        self.update()

    def _pan(self, by: QPointF) -> None:
        """Move the tree, keeping some of it in view."""
        tree, room, wanted = self.placement.bounds(), self._inner(), self._origin + by
        self._origin = QPointF(
            np.clip(wanted.x(), 60 - tree.right(), room.right() - 60 - tree.left()),
            np.clip(wanted.y(), 60 - tree.bottom(), room.bottom() - 60 - tree.top()),
        )
        self._moved = True
        self.update()

    def _hover(self, hit: Hit | None) -> None:
        if hit == self._hovered:
            return
        self._hovered = hit
        self.setCursor(Qt.CursorShape.PointingHandCursor if hit else Qt.CursorShape.ArrowCursor)
        lexicon = self.drawing.lexicon
        match hit:
            case (word,):
                examples = counted(int(lexicon.counts[word]), "training photo")
                text = f"{lexicon.words[word]} · {examples}\nClick to show its photos"
            case (first, second):
                pair = f"{lexicon.words[first]} + {lexicon.words[second]}"
                text = f"{pair}\nClick to show the photos with both"
            case _:
                text = ""
        self.setToolTip(tooltip(text))
        self.update()


def pick(drawing: Drawing, placement: Placement, position: QPointF) -> Hit | None:
    """The word or link under a point. Names lie over dots, and dots over links."""
    point = np.array([position.x(), position.y()])
    in_name = ((point >= placement.corners) & (point <= placement.corners + placement.sizes)).all(
        axis=1
    )
    if in_name.any():
        return (int(in_name.argmax()),)
    from_dots = np.linalg.norm(placement.centres - point, axis=1)
    in_dot = from_dots <= placement.radii + _DOT_SLACK
    if in_dot.any():
        return (int(np.where(in_dot, from_dots, np.inf).argmin()),)
    starts = placement.centres[drawing.links[:, 0]]
    spans = placement.centres[drawing.links[:, 1]] - starts
    along = np.clip(((point - starts) * spans).sum(axis=1) / (spans**2).sum(axis=1), 0, 1)
    from_links = np.linalg.norm(starts + along[:, None] * spans - point, axis=1)
    from_links -= drawing.widths * placement.text_scale / 2
    if from_links.min(initial=np.inf) <= _LINK_SLACK:
        return tuple(drawing.links[from_links.argmin()].tolist())
    return None
