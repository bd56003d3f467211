"""The open folder's subfolders, with their counts."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.state.session import Session
from patchword.gui.theme import icon, tone
from patchword.gui.widgets import Label
from patchword.gui.widgets.painting import paint_line
from patchword.gui.widgets.rows import RowList
from patchword_core.library.browsing import subfolder_counts
from patchword_core.phrasing import counted

_INDENT, _ARROW = 12, 22
_MOST_ROWS = 5


@dataclass(frozen=True)
class FolderRow:
    path: str
    photos: int
    has_subfolders: bool

    @property
    def indent(self) -> int:
        return _INDENT * self.path.count("/")


class FolderTree(RowList[FolderRow]):
    """A click on a folder's arrow, or Right and Left, opens and closes it."""

    def __init__(self, session: Session) -> None:
        super().__init__("Folders")
        self._listing = session.listing
        self._counts: dict[str, int] = {}
        self._open: set[str] = set()

    def set_counts(self, counts: dict[str, int]) -> None:
        self._counts, self._open = counts, set()
        self._list()
        # The height stays as folders open, so that the words below do not move.
        self.setFixedHeight(self.row_height * min(len(counts), _MOST_ROWS))
        if sum("/" not in path for path in counts) == 1:
            self._set_open(self.rows[0], is_open=True)

    def describe(self, row: FolderRow) -> str:
        return f"{row.path}: {counted(row.photos, 'photo')}"

    def is_marked(self, row: FolderRow) -> bool:
        return row.path == self._listing.filter.subfolder

    def paint_row(self, painter: QPainter, area: QRect, row: FolderRow) -> None:
        area = area.adjusted(row.indent, 0, 0, 0)
        sign = "expanded" if row.path in self._open else "next" if row.has_subfolders else "open"
        icon(sign).paint(painter, QRect(area.left() - 1, area.top(), 16, area.height()))
        count = f"{row.photos:,}"
        name = area.adjusted(_ARROW, 0, -painter.fontMetrics().horizontalAdvance(count) - 6, 0)
        paint_line(painter, name, row.path.rpartition("/")[2], self.palette().text().color())
        paint_line(painter, area, count, tone("muted"), right=True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if (position := self.indexAt(point).row()) >= 0:
            row = self.rows[position]
            if (
                row.has_subfolders
                and point.x() < self.row_area(position).left() + row.indent + _ARROW
            ):
                self._set_open(row, is_open=row.path not in self._open)
                return
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and (row := self.cursor_row):
            self._set_open(row, is_open=event.key() == Qt.Key.Key_Right)
        else:
            super().keyPressEvent(event)

    def _set_open(self, row: FolderRow, *, is_open: bool) -> None:
        self._open -= {path for path in self._open if f"{path}/".startswith(f"{row.path}/")}
        if is_open and row.has_subfolders:
            self._open.add(row.path)
        self._list()
        self.put_cursor(self.rows.index(row))

    def _list(self) -> None:
        parents = {path.rpartition("/")[0] for path in self._counts}
        self.set_rows(
            [
                FolderRow(path, photos, path in parents)
                for path, photos in self._counts.items()
                if "/" not in path or path.rpartition("/")[0] in self._open
            ]
        )


class FolderPanel(QWidget):
    """The tree under its heading, where there are subfolders. `filtered` follows a click."""

    filtered = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._counting = Job(self)
        self.tree = FolderTree(session)
        heading = Label("Folders", role="heading")
        heading.setContentsMargins(8, 0, 0, 0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 6)
        layout.addWidget(heading)
        layout.addWidget(self.tree)
        self.tree.chosen.connect(self._choose)
        session.folder.switched.connect(self._count)
        session.listing.filter_changed.connect(self.tree.viewport().update)
        self.hide()

    def _count(self) -> None:
        files = self._session.folder.library.files if self._session.folder.library else ()
        self._counting.run(lambda _: subfolder_counts(files), self._show)

    def _show(self, counts: dict[str, int]) -> None:
        self.tree.set_counts(counts)
        self.setVisible(bool(counts))

    def _choose(self, row: FolderRow) -> None:
        """A second click goes back to the whole folder."""
        now = self._session.listing.filter
        self.filtered.emit(replace(now, subfolder="" if row.path == now.subfolder else row.path))
