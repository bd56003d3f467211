"""Which of the catalog's photos a file holds, found with as little reading as will do.

In order of cost: the same path with the same size and time; the same file under another folder;
the same bytes; the same pixels as the file that lay at this path, or as a reviewed file of this
name that has gone.
"""

import os
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from patchword_core.catalog import decisions, photos
from patchword_core.catalog.database import Connection, chunks
from patchword_core.catalog.photos import FileRecord, Look, Stamp
from patchword_core.catalog.schema import Catalog
from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files.images import load_image
from patchword_core.photos.looks import look_at, turn_between
from patchword_core.progress import Progress

_SIDE_FOR_A_LOOK = 256
# SQLite's integers are signed, and a Windows file number can have 128 bits.
_INTEGER_RANGE = 2**63


@dataclass(frozen=True)
class Sighting:
    """A file as it is now. `photo` is None until the picture has been decoded once."""

    file: str
    stamp: Stamp
    digest: str
    photo: int | None


class Recogniser:
    """Tells the photos of one folder's files. Several threads may share it."""

    def __init__(self, catalog: Catalog, folder: Path) -> None:
        self.catalog = catalog
        self.folder = folder.resolve()
        self.prefix = os.fsencode(self.folder.as_posix().rstrip("/") + "/")
        self._lost_by_name: dict[str, list[int]] = {}
        self._lock = threading.Lock()

    def key(self, file: str) -> bytes:
        return self.prefix + os.fsencode(file)

    def known(self, files: Sequence[str], progress: Progress) -> list[int | None]:
        """The photos that the catalog has met before. A file that is plainly new is not read."""
        keys = list(map(self.key, files))
        with self.catalog.reading() as db:
            records = photos.files_at(db, keys)
        found: list[int | None] = []
        moved: list[FileRecord] = []
        for file, key in zip(files, keys, strict=True):
            progress.checkpoint()
            try:
                record, stamp = records.get(key), self._stamp(key)
                # A picture that was once readable here is worth another try.
                if record and record.stands(stamp) and not (record.problem and record.photo):
                    photo = record.readable_photo
                else:
                    photo = self._rediscover(file, stamp, record is not None, moved)
            except UnreadableFile:
                photo = None
            found.append(photo)
        if moved:
            with self.catalog.writing() as db:
                photos.record_files(db, moved)
        return found

    def recognise(self, files: Sequence[str], progress: Progress) -> list[int | None]:
        """`known` for any number of files, as a stage of its own."""
        progress.stage("Checking for earlier results", len(files), "photos")
        found: list[int | None] = []
        for some in chunks(files):
            found += self.known(some, progress)
            progress.advance(len(some))
        return found

    def digests(self, files: Sequence[str], progress: Progress) -> dict[str, str]:
        """For the files that the catalog knows, a name that outlives renames and metadata edits."""
        digests = {}
        for some in chunks(files):
            known = self.known(some, progress)
            with self.catalog.reading() as db:
                for file, photo in zip(some, known, strict=True):
                    if photo:
                        digests[file] = photos.digest_of(db, photo)
        return digests

    def sight(self, file: str) -> Sighting:
        key = self.key(file)
        stamp = self._stamp(key)
        with self.catalog.reading() as db:
            record = photos.files_at(db, [key]).get(key)
            if record and record.stands(stamp) and (photo := record.readable_photo):
                return Sighting(file, stamp, photos.digest_of(db, photo), photo)
            photo = _moved_photo(db, file, stamp)
            digest = photos.digest_of(db, photo) if photo else None
        with self.noting_problem(file):
            if digest is not None:
                with self.catalog.writing() as db:
                    photos.record_files(db, [FileRecord(key, *stamp, photo, None)])
                return Sighting(file, stamp, digest, photo)
            unknown = Sighting(file, stamp, self._hash(file), None)
            with self.catalog.reading() as db:
                photo = photos.photo_with(db, unknown.digest)
            if photo is not None:
                return self._link(unknown, photo)
            return self._by_pixels(unknown, record.photo if record else None)

    def identify(self, file: str) -> int:
        """The file's photo, which is added to the catalog if it is new."""
        sighting = self.sight(file)
        if sighting.photo is None:
            with self.noting_problem(file):
                image = load_image(self.folder / file, _SIDE_FOR_A_LOOK)
                sighting = self.enrol(sighting, look_at(image, _SIDE_FOR_A_LOOK), image.captured)
        assert sighting.photo is not None
        return sighting.photo

    def expect(self, file: str, digest: str, size: int) -> None:
        """Note that bytes which are about to replace the file hold the same photo."""
        photo = self.identify(file)
        with self.catalog.writing(durable=True) as db:
            photos.add_content(db, digest, size, photo)

    def enrol(self, sighting: Sighting, look: Look, captured: float | None) -> Sighting:
        """Add a file that has just been decoded."""
        if self._stamp(self.key(sighting.file))[:2] != sighting.stamp[:2]:
            raise UnreadableFile("It changed while it was being read. Try again.")
        if sighting.photo is not None:
            return sighting
        with self.catalog.writing() as db:
            photo = _photo_for(db, sighting.digest, look)
            if captured is not None:
                photos.set_capture_times(db, {photo: captured})
            return self._attach(db, sighting, photo)

    @contextmanager
    def noting_problem(self, file: str) -> Iterator[None]:
        """Keep the reason why a file cannot be read, so that the library can show it."""
        try:
            yield
        except UnreadableFile as error:
            key = self.key(file)
            stamp = self._stamp(key)
            reason = str(error).encode(errors="replace").decode()
            with self.catalog.writing() as db:
                record = photos.files_at(db, [key]).get(key)
                noted = FileRecord(key, *stamp, record.photo if record else None, reason)
                if noted != record:
                    photos.record_files(db, [noted])
            raise

    def _stamp(self, key: bytes) -> Stamp:
        try:
            status = os.stat(key)  # noqa: PTH116 - a Path costs more than the call
        except OSError as error:
            raise self._explain(error) from error
        mtime, inode = status.st_mtime_ns % _INTEGER_RANGE, status.st_ino % _INTEGER_RANGE
        return Stamp(status.st_size, mtime, inode)

    def _rediscover(
        self, file: str, stamp: Stamp, changed: bool, moved: list[FileRecord]
    ) -> int | None:
        with self.catalog.reading() as db:
            if photo := _moved_photo(db, file, stamp):
                moved.append(FileRecord(self.key(file), *stamp, photo, None))
                return photo
            familiar_size = photos.has_size(db, stamp.size)
        if changed:
            return self.identify(file)
        return self.sight(file).photo if familiar_size or self._lost_namesakes(file) else None

    def _by_pixels(self, sighting: Sighting, previous: int | None) -> Sighting:
        candidates = [*([previous] if previous else []), *self._lost_namesakes(sighting.file)]
        if not candidates:
            return sighting
        with self.catalog.reading() as db:
            earlier = {photo: photos.look_of(db, photo) for photo in candidates}
        sides = {look.side for look in earlier.values()}
        now = {side: self._look(sighting.file, side) for side in sides}
        for photo, look in earlier.items():
            if look == now[look.side]:
                return self._link(sighting, photo)
        if previous is None:
            return sighting
        look = now[earlier[previous].side]
        with self.catalog.writing() as db:
            is_new = photos.photo_with(db, sighting.digest) is None
            photo = _photo_for(db, sighting.digest, look)
            # Turned or saved again: the user's decisions hold, but a model must look afresh.
            if is_new and (turn := turn_between(earlier[previous], look)):
                decisions.copy(db, previous, photo, turn)
            return self._attach(db, sighting, photo)

    def _link(self, sighting: Sighting, photo: int) -> Sighting:
        with self.catalog.writing() as db:
            return self._attach(db, sighting, photo)

    def _attach(self, db: Connection, sighting: Sighting, photo: int) -> Sighting:
        photos.add_content(db, sighting.digest, sighting.stamp.size, photo)
        photos.record_files(db, [FileRecord(self.key(sighting.file), *sighting.stamp, photo, None)])
        return replace(sighting, digest=photos.digest_of(db, photo), photo=photo)

    def _lost_namesakes(self, file: str) -> list[int]:
        name = _name(file)
        with self._lock:
            if name not in self._lost_by_name and name in self._reviewed_by_name:
                reviewed = self._reviewed_by_name[name]
                self._lost_by_name[name] = [photo for path, photo in reviewed if not _exists(path)]
            return self._lost_by_name.get(name, [])

    @cached_property
    def _reviewed_by_name(self) -> dict[str, list[tuple[str, int]]]:
        by_name = defaultdict(list)
        with self.catalog.reading() as db:
            for path, photo in photos.reviewed_files(db):
                by_name[_name(path)].append((path, photo))
        return by_name

    def _look(self, file: str, side: int) -> Look:
        return look_at(load_image(self.folder / file, side), side)

    def _hash(self, file: str) -> str:
        try:
            return file_digest(self.folder / file)
        except OSError as error:
            raise self._explain(error) from error

    def _explain(self, error: OSError) -> PatchwordError:
        if _exists(self.folder):
            return UnreadableFile(f"It cannot be opened: {error.strerror}.")
        return PatchwordError(
            f"The folder {self.folder} is no longer there. If it is on a drive, plug "
            "that in again; nothing is lost."
        )


def _moved_photo(db: Connection, file: str, stamp: Stamp) -> int | None:
    for record in photos.files_stamped(db, stamp) if stamp.inode else ():
        if record.readable_photo and _name(os.fsdecode(record.path)) == _name(file):
            return record.photo
    return None


def _photo_for(db: Connection, digest: str, look: Look) -> int:
    return photos.photo_with(db, digest) or photos.add_photo(db, digest, look)


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _exists(path: str | Path) -> bool:
    return os.access(path, os.F_OK)
