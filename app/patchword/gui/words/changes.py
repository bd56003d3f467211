"""A word's context menu, and the dialog that renames, merges or moves the word."""

from dataclasses import replace
from functools import partial
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QLineEdit, QListWidget, QMenu, QWidget

from patchword.gui.state.session import Session
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.layouts import fill
from patchword.gui.widgets.prompts import confirm
from patchword.gui.widgets.text import Label, menu_text
from patchword_core.library import Branch, quote
from patchword_core.phrasing import counted
from patchword_core.vocabulary.hierarchy import is_nested, is_within, leaf, parent, under
from patchword_core.vocabulary.kinds import Kind
from patchword_core.vocabulary.matching import completions, near_matches, offers
from patchword_core.vocabulary.spelling import word_key

Purpose = Literal["rename", "merge", "move"]
_CHANGES: dict[Purpose, str] = {
    "rename": "&Rename…",
    "merge": "&Merge into…",
    "move": "Move &under…",
}
_TEXTS: dict[Purpose, tuple[str, str]] = {
    "rename": ("Rename the word", "The new name"),
    "merge": ("Merge the word", "Find the word to merge it into"),
    "move": ("Move the word", "A parent, old or new. Leave it empty for the top"),
}
KIND_MEANINGS: dict[Kind, str] = {
    "subject": "suggested by its looks",
    "event": "suggested by when a photo was taken",
    "place": "suggested by where a photo was taken",
    "other": "not suggested",
}


class WordMenu(QMenu):
    """A word's context menu. Without a `row`, it only offers to bring removed words back."""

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
        if row.is_word and row.kind == "subject":
            self.addAction("&Find more", partial(self._session.more_wanted.emit, row.word))
            self.addSeparator()
        changes = [
            self.addAction(title, partial(self._ask, row, purpose))
            for purpose, title in _CHANGES.items()
        ]
        kinds = self.addMenu("&Kind")
        group = QActionGroup(kinds)
        for kind, meaning in KIND_MEANINGS.items():
            title = f"&{kind.capitalize()}: {meaning}"
            action = group.addAction(kinds.addAction(title, partial(self._set_kind, row, kind)))
            action.setCheckable(True)
            action.setChecked(kind == row.kind)
        never = self.addAction("&Never suggest", partial(self._toggle_suggesting, row))
        never.setCheckable(True)
        never.setChecked(row.never_suggested)
        self.addSeparator()
        remove = self.addAction("Remove from &all photos…", partial(self._ask_to_remove, row))
        # Until the captions are read, some of the words that a change concerns are not known.
        for action in (*changes, kinds.menuAction(), never, remove):
            action.setEnabled(not self._session.folder.reading.busy)

    def _ask(self, row: Branch, purpose: Purpose) -> None:
        WordChangeDialog(self._session, row, purpose, self._window).open()

    def _set_kind(self, row: Branch, kind: Kind) -> None:
        label = f"Set the kind of “{row.word}” to {kind}"
        self._session.decisions.reword(label, lambda words: words.set_kind(row.word, kind))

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


class WordChangeDialog(Dialog):
    def __init__(
        self, session: Session, row: Branch, purpose: Purpose, window: QWidget | None
    ) -> None:
        title, placeholder = _TEXTS[purpose]
        below = ", with the words below it," * row.is_parent
        introduction = (
            f"“{row.word}”{below} is on {counted(row.photos, 'photo')}. "
            "No file changes until you write keywords."
        )
        super().__init__(title, introduction, window)
        self._session, self._old, self._purpose = session, row.word, purpose
        tree = session.folder.overview.tree
        self._others = {one.word: one for one in tree if not is_within(one.word, row.word)}
        self._offered: dict[str, str] = {}
        self.field = QLineEdit(placeholderText=placeholder)
        self.field.setAccessibleName(placeholder)
        self.choices = QListWidget()
        self.choices.setAccessibleName("The folder's words")
        self.outcome = Label(wrap=True)
        fill(self.body, self.field, self.choices, self.outcome)
        self.close_button.setText("Cancel")
        self.main = self.add_main_button("Rename", self._change)
        if purpose == "rename":
            self.choices.hide()
            self.field.setText(leaf(row.word))
            self.field.selectAll()
        self.field.textChanged.connect(self._list_choices)
        self.choices.itemSelectionChanged.connect(self._show_outcome)
        self.resize(460, 0 if purpose == "rename" else 420)
        self._list_choices()

    def _list_choices(self) -> None:
        typed, others = self.field.text().strip(), list(self._others)
        if typed and self._purpose == "move":
            self._offered = offers(typed, others)
        elif typed:
            self._offered = {word: word for word in completions(typed, others)}
        else:
            alike = near_matches(self._old, others) if self._purpose == "merge" else []
            self._offered = {word: word for word in (*alike, *others)}
        self.choices.clear()
        self.choices.addItems(list(self._offered))
        self.choices.setCurrentRow(0 if typed else -1)
        self._show_outcome()

    def _new_name(self) -> str | None:
        typed = " ".join(self.field.text().split())
        chosen = next((self._offered.get(one.text()) for one in self.choices.selectedItems()), None)
        if self._purpose == "merge":
            return chosen
        if self._purpose == "move":
            return None if chosen and is_within(chosen, self._old) else under(self._old, chosen)
        return typed if is_nested(typed) or not typed else under(typed, parent(self._old))

    def _show_outcome(self) -> None:
        new = self._new_name()
        key = word_key(new or "")
        other = next((one for one in self._others.values() if word_key(one.word) == key), None)
        self.main.setEnabled(bool(new) and new != self._old)
        self.main.setText("Merge" if other else self._purpose.capitalize())
        if other:
            photos = counted(other.photos, "photo")
            self.outcome.setText(f"It becomes one with “{other.word}”, which is on {photos}.")
        else:
            self.outcome.setText(f"It becomes “{new}”." if self.main.isEnabled() else " ")

    def _change(self) -> None:
        old, new, listing = self._old, self._new_name(), self._session.listing
        if new:
            joining = {"Merge": "into", "Rename": "to", "Move": "to"}[verb := self.main.text()]
            label = f"{verb} “{old}” {joining} “{new}”"
            self._session.decisions.reword(label, lambda words: words.rename(old, new))
            if listing.filter.word == old:
                listing.narrow(replace(listing.filter, word=new))
            if listing.filter.query == quote(old):
                listing.narrow(replace(listing.filter, query=quote(new)))
            self.accept()
