"""One of the user's photos under the grid of patches that a detail gives it."""

from pathlib import Path

from PySide6.QtCore import QLineF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.widgets import Label
from patchword.gui.widgets.images import to_image
from patchword_core.extraction.detail import patch_shape
from patchword_core.folder.thumbnails import display_image
from patchword_core.options import Detail

_PREVIEW_SIDE = 1600
# A finer grid than this, in pixels of the screen, is shown magnified.
_SMALLEST_CELL = 7


def _read(path: Path) -> tuple[QImage, int, int]:
    loaded = display_image(path, _PREVIEW_SIDE)
    return to_image(loaded.pixels), loaded.width, loaded.height


class _Grid(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image, self.shape = QImage(), (1, 1)
        self.setMinimumSize(250, 190)
        self.setAccessibleName("One of your photos, divided into patches")

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        size = QSizeF(self.image.size()).scaled(
            QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio
        )
        rows, columns = self.shape
        zoom = max(1, _SMALLEST_CELL * columns / size.width())
        whole = QRectF(0, 0, size.width() * zoom, size.height() * zoom)
        with QPainter(self) as painter:
            painter.setClipRect(QRectF(0, 0, size.width(), size.height()))
            painter.translate(
                (size.width() - whole.width()) / 2, (size.height() - whole.height()) / 2
            )
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(whole, self.image)
            painter.setPen(QPen(QColor(255, 255, 255, 110), 0))
            for y in (whole.height() * each / rows for each in range(1, rows)):
                painter.drawLine(QLineF(0, y, whole.width(), y))
            for x in (whole.width() * each / columns for each in range(1, columns)):
                painter.drawLine(QLineF(x, 0, x, whole.height()))


class PatchPreview(QWidget):
    def __init__(self, photo: Path) -> None:
        super().__init__()
        self._grid, self._caption = _Grid(), Label(role="muted", wrap=True)
        self._detail: Detail = "normal"
        self._size: tuple[int, int] | None = None
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self._grid)
        column.addWidget(self._caption)
        column.addStretch(1)
        self._reading = Job(self)
        self._reading.failed.connect(self._caption.say)
        self._reading.run(lambda _: _read(photo), self._take)

    def show_detail(self, detail: Detail) -> None:
        self._detail = detail
        if self._size is None:
            return
        width, height = self._size
        rows, columns = self._grid.shape = patch_shape(detail, height, width)
        self._grid.update()
        self._caption.say(
            f"This photo has {rows * columns:,} patches, each {round(width / columns):,} pixels "
            "wide. A thing smaller than a patch is easily missed."
        )

    def _take(self, read: tuple[QImage, int, int]) -> None:
        self._grid.image, self._size = read[0], read[1:]
        self._grid.setFixedHeight(min(300, self._grid.width() * read[2] // read[1]))
        self.show_detail(self._detail)
