"""Replacing one of the user's files, and keeping what the file system knows about it."""

import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from patchword_core.errors import UnreadableFile
from patchword_core.files import extended, replacing

# copyfile(3): the access control list and the extended attributes.
_MACOS_ACL_AND_XATTR = 1 | 4


@contextmanager
def rewriting(path: Path, check: Callable[[], None], *, keep_dates: bool) -> Iterator[BinaryIO]:
    """A stream that replaces the file, if `check` allows, and keeps its owner and attributes.

    Raises `UnreadableFile`, and leaves the file, if one of those would be lost. The caller syncs
    the folder.
    """
    before = extended(path).stat() if extended(path).exists() else None
    with replacing(path, check=check, syncs_folder=False) as stream:
        yield stream
        if before is None:
            return
        stream.flush()
        with _keeping("owner"):
            _copy_owner(before, stream.fileno())
        with _keeping("extended attributes"):
            _copy_attributes(path, stream.fileno())
        if keep_dates and os.utime in os.supports_fd:
            with _keeping("dates"):
                _copy_dates(before, stream.fileno())
    if before and keep_dates and os.utime not in os.supports_fd:
        _copy_dates(before, extended(path))


@contextmanager
def _keeping(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UnreadableFile(f"Its {what} could not be kept ({error.strerror}).") from error


def _copy_owner(before: os.stat_result, file: int) -> None:
    now = os.fstat(file)
    if sys.platform != "win32" and (now.st_uid, now.st_gid) != (before.st_uid, before.st_gid):
        os.fchown(file, before.st_uid, before.st_gid)


def _copy_attributes(path: Path, file: int) -> None:
    """Copy the extended attributes, which hold file managers' tags and Linux's access lists."""
    if sys.platform == "linux":
        try:
            names = os.listxattr(path)
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
            return
        for name in names:
            value = os.getxattr(path, name)
            # The system may have given the new file a label already, which few may set.
            if name not in os.listxattr(file) or os.getxattr(file, name) != value:
                os.setxattr(file, name, value)
    elif sys.platform == "darwin":
        import ctypes

        system = ctypes.CDLL(None, use_errno=True)
        with path.open("rb") as old:
            if system.fcopyfile(old.fileno(), file, None, _MACOS_ACL_AND_XATTR):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _copy_dates(before: os.stat_result, file: int | Path) -> None:
    if sys.platform == "darwin":
        # A modification date from before a file's creation moves its creation date back.
        os.utime(file, (before.st_atime, before.st_birthtime))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
