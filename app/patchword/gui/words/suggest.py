"""Asks which words to suggest, and for leave to download the model that does it."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from patchword.gui.state.session import Session
from patchword.gui.widgets.cards import Notice
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.download import DownloadNotice
from patchword.gui.widgets.fields import Options
from patchword.gui.widgets.layouts import fill
from patchword_core.errors import PatchwordError
from patchword_core.store.stores import Stores
from patchword_core.workflows.downloads import needed_for_suggestions
from patchword_core.workflows.suggest import parse_words, starter_vocabulary

_INTRODUCTION = (
    "With no captions and no training, a general model picks words for each photo from a list. "
    "It spells them as you do. You then review them, and can train a model from the result."
)
_BESIDE = (
    "The trained model's words and regions stay. These suggestions add the words that it lacks."
)


def open_suggest(session: Session, window: QWidget) -> None:
    if library := session.folder.library:
        lexicon = session.folder.overview.lexicon
        annotated = lexicon is not None and lexicon.kind == "trained"
        dialog = SuggestDialog(
            session.stores, library.settings.own_words, window, annotated=annotated
        )
        dialog.requested.connect(session.suggest)
        dialog.typed.connect(lambda text: session.folder.remember(own_words=text))
        dialog.open()


class SuggestDialog(Dialog):
    requested = Signal(object)
    typed = Signal(str)

    def __init__(
        self,
        stores: Stores,
        typed: str,
        parent: QWidget | None = None,
        *,
        annotated: bool = False,
    ) -> None:
        super().__init__("Suggest words", _INTRODUCTION, parent)
        self._starter = starter_vocabulary()
        sources = {
            "starter": ("Starter vocabulary", f"{len(self._starter)} everyday things and scenes."),
            "own": (
                "My own words",
                "Words or phrases, with commas or new lines between. English works best.",
            ),
        }
        self.source = Options(sources, "own" if typed else "starter")
        self.starter = QListWidget()
        self.starter.setFlow(QListWidget.Flow.LeftToRight)
        self.starter.setWrapping(True)
        self.starter.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.starter.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        em = self.fontMetrics().height()
        self.starter.setGridSize(QSize(round(8.5 * em), em + 6))
        self.starter.addItems(self._starter)
        self.own = QPlainTextEdit(typed, placeholderText="heron, fishing boat, low tide")
        self.own.setTabChangesFocus(True)
        self.download = DownloadNotice(stores, needed_for_suggestions)
        self.body.addWidget(self.source)
        for words in (self.starter, self.own):
            self.body.addWidget(words, 1)
        fill(self.body, Notice(_BESIDE if annotated else ""), self.download)
        self.main = self.add_main_button("Suggest", self._request)
        self.close_button.setText("Cancel")
        self.source.changed.connect(self.update_controls)
        self.source.buttons["own"].clicked.connect(lambda: self.own.setFocus())
        self.download.changed.connect(self.update_controls)
        self.download.refresh()
        self.resize(680, 500)

    def update_controls(self) -> None:
        self.starter.setVisible(self.source.value() == "starter")
        self.own.setVisible(self.source.value() == "own")
        self.main.setText(self.download.button_text("Suggest"))
        self.notice.say("")

    def _request(self) -> None:
        own, typed = self.source.value() == "own", self.own.toPlainText()
        try:
            words = parse_words(typed) if own else self._starter
            if own:
                self.typed.emit(typed)
        except PatchwordError as error:
            self.notice.complain(str(error))
            return
        self.accept()
        self.requested.emit(words)
