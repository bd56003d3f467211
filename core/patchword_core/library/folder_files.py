"""A folder's files, the photo that each holds, and which of them have changed lately."""

import os
import threading
from collections.abc import Iterable
from itertools import repeat
from pathlib import Path

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.errors import PatchwordError
from patchword_core.folder.captions.folder_state import FolderState, stamp_hashes
from patchword_core.folder.captions.photo_info import PhotoInfo
from patchword_core.folder.listing import list_folder
from patchword_core.folder.recogniser import Recogniser
from patchword_core.library.folder_info import FolderInfo, InfoSource
from patchword_core.library.naming import Naming
from patchword_core.options import CaptionOptions
from patchword_core.progress import Progress
from patchword_core.store.catalog import decisions, photos, results
from patchword_core.store.catalog.schema import last_serial
from patchword_core.store.catalog.words import word_choices
from patchword_core.store.database import Connection, chunks
from patchword_core.store.settings import folder_keys
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import NO_CHOICES
from patchword_core.vocabulary.spelling import word_key

NOT_KNOWN = 0


class FolderFiles:
    """A folder's files as rows, which follow the catalog. Each change to a row gets a new tick.

    A file's row is its position in `files`. `photos` and `problems` are as of the last
    call of `changed_since`. `edition` rises when the files' records or headers change.
    """

    def __init__(self, stores: Stores, folder: Path) -> None:
        self.contents = list_folder(folder)
        self.files = tuple(self.contents.shots)
        self._stores, self.catalog = stores, stores.catalog
        self.recogniser = Recogniser(self.catalog, folder)
        self.photos = np.full(len(self.files), NOT_KNOWN, np.int64)
        self._names = np.array(self.files, object)
        self._rows = {file: row for row, file in enumerate(self.files)}
        self._unreadable: dict[int, str] = {}
        self._stamps = np.zeros((len(self.files), 2), np.int64)
        self.headers, self.has_captions = FolderInfo.of(self.files, {}), False
        self.keys, self._naming = folder_keys(folder), Naming(NO_CHOICES)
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

    def find(self, typed: str) -> str:
        """The file that the user means, typed with either slash, in any case, or in full."""
        twins = self.contents.twins
        if typed in self or typed in twins:
            return twins.get(typed, typed)
        folder, path = self.recogniser.folder, Path(typed.replace("\\", "/"))
        names = [path.as_posix()]
        if (full := path.parent.resolve() / path.name).is_relative_to(folder):
            names.append(full.relative_to(folder).as_posix())
        for name in names:
            key = word_key(name)
            files = self.contents.photos
            alike = [name] if name in self else [f for f in files if word_key(f) == key]
            if len(alike) == 1:
                return twins.get(alike[0], alike[0])
        raise PatchwordError(
            f"There is no photo {typed} in {folder}. Give its path within that folder."
        )

    def named(self, rows: Ints) -> list[str]:
        names: list[str] = self._names.take(rows).tolist()
        return names

    def header(self, file: str) -> PhotoInfo:
        return self.headers.at(self.rows([file]))[0]

    def problems(self) -> dict[int, str]:
        """The rows that cannot be read. A photo that has been decoded outweighs the scan."""
        with self._lock:
            scanned = self.headers.problems.items()
            return {row: why for row, why in scanned if not self.photos[row]} | self._unreadable

    def naming(self, db: Connection) -> Naming:
        """The same object for as long as the folder's word choices stay the same."""
        if (choices := word_choices(db, self.keys)) != self._naming.choices:
            self._naming = Naming(choices)
        return self._naming

    def recognise(self, state: FolderState, progress: Progress) -> None:
        """Only the files that are not exactly as the catalog last saw them need a closer look."""
        stamps = state.photo_stamps
        self.changed_since(self._tick)
        with self._lock:
            same = (self._stamps == stamps).all(axis=1) & (self.photos != NOT_KNOWN)
            present = self.photos[same].tolist()
        if not same.all():
            self.recogniser.recognise(self.named(np.flatnonzero(~same)), progress, present)
            self.changed_since(self._tick)

    def header_source(self, state: FolderState, options: CaptionOptions | None) -> InfoSource:
        self.changed_since(self._tick)
        return InfoSource(self._stores, state, self.files, self.photos, options)

    def set_headers(self, new: FolderInfo) -> None:
        with self._lock:
            old, self.headers, self.has_captions = self.headers, new, True
            self.edition += 1
            self._mark(np.flatnonzero(old.fingerprints != new.fingerprints))

    def capture_times(self) -> Floats:
        """By row, in seconds by the camera's clock, or NaN."""
        self.changed_since(self._tick)
        if self._capture_times is None or self._capture_times[0] != self.edition:
            edition, times = self.edition, self.headers.captured.copy()
            unread = np.flatnonzero(np.isnan(times))
            times[unread] = self._stored_times(unread)
            self._capture_times = edition, times
        return self._capture_times[1]

    def store_capture_times(self) -> None:
        """Those that the headers give afresh: corrected ones, and those of older catalogs."""
        read = self.headers.captured
        rows = np.flatnonzero(~np.isnan(read) & (self.photos != NOT_KNOWN))
        if len(rows := rows[read[rows] != self._stored_times(rows)]):
            new = dict(zip(self.photos[rows].tolist(), read[rows].tolist(), strict=True))
            with self.catalog.writing() as db:
                photos.set_capture_times(db, new)

    def changed_since(self, tick: int) -> tuple[int, Ints]:
        """Catch up with the catalog; return the tick now, and the rows changed after `tick`."""
        with self._lock:
            with self.catalog.reading() as db:
                self._follow_files(db)
                predicted = results.predicted_since(db, self._prediction_serial)
                reviewed = decisions.reviewed_since(db, self._review_serial)
            self._prediction_serial = predicted[-1][0] if predicted else self._prediction_serial
            self._review_serial = reviewed[-1][0] if reviewed else self._review_serial
            if touched := [photo for _, photo in predicted + reviewed]:
                self._mark(np.flatnonzero(np.isin(self.photos, touched)))
            return self._tick, np.flatnonzero(self._ticks > tick)

    def _stored_times(self, rows: Ints) -> Floats:
        times: list[float] = []
        with self.catalog.reading() as db:
            for some in chunks(self.photos[rows].tolist()):
                stored = photos.capture_times(db, some)
                times += (stored.get(photo) or np.nan for photo in some)
        return np.array(times, float)

    def _follow_files(self, db: Connection) -> None:
        batches = photos.files_under(db, self.recogniser.prefix, self._file_serial)
        for paths, *stamps, numbers, problems in batches:
            names = os.fsdecode(b"\0".join(paths)).split("\0")
            rows = np.array(list(map(self._rows.get, names, repeat(-1))))
            if not (listed := rows >= 0).any():
                continue
            self.photos[rows[listed]] = np.array(numbers)[listed]
            self._stamps[rows[listed]] = stamp_hashes(*stamps)[listed]
            for row, problem in zip(rows.tolist(), problems, strict=True):
                if problem and row >= 0:
                    self._unreadable[row], self.photos[row] = problem, NOT_KNOWN
                elif row in self._unreadable:
                    del self._unreadable[row]
            self.edition += 1
            self._mark(rows[listed])
        self._file_serial = last_serial(db, "files")

    def _mark(self, rows: Ints) -> None:
        if len(rows):
            self._tick += 1
            self._ticks[rows] = self._tick
