"""All that can be done to one of the folder's words."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from patchword.gui.dialogs.word_change import Purpose, WordChangeDialog
from patchword.gui.state.session import Session
from patchword.gui.widgets import confirm, menu_text
from patchword_core.library import Branch
from patchword_core.phrasing import counted

_CHANGES: dict[Purpose, str] = {
    "rename": "&Rename…",
    "merge": "&Merge into…",
    "move": "Move &under…",
}


class WordMenu(QMenu):
    """Without a `row`, it only offers to bring removed words back."""

    def __init__(self, session: Session, row: Branch | None, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._window = session, parent.window()
        if row is not None:
            self._offer_for(row)
        removed = self.addMenu("&Bring back")
        for word in session.folder.overview.removed:
            removed.addAction(menu_text(word), partial(self._restore, word))
        removed.setEnabled(not removed.isEmpty())

    def _offer_for(self, row: Branch) -> None:
        if row.is_word:
            self.addAction("&Find more", partial(self._session.more_wanted.emit, row.word))
            self.addSeparator()
        changes = [
            self.addAction(title, partial(self._ask, row, purpose))
            for purpose, title in _CHANGES.items()
        ]
        never = self.addAction("&Never suggest", partial(self._toggle_suggesting, row))
        never.setCheckable(True)
        never.setChecked(row.never_suggested)
        self.addSeparator()
        remove = self.addAction("Remove from &all photos…", partial(self._ask_to_remove, row))
        # Until the captions are read, some of the words that a change concerns are not known.
        for action in (*changes, never, remove):
            action.setEnabled(not self._session.folder.reading.busy)

    def _ask(self, row: Branch, purpose: Purpose) -> None:
        WordChangeDialog(self._session, row, purpose, self._window).open()

    def _toggle_suggesting(self, row: Branch) -> None:
        label = f"{'Suggest' if row.never_suggested else 'Never suggest'} “{row.word}”"
        self._session.decisions.reword(label, lambda w: w.suggest(row.word, row.never_suggested))

    def _ask_to_remove(self, row: Branch) -> None:
        below = " and the words below it" * row.is_parent
        question = (
            f"Take “{row.word}”{below} from {counted(row.photos, 'photo')}? You can undo this. "
            "No file changes until you write keywords."
        )
        remove = partial(
            self._session.decisions.reword, f"Remove “{row.word}”", lambda w: w.remove(row.word)
        )
        confirm(self._window, "Remove the word", question, "Remove", remove)

    def _restore(self, word: str) -> None:
        self._session.decisions.reword(f"Bring back “{word}”", lambda words: words.restore(word))
