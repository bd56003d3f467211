"""The wizard itself: the order of its pages, and seeing that no trained model is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QMessageBox, QWidget, QWizard

from patchword.gui.dialogs.training_view import NOTHING_LOST
from patchword.gui.jobs.job import Job, Work
from patchword.gui.widgets import confirm, show_error
from patchword.gui.widgets.messages import message_box, present
from patchword.gui.wizard.folders_page import FoldersPage
from patchword.gui.wizard.page import Steps
from patchword.gui.wizard.progress_page import ProgressPage
from patchword.gui.wizard.result_page import ResultPage
from patchword_core.errors import PatchwordError
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.train import (
    Training,
    check_destination,
    save_training,
    train_model,
)

_Button = QWizard.WizardButton


def _objection(path: Path, annotate: Path | None) -> str | None:
    try:
        check_destination(path)
        if annotate is not None and not annotate.is_dir():
            return f"There is no folder {annotate} to annotate."
    except (PatchwordError, OSError) as error:
        return str(error)
    return None


class TrainWizard(QWizard):
    """`for_regions` says that the user is after cover or masks more than words."""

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
        self.progress = ProgressPage(self._training_work)
        self.outcome = ResultPage(stores)
        pages = (self.folders, self.progress, self.outcome)
        for page in pages:
            self.addPage(page)
        self._steps = Steps([page.step for page in pages])
        self.setSideWidget(self._steps)
        self.currentIdChanged.connect(self._steps.set_current)
        self.currentIdChanged.connect(self._estimate_again)
        self.progress.trained.connect(self._show_result)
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
        if self.currentPage() is self.outcome:
            question = "Going back discards this model, which is not saved."
            confirm(self, "Discard the model?", question, "Discard and go back", self._start_over)
        else:
            self._unless_training(self.back)

    def _start_over(self) -> None:
        self.unsaved = None
        while self.currentPage() is not self.folders:
            self.back()

    def _estimate_again(self) -> None:
        """A run leaves features in the cache, which make the next one quicker."""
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
        self.outcome.show_training(training, self.folders.paths()[0])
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
