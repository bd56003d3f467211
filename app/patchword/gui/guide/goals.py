"""What the user wants from a folder, and how far they have come."""

from pathlib import Path
from typing import Literal, NamedTuple, get_args

from PySide6.QtCore import QObject, Signal

from patchword.gui.jobs.job import Job
from patchword.gui.state.folder import OpenFolder
from patchword.gui.state.settings import settings
from patchword_core.library import Library
from patchword_core.store.catalog.folder_settings import FolderSettings
from patchword_core.vocabulary.matching import Duplicate

Goal = Literal["keywords", "counts", "cover", "data-set"]
_LATEST_GOAL = "goals/latest"


class GoalText(NamedTuple):
    name: str
    title: str
    explanation: str
    icon: str


GOALS: dict[Goal, GoalText] = {
    "keywords": GoalText(
        "Keywords",
        "Keyword an archive",
        "Learn your keywords, tidy them, and add them to the other photos.",
        "keywords",
    ),
    "counts": GoalText(
        "Counts",
        "Count by site",
        "Species and independent events, from bursts and clips.",
        "quality",
    ),
    "cover": GoalText(
        "Cover",
        "Measure cover",
        "How much of each photo and folder is coral, canopy or crop.",
        "overlay",
    ),
    "data-set": GoalText(
        "Data set",
        "Build a data set",
        "Outline a few photos, and get boxes or masks for YOLO or COCO.",
        "polygon",
    ),
}


class GoalTracker(QObject):
    """Progress towards the folder's goal. Only the goal and the `skipped` steps are stored.

    The result is `delivered` from its writing or showing until the next decision or run. Outlines
    are `unapplied` from the finishing of a photo until the next run. It is `ready` once the
    captions have been read, counted and compared.
    """

    changed = Signal()

    def __init__(self, folder: OpenFolder) -> None:
        super().__init__(folder)
        self._folder = folder
        self._comparing = Job(self)
        self._comparing.ended.connect(self._settle)
        folder.reading.ended.connect(self._note_reading)
        folder.reading.failed.connect(folder.refresh)
        self._chosen: Goal | None = None
        self._path: Path | None = None
        self.skipped: set[str] = set()
        self._tidied = False
        self.duplicates: list[Duplicate] = []
        self._start_over()
        folder.switched.connect(self._start_over)
        folder.updated.connect(self._update)

    @property
    def goal(self) -> Goal:
        """The chosen goal. By default it is counts if some photos are empty, or else keywords."""
        summary = self._folder.overview.summary
        return self._chosen or ("counts" if summary.empty or summary.probably_empty else "keywords")

    @property
    def is_survey(self) -> bool:
        """Whether the user chose to count. One empty photo must not change how stacks work."""
        return self._chosen == "counts"

    @property
    def about_regions(self) -> bool:
        return self.goal in ("cover", "data-set")

    def choose(self, goal: Goal) -> None:
        if goal != self.goal:
            self.bring_back_skipped()
        self._chosen, self.delivered = goal, False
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

    def note_decision(self) -> None:
        self.delivered = False

    def note_run(self) -> None:
        self.delivered = self.unapplied = False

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
            goals = stored.job, settings().value(_LATEST_GOAL)
            self._chosen = next(
                (goal for one in goals for goal in get_args(Goal) if goal == one), None
            )
            self.skipped = set(stored.skipped_steps)
            self._path, self._tidied = library.folder if library else None, False
        self._compared: tuple[str, ...] = ()
        self._counted = self._read = self._surveyed = self.ready = False
        self.duplicates = []
        self.finished = 0
        self.delivered = self.unapplied = False

    def _update(self) -> None:
        folder = self._folder
        if (library := folder.library) is None or not folder.surveyed:
            return
        finished = folder.overview.summary.finished
        self.unapplied |= self._counted and finished > self.finished
        self.finished, self._counted = finished, True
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
