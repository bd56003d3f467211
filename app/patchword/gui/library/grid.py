"""The listed photos as a grid, and as a film strip."""

from bisect import bisect_left

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import (
    QHelpEvent,
    QHideEvent,
    QMouseEvent,
    QPaintEvent,
    QRegion,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QListView, QToolTip

from patchword.gui.library.cells import CellWords, PhotoCell, WordsCell
from patchword.gui.state.session import Session
from patchword.gui.state.settings import settings
from patchword.gui.theme.palettes import surround_palette
from patchword.gui.widgets.text import tooltip

_CELL_WIDTHS = (116, 142, 176, 230, 320)
_USUAL_SIZE = 2
# A wheel's notch, in Qt's eighths of a degree.
_NOTCH = 120


def visible_rows(view: QListView) -> range:
    model, area = view.model(), view.viewport().rect()
    rows = range(model.rowCount())

    def side(row: int) -> int:
        cell = view.visualRect(model.index(row, 0))
        if cell.intersects(area):
            return 0
        return -1 if cell.bottom() < 0 or cell.right() < 0 else 1

    return range(bisect_left(rows, 0, key=side), bisect_left(rows, 1, key=side))


class _PhotoList(QListView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._listing, self._thumbnails = session.listing, session.thumbnails
        self._in_view: dict[str, int] = {}
        self.setModel(session.listing.model)
        self.setPalette(surround_palette())
        self.setSelectionModel(session.listing.selection)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setUniformItemSizes(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        session.thumbnails.arrived.connect(self._repaint_photo)
        session.listing.listed.connect(self.viewport().update)
        session.burst_pictures.brightened.connect(self.viewport().update)

    def paintEvent(self, event: QPaintEvent) -> None:
        files, rows = self._listing.files, visible_rows(self)
        self._in_view = {files[row]: row for row in rows}
        ahead = files[rows.stop : rows.stop + len(rows)]
        self._want([*self._in_view, *ahead])
        super().paintEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.scrollTo(self.currentIndex())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            row = self.indexAt(event.pos()).row()
            hint = self.hint(self._listing.files[row]) if row >= 0 else ""
            QToolTip.showText(event.globalPos(), tooltip(hint), self)
            return True
        return super().viewportEvent(event)

    def hint(self, file: str) -> str:
        return "\n".join(filter(None, (file, self._thumbnails.problem(file))))

    def keyboardSearch(self, search: str) -> None:
        """Do nothing: letters are shortcuts here, and not the start of a file's name."""

    def _want(self, files: list[str]) -> None:
        self._thumbnails.want(files)

    def _repaint_photo(self, file: str) -> None:
        if file in self._in_view:
            self.update(self.model().index(self._in_view[file], 0))


class PhotoGrid(_PhotoList):
    """The listed photos as cells that stretch to fill each row."""

    opened = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.words = CellWords(session.folder, self)
        self._cell = WordsCell(session, self.words, self)
        self._bursts, self._pictures = session.bursts, session.burst_pictures
        self._size, self._turned = _USUAL_SIZE, 0
        self._scrolled = (session.listing.filter, 0)
        self.setItemDelegate(self._cell)
        self.setAccessibleName("Photos")
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setSelectionRectVisible(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.doubleClicked.connect(self.opened)
        self.words.arrived.connect(self.viewport().update)
        self._bursts.changed.connect(self.viewport().update)
        self._pictures.arrived.connect(self._repaint_photo)
        session.folder.switched.connect(self._forget_words)
        session.listing.listed.connect(self._follow_listing)
        session.listing.about_to_relist.connect(self._note_place)
        session.listing.relisted.connect(self._return_to_place)
        stored = settings().value("layout/thumbnails", _USUAL_SIZE, int)
        self._set_size(stored if isinstance(stored, int) else _USUAL_SIZE)

    def zoom(self, step: int) -> None:
        """Make the cells larger or smaller. A step of 0 returns to the usual size."""
        before = self.gridSize()
        self._set_size(self._size + step if step else _USUAL_SIZE)
        # In a narrow grid, neighbouring sizes give the same number of columns.
        while step and self.gridSize() == before and 0 < self._size < len(_CELL_WIDTHS) - 1:
            self._set_size(self._size + step)
        settings().setValue("layout/thumbnails", self._size)
        self.scrollTo(self.currentIndex())

    def select_in_view(self) -> bool:
        """Select the tiles that are at least two thirds in view. False if there are none."""
        self.executeDelayedItemsLayout()
        model, view = self.model(), self.viewport().rect()
        seen = [
            index
            for index in (model.index(row, 0) for row in visible_rows(self))
            if 3 * (self.visualRect(index) & view).height() >= 2 * self.gridSize().height()
        ]
        if seen:
            replace = QItemSelectionModel.SelectionFlag.ClearAndSelect
            self.selectionModel().select(QItemSelection(seen[0], seen[-1]), replace)
        return bool(seen)

    def hint(self, file: str) -> str:
        lines = [super().hint(file)]
        if stack := self._listing.shown.stacks.get(file):
            lines.append(f"A stack of {len(stack):,}, decided as one. S opens it.")
        if file in self.words.finished:
            lines.append("Finished: outlined all over.")
        for state in ("accepted", "suggested"):
            if words := [word.word for word in self.words.words(file) if word.state == state]:
                lines.append(f"{state.capitalize()}: {', '.join(words)}")
        return "\n".join(lines)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_size(self._size)
        super().resizeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        index = self.indexAt(point)
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            file = self._listing.files[index.row()]
            if self._cell.stack_badge(self.visualRect(index), file).contains(point):
                self._listing.go_to(index.row())
                self._listing.toggle_stack()
                return
        super().mousePressEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._forget_words()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier and event.angleDelta().y():
            # A trackpad sends a notch's worth in many small events.
            self._turned += event.angleDelta().y()
            if abs(self._turned) >= _NOTCH:
                self.zoom(1 if self._turned > 0 else -1)
                self._turned = 0
        else:
            super().wheelEvent(event)

    def visualRegionForSelection(self, selection: QItemSelection) -> QRegion:
        # Qt would work out the place of every selected cell, in view or not.
        if any(selection.at(span).height() > 1 for span in range(selection.count())):
            return QRegion(self.viewport().rect())
        return super().visualRegionForSelection(selection)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self.verticalScrollBar().setSingleStep(self.gridSize().height() // 4)

    def _want(self, files: list[str]) -> None:
        super()._want(files)
        self.words.want(files)
        self._bursts.want(files)
        self._pictures.want(files)

    def _follow_listing(self) -> None:
        """Set the selection mode. On a page of candidates, each click toggles a photo."""
        modes, picking = QListView.SelectionMode, self._listing.shown.filter.paged
        self.setSelectionMode(modes.MultiSelection if picking else modes.ExtendedSelection)

    def _forget_words(self) -> None:
        for reader in (self.words, self._bursts, self._pictures):
            reader.want([])

    def _set_size(self, size: int) -> None:
        self._size = min(max(size, 0), len(_CELL_WIDTHS) - 1)
        room = max(self.viewport().width() - 2, _CELL_WIDTHS[0])
        columns = max(1, round(room / _CELL_WIDTHS[self._size]))
        self._cell.set_width(room // columns, self.font())
        rows = max(1, self.viewport().height() // self._cell.size.height())
        self._listing.set_page_size(columns * rows)
        if self.gridSize() != self._cell.size:
            self.setGridSize(self._cell.size)

    def _note_place(self) -> None:
        self._scrolled = (self._listing.shown.filter, self.verticalScrollBar().value())

    def _return_to_place(self) -> None:
        """Restore the scroll position, so that new results do not move what is in view."""
        earlier, place = self._scrolled
        if earlier == self._listing.shown.filter and self.isVisible():
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setValue(place)


class FilmStrip(_PhotoList):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        cell = PhotoCell(session, self)
        self.setItemDelegate(cell)
        self.setAccessibleName("Film strip")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFixedHeight(cell.size.height())
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        session.listing.current_changed.connect(self._centre)

    def showEvent(self, event: QShowEvent) -> None:
        self._centre()

    def wheelEvent(self, event: QWheelEvent) -> None:
        bar, turn = self.horizontalScrollBar(), event.angleDelta()
        bar.setValue(bar.value() - turn.x() - turn.y())

    def _centre(self) -> None:
        if self.isVisible():
            self.scrollTo(self.currentIndex(), QListView.ScrollHint.PositionAtCenter)
