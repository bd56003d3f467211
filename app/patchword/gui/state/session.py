"""The window's state objects, and the work that involves several of them."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from patchword.gui.guide.goals import GoalTracker
from patchword.gui.jobs.job import Job, Work, stop_all_jobs
from patchword.gui.library.listing import Listing
from patchword.gui.library.thumbnails import ThumbnailStore
from patchword.gui.review.decisions import Decisions, Outcome
from patchword.gui.state.folder import OpenFolder
from patchword.gui.training.active_model import ActiveModel
from patchword.gui.training.updater import Updater
from patchword.gui.traps.pictures import BurstPictures
from patchword.gui.traps.review import BurstReview
from patchword.gui.viewer.photo import CurrentPhoto
from patchword_core.options import FeatureKind
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores

if TYPE_CHECKING:
    from patchword_core.model.predicting import Predicts
    from patchword_core.workflows.demo.preparing import Demo

T = TypeVar("T")
_RESULTS_EVERY_MS = 700
_STOPPED = "Stopped. The work so far is kept, and the next run goes on from there."


class Session(QObject):
    """All that one window knows.

    Workflows are imported inside their jobs, so that the window's start does not wait for them.
    """

    said = Signal(str)
    failed = Signal(str, str)
    # Asks for a page of candidates for a word.
    more_wanted = Signal(str)
    # Asks to see a photo among all the others.
    photo_wanted = Signal(str)

    def __init__(self, stores: Stores, parent: QObject) -> None:
        super().__init__(parent)
        self.stores = stores
        self.folder = OpenFolder(stores, self)
        self.thumbnails = ThumbnailStore(self.folder)
        self.listing = Listing(self.folder)
        self.photo = CurrentPhoto(self.folder, self.listing)
        self.decisions = Decisions(self.folder)
        self.model = ActiveModel(stores, self)
        self.tracker = GoalTracker(self.folder)
        self.bursts = BurstReview(self.folder, self.listing, self.decisions)
        self.burst_pictures = BurstPictures(self.folder, self.bursts)
        # The one long job behind the window: an update or the demo.
        self.batch, self.batch_title = Job(self), ""
        self.updater = Updater(self)
        self._results = QTimer(self, interval=_RESULTS_EVERY_MS)
        self._ahead_of_batch = Job(self)
        self._model_to_open: Path | None = None
        self._after_opening: Callable[[], object] | None = None
        # The current run's model, which its own thread puts here once it is ready.
        self._running: list[Predicts] = []
        for part in (self.folder, self.photo, self.decisions, self.model):
            part.failed.connect(self.failed)
        self.listing.failed.connect(self.said)
        self.folder.reading.noted.connect(self.said)
        self.batch.noted.connect(self.said)
        self.batch.cancelled.connect(partial(self.said.emit, _STOPPED))
        self.batch.failed.connect(self._report_batch)
        self.batch.ended.connect(self._end_batch)
        self._results.timeout.connect(self.folder.refresh)
        self.folder.switched.connect(self._follow_folder)
        self.tracker.changed.connect(lambda: self.listing.set_survey(self.tracker.is_survey))
        self.model.loading.noted.connect(self.said)
        self.decisions.saved.connect(self.tracker.note_change)
        self.decisions.saved.connect(self._show_decision)
        self.decisions.failed.connect(self.folder.refresh)

    @property
    def path(self) -> Path | None:
        return self.folder.library.folder if self.folder.library else None

    def open(
        self, folder: Path, model: Path | None = None, then: Callable[[], object] | None = None
    ) -> None:
        self._model_to_open, self._after_opening = model, then
        self.folder.open(folder)

    def reopen(self) -> None:
        """List the folder again, for photos that were added, changed or removed."""
        if (path := self.path) is not None:
            self.open(path, then=partial(self.listing.reveal, self.listing.current or ""))

    def choose_model(self, path: Path) -> None:
        self.model.choose(path, self.path)

    def describe(self, features: FeatureKind, first: Sequence[str]) -> None:
        """Describe the photos that have no vector, unless a run is under way."""
        library = self.folder.library
        if library is None or self.batch.busy or not self.folder.overview.summary.undescribed:
            return

        def work(progress: Progress) -> None:
            from patchword_core.workflows.describing import describe_photos

            workers = self.stores.settings.workers()
            describe_photos(library, features, first=first, workers=workers, progress=progress)

        self.start_batch("Looking at the photos", work, lambda _: self.listing.refresh_page())

    def annotate_current_first(self) -> None:
        """Annotate the current photo ahead of its turn in the run."""
        folder, view = self.path, self.photo.view
        if not (self.batch.busy and folder and view) or view.problem:
            return
        running = self._running

        def work(progress: Progress) -> None:
            from patchword_core.workflows.annotate import annotate_photo

            while not running:
                progress.checkpoint()
                time.sleep(0.05)
            annotate_photo(self.stores, folder, view.file, running[0])

        self._ahead_of_batch.run(work, lambda _: self.folder.refresh())

    def run_demo(self) -> None:
        def work(progress: Progress) -> "Demo":
            from patchword_core.workflows.demo.preparing import prepare_demo

            return prepare_demo(self.stores, progress, self.stores.settings.workers())

        def show(demo: "Demo") -> None:
            self.open(demo.folder, demo.model_path, self.tracker.bring_back_skipped)

        self.start_batch("The demo", work, show)

    def shut_down(self) -> None:
        self._results.stop()
        stop_all_jobs()

    def start_batch(
        self,
        title: str,
        work: Work[T],
        then: Callable[[T], object],
        running: list["Predicts"] | None = None,
    ) -> None:
        """Run the long job. One that annotates puts its model in `running` once that is ready."""
        self._ahead_of_batch.drop()
        self.batch_title, self._running = title, [] if running is None else running
        self.batch.run(work, then, f"{title}…")
        self.updater.replan()
        self._results.start()

    def _end_batch(self) -> None:
        self._results.stop()
        self._ahead_of_batch.drop()
        self.listing.forget_phrases()
        self.tracker.note_change()
        self.folder.start_round()
        self.folder.refresh()

    def _report_batch(self, message: str) -> None:
        self.failed.emit(f"{self.batch_title} stopped", message)

    def _follow_folder(self) -> None:
        self.batch.drop()
        self._results.stop()
        self._ahead_of_batch.drop()
        model, then = self._model_to_open, self._after_opening
        self._model_to_open = self._after_opening = None
        if (path := self.path) is None:
            return
        if model is not None:
            self.choose_model(model)
        else:
            self.model.recall(path)
        if then is not None:
            then()

    def _show_decision(self, outcome: Outcome) -> None:
        if (
            outcome.revisited
            and outcome.files
            and (len(outcome.files) == 1 or self.listing.filter.word or self.bursts.active)
        ):
            self.listing.reveal(outcome.files[0])
        if outcome.revisited:
            self.folder.start_round()
            if self.listing.filter.paged:
                self.listing.next_page()
        self.photo.read_afresh()
        self.folder.refresh()
        self.said.emit(outcome.message)
