"""Asks whether groups of similar patches show a word, and keeps the answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeySequence, QPainter, QPaintEvent, QPen, QShortcut
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.state.session import Session
from patchword.gui.theme import text_on, tone
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.layouts import fill, hbox
from patchword.gui.widgets.painting import to_image
from patchword.gui.widgets.text import ElidedLabel, Label
from patchword_core.library import Change, Library
from patchword_core.model.model import load_model
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.vocabulary.hierarchy import leaf
from patchword_core.workflows.check_regions import (
    PATCHES_A_SHEET,
    QUESTIONS_A_WORD,
    VIEW_PATCHES,
    Question,
    RegionCheck,
)

_COLUMNS = 3


def open_check_regions(session: Session, window: QWidget) -> None:
    if session.folder.library and session.model.path:
        dialog = CheckRegionsDialog(session.folder.library, session.model.path, window)
        dialog.teach.connect(session.updater.learn_outlines)
        dialog.open()


@dataclass(frozen=True)
class _Shown:
    question: Question
    images: list[QImage]


class _PatchButton(QAbstractButton):
    """A patch in its surroundings. Checked, it is an exception to the group's answer."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.image, self._number = QImage(), number
        self.setCheckable(True)
        self.setShortcut(QKeySequence(str(number)))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName(f"Patch {number} is an exception")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.setChecked(False)
        self.setEnabled(not image.isNull())
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 120)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        frame = QRectF(0, 0, *[min(self.width(), self.height())] * 2)
        frame.moveCenter(QRectF(self.rect()).center())
        patch = QRectF(0, 0, *[frame.width() / VIEW_PATCHES] * 2)
        patch.moveCenter(frame.center())
        caption = f" {self._number}{'  Exception' * self.isChecked()} "
        tag = QRectF(self.fontMetrics().boundingRect(caption)).adjusted(0, 0, 10, 4)
        tag.moveTopLeft(frame.topLeft())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(frame, self.image)
            if self.isChecked():
                painter.fillRect(frame, QColor(0, 0, 0, 120))
            for colour, width in ((QColor("black"), 4), (QColor("yellow"), 2)):
                painter.setPen(QPen(colour, width))
                painter.drawRect(patch.adjusted(-2, -2, 2, 2))
            plate = tone("bad") if self.isChecked() else QColor(0, 0, 0, 170)
            painter.fillRect(tag, plate)
            painter.setPen(text_on(plate))
            painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, caption)


class CheckRegionsDialog(Dialog):
    """The questions, each saved when answered. `teach` asks for the model to learn from them."""

    teach = Signal()

    def __init__(self, library: Library, model: Path, parent: QWidget | None = None) -> None:
        super().__init__(
            "Check the regions",
            "Answer for what is inside the yellow squares. If some differ from the rest, click "
            "them first. Stop whenever you like: every answer is kept.",
            parent,
        )
        self._check: RegionCheck | None = None
        self.shown: _Shown | None = None
        self._answered: list[tuple[Question, Change]] = []
        # Its steps are too short for a progress bar.
        self.stepping = Job(self)
        self.stepping.failed.connect(self.notice.complain)
        self.stepping.changed.connect(self.update_controls)
        self.question, self.place = ElidedLabel(role="title"), Label(role="muted")
        self.patches = [_PatchButton(number + 1) for number in range(PATCHES_A_SHEET)]
        grid = QGridLayout()
        for number, patch in enumerate(self.patches):
            grid.addWidget(patch, *divmod(number, _COLUMNS))
        self.yes = self._button("Yes (Y)", "Y", lambda: self._answer(True))
        self.no = self._button("No (N)", "N", lambda: self._answer(False))
        self.unsure = self._button("Cannot tell (Space)", "Space", lambda: self._answer(None))
        self.back = self._button("Back (←)", "Left", self._go_back)
        self.skip = self._button("Next word (→)", "Right", self._skip_word)
        heading = hbox(self.question, self.place)
        heading.setStretch(0, 1)
        fill(
            self.body,
            heading,
            (grid, 1),
            hbox(self.yes, self.no, self.unsure, None, self.back, self.skip),
        )
        self.main = self.add_main_button("Teach the model", self._teach)
        self.resize(760, 720)

        def prepare(progress: Progress) -> tuple[RegionCheck, _Shown | None]:
            workers = library.stores.settings.workers()
            check = RegionCheck(library, load_model(model), workers=workers, progress=progress)
            return check, _next_question(check)

        self.job.run(prepare, self._begin, "Choosing patches")

    def update_controls(self) -> None:
        for control in (self.yes, self.no, self.unsure, self.skip):
            control.setEnabled(self.shown is not None)
        self.back.setEnabled(bool(self._answered))
        self.main.setEnabled(any(change for _, change in self._answered))

    def _button(self, text: str, key: str, act: Callable[[], object]) -> QAbstractButton:
        made = button(text, act)
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        QShortcut(QKeySequence(key), self, made.click).setAutoRepeat(False)
        return made

    def _begin(self, prepared: tuple[RegionCheck, _Shown | None]) -> None:
        self._check = prepared[0]
        self._show(prepared[1])

    def _show(self, shown: _Shown | None) -> None:
        assert self._check is not None
        self.shown, words = shown, self._check.words
        images: Sequence[QImage] = shown.images if shown else ()
        for number, patch in enumerate(self.patches):
            patch.show_image(images[number] if number < len(images) else QImage())
        if shown is None:
            self.question.setText("That was the last question.")
            self.place.setText(f"{counted(len(self._answered), 'sheet')} seen")
        else:
            word = shown.question.word
            self.question.setText(f"Is this “{leaf(word)}”?")
            self.place.setText(
                f"Word {words.index(word) + 1} of {len(words)}, "
                f"question {shown.question.number} of {QUESTIONS_A_WORD}"
            )
        self.update_controls()

    def _step(self, act: Callable[[RegionCheck], object]) -> None:
        """Act, and fetch the next question. Keys are ignored until that is on screen."""
        if (check := self._check) is None or self.stepping.busy:
            return

        def work(_: Progress) -> _Shown | None:
            act(check)
            return _next_question(check)

        self.stepping.save(work, self._show)

    def _answer(self, is_word: bool | None) -> None:
        if self.shown is not None:
            question, patches = self.shown.question, self.patches[: len(self.shown.images)]
            shows = [] if is_word is None else [is_word != patch.isChecked() for patch in patches]
            self._step(
                lambda check: self._answered.append((question, check.answer(question, shows)))
            )

    def _go_back(self) -> None:
        self._step(lambda check: check.take_back(*self._answered.pop()))

    def _skip_word(self) -> None:
        if self.shown is not None:
            word = self.shown.question.word
            self._step(lambda check: check.skip(word))

    def _teach(self) -> None:
        if not self.stepping.busy:
            self.accept()
            self.teach.emit()


def _next_question(check: RegionCheck) -> _Shown | None:
    question = check.next_question()
    return _Shown(question, list(map(to_image, check.views(question)))) if question else None
