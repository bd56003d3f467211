"""Telling without reading a file whether it is still the one that the catalog saw."""

import os
import sys

from patchword_core.store.catalog import photos
from patchword_core.store.catalog.photos import FileRecord, Stamp
from patchword_core.store.database import Connection

# SQLite's integers are signed, and a Windows file number can have 128 bits.
_INTEGER_RANGE = 2**63


def stamp_of(path: bytes) -> Stamp:
    status = os.stat(path)  # noqa: PTH116 - a Path costs more than the call
    numbers = status.st_mtime_ns, status.st_ino, status.st_ctime_ns
    return Stamp(status.st_size, *(number % _INTEGER_RANGE for number in numbers))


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
    try:
        return _has_same_times(record, stamp_of(record.path))
    except OSError:
        return False


def _has_same_times(record: FileRecord, stamp: Stamp) -> bool:
    return (record.size, record.mtime) == stamp[:2] and record.ctime in (None, stamp.ctime)
