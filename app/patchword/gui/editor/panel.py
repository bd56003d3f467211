"""The editor's controls: the side panel with its words and settings, and the strip of tools."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QSlider, QWidget

from patchword.gui.commands.actions import Actions
from patchword.gui.commands.definitions import RANKS
from patchword.gui.editor.editor import Editor
from patchword.gui.editor.tools.brush import SIZES, Brush
from patchword.gui.jobs.job import Job
from patchword.gui.review.fields import Field
from patchword.gui.state.session import Session
from patchword.gui.theme import tone
from patchword.gui.widgets.download import DownloadNotice
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.job_panel import JobPanel
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.painting import paint_dot, paint_line
from patchword.gui.widgets.rows import RowList
from patchword.gui.widgets.text import Label
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL, word_or_background
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.downloads import needed_for_clicks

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
        self._layer = editor.layer
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def describe(self, row: Offered) -> str:
        return row.label

    def paint_row(self, painter: QPainter, area: QRect, row: Offered) -> None:
        paint_line(painter, area, row.key, tone("muted"))
        dot = QRect(area.left() + 17, area.center().y() - 5, 12, 12)
        paint_dot(painter, dot, self._layer.colour(row.label), filled=not row.is_new)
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
        self.download = _ClickDownload(session.stores)
        self.size_slider = QSlider(Qt.Orientation.Horizontal)
        self.size_slider.setMaximum(len(SIZES) - 1)
        self.size_slider.setPageStep(1)
        self.size_slider.setAccessibleName("Size")
        self.size_slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._sizing = QWidget()
        self._sizing.setLayout(hbox(Label("Size"), self.size_slider))
        self.words = OfferedList(editor)
        self.field = Field("Find a word, or add one (T)", "rename")
        self._finishing = [actions.button(n) for n in ("sharpen", "finish", "finish_as_shown")]
        self._reopen = actions.button("reopen")
        self.learns = QCheckBox("Learn as I outline")
        self.learns.setChecked(editor.learning.wanted)
        self.learns.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.learning_status = Label(role="muted", wrap=True)
        layout = vbox(on=self, margins=(8, 10, 8, 8))
        fill(
            layout,
            self.state,
            self.hint,
            self.download,
            (self.words, 1),
            self._sizing,
            self.field,
            *self._finishing,
            self._reopen,
            self.learns,
            self.learning_status,
            actions.button("instructive"),
        )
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
        self.learns.toggled.connect(editor.learning.set_wanted)
        self.download.ready.connect(editor.clicks.set_available)
        editor.words.changed.connect(self._list_words)
        editor.words.wanted.connect(self.field.setFocus)
        for signal in (editor.changed, editor.learning.changed, self._session.photo.changed):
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
        objects = sum(bool(each.word) and not each.denied for each in view.drawn) if view else 0
        is_finished = view is not None and view.finished
        self.state.setText(counted(objects, "outline") + ", finished" * is_finished)
        self._reopen.setVisible(is_finished)
        self._finishing[-1].setVisible(not is_finished)
        self.learning_status.setText(editor.learning.status)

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


class _ClickDownload(QWidget):
    """Offers SAM's download while it is wanted and missing. `ready` says if it is here."""

    ready = Signal(bool)

    def __init__(self, stores: Stores) -> None:
        super().__init__()
        self._stores, self._wanted = stores, False
        self.job = Job(self)
        self.notice = DownloadNotice(stores, needed_for_clicks)
        self.start = button("Download", self._start)
        self.notice.line.setDirection(QBoxLayout.Direction.TopToBottom)
        self.notice.line.setSpacing(6)
        self.notice.line.insertWidget(1, self.start)
        vbox(self.notice, JobPanel(self.job), on=self, margins=0)
        self.notice.changed.connect(self._follow_notice)
        self.job.failed.connect(self.notice.complain)
        self.job.changed.connect(lambda: self.start.setEnabled(not self.job.busy))
        self.hide()

    def set_wanted(self, wanted: bool) -> None:
        if wanted != self._wanted:
            self._wanted = wanted
            if wanted:
                self.notice.refresh()
            else:
                self.hide()

    def _start(self) -> None:
        if (download := self.notice.download) is not None:
            self.job.run(
                lambda progress: download.fetch(self._stores, progress),
                lambda _: self.notice.refresh(),
                "Downloading",
            )

    def _follow_notice(self) -> None:
        download, is_here = self.notice.download, not self.notice.text()
        self.start.setVisible(download is not None)
        self.start.setText(f"Download {download.size_text}" if download else "")
        self.setVisible(self._wanted and not is_here)
        self.ready.emit(is_here)


class ToolStrip(QWidget):
    def __init__(self, editor: Editor, actions: Actions) -> None:
        super().__init__()
        self._editor, self._actions = editor, actions
        self._tools = {"pointer": None, **editor.tools}
        column = vbox(on=self, margins=(0, 2, 0, 0), spacing=2)
        for name in self._tools:
            button = actions.tool(f"tool_{name}")
            button.setIconSize(QSize(22, 22))
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            column.addWidget(button)
        column.addStretch()
        editor.changed.connect(self._mark_tool)
        self._mark_tool()

    def _mark_tool(self) -> None:
        for name, tool in self._tools.items():
            self._actions[f"tool_{name}"].setChecked(tool is self._editor.tool)
