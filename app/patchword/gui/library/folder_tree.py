"""The open folder's subfolders, with their counts."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.library.folding_list import FoldingList, paint_counted, paint_sign
from patchword.gui.state.session import Session
from patchword.gui.widgets import Label
from patchword_core.library.search.browsing import subfolder_counts
from patchword_core.phrasing import counted

_MOST_ROWS = 5


@dataclass(frozen=True)
class FolderRow:
    path: str
    photos: int
    has_subfolders: bool


class FolderTree(FoldingList[FolderRow]):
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
            self.set_open(self.rows[0], is_open=True)

    def describe(self, row: FolderRow) -> str:
        return f"{row.path}: {counted(row.photos, 'photo')}"

    def is_marked(self, row: FolderRow) -> bool:
        return row.path == self._listing.filter.subfolder

    def level(self, row: FolderRow) -> int:
        return row.path.count("/")

    def is_open(self, row: FolderRow) -> bool | None:
        return row.path in self._open if row.has_subfolders else None

    def set_open(self, row: FolderRow, *, is_open: bool) -> None:
        if is_open:
            self._open.add(row.path)
        else:
            self._open -= {path for path in self._open if f"{path}/".startswith(f"{row.path}/")}
        self._list()

    def paint_branch(self, painter: QPainter, area: QRect, row: FolderRow) -> None:
        if not row.has_subfolders:
            paint_sign(painter, area, "open")
        paint_counted(painter, area, self, row.path.rpartition("/")[2], f"{row.photos:,}")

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
