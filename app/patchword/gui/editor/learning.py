"""Trains the model in the background while the user outlines, and applies it to the folder."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from patchword.gui.guide.routes import ENOUGH_FINISHED
from patchword.gui.jobs.job import Job
from patchword.gui.library.filter import Filter
from patchword.gui.review.decisions import Outcome
from patchword.gui.state.session import Session
from patchword.gui.state.settings import settings
from patchword_core.library import Library
from patchword_core.outlines.editing.offers import Offers
from patchword_core.phrasing import counted
from patchword_core.progress import Progress

if TYPE_CHECKING:
    from patchword_core.outlines.editing.loop import IncrementalTrainer

_SETTING = "editor/learns"
# Photos are annotated in runs of neighbours, which keeps the frames of a burst together.
_RUN = 50


class _LazyTrainer:
    """An incremental trainer that is made on first use. Only the jobs' threads use it."""

    def __init__(self, library: Library, model: Path | None) -> None:
        self.library, self.model = library, model
        self._loaded: IncrementalTrainer | None = None
        self._loading = threading.Lock()

    def open(self) -> "IncrementalTrainer":
        # Slow to import, and so kept off the window's thread.
        from patchword_core.outlines.editing.loop import IncrementalTrainer

        with self._loading:
            self._loaded = self._loaded or IncrementalTrainer(self.library, self.model)
        return self._loaded


class BackgroundLearning(QObject):
    """Trains the model whenever the user leaves a photo whose outlines have changed.

    The next photo is annotated at once, even during a training, and the one on show only while it
    `is_untouched`. The rest of the folder follows, and gives way to the next training.
    `offers` has the doubtful objects of the last two that were annotated ahead.
    """

    changed = Signal()

    def __init__(self, session: Session, is_untouched: Callable[[], bool]) -> None:
        super().__init__(session)
        self.wanted = bool(settings().value(_SETTING, True, bool))
        self.has_backbone = False
        self.offers: dict[str, Mapping[str, Offers]] = {}
        self._learning, self._ahead, self._spreading = Job(self), Job(self), Job(self)
        self._session, self._is_untouched = session, is_untouched
        self._trainer: _LazyTrainer | None = None
        self._active = self._is_unspread = self._has_tried = False
        self._changed: set[str] = set()
        self._painted: set[str] = set()
        self._offered: set[str] = set()
        self._failure = ""
        for job in (self._learning, self._ahead, self._spreading):
            job.failed.connect(self._report)
            job.ended.connect(self._go_on)
        for job in (self._learning, self._spreading):
            job.changed.connect(self.changed)
        self._spreading.ended.connect(session.folder.refresh)
        session.decisions.saved.connect(self._note)
        session.folder.switched.connect(self._start_over)
        session.model.changed.connect(self.changed)
        session.batch.changed.connect(self._yield_to_batch)
        session.batch.ended.connect(self._start_over)
        for signal in (session.photo.changed, session.decisions.saving.ended):
            signal.connect(self._go_on)

    @property
    def is_learning(self) -> bool:
        return self._learning.busy or self._spreading.busy

    @property
    def status(self) -> str:
        lexicon = self._session.model.lexicon if self._model() else None
        if self._learning.busy:
            return f"Learning from your outlines… {self._learning.status.detail}"
        if self._failure:
            return self._failure
        if self._spreading.busy:
            return f"Applying it to the folder… {self._spreading.status.detail}"
        if lexicon is None:
            return f"After {ENOUGH_FINISHED} photos, the next opens already outlined."
        objects = lexicon.regions.objects
        if photos := max(lexicon.regions.outlined, objects.photos if objects else 0):
            return f"The model has learned the outlines of {counted(photos, 'photo')}."
        return "After a few outlines, the next photo opens already outlined."

    def set_active(self, active: bool, has_backbone: bool) -> None:
        """Say whether a tool is in hand, and whether a first model would need no download."""
        self._active, self.has_backbone = active, has_backbone
        self._go_on()

    def set_wanted(self, wanted: bool) -> None:
        self.wanted = wanted
        settings().setValue(_SETTING, wanted)
        if not wanted:
            self._spreading.drop()
        self._go_on()

    def go_to_instructive(self) -> None:
        """Go to the photo whose outlines would teach most. A repeat takes the next best."""
        if trainer := self._current_trainer():
            skipped = frozenset({*self._offered, self._session.listing.current or ""})
            self._ahead.add(lambda _: trainer.open().instructive(1, skipped), self._go_to)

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
        """Takes the next steps, if there are any and nothing is in their way."""
        session, listing = self._session, self._session.listing
        if session.batch.busy or session.decisions.saving.busy or session.photo.stale:
            return
        if not self.wanted or (trainer := self._current_trainer()) is None:
            return
        ahead = listing.files[listing.row + (not self._is_untouched()) : listing.row + 2]
        file = next((each for each in ahead if each not in self._painted), None)
        if file and self._active and trainer.model and not self._ahead.busy:
            self._painted.add(file)
            self._ahead.add(lambda _: trainer.open().outline(file), partial(self._show, file))
        if self._learning.busy:
            return
        if self._has_more_to_learn(trainer):
            self._changed, self._failure, self._has_tried = set(), "", True
            self._spreading.drop()
            self._learning.add(partial(_learn, trainer), partial(self._take, trainer))
        elif self._is_unspread and not (self._spreading.busy or self._ahead.busy):
            # The open photo's proposals must not change under the user's hand.
            spared = listing.current if self._active else None
            self._spreading.run(partial(_spread, trainer, listing.current, spared), self._spread)

    def _has_more_to_learn(self, trainer: _LazyTrainer) -> bool:
        view = self._session.photo.view
        in_hand = {view.file} if view and self._active and not view.finished else set()
        if trainer.model:
            return bool(self._changed - in_hand)
        # Photos may have been finished on another day, or by a label file.
        is_first = self._active and not self._has_tried and self._session.tracker.finished > 0
        return self.has_backbone and (is_first or bool(self._changed - in_hand))

    def _model(self) -> Path | None:
        """The chosen model, unless it is left over from a folder of other things."""
        session, lexicon = self._session, self._session.folder.overview.lexicon
        is_in_use = self._trainer is not None and self._trainer.model == session.model.path
        is_annotated = lexicon is not None and lexicon.kind == "trained"
        plan = session.updater.plan
        knows = bool(session.folder.overview.counts and plan and plan.model)
        return session.model.path if is_in_use or is_annotated or knows else None

    def _current_trainer(self) -> _LazyTrainer | None:
        library, model = self._session.folder.library, self._model()
        if library is None or self._session.model.loading.busy:
            return None
        if self._trainer is None or self._trainer.model != model:
            self._spreading.drop()
            self._trainer, self._painted = _LazyTrainer(library, model), set()
            self._is_unspread = False
        return self._trainer

    def _take(self, trainer: _LazyTrainer, learned: Path | None) -> None:
        if learned is not None and trainer is self._trainer:
            trainer.model, self._painted, self._is_unspread = learned, set(), True
            self._session.model.choose(learned, self._session.path, self._go_on)

    def _spread(self, _: None) -> None:
        self._is_unspread = False

    def _show(self, file: str, offers: Mapping[str, Offers]) -> None:
        self.offers = dict([*self.offers.items()][-1:]) | {file: offers}
        self._session.folder.refresh()
        self.changed.emit()

    def _report(self, message: str) -> None:
        self._failure, self._is_unspread = message, False
        self.changed.emit()

    def _yield_to_batch(self) -> None:
        if self._session.batch.busy:
            self._spreading.drop()

    def _start_over(self) -> None:
        for job in (self._learning, self._ahead, self._spreading):
            job.drop()
        self._trainer, self._failure, self._has_tried = None, "", False
        self._changed, self._offered, self.offers = set(), set(), {}
        self.changed.emit()


def _learn(trainer: _LazyTrainer, progress: Progress) -> Path | None:
    loaded = trainer.open()
    return loaded.path if loaded.learn(progress) else None


def _spread(
    trainer: _LazyTrainer, around: str | None, spared: str | None, progress: Progress
) -> None:
    from patchword_core.workflows.annotate import annotate_files

    library, model = trainer.library, trainer.open().model
    assert model is not None
    files = [file for file in _nearest_first(library.files, around) if file != spared]
    workers = library.stores.settings.workers()
    for _ in annotate_files(library.stores, library.folder, files, model, workers, progress):
        progress.checkpoint()


def _nearest_first(files: Sequence[str], around: str | None) -> list[str]:
    """The files in runs, by turns after and before one of them."""
    start = files.index(around) if around in files else 0
    firsts = range(start % _RUN - _RUN, len(files), _RUN)
    order = sorted(firsts, key=lambda first: (abs(first - start), first < start))
    return [file for first in order for file in files[max(first, 0) : first + _RUN]]
