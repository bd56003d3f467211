"""Exports a folder's words and regions."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSpinBox, QWidget

from patchword.gui.state.session import Session
from patchword.gui.state.settings import settings
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import Dropdown, PathField, ScopeBox, button
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.problems import ProblemsButton
from patchword.gui.widgets.prompts import choose_destination, choose_file, choose_folder, confirm
from patchword.gui.widgets.text import Label
from patchword_core.options import (
    FORMATS,
    GAP_MINUTES,
    YOLO_VALIDATION,
    DataSetOptions,
    ExportFormat,
)
from patchword_core.phrasing import counted
from patchword_core.store.catalog.folder_settings import ExportChoices
from patchword_core.store.stores import Stores
from patchword_core.workflows.export import Exported, ExportPlan, plan_export, run_export

_FORMAT_KEY = "export/format"
_YOLO = ("yolo", "yolo-boxes")
_CONFLICTS_LISTED = 5
_LONGEST_GAP = 30 * 24 * 60


def open_export(session: Session, window: QWidget) -> None:
    """Open the dialog on the folder's last format if that suits its goal, or on one that does."""
    library, goal = session.folder.library, session.tracker.goal
    last = library and library.settings.export
    kind = last_format()
    if last and goal in ("keywords", _goal_of(last.format)):
        kind = last.format
    elif goal == "data-set":
        if kind in _YOLO or not FORMATS[kind].is_data_set:
            kind = "yolo-boxes" if _has_only_boxes(session) else "yolo"
    elif goal == "counts" and session.folder.overview.summary.dated:
        kind = "events"
    elif goal != "keywords":
        kind = goal
    open_export_as(session, window, session.listing.narrowed_photos(), kind)


def _has_only_boxes(session: Session) -> bool:
    """Whether the job's objects are boxes: the model's, or else those of the photo on show."""
    lexicon, view = session.folder.overview.lexicon, session.photo.view
    if lexicon and lexicon.regions.objects:
        return lexicon.regions.objects.only_boxes
    return bool(view and view.objects and all(one.is_box for one in view.objects))


def open_export_as(
    session: Session,
    window: QWidget,
    shown: Sequence[str] | None,
    kind: ExportFormat,
    gap_minutes: float | None = None,
) -> None:
    if (library := session.folder.library) is None:
        return
    selected, last = session.listing.selected(), library.settings.export
    dialog = ExportDialog(session.stores, library.folder, window, shown, selected, kind, last)
    dialog.gap.field.setValue(library.settings.gap_minutes if gap_minutes is None else gap_minutes)
    dialog.gap.field.valueChanged.connect(lambda gap: session.folder.remember(gap_minutes=gap))
    tracker = session.tracker
    if not (last and last.format == kind):
        exact = FORMATS[kind].is_data_set and tracker.goal == "data-set"
        dialog.finished_only.setChecked(exact and tracker.finished > 0)
    dialog.exported.connect(lambda done: tracker.note_delivery(_goal_of(done.format)))
    dialog.exported.connect(lambda done: session.folder.remember(export=done))
    dialog.open()


def _goal_of(format: ExportFormat) -> str:
    return "data-set" if FORMATS[format].is_data_set else {"events": "counts"}.get(format, format)


def last_format() -> ExportFormat:
    last = settings().value(_FORMAT_KEY)
    return next((name for name in FORMATS if name == last), "csv")


class ExportDialog(Dialog):
    """The choice of a format and a destination.

    `exported` carries the choices, which come back with their format if they are given as `last`.
    """

    exported = Signal(ExportChoices)

    def __init__(
        self,
        stores: Stores,
        folder: Path,
        parent: QWidget | None = None,
        shown: Sequence[str] | None = None,
        selected: Sequence[str] = (),
        kind: ExportFormat = "csv",
        last: ExportChoices | None = None,
    ) -> None:
        super().__init__(
            "Export", "Words, regions and objects, with your decisions applied.", parent
        )
        self._stores = stores
        self._folder = folder
        self._last = last
        self._proposed: Path | None = None
        self._written = folder
        self.format = Dropdown({name: info.title for name, info in FORMATS.items()}, kind)
        self.format.setAccessibleName("Format")
        self.description = Label(role="muted")
        self.accepted_only = QCheckBox("Leave out suggestions that I have not accepted")
        self.scope = ScopeBox(shown)
        self._selected = selected
        self.selected_only = QCheckBox(f"Only the {counted(len(selected), 'selected photo')}")
        self.finished_only = QCheckBox("Only the photos that I have marked finished")
        self.data_set, self.gap = _DataSetFields(), GapField(GAP_MINUTES)
        self.destination_kind = Label()
        self.destination = PathField(self._browse)
        self._choices = [
            self.accepted_only,
            self.finished_only,
            self.scope,
            self.selected_only,
            self.data_set,
            self.gap,
        ]
        fill(
            self.body, hbox(Label("Format"), self.format, None), self.description, 4, *self._choices
        )
        self.selected_only.setVisible(len(selected) > 1)
        fill(self.body, hbox(self.destination_kind, self.destination), (None, 0))
        self.reveal = button("Open the folder", self._reveal)
        self.notice.line.addWidget(self.reveal)
        self.problems = ProblemsButton()
        self.add_side(self.problems)
        self.main = self.add_main_button("Export", self._plan)
        self.format.currentIndexChanged.connect(self._propose)
        self.destination.edit.textChanged.connect(self.update_controls)
        self._propose()
        self.resize(680, 0)

    def update_controls(self) -> None:
        idle = not self.job.busy
        for control in (self.format, *self._choices, self.destination):
            control.setEnabled(idle)
        self.main.setEnabled(idle and self.destination.path() is not None)
        self.close_button.setText("Close" if idle else "Cancel")

    def _propose(self) -> None:
        """Propose a name to suit the format, beside the photo folder or where the user chose."""
        kind, current = self.format.value(), self.destination.path()
        suffix = FORMATS[kind].suffix
        if current is None or current == self._proposed:
            stem = "words" if kind in ("csv", "jsonl", "coco") else kind
            name = f"{self._folder.name}-{stem}{suffix or ''}"
            current = self._proposed = self._folder.parent / name
        elif current.name and not current.is_dir():
            current = current.with_suffix(suffix or "")
        self.destination.set_path(current)
        self.description.setText(FORMATS[kind].description)
        if self._last and self._last.format == kind:
            self.accepted_only.setChecked(self._last.accepted_only)
            self.finished_only.setChecked(self._last.finished_only)
            self.data_set.follow(self._last)
        else:
            self.data_set.follow(ExportChoices(kind))
        self.data_set.setVisible(kind != "events")
        self.gap.setVisible(kind == "events")
        self.destination_kind.setText("To the file" if suffix else "To the folder")
        self.notice.say("")

    def _browse(self) -> None:
        info, start = FORMATS[self.format.value()], self.destination.path() or self._folder
        chosen = self.destination.set_path
        if info.suffix is None:
            choose_folder(self, "Export to", chosen, start.parent)
        else:
            kinds = {info.title: info.suffix}
            choose_destination(self, "Export to", kinds, chosen, start, ask_to_replace=False)

    def _plan(self) -> None:
        destination, kind = self.destination.path(), self.format.value()
        if destination is None:
            return
        folder = self._folder
        files = self._selected if self.selected_only.isChecked() else self.scope.files()
        only = self.accepted_only.isChecked(), self.finished_only.isChecked()
        self._last = chosen = self.data_set.added_to(ExportChoices(kind, *only))
        options = DataSetOptions(
            chosen.finished_only,
            chosen.images,
            chosen.validation,
            Path(chosen.labels) if chosen.labels else None,
            chosen.keep_metadata,
            self.gap.minutes() if kind == "events" else GAP_MINUTES,
        )
        settings().setValue(_FORMAT_KEY, kind)
        self.notice.say("")
        self.reveal.hide()
        self.problems.set_problems(())
        self.job.run(
            lambda progress: plan_export(
                self._stores,
                folder,
                kind,
                destination,
                files=files,
                accepted_only=chosen.accepted_only,
                options=options,
                progress=progress,
            ),
            self._check,
            "Preparing",
        )

    def _check(self, plan: ExportPlan) -> None:
        if not plan.conflicts:
            self._write(plan)
            return
        names = [path.name for path in plan.conflicts[:_CONFLICTS_LISTED]]
        if more := len(plan.conflicts) - len(names):
            names.append(f"and {more:,} more")
        warning = (
            f"This would replace {counted(len(plan.conflicts), 'file')} that you made or changed, "
            "and cannot be undone:\n\n" + "\n".join(names)
        )
        confirm(self, "Replace your files?", warning, "Replace", lambda: self._write(plan))

    def _write(self, plan: ExportPlan) -> None:
        self.job.run(
            lambda progress: run_export(plan, overwrite=bool(plan.conflicts), progress=progress),
            self._report,
            "Exporting",
        )

    def _report(self, exported: Exported) -> None:
        self._written = exported.destination
        photos = counted(exported.photos, "photo")
        done = f"Exported {photos} to “{exported.destination.name}”."
        self.notice.say(" ".join(filter(None, (done, exported.left_out, exported.trust))), "good")
        self.reveal.show()
        self.problems.set_problems(exported.problems)
        self.exported.emit(self._last)

    def _reveal(self) -> None:
        folder = self._written if self._written.is_dir() else self._written.parent
        QDesktopServices.openUrl(QUrl.fromLocalFile(folder))


class GapField(QWidget):
    """The pause that parts two independent events."""

    def __init__(self, minutes: float) -> None:
        super().__init__()
        self.field = QDoubleSpinBox(decimals=1, maximum=_LONGEST_GAP, singleStep=5, suffix=" min")
        self.field.setValue(minutes)
        self.field.setAccessibleName("Gap between independent events")
        hbox(Label("A new event begins after a pause of"), self.field, None, on=self, margins=0)

    def minutes(self) -> float:
        return self.field.value()


class _DataSetFields(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._usual_share = 0.0
        self.images = QCheckBox("Copy the images")
        self.keep_metadata = QCheckBox("Keep their metadata, such as GPS")
        self.keep_metadata.setToolTip("It may say where a photo was taken, by whom and of whom.")
        self.images.toggled.connect(self.keep_metadata.setEnabled)
        self.validation = QSpinBox(maximum=50, singleStep=5, suffix="%")
        self.validation.setSpecialValueText("None")
        self.validation.setAccessibleName("Share held out for validation")
        self.validation.setToolTip("Frames of one burst stay on the same side.")
        self.labels = PathField(self._browse, "Optional: a file with one word a line")
        self._held_out, self._classes = Label("Hold out for validation"), Label("Fixed classes")
        layout = vbox(on=self, margins=0)
        fill(
            layout,
            hbox(self.images, self.keep_metadata, None, self._held_out, self.validation),
            hbox(self._classes, self.labels),
        )

    def follow(self, choices: ExportChoices) -> None:
        info, is_yolo = FORMATS[choices.format], choices.format in _YOLO
        self.images.setChecked(is_yolo if choices.images is None else choices.images)
        self.keep_metadata.setChecked(choices.keep_metadata)
        self.keep_metadata.setEnabled(self.images.isChecked())
        self._usual_share = YOLO_VALIDATION if is_yolo else 0
        share = self._usual_share if choices.validation is None else choices.validation
        self.validation.setValue(round(100 * share))
        if choices.labels:
            self.labels.set_path(Path(choices.labels))
        for part in (self.images, self._held_out, self.validation):
            part.setEnabled(info.is_data_set)
        for other in (self._classes, self.labels):
            other.setEnabled(info.numbers_words)

    def added_to(self, choices: ExportChoices) -> ExportChoices:
        """The choices, with those of these fields that their format has."""
        if not (info := FORMATS[choices.format]).is_data_set:
            return choices
        labels, share = self.labels.path(), self.validation.value() / 100
        return replace(
            choices,
            images=self.images.isChecked(),
            keep_metadata=self.keep_metadata.isChecked(),
            validation=None if share == self._usual_share else share,
            labels=str(labels) if labels and info.numbers_words else None,
        )

    def _browse(self) -> None:
        choose_file(self, "Choose the list of classes", "Text (*.txt)", self.labels.set_path)
