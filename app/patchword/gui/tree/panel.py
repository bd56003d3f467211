"""The label tree, beside the meaning and the photos of its chosen word or link."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QPushButton, QToolButton, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.library.sheet import PhotoSheet
from patchword.gui.state.session import Session
from patchword.gui.theme import icon
from patchword.gui.tree.canvas import TreeCanvas
from patchword.gui.tree.drawing import Choice, Drawing
from patchword.gui.tree.meaning import meaning
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.prompts import choose_destination, show_error
from patchword.gui.widgets.text import ElidedLabel, Label
from patchword_core.errors import PatchwordError
from patchword_core.library.pair_counts import PairCounts
from patchword_core.predictions import Lexicon
from patchword_core.vocabulary.hierarchy import leaf
from patchword_core.vocabulary.spelling import word_key

_NO_TREE = "The label tree shows which words go together. It appears once a model is trained."
_LEGEND = "Click a word or a link. Dashes join words that are seldom together."
_MOST_PHOTOS = 60


class TreePanel(QWidget):
    """The tree of the folder's words, or else that of the chosen model.

    `searched` asks for the library, with a search.
    """

    searched = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.canvas: TreeCanvas | None = None
        self._lexicon: Lexicon | None = None
        self._counts: PairCounts | None = None
        self._query = ""
        self._arranging, self._counting, self._finding = Job(self), Job(self), Job(self)
        self.message = Label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.search = QLineEdit(placeholderText="Find a word in the tree", clearButtonEnabled=True)
        self.save = QToolButton(autoRaise=True)
        self.save.setToolTip("Save as SVG or PNG")
        self.save.setIcon(icon("save"))
        self.save.setAccessibleName(self.save.toolTip())
        self.title, self.sentence = Label(role="heading", wrap=True), Label(wrap=True)
        self.photos = PhotoSheet(session, "The word's or the link's photos", most_columns=2)
        self.show_all = QPushButton("Show in the library")
        self.legend = ElidedLabel(role="muted")
        self._side = QWidget()
        self._side.setFixedWidth(19 * self.fontMetrics().height())
        top = hbox((self.search, 1), self.save)
        about = (self.title, self.sentence, (self.photos, 1), self.show_all)
        vbox(top, 4, *about, on=self._side, margins=8)
        self._middle = vbox((self.message, 1), self.legend, margins=0, spacing=0)
        self.legend.setContentsMargins(8, 4, 8, 4)
        hbox((self._middle, 1), self._side, on=self, margins=0, spacing=0)
        self._show_message(_NO_TREE)

        for job in (self._arranging, self._counting, self._finding):
            job.failed.connect(partial(session.failed.emit, "Could not show the label tree"))
        self.search.textChanged.connect(self._find)
        self.save.clicked.connect(self._ask_where)
        self.show_all.clicked.connect(lambda: self.searched.emit(self._query))
        self.photos.activated.connect(lambda index: self._open(self.photos.files[index.row()]))
        session.folder.switched.connect(self._start_over)
        session.folder.updated.connect(self._follow_folder)
        session.model.changed.connect(self._follow_folder)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_folder()

    def choose(self, choice: Choice, *, centre: bool = False) -> None:
        if self.canvas is not None:
            self.canvas.mark(choice, centre=centre)
            self.photos.scrollToTop()
            self._explain()

    def _start_over(self) -> None:
        self._arranging.drop()
        self._lexicon = None
        self._show_message(_NO_TREE)

    def _follow_folder(self) -> None:
        if not self.isVisible():
            return
        lexicon = self._session.folder.overview.lexicon or self._session.model.lexicon
        if lexicon is self._lexicon:
            self._count()
            return
        self._lexicon = lexicon
        self._arranging.drop()
        if lexicon is None or lexicon.kind == "suggested" or not lexicon.words:
            self._show_message(_NO_TREE)
        else:
            self._show_message("Arranging the words…")
            font = self.font()
            self._arranging.run(lambda _: Drawing(lexicon, font), self._show_drawing)

    def _show_message(self, text: str) -> None:
        if self.canvas is not None:
            self.canvas.hide()
            self.canvas.deleteLater()
        self.canvas = self._counts = None
        self._counting.drop()
        self._finding.drop()
        self.photos.show_files(())
        self.message.say(text)
        for part in (self._side, self.legend):
            part.setVisible(not text)

    def _show_drawing(self, drawing: Drawing) -> None:
        self._show_message("")
        self.canvas = TreeCanvas(drawing, self._hint)
        self.canvas.clicked.connect(self.choose)
        self._middle.insertWidget(0, self.canvas, 1)
        self.canvas.show()
        self._middle.activate()
        drawn, links = len(drawing.links), len(drawing.lexicon.edges)
        thinned = f" These are the strongest {drawn:,} of {links:,} links."
        self.legend.setText(_LEGEND + thinned * (drawn < links))
        self.choose((int(drawing.lexicon.counts.argmax()),), centre=True)
        self._count()

    def _count(self) -> None:
        if self.canvas is not None and (library := self._session.folder.library):
            words, links = self.canvas.drawing.lexicon.words, self.canvas.drawing.links
            self._counting.run_next(lambda _: library.pair_counts(words, links), self._take_counts)

    def _take_counts(self, counts: PairCounts) -> None:
        if self.canvas is not None:
            self._counts, self.canvas.drawing.excluding = counts, counts.sign < 0
            self.canvas.viewport().update()
            self._explain()

    def _explain(self) -> None:
        library = self._session.folder.library
        if self.canvas is None or self._counts is None or library is None:
            return
        title, sentence, query = meaning(self.canvas.drawing, self._counts, self.canvas.chosen)
        self.title.setText(title)
        self.sentence.setText(sentence)
        self._query = query
        self._finding.run(
            lambda _: tuple(library.search(query).files[:_MOST_PHOTOS]), self.photos.show_files
        )

    def _hint(self, choice: Choice) -> str:
        if self.canvas is None or self._counts is None:
            return ""
        title, sentence, _ = meaning(self.canvas.drawing, self._counts, choice)
        return (
            f"{title if choice[1:] else self.canvas.drawing.lexicon.words[choice[0]]}\n{sentence}"
        )

    def _find(self, text: str) -> None:
        """Choose the word that begins with the text, or else has it. The commonest goes first."""
        if self.canvas is None or not (wanted := word_key(text)):
            return
        lexicon = self.canvas.drawing.lexicon
        matches = [
            ((last := leaf(key)) == wanted, last.startswith(wanted), lexicon.counts[word], word)
            for word, key in enumerate(map(word_key, lexicon.words))
            if wanted in key
        ]
        if matches:
            self.choose((max(matches)[-1],), centre=True)
        else:
            self.title.setText("No word matches")
            self.sentence.clear()

    def _open(self, file: str) -> None:
        self.searched.emit(self._query)
        self._session.listing.reveal(file)

    def _ask_where(self) -> None:
        kinds = {"SVG drawing": ".svg", "PNG image": ".png"}
        start = Path.home() / "label-tree"
        choose_destination(self, "Save the label tree", kinds, self._save, start)

    def _save(self, path: Path) -> None:
        try:
            if self.canvas is not None:
                self.canvas.drawing.save(path, self.palette())
        except PatchwordError as error:
            show_error(self, "Could not save the label tree", str(error))
