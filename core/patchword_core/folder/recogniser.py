"""Which of the catalog's photos a file holds, found with as little reading as will do.

In order of cost: the same file at the same path; the same file under another folder; the same
bytes; the same pixels, perhaps turned, as the file that lay at this path or as a reviewed photo.
"""

import errno
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.folder.matching import Matcher, stands
from patchword_core.folder.signatures import signature_of_image
from patchword_core.folder.stamps import Stamp, stamp_of
from patchword_core.images.inspection import inspect_photo
from patchword_core.images.loading import load_image
from patchword_core.progress import Progress
from patchword_core.store.catalog import decisions, photos
from patchword_core.store.catalog.photos import FileRecord, Signature
from patchword_core.store.catalog.schema import Catalog, last_serial
from patchword_core.store.catalog.versions import NO_TURN, all_versions
from patchword_core.store.database import Connection, chunks

_SIDE_FOR_A_LOOK = 256
# So few unknown files may well be reviewed photos that someone has worked on. More are an import.
_HANDFUL = 20


@dataclass(frozen=True)
class Observation:
    """A file as it is now. `photo` is None until it has been decoded once.

    `previous` is the photo that was last seen at its path.
    """

    file: str
    stamp: Stamp
    digest: str
    photo: int | None
    previous: int | None = None


class Recogniser:
    """Tells the photos of one folder's files. Several threads may share it."""

    def __init__(self, catalog: Catalog, folder: Path) -> None:
        self.catalog = catalog
        self.folder = folder.resolve()
        self.prefix = os.fsencode(self.folder.as_posix().rstrip("/") + "/")
        self._matcher = Matcher(catalog)

    def key(self, file: str) -> bytes:
        return self.prefix + os.fsencode(file)

    def known(self, files: Sequence[str], progress: Progress) -> list[int | None]:
        """The photos that the catalog has met before. A file that is plainly new is not read."""
        keys = list(map(self.key, files))
        stamps: dict[bytes, Stamp] = {}
        for key in keys:
            progress.checkpoint()
            with suppress(UnreadableFile):
                stamps[key] = self._stamp(key)
        with self.catalog.reading() as db:
            records = photos.files_at(db, keys)
            standing = {k for k in stamps.keys() & records if stands(db, records[k], stamps[k])}
            # A file that is new here, and of a size never seen, is no photo that is known.
            new = {k for k in stamps.keys() - records if not photos.has_size(db, stamps[k].size)}
        found: list[int | None] = []
        restamped: list[FileRecord] = []
        for file, key in zip(files, keys, strict=True):
            progress.checkpoint()
            record, photo = records.get(key), None
            # A photo that was once readable here is worth another try.
            if record and key in standing and not (record.problem and record.photo):
                photo = record.readable_photo
                if record.ctime is None:
                    restamped.append(record._replace(ctime=stamps[key].ctime))
            elif key in stamps and key not in new:
                with suppress(UnreadableFile):
                    photo = self._rediscover(file, stamps[key], record is not None, restamped)
            found.append(photo)
        if restamped:
            with self.catalog.writing() as db:
                photos.record_files(db, restamped)
        return found

    def recognise(
        self, files: Sequence[str], progress: Progress, present: Iterable[int] = ()
    ) -> list[int | None]:
        """`known` for any number of files, and reviewed photos under new names and new bytes.

        `present` are the photos of the folder's other files.
        """
        progress.stage("Checking for earlier results", len(files), "photos")
        found: dict[str, int | None] = {}
        for some in chunks(files):
            found.update(zip(some, self.known(some, progress), strict=True))
            progress.advance(len(some))
        for file in self._suspects(found, present):
            progress.checkpoint()
            with suppress(UnreadableFile):
                if self._could_be_reviewed(file):
                    found[file] = self.identify(file)
        return [found[file] for file in files]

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

    def sight(self, file: str) -> Observation:
        key = self.key(file)
        stamp = self._stamp(key)
        with self.catalog.reading() as db:
            record = photos.files_at(db, [key]).get(key)
            if record and stands(db, record, stamp) and (photo := record.readable_photo):
                return Observation(file, stamp, photos.digest_of(db, photo), photo)
            photo = _moved_photo(db, file, stamp)
            digest = photos.digest_of(db, photo) if photo else None
        with self.noting_problem(file):
            if digest is not None:
                with self.catalog.writing() as db:
                    photos.record_files(db, [FileRecord(key, *stamp, photo, None)])
                return Observation(file, stamp, digest, photo)
            unknown = Observation(
                file, stamp, self._hash(file), None, record.photo if record else None
            )
            with self.catalog.reading() as db:
                photo = photos.photo_with(db, unknown.digest)
            if photo is None:
                return self._decode(unknown) if unknown.previous else unknown
            if unknown.previous and unknown.previous != photo:
                self._notice_turning_back(file, unknown.previous, photo)
            with self.catalog.writing() as db:
                return self._attach(db, unknown, photo)

    def identify(self, file: str) -> int:
        """The file's photo, which is added to the catalog if it is new."""
        observation = self.sight(file)
        if observation.photo is None:
            with self.noting_problem(file):
                observation = self._decode(observation)
        assert observation.photo is not None
        return observation.photo

    def expect(self, file: str, digest: str, size: int) -> None:
        """Note that bytes which are about to replace the file hold the same photo."""
        photo = self.identify(file)
        with self.catalog.writing(durable=True) as db:
            photos.add_content(db, digest, size, photo)

    def enrol(
        self, observation: Observation, look: Signature, captured: float | None
    ) -> Observation:
        """Add a file that has just been decoded."""
        if self._stamp(self.key(observation.file))[:2] != observation.stamp[:2]:
            raise UnreadableFile("It changed while it was being read. Try again.")
        if observation.photo is not None:
            self._add_missing_detail(observation.photo, look)
            return observation
        match = self._matcher.find(
            self.folder / observation.file, look, captured, observation.previous
        )
        with self.catalog.writing() as db:
            photo = photos.photo_with(db, observation.digest)
            if photo is None and match and match[:2] == (0, NO_TURN):
                photo = match.photo
            elif photo is None:
                photo = photos.add_photo(db, observation.digest, look)
                # Turned or saved again: the user's decisions hold, but a model must look afresh.
                if match:
                    decisions.share(db, match.photo, photo, match.turn)
            if captured is not None:
                photos.set_capture_times(db, {photo: captured})
            return self._attach(db, observation, photo)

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
        if stamp := stamp_of(key):
            return stamp
        raise self._explain(FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)))

    def _rediscover(
        self, file: str, stamp: Stamp, changed: bool, moved: list[FileRecord]
    ) -> int | None:
        with self.catalog.reading() as db:
            if photo := _moved_photo(db, file, stamp):
                moved.append(FileRecord(self.key(file), *stamp, photo, None))
                return photo
        return self.identify(file) if changed else self.sight(file).photo

    def _suspects(self, found: dict[str, int | None], others: Iterable[int]) -> list[str]:
        """The unknown files that are worth a look now. The rest get it when they are decoded."""
        unknown = [file for file, photo in found.items() if photo is None]
        with self.catalog.reading() as db:
            if not last_serial(db, "reviews"):
                return []
        if len(unknown) <= _HANDFUL:
            return unknown
        present, names, prefix = {*found.values(), *others}, set(map(_name, unknown)), self.prefix
        with self.catalog.reading() as db:
            missed = [
                (path, photo)
                for path, photo in photos.reviewed_files(db)
                if photo not in present and (path.startswith(prefix) or _name(path) in names)
            ]
        lost = [path for path, photo in missed if self._matcher.is_lost(photo)]
        lost_names, lost_here = set(map(_name, lost)), sum(path.startswith(prefix) for path in lost)
        suspects = [file for file in unknown if _name(file) in lost_names]
        if lost_here:
            suspects += sorted(unknown, key=self._changed_at)[-(_HANDFUL + lost_here) :]
        return list(dict.fromkeys(suspects))

    def _changed_at(self, file: str) -> int:
        with suppress(UnreadableFile):
            return self._stamp(self.key(file)).ctime
        return 0

    def _could_be_reviewed(self, file: str) -> bool:
        """By its header: whether a reviewed photo has its size, and no other capture time."""
        seen = inspect_photo(self.folder / file)
        reviewed = self._matcher.reviewed_of_size(seen.width, seen.height)
        if (captured := seen.metadata.captured) is None:
            return bool(reviewed)
        with self.catalog.reading() as db:
            times = photos.capture_times(db, reviewed)
        return any(times.get(photo, captured) == captured for photo in reviewed)

    def _decode(self, observation: Observation) -> Observation:
        image = load_image(self.folder / observation.file, _SIDE_FOR_A_LOOK)
        return self.enrol(observation, signature_of_image(image, _SIDE_FOR_A_LOOK), image.captured)

    def _notice_turning_back(self, file: str, previous: int, photo: int) -> None:
        """Join two known photos where one proves to be the other, turned. 0.1.0 kept them apart."""
        with self.catalog.reading() as db:
            if photo in all_versions(db, previous) or not decisions.is_reviewed(db, previous):
                return
            look = photos.signature_of(db, photo)
        for match in self._matcher.compare(self.folder / file, look, [previous]):
            if match.difference == 0:
                with self.catalog.writing() as db:
                    decisions.share(db, previous, photo, match.turn)

    def _add_missing_detail(self, photo: int, look: Signature) -> None:
        with self.catalog.reading() as db:
            if photos.signature_of(db, photo).detail:
                return
        with self.catalog.writing() as db:
            photos.renew_look(db, photo, look)

    def _attach(self, db: Connection, observation: Observation, photo: int) -> Observation:
        photos.add_content(db, observation.digest, observation.stamp.size, photo)
        photos.record_files(
            db, [FileRecord(self.key(observation.file), *observation.stamp, photo, None)]
        )
        return replace(observation, digest=photos.digest_of(db, photo), photo=photo)

    def _hash(self, file: str) -> str:
        try:
            return file_digest(self.folder / file)
        except OSError as error:
            raise self._explain(error) from error

    def _explain(self, error: OSError) -> PatchwordError:
        if os.access(self.folder, os.F_OK):
            return UnreadableFile(f"It cannot be opened: {error.strerror}.")
        return PatchwordError(
            f"The folder {self.folder} is no longer there. If it is on a drive, plug "
            "that in again; nothing is lost."
        )


def _moved_photo(db: Connection, file: str, stamp: Stamp) -> int | None:
    for record in photos.files_stamped(db, stamp) if stamp.inode else ():
        if record.readable_photo and _name(record.path) == _name(file):
            return record.photo
    return None


def _name(path: str | bytes) -> str:
    return os.fsdecode(path).rpartition("/")[2]
