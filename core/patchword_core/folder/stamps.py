"""The one answer to "has this file changed?", given without reading the file."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from patchword_core.files import extended

# SQLite's integers are signed, and a Windows file number can have 128 bits.
_INTEGER_RANGE = 2**63


class Stamp(NamedTuple):
    """What the file system says of a file. No program can set `ctime`, the time of any change.

    A file is unchanged while its `version` is. The inode is no part of that, since some drives
    number their files afresh whenever they are plugged in. It serves to follow a file that moves.
    """

    size: int
    mtime: int
    inode: int
    ctime: int

    @property
    def version(self) -> tuple[int, int, int]:
        return self.size, self.mtime, self.ctime

    @property
    def identity(self) -> tuple[int, int, int]:
        """What a rename, or a move on one drive, leaves as it is."""
        return self.size, self.mtime, self.inode


def stamp_of(path: Path | str | bytes) -> Stamp | None:
    """The file's stamp, or None if there is no such file or it cannot be reached."""
    try:
        status = os.stat(extended(path))  # noqa: PTH116 - a Path costs more than the call
    except OSError:
        return None
    return Stamp(
        status.st_size,
        status.st_mtime_ns % _INTEGER_RANGE,
        status.st_ino % _INTEGER_RANGE,
        status.st_ctime_ns % _INTEGER_RANGE,
    )


def version_of(path: Path | str) -> tuple[int, int, int] | None:
    """The `version` of the file's stamp, or None if it has no stamp."""
    stamp = stamp_of(path)
    return stamp.version if stamp else None


def device_of(folder: Path) -> int:
    """The number of the drive that has the folder, or its nearest parent. 0 if none is there."""
    for each in (folder, *folder.parents):
        with suppress(OSError):
            return each.stat().st_dev % _INTEGER_RANGE
    return 0
