"""The table of independent events, which follows the gap as the user changes it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from patchword.gui.export.dialog import GapField, open_export_as
from patchword.gui.export.totals import figures, sample_shown
from patchword.gui.state.session import Session
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.layouts import fill
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import moment
from patchword_core.library import Library
from patchword_core.library.traps.independent_events import (
    IndependentEvent,
    independent_events,
    trust_in_events,
    undated_note,
)
from patchword_core.library.traps.sightings import Sighting
from patchword_core.progress import Progress
from patchword_core.records import SpotCheck

_ABOUT = "An event is a species' photos at one site, until a pause. Double-click one to see them."


class _Site(NamedTuple):
    name: str
    events: Counter[str]


def open_events(session: Session, window: QWidget) -> None:
    if library := session.folder.library:
        shown, check = sample_shown(session), session.folder.overview.summary.spot_check
        dialog = EventsDialog(library, shown, check, window)
        dialog.job.ended.connect(partial(session.tracker.note_delivery, "counts"))
        dialog.finished.connect(lambda: session.folder.remember(gap_minutes=dialog.gap.minutes()))
        dialog.accepted.connect(
            lambda: open_export_as(session, window, shown, "events", dialog.gap.minutes())
        )
        dialog.chosen.connect(session.photo_wanted)
        dialog.open()


class EventsDialog(Dialog):
    """Every event, and their numbers by site. `chosen` carries the first file of one to look at."""

    chosen = Signal(str)

    def __init__(
        self,
        library: Library,
        shown: Sequence[str] | None,
        check: SpotCheck | None,
        parent: QWidget,
    ) -> None:
        only = " Only the photos that are listed now are included." * (shown is not None)
        super().__init__("Independent events", _ABOUT + only, parent)
        self._library, self._files, self._check = library, shown or library.files, check
        self._sightings: list[Sighting] | None = None
        self.gap, self.tabs = GapField(library.settings.gap_minutes), QTabWidget()
        self.table = RecordTable(RecordModel(_COLUMNS))
        self.tabs.addTab(self.table, "Every event")
        fill(self.body, self.gap, (self.tabs, 1))
        self.main = self.add_main_button("Export…", self.accept)
        self.main.setDefault(False)
        self.gap.field.valueChanged.connect(self._group)
        self.table.doubleClicked.connect(self._choose)
        self.resize(1000, 600)
        self._group()

    def _group(self) -> None:
        minutes = self.gap.minutes()

        def work(progress: Progress) -> list[IndependentEvent]:
            if self._sightings is None:
                self._sightings = self._library.sightings(self._files, progress=progress)
            return independent_events(self._sightings, minutes)

        self.job.run(work, self._show)

    def _show(self, events: list[IndependentEvent]) -> None:
        self.table.records.set_rows(events)
        by_site, whole = defaultdict[str, Counter[str]](Counter), Counter[str]()
        for one in events:
            if one.start is not None:
                by_site[one.site][one.word] += 1
                whole[one.word] += 1
        columns = [_site_column(self, word) for word, _ in whole.most_common()]
        self.sites = RecordTable(RecordModel(columns, lambda site: site.name))
        self.sites.records.set_rows([_Site("All", whole), *map(_Site._make, by_site.items())])
        page, earlier = self.tabs.currentIndex(), self.tabs.widget(1)
        self.tabs.insertTab(1, self.sites, "By site")
        self.tabs.setCurrentIndex(page)
        if earlier is not None:
            earlier.deleteLater()
        undated = undated_note(events)
        is_sure = not undated and all(one.state != "suggested" for one in events)
        verdict = f"{trust_in_events(events, self._check)} {undated}".strip()
        self.notice.say(verdict, "good" if is_sure else "warning")

    def _choose(self) -> None:
        for event in self.table.selected():
            self.chosen.emit(event.files[0])
            self.reject()


def _site_column(dialog: QWidget, word: str) -> Column[_Site]:
    return figures(
        dialog, word, lambda site: f"{site.events[word]:,}", lambda site: site.events[word]
    )


_COLUMNS: list[Column[IndependentEvent]] = [
    Column("Site", lambda one: one.site),
    Column("Word", lambda one: one.word),
    Column("Start", lambda one: moment(one.start), ems=11),
    Column("End", lambda one: moment(one.end), ems=11),
    Column("Photos", lambda one: f"{len(one.files):,}", lambda one: len(one.files), 5),
    Column(
        "Count",
        lambda one: f"{one.individuals:,}" if one.individuals else "",
        lambda one: one.individuals or 0,
        5,
        meaning="The greatest number seen at once",
    ),
    Column("State", lambda one: one.state, ems=9),
]
