"""Learns from the user's decisions, and compares the new model with the earlier one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from patchword.gui.dialogs.base import Dialog
from patchword.gui.dialogs.comparison_view import ComparisonView
from patchword.gui.dialogs.problems import ProblemsButton
from patchword.gui.dialogs.quality_view import QualityView
from patchword.gui.dialogs.training_view import NOTHING_LOST, TrainingView
from patchword_core.catalog.stores import Stores
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.workflows.train_again import Retraining, train_again


def _work(stores: Stores, model: Path, folder: Path, progress: Progress) -> Retraining:
    return train_again(stores, model, folder, workers=stores.settings.workers(), progress=progress)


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
        self._earlier = model
        self.retraining: Retraining | None = None
        self.training = TrainingView(self.job, self.job_panel)
        self.body.addWidget(self.training, 1)
        self.body.addStretch()
        self.problems = ProblemsButton()
        self.add_side(self.problems)
        self.use = self.add_main_button("Use the new model", self._use)
        self.use.setEnabled(False)
        self.close_button.setText("Cancel")
        self.resize(820, 600)
        self.job.failed.connect(self._fail)
        self.job.run(partial(_work, stores, model, folder), self._compare)

    def _fail(self) -> None:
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
                ", with whole scenes held out. Your review teaches, and is not part of the test."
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
