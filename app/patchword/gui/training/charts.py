"""The boosting curve, and each word's precision against its recall."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen

from patchword.gui.theme import text_on, tone, word_colour
from patchword.gui.widgets.cards import Card
from patchword.gui.widgets.text import percent, tooltip
from patchword_core.predictions import Lexicon
from patchword_core.progress import BoostingRound
from patchword_core.records import WordQuality

_Align = Qt.AlignmentFlag
_PERCENTAGES = {step / 4: f"{step * 25}%" for step in range(5)}
_REACH = 9


class Chart(Card):
    """Axes from 0 to 1 on a card. Subclasses draw their data in `draw`."""

    def __init__(self, y_title: str, x_title: str) -> None:
        super().__init__()
        self._titles = (y_title, x_title)
        self.setMinimumSize(190, 170)
        self.setAccessibleName(f"Chart: {y_title} against {x_title}")

    def x_ticks(self) -> Mapping[float, str]:
        is_narrow = self.plot_area().width() < 12 * self.fontMetrics().height()
        return dict(list(_PERCENTAGES.items())[:: 1 + is_narrow])

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def plot_area(self) -> QRectF:
        em = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(3.6 * em, 2.8 * em, -1.7 * em, -3.2 * em)

    def at(self, x: float, y: float) -> QPointF:
        area = self.plot_area()
        return QPointF(area.left() + x * area.width(), area.bottom() - y * area.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        area, em = self.plot_area(), self.fontMetrics().height()
        with QPainter(self) as painter:
            for y, text in _PERCENTAGES.items():
                level = self.at(0, y).y()
                painter.setPen(tone("faint"))
                painter.drawLine(QLineF(area.left(), level, area.right(), level))
                painter.setPen(tone("muted"))
                beside = QRectF(0, level - em, area.left() - 8, 2 * em)
                painter.drawText(beside, _Align.AlignRight | _Align.AlignVCenter, text)
            for x, text in self.x_ticks().items():
                below = QRectF(self.at(x, 0).x() - 2 * em, area.bottom() + 6, 4 * em, em)
                painter.drawText(below, _Align.AlignCenter, text)
            inside = QRectF(self.rect()).adjusted(12, 8, -12, -8)
            painter.setPen(self.palette().text().color())
            painter.drawText(inside, _Align.AlignTop | _Align.AlignLeft, self._titles[0])
            painter.drawText(inside, _Align.AlignBottom | _Align.AlignRight, self._titles[1])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)


class BoostingCurve(Chart):
    def __init__(self) -> None:
        super().__init__("Right words on the training photos", "Round of learning")
        self.rounds: list[BoostingRound] = []

    def add(self, point: BoostingRound) -> None:
        # Training may boost more than once, and each pass starts a new curve.
        self.rounds = [*(known for known in self.rounds if known.number < point.number), point]
        self.update()

    def clear(self) -> None:
        self.rounds = []
        self.update()

    def x_ticks(self) -> Mapping[float, str]:
        total = self.rounds[-1].rounds if self.rounds else 0
        step = max(1, -(-total // 12))
        return {number / total: str(number) for number in range(step, total + 1, step)}

    def draw(self, painter: QPainter) -> None:
        if not self.rounds:
            waiting = "The curve starts once the photos have been looked at."
            between = QRectF(self.at(0, 0.75), self.at(1, 0.5))
            painter.setPen(tone("muted"))
            painter.drawText(between, _Align.AlignCenter, waiting)
            return
        points = [self.at(point.number / point.rounds, point.score) for point in self.rounds]
        painter.setPen(QPen(tone("accent"), 2.2))
        painter.drawPolyline(points)
        painter.setBrush(self.palette().base())
        for point in points if len(points) <= 40 else points[-1:]:
            painter.drawEllipse(point, 3.2, 3.2)
        painter.setPen(self.palette().text().color())
        painter.drawText(
            points[-1] + QPointF(-14, 22 if self.rounds[-1].score > 0.9 else -10),
            percent(self.rounds[-1].score),
        )


class PrecisionRecallChart(Chart):
    """A dot for each word, and a ring where guessing puts it."""

    word_clicked = Signal(str)

    def __init__(self, words: Sequence[WordQuality], lexicon: Lexicon | None) -> None:
        super().__init__("Precision", "Recall")
        self._words = words
        self._colours = {word.word: word_colour(word.word, lexicon) for word in words}
        self.marked: WordQuality | None = None
        self.setMouseTracking(True)

    def mark(self, word: WordQuality | None) -> None:
        self.marked = word
        self.update()

    def dot(self, word: WordQuality) -> QPointF:
        return self.at(word.recall, word.precision)

    def draw(self, painter: QPainter) -> None:
        radius = 5.0 if len(self._words) <= 40 else 3.5
        self._draw_key(painter)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for guess in {(word.baseline_recall, word.baseline_precision) for word in self._words}:
            painter.drawEllipse(self.at(*guess), 3.5, 3.5)
        painter.setPen(QPen(self.palette().base().color(), 0.8))
        for word in self._words:
            painter.setBrush(self._colours[word.word])
            painter.drawEllipse(self.dot(word), radius, radius)
        if self.marked is not None:
            self._draw_marked(painter, self.marked)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        lines = [
            f"{word.word}: precision {percent(word.precision)}, recall {percent(word.recall)}"
            for word in self._near(event.position())
        ]
        if len(lines) > 8:
            lines[7:] = [f"and {len(lines) - 7} more"]
        self.setToolTip(tooltip("\n".join(lines)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if near := self._near(event.position()):
            self.word_clicked.emit(near[0].word)

    def _near(self, position: QPointF) -> list[WordQuality]:
        def distance(word: WordQuality) -> float:
            return QLineF(self.dot(word), position).length()

        return sorted((word for word in self._words if distance(word) <= _REACH), key=distance)

    def _draw_key(self, painter: QPainter) -> None:
        metrics = self.fontMetrics()
        place = QPointF(18, self.height() - 8 - metrics.height() / 2)
        painter.setPen(tone("muted"))
        for name, filled in (("model", True), ("guessing", False)):
            painter.setBrush(tone("muted") if filled else Qt.BrushStyle.NoBrush)
            painter.drawEllipse(place, 3.5, 3.5)
            painter.drawText(place + QPointF(9, metrics.xHeight() / 2 + 1), name)
            place += QPointF(metrics.horizontalAdvance(name) + 26, 0)

    def _draw_marked(self, painter: QPainter, word: WordQuality) -> None:
        ink, colour, dot = self.palette().text().color(), self._colours[word.word], self.dot(word)
        painter.setPen(QPen(ink, 1, Qt.PenStyle.DashLine))
        painter.drawLine(self.at(word.baseline_recall, word.baseline_precision), dot)
        painter.setPen(QPen(ink, 1.5))
        painter.setBrush(colour)
        painter.drawEllipse(dot, 6.5, 6.5)
        metrics = self.fontMetrics()
        name = metrics.elidedText(word.word, Qt.TextElideMode.ElideRight, self.width() // 3)
        plate = QRectF(0, 0, metrics.horizontalAdvance(name) + 10, metrics.height() + 4)
        side = -1 if word.recall > 0.5 else 1
        plate.moveCenter(dot + QPointF(side * (plate.width() / 2 + 11), 0))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.drawRoundedRect(plate, 4, 4)
        painter.setPen(text_on(colour))
        painter.drawText(plate, _Align.AlignCenter, name)
