"""The one answer to "has this file changed?", given without reading the file."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from patchword_core.files import extended

# SQLite's integers are signed, and a Windows file number can have 128 bits.
_INTEGER_RANGE = 2**63

if sys.platform == "win32":
    from ctypes.wintypes import HANDLE

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateFileW.restype = HANDLE
    _READ_ATTRIBUTES, _SHARE_ALL, _OPEN_EXISTING, _FOLDERS_TOO = 0x80, 7, 3, 0x02000000
    # Windows counts tenths of a microsecond from 1601.
    _TICKS_TO_1970 = 116_444_736_000_000_000

    def _change_time(path: Path | str | bytes, status: os.stat_result) -> int:
        """Python gives Windows' creation time as `st_ctime`. NTFS keeps a change time too.

        The later one counts: a copy may inherit its change time, and FAT has none.
        """
        how = (_READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, _FOLDERS_TOO, None)
        handle = HANDLE(_kernel.CreateFileW(os.fsdecode(path), *how))
        # FILE_BASIC_INFO, whose fourth part is the change time. A failure leaves it 0.
        basic = (ctypes.c_int64 * 5)()
        _kernel.GetFileInformationByHandleEx(handle, 0, basic, ctypes.sizeof(basic))
        _kernel.CloseHandle(handle)
        return max(status.st_ctime_ns, (basic[3] - _TICKS_TO_1970) * 100)

else:

    def _change_time(path: Path | str | bytes, status: os.stat_result) -> int:
        return status.st_ctime_ns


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
    path = extended(path)
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path costs more than the call
    except OSError:
        return None
    return Stamp(
        status.st_size,
        status.st_mtime_ns % _INTEGER_RANGE,
        status.st_ino % _INTEGER_RANGE,
        _change_time(path, status) % _INTEGER_RANGE,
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
