"""A few photos side by side, apart from the listing."""

from PySide6.QtCore import QSize, QStringListModel, Qt
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QListView

from patchword.gui.library.cells import PhotoCell
from patchword.gui.library.grid import visible_rows
from patchword.gui.state.session import Session
from patchword.gui.theme.palettes import surround_palette


class PhotoSheet(QListView):
    """Some `files`, shrunk until they all fit or there are `most_columns` of them."""

    def __init__(self, session: Session, name: str, most_columns: int) -> None:
        super().__init__()
        self.files: tuple[str, ...] = ()
        self._thumbnails, self._most_columns = session.thumbnails, most_columns
        self._names = QStringListModel(self)
        self._cell = PhotoCell(session, self, lambda: self.files)
        self.setModel(self._names)
        self.setItemDelegate(self._cell)
        self.setAccessibleName(name)
        self.setPalette(surround_palette())
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        session.thumbnails.arrived.connect(self._repaint)
        session.bursts.changed.connect(self.viewport().update)
        session.burst_pictures.brightened.connect(self.viewport().update)

    def show_files(self, files: tuple[str, ...]) -> None:
        if files != self.files:
            self.files = files
            self._names.setStringList(files)
            self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._thumbnails.want_too([self.files[row] for row in visible_rows(self)])
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        may_scroll = self.verticalScrollBarPolicy() != Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        room = self.width() - may_scroll * (self.verticalScrollBar().sizeHint().width() + 2) - 2
        for columns in range(1, self._most_columns + 1):
            width = room // columns
            if -(-len(self.files) // columns) * (width * 3 // 4) <= self.height():
                break
        self._cell.size = QSize(width, width * 3 // 4)
        self.setGridSize(self._cell.size)

    def _repaint(self, file: str) -> None:
        if file in self.files:
            self.viewport().update()
