"""Learns from the user's decisions, and compares the new model with the earlier one."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from patchword.gui.state.session import Session
from patchword.gui.theme import swatch, tone, word_colour
from patchword.gui.training.progress import NOTHING_LOST, TrainingView
from patchword.gui.training.quality import HEADLINES, QualityView, caveat
from patchword.gui.widgets.cards import Figure, Figures, Notice
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import button
from patchword.gui.widgets.layouts import fill, vbox
from patchword.gui.widgets.problems import ProblemsButton
from patchword.gui.widgets.prompts import choose_folder
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import percent
from patchword_core.figures import NOT_MEASURABLE
from patchword_core.phrasing import counted
from patchword_core.predictions import Lexicon
from patchword_core.progress import Progress
from patchword_core.records import Quality, WordQuality
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.train_again import Retraining, missing_folders, relocate, train_again


def open_train_again(session: Session, window: QWidget) -> None:
    if session.path and session.model.path:
        dialog = TrainAgainDialog(session.stores, session.model.path, session.path, window)
        dialog.model_chosen.connect(session.annotate_with)
        dialog.job.ended.connect(lambda: session.note_training() if dialog.retraining else None)
        dialog.open()


class TrainAgainDialog(Dialog):
    model_chosen = Signal(Path)

    def __init__(
        self, stores: Stores, model: Path, folder: Path, parent: QWidget | None = None
    ) -> None:
        introduction = (
            "Learning from the words that you accepted and rejected, and the regions that you "
            f"renamed. You can cancel at any time. {NOTHING_LOST}"
        )
        super().__init__("Train again", introduction, parent)
        self._stores, self._earlier, self._folder = stores, model, folder
        self._missing: Path | None = None
        self._without: list[Path] = []
        self.retraining: Retraining | None = None
        self.training = TrainingView(self.job, self.job_panel)
        fill(self.body, (self.training, 1), (None, 0))
        self.problems = ProblemsButton()
        self.add_side(self.problems)
        self.locate = button("Find the folder…", self._ask_where, "open")
        self.skip = button("Train without it", self._do_without)
        for side in (self.locate, self.skip):
            self.add_side(side)
        self.use = self.add_main_button("Use the new model", self._use)
        self.use.setEnabled(False)
        self.close_button.setText("Cancel")
        self.resize(820, 600)
        self.job.failed.connect(self._fail)
        self._start()

    def _start(self, found: Path | None = None) -> None:
        stores, model, missing, without = self._stores, self._earlier, self._missing, self._without

        def work(progress: Progress) -> Retraining | Path:
            if missing and found:
                relocate(stores, missing, found)
            for folder in missing_folders(stores, model):
                if folder not in without:
                    return folder
            workers = stores.settings.workers()
            return train_again(
                stores, model, self._folder, workers=workers, progress=progress, without=without
            )

        self._offer_search(False)
        self.notice.say("")
        self._missing = missing if found else None
        self.job.run(work, self._take)

    def _take(self, outcome: Retraining | Path) -> None:
        if isinstance(outcome, Retraining):
            self._compare(outcome)
            return
        self._missing = outcome
        self._offer_search(True)
        self.notice.say(
            f"The model also learned from “{outcome}”, which cannot be found. Where is it now?",
            "warning",
        )

    def _offer_search(self, offered: bool) -> None:
        self.training.setVisible(not offered)
        self.locate.setVisible(offered)
        self.skip.setVisible(offered)
        self.resize(self.width(), 0 if offered else 600)

    def _ask_where(self) -> None:
        title = f"Where is “{self._missing.name}”?" if self._missing else ""
        choose_folder(self, title, self._start, self._folder.parent)

    def _do_without(self) -> None:
        self._without += filter(None, [self._missing])
        self._start()

    def _fail(self) -> None:
        if self._missing is not None:
            # The folder that was chosen may have been the wrong one.
            self._offer_search(True)
            return
        self.training.hide()
        self.use.hide()
        self.introduction.say("The earlier model is unchanged.")
        self.close_button.setText("Close")
        self.resize(self.width(), 0)

    def _compare(self, retraining: Retraining) -> None:
        self.retraining = retraining
        self.training.hide()
        model = retraining.training.model
        self.comparison: ComparisonView | QualityView
        if retraining.comparable:
            tested = (
                f"Both models were tested on the same {counted(retraining.after.photos, 'photo')}"
                ", with whole scenes held out. Where there are captions, they are the answers."
            )
            qualities = retraining.before, retraining.after, model.quality
            self.comparison = ComparisonView(*qualities, model.lexicon)
        else:
            tested = "The two models cannot be compared: one was not tested on unseen scenes."
            self.comparison = QualityView(model.quality, model.lexicon)
        self.introduction.say(
            f"{tested}\nThe new one is saved as “{retraining.path.name}”, and "
            f"“{self._earlier.name}” is kept. {retraining.training.kept_spellings}".strip()
        )
        self.body.insertWidget(0, self.comparison, 1)
        self.problems.set_problems(retraining.training.problems)
        self.close_button.setText("Keep the earlier model")
        self.use.setEnabled(True)

    def _use(self) -> None:
        if self.retraining is not None:
            self.accept()
            self.model_chosen.emit(self.retraining.path)


@dataclass(frozen=True)
class WordComparison:
    """One word's figures under two models.

    `before` is None for a word that only the new model knows.
    """

    before: WordQuality | None
    after: WordQuality

    def gain(self, figure: str) -> float:
        return float(getattr(self.after, figure) - getattr(self.before, figure, 0.0))

    def text(self, figure: str) -> str:
        if not self.after.examples:
            return "not tested" if self.before else "new, not tested"
        if not self.after.measurable:
            return NOT_MEASURABLE
        before = "new" if self.before is None else percent(getattr(self.before, figure))
        return f"{before} → {percent(getattr(self.after, figure))}"

    def colour(self, figure: str) -> QColor | None:
        gain, photos = self.gain(figure), _trials(self.after, self.after.examples)
        if figure == "precision":
            photos = _trials(
                self.after, min(_times_given(w) for w in (self.before, self.after) if w)
            )
        is_bound = figure != "recall" and self.after.naming_rate < 1
        if is_bound or not (self.after.measurable and _is_clear(gain, photos)):
            return None
        return tone("good" if gain > 0 else "bad")


class ComparisonView(QWidget):
    """The new model's `own` quality, and its change on the photos that tested both models."""

    def __init__(self, before: Quality, after: Quality, own: Quality, lexicon: Lexicon) -> None:
        super().__init__()
        columns: list[Column[WordComparison]] = [
            Column(
                "Word",
                lambda change: change.after.word,
                icon=lambda change: swatch(word_colour(change.after.word, lexicon)),
            ),
            Column("Tested on", lambda c: f"{c.after.examples:,}", lambda c: c.after.examples, 7),
            _column("Precision", "precision"),
            _column("Recall", "recall"),
            _column("Search", "average_precision"),
        ]
        self.table = RecordTable(RecordModel(columns), largest_first=1)
        earlier = {word_key(word.word): word for word in before.words}
        self.table.records.set_rows(
            WordComparison(earlier.get(word_key(word.word)), word) for word in after.words
        )
        headlines = [_headline(name, before, after, own) for name in HEADLINES]
        layout = vbox(on=self, margins=0, spacing=8)
        fill(layout, Notice(caveat(own), "warning"), Figures(headlines), (self.table, 1))


def _trials(word: WordQuality, photos: float) -> float:
    """The number of independent scenes that so many of the word's photos amount to."""
    return photos * word.scenes / word.examples if word.scenes else photos


def _times_given(word: WordQuality) -> float:
    return word.examples * word.recall / word.precision if word.precision else 0


def _is_clear(gain: float, photos: float) -> bool:
    """Whether the gain exceeds chance. A share of n photos has a standard error of up to ½/√n."""
    return gain**2 * photos > 1


def _column(title: str, figure: str) -> Column[WordComparison]:
    return Column(
        title,
        lambda change: change.text(figure),
        lambda change: change.gain(figure),
        ems=9.5,
        colour=lambda change: change.colour(figure),
        meaning="Before → after, in colour where chance cannot explain it. Sorts by the change.",
    )


def _headline(name: str, before: Quality, after: Quality, own: Quality) -> Figure:
    score, title = percent(getattr(own.model, name)), HEADLINES[name][0]
    if name in own.lower_bounds:
        # Finding more of what the captions leave out lowers it, so a fall is no loss.
        return Figure(f"≥ {score}", title, "captions leave words out")
    gain = getattr(after.model, name) - getattr(before.model, name)
    points = counted(round(100 * abs(gain)), "point")
    if not _is_clear(gain, after.scenes or after.photos):
        return Figure(score, title, "about as before")
    if gain > 0:
        return Figure(score, title, f"▲ up {points}", "good")
    return Figure(score, title, f"▼ down {points}", "bad")
