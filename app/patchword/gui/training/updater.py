"""Update words: the open folder's plan, kept up to date, and the runs that carry it out."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword_core.folder.listing import list_folder
from patchword_core.library import Library
from patchword_core.progress import Progress
from patchword_core.workflows.update import running
from patchword_core.workflows.update.plan import UpdatePlan, plan_update

if TYPE_CHECKING:
    from patchword.gui.state.session import Session
    from patchword_core.model.predicting import Predicts


class Updater(QObject):
    """The `plan` is None while the folder is being read, and during a run.

    `successor` is the latest model that was learned here. One in `doubt` is not used unasked.
    """

    changed = Signal()
    doubted = Signal()

    def __init__(self, session: "Session") -> None:
        super().__init__(session)
        self._session = session
        self.plan: UpdatePlan | None = None
        self.successor: running.Successor | None = None
        self._waiting: Callable[[UpdatePlan], object] | None = None
        self._path: Path | None = None
        self._planning, self._listing = Job(self), Job(self)
        self._planning.failed.connect(self._report)
        self._listing.failed.connect(self._report)
        session.folder.switched.connect(self._follow_folder)
        session.folder.updated.connect(self.replan)
        for job in (session.folder.reading, session.model.loading):
            job.ended.connect(self.replan)

    @property
    def borrowed_model(self) -> Path | None:
        """The plan's model, if it is the last folder's and no word here shows that it fits."""
        folder, plan = self._session.folder, self.plan
        is_chosen = folder.library and folder.library.settings.model
        is_open = plan and plan.kind == "look" and not (is_chosen or folder.overview.counts)
        return plan.model if plan and is_open else None

    def replan(self) -> None:
        session, library = self._session, self._session.folder.library
        is_read = session.folder.surveyed and not session.folder.reading.busy
        if library is None or not is_read or session.batch.busy or session.model.loading.busy:
            self._planning.drop()
            self._take(None)
        else:
            model, lexicon = session.model.path, session.model.lexicon
            self._planning.run_next(lambda _: plan_update(library, model, lexicon), self._take)

    def when_planned(self, then: Callable[[UpdatePlan], object]) -> None:
        """Call `then` with a fresh plan, which takes in photos that have come since the opening."""
        if (library := self._session.folder.library) is None:
            return

        def go_on(is_as_listed: bool) -> None:
            self._planning.drop()
            self._waiting = then
            if is_as_listed:
                self.replan()
            else:
                self._session.reopen()

        self._listing.run(partial(_is_as_listed, library), go_on)

    def look(self, news: str = "") -> None:
        """Look at the photos that lack words, and learn nothing. `news` is said at the end."""
        self.when_planned(partial(self.look_as_planned, news=news))

    def look_as_planned(self, plan: UpdatePlan, news: str = "") -> None:
        words = running.words_behind(plan.general) if plan.general else None
        look = partial(self._look, "Looking at the photos", plan.model, words, news)
        if plan.model is None:
            look()
        else:
            self._session.model.choose(plan.model, self._session.path, look)

    def use(self, model: Path, news: str = "") -> None:
        """Make a model the folder's, and have it look at the photos."""
        self._session.batch.cancel()
        self._session.model.choose(model, self._session.path, partial(self.look, news))

    def suggest(self, words: Sequence[str]) -> None:
        self._look("Suggesting words", None, words, "")

    def learn(self, plan: UpdatePlan) -> None:
        if (library := self._session.folder.library) and plan.model:
            work = partial(running.learn, library, plan.model, plan.missing)
            self._session.start_batch("Learning", work, self._take_successor)

    def learn_outlines(self) -> None:
        if (library := self._session.folder.library) and (model := self._session.model.path):
            work = partial(running.learn_outlines, library, model)
            self._session.start_batch("Learning the outlines", work, self._take_successor)

    def learn_from_guesses(self) -> None:
        if library := self._session.folder.library:
            news = "The new model rests on model-labelled captions."
            work = partial(running.learn_from_guesses, library)
            self._session.start_batch("Learning", work, partial(self.use, news=news))

    def _look(self, title: str, model: Path | None, words: Sequence[str] | None, news: str) -> None:
        session, ready = self._session, list["Predicts"]()
        if library := session.folder.library:
            work = partial(running.look, library, model, words, on_ready=ready.append)
            session.start_batch(
                title, work, lambda done: session.said.emit(f"{done} {news}".strip()), ready
            )

    def _take_successor(self, successor: running.Successor) -> None:
        self.successor = successor
        if successor.doubt:
            self.doubted.emit()
            self.when_planned(lambda plan: self.look_as_planned(plan) if plan.unseen else None)
        else:
            news = f"Now using “{successor.path.stem}”. Words › Quality says what has changed."
            self.use(successor.path, news)

    def _take(self, plan: UpdatePlan | None) -> None:
        self.plan = plan
        self.changed.emit()
        if plan is not None and (then := self._waiting) is not None:
            self._waiting = None
            then(plan)

    def _report(self, message: str) -> None:
        self._waiting = None
        self._session.failed.emit("Could not plan the update", message)

    def _follow_folder(self) -> None:
        if self._session.path != self._path:
            self._listing.drop()
            self._path, self._waiting, self.successor = self._session.path, None, None


def _is_as_listed(library: Library, progress: Progress) -> bool:
    return tuple(list_folder(library.folder, progress).shots) == library.files
