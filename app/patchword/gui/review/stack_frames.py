"""Every frame of the current stack, so that none is decided unseen."""

from PySide6.QtCore import QModelIndex, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QListView

from patchword.gui.library.cells import PhotoCell
from patchword.gui.library.grid import visible_rows
from patchword.gui.library.thumbnails import ThumbnailStore
from patchword.gui.state.session import Session

_MOST_COLUMNS = 6


class StackFrames(QListView):
    """A contact sheet whose frames shrink until they all fit. `chosen` carries a clicked one."""

    chosen = Signal(str)

    def __init__(self, session: Session, thumbnails: ThumbnailStore) -> None:
        super().__init__()
        self.files: tuple[str, ...] = ()
        self._thumbnails = thumbnails
        self._names = QStringListModel(self)
        self._cell = PhotoCell(session, thumbnails, self, lambda: self.files)
        self.setModel(self._names)
        self.setItemDelegate(self._cell)
        self.setAccessibleName("The stack's frames")
        self.setToolTip("Click a frame to open the stack there")
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(self._choose)
        thumbnails.arrived.connect(self._repaint)
        self.hide()

    def show_frames(self, files: tuple[str, ...]) -> None:
        if files != self.files:
            self.files = files
            self._names.setStringList(files)
            self._fit()
        self.setVisible(bool(files))

    def paintEvent(self, event: QPaintEvent) -> None:
        self._thumbnails.want_too([self.files[row] for row in visible_rows(self)])
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 4
        for columns in range(2, _MOST_COLUMNS + 1):
            size = QSize(room // columns, room // columns * 4 // 5)
            if -(-len(self.files) // columns) * size.height() <= self.height():
                break
        self._cell.size = size
        self.setGridSize(size)

    def _repaint(self, file: str) -> None:
        if file in self.files:
            self.viewport().update()

    def _choose(self, index: QModelIndex) -> None:
        self.chosen.emit(self.files[index.row()])
