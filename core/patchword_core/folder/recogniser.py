"""Which of the catalog's photos a file holds, found with as little reading as will do.

In order of cost: the same file at the same path; the same file, moved; the same bytes as a photo
that has left its place; the photo that lay at this path, edited; a reviewed photo that has left its
place, saved again. Any other file is a new photo, even if it is a copy of one.
"""

import errno
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import file_digest
from patchword_core.folder.claims import Claim, Claims, moved_photo
from patchword_core.folder.collections import open_collection, real_folder
from patchword_core.folder.listing import find_photos
from patchword_core.folder.matching import are_other_times
from patchword_core.folder.signatures import signature_of_image
from patchword_core.folder.stamps import Stamp, stamp_of
from patchword_core.folder.whereabouts import is_other_route
from patchword_core.images.inspection import inspect_photo
from patchword_core.images.loading import load_image
from patchword_core.progress import Progress
from patchword_core.store.catalog import decisions, images, photos, results, transfers
from patchword_core.store.catalog.collections import (
    Place,
    add_notice,
    as_path,
    folder_bytes,
    is_current,
    place_of,
)
from patchword_core.store.catalog.images import NO_TURN, Signature, Turn
from patchword_core.store.catalog.outlines import outlines_of
from patchword_core.store.catalog.photos import FileRecord
from patchword_core.store.database import Connection, Database, chunks

_SIGNATURE_SIDE = 256
# So few unknown files may well be reviewed photos that someone has worked on. More are an import.
_HANDFUL = 20
_CROPPED = (
    "Cropped since being outlined: {}. The words stay. The outlines no longer fit, and come back "
    "only with the earlier file."
)
_ARRIVED = "Last seen in a folder that has gone, and now here with their work: {}."
_REPLACED = (
    "Another picture has taken the place of {}. The work on the earlier one comes back with its "
    "file."
)


@dataclass(frozen=True)
class Observation:
    """A file as it is now. `photo` is None until it has been decoded once.

    `digest` names its image in the cache.
    """

    file: str
    stamp: Stamp
    digest: str
    photo: int | None


class Recogniser:
    """Tells the photos of one folder's files. Several threads may share it."""

    def __init__(self, catalog: Database, folder: Path) -> None:
        self.catalog, self.folder = catalog, real_folder(folder)
        self._prefix = folder_bytes(self.folder)
        self._claims = Claims(catalog)
        self._place: Place | None = None

    def place(self, db: Connection) -> Place:
        """The folder's collection. Another process may join it to a parent's at any time."""
        if not (place := self._place) or not is_current(db, place):
            place = self._place = place_of(db, self._prefix)
        if not place:
            raise self._gone()
        return place

    def records(self, db: Connection, files: Sequence[str]) -> list[FileRecord | None]:
        """What the catalog last saw at each file's path."""
        return photos.files_at(db, self.place(db), list(map(os.fsencode, files)))

    def known(self, files: Sequence[str], progress: Progress) -> list[int | None]:
        """The photos of the files whose images the catalog has met. A new file is not read."""
        self._open()
        stamps: dict[str, Stamp] = {}
        for file in files:
            progress.checkpoint()
            with suppress(UnreadableFile):
                stamps[file] = self._stamp(file)
        found: dict[str, int | None] = {}
        doubtful, restamped = [], []
        with self.catalog.reading() as db:
            for (file, stamp), record in zip(
                stamps.items(), self.records(db, [*stamps]), strict=True
            ):
                # A photo that was once readable here is worth another try.
                if record and _stands(db, record, stamp) and not (record.problem and record.image):
                    found[file] = record.photo if record.is_read else None
                    restamped += [(record, file)] * (record.stamp != stamp)
                elif record or images.has_size(db, stamp.size) or photos.files_stamped(db, stamp):
                    doubtful.append((not record, file))
        if restamped:
            with self.catalog.writing() as db:
                for record, file in restamped:
                    self._put(db, record.photo, file, stamps[file], record.problem)
        # A photo that was edited in place comes before the backup that its editor may have left.
        for _, file in sorted(doubtful):
            progress.checkpoint()
            with suppress(UnreadableFile):
                found[file] = self.observe(file).photo
        return list(map(found.get, files))

    def recognise(self, files: Sequence[str], progress: Progress) -> None:
        """Give each file a photo in the catalog: its own if it is known, and else a new one."""
        self._open()
        self._claims.forget_listings()
        progress.stage("Checking for earlier results", len(files), "photos")
        with self.catalog.reading() as db:
            records = [one for some in chunks(files) for one in self.records(db, some)]
        new = [file for file, record in zip(files, records, strict=True) if not record]
        changed = [file for file, record in zip(files, records, strict=True) if record]
        unknown: list[str] = []
        for some in chunks([*changed, *new]):
            unknown += (
                f for f, photo in zip(some, self.known(some, progress), strict=True) if not photo
            )
            progress.advance(len(some))
        for file in self._suspects(unknown):
            progress.checkpoint()
            with suppress(UnreadableFile):
                if self._could_be_reviewed(file):
                    self.identify(file)
        for some in chunks(unknown):
            progress.checkpoint()
            self.register(some)

    def register(self, files: Sequence[str]) -> None:
        """Record files that need not be read yet."""
        stamps = {file: stamp for file in files if (stamp := stamp_of(self._key(file)))}
        with self.catalog.writing() as db:
            place = self.place(db)
            for (file, stamp), record in zip(
                stamps.items(), self.records(db, [*stamps]), strict=True
            ):
                if not record:
                    photos.add_photo(db, place, os.fsencode(file), stamp)
                elif not record.image and (record.missing or record.stamp != stamp):
                    self._put(db, record.photo, file, stamp)

    def note_missing(self, files: Sequence[str]) -> None:
        """Record that these files have gone, if they have."""
        with self.catalog.writing() as db:
            records = filter(None, self.records(db, files))
            photos.set_missing(db, [one.photo for one in records if not stamp_of(one.full_path)])

    def digests(self, files: Sequence[str], progress: Progress) -> dict[str, str]:
        """A digest for each known file, which outlives renames and new metadata."""
        digests = {}
        for some in chunks(files):
            known = self.known(some, progress)
            with self.catalog.reading() as db:
                for file, photo in zip(some, known, strict=True):
                    if photo:
                        digests[file] = images.digest_of(db, photo)
        return digests

    def observe(self, file: str) -> Observation:
        """Look at a file. It is decoded only if another photo's work may depend on it."""
        self._open()
        stamp = self._stamp(file)
        with self.catalog.reading() as db:
            (previous,) = self.records(db, [file])
            if previous and previous.is_read and _stands(db, previous, stamp):
                return Observation(
                    file, stamp, images.digest_of(db, previous.photo), previous.photo
                )
            moved = moved_photo(db, previous, self._key(file), stamp)
        with self.noting_problem(file):
            # Renaming a folder leaves its files' change times alone, which proves their bytes.
            if moved and moved.image and moved.stamp == stamp:
                seen = Observation(file, stamp, "", None)
                return self._attach(seen, previous, Claim(moved, NO_TURN, moved.image))
            seen = Observation(file, stamp, self._hash(file), None)
            with self.catalog.reading() as db:
                image, place = images.image_with(db, seen.digest), self.place(db)
            was_read = previous and previous.image
            if moved and not moved.image and not was_read:
                with self.catalog.writing() as db:
                    self._displace(db, previous, moved.photo)
                    self._put(db, moved.photo, file, stamp)
                return self.observe(file)
            if image and (claim := self._claims.by_image(place, previous, moved, image)).record:
                return self._attach(seen, previous, claim)
            if was_read:
                return self._decode(seen)
            return self._attach(seen, previous, Claim(image=image)) if image else seen

    def identify(self, file: str) -> int:
        """The file's photo, which is added to the catalog if it is new."""
        seen = self.observe(file)
        if seen.photo is None:
            with self.noting_problem(file):
                seen = self._decode(seen)
        assert seen.photo is not None
        return seen.photo

    def expect(self, file: str, digest: str, size: int) -> None:
        """Note that bytes which are about to replace the file hold the same image."""
        photo = self.identify(file)
        with self.catalog.writing(durable=True) as db:
            images.add_content(db, digest, size, photos.files_of(db, [photo])[0].image or 0)

    def enrol(self, seen: Observation, signature: Signature, captured: float | None) -> Observation:
        """Add a file that has just been decoded."""
        now = self._stamp(seen.file)
        if (now.size, now.mtime) != (seen.stamp.size, seen.stamp.mtime):
            raise UnreadableFile("It changed while it was being read. Try again.")
        if seen.photo is not None:
            self._add_missing_detail(seen.photo, signature)
            return seen
        with self.catalog.reading() as db:
            (previous,) = photos.files_at(db, place := self.place(db), [os.fsencode(seen.file)])
            image = images.image_with(db, seen.digest)
        claim = self._claims.by_image(place, previous, None, image) if image else Claim()
        if not claim.record:
            claim = self._claims.by_pixels(
                place, self.folder / seen.file, previous, signature, captured
            )
        claim = claim._replace(image=image or claim.image)
        return self._attach(seen, previous, claim, signature, captured)

    @contextmanager
    def noting_problem(self, file: str) -> Iterator[None]:
        """Keep the reason why a file cannot be read, so that the library can show it."""
        try:
            yield
        except UnreadableFile as error:
            stamp, reason = self._stamp(file), str(error).encode(errors="replace").decode()
            with self.catalog.writing() as db:
                (record,) = self.records(db, [file])
                if not record or (record.stamp, record.problem) != (stamp, reason):
                    self._put(db, record and record.photo, file, stamp, reason)
            raise

    def _open(self) -> None:
        if not self._place:
            with self.catalog.reading() as db:
                self._place = place_of(db, self._prefix)
        if not self._place:
            if not self.folder.is_dir():
                raise self._gone()
            self._place = open_collection(self.catalog, self.folder, find_photos(self.folder))

    def _attach(
        self,
        seen: Observation,
        previous: FileRecord | None,
        claim: Claim,
        signature: Signature | None = None,
        captured: float | None = None,
    ) -> Observation:
        """Record that the file is the claimed photo, or else a new one."""
        with self.catalog.writing() as db:
            (now,) = photos.files_at(db, place := self.place(db), [os.fsencode(seen.file)])
            # Another thread or process may have been quicker, with this file or with that photo.
            if now and now.is_read and now.stamp == seen.stamp:
                return replace(seen, digest=images.digest_of(db, now.photo), photo=now.photo)
            record, turn, image = claim
            if record and record != previous and photos.files_of(db, [record.photo]) != [record]:
                record, turn = None, None
            if record is None and now and not now.image:
                record, turn = now, None
            if signature and not (image := image or images.image_with(db, seen.digest)):
                image = images.add_image(db, seen.digest, signature)
            assert image
            if seen.digest:
                images.add_content(db, seen.digest, seen.stamp.size, image)
            self._displace(db, now, record and record.photo)
            # A linked folder belongs to both collections, so its work is kept in its own words.
            is_foreign = record and record.collection != place.collection
            if record and is_foreign and not is_other_route(record, self._key(seen.file)):
                _bring_over(db, record, place, seen.stamp)
            photo = self._put(db, record and record.photo, seen.file, seen.stamp)
            if not (record and record.image):
                images.set_image(db, photo, image)
            elif record.image != image:
                _change_image(db, place, photo, image, turn)
            if record and record.missing:
                db.execute("DELETE FROM notices WHERE photo = ? AND text = ?", (photo, _REPLACED))
            if captured is not None:
                images.set_capture_times(db, {photo: captured})
            return replace(seen, digest=images.digest_of(db, photo), photo=photo)

    def _displace(self, db: Connection, previous: FileRecord | None, photo: int | None) -> None:
        if previous and not previous.missing and previous.photo != photo:
            photos.set_missing(db, [previous.photo])
            if decisions.is_reviewed(db, previous.photo):
                add_notice(db, previous.collection, _REPLACED, previous.photo)

    def _put(
        self, db: Connection, photo: int | None, file: str, stamp: Stamp, problem: str | None = None
    ) -> int:
        place, name = self.place(db), os.fsencode(file)
        photo = photo or photos.add_photo(db, place, name, stamp)
        photos.set_file(db, photo, place, name, stamp, problem)
        return photo

    def _suspects(self, unknown: Sequence[str]) -> list[str]:
        """The unknown files that are worth a look now. The rest get it when they are decoded."""
        if len(unknown) <= _HANDFUL:
            return list(unknown)
        with self.catalog.reading() as db:
            reviewed = photos.reviewed_files(db, self.place(db).collection)
        lost = [one.path.rpartition(b"/")[2] for one in reviewed if not one.is_unchanged()]
        names = set(map(os.fsdecode, lost))
        suspects = [file for file in unknown if file.rpartition("/")[2] in names]
        if lost:
            suspects += sorted(unknown, key=self._changed_at)[-(_HANDFUL + len(lost)) :]
        return list(dict.fromkeys(suspects))

    def _changed_at(self, file: str) -> int:
        stamp = stamp_of(self._key(file))
        return stamp.ctime if stamp else 0

    def _could_be_reviewed(self, file: str) -> bool:
        """Whether, by its header, a reviewed photo has its size and no other capture time."""
        with self.catalog.reading() as db:
            if not decisions.reviewed_since(db, 0, most=1):
                return False
        seen = inspect_photo(self.folder / file)
        reviewed = self._claims.reviewed.of_size(seen.width, seen.height)
        with self.catalog.reading() as db:
            times = images.capture_times(db, reviewed)
        return not all(are_other_times(times.get(one), seen.metadata.captured) for one in reviewed)

    def _decode(self, seen: Observation) -> Observation:
        image = load_image(self.folder / seen.file, _SIGNATURE_SIDE)
        return self.enrol(seen, signature_of_image(image, _SIGNATURE_SIDE), image.captured)

    def _add_missing_detail(self, photo: int, signature: Signature) -> None:
        """Complete a signature of release 0.1.0, which stored only the coarse part."""
        with self.catalog.reading() as db:
            if images.signature_of(db, photo).detail:
                return
        with self.catalog.writing() as db:
            images.renew_signature(db, photo, signature)

    def _key(self, file: str) -> bytes:
        return self._prefix + os.fsencode(file)

    def _stamp(self, file: str) -> Stamp:
        if stamp := stamp_of(self._key(file)):
            return stamp
        raise self._explain(FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)))

    def _hash(self, file: str) -> str:
        try:
            return file_digest(self.folder / file)
        except OSError as error:
            raise self._explain(error) from error

    def _explain(self, error: OSError) -> PatchwordError:
        if os.access(self.folder, os.F_OK):
            return UnreadableFile(f"It cannot be opened: {error.strerror}.")
        return self._gone()

    def _gone(self) -> PatchwordError:
        return PatchwordError(
            f"The folder {self.folder} is no longer there. If it is on a drive, plug "
            "that in again; nothing is lost."
        )


def _stands(db: Connection, record: FileRecord, stamp: Stamp) -> bool:
    """Whether the record is of this file as it is now."""
    if record.missing or not record.has_version_of(stamp):
        return False
    if record.stamp.inode == stamp.inode:
        return True
    # Some drives number their files afresh whenever they are plugged in. Where renaming leaves
    # the change time alone, as on those, a file can be mistaken only for one of its size and date.
    return not (
        not record.stamp.ctime or sys.platform == "win32" or photos.has_lookalike(db, record)
    )


def _bring_over(db: Connection, record: FileRecord, place: Place, stamp: Stamp) -> None:
    """Make ready the work of a photo that comes from another collection."""
    is_doubtful = record.root and record.stamp.identity != stamp.identity
    if is_doubtful and not as_path(record.root).is_dir():
        transfers.leave_copy(db, record)
        if decisions.is_reviewed(db, record.photo):
            add_notice(db, place.collection, _ARRIVED, record.photo)
    transfers.translate_work(db, record, place)


def _change_image(db: Connection, place: Place, photo: int, image: int, turn: Turn | None) -> None:
    """Give a photo a new version. The user's work holds, but a model must look afresh."""
    had_outlines = any(outline.kind != "answer" for outline in outlines_of(db, [photo])[photo])
    images.set_image(db, photo, image, turn)
    results.forget(db, [photo])
    if decisions.is_reviewed(db, photo):
        decisions.touch(db, [photo])
    if had_outlines and not outlines_of(db, [photo]):
        add_notice(db, place.collection, _CROPPED, photo)
