"""The editor's controls: the side panel with its words and settings, and the strip of tools."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QSlider, QWidget

from patchword.gui.commands.actions import Actions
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
from patchword.gui.widgets.text import ElidedLabel, Label
from patchword_core.library import PhotoObject
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL, word_or_background
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.downloads import Download, needed_for_clicks, needed_for_training

_WHY_BACKBONE = "Patchword can find the other objects for you."
_MOST_WORD_ROWS = 6
_WAITING = "Looking at the photo. Your clicks are kept, and the outline follows in a moment."


@dataclass(frozen=True)
class Offered:
    label: str
    key: str = ""
    is_new: bool = False


class OfferedList(RowList[Offered]):
    def __init__(self, editor: Editor) -> None:
        super().__init__("Words for the outline")
        self._layer, self._short = editor.layer, editor.layer.session.folder.short
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def describe(self, row: Offered) -> str:
        return row.label

    def paint_row(self, painter: QPainter, area: QRect, row: Offered) -> None:
        paint_line(painter, area, row.key, tone("muted"))
        dot = QRect(area.left() + 17, area.center().y() - 5, 12, 12)
        paint_dot(painter, dot, self._layer.colour(row.label), filled=not row.is_new)
        text = f"{row.label} (new word)" if row.is_new else self._short(row.label)
        paint_line(painter, area.adjusted(37, 0, 0, 0), text, self.palette().text().color())


class ObjectList(RowList[PhotoObject]):
    def __init__(self, editor: Editor) -> None:
        super().__init__("The photo's objects")
        self._layer, self._objects = editor.layer, editor.objects

    def describe(self, row: PhotoObject) -> str:
        return f"{row.word}, {self._detail(row)}"

    def is_marked(self, row: PhotoObject) -> bool:
        return row is self._objects.selected

    def paint_row(self, painter: QPainter, area: QRect, row: PhotoObject) -> None:
        dot, detail = QRect(area.left(), area.center().y() - 5, 12, 12), self._detail(row)
        paint_dot(painter, dot, self._layer.colour(row.word), filled=not row.is_guess)
        name = area.adjusted(20, 0, -painter.fontMetrics().horizontalAdvance(detail) - 6, 0)
        word = self._layer.session.folder.short(row.word)
        paint_line(painter, name, word, self.palette().text().color())
        paint_line(painter, area, detail, tone("muted"), right=True)

    @staticmethod
    def _detail(row: PhotoObject) -> str:
        size = f"{row.box[2]:.0f} × {row.box[3]:.0f}"
        return f"proposed, {row.score:.0%}" if row.is_guess else size


class OutlinePanel(QWidget):
    finished = Signal()

    def __init__(self, session: Session, editor: Editor, actions: Actions) -> None:
        super().__init__()
        self._session, self._editor = session, editor
        self.state = Label(role="heading")
        self.hint = Label(role="muted", wrap=True)
        self.download = _DownloadOffer(session.stores, needed_for_clicks)
        backbone = partial(needed_for_training, features="deep")
        self.backbone = _DownloadOffer(session.stores, backbone, _WHY_BACKBONE)
        self.size_slider = _slider("Size")
        self.size_slider.setMaximum(len(SIZES) - 1)
        self._sizing = QWidget()
        self._sizing.setLayout(hbox(Label("Size"), self.size_slider))
        self.words = OfferedList(editor)
        self.field = Field("Find a word, or add one (T)", "rename")
        self.objects = ObjectList(editor)
        self.alike, self.alike_slider = ElidedLabel(), _slider("How many lookalikes to propose")
        self._reopen = actions.tool("reopen")
        self.learns = QCheckBox("Learn as I outline")
        self.learns.setChecked(editor.learning.wanted)
        self.learns.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.learning_status = Label(role="muted", wrap=True)
        layout = vbox(on=self, margins=(8, 10, 8, 8))
        fill(
            layout,
            self.download,
            self.backbone,
            self.words,
            self.field,
            self._sizing,
            6,
            hbox((self.state, 1), self._reopen),
            (self.objects, 1),
            self.alike,
            self.alike_slider,
            self.hint,
            6,
            self.learns,
            self.learning_status,
        )
        self._connect()
        self._list_words()
        self._list_objects()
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
        self.backbone.ready.connect(editor.set_has_backbone)
        self.objects.chosen.connect(editor.pick)
        self.alike_slider.valueChanged.connect(editor.objects.set_count)
        editor.objects.changed.connect(self._list_objects)
        editor.words.changed.connect(self._list_words)
        editor.words.wanted.connect(self.field.setFocus)
        for signal in (editor.changed, editor.learning.changed, self._session.photo.changed):
            signal.connect(self._update)

    def _update(self) -> None:
        editor, view = self._editor, self._session.photo.view
        tool, clicks = editor.tool, editor.clicks
        self.download.set_wanted(tool is clicks, checked=tool is not None)
        self.backbone.set_wanted(tool is not None and self.download.isHidden(), tool is not None)
        is_waiting = clicks.available and clicks.is_waiting
        self.hint.setText(_WAITING if is_waiting else tool.hint if tool else "")
        self._sizing.setVisible(isinstance(tool, Brush))
        if isinstance(tool, Brush):
            self.size_slider.setValue(SIZES.index(tool.size))
        self._reopen.setVisible(view is not None and view.finished)
        self.learning_status.setText(editor.learning.status)

    def _list_objects(self) -> None:
        objects, view = self._editor.objects, self._session.photo.view
        proposed = len(objects.proposed)
        state = counted(len(objects.shown) - proposed, "object")
        state += f", {proposed:,} proposed" * bool(proposed)
        self.state.setText(state + ", finished" * bool(view and view.finished))
        self.objects.set_rows(objects.shown)
        if objects.selected is not None:
            self.objects.put_cursor(objects.shown.index(objects.selected))
        for part in (self.alike, self.alike_slider):
            part.setVisible(bool(objects.offers))
        if view is not None and objects.offers:
            word, offers = next(iter(objects.offers.items()))
            count, word = len(offers.proposed(view)), self._session.folder.short(word)
            self.alike.setText(f"{count:,} more like your “{word}”")
            with QSignalBlocker(self.alike_slider):
                self.alike_slider.setMaximum(len(offers.candidates))
                self.alike_slider.setValue(offers.count)

    def _list_words(self) -> None:
        choice, typed = self._editor.words, " ".join(self.field.text().split())
        keys = {word: str(key) for key, word in choice.keys.items()} | {BACKGROUND_LABEL: "0"}
        rows = [Offered(label, keys.get(label, "")) for label in choice.labels]
        if key := word_key(typed):
            rows = [each for each in rows if key in word_key(each.label)]
            rows.sort(key=lambda each: word_key(each.label) != key)
            if not rows or word_key(rows[0].label) != key:
                rows.append(Offered(typed, is_new=word_or_background(typed) is not None))
        self.words.set_rows(rows)
        self.words.setFixedHeight(min(len(choice.labels), _MOST_WORD_ROWS) * self.words.row_height)
        marked = choice.labels.index(choice.label) if choice.label else -1
        self.words.put_cursor(0 if key else marked)

    def _give_typed(self) -> None:
        chosen = self.words.cursor_row
        self.field.clear()
        self._editor.give(chosen.label if chosen else None)


def _slider(name: str) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setPageStep(1)
    slider.setAccessibleName(name)
    slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return slider


class _DownloadOffer(QWidget):
    """Offers a download while it is wanted and missing. `ready` says if it is here."""

    ready = Signal(bool)

    def __init__(
        self, stores: Stores, needed: Callable[[Stores], Download | None], reason: str = ""
    ) -> None:
        super().__init__()
        self._stores, self._state = stores, (False, False)
        self.job = Job(self)
        self.notice = DownloadNotice(stores, needed)
        self.start = button("Download", self._start)
        self.notice.line.setDirection(QBoxLayout.Direction.TopToBottom)
        self.notice.line.setSpacing(6)
        self.notice.line.insertWidget(1, self.start)
        why = [Label(reason, wrap=True)] if reason else []
        vbox(*why, self.notice, JobPanel(self.job), on=self, margins=0)
        self.notice.changed.connect(self._follow_notice)
        self.job.failed.connect(self.notice.complain)
        self.job.changed.connect(lambda: self.start.setEnabled(not self.job.busy))
        self.hide()

    def set_wanted(self, wanted: bool, checked: bool) -> None:
        """Whether it is here is `checked` also for work that can do without it."""
        if (wanted, checked) != self._state:
            self._state = wanted, checked
            if checked:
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
        self.setVisible(self._state[0] and not is_here)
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
