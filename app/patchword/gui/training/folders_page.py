"""The first page: which folders to learn from, what they hold, and the plan for them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QButtonGroup, QFormLayout, QRadioButton, QWizard

from patchword.gui.jobs.job import Job
from patchword.gui.theme import icon, tone
from patchword.gui.training.caption_dialog import CaptionDialog
from patchword.gui.training.page import Page
from patchword.gui.training.plan import Plan
from patchword.gui.training.plan_card import PlanCard
from patchword.gui.training.samples import Samples
from patchword.gui.widgets.cards import Card, Notice
from patchword.gui.widgets.download import DownloadNotice
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.job_panel import JobPanel
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.problems import ProblemsButton
from patchword.gui.widgets.prompts import choose_folder, show_info
from patchword.gui.widgets.remedies import worded
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import Label, ScrollingLabel
from patchword_core.folder.collections import remember_captions
from patchword_core.options import CaptionOptions
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores
from patchword_core.workflows.downloads import Download, needed_for_training
from patchword_core.workflows.survey import Survey, survey_folder

_MOST_NOTE_LINES = 3
_MOST_ROWS = 3
# With this share of blank rows, a wrong guess at their meaning would spoil the model.
_MANY_BLANKS = 0.05
_FORMS = {
    "Keywords": "saved to the files by Lightroom, digiKam, darktable and the like",
    "A table": "CSV or Excel, with a column of file names and a column of words",
    "Text files": "a .txt beside each photo, with keywords or a sentence",
    "A data set": "COCO, YOLO, Pascal VOC, Camtrap DP or Hugging Face metadata",
    "An export": "from CVAT, Label Studio, labelme, CoralNet, Google Photos, Tropy or Omeka",
    "Masks": "a folder of PNG masks with a labels.txt, if you choose Add masks",
    "Folder names": "if you ask for that under Caption options",
    "Your review": "words that you have accepted in Patchword",
}
_NONE = "No captions at all? Open the folder in the main window and choose Update words."


@dataclass(eq=False)
class Folder:
    """A training folder, which is still to be read while it has neither a survey nor an error.

    Its blanks are explained once the user has trained from it, or has said what they mean.
    """

    path: Path
    options: CaptionOptions | None = None
    blanks_explained: bool = False
    survey: Survey | None = None
    error: str = ""

    @property
    def usable(self) -> bool:
        return bool(self.survey and self.survey.examples)

    @property
    def blanks(self) -> int:
        return len(self.survey.scan.unexplained_blanks) if self.survey and self.usable else 0

    @property
    def awaits_answer(self) -> bool:
        if self.survey is None or self.blanks_explained:
            return False
        return self.blanks > _MANY_BLANKS * len(self.survey.examples)


def _count(title: str, count: Callable[[Survey], int]) -> Column[Folder]:
    return Column(
        title,
        lambda folder: (
            f"{count(folder.survey):,}" if folder.survey else "–" if folder.error else "…"
        ),
        lambda folder: count(folder.survey) if folder.survey else 0,
        ems=8.5,
    )


def _troubled(folder: Folder) -> bool:
    return bool(folder.error or folder.awaits_answer or (folder.survey and not folder.usable))


_COLUMNS: list[Column[Folder]] = [
    Column(
        "Folder",
        lambda folder: folder.path.name or str(folder.path),
        icon=lambda folder: icon("warning" if _troubled(folder) else "open"),
        colour=lambda folder: tone("bad") if folder.error else None,
    ),
    _count("With words", lambda survey: len(survey.examples)),
    _count("No words", lambda survey: survey.uncaptioned),
    _count("Unreadable", lambda survey: survey.unreadable),
]


class FoldersPage(Page):
    def __init__(self, stores: Stores, for_regions: bool) -> None:
        super().__init__(
            "Photos",
            "Choose photos that have words",
            "Patchword learns from their keywords, captions or masks, subfolders included. "
            "The photos are not changed.",
        )
        self._stores = stores
        self.folders: list[Folder] = []
        self._reading = Job(self)
        self.plan = plan = Plan(stores, self, for_regions)
        self.card = PlanCard(plan)
        self.download = DownloadNotice(stores, self._needed)
        self.table = RecordTable(RecordModel(_COLUMNS))
        self.table.setSortingEnabled(False)
        self.add = button("Add a folder…", self.choose, "add")
        self.remove = button("Remove", self._remove, "remove")
        self.options = button("Caption options…", self._ask_options, "settings")
        self.masks = button("Add masks…", self._change_masks, "brush")
        self.problems = ProblemsButton()
        self.job_panel = JobPanel(self._reading)
        self.notice = Notice()
        self.blanks = _BlankQuestion()
        self.sources = ScrollingLabel(_MOST_NOTE_LINES)
        self.empty_state = _EmptyState()
        self.samples = Samples(stores, columns=6, most=18)
        fill(
            self.column,
            self.table,
            hbox(self.add, self.remove, None, self.problems, self.masks, self.options),
            self.job_panel,
            self.notice,
            self.sources,
            (self.samples, 1),
            (self.empty_state, 1),
            self.blanks,
            self.card,
            self.download,
        )
        plan.changed.connect(self.download.refresh)
        self.download.changed.connect(self._name_button)
        self._reading.failed.connect(self._record)
        self.blanks.answered.connect(self._answer_blanks)
        self.table.picked.connect(self._describe)
        self.setAcceptDrops(True)
        self._refresh(None)

    def initializePage(self) -> None:
        self.add.setFocus()

    def paths(self) -> list[Path]:
        """The folders that have something to learn from."""
        return [folder.path for folder in self.folders if folder.usable]

    def isComplete(self) -> bool:
        is_read = all(folder.survey and not folder.awaits_answer for folder in self.folders)
        return is_read and self.plan.is_settled and not self.plan.objection()

    def add_folder(self, path: Path) -> None:
        path = path.resolve()
        for other in (folder.path for folder in self.folders):
            if path.is_relative_to(other) or other.is_relative_to(path):
                overlap = (
                    f"“{path.name}” has photos in common with “{other.name}”, which is listed."
                )
                show_info(self, "Already listed", f"{overlap} Subfolders are always included.")
                return
        self.folders.append(Folder(path))
        self._refresh(self.folders[-1])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.add_folder(Path(url.toLocalFile()))

    def _current(self) -> Folder | None:
        return next(iter(self.table.selected()), None)

    def choose(self) -> None:
        start = self.folders[-1].path.parent if self.folders else None
        choose_folder(self, "Choose a folder of photos that have words", self.add_folder, start)

    def _remove(self) -> None:
        self.folders = [folder for folder in self.folders if folder is not self._current()]
        self._reading.drop()
        self._refresh(None)

    def _ask_options(self) -> None:
        if (folder := self._current()) is not None:
            dialog = CaptionDialog(folder.path, self._options_of(folder), self)
            dialog.chosen.connect(partial(self._read_again, folder))
            dialog.open()

    def _options_of(self, folder: Folder) -> CaptionOptions:
        return folder.options or (folder.survey.options if folder.survey else CaptionOptions())

    def _change_masks(self) -> None:
        if (folder := self._current()) is None:
            return
        options = self._options_of(folder)

        def use(masks: Path | None) -> None:
            self._read_again(folder, replace(options, masks=str(masks) if masks else None))

        if options.masks:
            use(None)
        else:
            choose_folder(self, "Choose the folder of masks", use, folder.path.parent)

    def _answer_blanks(self, empty: bool) -> None:
        if (folder := self._current()) is not None and folder.survey is not None:
            folder.survey, folder.blanks_explained = folder.survey.with_blanks(empty), True
            folder.options = folder.survey.options
            path, options = folder.path, folder.options
            self.plan.saving.save(lambda _: remember_captions(self._stores, path, options))
            self._refresh(next(filter(_troubled, self.folders), folder))

    def _needed(self, stores: Stores) -> Download | None:
        is_planned = self.plan.is_settled
        return needed_for_training(stores, self.plan.options.features) if is_planned else None

    def _name_button(self) -> None:
        self.setButtonText(QWizard.WizardButton.NextButton, self.download.button_text("Train"))
        self.completeChanged.emit()

    def _read_again(self, folder: Folder, options: CaptionOptions) -> None:
        folder.options, folder.survey, folder.error = options, None, ""
        self._reading.drop()
        self._refresh(folder)

    def _unread(self) -> list[Folder]:
        return [folder for folder in self.folders if not (folder.survey or folder.error)]

    def _record(self, outcome: Survey | str) -> None:
        folder = self._unread()[0]
        if isinstance(outcome, Survey):
            if folder.options is None:
                folder.blanks_explained |= outcome.had_options
            folder.survey = outcome
        else:
            folder.error = outcome
        self._refresh(folder if _troubled(folder) else self._current())

    def _refresh(self, current: Folder | None) -> None:
        if (unread := self._unread()) and not self._reading.busy:
            work = partial(survey_folder, self._stores, unread[0].path, unread[0].options)
            self._reading.run(work, self._record, "Looking for photos")
        self.table.records.set_rows(self.folders)
        self.table.select(lambda folder: current in (folder, None))
        self.table.setVisible(bool(self.folders))
        self.table.fit_rows(min(len(self.folders), _MOST_ROWS))
        self._describe()
        surveys = [each.survey for each in self.folders if each.survey and each.usable]
        self.plan.start([] if unread else surveys)

    def _describe(self) -> None:
        folder = self._current()
        survey = folder.survey if folder else None
        self.remove.setEnabled(folder is not None)
        self.options.setEnabled(folder is not None)
        self.problems.set_problems(survey.scan.problems if survey else ())
        self.samples.show_some(survey.examples if survey else ())
        self.sources.say(_sources(survey) if survey else "")
        self.notice.complain(folder.error if folder else "")
        options = self._options_of(folder) if folder else CaptionOptions()
        self.masks.setEnabled(folder is not None)
        self.masks.setText("Remove the masks" if options.masks else "Add masks…")
        answer = None if folder and folder.awaits_answer else options.blank_is_empty
        self.blanks.ask(folder.blanks if folder else 0, answer)
        uncaptioned = survey is not None and not survey.examples
        self.empty_state.setVisible(uncaptioned or not self.folders)
        self.samples.setVisible(bool(self.folders) and not uncaptioned)
        headline = "Add a folder, or drop one here"
        if survey and uncaptioned:
            headline = f"No captions {'could be read' if survey.scan.unread else 'were found'} here"
        self.empty_state.headline.setText(headline)


class _BlankQuestion(Notice):
    """Asks what blank captions mean. `answered` carries whether nothing is there."""

    answered = Signal(bool)

    def __init__(self) -> None:
        super().__init__()
        self._unknown = QRadioButton("Not looked at yet")
        self._empty = QRadioButton("Nothing is there")
        self._unknown.setToolTip("They are left out of training.")
        self._empty.setToolTip("The model learns from them what empty looks like.")
        self._group = QButtonGroup(self)
        for choice in (self._unknown, self._empty):
            self._group.addButton(choice)
            self.line.addWidget(choice)
            choice.clicked.connect(lambda: self.answered.emit(self._empty.isChecked()))

    def ask(self, blanks: int, blank_is_empty: bool | None) -> None:
        """Show the question if there are blanks. With None, neither answer is chosen yet."""
        question = (
            f"The captions list {counted(blanks, 'photo')} with no words. What does that mean?"
        )
        self.say(question if blanks else "", "warning" if blank_is_empty is None else "accent")
        self._group.setExclusive(False)
        self._empty.setChecked(blank_is_empty is True)
        self._unknown.setChecked(blank_is_empty is False)
        self._group.setExclusive(True)


class _EmptyState(Card):
    def __init__(self) -> None:
        super().__init__()
        self.headline = Label(role="title")
        forms = QFormLayout(horizontalSpacing=18, verticalSpacing=8)
        for name, explanation in _FORMS.items():
            forms.addRow(Label(name, role="heading"), Label(explanation))
        column = vbox(
            None,
            self.headline,
            Label("Any of these will do as captions:", role="muted"),
            forms,
            Label(_NONE, role="muted"),
            None,
            spacing=14,
        )
        hbox(None, column, None, on=self)


def _sources(survey: Survey) -> str:
    sources = [str(source) for source in survey.scan.sources]
    if survey.options.masks:
        sources.append(f"the masks in {Path(survey.options.masks).name}")
    if survey.reviewed:
        sources.append(f"your review of {counted(survey.reviewed, 'photo')}")
    lines = [f"Words come from {'; '.join(sources)}."] if sources else []
    return "\n".join([*lines, *map(worded, survey.scan.notes)])
