"""Asks for a new word's name, and for leave to look at the photos where that is still to do."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from patchword.gui.dialogs.base import Dialog
from patchword.gui.dialogs.download_notice import DownloadNotice
from patchword_core.errors import PatchwordError
from patchword_core.options import FeatureKind
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.matching import meant
from patchword_core.vocabulary.spelling import checked_word
from patchword_core.workflows.downloads import Download, needed_for_training


class LookDialog(Dialog):
    """`unseen` is the folder's number of photos if none has been looked at, and otherwise 0."""

    requested = Signal(str)

    def __init__(
        self, stores: Stores, title: str, introduction: str, unseen: int, parent: QWidget
    ) -> None:
        if unseen:
            introduction += (
                f" Patchword first looks at the {counted(unseen, 'photo')} here, once, and shows "
                "results as it goes."
            )
        super().__init__(title, introduction.strip(), parent)
        self._unseen = unseen
        self.download = DownloadNotice(stores, self._needed)
        self.classic = QCheckBox("Do without the download, and go by colour and texture alone")
        self.body.addWidget(self.download)
        self.body.addWidget(self.classic)
        self.main = self.add_main_button("Find", self._request)
        self.close_button.setText("Cancel")
        self.download.changed.connect(self.update_controls)
        self.classic.toggled.connect(self.download.refresh)
        self.download.refresh()
        self.resize(480, 0)

    def update_controls(self) -> None:
        self.classic.setVisible(self.download.download is not None or self.classic.isChecked())
        self.main.setText(self.download.button_text("Find"))

    @property
    def _features(self) -> FeatureKind:
        return "classic" if self.classic.isChecked() else "deep"

    def _needed(self, stores: Stores) -> Download | None:
        return needed_for_training(stores, self._features) if self._unseen else None

    def _request(self) -> None:
        self.accept()
        self.requested.emit(self._features)


class NewWordDialog(LookDialog):
    """A last level stands for the nested word in `vocabulary` that has it."""

    def __init__(
        self, stores: Stores, examples: int, unseen: int, vocabulary: Sequence[str], parent: QWidget
    ) -> None:
        subject = "this photo shows" if examples == 1 else f"these {examples:,} photos show"
        introduction = (
            f"Name what {subject}. Then pick the right ones from a page of candidates, and the "
            "next page is better."
        )
        super().__init__(stores, "New word", introduction, unseen, parent)
        self.word, self._vocabulary = "", vocabulary
        self.field = QLineEdit(placeholderText="The word")
        self.field.setAccessibleName("The word")
        self.body.insertWidget(0, self.field)
        self.field.setFocus()

    def _request(self) -> None:
        try:
            typed = checked_word(self.field.text())
            self.word = meant(typed, self._vocabulary) or typed
        except PatchwordError as error:
            self.notice.complain(str(error))
        else:
            super()._request()
