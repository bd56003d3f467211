"""A sortable table of records."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QIcon
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView

from patchword.gui.widgets.text import tooltip

Row = TypeVar("Row")
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
# Keeps right-aligned text clear of the sort arrow and of the next column.
_INSET = "\N{NO-BREAK SPACE}" * 4


@dataclass(frozen=True)
class Column(Generic[Row]):
    """A table's column. One with a `number` sorts by it. With no `ems` of width, it stretches."""

    title: str
    text: Callable[[Row], str]
    number: Callable[[Row], float] | None = None
    ems: float | None = None
    icon: Callable[[Row], QIcon] | None = None
    colour: Callable[[Row], QColor | None] | None = None
    meaning: str = ""


class RecordModel(QAbstractTableModel, Generic[Row]):
    """Records as rows. `heading` gives each a title, which stays in view as columns scroll."""

    def __init__(
        self, columns: Sequence[Column[Row]], heading: Callable[[Row], str] | None = None
    ) -> None:
        super().__init__()
        self.columns, self.heading = columns, heading
        self.rows: list[Row] = []
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)

    def set_rows(self, rows: Iterable[Row]) -> None:
        self.beginResetModel()
        self.rows = list(rows)
        self.rows = [self.rows[row] for row in self._order()]
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        column, row = self.columns[index.column()], self.rows[index.row()]
        if role in (_Role.DisplayRole, _Role.EditRole):
            return column.text(row)
        if role == _Role.ToolTipRole and column.number is None:
            return tooltip(column.text(row))
        if role == _Role.DecorationRole and column.icon:
            return column.icon(row)
        if role == _Role.ForegroundRole and column.colour:
            return column.colour(row)
        return _alignment(column) if role == _Role.TextAlignmentRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            wanted = role == _Role.DisplayRole
            return self.heading(self.rows[section]) if self.heading and wanted else None
        column = self.columns[section]
        inset = _INSET * bool(column.number)
        answers: dict[int, object] = {
            _Role.DisplayRole: column.title.replace("\n", f"{inset}\n") + inset,
            _Role.ToolTipRole: tooltip(column.meaning),
            _Role.TextAlignmentRole: _alignment(column),
        }
        return answers.get(role)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order)
        self.layoutAboutToBeChanged.emit()
        old_rows = self._order()
        self.rows = [self.rows[row] for row in old_rows]
        moved = {old: new for new, old in enumerate(old_rows)}
        for index in self.persistentIndexList():
            self.changePersistentIndex(index, self.index(moved[index.row()], index.column()))
        self.layoutChanged.emit()

    def _order(self) -> list[int]:
        section, order = self._sorting
        if section < 0:
            return list(range(len(self.rows)))
        column = self.columns[section]
        keys: list[Any] = [
            column.number(row) if column.number else column.text(row).casefold()
            for row in self.rows
        ]
        descending = order == Qt.SortOrder.DescendingOrder
        return sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)


class NumberDelegate(QStyledItemDelegate):
    def displayText(self, value: Any, locale: QLocale | QLocale.Language) -> str:
        return f"{value}{_INSET}"


class RecordTable(QTableView, Generic[Row]):
    picked = Signal()

    def __init__(self, records: RecordModel[Row], largest_first: int = -1) -> None:
        super().__init__()
        self.records = records
        self.setModel(records)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        # The end of a path or of a nested word says most.
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setTabKeyNavigation(False)
        em = self.fontMetrics().height()
        self.verticalHeader().setVisible(records.heading is not None)
        self.verticalHeader().setHighlightSections(False)
        self.verticalHeader().setMaximumWidth(22 * em)
        self.verticalHeader().setDefaultSectionSize(em + 10)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(largest_first, Qt.SortOrder.DescendingOrder)
        self.setSortingEnabled(True)
        for section, column in enumerate(records.columns):
            if column.number:
                self.setItemDelegateForColumn(section, NumberDelegate(self))
            if column.ems is None:
                header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)
            else:
                header.resizeSection(section, round(column.ems * em))
        self.selectionModel().selectionChanged.connect(lambda: self.picked.emit())

    def fit_rows(self, count: int) -> None:
        rows = count * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + rows + 2 * self.frameWidth()
        )

    def selected(self) -> list[Row]:
        rows = sorted({index.row() for index in self.selectedIndexes()})
        return [self.records.rows[row] for row in rows]

    def select(self, wanted: Callable[[Row], bool]) -> None:
        for position, row in enumerate(self.records.rows):
            if wanted(row):
                index = self.records.index(position, 0)
                flags = self.selectionModel().SelectionFlag
                self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)
                return


def _alignment(column: Column[Any]) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if column.number else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter
