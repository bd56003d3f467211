"""How good a saved model is."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from patchword.gui.dialogs.base import Dialog
from patchword.gui.dialogs.quality_view import QualityView
from patchword_core.model.model import Model, load_model


class QualityDialog(Dialog):
    def __init__(self, model: Path, parent: QWidget | None = None) -> None:
        super().__init__(f"Quality of “{model.stem}”", "", parent)
        self.view: QualityView | None = None
        self.body.addStretch()
        self.resize(960, 640)
        self.job.run(lambda progress: load_model(model), self._show, "Reading the model")

    def _show(self, model: Model) -> None:
        self.view = QualityView(model.quality, model.lexicon)
        self.body.addWidget(self.view, 1)
