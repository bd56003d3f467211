"""A folder's files and their stamps at one moment, from one look at each."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.folder.captions.file_cache import reader_version
from patchword_core.folder.listing import FolderContents
from patchword_core.folder.stamps import stamp_of, version_of
from patchword_core.formats.class_lists import class_lists_above
from patchword_core.options import CaptionOptions
from patchword_core.progress import Progress

_FILES_AT_ONCE = 500
_NO_STAMP = (0, 0, 0, 0)


def stamp_hashes(*columns: Sequence[int | None]) -> Ints:
    """Each file's hash of `Stamp.version` and of its inode, from the columns of their stamps."""
    sizes, mtimes, inodes, ctimes = columns
    versions = map(hash, zip(sizes, mtimes, ctimes, strict=True))
    return np.array([list(versions), list(map(hash, inodes))], np.int64).T


class FolderState:
    """The files of `contents`, each stamped once, when its stamp is first needed."""

    def __init__(self, folder: Path, contents: FolderContents, progress: Progress) -> None:
        self.folder, self.contents, self._progress = folder, contents, progress
        # Every file, with the photos first.
        self.files = [*contents.shots, *contents.twins, *contents.others]

    @cached_property
    def photo_stamps(self) -> Ints:
        """The `stamp_hashes` of `contents.shots`, shaped (photos, 2)."""
        return self._stamps(self.contents.shots)

    @cached_property
    def versions(self) -> Ints:
        """The hash of the version of each of `files`."""
        rest = self._stamps(self.files[len(self.contents.shots) :])
        return np.concatenate([self.photo_stamps[:, 0], rest[:, 0]])

    def surroundings(self, options: CaptionOptions) -> object:
        """All that a scan's result depends on besides `files`."""
        paths = class_lists_above(self.folder)
        if options.file:
            places = (Path(options.file).expanduser().absolute(), self.folder / options.file)
            paths += (path for place in places for path in (place, *sorted(place.rglob("*"))))
        return reader_version(), options, [(os.fspath(path), version_of(path)) for path in paths]

    def _stamps(self, files: Sequence[str]) -> Ints:
        stamps, prefix = np.zeros((len(files), 2), np.int64), f"{self.folder}{os.sep}"
        for start in range(0, len(files), _FILES_AT_ONCE):
            self._progress.checkpoint()
            names = files[start : start + _FILES_AT_ONCE]
            some = [stamp_of(prefix + name) or _NO_STAMP for name in names]
            stamps[start : start + len(some)] = stamp_hashes(*zip(*some, strict=True))
        return stamps
