"""The project's line icons, drawn in the colour of the text around them."""

from functools import cache
from importlib.resources import files

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer

_APP_ICON_SIZES = (16, 24, 32, 48, 64, 128, 256)
_SWATCH = '<svg viewBox="0 0 16 16"><circle cx="8" cy="8" r="5.5" fill="{}"/></svg>'


class _PaletteEngine(QIconEngine):
    """An icon that reads the palette at each paint, so it follows a switch to light or dark."""

    def __init__(self, drawing: str) -> None:
        super().__init__()
        self._drawing = drawing

    def clone(self) -> QIconEngine:
        return _PaletteEngine(self._drawing)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        groups, roles = QPalette.ColorGroup, QPalette.ColorRole
        colour = QGuiApplication.palette().color(
            groups.Disabled if mode == QIcon.Mode.Disabled else groups.Active,
            roles.HighlightedText if mode == QIcon.Mode.Selected else roles.WindowText,
        )
        drawing = self._drawing.replace("currentColor", colour.name())
        return QPixmap(_render(drawing, min(size.width(), size.height())))

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        side = min(rect.width(), rect.height())
        square = QRect(0, 0, side, side)
        square.moveCenter(rect.center())
        pixels = square.size() * painter.device().devicePixelRatioF()
        painter.drawPixmap(square, self.pixmap(pixels, mode, state))


@cache
def icon(name: str) -> QIcon:
    return QIcon(_PaletteEngine(_drawing(name)))


def app_icon() -> QIcon:
    return _fixed_icon(_drawing("patchword"), _APP_ICON_SIZES)


def swatch(colour: QColor) -> QIcon:
    """A dot that stands for a word in lists and menus."""
    return _fixed_icon(_SWATCH.format(colour.name()), (16, 32, 48))


@cache
def _fixed_icon(drawing: str, sides: tuple[int, ...]) -> QIcon:
    result = QIcon()
    for side in sides:
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
            result.addPixmap(_render(drawing, side), mode)
    return result


def _drawing(name: str) -> str:
    return (files("patchword_resources") / "icons" / f"{name}.svg").read_text(encoding="utf-8")


@cache
def _render(drawing: str, side: int) -> QPixmap:
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.encode()).render(painter, QRectF(pixmap.rect()))
    return pixmap
