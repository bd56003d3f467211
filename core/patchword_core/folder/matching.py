"""Which earlier photo a file with new bytes holds, judged by its pixels."""

import threading
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from patchword_core.arrays import Floats, Ints, Pixels
from patchword_core.folder.edits import Edit, find_edit, likeliest_edit
from patchword_core.folder.signatures import difference, miniature_of, signatures_turned_back
from patchword_core.images.loading import load_image
from patchword_core.store.catalog import decisions, images
from patchword_core.store.catalog.images import TURNS, Signature, Turn
from patchword_core.store.database import Database

# Mean differences between miniatures, in levels, within which a closer look is worth a decode.
_NEAR_IN_COLOUR, _NEAR_IN_CELLS = 1.5, 6.0
_MOST_CANDIDATES = 4


class Match(NamedTuple):
    """The turn from an earlier image to a file's, and their `difference` after it."""

    difference: float
    turn: Turn


def closest_turn(path: Path, earlier: Signature) -> Match | None:
    """The match if the file holds the earlier image, at most turned and saved again."""
    turned = signatures_turned_back(load_image(path, earlier.side), earlier)
    match = min((Match(difference(earlier, turned[turn]), turn) for turn in turned), default=None)
    return match if match and match.difference <= 1 else None


def edit_in_place(
    path: Path, earlier: Signature, then: float | None, now: float | None
) -> Edit | None:
    """How the file was edited, or None if it holds another shot than the one that lay there.

    `then` and `now` are the two capture times.
    """
    if are_other_times(then, now):
        return None
    image, is_same_time = load_image(path, earlier.side), then is not None and then == now
    # The frames of a burst can share their second, but not a fraction of it.
    if is_same_time and then is not None and then % 1:
        return likeliest_edit(earlier, image)
    return find_edit(earlier, image, is_same_time)


def are_other_times(then: float | None, now: float | None) -> bool:
    return None not in (then, now) and then != now


class _Reviewed(NamedTuple):
    """The reviewed photos of one size: numbers (n,), miniatures (n, 12, 12, 3), colours (n, 3)."""

    photos: Ints
    miniatures: Pixels
    colours: Floats


class ReviewedPhotos:
    """An index of the reviewed photos by their size and colours. Several threads may share it."""

    def __init__(self, catalog: Database) -> None:
        self._catalog = catalog
        self._lock = threading.Lock()
        self._serial = 0
        self._miniatures: defaultdict[frozenset[int], dict[int, Pixels]] = defaultdict(dict)
        self._stacked: dict[frozenset[int], _Reviewed] = {}

    def of_size(self, width: int, height: int) -> list[int]:
        """The photos of this size, upright or on their side."""
        reviewed = self._of_size(frozenset((width, height)))
        return [] if reviewed is None else reviewed.photos.tolist()

    def alike(self, signature: Signature) -> list[int]:
        """The few photos that are near enough to be worth comparing, nearest first."""
        if (reviewed := self._of_size(frozenset(signature[:2]))) is None:
            return []
        miniature = miniature_of(signature).astype(np.int16)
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
                    signature = images.signature_of(db, photo)
                    self._miniatures[frozenset(signature[:2])][photo] = miniature_of(signature)
                    self._stacked.pop(frozenset(signature[:2]), None)
                    self._serial = serial
            if not (known := self._miniatures.get(size)):
                return None
            if size not in self._stacked:
                stack = np.array(list(known.values()))
                self._stacked[size] = _Reviewed(np.array(list(known)), stack, stack.mean((1, 2)))
            return self._stacked[size]
