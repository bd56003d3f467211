"""The lists of the side panels: flat, or with rows that fold."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QModelIndex, QPoint, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QListView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QToolTip,
    QWidget,
)

from patchword.gui.theme import icon, tone
from patchword.gui.widgets.painting import paint_line, paint_row_background
from patchword.gui.widgets.table import Index
from patchword.gui.widgets.text import tooltip

Row = TypeVar("Row")
_INDENT = 8
_LEVEL_INDENT, _ICON = 12, 22


class RowList(QListView, Generic[Row]):
    """A list whose rows a subclass paints and describes.

    `chosen` follows a click, Enter or the space bar.
    """

    chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self._descriptions = QStringListModel(self)
        self.setModel(self._descriptions)
        self.setItemDelegate(_RowDelegate(self))
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        # A click leaves the keyboard with the photos.
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(self._choose)

    @property
    def row_height(self) -> int:
        return self.fontMetrics().height() + 12

    @property
    def cursor_row(self) -> Row | None:
        position = self.currentIndex().row()
        return self.rows[position] if position >= 0 else None

    def describe(self, row: Row) -> str:
        """The row as text, for screen readers and the tooltip."""
        raise NotImplementedError

    def paint_row(self, painter: QPainter, area: QRect, row: Row) -> None:
        raise NotImplementedError

    def is_marked(self, row: Row) -> bool:
        return row is self.cursor_row

    def set_rows(self, rows: Sequence[Row]) -> None:
        """Replace the rows, keeping the scroll position."""
        self.rows = rows
        descriptions = [self.describe(row) for row in rows]
        if descriptions != self._descriptions.stringList():
            self._descriptions.setStringList(descriptions)
        self.viewport().update()

    def put_cursor(self, position: int) -> None:
        self.setCurrentIndex(self._descriptions.index(position))

    def move_cursor(self, step: int) -> None:
        self.put_cursor(min(max(self.currentIndex().row() + step, 0), len(self.rows) - 1))

    def row_area(self, position: int) -> QRect:
        return self.visualRect(self._descriptions.index(position)).adjusted(_INDENT, 0, -_INDENT, 0)

    def hint_at(self, point: QPoint) -> str:
        return self.indexAt(point).data() or ""

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self.hint_at(event.pos())), self)
            return True
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.chosen.emit(self.rows[index.row()])


class _RowDelegate(QStyledItemDelegate, Generic[Row]):
    def __init__(self, view: RowList[Row]) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._view.row_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self._view.rows[index.row()]
        if option.state & QStyle.StateFlag.State_HasFocus:
            option.state |= QStyle.StateFlag.State_MouseOver
        painter.save()
        paint_row_background(painter, option, self._view.is_marked(row))
        self._view.paint_row(painter, option.rect.adjusted(_INDENT, 0, -_INDENT, 0), row)
        painter.restore()


def paint_icon(painter: QPainter, area: QRect, icon_name: str) -> None:
    icon(icon_name).paint(painter, QRect(area.left() - 1, area.top(), 16, area.height()))


def paint_counted(painter: QPainter, area: QRect, view: QWidget, name: str, count: str) -> None:
    """Paint a name and its count, leaving room for an icon on the left."""
    taken = painter.fontMetrics().horizontalAdvance(count) + 6
    paint_line(painter, area.adjusted(_ICON, 0, -taken, 0), name, view.palette().text().color())
    paint_line(painter, area, count, tone("muted"), right=True)


class FoldingList(RowList[Row]):
    """A tree as a list. A click on a parent's arrow, or Right and Left, opens and closes it."""

    def level(self, row: Row) -> int:
        raise NotImplementedError

    def is_open(self, row: Row) -> bool | None:
        """Whether the row is expanded, or None if it has nothing below it."""
        raise NotImplementedError

    def set_open(self, row: Row, *, is_open: bool) -> None:
        raise NotImplementedError

    def paint_branch(self, painter: QPainter, area: QRect, row: Row) -> None:
        """Paint the row, except for a parent's arrow."""
        raise NotImplementedError

    def paint_row(self, painter: QPainter, area: QRect, row: Row) -> None:
        area = area.adjusted(_LEVEL_INDENT * self.level(row), 0, 0, 0)
        if (is_open := self.is_open(row)) is not None:
            paint_icon(painter, area, "expanded" if is_open else "next")
        self.paint_branch(painter, area, row)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        point = event.position().toPoint()
        if (position := self.indexAt(point).row()) >= 0:
            row = self.rows[position]
            arrow_end = self.row_area(position).left() + _LEVEL_INDENT * self.level(row) + _ICON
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
