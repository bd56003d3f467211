"""The last page: how good the model is, where to save it, and what to annotate with it."""

from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout, QVBoxLayout, QWizard

from patchword.gui.dialogs.problems import ProblemsButton
from patchword.gui.dialogs.quality_view import QualityView
from patchword.gui.widgets import Label
from patchword.gui.widgets.choosers import choose_destination, choose_folder
from patchword.gui.widgets.fields import PathField
from patchword.gui.wizard.page import Page
from patchword_core.places import MODEL_SUFFIX
from patchword_core.store.stores import Stores
from patchword_core.workflows.train import Training


class ResultPage(Page):
    def __init__(self, stores: Stores) -> None:
        super().__init__("Result", "Your model is ready", "")
        self._stores = stores
        self.quality: QualityView | None = None
        self._holder = QVBoxLayout()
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
        self.column.addLayout(self._holder, 1)
        self.column.addLayout(grid)
        self.annotate.toggled.connect(self._update_controls)
        self.destination.edit.textChanged.connect(self._update_controls)
        self.folder.edit.textChanged.connect(self._update_controls)

    def show_training(self, training: Training, photos: Path) -> None:
        if self.quality is not None:
            self.quality.hide()
            self.quality.deleteLater()
        self.quality = QualityView(training.model.quality, training.model.lexicon)
        self._holder.addWidget(self.quality)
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
