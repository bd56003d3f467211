"""A few photos, each with its words."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from patchword.gui.jobs.job import Job
from patchword.gui.theme import tone
from patchword.gui.widgets.painting import to_image
from patchword.gui.widgets.text import tooltip
from patchword_core.folder.thumbnails import Thumbnails
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.examples import Example

_GAP = 8
_SHAPE = 4 / 3


def _key(example: Example) -> str:
    return str(example.folder / example.file)


def _load(thumbnails: Callable[[Path], Thumbnails], example: Example, _: Progress) -> QImage:
    return to_image(thumbnails(example.folder).get(example.file))


class Samples(QWidget):
    """A grid of as many photos as fit, spread evenly over the examples."""

    def __init__(self, stores: Stores, columns: int, most: int) -> None:
        super().__init__()
        self._thumbnails = cache(partial(Thumbnails, stores))
        self._columns, self._most = columns, most
        self.examples: list[Example] = []
        self.images: dict[str, QImage] = {}
        self._loading = Job(self)
        self.setMinimumHeight(90)

    def show_some(self, examples: Sequence[Example]) -> None:
        count = min(self._most, len(examples))
        chosen = [examples[index * len(examples) // count] for index in range(count)]
        same = list(map(_key, chosen)) == list(map(_key, self.examples))
        self.examples = chosen
        if not same:
            self.images = {}
            self._loading.drop()
            for example in chosen:
                work = partial(_load, self._thumbnails, example)
                self._loading.add(work, partial(self._add, example))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for example, frame in self._frames():
                if (image := self.images.get(_key(example))) is None:
                    painter.fillRect(frame, tone("faint"))
                else:
                    size = frame.size().scaled(image.size(), Qt.AspectRatioMode.KeepAspectRatio)
                    crop = QRectF(0, 0, size.width(), size.height())
                    crop.moveCenter(QRectF(image.rect()).center())
                    painter.drawImage(frame, image, crop)
                for number, line in enumerate(self._word_lines(example, int(frame.width()))):
                    baseline = 3 + metrics.ascent() + number * metrics.height()
                    painter.drawText(frame.bottomLeft() + QPointF(0, baseline), line)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            text = "".join(
                f"{example.file}\n{', '.join(example.words)}"
                for example, frame in self._frames()
                if frame.contains(event.pos())
            )
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def _add(self, example: Example, image: QImage) -> None:
        self.images[_key(example)] = image
        self.update()

    def _word_lines(self, example: Example, width: int) -> list[str]:
        """The example's words as two lines, broken between words."""
        metrics, parts = self.fontMetrics(), [f"{word}, " for word in example.words]
        ends = accumulate(map(metrics.horizontalAdvance, parts))
        first = max(1, sum(end <= width for end in ends))
        text = "".join(parts).removesuffix(", ")
        split = len("".join(parts[:first]))
        lines = (text[:split].strip(), text[split:])
        return [metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in lines]

    def _frames(self) -> Iterator[tuple[Example, QRectF]]:
        width = (self.width() + _GAP) // self._columns - _GAP
        text = 2 * self.fontMetrics().height() + 3 + _GAP
        rows = max(1, round(self.height() / (width / _SHAPE + text)))
        height = min((self.height() + _GAP) // rows - text, round(width / _SHAPE))
        for index, example in enumerate(self.examples[: rows * self._columns]):
            row, column = divmod(index, self._columns)
            yield example, QRectF(column * (width + _GAP), row * (height + text), width, height)
