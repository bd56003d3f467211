"""Writes words as XMP keywords after a preview of every change, and takes them back."""

from collections.abc import Callable, Sequence
from functools import partial
from heapq import nlargest
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from patchword.gui.state.session import Session
from patchword.gui.state.settings import settings
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import Dropdown, ScopeBox, button
from patchword.gui.widgets.layouts import fill, hbox
from patchword.gui.widgets.problems import ProblemsButton
from patchword.gui.widgets.prompts import confirm
from patchword.gui.widgets.remedies import worded
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import Label, ScrollingLabel
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.stores import Stores
from patchword_core.workflows.keywords import (
    KeywordChange,
    KeywordOptions,
    KeywordReport,
    SidecarStyle,
    can_embed,
    plan_keywords,
    plan_undo,
    undo_keywords,
    write_keywords,
)

_STYLE_KEY = "keywords/style"
_STYLES: dict[SidecarStyle, str] = {
    "darktable": "darktable and digiKam (photo.jpg.xmp)",
    "lightroom": "Lightroom and Bridge (photo.xmp)",
}
_INTRODUCTION = (
    "Adds your words to XMP sidecar files, which photo managers read, and keeps everything else "
    "in them. Nothing is written until you say so."
)
_COLUMNS: list[Column[KeywordChange]] = [
    Column(
        "File", lambda change: change.target.rpartition("/")[2] + " (new)" * change.creates, ems=13
    ),
    Column("Keywords", KeywordChange.described),
    Column("In the folder", lambda change: change.target.rpartition("/")[0], ems=9),
]
# The names of so many files set their column's width.
_NAMES_MEASURED = 200


def open_keywords(session: Session, window: QWidget) -> None:
    if (library := session.folder.library) is None:
        return
    shown, last = session.listing.narrowed_photos(), library.settings.keywords
    is_inbox = bool(shown) and session.listing.shown.filter.show == "new"
    dialog = KeywordsDialog(session.stores, library.folder, window, shown, last, is_inbox)
    dialog.chosen.connect(lambda options: session.folder.remember(keywords=options))
    dialog.written.connect(session.folder.read_captions)
    dialog.up_to_date.connect(lambda: session.tracker.note_delivery("keywords"))
    # A write does this by itself, but there may be nothing to write.
    dialog.up_to_date.connect(lambda: session.folder.remember(has_inbox=True))
    dialog.reported.connect(session.said)
    dialog.open()


class KeywordsDialog(Dialog):
    """The preview and its options, which start as they were for the collection's `last` write.

    `up_to_date` is emitted when the files have their words. For the photos of the inbox, a write
    that goes as the preview said closes the dialog, and is `reported`.
    """

    chosen = Signal(KeywordOptions)
    reported = Signal(str)
    written = Signal()
    up_to_date = Signal()

    def __init__(
        self,
        stores: Stores,
        folder: Path,
        parent: QWidget | None = None,
        shown: Sequence[str] | None = None,
        last: KeywordOptions | None = None,
        is_inbox: bool = False,
    ) -> None:
        super().__init__("Write keywords", _INTRODUCTION, parent)
        self._stores = stores
        self._folder, self._last_options, self._is_inbox = folder, last, is_inbox
        self._plan: KeywordReport | None = None
        self._last_write: KeywordReport | None = None
        self._writing = False
        self._failures: tuple[Problem, ...] = ()
        is_lightroom = settings().value(_STYLE_KEY) == "lightroom"
        options = last or KeywordOptions(style="lightroom" if is_lightroom else "darktable")
        self.sidecars = Dropdown(_STYLES, options.style)
        self.suggested = QCheckBox("Also write suggestions that I have not reviewed")
        self.embed = QCheckBox(
            "Write into the photo files themselves (Lightroom needs this for JPEG)"
            if can_embed()
            else "Write into the photo files themselves (install ExifTool for this)"
        )
        self.sync = QCheckBox("Also remove and rename keywords, as I have done here")
        self.sync.setToolTip(
            "Takes out the words that you rejected or removed, and applies renames"
        )
        self.scope = ScopeBox(shown)
        self.summary = Label(role="heading", wrap=True)
        self.caution = Label(role="warning", wrap=True)
        self.table = RecordTable(RecordModel(_COLUMNS))
        self.notes = ScrollingLabel(6, "warning")
        self.body.setSpacing(6)
        self.body.addLayout(hbox(Label("Name sidecars for"), self.sidecars, None))
        for box, is_ticked in (
            (self.suggested, options.suggested),
            (self.sync, options.sync),
            (self.embed, options.embed),
            (self.scope, is_inbox),
        ):
            box.setChecked(is_ticked)
            self.body.addWidget(box)
            box.toggled.connect(self._choose_again)
        self.sidecars.currentIndexChanged.connect(self._choose_again)
        fill(self.body, 8, self.summary, self.caution, (self.table, 1), self.notes)
        self.undo = button("Undo the last write…", self._ask_to_undo, "undo")
        self.give_up = button("Give up on missing files…", self._ask_to_give_up)
        self.problems = ProblemsButton()
        self.add_side(self.undo)
        self.add_side(self.give_up)
        self.give_up.hide()
        self.add_side(self.problems)
        self.main = self.add_main_button("Write keywords", self._write)
        self.job.cancelled.connect(self._report_stop)
        self.job.ended.connect(self._after_change)
        self.resize(800, 580)
        self._preview()

    def update_controls(self) -> None:
        idle = not self.job.busy
        for control in (self.sidecars, self.suggested, self.sync, self.scope):
            control.setEnabled(not self._writing)
        # Last time's tick stays if ExifTool has gone, so that no batch misses Lightroom unsaid.
        self.embed.setEnabled(not self._writing and (can_embed() or self.embed.isChecked()))
        self.main.setEnabled(idle and bool(self._plan and self._plan.changes))
        self.undo.setEnabled(idle and bool(self._last_write and self._last_write.changes))
        self.give_up.setEnabled(idle)
        self.close_button.setText("Stop" if self._writing else "Close")

    def reject(self) -> None:
        # Stay open, so that the user sees how far the write came and can undo it.
        if self._writing:
            self.job.cancel()
        else:
            super().reject()

    def _options(self) -> KeywordOptions:
        return KeywordOptions(
            style=self.sidecars.value(),
            suggested=self.suggested.isChecked(),
            embed=self.embed.isChecked(),
            sync=self.sync.isChecked(),
        )

    def _choose_again(self) -> None:
        self.notice.say("")
        self._failures = ()
        self._preview()

    def _preview(self) -> None:
        folder, options, files = self._folder, self._options(), self.scope.files()
        self._plan = None
        self.table.records.set_rows(())
        self.summary.setText("Preview")
        self.caution.say("")
        self.notes.say("")

        def compare(progress: Progress) -> tuple[KeywordReport, KeywordReport]:
            plan = plan_keywords(self._stores, folder, options, files=files, progress=progress)
            return plan, plan_undo(self._stores, folder)

        self.job.run(compare, self._show_preview, "Comparing with the keywords already there")

    def _show_preview(self, reports: tuple[KeywordReport, KeywordReport]) -> None:
        self._plan, self._last_write = plan, _ = reports
        self.table.records.set_rows(plan.changes)
        self._fit_names(plan.changes)
        self.problems.set_problems(list(dict.fromkeys((*self._failures, *plan.problems))))
        self.notes.say("\n".join(map(worded, plan.notes)))
        if plan.changes:
            as_before = ", as last time" * (self._options() == self._last_options)
            self.summary.setText(_preview_text(plan) + as_before)
            self.caution.say(_caution_text(plan))
        elif plan.left:
            left = counted(plan.left, "keyword")
            self.summary.setText(f"Nothing to add, but {left} in the files should go or change.")
            self.up_to_date.emit()
        elif plan.unchanged or self.sync.isChecked():
            self.summary.setText("Nothing to write: the photos have their words already.")
            self.up_to_date.emit()
        else:
            self.summary.setText("Nothing to write: accept some words, or include suggestions.")

    def _fit_names(self, changes: Sequence[KeywordChange]) -> None:
        names = nlargest(_NAMES_MEASURED, map(_COLUMNS[0].text, changes), key=len)
        widest = max(map(self.table.fontMetrics().horizontalAdvance, [*names, "photo.jpg.xmp"]))
        self.table.setColumnWidth(0, min(widest + 24, self.width() * 3 // 5))
        self.table.setColumnHidden(2, not any("/" in change.target for change in changes))

    def _write(self) -> None:
        folder, options, files = self._folder, self._options(), self.scope.files()
        settings().setValue(_STYLE_KEY, options.style)
        self.chosen.emit(options)
        self._change_files(
            "Writing keywords",
            lambda progress: write_keywords(
                self._stores, folder, options, files=files, progress=progress
            ),
        )

    def _ask_to_undo(self) -> None:
        if (last := self._last_write) is not None:
            confirm(self, "Undo the last write", _undo_question(last), "Undo", self._undo)

    def _ask_to_give_up(self) -> None:
        question = (
            "The files that cannot be found keep the last write's keywords for good. "
            "Earlier writes can then be undone."
        )
        give_up = partial(self._undo, skip_missing=True)
        confirm(self, "Give up on missing files", question, "Give up", give_up)

    def _undo(self, skip_missing: bool = False) -> None:
        folder = self._folder
        self._change_files(
            "Taking keywords back",
            lambda progress: undo_keywords(
                self._stores, folder, progress, skip_missing=skip_missing
            ),
            undone=True,
        )

    def _change_files(
        self, stage: str, work: Callable[[Progress], KeywordReport], *, undone: bool = False
    ) -> None:
        def report(done: KeywordReport) -> None:
            self._failures = done.problems
            self.give_up.setVisible(bool(done.missing))
            text = _outcome_text(done, self._plan, undone=undone)
            self.notice.say(text, "warning" if done.problems else "good")
            has_news = done.problems or (self._plan and set(done.notes) - set(self._plan.notes))
            if self._is_inbox and not (undone or has_news):
                self._writing = False
                self.written.emit()
                self.reported.emit(text)
                self.accept()

        self._writing = True
        self.notice.say("")
        self.job.run(work, report, stage)

    def _report_stop(self) -> None:
        self.notice.say("Stopped part of the way. The preview shows what is left.", "warning")

    def _after_change(self) -> None:
        if self._writing:
            self._writing = False
            self.written.emit()
            self._preview()


def _preview_text(plan: KeywordReport) -> str:
    """The heading above a plan that has changes."""
    parts = [f"{_amount(plan)} to add to {_photos(plan)}"] * bool(plan.keywords)
    if plan.removed or plan.renamed:
        parts = [f"{plan.summary(planned=True).lower()} in {_photos(plan)}"]
    marked = counted(plan.only_marked, "file")
    parts += [f"{marked} to mark with what you have reviewed"] * bool(plan.only_marked)
    parts += [f"{_sidecars(plan)} to complete"] * bool(plan.completed)
    return f"Preview: {', and '.join(parts)}"


def _caution_text(plan: KeywordReport) -> str:
    """What a plan does beyond adding to sidecars, which an option from last time must not hide."""
    originals = sum(not change.target.lower().endswith(".xmp") for change in plan.changes)
    acts = [f"changes {counted(originals, 'photo file')}"] * bool(originals)
    acts += [f"removes {counted(plan.removed, 'keyword')}"] * bool(plan.removed)
    return f"This {' and '.join(acts)}." if acts else ""


def _outcome_text(done: KeywordReport, plan: KeywordReport | None, *, undone: bool) -> str:
    """What a write or an undo did, less the notes that the `plan` has shown already."""
    sentences = []
    if done.removed or done.renamed:
        sentences.append(f"{done.summary(planned=False, undone=undone)} in {_photos(done)}.")
    elif done.keywords or not done.completed:
        outcome = "Took {} back from {}." if undone else "Added {} to {}."
        sentences.append(outcome.format(_amount(done), _photos(done)))
    if done.completed:
        sentences.append(f"Completed {_sidecars(done)}.")
    if done.problems:
        sentences.append(f"{counted(len(done.problems), 'file')} had problems.")
    seen = plan.notes if plan else ()
    return " ".join([*sentences, *(worded(note) for note in done.notes if note not in seen)])


def _undo_question(last: KeywordReport) -> str:
    if last.removed or last.renamed:
        undoing = last.summary(planned=True, undone=True).lower()
        return f"Put the keywords of {_photos(last)} back as they were? That {undoing}."
    if last.keywords:
        return (
            f"Take back the {_amount(last)} that the last write added to {_photos(last)}? "
            "All other keywords stay."
        )
    if last.completed:
        return "Put the sidecars that were completed back as they were?"
    return "Take back the marks of what you have reviewed?"


def _amount(report: KeywordReport) -> str:
    return counted(report.keywords, "keyword")


def _photos(report: KeywordReport) -> str:
    files = {change.file for change in report.changes if change.words or change.outdated}
    return counted(len(files), "photo")


def _sidecars(report: KeywordReport) -> str:
    return counted(report.completed, "sidecar")
