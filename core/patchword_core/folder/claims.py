"""Which known photo a file is, when it is not simply the one that lies unchanged at its path."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from patchword_core.errors import UnreadableFile
from patchword_core.files import file_digest, is_file
from patchword_core.folder.matching import (
    ReviewedPhotos,
    are_other_times,
    closest_turn,
    edit_in_place,
)
from patchword_core.folder.placeholders import is_online
from patchword_core.folder.stamps import Stamp, stamp_of
from patchword_core.folder.whereabouts import is_deleted, is_other_route, photos_in
from patchword_core.store.catalog import images, photos
from patchword_core.store.catalog.collections import Place, as_path, is_current
from patchword_core.store.catalog.images import NO_TURN, Signature, Turn
from patchword_core.store.catalog.photos import FileRecord
from patchword_core.store.database import Connection, Database


class Claim(NamedTuple):
    """The known photo that a file is, if any, and the `image` that it holds, if that is known.

    `turn` leads from the photo's last image to the file's, and is None if the frame has changed.
    """

    record: FileRecord | None = None
    turn: Turn | None = None
    image: int | None = None


class Claims:
    """Weighs the photos that a file could be. `previous` is always the last one at its path."""

    def __init__(self, catalog: Database) -> None:
        self._catalog, self.reviewed = catalog, ReviewedPhotos(catalog)
        self._files_in: dict[bytes, dict[tuple[int, ...], bytes]] = {}

    def forget_listings(self) -> None:
        self._files_in.clear()

    def by_image(
        self, place: Place, previous: FileRecord | None, moved: FileRecord | None, image: int
    ) -> Claim:
        """The photo that has held this image, and that is not anywhere else."""
        with self._catalog.reading() as db:
            holders = photos.files_of_image(db, image)
        nearest = [one for one in (moved, previous) if one and one in holders]
        for records in (nearest, holders):
            records.sort(key=lambda one: one.collection != place.collection)
        lost = (one for one in holders if self._may_claim(one, previous, place))
        return Claim(next(iter(nearest), None) or next(lost, None), NO_TURN, image)

    def by_pixels(
        self,
        place: Place,
        path: Path,
        previous: FileRecord | None,
        signature: Signature,
        captured: float | None,
    ) -> Claim:
        """The photo that lay at this path, or a reviewed one that has gone, if the file shows it.

        Frames of a still scene differ no more than two savings of one photo do. So short of equal
        pixels, the photo must not have been taken at another time.
        """
        image = None
        own = [previous] if previous and previous.image else []
        if not (alike := self.reviewed.alike(signature)) and not own:
            return Claim()
        with self._catalog.reading() as db:
            others = photos.files_of(db, alike)
            earlier = {one: images.signature_of(db, one.photo) for one in (*own, *others)}
            times = images.capture_times(db, [one.photo for one in earlier])
        matches = [(match, one) for one in earlier if (match := closest_turn(path, earlier[one]))]
        for match, record in sorted(matches, key=lambda pair: (pair[0], pair[1] != previous)):
            image = image or (record.image if match == (0, NO_TURN) else None)
            is_same_shot = not (
                match.difference and are_other_times(times.get(record.photo), captured)
            )
            if is_same_shot and (record == previous or self._may_claim(record, previous, place)):
                return Claim(record, match.turn, image)
        for record in own:
            if edit := edit_in_place(path, earlier[record], times.get(record.photo), captured):
                return Claim(record, None if edit.cropped else edit.turn, image)
        return Claim(image=image)

    def _may_claim(self, record: FileRecord, previous: FileRecord | None, place: Place) -> bool:
        """Whether a photo has left its place, so that a lookalike here is it, and no copy."""
        if record.collection != place.collection:
            # A file that was here before the photo left is a copy.
            if previous and not previous.missing and not previous.image:
                return False
            with self._catalog.reading() as db:
                is_displaced = not is_current(db, Place(record.collection, record.root))
            if record.root and (is_displaced or not as_path(record.root).is_dir()):
                return not (previous and not previous.missing) and self._is_orphan(record)
        if record.is_unchanged() or self._still_shows(record):
            return False
        if record.root and record.root not in self._files_in:
            self._files_in[record.root] = _stamps_within(record.root)
        # It may only have been renamed, and not yet been seen under its new name.
        return self._files_in.get(record.root, {}).get(record.stamp.identity) in (None, record.path)

    def _is_orphan(self, record: FileRecord) -> bool:
        """Whether a photo's folder was deleted, and no other file is left to have been copied."""
        with self._catalog.reading() as db:
            others = (one for one in photos.files_like(db, record.photo) if not one.missing)
            return is_deleted(db, record) and not any(stamp_of(one.full_path) for one in others)

    def _still_shows(self, record: FileRecord) -> bool:
        """Whether the file at a photo's path, though changed, still holds that photo.

        One that cannot be read, or that reading would download, is taken to.
        """
        path = as_path(record.full_path)
        if not record.missing and is_online(path):
            return True
        if record.missing or not is_file(path):
            return False
        with suppress(UnreadableFile, OSError):
            digest = file_digest(path)
            with self._catalog.reading() as db:
                if image := images.image_with(db, digest):
                    return images.has_held(db, record.photo, image)
                signature = images.signature_of(db, record.photo)
            return bool(edit_in_place(path, signature, None, None))
        return True


def moved_photo(
    db: Connection, previous: FileRecord | None, path: bytes, stamp: Stamp
) -> FileRecord | None:
    """The photo whose very file this is, if that has left another path or is linked to here."""
    # A copy that kept its date may have been given the inode of an earlier, deleted copy.
    records = sorted(photos.files_stamped(db, stamp), key=lambda one: not os.path.lexists(one.root))
    if previous and not previous.missing:
        if previous.stamp.identity == stamp.identity:
            return None
        if (previous.stamp.size, previous.stamp.mtime) == (stamp.size, stamp.mtime):
            records = [one for one in records if one.collection == previous.collection]
    for record in records:
        there = stamp_of(record.full_path)
        has_left = record == previous or not there or there.identity != stamp.identity
        if not record.problem and (has_left or is_other_route(record, path)):
            return record
    return None


def _stamps_within(folder: bytes) -> dict[tuple[int, ...], bytes]:
    """A folder's photos by their size, date and inode, which a rename leaves as they are."""
    files = map(os.fsencode, photos_in(folder))
    return {stamp.identity: file for file in files if (stamp := stamp_of(folder + file))}
