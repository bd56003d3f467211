"""Learns from the user's decisions, and compares the new model with the earlier one."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from patchword.gui.dialogs.base import Dialog
from patchword.gui.dialogs.comparison_view import ComparisonView
from patchword.gui.dialogs.problems import ProblemsButton
from patchword.gui.dialogs.quality_view import QualityView
from patchword.gui.dialogs.training_view import NOTHING_LOST, TrainingView
from patchword.gui.widgets.choosers import choose_folder
from patchword.gui.widgets.fields import button
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.train_again import Retraining, missing_folders, relocate, train_again


class TrainAgainDialog(Dialog):
    model_chosen = Signal(Path)

    def __init__(
        self, stores: Stores, model: Path, folder: Path, parent: QWidget | None = None
    ) -> None:
        introduction = (
            "Learning from the words that you accepted and rejected, and the regions that you "
            f"renamed. You can cancel at any time. {NOTHING_LOST}"
        )
        super().__init__("Train again", introduction, parent)
        self._stores, self._earlier, self._folder = stores, model, folder
        self._missing: Path | None = None
        self._without: list[Path] = []
        self.retraining: Retraining | None = None
        self.training = TrainingView(self.job, self.job_panel)
        self.body.addWidget(self.training, 1)
        self.body.addStretch()
        self.problems = ProblemsButton()
        self.add_side(self.problems)
        self.locate = button("Find the folder…", self._ask_where, "open")
        self.skip = button("Train without it", self._do_without)
        for side in (self.locate, self.skip):
            self.add_side(side)
        self.use = self.add_main_button("Use the new model", self._use)
        self.use.setEnabled(False)
        self.close_button.setText("Cancel")
        self.resize(820, 600)
        self.job.failed.connect(self._fail)
        self._start()

    def _start(self, found: Path | None = None) -> None:
        stores, model, missing, without = self._stores, self._earlier, self._missing, self._without

        def work(progress: Progress) -> Retraining | Path:
            if missing and found:
                relocate(stores, missing, found)
            for folder in missing_folders(stores, model):
                if folder not in without:
                    return folder
            workers = stores.settings.workers()
            return train_again(
                stores, model, self._folder, workers=workers, progress=progress, without=without
            )

        self._offer_search(False)
        self.notice.say("")
        self._missing = missing if found else None
        self.job.run(work, self._take)

    def _take(self, outcome: Retraining | Path) -> None:
        if isinstance(outcome, Retraining):
            self._compare(outcome)
            return
        self._missing = outcome
        self._offer_search(True)
        self.notice.say(
            f"The model also learned from “{outcome}”, which cannot be found. Where is it now?",
            "warning",
        )

    def _offer_search(self, offered: bool) -> None:
        self.training.setVisible(not offered)
        self.locate.setVisible(offered)
        self.skip.setVisible(offered)
        self.resize(self.width(), 0 if offered else 600)

    def _ask_where(self) -> None:
        title = f"Where is “{self._missing.name}”?" if self._missing else ""
        choose_folder(self, title, self._start, self._folder.parent)

    def _do_without(self) -> None:
        self._without += filter(None, [self._missing])
        self._start()

    def _fail(self) -> None:
        if self._missing is not None:
            # The folder that was chosen may have been the wrong one.
            self._offer_search(True)
            return
        self.training.hide()
        self.use.hide()
        self.introduction.say("The earlier model is unchanged.")
        self.close_button.setText("Close")
        self.resize(self.width(), 0)

    def _compare(self, retraining: Retraining) -> None:
        self.retraining = retraining
        self.training.hide()
        model = retraining.training.model
        self.comparison: ComparisonView | QualityView
        if retraining.comparable:
            tested = (
                f"Both models were tested on the same {counted(retraining.after.photos, 'photo')}"
                ", with whole scenes held out. Where there are captions, they are the answers."
            )
            qualities = retraining.before, retraining.after, model.quality
            self.comparison = ComparisonView(*qualities, model.lexicon)
        else:
            tested = "The two models cannot be compared: one was not tested on unseen scenes."
            self.comparison = QualityView(model.quality, model.lexicon)
        self.introduction.say(
            f"{tested}\nThe new one is saved as “{retraining.path.name}”, and "
            f"“{self._earlier.name}” is kept."
        )
        self.body.insertWidget(0, self.comparison, 1)
        self.problems.set_problems(retraining.training.problems)
        self.close_button.setText("Keep the earlier model")
        self.use.setEnabled(True)

    def _use(self) -> None:
        if self.retraining is not None:
            self.accept()
            self.model_chosen.emit(self.retraining.path)
