"""A few photos, each with its words."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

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
from patchword_core.vocabulary.hierarchy import leaf

_GAP = 8
_SHAPE = 4 / 3


class Sample(NamedTuple):
    """A photo, and the words to write under it. A `remark` takes the second line."""

    folder: Path
    file: str
    words: Sequence[str]
    remark: str = ""


def _load(thumbnails: Callable[[Path], Thumbnails], sample: Sample, _: Progress) -> QImage:
    return to_image(thumbnails(sample.folder).get(sample.file))


class Samples(QWidget):
    """A grid of as many photos as fit."""

    def __init__(self, stores: Stores, columns: int, most: int) -> None:
        super().__init__()
        self._thumbnails = cache(partial(Thumbnails, stores))
        self._columns, self._most = columns, most
        self.samples: Sequence[Sample] = ()
        self.images: dict[tuple[Path, str], QImage] = {}
        self._loading = Job(self)
        self.setMinimumHeight(90)

    def show_some(self, examples: Sequence[Example]) -> None:
        """Show some of the examples, spread evenly over them."""
        count = min(self._most, len(examples))
        chosen = (examples[index * len(examples) // count] for index in range(count))
        self.show_samples([Sample(one.folder, one.file, [*map(leaf, one.words)]) for one in chosen])

    def show_samples(self, samples: Sequence[Sample]) -> None:
        if [one[:2] for one in samples] != [one[:2] for one in self.samples]:
            self.images = {}
            self._loading.drop()
            for sample in samples:
                work = partial(_load, self._thumbnails, sample)
                self._loading.add(work, partial(self._add, sample))
        self.samples = samples
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics = self.fontMetrics()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for sample, frame in self._frames():
                if (image := self.images.get(sample[:2])) is None:
                    painter.fillRect(frame, tone("faint"))
                else:
                    size = frame.size().scaled(image.size(), Qt.AspectRatioMode.KeepAspectRatio)
                    crop = QRectF(0, 0, size.width(), size.height())
                    crop.moveCenter(QRectF(image.rect()).center())
                    painter.drawImage(frame, image, crop)
                for number, line in enumerate(self._word_lines(sample, int(frame.width()))):
                    baseline = 3 + metrics.ascent() + number * metrics.height()
                    is_remark = number and sample.remark
                    painter.setPen(tone("muted") if is_remark else self.palette().text().color())
                    painter.drawText(frame.bottomLeft() + QPointF(0, baseline), line)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            text = "".join(
                f"{sample.file}\n{', '.join(sample.words)}"
                for sample, frame in self._frames()
                if frame.contains(event.pos())
            )
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def _add(self, sample: Sample, image: QImage) -> None:
        self.images[sample[:2]] = image
        self.update()

    def _word_lines(self, sample: Sample, width: int) -> list[str]:
        """The sample's words as two lines, broken between words."""
        metrics, parts = self.fontMetrics(), [f"{word}, " for word in sample.words]
        ends = accumulate(map(metrics.horizontalAdvance, parts))
        first = max(1, sum(end <= width for end in ends))
        text = "".join(parts).removesuffix(", ")
        split = len("".join(parts[:first]))
        lines = (text[:split].strip(), sample.remark or text[split:])
        return [metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) for line in lines]

    def _frames(self) -> Iterator[tuple[Sample, QRectF]]:
        width = (self.width() + _GAP) // self._columns - _GAP
        text = 2 * self.fontMetrics().height() + 3 + _GAP
        needed = -(-len(self.samples) // self._columns)
        rows = max(1, min(needed, round(self.height() / (width / _SHAPE + text))))
        height = min((self.height() + _GAP) // rows - text, round(width / _SHAPE))
        for index, sample in enumerate(self.samples[: rows * self._columns]):
            row, column = divmod(index, self._columns)
            yield sample, QRectF(column * (width + _GAP), row * (height + text), width, height)
