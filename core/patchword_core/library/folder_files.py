"""A folder's files, the photo that each holds, and which of them have changed lately."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.catalog import decisions, photos, results
from patchword_core.catalog.database import Connection
from patchword_core.catalog.schema import last_serial
from patchword_core.catalog.settings import folder_keys
from patchword_core.catalog.stores import Stores
from patchword_core.catalog.words import word_choices
from patchword_core.errors import PatchwordError
from patchword_core.files.folders import list_folder
from patchword_core.library.naming import Naming
from patchword_core.photos.recogniser import Recogniser
from patchword_core.scanning.headers import Header
from patchword_core.vocabulary.renames import NO_CHOICES

NOT_KNOWN = 0


class RankedFiles(Mapping[str, float]):
    """Scores by file, with the `files` best first. A dict of a large archive is slow to fill."""

    def __init__(self, folder: "FolderFiles", rows: Ints, scores: Floats) -> None:
        self._folder, self._scores = folder, np.full(len(folder.files), np.nan)
        self._scores[rows] = scores
        rows = np.sort(rows)
        self.files = folder.named(rows[np.argsort(-self._scores[rows], kind="stable")])

    def __getitem__(self, file: str) -> float:
        if file not in self._folder or np.isnan(
            score := self._scores[self._folder.rows([file])[0]]
        ):
            raise KeyError(file)
        return float(score)

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)


class FolderFiles:
    """A folder's files as rows, which follow the catalog. Each change to a row gets a new tick.

    A file's row is its position in `files`. `photos` and `problems` are as of the last
    call of `changed_since`. `edition` rises when the files' records or headers change.
    """

    def __init__(self, stores: Stores, folder: Path) -> None:
        self.contents = list_folder(folder)
        self.files = tuple(self.contents.photos)
        self.catalog = stores.catalog
        self.recogniser = Recogniser(self.catalog, folder)
        self.photos = np.full(len(self.files), NOT_KNOWN, np.int64)
        self._names = np.array(self.files, object)
        self._rows = {file: row for row, file in enumerate(self.files)}
        self._unreadable: dict[int, str] = {}
        self._headers: Mapping[str, Header] = {}
        self._scan_problems: dict[int, str] = {}
        self.keys, self._naming = folder_keys(folder), Naming(NO_CHOICES)
        self._caption_words: set[str] = set()
        self._lock = threading.Lock()
        self._ticks = np.zeros(len(self.files), np.int64)
        self._tick = self.edition = 0
        self._capture_times: tuple[int, Floats] | None = None
        self._file_serial = 0
        with self.catalog.reading() as db:
            self._prediction_serial = last_serial(db, "shortlists")
            self._review_serial = last_serial(db, "reviews")

    def __contains__(self, file: str) -> bool:
        return file in self._rows

    def rows(self, files: Iterable[str]) -> list[int]:
        try:
            return [self._rows[file] for file in files]
        except KeyError as error:
            folder = self.recogniser.folder
            raise PatchwordError(f"There is no photo {error.args[0]} in {folder}.") from None

    def named(self, rows: Ints) -> list[str]:
        names: list[str] = self._names.take(rows).tolist()
        return names

    def header(self, file: str) -> Header:
        return self._headers.get(file) or Header()

    def problems(self) -> dict[int, str]:
        """The rows that cannot be read. A photo that has been decoded outweighs the scan."""
        with self._lock:
            scanned = self._scan_problems.items()
            return {row: why for row, why in scanned if not self.photos[row]} | self._unreadable

    def naming(self, db: Connection) -> Naming:
        """The same object for as long as the folder's word choices stay the same."""
        if (choices := word_choices(db, self.keys)) != self._naming.choices:
            self._naming = Naming(choices)
        return self._naming

    def caption_words(self) -> set[str]:
        """All that its captions and its files' keywords spell."""
        return self._caption_words

    def set_headers(self, headers: Mapping[str, Header]) -> None:
        changed, problems = [], {}
        for row, file in enumerate(self.files):
            old, new = self.header(file), headers.get(file) or Header()
            if (old.caption, old.problem, old.empty) != (new.caption, new.problem, new.empty):
                changed.append(row)
            if new.problem:
                problems[row] = new.problem
        words = {word for header in headers.values() for word in header.caption}
        words.update(one.word for header in headers.values() for one in header.keywords)
        with self._lock:
            self._headers, self._scan_problems, self._caption_words = headers, problems, words
            self.edition += 1
            self._mark(changed)

    def capture_times(self) -> Floats:
        """By row, in seconds by the camera's clock, or NaN."""
        self.changed_since(self._tick)
        if self._capture_times is None or self._capture_times[0] != self.edition:
            edition = self.edition
            times = [read or stored or np.nan for _, read, stored in self._times()]
            self._capture_times = edition, np.array(times, float)
        return self._capture_times[1]

    def store_capture_times(self) -> None:
        """Those that the headers give afresh: corrected ones, and those of older catalogs."""
        new = {photo: read for photo, read, old in self._times() if photo and read and read != old}
        if new:
            with self.catalog.writing() as db:
                photos.set_capture_times(db, new)

    def mark_changed(self, rows: list[int]) -> None:
        with self._lock:
            self._mark(rows)

    def changed_since(self, tick: int) -> tuple[int, Ints]:
        """Catch up with the catalog; return the tick now, and the rows changed after `tick`."""
        with self._lock:
            with self.catalog.reading() as db:
                self._mark(self._follow_files(db))
                predicted = results.predicted_since(db, self._prediction_serial)
                reviewed = decisions.reviewed_since(db, self._review_serial)
            self._prediction_serial = predicted[-1][0] if predicted else self._prediction_serial
            self._review_serial = reviewed[-1][0] if reviewed else self._review_serial
            if touched := [photo for _, photo in predicted + reviewed]:
                self._mark(np.flatnonzero(np.isin(self.photos, touched)).tolist())
            return self._tick, np.flatnonzero(self._ticks > tick)

    def _times(self) -> Iterator[tuple[int, float | None, float | None]]:
        """Each row's photo, the capture time in its header, and the stored one."""
        self.changed_since(self._tick)
        numbers = self.photos.tolist()
        with self.catalog.reading() as db:
            stored = photos.capture_times(db, numbers)
        for file, photo in zip(self.files, numbers, strict=True):
            yield photo, self.header(file).captured, stored.get(photo)

    def _follow_files(self, db: Connection) -> list[int]:
        prefix, changed = self.recogniser.prefix, []
        for record in photos.files_under(db, prefix, self._file_serial):
            row = self._rows.get(os.fsdecode(record.path[len(prefix) :]))
            if row is not None:
                self.photos[row] = record.readable_photo or NOT_KNOWN
                self._unreadable.pop(row, None)
                if record.problem:
                    self._unreadable[row] = record.problem
                changed.append(row)
        self._file_serial = last_serial(db, "files")
        self.edition += bool(changed)
        return changed

    def _mark(self, rows: list[int]) -> None:
        if rows:
            self._tick += 1
            self._ticks[rows] = self._tick
