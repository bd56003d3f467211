"""Trains the model in the background while the user outlines, and outlines the next photo."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword.gui.library.filter import Filter
from patchword.gui.review.decisions import Outcome
from patchword.gui.state.session import Session
from patchword.gui.state.settings import settings
from patchword_core.library import Library
from patchword_core.phrasing import counted
from patchword_core.progress import Progress

if TYPE_CHECKING:
    from patchword_core.outlines.editing.loop import IncrementalTrainer

_SETTING = "editor/learns"


class _LazyTrainer:
    """An incremental trainer that is made on first use. Only the job's thread uses it."""

    loaded: "IncrementalTrainer | None" = None

    def __init__(self, library: Library, model: Path) -> None:
        self.library, self.model = library, model

    def open(self) -> "IncrementalTrainer":
        # Slow to import, and so kept off the window's thread.
        from patchword_core.outlines.editing.loop import IncrementalTrainer

        self.loaded = self.loaded or IncrementalTrainer(self.library, self.model)
        return self.loaded


class BackgroundLearning(QObject):
    """Trains the model whenever the user leaves a photo whose outlines have changed.

    The photo on show gets new regions only while it `is_untouched`.
    """

    changed = Signal()

    def __init__(self, session: Session, is_untouched: Callable[[], bool]) -> None:
        super().__init__(session)
        self.wanted = bool(settings().value(_SETTING, True, bool))
        self.job = Job(self)
        self._session, self._is_untouched = session, is_untouched
        self._trainer: _LazyTrainer | None = None
        self._active = self.is_learning = False
        self._changed: set[str] = set()
        self._painted: set[str] = set()
        self._offered: set[str] = set()
        self._failure = ""
        self.job.failed.connect(self._report)
        self.job.ended.connect(self._go_on)
        session.decisions.saved.connect(self._note)
        session.folder.switched.connect(self._start_over)
        session.model.changed.connect(self.changed)
        session.batch.ended.connect(self._start_over)
        for signal in (session.photo.changed, session.decisions.saving.ended):
            signal.connect(self._go_on)

    @property
    def status(self) -> str:
        lexicon = self._session.model.lexicon
        if lexicon is None:
            return "Train or choose a model, and it will learn from your outlines."
        if self.is_learning or self._failure:
            return "Learning from your outlines…" if self.is_learning else self._failure
        if photos := lexicon.regions.outlined:
            return f"The model has learned the outlines of {counted(photos, 'photo')}."
        return "After a few outlines, the next photo opens already outlined."

    def set_active(self, active: bool) -> None:
        self._active = active
        self._go_on()

    def set_wanted(self, wanted: bool) -> None:
        self.wanted = wanted
        settings().setValue(_SETTING, wanted)
        self._go_on()

    def go_to_instructive(self) -> None:
        """Go to the photo whose outlines would teach most. A repeat takes the next best."""
        if trainer := self._current_trainer():
            skipped = frozenset({*self._offered, self._session.listing.current or ""})
            self.job.add(lambda _: trainer.open().instructive(1, skipped), self._go_to)

    def _go_to(self, files: list[str]) -> None:
        listing = self._session.listing
        if not files:
            self._offered.clear()
            self._session.said.emit("No other annotated photo is without outlines.")
            return
        self._offered.add(files[0])
        listing.reveal(files[0])
        if listing.current != files[0]:
            listing.narrow(Filter())

    def _note(self, outcome: Outcome) -> None:
        if self._active:
            self._changed.update(outcome.files)

    def _go_on(self) -> None:
        """Takes the next step, if there is one and nothing is in its way."""
        session, listing = self._session, self._session.listing
        busy = self.job.busy or session.batch.busy or session.decisions.saving.busy
        if busy or session.photo.stale or not (self._active and self.wanted):
            return
        if (trainer := self._current_trainer()) is None:
            return
        ahead = listing.files[listing.row + (not self._is_untouched()) : listing.row + 2]
        if self._changed - {listing.current}:
            self._changed, self.is_learning, self._failure = set(), True, ""
            self.job.add(partial(_learn, trainer), partial(self._take, trainer))
            self.changed.emit()
        elif file := next((each for each in ahead if each not in self._painted), None):
            self._painted.add(file)
            self.job.add(lambda _: trainer.open().outline(file), self._show)

    def _current_trainer(self) -> _LazyTrainer | None:
        library, model = self._session.folder.library, self._session.model
        if library is None or model.path is None or model.loading.busy:
            return None
        if self._trainer is None or self._trainer.model != model.path:
            self._trainer, self._painted = _LazyTrainer(library, model.path), set()
        return self._trainer

    def _take(self, trainer: _LazyTrainer, learned: Path | None) -> None:
        self.is_learning = False
        if learned is not None and trainer.model == self._session.model.path:
            trainer.model, self._painted = learned, set()
            self._session.model.choose(learned, self._session.path, self._go_on)
        self.changed.emit()

    def _show(self, fresh: bool) -> None:
        if fresh:
            self._session.folder.refresh()

    def _report(self, message: str) -> None:
        self.is_learning, self._failure = False, message
        self.changed.emit()

    def _start_over(self) -> None:
        self.job.drop()
        self._trainer, self.is_learning, self._failure = None, False, ""
        self._changed, self._offered = set(), set()
        self.changed.emit()


def _learn(trainer: _LazyTrainer, progress: Progress) -> Path | None:
    loaded = trainer.open()
    return loaded.path if loaded.learn(progress) else None
