"""Zoom and pan."""

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QTransform

_MARGIN = 12.0
_MOST_MAGNIFIED = 16.0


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
        """From pixels of the full-size photo to the widget."""
        frame = self.frame
        scale = frame.width() / self.photo.width()
        return QTransform(scale, 0, 0, scale, frame.left(), frame.top())

    def to_photo(self, position: QPointF) -> QPointF:
        frame = self.frame
        offset = position - frame.topLeft()
        return QPointF(offset.x() / frame.width(), offset.y() / frame.height())

    def zoom_by(self, factor: float, about: QPointF) -> None:
        """The part of the photo under `about` stays there."""
        held = self.to_photo(about)
        deepest = max(4.0, _MOST_MAGNIFIED * self.zoom / self.scale)
        self.zoom = min(max(self.zoom * factor, 1.0), deepest)
        self.pan_by(about - self.transform.map(held))

    def pan_by(self, shift: QPointF) -> None:
        self.centre = self.to_photo(QRectF(QPointF(), self.view).center() - shift)


def _start(view: float, photo: float, centre: float) -> float:
    if photo <= view:
        return (view - photo) / 2
    return min(0.0, max(view - photo, view / 2 - centre * photo))
