"""The export's choices for a data set. Those that a format lacks are greyed out."""

from PySide6.QtWidgets import QCheckBox, QSpinBox, QVBoxLayout, QWidget

from patchword.gui.widgets import Label
from patchword.gui.widgets.choosers import choose_file
from patchword.gui.widgets.fields import PathField, row
from patchword_core.options import FORMATS, DataSetOptions, ExportFormat


class DataSetFields(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._info = FORMATS["csv"]
        self.images = QCheckBox("Copy the images")
        self.validation = QSpinBox(maximum=50, singleStep=5, suffix="%")
        self.validation.setSpecialValueText("None")
        self.validation.setAccessibleName("Share held out for validation")
        self.validation.setToolTip("Frames of one burst stay on the same side.")
        self.labels = PathField(self._browse, "Optional: a file with one word a line")
        self._held_out, self._classes = Label("Hold out for validation"), Label("Fixed classes")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(self.images, None, self._held_out, self.validation))
        layout.addLayout(row(self._classes, self.labels))

    def follow(self, format: ExportFormat) -> None:
        self._info = info = FORMATS[format]
        self.images.setChecked(format == "yolo")
        for part in (self.images, self._held_out, self.validation):
            part.setEnabled(info.is_data_set)
        for other in (self._classes, self.labels):
            other.setEnabled(info.numbers_words)

    def options(self, finished_only: bool) -> DataSetOptions:
        if not self._info.is_data_set:
            return DataSetOptions(finished_only)
        labels = self.labels.path() if self._info.numbers_words else None
        share = self.validation.value() / 100
        return DataSetOptions(finished_only, self.images.isChecked(), share, labels)

    def _browse(self) -> None:
        choose_file(self, "Choose the list of classes", "Text (*.txt)", self.labels.set_path)
