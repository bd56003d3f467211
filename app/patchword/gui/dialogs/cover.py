"""Each word's share of the photos, by subfolder or by photo."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from patchword.gui.dialogs.base import Dialog
from patchword.gui.widgets.fields import Dropdown, row
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword_core.library import Library
from patchword_core.library.cover import WHOLE_FOLDER, Cover, CoverRow, measure_cover
from patchword_core.outlines import BACKGROUND_LABEL
from patchword_core.progress import Progress


def _measure(library: Library, files: Sequence[str], progress: Progress) -> Cover:
    progress.stage("Measuring cover", len(files), "photos")
    return measure_cover(library, library.views(files, progress))


class CoverDialog(Dialog):
    """`shown` limits it to the photos that a search has found."""

    def __init__(
        self, library: Library, parent: QWidget | None = None, shown: Sequence[str] | None = None
    ) -> None:
        which = "each photo" if shown is None else "each photo that is listed now"
        super().__init__(
            "Cover",
            f"The share of {which} that each word names. A folder's is the mean over its photos. "
            "Export has the same table.",
            parent,
        )
        self._cover: Cover | None = None
        self.table: RecordTable[CoverRow] | None = None
        self.by_photo = Dropdown({False: "By subfolder", True: "By photo"}, False)
        self.by_photo.currentIndexChanged.connect(self._list)
        self._holder = QVBoxLayout()
        self.body.addLayout(row(self.by_photo, None))
        self.body.addLayout(self._holder, 1)
        self.resize(960, 560)
        files = library.files if shown is None else shown
        self.job.run(partial(_measure, library, files), self._show)

    def _show(self, cover: Cover) -> None:
        if not cover.photos:
            self.notice.say("No photo here has regions yet. Annotate them with a trained model.")
            return
        columns: list[Column[CoverRow]] = [
            Column("Name", lambda each: "All" if each.name == WHOLE_FOLDER else each.name, ems=14),
            Column("Photos", lambda each: f"{each.photos:,}", lambda each: each.photos, 5),
        ]
        # A word's value is the first of its own list, and the other two are the last of any.
        parts = [
            *((word, (word,), 0) for word in cover.words),
            (BACKGROUND_LABEL, (), 0),
            ("no name", (), 1),
        ]
        for (title, words, at), measured in zip(parts, [*cover.measured, None], strict=True):
            error = f"    \n{measured.cover_text}" if measured else ""
            ems = max(
                7.0, self.fontMetrics().horizontalAdvance(title) / self.fontMetrics().height() + 2.5
            )
            share = partial(_share, words, at)
            columns.append(Column(title + error, partial(_percent, words, at), share, min(ems, 14)))
        self._cover, self.table = cover, RecordTable(RecordModel(columns))
        self._holder.addWidget(self.table)
        errors = " Under a word is its mean error on one photo." * any(cover.measured)
        verdict = cover.verdict or "These shares come from your own outlines and decisions."
        notes = " ".join(filter(None, [verdict + errors, cover.quality.unplaced_note]))
        is_unchecked = cover.verdict and cover.quality.mean_iou is None
        self.notice.say(notes, "warning" if is_unchecked else "accent")
        self._list()

    def _list(self) -> None:
        if self._cover is not None and self.table is not None:
            by_photo = self.by_photo.value()
            self.table.records.set_rows(self._cover.photos if by_photo else self._cover.folders)


def _share(words: Sequence[str], at: int, each: CoverRow) -> float:
    return each.values(words)[at]


def _percent(words: Sequence[str], at: int, each: CoverRow) -> str:
    return f"{_share(words, at, each):.1%}"
