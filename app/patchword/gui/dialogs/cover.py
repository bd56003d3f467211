"""Each word's share of the photos, by folder or by photo."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from patchword.gui.dialogs.totals import FOLDER_LEVELS, TotalsDialog
from patchword.gui.widgets.table import Column
from patchword_core.library import Library
from patchword_core.library.cover import Cover, CoverRow, measure_cover
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL
from patchword_core.progress import Progress
from patchword_core.region_quality import WordRegions

_INTRODUCTION = "The share of a photo that each word names. A folder's is the mean over its photos."


def _measure(library: Library, files: Sequence[str], progress: Progress) -> Cover:
    progress.stage("Measuring cover", len(files), "photos")
    return measure_cover(library, library.views(files, progress))


def _share(word: str, row: CoverRow) -> float:
    return row.shares.get(word, 0.0)


class CoverDialog(TotalsDialog[CoverRow]):
    def __init__(
        self, library: Library, parent: QWidget | None = None, shown: Sequence[str] | None = None
    ) -> None:
        super().__init__(
            "Cover", _INTRODUCTION, FOLDER_LEVELS | {"photos": "By photo"}, shown, parent
        )
        self.job.run(partial(_measure, library, shown or library.files), self._show)

    def _show(self, cover: Cover) -> None:
        if not cover.photos:
            self.notice.say("No photo here has regions yet. Annotate them with a trained model.")
            return
        *of_words, of_background = cover.measured
        columns = [
            self.figures("Photos", lambda each: f"{each.photos:,}", lambda each: each.photos),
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
        return self.figures(title + error, lambda each: f"{share(each):.1%}", share)
