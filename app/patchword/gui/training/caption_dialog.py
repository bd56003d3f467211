"""The options that say where a folder's captions are and how to read them."""

import csv
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QLineEdit, QWidget

from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import Dropdown, PathField
from patchword.gui.widgets.prompts import choose_file
from patchword.gui.widgets.text import Label
from patchword_core.formats.text.languages import LANGUAGES
from patchword_core.options import CaptionOptions, SourceKind, Style

_SOURCES: dict[SourceKind, str] = {
    "tables": "Tables (CSV, xlsx, JSONL)",
    "text": "A .txt beside each photo",
    "sidecars": "XMP sidecars",
    "embedded": "Keywords inside photos",
    "descriptions": "Descriptions inside photos",
    "shapes": "YOLO, CVAT, VOC and labelme files",
}
_STYLES: dict[Style, str] = {
    "auto": "Decide from the captions",
    "keywords": "Keywords, kept whole",
    "sentences": "Sentences, split into words",
}
_CAPTION_FILES = "Caption files (*.csv *.tsv *.xlsx *.json *.jsonl *.jsonld *.xml *.txt)"


def _automatic(text: str | None, example: str) -> QLineEdit:
    return QLineEdit(text or "", placeholderText=f"Automatic, or {example}")


class CaptionDialog(Dialog):
    chosen = Signal(object)

    def __init__(self, folder: Path, options: CaptionOptions, parent: QWidget) -> None:
        introduction = (
            f"Captions are found without being told. Change these only if those of "
            f"“{folder.name}” are missed or misread."
        )
        super().__init__("Caption options", introduction, parent)
        self._folder, self._given = folder, options
        self.sources = {kind: QCheckBox(title) for kind, title in _SOURCES.items()}
        boxes = QGridLayout()
        for position, (kind, box) in enumerate(self.sources.items()):
            box.setChecked(kind in options.sources or not options.sources)
            boxes.addWidget(box, *divmod(position, 2))
        self.folder_names = QCheckBox("Use the names of subfolders as words")
        self.folder_names.setChecked(options.reads("folders"))
        self.file = PathField(self._browse, "None. If given, only this file is read")
        self.file.edit.textChanged.connect(self.update_controls)
        self.file.edit.setText(options.file or "")
        self.caption_style = Dropdown(_STYLES, options.style)
        by_name = dict(sorted(LANGUAGES.items(), key=lambda language: language[1]))
        self.language = Dropdown(by_name, options.language)
        self.file_column = _automatic(options.file_column, "the heading over the file names")
        headings = ", ".join(f'"{each}"' if "," in each else each for each in options.word_columns)
        self.word_columns = _automatic(headings, "headings with commas between")
        self.separator = _automatic(options.separator, "what stands between keywords, such as ;")
        self.encoding = _automatic(options.encoding, "a name such as cp1252")

        form = QFormLayout(horizontalSpacing=14)
        form.addRow(Label("Where to look", role="heading"))
        form.addRow("Read", boxes)
        form.addRow("", self.folder_names)
        form.addRow("Caption &file", self.file)
        form.addRow(Label("How to read them", role="heading"))
        form.addRow("Captions &are", self.caption_style)
        form.addRow("&Language", self.language)
        form.addRow("File &column", self.file_column)
        form.addRow("&Word columns", self.word_columns)
        form.addRow("&Separator", self.separator)
        form.addRow("&Encoding", self.encoding)
        self.body.addLayout(form)
        self.main = self.add_main_button("Read again", self._apply)
        self.close_button.setText("Cancel")
        self.resize(620, 0)

    def update_controls(self) -> None:
        for box in self.sources.values():
            box.setEnabled(not self.file.edit.text().strip())

    def _browse(self) -> None:
        choose_file(self, "Choose a caption file", _CAPTION_FILES, self.file.set_path, self._folder)

    def _apply(self) -> None:
        typed = self.file.edit.text().strip()
        ticked = [kind for kind, box in self.sources.items() if box.isChecked()]
        everything = bool(typed) or len(ticked) == len(_SOURCES)
        if self.folder_names.isChecked():
            ticked.append("folders")
        if not everything and not ticked:
            self.notice.complain("Tick at least one place to look for captions.")
            return
        headings = next(csv.reader([self.word_columns.text()], skipinitialspace=True), [])
        options = replace(
            self._given,
            file=str(self._folder / typed) if typed else None,
            sources=() if everything else tuple(ticked),
            folder_names=self.folder_names.isChecked(),
            style=self.caption_style.value(),
            language=self.language.value(),
            file_column=self.file_column.text().strip() or None,
            word_columns=tuple(filter(None, map(str.strip, headings))),
            separator=self.separator.text() or None,
            encoding=self.encoding.text().strip() or None,
        )
        self.accept()
        self.chosen.emit(options)
