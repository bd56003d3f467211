"""A folder's files and their stamps at one moment, from one look at each."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.files.class_lists import class_lists_above
from patchword_core.files.folders import FolderContents
from patchword_core.progress import Progress
from patchword_core.scanning.file_cache import reader_version

_FILES_AT_ONCE = 500


def stamp_hash(size: int, mtime: int, inode: int, ctime: int) -> tuple[int, int]:
    """The inode is kept apart, since some drives number their files afresh when plugged in."""
    return hash((size, mtime, ctime)), hash(inode)


class FolderState:
    def __init__(self, folder: Path, contents: FolderContents, progress: Progress) -> None:
        self.folder, self._contents, self._progress = folder, contents, progress

    @cached_property
    def photo_stamps(self) -> Ints:
        """Shaped (photos, 2), by `stamp_hash`."""
        return self._stamps(self._contents.photos, f"{self.folder}{os.sep}")

    def digest(self, options: CaptionOptions | None) -> str:
        """Of all that a scan's result depends on."""
        folder, others = self.folder, self._contents.others
        named = _named_files(folder, options.file) if options and options.file else []
        named += map(os.fspath, class_lists_above(folder))
        state = hashlib.sha256(ascii((reader_version(), options)).encode())
        for files, stamps in (
            (self._contents.photos, self.photo_stamps),
            (others, self._stamps(others, f"{folder}{os.sep}")),
            (named, self._stamps(named, "")),
        ):
            state.update(names_digest(files) + stamps[:, 0].tobytes())
        return state.hexdigest()

    def _stamps(self, files: Sequence[str], prefix: str) -> Ints:
        return np.fromiter(self._each(files, prefix), np.dtype((np.int64, 2)), len(files))

    def _each(self, files: Sequence[str], prefix: str) -> Iterator[tuple[int, int]]:
        for start in range(0, len(files), _FILES_AT_ONCE):
            self._progress.checkpoint()
            for file in files[start : start + _FILES_AT_ONCE]:
                try:
                    seen = os.stat(prefix + file)  # noqa: PTH116 - a Path costs more than the call
                    yield stamp_hash(seen.st_size, seen.st_mtime_ns, seen.st_ino, seen.st_ctime_ns)
                except OSError:
                    yield -1, -1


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
