"""What the user wants from a folder, and how far they have come."""

from pathlib import Path
from typing import Literal, NamedTuple

from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword.gui.state.folder import OpenFolder
from patchword.gui.state.settings import settings
from patchword_core.library import Library
from patchword_core.store.catalog.folder_settings import FolderSettings
from patchword_core.vocabulary.matching import Duplicate

Goal = Literal["keywords", "counts", "cover", "data-set"]
_LATEST_GOAL = "goals/latest"
# The name under which the demo's tutorial is skipped. It belongs to no one job.
TOUR = "tour"


class GoalText(NamedTuple):
    """How the window presents a job. Its `result` and `tables` are commands."""

    name: str
    title: str
    explanation: str
    icon: str
    search_hint: str
    result: str
    tables: tuple[str, ...] = ()


GOALS: dict[Goal, GoalText] = {
    "keywords": GoalText(
        "Archive",
        "Keyword an archive",
        "Learn your keywords, tidy them, and add them to the other photos.",
        "keywords",
        search_hint="Keyword, folder or year",
        result="keywords",
    ),
    "counts": GoalText(
        "Survey",
        "Count by site",
        "Species and independent events, from bursts and clips.",
        "quality",
        search_hint="Species or site",
        result="events",
        tables=("events", "counts"),
    ),
    "cover": GoalText(
        "Cover",
        "Measure cover",
        "How much of each photo and folder is coral, canopy or crop.",
        "overlay",
        search_hint="Word or site",
        result="cover",
        tables=("cover",),
    ),
    "data-set": GoalText(
        "Data set",
        "Build a data set",
        "Outline a few photos, and get boxes or masks for YOLO or COCO.",
        "polygon",
        search_hint="Word or file name",
        result="export",
    ),
}


class GoalTracker(QObject):
    """Progress towards the folder's goal. Only the goal and the `skipped` steps are stored.

    The result is `delivered` from its writing or showing until the next decision or run. It is
    `ready` once the captions have been read, counted and compared.
    """

    changed = Signal()

    def __init__(self, folder: OpenFolder) -> None:
        super().__init__(folder)
        self._folder = folder
        self._comparing = Job(self)
        self._comparing.ended.connect(self._settle)
        folder.reading.ended.connect(self._note_reading)
        folder.reading.failed.connect(folder.refresh)
        self.chosen: Goal | None = None
        self._path: Path | None = None
        self.skipped: set[str] = set()
        self._tidied = False
        self.duplicates: list[Duplicate] = []
        self._start_over()
        folder.switched.connect(self._start_over)
        folder.updated.connect(self._update)

    @property
    def goal(self) -> Goal:
        """The folder's goal. Until the user has chosen one, the window is at its plainest."""
        return self.chosen or "keywords"

    @property
    def latest(self) -> Goal:
        """The goal that the user chose last, for any folder."""
        stored = settings().value(_LATEST_GOAL)
        return next((goal for goal in GOALS if goal == stored), "keywords")

    @property
    def finished(self) -> int:
        return self._folder.overview.summary.finished

    @property
    def is_survey(self) -> bool:
        return self.goal == "counts"

    @property
    def about_regions(self) -> bool:
        return self.goal in ("cover", "data-set")

    def choose(self, goal: Goal) -> None:
        if goal != self.goal:
            self._set_skipped(self.skipped & {TOUR})
            self._update()
        self.chosen, self.delivered = goal, False
        settings().setValue(_LATEST_GOAL, goal)
        self._folder.remember(job=goal)
        self.changed.emit()

    def skip(self, step: str) -> None:
        self._set_skipped(self.skipped | {step})

    def bring_back_skipped(self) -> None:
        self._set_skipped(set())
        self._update()

    def note_tidying(self) -> None:
        """Stop suggesting the duplicates: the user has seen them, and may keep some."""
        self._comparing.drop()
        self._tidied, self.duplicates = True, []
        self._settle()

    def note_delivery(self, result: str) -> None:
        if result == self.goal:
            self.delivered = True
            self.changed.emit()

    def note_change(self) -> None:
        self.delivered = False

    def _set_skipped(self, steps: set[str]) -> None:
        self.skipped = steps
        self._folder.remember(skipped_steps=tuple(sorted(steps)))
        self.changed.emit()

    def _start_over(self) -> None:
        self._comparing.drop()
        library = self._folder.library
        # Training, and looking for new photos, open the same folder again.
        if library is None or library.folder != self._path:
            stored = library.settings if library else FolderSettings()
            self.chosen = next((goal for goal in GOALS if goal == stored.job), None)
            self.skipped = set(stored.skipped_steps)
            self._path, self._tidied = library.folder if library else None, False
        self._compared: tuple[str, ...] = ()
        self._read = self._surveyed = self.ready = False
        self.duplicates = []
        self.delivered = False

    def _update(self) -> None:
        folder = self._folder
        if (library := folder.library) is None or not folder.surveyed:
            return
        may_tidy = not self._tidied and "tidy" not in self.skipped
        if may_tidy and folder.overview.vocabulary != self._compared:
            self._compared = folder.overview.vocabulary
            self._comparing.run_next(lambda _: _duplicates(library), self._take_duplicates)
        self._surveyed = self._read
        self._settle()

    def _note_reading(self) -> None:
        self._read = True

    def _settle(self) -> None:
        self.ready |= self._surveyed and not self._comparing.busy
        self.changed.emit()

    def _take_duplicates(self, duplicates: list[Duplicate]) -> None:
        self.duplicates = duplicates


def _duplicates(library: Library) -> list[Duplicate]:
    from patchword_core.workflows.tidy import find_duplicates

    return find_duplicates(library)
