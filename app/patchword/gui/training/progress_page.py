"""The wizard's page for training under way, with the boosting curve as it grows."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen

from patchword.gui.jobs.job import Job, Work
from patchword.gui.theme import tone
from patchword.gui.training.page import Page
from patchword.gui.widgets.cards import Card, Notice
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.job_panel import JobPanel
from patchword.gui.widgets.layouts import fill
from patchword.gui.widgets.text import Label, percent
from patchword_core.progress import BoostingRound

NOTHING_LOST = "Photos that have been looked at are remembered, so starting again is quicker."
_Align = Qt.AlignmentFlag


class ProgressPage(Page):
    trained = Signal(object)

    def __init__(self, make_work: Callable[[], Work[object]]) -> None:
        super().__init__(
            "Training",
            "Learning your words",
            "Each photo is cut into regions, and Patchword works out which word goes with which.",
        )
        self._make_work = make_work
        self.job = Job(self)
        self.curve = BoostingCurve()
        self.note = Label(role="muted", wrap=True)
        self.notice = Notice()
        self.notice.line.addWidget(button("Start again", self.initializePage))
        fill(self.column, self.notice, JobPanel(self.job), (self.curve, 1), self.note)
        self.job.boosted.connect(self.curve.add)
        self.job.noted.connect(self.note.say)
        self.job.failed.connect(self.notice.complain)
        self.job.cancelled.connect(self._report_stop)

    def initializePage(self) -> None:
        self.notice.say("")
        self.note.say("")
        self.curve.rounds = []
        self.job.run(self._make_work(), self.trained.emit)

    def cleanupPage(self) -> None:
        self.job.drop()

    def isComplete(self) -> bool:
        # The wizard moves on by itself once there is a model.
        return False

    def _report_stop(self) -> None:
        self.notice.say(f"Training was cancelled. {NOTHING_LOST}")


class BoostingCurve(Card):
    def __init__(self) -> None:
        super().__init__()
        self.rounds: list[BoostingRound] = []
        self.setAccessibleName("Chart: right words on the training photos, by round of learning")

    def add(self, point: BoostingRound) -> None:
        # Training may boost more than once, and each pass starts a new curve.
        self.rounds = [*(known for known in self.rounds if known.number < point.number), point]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        em = self.fontMetrics().height()
        area = QRectF(self.rect()).adjusted(3.6 * em, 2.8 * em, -1.7 * em, -1.7 * em)

        def at(x: float, y: float) -> QPointF:
            return QPointF(area.left() + x * area.width(), area.bottom() - y * area.height())

        title = "The curve starts once the photos have been looked at."
        if self.rounds:
            last = self.rounds[-1]
            title = (
                f"Right words on the training photos: {percent(last.score)} after round "
                f"{last.number} of {last.rounds}"
            )
        with QPainter(self) as painter:
            painter.drawText(self.rect().adjusted(12, 8, -12, 0), _Align.AlignTop, title)
            for share in (0, 0.25, 0.5, 0.75, 1):
                painter.setPen(tone("faint"))
                painter.drawLine(QLineF(at(0, share), at(1, share)))
                painter.setPen(tone("muted"))
                beside = QRectF(0, at(0, share).y() - em, area.left() - 8, 2 * em)
                painter.drawText(beside, _Align.AlignRight | _Align.AlignVCenter, percent(share))
            points = [at(point.number / point.rounds, point.score) for point in self.rounds]
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(tone("accent"), 2.2))
            painter.drawPolyline(points)
            painter.setBrush(self.palette().base())
            for point in points[-1:]:
                painter.drawEllipse(point, 3.2, 3.2)
