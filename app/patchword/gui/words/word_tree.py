"""The folder's words as a tree, with their counts."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QContextMenuEvent, QPainter

from patchword.gui.state.session import Session
from patchword.gui.widgets.painting import paint_dot
from patchword.gui.widgets.rows import FoldingList, paint_counted
from patchword.gui.words.changes import WordMenu
from patchword_core.library import Branch, quote
from patchword_core.phrasing import counted
from patchword_core.vocabulary.hierarchy import leaf
from patchword_core.vocabulary.spelling import word_key


class WordTree(FoldingList[Branch]):
    """The folder's words in alphabetical order, so that reviewing moves no row.

    While reviewing word by word, the counts are the suggestions that still wait. They keep to
    the subfolder, dates and stars on show.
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
        return bool(self._listed)

    def list_words(self, typed: str) -> None:
        """List the words that contain the text, each below its parents."""
        self._typed = word_key(typed)
        branches = _with_parents(
            self._session.folder.overview.tree_here,
            lambda row: bool(row.photos or row.never_suggested or row.word in self._listed),
        )
        self._listed = {row.word for row in branches}
        self.set_rows(
            _with_parents(branches, self.matches) if self._typed else self._unfolded(branches)
        )

    def matches(self, row: Branch) -> bool:
        return self._typed in word_key(row.word)

    def describe(self, row: Branch) -> str:
        kind = f" ({row.kind})" * (row.kind not in (None, "subject"))
        return (
            f"{row.word}{kind}: {counted(row.photos, 'photo')}, "
            f"{row.accepted:,} accepted and {row.suggested:,} suggested"
        ) + ". It is never suggested" * row.never_suggested

    def is_marked(self, row: Branch) -> bool:
        wanted = self._session.listing.filter
        if wanted.word is not None:
            return row.word == wanted.word
        return f" {word_key(quote(row.word))} " in f" {word_key(wanted.query)} "

    def level(self, row: Branch) -> int:
        return row.depth

    def is_open(self, row: Branch) -> bool | None:
        if not row.is_parent:
            return None
        return bool(self._typed) or word_key(row.word) not in self._closed

    def set_open(self, row: Branch, *, is_open: bool) -> None:
        (self._closed.discard if is_open else self._closed.add)(word_key(row.word))
        self.list_words(self._typed)

    def paint_branch(self, painter: QPainter, area: QRect, row: Branch) -> None:
        if not row.is_parent:
            dot = QRect(area.left() + 2, area.top(), 10, area.height())
            paint_dot(painter, dot, self._session.folder.colour(row.word))
        waiting = f"{row.suggested:,}" if row.suggested else "too few" if row.too_few else "✓"
        count = f"{row.photos:,}" if self._session.listing.filter.word is None else waiting
        font = painter.font()
        font.setItalic(row.never_suggested)
        painter.setFont(font)
        paint_counted(painter, area, self, leaf(row.word), count)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard
        position = (self.currentIndex() if by_key else self.indexAt(event.pos())).row()
        word = self.rows[position].word if position >= 0 else None
        # A change concerns the word's photos in the whole folder.
        row = next((one for one in self._session.folder.overview.tree if one.word == word), None)
        WordMenu(self._session, row, self).popup(event.globalPos())

    def _unfolded(self, branches: Sequence[Branch]) -> list[Branch]:
        shown, closed_at = [], None
        for row in branches:
            if closed_at is None or row.depth <= closed_at:
                shown.append(row)
                closed_at = row.depth if self.is_open(row) is False else None
        return shown

    def _start_over(self) -> None:
        self._closed, self._listed = set(), set()


def _with_parents(tree: Sequence[Branch], wanted: Callable[[Branch], bool]) -> list[Branch]:
    """The wanted rows with their ancestors. In `tree`, each parent precedes its children."""
    kept: list[Branch] = []
    for row in reversed(tree):
        if (kept and row.depth < kept[-1].depth) or wanted(row):
            kept.append(row)
    return kept[::-1]
