"""Whole files: writing one atomically, hashing one, and telling whether two paths are one."""

import hashlib
import os
import secrets
import shutil
import sys
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

from patchword_core.errors import PatchwordError

if sys.platform != "win32":
    import fcntl

_TEMPORARY = f".patchword-{'[0-9a-f]' * 12}.tmp"
# A writer holds no lock in the moments after it makes its file and before it renames it.
_GRACE_SECONDS = 10


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream whose contents become `path` once the block ends without an error."""
    temporary = path.with_name(f".patchword-{secrets.token_hex(6)}.tmp")
    try:
        make_folder(path.parent)
        _remove_abandoned(path.parent)
        try:
            with temporary.open("xb") as stream:
                _lock(stream)
                yield stream
                sync_file(stream)
            if path.exists():
                shutil.copymode(path, temporary)
            temporary.replace(path)
            sync_folder(path.parent)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise PatchwordError(f"Could not write {path}: {error.strerror or error}.") from error


def sync_file(stream: BinaryIO) -> None:
    """Put what was written to the stream on the disk, where a power cut cannot undo it."""
    stream.flush()
    _sync(stream.fileno())


def sync_folder(folder: Path) -> None:
    """Put a folder's new, renamed and deleted names on the disk.

    Windows and some network drives cannot. The change has been made by now, so that is no error.
    """
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def make_folder(folder: Path) -> None:
    """Make a folder and its missing parents, so that they outlast a power cut."""
    missing = [*takewhile(lambda one: not one.exists(), (folder, *folder.parents))]
    folder.mkdir(parents=True, exist_ok=True)
    for made in missing:
        sync_folder(made.parent)


def move_into_place(finished: Path, path: Path) -> None:
    """Rename a finished file, so that after a power cut `path` is the old file or all of this."""
    with finished.open("r+b") as stream:
        sync_file(stream)
    finished.replace(path)
    sync_folder(path.parent)


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_same_file(path: Path, other: Path) -> bool:
    """Whether two paths lead to one file or folder, by links or in letters of another case."""
    if not (path.exists() and other.exists()):
        return False
    path, other = path.resolve(), other.resolve()
    if path.samefile(other):
        return True
    # Some drivers, such as exfat-fuse, give each spelling its own inode. Two spellings are then
    # two files only if their folder lists both.
    return folded(str(path)) == folded(str(other)) and not any(
        one.name != two.name and {one.name, two.name} <= {e.name for e in one.parent.iterdir()}
        for one, two in zip((path, *path.parents), (other, *other.parents), strict=False)
    )


def folded(name: str) -> str:
    """A file's name as a drive that ignores letter case and Unicode form sees it."""
    return unicodedata.normalize("NFC", name).casefold()


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        # There, fsync leaves the data in the drive's own cache. Network drives refuse this call.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


@cache
def _remove_abandoned(folder: Path) -> None:
    """Delete what a killed process was writing. Each folder is looked through once."""
    for path in folder.glob(_TEMPORARY):
        with suppress(OSError):
            # On Windows, even opening a file keeps its writer from renaming it.
            if time.time() - path.stat().st_ctime <= _GRACE_SECONDS:
                continue
            with path.open("r+b") as stream:
                is_free = _lock(stream)
            if is_free:
                path.unlink()


def _lock(stream: BinaryIO) -> bool:
    """Whether nobody else held the file. Windows itself refuses to delete one that is open."""
    if sys.platform != "win32":
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True
