"""The training wizard. Each model is saved under a new name once it is trained, so none is lost."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget, QWizard

from patchword.gui.jobs.job import Job, Work
from patchword.gui.state.session import Session
from patchword.gui.training.folders_page import FoldersPage
from patchword.gui.training.kinds_page import KindsPage
from patchword.gui.training.page import Page, Steps
from patchword.gui.training.progress_page import NOTHING_LOST, ProgressPage
from patchword.gui.training.quality import QualityView
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.layouts import fill, hbox
from patchword.gui.widgets.problems import ProblemsButton
from patchword.gui.widgets.prompts import choose_destination, confirm
from patchword.gui.widgets.text import Label, tooltip
from patchword_core.library import Library, open_library
from patchword_core.places import MODEL_SUFFIX
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.report import Report, report_on
from patchword_core.workflows.train import Training, check_destination, save_training, train_model

_Button = QWizard.WizardButton


@dataclass(frozen=True)
class Trained:
    """A training, its model's file, and the report on it with the first folder's photos."""

    training: Training
    path: Path
    report: Report
    library: Library


def open_train(session: Session, window: QWidget) -> None:
    for_regions = session.path is not None and session.tracker.about_regions
    wizard = TrainWizard(session.stores, window, session.path, for_regions=for_regions)

    def finish(is_accepted: int) -> None:
        # The caption options and the words' kinds may have changed, even if no model is used.
        session.folder.read_captions()
        if (trained := wizard.trained) is None:
            return
        if is_accepted and session.path is None:
            session.open(trained.library.folder, then=lambda: session.updater.use(trained.path))
        elif is_accepted:
            session.updater.use(trained.path)
        elif session.model.path is None or ((plan := session.updater.plan) and not plan.model):
            session.choose_model(trained.path)

    wizard.finished.connect(finish)
    wizard.open()


class TrainWizard(QWizard):
    """Trains from folders. `for_regions` says that cover or masks matter more than words."""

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
        self.setOptions(
            QWizard.WizardOption.NoBackButtonOnStartPage
            | QWizard.WizardOption.NoCancelButtonOnLastPage
        )
        self.setButtonText(_Button.BackButton, "&Back")
        self.setButtonText(_Button.NextButton, "Next")
        self.setButtonText(_Button.FinishButton, "Use this model")
        self.trained: Trained | None = None

        self.folders = FoldersPage(stores, for_regions)
        self.progress = ProgressPage(self._training_work)
        self.kinds = KindsPage(self.folders.plan)
        self.outcome = ResultPage()
        pages = (self.folders, self.progress, self.kinds, self.outcome)
        for page in pages:
            self.addPage(page)
        self._steps = Steps([page.step for page in pages])
        self.setSideWidget(self._steps)
        self.currentIdChanged.connect(self._steps.set_current)
        self.progress.trained.connect(self._show_result)
        self.kinds.outdated.connect(self._train_again)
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

    def reject(self) -> None:
        if not any(box.isVisible() for box in self.findChildren(QMessageBox)):
            self._unless_training(self._close)

    def _close(self) -> None:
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
        else:
            self._unless_training(self._start_over)

    def _start_over(self) -> None:
        while self.currentPage() is not self.folders:
            self.back()
        # A run's cached features speed the next.
        self.folders.plan.estimate()

    def _train_again(self) -> None:
        self._start_over()
        self.next()

    def _unless_training(self, then: Callable[[], None]) -> None:
        if not self.progress.job.busy:
            then()
            return
        question = confirm(self, "Stop training?", f"Stop training? {NOTHING_LOST}", "Stop", then)
        # Should training finish first, a late “Stop” must not hide the result.
        self.progress.trained.connect(question.reject)

    def _training_work(self) -> Work[Trained]:
        stores, folders, plan = self._stores, self.folders.paths(), self.folders.plan
        options, choices = plan.options, plan.editor.choices()
        plan.stop_estimating()

        def work(progress: Progress) -> Trained:
            check_destination(stores.places.unused_model_path(folders[0]))
            workers = stores.settings.workers()
            training = train_model(
                stores, folders, options, choices=choices, workers=workers, progress=progress
            )
            save_training(stores, training, path := stores.places.unused_model_path(folders[0]))
            library = open_library(stores, folders[0])
            return Trained(training, path, report_on(training.model, library), library)

        return work

    def _show_result(self, trained: Trained) -> None:
        self.trained = trained
        self.kinds.show_kinds(trained.training.kinds)
        self.outcome.present(trained)
        self.next()
        if not self.kinds.is_needed:
            self.next()


class ResultPage(Page):
    def __init__(self) -> None:
        super().__init__("Result", "Your model is ready", "")
        self._trained: Trained | None = None
        self.quality, self.problems = QualityView(), ProblemsButton()
        self.saved = Label(role="muted", wrap=True)
        copy = button("Save a copy…", self._ask_where)
        footer = hbox(self.quality.details_button, self.problems, (self.saved, 1), copy, spacing=10)
        fill(self.column, (self.quality, 1), footer)
        self._copying = Job(self)
        self._copying.failed.connect(lambda message: self.saved.say(message, "bad"))

    def present(self, trained: Trained) -> None:
        self._trained = trained
        self.quality.present(trained.training.model, trained.report, trained.library)
        self.problems.set_problems(trained.training.problems)
        self._tell_saved(trained, trained.path)

    def _tell_saved(self, trained: Trained, path: Path) -> None:
        self.saved.say(f"Saved as “{path.name}”. {trained.training.kept_spellings}", "muted")
        self.saved.setToolTip(tooltip(str(path)))

    def _ask_where(self) -> None:
        if (trained := self._trained) is None:
            return

        def copy(path: Path) -> None:
            def work(_: Progress) -> None:
                check_destination(path)
                trained.training.model.save(path)

            self._copying.save(work, lambda _: self._tell_saved(trained, path))

        kinds = {"Patchword model": MODEL_SUFFIX}
        choose_destination(self, "Save a copy", kinds, copy, Path.home() / trained.path.name)
