"""The first page's empty state: the forms of caption that are understood."""

from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QVBoxLayout

from patchword.gui.widgets import Label
from patchword.gui.widgets.cards import Card

_FORMS = {
    "Keywords": "saved to the files by Lightroom, digiKam, darktable and the like",
    "A table": "CSV or Excel, with a column of file names and a column of words",
    "Text files": "a .txt beside each photo, with keywords or a sentence",
    "A data set": "COCO, YOLO, Pascal VOC, Camtrap DP or Hugging Face metadata",
    "An export": "from CVAT, Label Studio, labelme, CoralNet, Google Photos, Tropy or Omeka",
    "Masks": "a folder of PNG masks with a labels.txt, if you choose Add masks",
    "Folder names": "if you ask for that under Caption options",
    "Your review": "words that you have accepted in Patchword",
}
_NONE = "No captions at all? Open the folder in the main window and choose Suggest words."


class Invitation(Card):
    def __init__(self) -> None:
        super().__init__()
        self.headline = Label(role="title")
        forms = QFormLayout(horizontalSpacing=18, verticalSpacing=8)
        for name, explanation in _FORMS.items():
            forms.addRow(Label(name, role="heading"), Label(explanation))
        column = QVBoxLayout()
        column.setSpacing(14)
        column.addStretch(1)
        column.addWidget(self.headline)
        column.addWidget(Label("Any of these will do as captions:", role="muted"))
        column.addLayout(forms)
        column.addWidget(Label(_NONE, role="muted"))
        column.addStretch(1)
        centred = QHBoxLayout(self)
        centred.addStretch(1)
        centred.addLayout(column)
        centred.addStretch(1)
