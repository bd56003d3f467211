"""The label tree with its search box, buttons and empty states."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QToolButton, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.theme import icon
from patchword.gui.tree.canvas import ZOOM_STEP, TreeCanvas
from patchword.gui.tree.drawing import Drawing, build_drawing
from patchword.gui.tree.painting import save_drawing
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.prompts import choose_destination, show_error
from patchword.gui.widgets.text import ElidedLabel, Label
from patchword_core.errors import PatchwordError
from patchword_core.phrasing import counted
from patchword_core.predictions import Lexicon

_NO_MODEL = "The label tree shows which words go together. Train a model, or open one, to see it."
_SUGGESTED = "Suggested words have no tree yet. Choose “Train from these” to learn one."
# The tree is laid out in whichever of these shapes (width over height) is nearest the panel's.
_STRETCHES = (0.5, 0.8, 1.25, 1.9)
_NAMES_OVERHANG = 80
_NARROW_PANEL = 560


class TreePanel(QWidget):
    word_clicked = Signal(str)
    pair_clicked = Signal(str, str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.canvas: TreeCanvas | None = None
        self.lexicon: Lexicon | None = None
        self._lit: tuple[str, ...] = ()
        self._found: list[str] = []
        self._stretch: float | None = None
        self._arranging = Job(self)
        self._arranging.failed.connect(self._show_message)

        self.search = QLineEdit(placeholderText="Find a word", clearButtonEnabled=True)
        self.search.textChanged.connect(self._find)
        self.search.returnPressed.connect(self._choose_found)
        self._tools = QWidget()
        row = hbox((self.search, 1), on=self._tools, margins=4, spacing=1)
        self._tool(row, "zoom-out", "Zoom out", lambda c: c.zoom_by(1 / ZOOM_STEP))
        self._tool(row, "zoom-in", "Zoom in", lambda c: c.zoom_by(ZOOM_STEP))
        self.fit = self._tool(row, "fit", "Show the whole tree", TreeCanvas.fit)
        self.save = self._tool(row, "save", "Save as SVG or PNG", self._ask_where)

        self.message = Label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(20)
        self.legend = ElidedLabel(role="muted")
        self.legend.setContentsMargins(6, 3, 6, 3)
        self._column = vbox(
            self._tools, (self.message, 1), self.legend, on=self, margins=0, spacing=0
        )
        self._show_message(_NO_MODEL)

    def set_lexicon(self, lexicon: Lexicon | None) -> None:
        known = self.lexicon
        # A renamed word leaves the id as it was.
        if lexicon and known and (lexicon.id, lexicon.words) == (known.id, known.words):
            return
        self._arranging.drop()
        self.lexicon, self._stretch = lexicon, None
        if lexicon is None or lexicon.kind == "suggested":
            self.lexicon = None
            self._show_message(_SUGGESTED if lexicon else _NO_MODEL)
        else:
            self._show_message("Arranging the words…")
            self._arrange()

    def set_lit(self, words: Iterable[str]) -> None:
        lit, self._lit = self._lit, tuple(words)
        if self.canvas is not None and lit != self._lit:
            self.canvas.set_lit(self._lit)

    def showEvent(self, event: QShowEvent) -> None:
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        self._explain()

    def _tool(
        self, row: QHBoxLayout, name: str, purpose: str, act: Callable[[TreeCanvas], object]
    ) -> QToolButton:
        button = QToolButton(autoRaise=True)
        button.setIcon(icon(name))
        button.setToolTip(purpose)
        button.setAccessibleName(purpose)
        button.clicked.connect(lambda: self.canvas and act(self.canvas))
        row.addWidget(button)
        return button

    def _arrange(self) -> None:
        shape = (self.width() - _NAMES_OVERHANG) / max(1, self.height() - 50)
        stretch = min(_STRETCHES, key=lambda stretch: abs(stretch - shape))
        if self.lexicon is not None and self.isVisible() and stretch != self._stretch:
            self._stretch = stretch
            work = partial(build_drawing, self.lexicon, self.font(), stretch)
            self._arranging.run(work, self._show_drawing)

    def _show_message(self, text: str) -> None:
        if self.canvas is not None:
            self.canvas.hide()
            self.canvas.deleteLater()
            self.canvas = None
        self.message.say(text)
        self._tools.setVisible(not text)
        self.legend.setVisible(not text)

    def _show_drawing(self, drawing: Drawing) -> None:
        self._show_message("")
        self.canvas = TreeCanvas(drawing)
        self.canvas.word_clicked.connect(self.word_clicked)
        self.canvas.pair_clicked.connect(self.pair_clicked)
        self._column.insertWidget(1, self.canvas, 1)
        self.canvas.show()
        self._column.activate()
        self.canvas.set_lit(self._lit)
        self._find(self.search.text())

    def _find(self, text: str) -> None:
        self._found = self.canvas.search(text) if self.canvas else []
        self._explain()

    def _choose_found(self) -> None:
        if self._found:
            self.word_clicked.emit(self._found[0])

    def _explain(self) -> None:
        if self.canvas is None:
            return
        lexicon, drawn = self.canvas.drawing.lexicon, len(self.canvas.drawing.links)
        parts = [counted(len(lexicon.words), "word")]
        if self._found:
            parts = [f"{len(self._found):,} found", f"Enter shows “{self._found[0]}”"]
        elif self.search.text().strip():
            parts = ["No word matches"]
        elif self.width() < _NARROW_PANEL:
            parts.append("click a word or a line")
        else:
            if drawn < len(lexicon.edges):
                parts.append(f"the strongest {drawn:,} of {len(lexicon.edges):,} links")
            else:
                parts += ["larger dots are commoner words", "thicker lines are stronger links"]
        self.legend.setText(" · ".join(parts))

    def _ask_where(self, canvas: TreeCanvas) -> None:
        kinds = {"SVG drawing": ".svg", "PNG image": ".png"}
        choose_destination(
            self, "Save the label tree", kinds, self._save, Path.home() / "label-tree"
        )

    def _save(self, path: Path) -> None:
        if self.canvas is None:
            return
        try:
            save_drawing(path, self.canvas.drawing, self.canvas.highlight(), self.palette())
        except PatchwordError as error:
            show_error(self, "Could not save the label tree", str(error))
