"""Lists likely duplicates and doubted captions, and settles each with one click."""

from functools import partial
from operator import methodcaller

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QTabWidget, QWidget

from patchword.gui.review.decisions import Verdict
from patchword.gui.review.scores import score_text
from patchword.gui.state.session import Session
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import Label
from patchword_core.library import Library
from patchword_core.vocabulary.matching import Duplicate
from patchword_core.workflows.tidy import (
    REASONS,
    Doubt,
    call_different,
    find_doubts,
    find_duplicates,
)

_INTRODUCTION = "Nothing changes until you choose, and Edit › Undo takes each change back."
_DOUBT_COLUMNS: list[Column[Doubt]] = [
    Column("Photo", lambda doubt: doubt.file),
    Column("Word", lambda doubt: doubt.word),
    Column("Score", lambda doubt: score_text(doubt.score), lambda doubt: doubt.score, ems=5),
]
_PHOTO_SIZE = QSize(280, 280)


def open_tidy(session: Session, window: QWidget) -> None:
    if library := session.folder.library:
        TidyDialog(session, library, window).open()


class TidyDialog(Dialog):
    def __init__(
        self,
        session: Session,
        library: Library,
        parent: QWidget | None = None,
    ) -> None:
        super().__init__("Tidy up", _INTRODUCTION, parent)
        self._session, self._library = session, library
        self._counts = {count.word: count.photos for count in session.folder.overview.counts}
        columns: list[Column[Duplicate]] = [
            Column("Word", lambda one: self._counted(one.word)),
            Column("May be", lambda one: self._counted(one.better)),
            Column("Why", lambda one: REASONS[one.why]),
        ]
        self.duplicates = RecordTable(RecordModel(columns))
        self.doubts = RecordTable(RecordModel(_DOUBT_COLUMNS))
        self.photo = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.photo.setFixedWidth(_PHOTO_SIZE.width())
        self._thumbnails = session.thumbnails
        self._for_duplicates = (
            button("Merge", partial(self._merge, 1)),
            button("Merge the other way", partial(self._merge, -1)),
            button("They are different", self._keep_apart),
        )
        self._for_doubts = (
            button("The word is wrong", partial(self._decide, "reject"), "reject"),
            button("The word is right", partial(self._decide, "accept"), "accept"),
        )
        self.tabs = QTabWidget()
        self._lay_out()
        for table in (self.duplicates, self.doubts):
            table.picked.connect(self.update_controls)
        session.thumbnails.arrived.connect(self._show_photo)
        self.doubts.picked.connect(self._show_photo)
        self.resize(860, 540)
        self.job.add(lambda _: find_duplicates(library), self._list_duplicates)
        self.job.add(partial(find_doubts, library), self._list_doubts)

    def update_controls(self) -> None:
        for buttons, picked in (
            (self._for_duplicates, bool(self.duplicates.selected())),
            (self._for_doubts, bool(self.doubts.selected())),
        ):
            for each in buttons:
                each.setEnabled(picked)
        self.tabs.setTabText(0, f"Likely duplicates ({len(self.duplicates.records.rows):,})")
        doubted = "…" if self.job.busy else f"{len(self.doubts.records.rows):,}"
        self.tabs.setTabText(1, f"Doubted captions ({doubted})")

    def _lay_out(self) -> None:
        first, second, beside = QWidget(), QWidget(), hbox((self.doubts, 1), self.photo)
        why = "The model usually finds these words, but not in these photos. It may well be wrong."
        vbox(self.duplicates, hbox(*self._for_duplicates, None), on=first)
        vbox(Label(why, role="muted", wrap=True), beside, hbox(*self._for_doubts, None), on=second)
        for page in (first, second):
            self.tabs.addTab(page, "")
        self.body.addWidget(self.tabs)

    def _counted(self, word: str) -> str:
        return f"{word} ({self._counts.get(word, 0):,})"

    def _list_duplicates(self, found: list[Duplicate]) -> None:
        at = max(self.duplicates.currentIndex().row(), 0)
        self.duplicates.records.set_rows(found)
        self.duplicates.selectRow(min(at, len(found) - 1))
        self.update_controls()

    def _list_doubts(self, found: list[Doubt]) -> None:
        at = max(self.doubts.currentIndex().row(), 0)
        self.doubts.records.set_rows(found)
        self.doubts.selectRow(min(at, len(found) - 1))
        self._show_photo()
        self.update_controls()

    def _show_photo(self) -> None:
        self.photo.clear()
        for doubt in self.doubts.selected():
            if (image := self._thumbnails.image(doubt.file)).isNull():
                self._thumbnails.want_too([doubt.file] * (not self._thumbnails.problem(doubt.file)))
            else:
                fitted = (
                    Qt.AspectRatioMode.KeepAspectRatio,
                    Qt.TransformationMode.SmoothTransformation,
                )
                ratio = self.devicePixelRatioF()
                scaled = QPixmap.fromImage(image.scaled(_PHOTO_SIZE * ratio, *fitted))
                scaled.setDevicePixelRatio(ratio)
                self.photo.setPixmap(scaled)

    def _merge(self, way: int) -> None:
        for pair in self.duplicates.selected():
            old, new = (pair.word, pair.better)[::way]
            label = f"Merge “{old}” into “{new}”"
            self._session.decisions.reword(label, methodcaller("rename", old, new))
            self._list_duplicates(
                [one for one in self.duplicates.records.rows if old not in one[:2]]
            )
            doubts = self.doubts.records.rows
            self._list_doubts(
                [one._replace(word=new) if one.word == old else one for one in doubts]
            )

    def _keep_apart(self) -> None:
        library, chosen = self._library, self.duplicates.selected()
        self._session.folder.setting.save(
            lambda _: call_different(library, [one[:2] for one in chosen])
        )
        self._list_duplicates([one for one in self.duplicates.records.rows if one not in chosen])

    def _decide(self, verdict: Verdict) -> None:
        for doubt in self.doubts.selected():
            self._session.decisions.decide(verdict, [doubt.file], [doubt.word])
            self._list_doubts([one for one in self.doubts.records.rows if one != doubt])
