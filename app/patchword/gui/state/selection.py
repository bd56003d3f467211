"""The rows of the grid and the film strip, and which of them are selected."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QObject, QStringListModel, Qt

from patchword.gui.widgets.table import Index
from patchword_core.arrays import Bools

_SPOKEN = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class TileModel(QStringListModel):
    """A row for each file.

    Qt counts the rows itself, so that laying out 100,000 never calls into Python. It holds no
    copy of the names, which only screen readers ask for.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._files: Sequence[str] = ()

    def set_files(self, files: Sequence[str]) -> None:
        had, has = len(self._files), len(files)
        if has < had:
            self.removeRows(has, had - has)
        self._files = files
        if has > had:
            # Anywhere else, Qt moves the new rows along once for each of them.
            self.insertRows(0, has - had)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        return self._files[index.row()] if role in _SPOKEN and index.isValid() else None


class Selection(QItemSelectionModel):
    """`spans` are the runs of selected rows."""

    def __init__(self, model: TileModel, parent: QObject) -> None:
        super().__init__(model, parent)
        self.spans: list[range] = []
        self.selectionChanged.connect(self._read_spans)

    def reset(self) -> None:
        super().reset()
        self.spans = []

    def select_rows(self, chosen: Bools) -> None:
        """In place of the selected ones, unless there are none."""
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False))
        selection, model = QItemSelection(), self.model()
        for start, stop in edges.reshape(-1, 2).tolist():
            selection.select(model.index(start, 0), model.index(stop - 1, 0))
        if len(edges):
            self.select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _read_spans(self) -> None:
        selection = self.selection()
        spans = map(selection.at, range(selection.count()))
        self.spans = [range(span.top(), span.bottom() + 1) for span in spans]
