"""Trains a model on suggested words: the one place where guesses serve as captions."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QWidget

from patchword.gui.state.session import Session
from patchword.gui.training.plan import FEATURES
from patchword.gui.training.progress import TrainingView
from patchword.gui.training.quality import QualityView
from patchword.gui.widgets.cards import Notice
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.download import DownloadNotice
from patchword.gui.widgets.fields import Options
from patchword.gui.widgets.layouts import fill, vbox
from patchword.gui.widgets.problems import ProblemsButton
from patchword.gui.widgets.text import Label
from patchword_core.options import FeatureKind, TrainOptions
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.downloads import needed_for_training
from patchword_core.workflows.train import Training, save_training, train_model

_INTRODUCTION = (
    "Makes a model of your own from this folder's suggested words. It names the regions of each "
    "photo, draws the label tree, and keeps learning from your review."
)
_WARNING = (
    "Suggestions that you have not reviewed will serve as captions, mistakes included, so the "
    "model and its quality figures rest on model-labelled captions. Wherever you have accepted or "
    "rejected a word, your decision wins."
)


def open_train_from_suggestions(session: Session, window: QWidget) -> None:
    if session.path:
        dialog = TrainFromSuggestionsDialog(session.stores, session.path, window)
        dialog.model_chosen.connect(session.annotate_with)
        dialog.model_chosen.connect(session.note_training)
        dialog.open()


class TrainFromSuggestionsDialog(Dialog):
    model_chosen = Signal(Path)

    def __init__(self, stores: Stores, folder: Path, parent: QWidget | None = None) -> None:
        super().__init__("Train from these", _INTRODUCTION, parent)
        self._stores = stores
        self._folder = folder
        self.saved: Path | None = None
        self.warning = Notice(_WARNING, "warning")
        self.features = _FeatureChoice(stores)
        self.training = TrainingView(self.job, self.job_panel)
        fill(self.body, self.warning, self.features, (self.training, 1), (None, 0))
        self.problems = ProblemsButton()
        self.add_side(self.problems)
        self.main = self.add_main_button("Train", self._go_on)
        self.close_button.setText("Cancel")
        self.features.changed.connect(self.update_controls)
        self.update_controls()
        self.resize(760, 400)

    def update_controls(self) -> None:
        choosing = not self.job.busy and self.saved is None
        self.warning.setVisible(choosing)
        self.features.setVisible(choosing)
        self.training.setVisible(self.job.busy)
        self.main.setEnabled(not self.job.busy)
        train = self.features.notice.button_text("Train")
        self.main.setText("Use it and annotate" if self.saved else train)

    def _go_on(self) -> None:
        if self.saved is not None:
            self.accept()
            self.model_chosen.emit(self.saved)
            return
        options = TrainOptions(features=self.features.kinds.value(), from_suggestions=True)
        self.notice.say("")
        self.training.clear()
        self.job.run(partial(_work, self._stores, self._folder, options), self._show_result)

    def _show_result(self, result: tuple[Training, Path]) -> None:
        training, self.saved = result
        saved = f"The model is saved as “{self.saved.name}”. {training.kept_spellings}"
        self.introduction.say(saved.strip())
        self.quality = QualityView(training.model.quality, training.model.lexicon)
        self.body.insertWidget(0, self.quality, 1)
        self.problems.set_problems(training.problems)
        self.close_button.setText("Close")
        grown = self.geometry()
        grown.setSize(self.size().expandedTo(QSize(860, 620)))
        grown.moveCenter(self.geometry().center())
        self.setGeometry(grown)


class _FeatureChoice(QWidget):
    changed = Signal()

    def __init__(self, stores: Stores) -> None:
        super().__init__()
        self.kinds: Options[FeatureKind] = Options(FEATURES, "deep")
        self.notice = DownloadNotice(
            stores, lambda stores: needed_for_training(stores, self.kinds.value())
        )
        layout = vbox(on=self, margins=0)
        fill(layout, Label("How it looks at photos", role="heading"), self.kinds, self.notice)
        self.kinds.changed.connect(self.notice.refresh)
        self.notice.changed.connect(self.changed)
        self.notice.refresh()


def _work(
    stores: Stores, folder: Path, options: TrainOptions, progress: Progress
) -> tuple[Training, Path]:
    training = train_model(
        stores, [folder], options, workers=stores.settings.workers(), progress=progress
    )
    path = stores.places.unused_model_path(folder)
    save_training(stores, training, path)
    return training, path
