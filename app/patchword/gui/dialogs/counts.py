"""How many photos in each folder have each word."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from patchword.gui.dialogs.totals import FOLDER_LEVELS, TotalsDialog
from patchword.gui.widgets.table import Column
from patchword_core.library import Library
from patchword_core.library.counts import Counts, FolderCounts, Tally, count_words
from patchword_core.progress import Progress

_INTRODUCTION = (
    "How many photos have each word. “3 + 5?” is three by captions or your decisions, and five "
    "more that the model suggests. Every frame of a burst counts."
)


def _count(library: Library, files: Sequence[str], progress: Progress) -> Counts:
    progress.stage("Counting", len(files), "photos")
    return count_words(library, library.views(files, progress))


def _with_word(word: str, tally: Tally) -> int:
    return tally.words[word]


class CountsDialog(TotalsDialog[FolderCounts]):
    def __init__(
        self, library: Library, parent: QWidget | None = None, shown: Sequence[str] | None = None
    ) -> None:
        super().__init__("Counts", _INTRODUCTION, FOLDER_LEVELS, shown, parent)
        self.job.run(partial(_count, library, shown or library.files), self._show)

    def _show(self, counts: Counts) -> None:
        if not counts.folders:
            self.notice.say("No photo here has words yet.")
            return
        whole = counts.folders[0]
        totals = whole.accepted.words + whole.suggested.words
        columns = [self._plain_column("Photos", lambda f: f.accepted.photos + f.suggested.photos)]
        if whole.suggested.photos:
            columns.append(self._plain_column("Unreviewed", lambda f: f.suggested.photos))
        if whole.accepted.empty or whole.suggested.empty:
            columns.append(self._counts_column(whole, "Empty", lambda tally: tally.empty))
        columns += [
            self._counts_column(whole, w, partial(_with_word, w)) for w, _ in totals.most_common()
        ]
        self.notice.say(counts.verdict, "warning" if whole.suggested.photos else "good")
        self.show_table(columns, counts.folders)

    def _plain_column(
        self, title: str, count: Callable[[FolderCounts], int]
    ) -> Column[FolderCounts]:
        return self.figures(title, lambda folder: f"{count(folder):,}", count)

    def _counts_column(
        self, whole: FolderCounts, title: str, count: Callable[[Tally], int]
    ) -> Column[FolderCounts]:
        def text(folder: FolderCounts) -> str:
            sure, guessed = count(folder.accepted), count(folder.suggested)
            return " + ".join([f"{sure:,}"] * bool(sure) + [f"{guessed:,}?"] * bool(guessed)) or "0"

        def total(folder: FolderCounts) -> int:
            return count(folder.accepted) + count(folder.suggested)

        return self.figures(title, text, total, text(whole))
