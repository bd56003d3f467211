"""What a model is good at, weak at and cannot see. Its figures are under Details."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from patchword.gui.state.session import Session
from patchword.gui.training.details import Details
from patchword.gui.training.samples import Sample, Samples
from patchword.gui.widgets.cards import Card, Notice
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.layouts import fill, hbox, vbox
from patchword.gui.widgets.problems import ProblemsButton
from patchword.gui.widgets.text import Label, Role
from patchword_core.library import Library
from patchword_core.model.model import Model, load_model
from patchword_core.phrasing import some
from patchword_core.progress import Progress
from patchword_core.vocabulary.hierarchy import short_names
from patchword_core.workflows.report import PICTURED, Finding, Report, report_on
from patchword_core.workflows.update.running import Successor

_UNTESTED = "It has learned these, but from too few scenes to test each."
_MOST_NAMED = 5


def open_quality(session: Session, window: QWidget) -> None:
    """Show the model's quality, or that of a successor between which and it the user may choose."""
    path, successor = session.model.path, session.updater.successor
    if successor and path in (successor.earlier, successor.path):
        dialog = QualityDialog(successor.path, session.folder.library, window)
        other = dialog.compare(successor, is_in_use=path == successor.path)
        dialog.accepted.connect(lambda: session.updater.use(other))
        dialog.open()
    elif path:
        QualityDialog(path, session.folder.library, window).open()


class QualityDialog(Dialog):
    def __init__(self, path: Path, library: Library | None, parent: QWidget | None = None) -> None:
        super().__init__(f"Quality of “{path.stem}”", "", parent)
        self.view = QualityView()
        self.body.addWidget(self.view, 1)
        self.add_side(self.view.details_button)
        self.resize(960, 640)

        def read(_: Progress) -> tuple[Model, Report, Library | None]:
            return (model := load_model(path)), report_on(model, library), library

        self.job.run(read, lambda result: self.view.present(*result), "Reading the model")

    def compare(self, successor: Successor, is_in_use: bool) -> Path:
        """Say what has changed, and offer the model that is not in use, which is returned."""
        earlier = f"“{successor.earlier.stem}”"
        heading = f"It has taken the place of {earlier}, which is kept."
        if not is_in_use:
            heading = f"{earlier} is still in use, and this one is not. {successor.doubt}".strip()
            self.close_button.setText("Keep the earlier model")
        notice = Notice(
            "\n".join([heading, *successor.changes]), "accent" if is_in_use else "warning"
        )
        self.body.insertWidget(0, notice)
        self.add_side(problems := ProblemsButton())
        problems.set_problems(successor.problems)
        self.add_main_button(
            "Go back to the earlier model" if is_in_use else "Use the new model", self.accept
        )
        # It may open while the user is at the keys, and a stray one must change nothing.
        self.close_button.setDefault(True)
        self.close_button.setFocus()
        return successor.earlier if is_in_use else successor.path


class QualityView(QStackedWidget):
    """The report, and behind it the figures. Its owner finds a place for the `details_button`."""

    def __init__(self) -> None:
        super().__init__()
        self.details: Details | None = None
        self.details_button = QPushButton("&Details", autoDefault=False)
        self.details_button.setCheckable(True)
        self.details_button.toggled.connect(lambda on: self.setCurrentIndex(int(on)))

    def present(self, model: Model, report: Report, library: Library | None) -> None:
        while earlier := self.widget(0):
            self.removeWidget(earlier)
            earlier.deleteLater()
        findings = [*report.good, *report.weak, *report.unseen]
        names = short_names([*(one.word for one in findings), *report.untested])
        untested = f"Too few photos to tell: {some([names[word] for word in report.untested])}."
        unseen = "The model never gives these words."
        if report.has_context:
            unseen = "Events are suggested by date, and places by position."
        groups: list[tuple[str, Role, Sequence[Finding], str]] = [
            ("Good at", "good", report.good, "These seldom need correcting."),
            ("Weak at", "warning", report.weak, "Check these suggestions."),
            ("Too few to tell", "muted", report.examples, _UNTESTED),
            ("Cannot see", "muted", report.unseen, unseen),
        ]
        cards = vbox(margins=0, spacing=8)
        for title, role, found, note in groups:
            if shown := [one._replace(word=names[one.word]) for one in found]:
                card = _Group(title, role, shown, note, library)
                cards.addWidget(card, any(one.file for one in found))
        cards.addStretch()
        headline = Label(report.headline, role="heading", wrap=True)
        column = vbox(on=(summary := QWidget()), margins=0, spacing=8)
        fill(column, headline, Notice(report.cautions, "warning"), (cards, 1))
        untested *= bool(report.untested and not report.examples)
        next_step = f"{untested}\nNext: {report.advice}".strip()
        column.addWidget(Label(next_step, wrap=True))
        self.details = Details(model.quality, model.lexicon)
        self.addWidget(summary)
        self.addWidget(self.details)
        self.setCurrentIndex(int(self.details_button.isChecked()))


class _Group(Card):
    """Some words: the first few with a photo each, and the rest by name."""

    def __init__(
        self,
        title: str,
        role: Role,
        findings: Sequence[Finding],
        note: str,
        library: Library | None,
    ) -> None:
        super().__init__()
        self.setMaximumHeight(12 * self.fontMetrics().height())
        heading = Label(role="heading")
        heading.say(title, role)
        pictured, rest = (
            [one for one in findings if one.file],
            [one for one in findings if not one.file],
        )
        also = "Also " * bool(pictured) + f"{some([one.word for one in rest], _MOST_NAMED)}."
        text = Label(f"{note} {also * bool(rest)}", role="muted", wrap=True)
        row = hbox((vbox(heading, text, None), 1), on=self, margins=(12, 8, 8, 4), spacing=12)
        if library and pictured:
            samples = Samples(library.stores, columns=PICTURED, most=PICTURED)
            samples.show_samples(
                [Sample(library.folder, one.file or "", [one.word], one.remark) for one in pictured]
            )
            row.addWidget(samples, 3)
