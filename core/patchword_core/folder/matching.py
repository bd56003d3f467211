"""Which earlier photo a file with new bytes holds, judged by its pixels."""

import sys
import threading
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.folder.signatures import difference, looks_turned_back, miniature_of
from patchword_core.folder.stamps import Stamp, stamp_of
from patchword_core.images.loading import load_image
from patchword_core.store.catalog import decisions, photos
from patchword_core.store.catalog.photos import FileRecord, Signature
from patchword_core.store.catalog.versions import TURNS, Turn, all_versions
from patchword_core.store.database import Connection, Database

# Mean differences between miniatures, in levels, within which a closer look is worth a decode.
_NEAR_IN_COLOUR, _NEAR_IN_CELLS = 1.5, 6.0
_MOST_CANDIDATES = 4


class Match(NamedTuple):
    """An earlier photo, the turn that leads from it, and `looks.difference` after that turn."""

    difference: float
    turn: Turn
    photo: int


class _Reviewed(NamedTuple):
    """The reviewed photos of one size: numbers (n,), miniatures (n, 12, 12, 3), colours (n, 3)."""

    photos: Ints
    miniatures: Pixels
    colours: Floats


class Matcher:
    """Compares files with the reviewed photos. Several threads may share it."""

    def __init__(self, catalog: Database) -> None:
        self._catalog = catalog
        self._lock = threading.Lock()
        self._serial = 0
        self._miniatures: defaultdict[frozenset[int], dict[int, Pixels]] = defaultdict(dict)
        self._stacked: dict[frozenset[int], _Reviewed] = {}

    def find(
        self, path: Path, look: Signature, captured: float | None, previous: int | None
    ) -> Match | None:
        """The photo that lay at this path, or a reviewed one, if the file holds it.

        Frames of a still scene differ no more than two savings of one photo do. So short of equal
        pixels, a photo must have left its place, and must not have been taken at another time.
        """
        candidates = list(dict.fromkeys(filter(None, [previous, *self._alike(look)])))
        for match in self.compare(path, look, candidates):
            if match.difference == 0:
                return match
            with self._catalog.reading() as db:
                then = photos.capture_times(db, [match.photo]).get(match.photo)
            is_same_time = then is None or captured is None or then == captured
            if is_same_time and (match.photo == previous or self.is_lost(match.photo)):
                return match
        return None

    def compare(self, path: Path, look: Signature, candidates: list[int]) -> list[Match]:
        """The candidates that the file could hold, closest first."""
        decoded = cache(partial(load_image, path))
        matches = []
        for photo in candidates:
            with self._catalog.reading() as db:
                earlier = photos.signature_of(db, photo)
            if _size(earlier) == _size(look):
                turned = looks_turned_back(decoded(earlier.side), earlier)
                matches.append(min(Match(difference(earlier, turned[t]), t, photo) for t in turned))
        return sorted((match for match in matches if match.difference <= 1), key=lambda m: m[:2])

    def is_lost(self, photo: int) -> bool:
        """Whether no version of the photo lies unchanged where it was last seen."""
        with self._catalog.reading() as db:
            records = photos.files_of(db, list(all_versions(db, photo)))
        return not any(map(is_unchanged, records))

    def reviewed_of_size(self, width: int, height: int) -> list[int]:
        reviewed = self._of_size(frozenset((width, height)))
        return [] if reviewed is None else reviewed.photos.tolist()

    def _alike(self, look: Signature) -> list[int]:
        if (reviewed := self._of_size(_size(look))) is None:
            return []
        miniature = miniature_of(look).astype(np.int16)
        colour = miniature.mean(axis=(0, 1))
        near = np.flatnonzero(abs(reviewed.colours - colour).mean(axis=1) <= _NEAR_IN_COLOUR)
        others = reviewed.miniatures[near]
        distances = np.min([abs(others - turn(miniature)).mean((1, 2, 3)) for turn in TURNS], 0)
        nearest = np.argsort(distances, kind="stable")[:_MOST_CANDIDATES]
        return [int(reviewed.photos[near[n]]) for n in nearest if distances[n] <= _NEAR_IN_CELLS]

    def _of_size(self, size: frozenset[int]) -> _Reviewed | None:
        with self._lock:
            with self._catalog.reading() as db:
                for serial, photo in decisions.reviewed_since(db, self._serial):
                    look = photos.signature_of(db, photo)
                    self._miniatures[_size(look)][photo] = miniature_of(look)
                    self._serial = serial
            if not (known := self._miniatures.get(size)):
                return None
            if size not in self._stacked or len(self._stacked[size].photos) != len(known):
                stack = np.array(list(known.values()))
                self._stacked[size] = _Reviewed(np.array(list(known)), stack, stack.mean((1, 2)))
            return self._stacked[size]


def _size(look: Signature) -> frozenset[int]:
    """The same for a photo on its side."""
    return frozenset((look.width, look.height))


def stands(db: Connection, record: FileRecord, stamp: Stamp) -> bool:
    """Size and date alone prove nothing: a scanner's files can all have the same."""
    if not _has_same_times(record, stamp):
        return False
    if record.inode == stamp.inode:
        return True
    # Some drives number their files afresh whenever they are plugged in. Where renaming leaves
    # the change time alone, as on those, a file can be mistaken only for one of its size and date.
    return not (record.ctime is None or sys.platform == "win32" or photos.has_twin(db, record))


def is_unchanged(record: FileRecord) -> bool:
    stamp = stamp_of(record.path)
    return stamp is not None and _has_same_times(record, stamp)


def _has_same_times(record: FileRecord, stamp: Stamp) -> bool:
    return (record.size, record.mtime) == stamp[:2] and record.ctime in (None, stamp.ctime)
