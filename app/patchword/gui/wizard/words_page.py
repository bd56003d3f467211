"""Step 2: which words to learn."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSpinBox, QTableView

from patchword.gui.jobs.job import Job
from patchword.gui.widgets import ElidedLabel, Label, show_error
from patchword.gui.widgets.fields import button, row
from patchword.gui.widgets.table import RecordTable
from patchword.gui.wizard.folders_page import FoldersPage
from patchword.gui.wizard.page import Page
from patchword.gui.wizard.samples import Samples
from patchword.gui.wizard.word_list import ENOUGH_EXAMPLES, WordChoiceList
from patchword_core.catalog.stores import Stores
from patchword_core.model.options import default_min_count
from patchword_core.phrasing import counted
from patchword_core.training.examples import Example
from patchword_core.vocabulary.editor import WordEditor, WordEntry
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.vocabulary.spelling import MAX_VOCABULARY, word_key
from patchword_core.workflows.word_choices import remember_word_choices

_ADVICE = f"Aim for {ENOUGH_EXAMPLES} or more photos of each word that matters to you."


class WordsPage(Page):
    def __init__(self, stores: Stores, folders: FoldersPage) -> None:
        super().__init__(
            "Words",
            "Choose the words to learn",
            "Untick words that cannot be seen in a photo, such as a year or a photographer, and "
            "merge those that mean the same. These choices are kept for the next training.",
        )
        self._stores = stores
        self._folders = folders
        self._examples: list[Example] = []
        self._chosen: dict[Path, WordChoices] = {}
        self._saving = Job(self)
        self._saving.failed.connect(partial(show_error, self, "Could not keep your choices"))
        self.editor = WordEditor((), WordChoices())
        self.words = WordChoiceList()
        self.table = RecordTable(self.words, largest_first=1)
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        triggers = QTableView.EditTrigger
        self.table.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        self.search = QLineEdit(placeholderText="Find a word", clearButtonEnabled=True)
        self.leave_out = button("Leave out", self._toggle)
        self.rename = button("Rename", self._edit)
        self.merge = button("Merge", self._merge)
        self.merge.setToolTip(
            "Select several words with Ctrl or Shift. The commonest gives the name."
        )
        self.restore = button("Restore", self._restore)
        self.restore.setToolTip("Take back a rename or a merge")
        self.least = QSpinBox(minimum=1, maximum=100_000)
        self._usual_least = self.least.value()
        self.shown_word = ElidedLabel(role="heading")
        self.samples = Samples(stores, columns=2, most=8)
        self.summary = Label()

        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.addWidget(self.search, 0, 0)
        grid.addWidget(self.table, 1, 0)
        grid.addLayout(row(self.leave_out, self.rename, self.merge, self.restore, None), 2, 0)
        grid.addWidget(self.shown_word, 0, 1)
        grid.addWidget(self.samples, 1, 1, 2, 1)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 2)
        self.column.addLayout(grid, 1)
        threshold = (Label("Learn words with at least"), self.least, Label("photos"))
        self.column.addLayout(row(*threshold, None, self.summary))
        self.column.addWidget(Label(_ADVICE, role="muted", wrap=True))

        self.search.textChanged.connect(lambda: self._list())
        self.table.picked.connect(self._show_selection)
        self.table.selectionModel().currentChanged.connect(self._keep_to_the_word)
        self.least.valueChanged.connect(self._recount)
        self.words.ticked.connect(self._tick)
        # Queued, because the rows must not be replaced while the editor is still closing.
        self.words.renamed.connect(self._rename_one, Qt.ConnectionType.QueuedConnection)

    def min_count(self) -> int | None:
        """None unless the user has changed it."""
        return None if self.least.value() == self._usual_least else self.least.value()

    def extent(self) -> str:
        """Such as "12 words from 80 photos"."""
        learned = list(filter(self.words.is_learned, self.editor.entries))
        photos = set().union(*(entry.photos for entry in learned))
        return f"{counted(len(learned), 'word')} from {counted(len(photos), 'photo')}"

    def initializePage(self) -> None:
        self._examples, chosen = self._folders.examples(), self.min_count()
        self.editor = WordEditor(
            (example.words for example in self._examples),
            self._chosen.get(self._folders.paths()[0], self._folders.remembered_choices()),
        )
        self._usual_least = default_min_count(len(self._examples))
        self.least.setValue(chosen or self._usual_least)
        self._list()
        self._recount()

    def isComplete(self) -> bool:
        return 0 < sum(map(self.words.is_learned, self.editor.entries)) <= MAX_VOCABULARY

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Here Enter ends a search or a rename; it must not also turn the page.
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)

    def _keep_to_the_word(self, current: QModelIndex) -> None:
        """Space and F2 act on the current cell, wherever in the row the click was."""
        if current.column() > 0:
            stay = QItemSelectionModel.SelectionFlag.NoUpdate
            self.table.selectionModel().setCurrentIndex(current.siblingAtColumn(0), stay)

    def _list(self, current: str | None = None) -> None:
        wanted = word_key(self.search.text())
        self.words.set_rows(
            entry
            for entry in self.editor.entries
            if not wanted or any(wanted in word_key(w) for w in (entry.word, *entry.originals))
        )
        self.table.select(lambda entry: current in (None, entry.word, *entry.originals))
        self._show_selection()

    def _show_selection(self) -> None:
        selected = self.table.selected()
        self.leave_out.setEnabled(bool(selected))
        left_out = bool(selected) and not any(entry.included for entry in selected)
        self.leave_out.setText("Include" if left_out else "Leave out")
        self.rename.setEnabled(len(selected) == 1)
        self.merge.setEnabled(len(selected) > 1)
        self.restore.setEnabled(any(entry.originals != [entry.word] for entry in selected))
        photos = sorted(selected[0].photos) if selected else []
        self.shown_word.setText(f"Photos with “{selected[0].word}”" if selected else "")
        self.samples.show_some([self._examples[photo] for photo in photos])

    def _recount(self) -> None:
        self.words.min_count = self.least.value()
        self.words.repaint()
        entries = self.editor.entries
        learned = sum(map(self.words.is_learned, entries))
        if not learned:
            self.summary.say("No word is left to learn.", "bad")
        elif learned > MAX_VOCABULARY:
            self.summary.say(f"{learned:,} words: the most is {MAX_VOCABULARY:,}.", "bad")
        else:
            parts = [f"{counted(learned, 'word')} to learn"]
            if rare := sum(map(self.words.is_rare, entries)):
                parts.append(f"{rare:,} too rare")
            if left_out := len(entries) - learned - rare:
                parts.append(f"{left_out:,} left out")
            self.summary.say(" · ".join(parts), "body")
        self.completeChanged.emit()

    def _changed(self) -> None:
        self._recount()
        self._show_selection()
        stores, folder = self._stores, self._folders.paths()[0]
        choices = self._chosen[folder] = self.editor.choices()
        self._saving.save(lambda _: remember_word_choices(stores, folder, choices))

    def _tick(self, entry: WordEntry, included: bool) -> None:
        self.editor.include([entry], included)
        self._changed()

    def _toggle(self) -> None:
        selected = self.table.selected()
        self.editor.include(selected, not any(entry.included for entry in selected))
        self._changed()

    def _edit(self) -> None:
        self.table.edit(self.table.selectionModel().selectedRows()[0])

    def _rename_one(self, entry: WordEntry, name: str) -> None:
        self._name([entry], name)

    def _merge(self) -> None:
        selected = self.table.selected()
        self._name(selected, max(selected, key=lambda entry: len(entry.photos)).word)

    def _name(self, entries: list[WordEntry], name: str) -> None:
        self.editor.rename(entries, name)
        self._list(name)
        self._changed()

    def _restore(self) -> None:
        selected = self.table.selected()
        self.editor.restore(selected)
        self._list(selected[0].originals[0])
        self._changed()
