"""The folder's words as a tree, with their counts."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter

from patchword.gui.library.word_menu import WordMenu
from patchword.gui.state.session import Session
from patchword.gui.theme import icon, tone
from patchword.gui.widgets.painting import paint_dot, paint_line
from patchword.gui.widgets.rows import RowList
from patchword_core.library import Branch, quote
from patchword_core.phrasing import counted
from patchword_core.vocabulary.hierarchy import leaf, lineage
from patchword_core.vocabulary.spelling import word_key

_INDENT, _SIGN = 12, 22


class WordTree(RowList[Branch]):
    """In the order of the alphabet, so that reviewing moves no row.

    A click on a parent's arrow, or Right and Left, opens and closes it. While reviewing word by
    word, the counts are the suggestions that still wait.
    """

    def __init__(self, session: Session) -> None:
        super().__init__("Words")
        self._session = session
        self._typed = ""
        self._closed: set[str] = set()
        # A word stays in its place when its last photo loses it.
        self._listed: set[str] = set()
        session.folder.switched.connect(self._start_over)

    @property
    def has_words(self) -> bool:
        return bool(self._branches())

    def list_words(self, typed: str) -> None:
        """Those that hold the text, each below its parents."""
        self._typed, branches = word_key(typed), self._branches()
        self._listed = {row.word for row in branches}
        if self._typed:
            found = (row.word for row in branches if self.matches(row))
            wanted = {word_key(above) for word in found for above in lineage(word)}
            self.set_rows([row for row in branches if word_key(row.word) in wanted])
        else:
            self.set_rows([row for row in branches if not self._is_folded_away(row)])

    def matches(self, row: Branch) -> bool:
        return self._typed in word_key(row.word)

    def describe(self, row: Branch) -> str:
        return (
            f"{row.word}: {counted(row.photos, 'photo')}, "
            f"{row.accepted:,} accepted and {row.suggested:,} suggested"
        ) + ". It is never suggested" * row.never_suggested

    def is_marked(self, row: Branch) -> bool:
        wanted = self._session.listing.filter
        if wanted.word is not None:
            return row.word == wanted.word
        return f" {word_key(quote(row.word))} " in f" {word_key(wanted.query)} "

    def paint_row(self, painter: QPainter, area: QRect, row: Branch) -> None:
        area = area.adjusted(_INDENT * row.depth, 0, 0, 0)
        if row.is_parent:
            is_closed = word_key(row.word) in self._closed and not self._typed
            arrow = QRect(area.left() - 1, area.top(), 16, area.height())
            icon("next" if is_closed else "expanded").paint(painter, arrow)
        else:
            dot = QRect(area.left() + 2, area.top(), 10, area.height())
            paint_dot(painter, dot, self._session.folder.colour(row.word))
        waiting = f"{row.suggested:,}" if row.suggested else "✓"
        count = f"{row.photos:,}" if self._session.listing.filter.word is None else waiting
        paint_line(painter, area, count, tone("muted"), right=True)
        name = area.adjusted(_SIGN, 0, -painter.fontMetrics().horizontalAdvance(count) - 6, 0)
        font = painter.font()
        font.setItalic(row.never_suggested)
        painter.setFont(font)
        paint_line(painter, name, leaf(row.word), self.palette().text().color())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        position = (self.currentIndex() if by_key else self.indexAt(event.pos())).row()
        row = self.rows[position] if position >= 0 else None
        WordMenu(self._session, row, self).popup(event.globalPos())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if event.button() != Qt.MouseButton.LeftButton:
            return
        position = self.indexAt(point).row()
        row = self.rows[position] if position >= 0 else None
        left = self.row_area(position).left()
        if row and row.is_parent and point.x() < left + _INDENT * row.depth + _SIGN:
            self._set_open(row, is_open=word_key(row.word) in self._closed)
        else:
            super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and (row := self.cursor_row):
            self._set_open(row, is_open=event.key() == Qt.Key.Key_Right)
        else:
            super().keyPressEvent(event)

    def _branches(self) -> Sequence[Branch]:
        tree = self._session.folder.overview.tree
        kept = (
            row for row in tree if row.photos or row.never_suggested or row.word in self._listed
        )
        wanted = {word_key(above) for row in kept for above in lineage(row.word)}
        return [row for row in tree if word_key(row.word) in wanted]

    def _is_folded_away(self, row: Branch) -> bool:
        return bool(self._closed) and not self._closed.isdisjoint(
            map(word_key, lineage(row.word)[:-1])
        )

    def _set_open(self, row: Branch, *, is_open: bool) -> None:
        (self._closed.discard if is_open else self._closed.add)(word_key(row.word))
        self.list_words(self._typed)
        self.put_cursor(self.rows.index(row))

    def _start_over(self) -> None:
        self._closed, self._listed = set(), set()
