"""The tables of counts and of cover, with a row for each folder and a column for each word."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Generic, Literal, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.export.dialog import open_export_as
from patchword.gui.state.session import Session
from patchword.gui.theme import tone
from patchword.gui.widgets.dialog import Dialog
from patchword.gui.widgets.fields import Dropdown
from patchword.gui.widgets.layouts import fill, hbox
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword_core.library import Library
from patchword_core.library.counts import Counts, FolderCounts, Tally
from patchword_core.library.cover import WHOLE_FOLDER, Cover, CoverRow, measure_cover
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL
from patchword_core.progress import Progress
from patchword_core.region_quality import WordRegions

Row = TypeVar("Row", bound=FolderCounts | CoverRow)
Record = TypeVar("Record")
Level = Literal["outermost", "folders", "photos"]
FOLDER_LEVELS: dict[Level, str] = {"outermost": "By folder", "folders": "By every subfolder"}
_ABOUT_COUNTS = (
    "How many photos have each word. “3 + 5?” is three by captions or your decisions, and five "
    "more that the model suggests. Every frame of a burst counts."
)
_ABOUT_COVER = "The share of a photo that each word names. A folder's is the mean over its photos."


def sample_shown(session: Session) -> list[str] | None:
    """The photos that a search has left, or None for all. A list to review is no sample."""
    wanted = session.listing.shown.filter
    is_sample = wanted.show == "all" and wanted.word is None
    return (session.listing.narrowed_photos() or None) if is_sample else None


def open_totals(session: Session, window: QWidget, kind: Literal["counts", "cover"]) -> None:
    if library := session.folder.library:
        found = sample_shown(session)
        dialog = (CountsDialog if kind == "counts" else CoverDialog)(library, window, found)
        dialog.arrived.connect(lambda: session.tracker.note_delivery(kind))
        dialog.export_wanted.connect(lambda: open_export_as(session, window, found, kind))
        dialog.open()


open_counts = partial(open_totals, kind="counts")


open_cover = partial(open_totals, kind="cover")


class TotalsDialog(Dialog, Generic[Row]):
    """A table of totals by folder. `shown` limits it to the photos that a search has found."""

    arrived = Signal()
    export_wanted = Signal()

    def __init__(
        self,
        title: str,
        introduction: str,
        levels: Mapping[Level, str],
        shown: Sequence[str] | None,
        parent: QWidget | None,
    ) -> None:
        only = " Only the photos that are listed now are included." * (shown is not None)
        super().__init__(title, introduction + only, parent)
        self.table: RecordTable[Row] | None = None
        self._rows: dict[Level, Sequence[Row]] = {}
        self.level: Dropdown[Level] = Dropdown(levels, "outermost")
        self.level.currentIndexChanged.connect(self._list)
        self._holder = QVBoxLayout()
        fill(self.body, hbox(self.level, None), (self._holder, 1))
        self.main = self.add_main_button("Export…", self._export)
        self.main.setEnabled(False)
        self.resize(1100, 600)

    def show_table(
        self, columns: Sequence[Column[Row]], folders: Sequence[Row], photos: Sequence[Row] = ()
    ) -> None:
        outermost = [each for each in folders if "/" not in each.name]
        self._rows = {"outermost": outermost, "folders": folders, "photos": photos}
        self.table = RecordTable(RecordModel(columns, _name))
        self._holder.addWidget(self.table)
        self.main.setEnabled(True)
        self._list()
        self.arrived.emit()

    def _list(self) -> None:
        if self.table is not None:
            self.table.records.set_rows(self._rows[self.level.value()])

    def _export(self) -> None:
        self.accept()
        self.export_wanted.emit()


class CountsDialog(TotalsDialog[FolderCounts]):
    def __init__(
        self, library: Library, parent: QWidget | None = None, shown: Sequence[str] | None = None
    ) -> None:
        super().__init__("Counts", _ABOUT_COUNTS, FOLDER_LEVELS, shown, parent)
        self.job.run(lambda _: library.counts(shown or library.files), self._show)

    def _show(self, counts: Counts) -> None:
        if not counts.folders:
            self.notice.say("No photo here has words yet.")
            return
        whole = counts.folders[0]
        totals = whole.accepted.words + whole.suggested.words
        columns = [self._plain_column("Photos", lambda f: f.accepted.photos + f.suggested.photos)]
        if whole.suggested.unreviewed:
            columns.append(self._plain_column("Unreviewed", lambda f: f.suggested.unreviewed))
        if whole.accepted.empty or whole.suggested.empty:
            columns.append(self._counts_column(whole, "Empty", lambda tally: tally.empty))
        columns += [
            self._counts_column(whole, w, partial(_with_word, w)) for w, _ in totals.most_common()
        ]
        self.notice.say(counts.verdict, "warning" if whole.suggested.unreviewed else "good")
        self.show_table(columns, counts.folders)

    def _plain_column(
        self, title: str, count: Callable[[FolderCounts], int]
    ) -> Column[FolderCounts]:
        return figures(self, title, lambda folder: f"{count(folder):,}", count)

    def _counts_column(
        self, whole: FolderCounts, title: str, count: Callable[[Tally], int]
    ) -> Column[FolderCounts]:
        def text(folder: FolderCounts) -> str:
            sure, guessed = count(folder.accepted), count(folder.suggested)
            return " + ".join([f"{sure:,}"] * bool(sure) + [f"{guessed:,}?"] * bool(guessed)) or "0"

        def total(folder: FolderCounts) -> int:
            return count(folder.accepted) + count(folder.suggested)

        return figures(self, title, text, total, text(whole))


class CoverDialog(TotalsDialog[CoverRow]):
    def __init__(
        self, library: Library, parent: QWidget | None = None, shown: Sequence[str] | None = None
    ) -> None:
        super().__init__(
            "Cover", _ABOUT_COVER, FOLDER_LEVELS | {"photos": "By photo"}, shown, parent
        )
        self.job.run(partial(_measure, library, shown or library.files), self._show)

    def _show(self, cover: Cover) -> None:
        if not cover.photos:
            self.notice.say("No photo here has regions yet. Annotate them with a trained model.")
            return
        *of_words, of_background = cover.measured
        columns = [
            figures(self, "Photos", lambda each: f"{each.photos:,}", lambda each: each.photos),
            *(
                self._cover_column(word, partial(_share, word), measured)
                for word, measured in zip(cover.words, of_words, strict=True)
            ),
            self._cover_column(BACKGROUND_LABEL, lambda each: each.background, of_background),
            self._cover_column("no name", lambda each: each.values(())[-1], None),
        ]
        errors = " Under a word is its mean error on one photo." * any(cover.measured)
        verdict = cover.verdict or "These shares come from your own outlines and decisions."
        notes = " ".join(filter(None, [verdict + errors, cover.quality.unplaced_note]))
        is_doubtful = cover.verdict and (cover.quality.mean_iou is None or cover.quality.is_poor)
        self.notice.say(notes, "warning" if is_doubtful else "accent")
        self.show_table(columns, cover.folders, cover.photos)

    def _cover_column(
        self, title: str, share: Callable[[CoverRow], float], measured: WordRegions | None
    ) -> Column[CoverRow]:
        error = f"\n{measured.cover_text}" if measured else ""
        return figures(self, title + error, lambda each: f"{share(each):.1%}", share)


def figures(
    dialog: QWidget,
    title: str,
    text: Callable[[Record], str],
    number: Callable[[Record], float],
    widest: str = "100.0%",
) -> Column[Record]:
    """A column as wide as its title and its `widest` figure, in which zeros recede."""
    metrics = dialog.fontMetrics()
    width = max(map(metrics.horizontalAdvance, [*title.split("\n"), widest]))
    ems = min(width / metrics.height() + 2.2, 14)
    return Column(title, text, number, ems, colour=lambda r: None if number(r) else tone("muted"))


def _name(row: FolderCounts | CoverRow) -> str:
    return "All" if row.name == WHOLE_FOLDER else row.name


def _with_word(word: str, tally: Tally) -> int:
    return tally.words[word]


def _measure(library: Library, files: Sequence[str], progress: Progress) -> Cover:
    progress.stage("Measuring cover", len(files), "photos")
    return measure_cover(library, library.views(files, progress))


def _share(word: str, row: CoverRow) -> float:
    return row.shares.get(word, 0.0)
