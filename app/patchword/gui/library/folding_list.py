"""What the sidebar's lists share: a sign, a name and a count, in rows that fold."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from patchword.gui.theme import icon, tone
from patchword.gui.widgets.painting import paint_line
from patchword.gui.widgets.rows import Row, RowList

_INDENT, _SIGN = 12, 22


def paint_sign(painter: QPainter, area: QRect, sign: str) -> None:
    icon(sign).paint(painter, QRect(area.left() - 1, area.top(), 16, area.height()))


def paint_counted(painter: QPainter, area: QRect, view: QWidget, name: str, count: str) -> None:
    """After the room for a sign."""
    taken = painter.fontMetrics().horizontalAdvance(count) + 6
    paint_line(painter, area.adjusted(_SIGN, 0, -taken, 0), name, view.palette().text().color())
    paint_line(painter, area, count, tone("muted"), right=True)


class FoldingList(RowList[Row]):
    """A tree as a list. A click on a parent's arrow, or Right and Left, opens and closes it."""

    def level(self, row: Row) -> int:
        raise NotImplementedError

    def is_open(self, row: Row) -> bool | None:
        """None for a row with nothing below it."""
        raise NotImplementedError

    def set_open(self, row: Row, *, is_open: bool) -> None:
        raise NotImplementedError

    def paint_branch(self, painter: QPainter, area: QRect, row: Row) -> None:
        """All but a parent's arrow."""
        raise NotImplementedError

    def paint_row(self, painter: QPainter, area: QRect, row: Row) -> None:
        area = area.adjusted(_INDENT * self.level(row), 0, 0, 0)
        if (is_open := self.is_open(row)) is not None:
            paint_sign(painter, area, "expanded" if is_open else "next")
        self.paint_branch(painter, area, row)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position().toPoint()
        if (position := self.indexAt(point).row()) >= 0:
            row = self.rows[position]
            arrow_end = self.row_area(position).left() + _INDENT * self.level(row) + _SIGN
            if (is_open := self.is_open(row)) is not None and point.x() < arrow_end:
                self._fold(row, is_open=not is_open)
                return
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)
        elif (row := self.cursor_row) and self.is_open(row) is not None:
            self._fold(row, is_open=event.key() == Qt.Key.Key_Right)

    def _fold(self, row: Row, *, is_open: bool) -> None:
        self.set_open(row, is_open=is_open)
        self.put_cursor(self.rows.index(row))
