"""The state of one folder, which the window, the commands and training all share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from patchword_core.catalog import settings as preferences
from patchword_core.catalog.database import chunks
from patchword_core.errors import Cancelled, PatchwordError
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.library import reviewing
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index import WordIndex
from patchword_core.library.reading import Evidence, read_evidence, read_views
from patchword_core.library.reviewing import Change
from patchword_core.library.search import Found, Phrases, Show, search
from patchword_core.library.view import PhotoView
from patchword_core.library.word_table import WordCount, WordTable
from patchword_core.library.words import ReviewedWord
from patchword_core.predictions import Lexicon
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.scanning.captions import read_carried
from patchword_core.vocabulary.spelling import word_key

_VIEWS_AT_ONCE = 50


@dataclass(frozen=True)
class Summary:
    photos: int
    annotated: int
    unreviewed: int
    problems: int


class Library:
    """Any thread may call any method, and sees what other threads and processes have saved.

    Opening only lists the folder. The methods that take a `progress` read files, and the first
    question about the whole folder builds an index; the rest are quick enough for a GUI thread.
    """

    def __init__(self, folder: Path) -> None:
        self._roll = FolderFiles(folder)
        self._index = WordIndex(self._roll)
        self.folder = self._roll.recogniser.folder
        self.files = self._roll.files
        self._generosity = preferences.generosity(self.folder)

    @property
    def generosity(self) -> float:
        return self._generosity

    @generosity.setter
    def generosity(self, value: float) -> None:
        preferences.remember_generosity(self.folder, value)
        self._generosity = value

    def path(self, file: str) -> Path:
        return self.folder / file

    def pictures(self, files: Sequence[str]) -> dict[str, str]:
        return self._roll.recogniser.pictures(files, Progress())

    def find(self, typed: str) -> str:
        """The file that the user means, typed with either slash, in any case, or in full."""
        if typed in self._roll:
            return typed
        path = Path(typed.replace("\\", "/"))
        names = [path.as_posix()]
        if (full := path.parent.resolve() / path.name).is_relative_to(self.folder):
            names.append(full.relative_to(self.folder).as_posix())
        for name in names:
            key = word_key(name)
            alike = [name] if name in self._roll else [f for f in self.files if word_key(f) == key]
            if len(alike) == 1:
                return alike[0]
        raise PatchwordError(
            f"There is no photo {typed} in {self.folder}. Give its path within that folder."
        )

    def recognise(self, progress: Progress | None = None) -> None:
        """Find the results and decisions of files that were moved, copied or rewritten."""
        progress = progress or Progress()
        progress.stage("Checking for earlier results", len(self.files), "photos")
        for files in chunks(self.files):
            self._roll.recogniser.known(files, progress)
            progress.advance(len(files))

    def read_captions(
        self, options: CaptionOptions | None = None, progress: Progress | None = None
    ) -> None:
        """From now on, the words that a photo carries count as accepted."""
        if not self.files:
            return
        progress = progress or Progress()
        chosen = options or preferences.caption_options(self.folder)
        try:
            self._roll.set_carried(read_carried(self.folder, chosen, progress))
        except PatchwordError as error:
            if options is not None or isinstance(error, Cancelled):
                raise
            progress.note(f"The folder's captions are left out. {error}")

    def photo(self, file: str) -> PhotoView:
        return next(self.views([file]))

    def views(
        self, files: Sequence[str] | None = None, progress: Progress | None = None
    ) -> Iterator[PhotoView]:
        """Advances the caller's current stage by one for each photo."""
        for some in chunks(self.files if files is None else files, _VIEWS_AT_ONCE):
            for view in read_views(self._roll, some, self._generosity):
                yield view
                if progress is not None:
                    progress.advance()

    def evidence(self) -> dict[str, Evidence]:
        """What training can use, for each photo that has anything."""
        found: dict[str, Evidence] = {}
        for files in chunks(self.files):
            found.update(read_evidence(self._roll, files, self.summaries(files)))
        return found

    def lexicon(self) -> Lexicon | None:
        """That of the latest run on this folder."""
        return self._table().lexicon

    def vocabulary(self) -> list[str]:
        return sorted(self._table().spellings.values(), key=word_key)

    def word_counts(self) -> list[WordCount]:
        return self._table().counts()

    def summary(self) -> Summary:
        table, problems = self._table(), list(self._roll.problems())
        unreviewed = int(table.unreviewed.sum() - table.unreviewed[problems].sum())
        return Summary(len(self.files), int(table.annotated.sum()), unreviewed, len(problems))

    def summaries(self, files: Sequence[str]) -> list[tuple[ReviewedWord, ...]]:
        return self._index.words(self._roll.rows(files), self._generosity)

    def search(self, query: str, show: Show = "all", phrases: Phrases | None = None) -> Found:
        return search(self._roll, self._table(), query, show, phrases)

    def suggested(self, word: str) -> list[tuple[str, float]]:
        """The photos where the word awaits a decision, best first."""
        table = self._table()
        rows, scores = table.suggestions(table.numbers.get(word_key(word), -1))
        order = np.lexsort((rows, -scores))
        files = [self.files[row] for row in rows[order].tolist()]
        return list(zip(files, scores[order].tolist(), strict=True))

    def problems(self) -> list[Problem]:
        self._table()
        return [Problem(self.files[row], why) for row, why in sorted(self._roll.problems().items())]

    def decide(
        self,
        files: Sequence[str],
        accept: Sequence[str] = (),
        reject: Sequence[str] = (),
        clear: Sequence[str] = (),
    ) -> Change:
        return reviewing.decide(self._roll, files, accept, reject, clear)

    def rename_segment(self, view: PhotoView, segment_id: int, word: str | None) -> Change:
        """Name a segment of the view that the user saw, and accept the word. None unnames it."""
        return reviewing.rename_segment(self._roll, view, segment_id, word)

    def undo(self, change: Change) -> None:
        reviewing.replay(self._roll, change.edits.reversed())

    def redo(self, change: Change) -> None:
        reviewing.replay(self._roll, change.edits)

    def _table(self) -> WordTable:
        return self._index.table(self._generosity)


def open_library(
    folder: Path, progress: Progress | None = None, captions: CaptionOptions | None = None
) -> Library:
    """A library that has recognised its files and read their captions."""
    library = Library(folder)
    library.recognise(progress)
    library.read_captions(captions, progress)
    return library
