"""The widget that shows one photo and answers the mouse, and its zoom and pan."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QCursor,
    QFontMetricsF,
    QImage,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from patchword.gui.jobs.priority import ui_priority_until_painted
from patchword.gui.theme.palettes import SURROUND
from patchword.gui.viewer.objects import ObjectShapes
from patchword.gui.viewer.overlay import Overlay
from patchword.gui.widgets.painting import paint_problem
from patchword_core.library import PhotoObject

ZOOM_STEP = 1.25
_WHEEL_NOTCH = 120
_MARGIN = 12.0
_MOST_MAGNIFIED = 16.0


class Canvas(QWidget):
    """One photo with its overlay.

    The photo and its tints are kept as one backdrop, so hover and clicks repaint little.
    """

    segment_clicked = Signal(object)
    object_clicked = Signal(object)
    zoomed = Signal()
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.camera = Camera()
        self.image = QImage()
        self.problem = ""
        self.overlay: Overlay | None = None
        self.selected: int | None = None
        self.hovered: int | None = None
        self.objects: ObjectShapes | None = None
        self._object_names: list[QRectF] = []
        self._selected_object: PhotoObject | None = None
        self._hovered_object: PhotoObject | None = None
        self.layer_has_regions = self._layer_has_names = False
        self._layer: Callable[[QPainter], None] | None = None
        self._resting_cursor = QCursor()
        self._backdrop: QPixmap | None = None
        self._names: dict[int, QRectF] = {}
        self._pressed_at: QPointF | None = None
        self._dragging = False
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Photo")
        self.setMinimumSize(200, 150)

    def show_image(self, image: QImage, full_size: QSize) -> None:
        self.image, self.problem = image, ""
        self.camera.photo = QSizeF(full_size.expandedTo(QSize(1, 1)))
        self._redraw()

    def show_problem(self, reason: str) -> None:
        self.image, self.problem = QImage(), reason
        self._redraw()

    def show_overlay(self, overlay: Overlay | None, selected: int | None) -> None:
        self.selected, self._names = selected, {}
        if overlay != self.overlay:
            if overlay is None or self.overlay is None or overlay.segments != self.overlay.segments:
                self.hovered = None
            self.overlay = overlay
            if not self.layer_has_regions:
                self._backdrop = None
        self.update()

    def show_objects(self, objects: ObjectShapes | None, selected: PhotoObject | None) -> None:
        if objects is not self.objects:
            self.objects, self._hovered_object, self._backdrop = objects, None, None
        self._selected_object = selected if objects and selected in objects.objects else None
        self.update()

    def set_layer(
        self, paint: Callable[[QPainter], None], *, has_regions: bool, has_names: bool
    ) -> None:
        """Set what paints over the photo in every frame, in place of those parts of the overlay."""
        if has_regions != self.layer_has_regions:
            self._backdrop = None
        self._layer, self.layer_has_regions, self._layer_has_names = paint, has_regions, has_names
        self.update()

    def set_resting_cursor(self, cursor: QCursor | None) -> None:
        self._resting_cursor = QCursor() if cursor is None else cursor
        self.setCursor(self._resting_cursor)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        self.camera.zoom_by(factor, QRectF(self.rect()).center() if about is None else about)
        self._redraw()
        self.zoomed.emit()

    def fit(self) -> None:
        self.camera.fit()
        self._redraw()
        self.zoomed.emit()

    def bring_into_view(self, point: QPointF) -> None:
        if not QRectF(self.rect()).contains(self.camera.transform.map(point)):
            self.camera.centre = point
            self._redraw()

    def name_boxes(self) -> dict[int, QRectF]:
        if self.overlay is None:
            return {}
        metrics, view = QFontMetricsF(self.font()), QRectF(self.rect())
        names = self.overlay.place_names(metrics, self.camera.frame, view, self.selected)
        to_photo = self.camera.pixel_transform.inverted()[0]
        if self.objects is None:
            return names
        return {
            segment: box
            for segment, box in names.items()
            if not self.objects.meets(to_photo.mapRect(box))
            and not any(map(box.intersects, self._object_names))
        }

    def segment_at(self, position: QPointF) -> int | None:
        if self.overlay is None:
            return None
        for named, box in self._names.items():
            if box.contains(position):
                return named
        segment = self.overlay.segments.at(self.camera.to_photo(position))
        return segment if segment is not None and self.overlay.styles[segment].shown else None

    def object_at(self, position: QPointF) -> PhotoObject | None:
        in_photo = self.camera.pixel_transform.inverted()[0].map(position)
        return self.objects.at(in_photo) if self.objects else None

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._backdrop is None:
            self._backdrop = self._paint_backdrop()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            if self.problem:
                paint_problem(painter, self.rect(), self.problem, 48)
            if self._layer is not None and not self.image.isNull():
                painter.save()
                self._layer(painter)
                painter.restore()
            if self.image.isNull() or (self.layer_has_regions and self._layer_has_names):
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.overlay is not None:
                self._paint_over_segments(painter, self.overlay)
            for one in dict.fromkeys((self._selected_object, self._hovered_object)):
                if one and self.objects:
                    to_screen = self.camera.pixel_transform
                    self.objects.paint_emphasis(painter, to_screen, QRectF(self.rect()), one)

    def _paint_over_segments(self, painter: QPainter, overlay: Overlay) -> None:
        painter.setClipRect(self.camera.frame)
        for segment, selected in ((self.hovered, False), (self.selected, True)):
            if segment is not None and not (selected and self._selected_object):
                overlay.paint_emphasis(painter, self.camera.transform, segment, selected=selected)
        painter.setClipping(False)
        self._names = self._names or self.name_boxes()
        overlay.paint_names(painter, self.camera.transform, self._names)
        overlay.paint_legend(painter, QRectF(self.rect()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.camera.view = QSizeF(self.size())
        self._redraw()
        self.zoomed.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self._redraw()
        elif event.type() == QEvent.Type.Leave:
            self._hover(None, None)
        elif (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(1 + event.value(), event.position())
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / _WHEEL_NOTCH), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        ui_priority_until_painted()
        self._pressed_at, self._dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None or not event.buttons():
            one = self.object_at(event.position())
            self._hover(None if one else self.segment_at(event.position()), one)
            return
        shift = event.position() - self._pressed_at
        far_enough = shift.manhattanLength() >= QApplication.startDragDistance()
        if self.camera.zoom > 1 and (self._dragging or far_enough):
            self._pressed_at, self._dragging = event.position(), True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.camera.pan_by(shift)
            self._redraw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        ui_priority_until_painted()
        clicked = self._pressed_at is not None and not self._dragging
        self._pressed_at, self._dragging = None, False
        self.setCursor(self._resting_cursor)
        if clicked and event.button() == Qt.MouseButton.LeftButton:
            if one := self.object_at(event.position()):
                self.object_clicked.emit(one)
            else:
                self.segment_clicked.emit(self.segment_at(event.position()))

    def _hover(self, segment: int | None, one: PhotoObject | None) -> None:
        if (segment, one) != (self.hovered, self._hovered_object):
            self.hovered, self._hovered_object = segment, one
            self.update()

    def _redraw(self) -> None:
        self._backdrop, self._names = None, {}
        self.update()
        self.moved.emit()

    def _paint_backdrop(self) -> QPixmap:
        backdrop = QPixmap(self.size() * self.devicePixelRatioF())
        backdrop.setDevicePixelRatio(self.devicePixelRatioF())
        backdrop.fill(SURROUND)
        if self.image.isNull():
            return backdrop
        with QPainter(backdrop) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.camera.frame, self._image_to_draw())
            if self.overlay is not None and not self.layer_has_regions:
                if self.overlay.heat_word:
                    _drain_colour(painter, backdrop, self.camera.frame)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setClipRect(self.camera.frame)
                self.overlay.paint_segments(painter, self.camera.transform)
            if self.objects is not None:
                painter.setClipping(False)
                painter.setFont(self.font())
                to_screen, view = self.camera.pixel_transform, QRectF(self.rect())
                self.objects.paint(painter, to_screen, view)
                self._object_names = self.objects.paint_names(painter, to_screen, view)
        return backdrop

    def _image_to_draw(self) -> QImage:
        """The image, scaled first if much reduced: the painter's four samples would shimmer."""
        width = round(self.camera.frame.width() * self.devicePixelRatioF())
        if self.image.width() < 2 * width:
            return self.image
        return self.image.scaledToWidth(max(width, 1), Qt.TransformationMode.SmoothTransformation)


class Camera:
    """The part of a photo that is in view.

    `zoom` is 1 when the whole photo just fits. `centre` runs from 0 to 1 across the photo.
    """

    def __init__(self) -> None:
        self.view = QSizeF(1, 1)
        self.photo = QSizeF(1, 1)
        self.fit()

    def fit(self) -> None:
        self.zoom = 1.0
        self.centre = QPointF(0.5, 0.5)

    @property
    def scale(self) -> float:
        """Widget pixels for each pixel of the full-size photo."""
        return self.zoom * min(
            max(self.view.width() - 2 * _MARGIN, 1) / self.photo.width(),
            max(self.view.height() - 2 * _MARGIN, 1) / self.photo.height(),
        )

    @property
    def frame(self) -> QRectF:
        """Where the whole photo lies, in the widget's coordinates."""
        size = self.photo * self.scale
        return QRectF(
            _start(self.view.width(), size.width(), self.centre.x()),
            _start(self.view.height(), size.height(), self.centre.y()),
            size.width(),
            size.height(),
        )

    @property
    def transform(self) -> QTransform:
        frame = self.frame
        return QTransform(frame.width(), 0, 0, frame.height(), frame.left(), frame.top())

    @property
    def pixel_transform(self) -> QTransform:
        """The transform from pixels of the full-size photo to the widget."""
        frame = self.frame
        scale = frame.width() / self.photo.width()
        return QTransform(scale, 0, 0, scale, frame.left(), frame.top())

    def to_photo(self, position: QPointF) -> QPointF:
        return self.transform.inverted()[0].map(position)

    def zoom_by(self, factor: float, about: QPointF) -> None:
        """Zoom, keeping the part of the photo under `about` in its place."""
        held = self.to_photo(about)
        deepest = max(4.0, _MOST_MAGNIFIED * self.zoom / self.scale)
        self.zoom = min(max(self.zoom * factor, 1.0), deepest)
        self.pan_by(about - self.transform.map(held))

    def pan_by(self, shift: QPointF) -> None:
        self.centre = self.to_photo(QRectF(QPointF(), self.view).center() - shift)


def _drain_colour(painter: QPainter, backdrop: QPixmap, frame: QRectF) -> None:
    """Turn the photo grey, so that the heat map's colours are those of its legend."""
    painter.setClipRect(frame)
    painter.drawImage(0, 0, backdrop.toImage().convertToFormat(QImage.Format.Format_Grayscale8))


def _start(view: float, photo: float, centre: float) -> float:
    if photo <= view:
        return (view - photo) / 2
    return min(0.0, max(view - photo, view / 2 - centre * photo))
