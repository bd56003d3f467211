"""A folder's files, the photo that each holds, and which of them have changed lately."""

import os
import threading
from collections.abc import Iterable, Sequence
from itertools import compress, repeat
from pathlib import Path

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.errors import PatchwordError
from patchword_core.folder.captions.folder_state import FolderState, stamp_hashes
from patchword_core.folder.captions.photo_info import PhotoInfo
from patchword_core.folder.collections import open_collection
from patchword_core.folder.listing import list_folder
from patchword_core.folder.pairs import pair, unpair
from patchword_core.folder.recogniser import Recogniser
from patchword_core.library.folder_info import FolderInfo, InfoSource
from patchword_core.library.naming import Naming
from patchword_core.options import CaptionOptions
from patchword_core.progress import Progress
from patchword_core.store.catalog import decisions, images, photos, results
from patchword_core.store.catalog.collections import Place
from patchword_core.store.catalog.outlines import finished_among, outlined_photos
from patchword_core.store.catalog.schema import last_serial
from patchword_core.store.catalog.words import applied_removals, word_choices
from patchword_core.store.database import Connection, chunks
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import NO_CHOICES
from patchword_core.vocabulary.spelling import word_key

NOT_KNOWN = 0


class FolderFiles:
    """A folder's files as rows, which follow the catalog. Each change to a row gets a new tick.

    A file's row is its position in `files`. `photos`, their `images` and `problems` are as of the
    last call of `changed_since`. `edition` rises when the files' records or headers change.
    """

    def __init__(self, stores: Stores, folder: Path) -> None:
        self.contents = list_folder(folder)
        self.files = tuple(self.contents.shots)
        self._stores, self.catalog = stores, stores.catalog
        self.recogniser = Recogniser(self.catalog, folder)
        open_collection(self.catalog, self.recogniser.folder, self.files)
        self.photos, self.images = np.full((2, len(self.files)), NOT_KNOWN, np.int64)
        # The files that the catalog has here and the listing lacks, and each RAW file's twin.
        self._unlisted: set[str] = set()
        self._twins: dict[str, int] = {}
        self._names = np.array(self.files, object)
        self._rows = {file: row for row, file in enumerate(self.files)}
        self._unreadable: dict[int, str] = {}
        self._stamps = np.zeros((len(self.files), 2), np.int64)
        self.headers, self.has_captions = FolderInfo.of(self.files, {}), False
        self._naming = Naming(NO_CHOICES)
        self._lock = threading.Lock()
        self._ticks = np.zeros(len(self.files), np.int64)
        self._tick = self.edition = 0
        self._capture_times: tuple[int, Floats] | None = None
        self._file_serial = 0
        # Whether each file has been compared with its record since the folder was listed.
        self.is_recognised = False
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
            return {row: why for row, why in scanned if not self.images[row]} | self._unreadable

    def readable(self) -> Bools:
        rows = np.ones(len(self.files), bool)
        rows[list(self.problems())] = False
        return rows

    def among(self, files: Iterable[str]) -> Bools:
        """Which rows are among some files."""
        rows = np.zeros(len(self.files), bool)
        rows[self.rows(files)] = True
        return rows

    def finished(self) -> Bools:
        """Which rows are outlined all over, or have all the objects of a label file's words."""
        with self.catalog.reading() as db:
            finished = finished_among(db, outlined_photos(db), for_any_word=True)
        return np.isin(self.photos, list(finished))

    def new(self) -> Bools:
        """Which rows have come since the user last finished."""
        with self.catalog.reading() as db:
            return np.isin(self.photos, photos.new_photos(db))

    def place(self, db: Connection) -> Place:
        return self.recogniser.place(db)

    def naming(self, db: Connection) -> Naming:
        """The folder's naming: the same object for as long as its word choices stay the same."""
        if (choices := word_choices(db, place := self.place(db))) != self._naming.choices:
            self._naming = Naming(choices)
        self._naming.applied = applied_removals(db, place) if choices.removed else set()
        return self._naming

    def recognise(self, state: FolderState, progress: Progress) -> None:
        """Bring the catalog up to date with the files. Only changed ones need a closer look."""
        stamps = state.photo_stamps
        self.catch_up()
        with self._lock:
            same = (self._stamps == stamps).all(axis=1) & (self.photos != NOT_KNOWN)
        if not same.all():
            self.recogniser.recognise(self.named(np.flatnonzero(~same)), progress)
            self.catch_up()
        with self._lock:
            twins, recorded = self.contents.twins, dict(self._twins)
            unlisted = sorted(self._unlisted.difference(twins, self.contents.online))
        if unlisted:
            self.recogniser.note_missing(unlisted)
        jpegs = self.photos[self.rows(twins.values())].tolist()
        pair(
            self.recogniser,
            {
                raw: twins[raw]
                for raw, jpeg in zip(twins, jpegs, strict=True)
                if recorded.get(raw) != jpeg
            },
        )
        for raw in recorded.keys() & self._rows:
            unpair(self.recogniser, raw, recorded[raw])
        self.catch_up()
        self.is_recognised = True

    def header_source(self, state: FolderState, options: CaptionOptions | None) -> InfoSource:
        self.catch_up()
        return InfoSource(self._stores, state, self.files, self.images, options)

    def set_headers(self, new: FolderInfo) -> None:
        with self._lock:
            old, self.headers, self.has_captions = self.headers, new, True
            self.edition += 1
            self._mark(np.flatnonzero(old.checksums != new.checksums))

    def capture_times(self) -> Floats:
        """Each row's capture time, in seconds by the camera's clock or a label file, or NaN."""
        self.catch_up()
        if self._capture_times is None or self._capture_times[0] != self.edition:
            edition, times = self.edition, self.headers.times.copy()
            unread = np.flatnonzero(np.isnan(times) & (self.images != NOT_KNOWN))
            times[unread] = self._stored_times(unread)
            self._capture_times = edition, times
        return self._capture_times[1]

    def store_capture_times(self) -> None:
        """Store the times that the headers give afresh, as when one has been corrected."""
        read = self.headers.captured
        rows = np.flatnonzero(~np.isnan(read) & (self.images != NOT_KNOWN))
        if len(rows := rows[read[rows] != self._stored_times(rows)]):
            new = dict(zip(self.photos[rows].tolist(), read[rows].tolist(), strict=True))
            with self.catalog.writing() as db:
                images.set_capture_times(db, new)

    def catch_up(self) -> None:
        self.changed_since(self._tick)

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
                stored = images.capture_times(db, some)
                times += (stored.get(photo) or np.nan for photo in some)
        return np.array(times, float)

    def _follow_files(self, db: Connection) -> None:
        if (serial := last_serial(db, "photos")) == self._file_serial:
            return
        for batch in photos.changed_files(db, self.place(db), self._file_serial):
            paths, *stamps, numbers, held, twins, missing, problems = batch
            names = os.fsdecode(b"\0".join(paths)).split("\0")
            rows = np.array(list(map(self._rows.get, names, repeat(-1))))
            if missing[0]:
                self._unlisted.difference_update(names)
                rows = (
                    rows[(rows >= 0) & (self.photos[rows] == numbers)] if self.files else rows[:0]
                )
                self.photos[rows] = self.images[rows] = NOT_KNOWN
            else:
                listed = rows >= 0
                self._unlisted.update(names[at] for at in np.flatnonzero(~listed))
                if self._twins or any(twins):
                    self._note_twins(names, twins)
                rows, problems = rows[listed], tuple(compress(problems, listed))
                self.photos[rows], self.images[rows] = np.array([numbers, held])[:, listed]
                self._stamps[rows] = stamp_hashes(*stamps)[listed]
                if self._unreadable or any(problems):
                    self._note_problems(rows, problems)
            self.edition += bool(len(rows))
            self._mark(rows)
        self._file_serial = serial

    def _note_twins(self, names: Sequence[str], twins: Sequence[int | None]) -> None:
        for name, twin in zip(names, twins, strict=True):
            self._twins.pop(name, None)
            self._twins.update({name: twin} if twin else {})

    def _note_problems(self, rows: Ints, problems: Sequence[str | None]) -> None:
        """Note the rows that cannot be read, which show none of their work until they can be."""
        for row, problem in zip(rows.tolist(), problems, strict=True):
            self._unreadable.pop(row, None)
            if problem:
                self._unreadable[row] = problem
                self.photos[row] = self.images[row] = NOT_KNOWN

    def _mark(self, rows: Ints) -> None:
        if len(rows):
            self._tick += 1
            self._ticks[rows] = self._tick
