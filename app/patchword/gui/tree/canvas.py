"""The label tree on screen: scroll, zoom, hover and click."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsScene, QGraphicsView, QToolTip

from patchword.gui.tree.drawing import Choice, Drawing
from patchword.gui.widgets.text import tooltip

ZOOM_STEP = 1.25
_LEAST_ZOOM, _MOST_ZOOM = 0.3, 3.0
# A tree that does not fit at a readable size is shown at full size, and scrolls.
_LEAST_FITTED, _MOST_FITTED = 0.75, 1.3


class TreeCanvas(QGraphicsView):
    """A view of a drawing. Its scene has no items, which would be slow to make for many words."""

    clicked = Signal(object)

    def __init__(self, drawing: Drawing, hint: Callable[[Choice], str]) -> None:
        super().__init__()
        self.drawing, self._hint = drawing, hint
        self.chosen: Choice = ()
        self._hovered: Choice = ()
        self._pressed_at = QPoint()
        self._is_zoomed = False
        self.setScene(QGraphicsScene(drawing.page, self))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setResizeAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setMouseTracking(True)
        self.setAccessibleName("Label tree")

    def mark(self, choice: Choice, *, centre: bool = False) -> None:
        self.chosen = choice
        if centre:
            self.centerOn(self.drawing.box(choice[0]).center())
        self.viewport().update()

    def fit(self) -> None:
        room, page = self.maximumViewportSize(), self.drawing.page
        zoom = min((room.width() - 4) / page.width(), (room.height() - 4) / page.height())
        self._zoom_to(min(zoom, _MOST_FITTED) if zoom >= _LEAST_FITTED else 1.0)
        self._is_zoomed = False

    def zoom_by(self, factor: float) -> None:
        self._zoom_to(min(max(self.transform().m11() * factor, _LEAST_ZOOM), _MOST_ZOOM))
        self._is_zoomed = True

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        self.drawing.paint(painter, QRectF(rect), self.palette(), (self.chosen, self._hovered))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._is_zoomed:
            self.fit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            choice = self._at(event.pos())
            QToolTip.showText(
                event.globalPos(), tooltip(self._hint(choice) if choice else ""), self
            )
            return True
        if event.type() == QEvent.Type.Leave:
            self._hover(())
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if not event.buttons():
            self._hover(self._at(event.position().toPoint()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        is_drag = (point - self._pressed_at).manhattanLength() >= QApplication.startDragDistance()
        if event.button() == Qt.MouseButton.LeftButton and not is_drag and self._at(point):
            self.clicked.emit(self._at(point))

    def _at(self, point: QPoint) -> Choice:
        return self.drawing.at(self.mapToScene(point))

    def _hover(self, choice: Choice) -> None:
        if choice != self._hovered:
            self._hovered, cursors = choice, Qt.CursorShape
            self.viewport().setCursor(
                cursors.PointingHandCursor if choice else cursors.OpenHandCursor
            )
            self.viewport().update()

    def _zoom_to(self, zoom: float) -> None:
        self.setTransform(QTransform.fromScale(zoom, zoom))
