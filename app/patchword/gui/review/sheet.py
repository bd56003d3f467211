"""Many words' suggestions on one sheet, where a click crosses out a wrong one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QRect, QSize, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from patchword.gui.state.folder import MOST_OF_A_RARE_WORD
from patchword.gui.state.session import Session
from patchword.gui.theme import tone
from patchword.gui.theme.chips import paint_chip
from patchword.gui.theme.palettes import ON_SURROUND, SURROUND, surround_palette
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.painting import faded
from patchword.gui.widgets.table import Index
from patchword_core.library import FilesByWord
from patchword_core.phrasing import counted

_NARROWEST_TILE, _GAP = 170, 4


class Suggestion(NamedTuple):
    word: str
    file: str


def open_review_rare(session: Session, window: QWidget) -> None:
    if library := session.folder.library:
        scope, done, rare = session.folder.scope, {*session.folder.gone_through}, FilesByWord()

        def find() -> FilesByWord:
            found = library.rare_suggestions(MOST_OF_A_RARE_WORD, scope)
            rare.update((word, files) for word, files in found.items() if word not in done)
            return rare

        dialog = SheetDialog(session, "The rare words", find, window)
        dialog.accepted.connect(partial(session.folder.note_gone_through, rare))
        dialog.open()


class SheetDialog(Dialog):
    """Decides only the suggestions that have been in view. Any others then take their place."""

    def __init__(
        self, session: Session, title: str, find: Callable[[], FilesByWord], parent: QWidget
    ) -> None:
        how = "Scroll through them, and click each photo that does not show the word under it."
        super().__init__(title, how, parent)
        self._decisions = session.decisions
        self.sheet = Sheet(session)
        self.body.addWidget(self.sheet)
        self.main = self.add_main_button("Accept", self._decide)
        self.sheet.changed.connect(self.update_controls)
        self.sheet.setFocus()
        self.resize(parent.window().size())
        self.job.run(lambda _: find(), self._offer)

    def update_controls(self) -> None:
        sheet = self.sheet
        right, left = len(sheet.seen - sheet.wrong), len(sheet.suggestions) - len(sheet.seen)
        self.main.setEnabled(bool(sheet.seen))
        self.main.setText(
            f"Accept {right:,}"
            + f", reject {len(sheet.wrong):,}" * bool(sheet.wrong)
            + f", and show the other {left:,}" * bool(left)
        )

    def _offer(self, words: FilesByWord) -> None:
        self.sheet.offer([Suggestion(word, file) for word in words for file in words[word]])
        if not words:
            self.accept()

    def _decide(self) -> None:
        sheet = self.sheet
        accepted: FilesByWord = {}
        rejected: FilesByWord = {}
        for one in sorted(sheet.seen):
            (rejected if one in sheet.wrong else accepted).setdefault(one.word, []).append(one.file)
        right, wrong = len(sheet.seen - sheet.wrong), len(sheet.wrong)
        label = f"Accept {counted(right, 'suggestion')}" + f" and reject {wrong:,}" * bool(wrong)
        self._decisions.record(label, lambda library: library.decide_words(accepted, rejected))
        sheet.offer([one for one in sheet.suggestions if one not in sheet.seen])
        if not sheet.suggestions:
            self.accept()


class Sheet(QListView):
    """A tile for each of the `suggestions`. The `seen` ones have had their picture in view."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.suggestions: list[Suggestion] = []
        self.seen: set[Suggestion] = set()
        self.wrong: set[Suggestion] = set()
        self._lacking: list[str] = []
        self._texts = QStringListModel(self)
        self.setModel(self._texts)
        self.setItemDelegate(_TileDelegate(self))
        self.setAccessibleName("The suggestions. Space crosses one out")
        self.setPalette(surround_palette())
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.clicked.connect(self._toggle)
        # All that is in view is painted, since that is how it comes to be seen.
        self.verticalScrollBar().valueChanged.connect(self._repaint)
        session.thumbnails.arrived.connect(self._repaint)

    @property
    def _line_height(self) -> int:
        return self.fontMetrics().height() + 2 * _GAP

    def tile_size(self) -> QSize:
        room = self.viewport().width() - 1
        width = room // max(room // _NARROWEST_TILE, 1)
        return QSize(width, width * 3 // 4 + self._line_height)

    def offer(self, suggestions: list[Suggestion]) -> None:
        self.suggestions, self.seen, self.wrong = suggestions, set(), set()
        self._texts.setStringList([f"{word}: {file}" for word, file in suggestions])
        self.scrollToTop()
        self.changed.emit()

    def paint_tile(self, painter: QPainter, option: QStyleOptionViewItem, row: int) -> None:
        folder, one = self._session.folder, self.suggestions[row]
        area = option.rect.adjusted(_GAP, _GAP, -_GAP, -_GAP)
        frame = area.adjusted(0, 0, 0, -self._line_height)
        line = area.adjusted(0, frame.height(), 0, 0)
        if (image := self._session.thumbnails.image(one.file)).isNull():
            self._lacking.append(one.file)
        else:
            picture = QRect(frame)
            picture.setSize(image.size().scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio))
            picture.moveBottom(frame.bottom())
            painter.drawImage(picture, image)
            if self.viewport().rect().contains(area):
                self.seen.add(one)
            if one in self.wrong:
                painter.fillRect(picture, faded(SURROUND, 0.6))
                cross = QRect(0, 0, 40, 40)
                cross.moveCenter(picture.center())
                painter.setPen(QPen(ON_SURROUND, 4))
                painter.drawLine(cross.topLeft(), cross.bottomRight())
                painter.drawLine(cross.topRight(), cross.bottomLeft())
        name, colour = folder.short(one.word), folder.colour(one.word)
        font = painter.font()
        font.setStrikeOut(one in self.wrong)
        painter.setFont(font)
        paint_chip(painter, line, name, colour, ON_SURROUND, accepted=False)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(tone("accent"), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(area.adjusted(-2, -2, 2, 2))

    def paintEvent(self, event: QPaintEvent) -> None:
        seen, self._lacking = len(self.seen), []
        super().paintEvent(event)
        if self._lacking:
            self._session.thumbnails.want_too(self._lacking)
        if len(self.seen) != seen:
            QTimer.singleShot(0, self, self.changed.emit)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._toggle(self.currentIndex())
        elif not (event.isAutoRepeat() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Take it as a second click, which takes the cross back."""
        self.mousePressEvent(event)

    def _repaint(self) -> None:
        self.viewport().update()

    def _toggle(self, index: Index) -> None:
        if index.isValid():
            self.seen.add(one := self.suggestions[index.row()])
            self.wrong ^= {one}
            self._repaint()
            self.changed.emit()


class _TileDelegate(QStyledItemDelegate):
    def __init__(self, sheet: Sheet) -> None:
        super().__init__(sheet)
        self._sheet = sheet

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._sheet.tile_size()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self._sheet.paint_tile(painter, option, index.row())
        painter.restore()
