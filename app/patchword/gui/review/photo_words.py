"""The current photo's words, each with its buttons to accept and reject."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from typing import Literal

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QCursor, QIcon, QMouseEvent, QPainter
from PySide6.QtWidgets import QMenu

from patchword.gui.review.decisions import Verdict
from patchword.gui.review.scores import score_text
from patchword.gui.state.session import Session
from patchword.gui.theme import icon, tone
from patchword.gui.theme.chips import paint_chip
from patchword.gui.widgets.painting import faded, paint_line
from patchword.gui.widgets.rows import RowList
from patchword.gui.widgets.text import menu_text
from patchword_core.library import Branch, PhotoView

Standing = Literal["accepted", "in_caption", "suggested", "possible", "rejected"]
_NEAR_MISSES, _NEAR_ENOUGH = 3, 0.08
_BUTTON = 24
# Dark enough for a white sign, in the light theme and the dark one.
_PRESSED = {"accept": QColor("#23874a"), "reject": QColor("#c7392f")}
_MOST_ROWS_ABOVE_A_REGION = 6
_NOTES = {"accepted": "accepted", "in_caption": "in caption", "rejected": "rejected"}
_HINTS = {"accept": "Accept (Enter)", "reject": "Reject (Delete)", "clear": "Take back (U)"}


@dataclass(frozen=True)
class WordRow:
    word: str
    standing: Standing
    score: float = 0.0
    threshold: float | None = None
    reason: str = ""

    def verdict_of(self, button: Verdict) -> Verdict:
        """The verdict that a press of this button gives. A second press takes a decision back."""
        pressed = {"accept": "accepted", "reject": "rejected"}[button]
        return "clear" if self.standing == pressed else button


def word_rows(view: PhotoView, earlier: Sequence[WordRow], tree: Sequence[Branch]) -> list[WordRow]:
    """The photo's words as rows, in their earlier order so that none jumps under the pointer.

    At first, subjects come before events, places and the rest.
    """
    later = {branch.word for branch in tree if branch.kind not in (None, "subject")}
    rows = [
        WordRow(
            w.word,
            "accepted" if w.decided else "in_caption" if w.in_caption else w.state,
            w.score,
            reason=w.reason,
        )
        for w in sorted(view.words, key=lambda w: w.word in later)
    ]
    rows += [WordRow(word, "rejected") for word in view.rejected]
    listed = {row.word for row in rows}
    places = {row.word: place for place, row in enumerate(earlier)}
    others = [word for word in view.scores if word not in listed]
    kept = [word for word in others if word in places]
    near = [word for word in others if view.scores[word] >= _NEAR_ENOUGH and word not in places]
    near = nlargest(_NEAR_MISSES - len(kept), near, key=view.scores.__getitem__)
    rows += [WordRow(word, "possible", view.scores[word]) for word in (*kept, *near)]
    rows = [replace(row, threshold=view.threshold(row.word)) for row in rows]
    return sorted(rows, key=lambda row: places.get(row.word, len(places)))


class PhotoWordList(RowList[WordRow]):
    """The photo's words. A decision goes to `files`: the photo, its stack or the selection."""

    def __init__(self, session: Session, files: Callable[[], Sequence[str]]) -> None:
        super().__init__("This photo's words")
        self._session, self._files = session, files
        self._file: str | None = None
        self._model: str | None = None
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        session.photo.changed.connect(self._follow_photo)
        session.photo.focus_changed.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        most = None if self._session.photo.segment is None else _MOST_ROWS_ABOVE_A_REGION
        return QSize(0, self.row_height * len(self.rows[:most]))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.row_height * min(len(self.rows), 3))

    def describe(self, row: WordRow) -> str:
        if row.standing in _NOTES:
            return f"{row.word}: {_NOTES[row.standing]}"
        if row.reason:
            return f"{row.word}: suggested, {row.reason} as photos that have it"
        text = f"{row.word}: {row.standing}, {score_text(row.score)}"
        if row.threshold is None:
            return f"{text}. It is suggested once a few more photos have it"
        return f"{text}. It is suggested from {score_text(row.threshold)}"

    def point_at(self, word: str | None) -> None:
        words = [row.word for row in self.rows]
        self.put_cursor(words.index(word) if word in words else -1)

    def point_at_next_suggestion(self) -> None:
        """Move the cursor to the next suggested word, if one is left."""
        start = self.currentIndex().row() + 1
        for position in (*range(start, len(self.rows)), *range(start)):
            if self.rows[position].standing == "suggested":
                self.put_cursor(position)
                return

    def hint_at(self, point: QPoint) -> str:
        pressed = self._button_at(point)
        return _HINTS[pressed[1]] if pressed else super().hint_at(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed = self._button_at(event.position().toPoint())
        if pressed and self._file and event.button() == Qt.MouseButton.LeftButton:
            word, verdict = pressed
            self._session.decisions.decide(verdict, self._files(), [word])
        else:
            super().mouseReleaseEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (position := self.indexAt(event.pos()).row()) >= 0:
            word, menu = self.rows[position].word, QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            title = f"Find more photos for “{menu_text(self._session.folder.short(word))}”"
            menu.addAction(title, lambda: self._session.more_wanted.emit(word))
            menu.popup(event.globalPos())

    def paint_row(self, painter: QPainter, area: QRect, row: WordRow) -> None:
        name, colour = self._session.folder.short(row.word), self._session.folder.colour(row.word)
        accepted = row.standing in ("accepted", "in_caption")
        # Only what awaits a decision has its buttons on show, until the pointer comes.
        pointer = self.viewport().mapFromGlobal(QCursor.pos())
        is_pointed_at = self.underMouse() and area.top() <= pointer.y() <= area.bottom()
        if row.standing == "suggested" or is_pointed_at or self.is_marked(row):
            buttons = _button_areas(area)
            self._paint_button(painter, buttons["accept"], "accept", accepted)
            self._paint_button(painter, buttons["reject"], "reject", row.standing == "rejected")
            area = area.adjusted(0, 0, -2 * _BUTTON - 2, 0)
        note = _NOTES.get(row.standing) or row.reason or score_text(row.score)
        paint_line(painter, area, note, tone("muted"), right=True)
        area = area.adjusted(0, 0, -painter.fontMetrics().horizontalAdvance(note) - 8, 0)
        if accepted or row.standing == "suggested":
            paint_chip(
                painter, area, name, colour, self.palette().text().color(), accepted=accepted
            )
        else:
            font = painter.font()
            font.setStrikeOut(row.standing == "rejected")
            painter.setFont(font)
            paint_line(painter, area.adjusted(6, 0, 0, 0), name, tone("muted"))

    def _paint_button(self, painter: QPainter, area: QRect, name: str, pressed: bool) -> None:
        face = QRect(0, 0, 20, 20)
        face.moveCenter(area.center())
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_PRESSED[name] if pressed else faded(tone("faint"), 0.6))
        painter.drawRoundedRect(face, 5, 5)
        mode = QIcon.Mode.Selected if pressed else QIcon.Mode.Normal
        icon(name).paint(painter, face.adjusted(3, 3, -3, -3), mode=mode)

    def _button_at(self, point: QPoint) -> tuple[str, Verdict] | None:
        if (position := self.indexAt(point).row()) >= 0:
            row = self.rows[position]
            for button, area in _button_areas(self.row_area(position)).items():
                if area.contains(point):
                    return row.word, row.verdict_of(button)
        return None

    def _follow_photo(self) -> None:
        view, cursor = self._session.photo.view, self.cursor_row
        lexicon = self._session.folder.overview.lexicon
        now = view.file if view else None, lexicon.id if lexicon else None
        same_photo = view is not None and now == (self._file, self._model)
        self._file, self._model = now
        tree = self._session.folder.overview.tree
        self.set_rows(word_rows(view, self.rows if same_photo else (), tree) if view else ())
        self.updateGeometry()
        self.point_at(cursor.word if same_photo and cursor else self._session.photo.heat_word)
        if self.cursor_row is None and self._session.photo.segment is None:
            self.point_at_next_suggestion()


def _button_areas(area: QRect) -> dict[Verdict, QRect]:
    reject = QRect(area.right() - _BUTTON + 6, area.top(), _BUTTON, area.height())
    return {"accept": reject.translated(-_BUTTON, 0), "reject": reject}
