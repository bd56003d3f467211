"""A folder's files and their stamps at one moment, from one look at each."""

import hashlib
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.folder.captions.file_cache import reader_version
from patchword_core.folder.listing import FolderContents
from patchword_core.formats.class_lists import class_lists_above
from patchword_core.options import CaptionOptions
from patchword_core.progress import Progress

_FILES_AT_ONCE = 500


def stamp_hashes(*columns: Sequence[int | None]) -> Ints:
    """Shaped (files, 2), from their sizes, modification times, inodes and change times.

    The inode is kept apart, since some drives number their files afresh when plugged in.
    """
    sizes, mtimes, inodes, ctimes = columns
    times = map(hash, zip(sizes, mtimes, ctimes, strict=True))
    return np.array([list(times), list(map(hash, inodes))], np.int64).T


class FolderState:
    def __init__(self, folder: Path, contents: FolderContents, progress: Progress) -> None:
        self.folder, self._contents, self._progress = folder, contents, progress

    @cached_property
    def photo_stamps(self) -> Ints:
        """Shaped (photos, 2), by `stamp_hashes`."""
        return self._stamps(self._contents.shots, f"{self.folder}{os.sep}")

    def digest(self, options: CaptionOptions | None) -> str:
        """Of all that a scan's result depends on."""
        folder, others = self.folder, [*self._contents.others, *self._contents.twins]
        named = _named_files(folder, options.file) if options and options.file else []
        named += map(os.fspath, class_lists_above(folder))
        state = hashlib.sha256(ascii((reader_version(), options)).encode())
        for files, stamps in (
            (self._contents.shots, self.photo_stamps),
            (others, self._stamps(others, f"{folder}{os.sep}")),
            (named, self._stamps(named, "")),
        ):
            state.update(names_digest(files) + stamps[:, 0].tobytes())
        return state.hexdigest()

    def _stamps(self, files: Sequence[str], prefix: str) -> Ints:
        stamps = np.zeros((len(files), 2), np.int64)
        for start in range(0, len(files), _FILES_AT_ONCE):
            self._progress.checkpoint()
            some = [_stamp(prefix + file) for file in files[start : start + _FILES_AT_ONCE]]
            stamps[start : start + len(some)] = stamp_hashes(*zip(*some, strict=True))
        return stamps


def _stamp(path: str) -> tuple[int, int, int, int]:
    try:
        seen = os.stat(path)  # noqa: PTH116 - a Path costs more than the call
    except OSError:
        return 0, 0, 0, 0
    return seen.st_size, seen.st_mtime_ns, seen.st_ino, seen.st_ctime_ns


def names_digest(files: Sequence[str]) -> bytes:
    return hashlib.sha256("\0".join(files).encode(errors="surrogatepass")).digest()


def _named_files(folder: Path, typed: str) -> list[str]:
    """The caption file, or the folder of them, that the user pointed to."""
    places = (Path(typed).expanduser().absolute(), folder / typed)
    return [
        os.fspath(path.absolute())
        for place in places
        for path in (place, *sorted(place.rglob("*")))
    ]
