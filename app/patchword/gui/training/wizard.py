"""The training wizard and its later pages. It sees that no trained model is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QMessageBox, QVBoxLayout, QWidget, QWizard

from patchword.gui.jobs.job import Job, Work
from patchword.gui.state.session import Session
from patchword.gui.training.folders_page import FoldersPage
from patchword.gui.training.kinds_page import KindsPage
from patchword.gui.training.page import Page, Steps
from patchword.gui.training.progress import NOTHING_LOST, TrainingView
from patchword.gui.training.quality import QualityView
from patchword.gui.widgets.cards import Notice
from patchword.gui.widgets.fields import PathField, button
from patchword.gui.widgets.job_panel import JobPanel
from patchword.gui.widgets.layouts import fill
from patchword.gui.widgets.problems import ProblemsButton
from patchword.gui.widgets.prompts import (
    choose_destination,
    choose_folder,
    confirm,
    message_box,
    present,
    show_error,
)
from patchword.gui.widgets.text import Label
from patchword_core.errors import PatchwordError
from patchword_core.places import MODEL_SUFFIX
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.train import Training, check_destination, save_training, train_model

_Button = QWizard.WizardButton


def open_train(session: Session, window: QWidget) -> None:
    for_regions = session.path is not None and session.tracker.about_regions
    wizard = TrainWizard(session.stores, window, session.path, for_regions=for_regions)
    wizard.model_saved.connect(session.choose_model)
    wizard.annotate_requested.connect(session.open_and_annotate)
    wizard.model_saved.connect(session.note_training)
    # Training judges the words' kinds, even if its model is not kept.
    wizard.finished.connect(session.folder.refresh)
    wizard.open()


class TrainWizard(QWizard):
    """Trains from folders. `for_regions` says that cover or masks matter more than words."""

    model_saved = Signal(Path)
    annotate_requested = Signal(Path, Path)

    def __init__(
        self,
        stores: Stores,
        parent: QWidget | None = None,
        folder: Path | None = None,
        *,
        for_regions: bool = False,
    ) -> None:
        super().__init__(parent)
        self._stores = stores
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Train from a folder")
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setOptions(QWizard.WizardOption.NoBackButtonOnStartPage)
        self.setButtonText(_Button.BackButton, "&Back")
        self.setButtonText(_Button.NextButton, "Train")
        self.unsaved: Training | None = None
        self._saving = Job(self)
        self._saving.failed.connect(self._report_unsaved)

        self.folders = FoldersPage(stores, for_regions)
        self.progress = _ProgressPage(self._training_work)
        self.kinds = KindsPage(self.folders.plan)
        self.outcome = ResultPage(stores)
        pages = (self.folders, self.progress, self.kinds, self.outcome)
        for page in pages:
            self.addPage(page)
        self._steps = Steps([page.step for page in pages])
        self.setSideWidget(self._steps)
        self.currentIdChanged.connect(self._steps.set_current)
        self.currentIdChanged.connect(self._estimate_again)
        self.progress.trained.connect(self._show_result)
        self.kinds.outdated.connect(self._train_again, Qt.ConnectionType.QueuedConnection)
        for role, act in (
            (_Button.BackButton, self._go_back),
            (_Button.CancelButton, self._cancel),
        ):
            self.button(role).clicked.disconnect()
            self.button(role).clicked.connect(act)
        self.resize(QSize(1140, 660).boundedTo(self.screen().availableSize() * 0.92))
        if folder is not None:
            self.folders.add_folder(folder)
        else:
            QTimer.singleShot(0, self, self.folders.choose)

    def accept(self) -> None:
        self._save(self.outcome.folder_to_annotate())

    def reject(self) -> None:
        asking = any(box.isVisible() for box in self.findChildren(QMessageBox))
        if asking or self._saving.busy:
            return
        if self.unsaved is not None:
            self._offer_to_save()
        else:
            self._unless_training(self._close)

    def _close(self) -> None:
        self.unsaved = None
        self.progress.job.drop()
        self.done(QWizard.DialogCode.Rejected)

    def _cancel(self) -> None:
        if self.progress.job.busy:
            self.progress.job.cancel()
        else:
            self.reject()

    def _go_back(self) -> None:
        if self.currentPage() is self.outcome and self.kinds.is_needed:
            self.back()
        elif self.unsaved is not None:
            question = "Going back discards this model, which is not saved."
            confirm(self, "Discard the model?", question, "Discard and go back", self._start_over)
        else:
            self._unless_training(self.back)

    def _start_over(self) -> None:
        self.unsaved = None
        while self.currentPage() is not self.folders:
            self.back()

    def _train_again(self) -> None:
        self._start_over()
        self.next()

    def _estimate_again(self) -> None:
        """Estimate the times again on the first page: a run's cached features speed the next."""
        if self.currentPage() is self.folders:
            self.folders.plan.estimate()

    def _unless_training(self, then: Callable[[], None]) -> None:
        if not self.progress.job.busy:
            then()
            return
        question = confirm(self, "Stop training?", f"Stop training? {NOTHING_LOST}", "Stop", then)
        # Should training finish first, a late “Stop” must not throw the model away.
        self.progress.trained.connect(question.reject)

    def _training_work(self) -> Work[Training]:
        stores, folders, plan = self._stores, self.folders.paths(), self.folders.plan
        options, choices = plan.options, plan.editor.choices()
        plan.stop_estimating()

        def work(progress: Progress) -> Training:
            workers = stores.settings.workers()
            return train_model(
                stores, folders, options, choices=choices, workers=workers, progress=progress
            )

        return work

    def _show_result(self, training: Training) -> None:
        self.unsaved = training
        self.kinds.show_kinds(training.kinds)
        self.outcome.show_training(training, self.folders.paths()[0])
        self.next()
        if not self.kinds.is_needed:
            self.next()

    def _offer_to_save(self) -> None:
        box = message_box(self, "Save the model?", "The model that you trained is not saved yet.")
        buttons = QMessageBox.StandardButton
        box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
        box.setDefaultButton(buttons.Save)
        box.button(buttons.Save).clicked.connect(lambda: self._save(None))
        box.button(buttons.Discard).clicked.connect(self._close)
        present(box)

    def _save(self, annotate: Path | None) -> None:
        path = self.outcome.model_path()
        if self.unsaved is None or self._saving.busy:
            return
        if path is None:
            show_error(self, "Could not save the model", "Give the model's file a name first.")
        elif objection := _objection(path, annotate):
            show_error(self, "Could not save the model", objection)
        elif path.exists():
            write = partial(self._write, self.unsaved, path, annotate)
            confirm(self, "Replace the model?", f"“{path.name}” exists already.", "Replace", write)
        else:
            self._write(self.unsaved, path, annotate)

    def _write(self, training: Training, path: Path, annotate: Path | None) -> None:
        def saved(_: None) -> None:
            self.unsaved = None
            self.done(QWizard.DialogCode.Accepted)
            self.model_saved.emit(path)
            if annotate is not None:
                self.annotate_requested.emit(annotate, path)

        self.setEnabled(False)
        self._saving.save(lambda _: save_training(self._stores, training, path), saved)

    def _report_unsaved(self, message: str) -> None:
        self.setEnabled(True)
        show_error(self, "Could not save the model", f"{message} Choose another place.")


class _ProgressPage(Page):
    trained = Signal(object)

    def __init__(self, make_work: Callable[[], Work[object]]) -> None:
        super().__init__(
            "Training",
            "Learning your words",
            "Each photo is cut into regions, and Patchword works out which word goes with which.",
        )
        self._make_work = make_work
        self.job = Job(self)
        self.view = TrainingView(self.job, JobPanel(self.job))
        self.notice = Notice()
        self.again = button("Start again", self.initializePage)
        self.notice.line.addWidget(self.again)
        fill(self.column, self.notice, (self.view, 1))
        self.job.failed.connect(self.notice.complain)
        self.job.cancelled.connect(self._report_stop)

    def initializePage(self) -> None:
        self.notice.say("")
        self.view.clear()
        self.job.run(self._make_work(), self.trained.emit)

    def cleanupPage(self) -> None:
        self.job.drop()

    def isComplete(self) -> bool:
        # The wizard moves on by itself once there is a model.
        return False

    def _report_stop(self) -> None:
        self.notice.say(f"Training was cancelled. {NOTHING_LOST}")


class ResultPage(Page):
    def __init__(self, stores: Stores) -> None:
        super().__init__("Result", "Your model is ready", "")
        self._stores = stores
        self.quality: QualityView | None = None
        self._holder = QVBoxLayout()
        self.spellings = Label(role="muted", wrap=True)
        self.problems = ProblemsButton()
        self.destination = PathField(self._choose_destination)
        self.annotate = QCheckBox("Then annotate")
        self.folder = PathField(self._choose_folder, "A folder of photos")
        grid = QGridLayout()
        grid.addWidget(Label("Save it as"), 0, 0)
        grid.addWidget(self.destination, 0, 1)
        grid.addWidget(self.annotate, 1, 0)
        grid.addWidget(self.folder, 1, 1)
        grid.addWidget(self.problems, 0, 2)
        fill(self.column, (self._holder, 1), self.spellings, grid)
        self.annotate.toggled.connect(self._update_controls)
        self.destination.edit.textChanged.connect(self._update_controls)
        self.folder.edit.textChanged.connect(self._update_controls)

    def show_training(self, training: Training, photos: Path) -> None:
        if self.quality is not None:
            self.quality.hide()
            self.quality.deleteLater()
        self.quality = QualityView(training.model.quality, training.model.lexicon)
        self._holder.addWidget(self.quality)
        self.spellings.say(training.kept_spellings)
        self.problems.set_problems(training.problems)
        self.destination.set_path(self._stores.places.unused_model_path(photos))
        self.folder.set_path(photos)
        self.annotate.setChecked(True)

    def model_path(self) -> Path | None:
        path = self.destination.path()
        if path is None or path.suffix.lower() == MODEL_SUFFIX:
            return path
        return Path(f"{path}{MODEL_SUFFIX}")

    def folder_to_annotate(self) -> Path | None:
        return self.folder.path() if self.annotate.isChecked() else None

    def isComplete(self) -> bool:
        has_folder = self.folder.path() is not None or not self.annotate.isChecked()
        return self.model_path() is not None and has_folder

    def _update_controls(self) -> None:
        self.folder.setEnabled(self.annotate.isChecked())
        finish = "Save and annotate" if self.annotate.isChecked() else "Save"
        self.setButtonText(QWizard.WizardButton.FinishButton, finish)
        self.completeChanged.emit()

    def _choose_destination(self) -> None:
        choose_destination(
            self,
            "Save the model",
            {"Patchword model": MODEL_SUFFIX},
            self.destination.set_path,
            self.model_path() or Path.home() / "model",
            ask_to_replace=False,
        )

    def _choose_folder(self) -> None:
        choose_folder(self, "Choose a folder to annotate", self.folder.set_path, self.folder.path())


def _objection(path: Path, annotate: Path | None) -> str | None:
    try:
        check_destination(path)
        if annotate is not None and not annotate.is_dir():
            return f"There is no folder {annotate} to annotate."
    except (PatchwordError, OSError) as error:
        return str(error)
    return None
