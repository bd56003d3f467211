"""The editor's side panel: the words to give, the tool's settings, and finishing the photo."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QCheckBox, QSlider, QVBoxLayout, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.commands.definitions import RANKS
from patchword.gui.editor.download import ClickDownload
from patchword.gui.editor.editor import Editor
from patchword.gui.editor.tools.brush import SIZES, Brush
from patchword.gui.review.fields import Field
from patchword.gui.state.session import Session
from patchword.gui.theme import tone
from patchword.gui.widgets import Label
from patchword.gui.widgets.fields import row
from patchword.gui.widgets.painting import paint_dot, paint_line
from patchword.gui.widgets.rows import RowList
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL, word_or_background
from patchword_core.phrasing import counted
from patchword_core.vocabulary.spelling import word_key

_NO_TOOL = "Choose a tool beside the photo. C outlines the object that you click."
_WAITING = "Looking at the photo. Your clicks are kept, and the outline follows in a moment."


@dataclass(frozen=True)
class Offered:
    label: str
    key: str = ""
    is_new: bool = False


class OfferedList(RowList[Offered]):
    def __init__(self, editor: Editor) -> None:
        super().__init__("Words for the outline")
        self._sheet = editor.sheet
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def describe(self, row: Offered) -> str:
        return row.label

    def paint_row(self, painter: QPainter, area: QRect, row: Offered) -> None:
        paint_line(painter, area, row.key, tone("muted"))
        dot = QRect(area.left() + 17, area.center().y() - 5, 12, 12)
        paint_dot(painter, dot, self._sheet.colour(row.label), filled=not row.is_new)
        text = f"{row.label} (new word)" if row.is_new else row.label
        paint_line(painter, area.adjusted(37, 0, 0, 0), text, self.palette().text().color())


class OutlinePanel(QWidget):
    finished = Signal()

    def __init__(self, session: Session, editor: Editor, actions: Actions) -> None:
        super().__init__()
        self._session, self._editor = session, editor
        self.state = Label(role="heading")
        self.hint = Label(role="muted", wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        # The list below stays where it is, whatever the hint says.
        self.hint.setMinimumHeight(4 * self.fontMetrics().lineSpacing())
        self.download = ClickDownload(session.stores)
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setMaximum(len(SIZES) - 1)
        self.size_slider.setPageStep(1)
        self.size_slider.setAccessibleName("Size")
        self.size_slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._sizing = QWidget()
        self._sizing.setLayout(row(Label("Size"), self.size_slider))
        self.words = OfferedList(editor)
        self.field = Field("Find a word, or add one (T)", "rename")
        self._finishing = [actions.button(n) for n in ("sharpen", "finish", "finish_as_shown")]
        self._reopen = actions.button("reopen")
        self.learns = QCheckBox("Learn as I outline")
        self.learns.setChecked(editor.loop.wanted)
        self.learns.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.lesson = Label(role="muted", wrap=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 10, 8, 8)
        for widget in (self.state, self.hint, self.download, self.words, self._sizing, self.field):
            layout.addWidget(widget, widget is self.words)
        for widget in (*self._finishing, self._reopen, self.learns, self.lesson):
            layout.addWidget(widget)
        layout.addWidget(actions.button("instructive"))
        self._connect()
        self._update()

    def _connect(self) -> None:
        editor = self._editor
        self.size_slider.valueChanged.connect(editor.set_size)
        self.words.chosen.connect(lambda chosen: editor.give(chosen.label))
        self.field.textChanged.connect(self._list_words)
        self.field.stepped.connect(self.words.move_cursor)
        self.field.entered.connect(self._give_typed)
        self.field.finished.connect(self.finished)
        self.learns.toggled.connect(editor.loop.set_wanted)
        self.download.ready.connect(editor.clicks.set_available)
        editor.words.changed.connect(self._list_words)
        editor.words.wanted.connect(self.field.setFocus)
        for signal in (editor.changed, editor.loop.changed, self._session.photo.changed):
            signal.connect(self._update)

    def _update(self) -> None:
        editor, view = self._editor, self._session.photo.view
        tool, clicks = editor.tool, editor.clicks
        self.download.set_wanted(tool is clicks)
        is_waiting = clicks.available and clicks.is_waiting
        self.hint.setText(_WAITING if is_waiting else tool.hint if tool else _NO_TOOL)
        self._sizing.setVisible(isinstance(tool, Brush))
        if isinstance(tool, Brush):
            self.size_slider.setValue(SIZES.index(tool.size))
        for part in (self.words, self.field):
            part.setEnabled(tool is not None)
        objects = sum(bool(view.outlines[n].word) for n in view.renamed) if view else 0
        is_finished = view is not None and view.finished
        self.state.setText(counted(objects, "outline") + ", finished" * is_finished)
        self._reopen.setVisible(is_finished)
        self._finishing[-1].setVisible(not is_finished)
        self.lesson.setText(editor.loop.status)

    def _list_words(self) -> None:
        choice, typed = self._editor.words, " ".join(self.field.text().split())
        keys = dict(zip(choice.labels, map(str, RANKS), strict=False)) | {BACKGROUND_LABEL: "0"}
        rows = [Offered(label, keys.get(label, "")) for label in choice.labels]
        if key := word_key(typed):
            rows = [each for each in rows if key in word_key(each.label)]
            rows.sort(key=lambda each: word_key(each.label) != key)
            if not rows or word_key(rows[0].label) != key:
                rows.append(Offered(typed, is_new=word_or_background(typed) is not None))
        self.words.set_rows(rows)
        marked = choice.labels.index(choice.label) if choice.label else -1
        self.words.put_cursor(0 if key else marked)

    def _give_typed(self) -> None:
        chosen = self.words.cursor_row
        self.field.clear()
        self._editor.give(chosen.label if chosen else None)
