"""What the tables of counts and of cover share: a row for each folder, and a column a word."""

from collections.abc import Callable, Mapping, Sequence
from typing import Generic, Literal, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.dialogs.base import Dialog
from patchword.gui.theme import tone
from patchword.gui.widgets.fields import Dropdown, row
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword_core.library.counts import FolderCounts
from patchword_core.library.cover import WHOLE_FOLDER, CoverRow

Row = TypeVar("Row", bound=FolderCounts | CoverRow)
Level = Literal["outermost", "folders", "photos"]
FOLDER_LEVELS: dict[Level, str] = {"outermost": "By folder", "folders": "By every subfolder"}


def _name(row: FolderCounts | CoverRow) -> str:
    return "All" if row.name == WHOLE_FOLDER else row.name


class TotalsDialog(Dialog, Generic[Row]):
    """`shown` limits it to the photos that a search has found."""

    arrived = Signal()
    export_wanted = Signal()

    def __init__(
        self,
        title: str,
        introduction: str,
        levels: Mapping[Level, str],
        shown: Sequence[str] | None,
        parent: QWidget | None,
    ) -> None:
        only = " Only the photos that are listed now are included." * (shown is not None)
        super().__init__(title, introduction + only, parent)
        self.table: RecordTable[Row] | None = None
        self._rows: dict[Level, Sequence[Row]] = {}
        self.level: Dropdown[Level] = Dropdown(levels, "outermost")
        self.level.currentIndexChanged.connect(self._list)
        self._holder = QVBoxLayout()
        self.body.addLayout(row(self.level, None))
        self.body.addLayout(self._holder, 1)
        self.main = self.add_main_button("Export…", self._export)
        self.main.setEnabled(False)
        self.resize(1100, 600)

    def figures(
        self,
        title: str,
        text: Callable[[Row], str],
        number: Callable[[Row], float],
        widest: str = "100.0%",
    ) -> Column[Row]:
        """A column as wide as its title and its `widest` figure, in which zeros recede."""
        metrics = self.fontMetrics()
        width = max(map(metrics.horizontalAdvance, [*title.split("\n"), widest]))
        ems = min(width / metrics.height() + 2.2, 14)
        return Column(
            title, text, number, ems, colour=lambda r: None if number(r) else tone("muted")
        )

    def show_table(
        self, columns: Sequence[Column[Row]], folders: Sequence[Row], photos: Sequence[Row] = ()
    ) -> None:
        outermost = [each for each in folders if "/" not in each.name]
        self._rows = {"outermost": outermost, "folders": folders, "photos": photos}
        self.table = RecordTable(RecordModel(columns, _name))
        self._holder.addWidget(self.table)
        self.main.setEnabled(True)
        self._list()
        self.arrived.emit()

    def _list(self) -> None:
        if self.table is not None:
            self.table.records.set_rows(self._rows[self.level.value()])

    def _export(self) -> None:
        self.accept()
        self.export_wanted.emit()
