"""Whole files: writing one atomically, hashing one, and telling whether two paths are one."""

import errno
import hashlib
import os
import secrets
import shutil
import stat
import sys
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO, TypeVar

from patchword_core.errors import PatchwordError

if sys.platform != "win32":
    import fcntl

_TEMPORARY = f".patchword-{'[0-9a-f]' * 12}.tmp"
# A writer holds no lock in the moments after it makes its file and before it renames it.
_GRACE_SECONDS = 10
# In seconds. A virus scanner or an indexer lets go of a new file within about their sum.
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4)
_BAD_NAME = {errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EISDIR}
# Windows' limits: on one name, and on a folder's path unless that is `extended`.
_LONGEST_NAME, _LONGEST_PATH = 255, 247
_HAS_PATH_LIMIT = sys.platform == "win32"
_Result = TypeVar("_Result")
_AnyPath = TypeVar("_AnyPath", bound=Path | str | bytes)


class UnwritableFile(PatchwordError):
    """One file cannot be written, for a `reason` that need not stop others."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"Could not write {path}: {reason}.")
        self.reason = reason


class FileInUse(UnwritableFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "it is open in another program, or is protected")


@contextmanager
def replacing(
    path: Path, *, check: Callable[[], None] = lambda: None, syncs_folder: bool = True
) -> Iterator[BinaryIO]:
    """Yield a stream whose contents become `path` once the block ends without an error.

    `check` runs just before each attempt at the rename, and may stop it by raising. Whoever writes
    many files may turn `syncs_folder` off, and call `sync_folder` after the last.
    """
    folder, target = path.parent, extended(path)
    temporary = extended(folder / f".patchword-{secrets.token_hex(6)}.tmp")

    def rename() -> None:
        check()
        temporary.replace(target)

    try:
        make_folder(folder)
        _remove_abandoned(folder)
        try:
            with temporary.open("xb") as stream:
                _lock(stream)
                yield stream
                sync_file(stream)
            with suppress(FileNotFoundError):
                shutil.copymode(target, temporary)
            patiently(rename, path)
        except BaseException:
            with suppress(OSError):
                # Windows deletes no read-only file.
                temporary.chmod(stat.S_IRUSR | stat.S_IWUSR)
            with suppress(OSError):
                temporary.unlink()
            raise
        if syncs_folder:
            sync_folder(folder)
    except OSError as error:
        # Windows reports too long a name as a missing file.
        if error.errno == errno.ENOENT and max(map(_length, path.parts)) > _LONGEST_NAME:
            raise UnwritableFile(path, "its name is too long") from error
        if error.errno in _BAD_NAME:
            raise UnwritableFile(path, str(error.strerror)) from error
        raise PatchwordError(f"Could not write {path}: {error.strerror or error}.") from error


def patiently(action: Callable[[], _Result], path: Path) -> _Result:
    """Do something to a file, waiting briefly while it is refused. Raises `FileInUse`.

    Windows refuses to replace, move or delete a file that any program has open.
    """
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    try:
        return action()
    except PermissionError as error:
        raise FileInUse(path) from error


def delete_file(path: Path) -> None:
    """Delete a file if it is there. Raises `FileInUse`."""
    patiently(lambda: extended(path).unlink(missing_ok=True), path)


def extended(path: _AnyPath) -> _AnyPath | Path:
    """The path to give the system. Windows takes a long one only in its extended-length form."""
    if not _HAS_PATH_LIMIT:
        return path
    full = os.path.abspath(os.fsdecode(path))  # noqa: PTH100 - it also drops ".."
    return Path(_extended_form(full)) if _length(full) > _LONGEST_PATH else path


def is_there(path: Path) -> bool:
    """Whether a file, a folder or a link has the path. pathlib would raise for too long a name."""
    return os.path.lexists(extended(path))


def is_file(path: Path | str) -> bool:
    return os.path.isfile(extended(path))  # noqa: PTH113 - as above


def matching(folder: Path, pattern: str) -> Iterator[Path]:
    """The paths in a folder that match a glob pattern, however long they are."""
    top = Path(_extended_form(os.path.abspath(folder))) if _HAS_PATH_LIMIT else folder  # noqa: PTH100
    return (folder / path.relative_to(top) for path in top.glob(pattern))


def sync_file(stream: BinaryIO) -> None:
    """Put what was written to the stream on the disk, where a power cut cannot undo it."""
    stream.flush()
    _sync(stream.fileno())


def sync_folder(folder: Path) -> None:
    """Put a folder's new, renamed and deleted names on the disk.

    Windows and some network drives cannot. The change has been made by now, so that is no error.
    """
    with suppress(OSError):
        descriptor = os.open(extended(folder), os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def make_folder(folder: Path) -> None:
    """Make a folder and its missing parents, so that they outlast a power cut."""
    if extended(folder).is_dir():
        return
    missing = [*takewhile(lambda one: not is_there(one), (folder, *folder.parents))]
    extended(folder).mkdir(parents=True, exist_ok=True)
    for made in missing:
        sync_folder(made.parent)


def move_into_place(finished: Path, path: Path) -> None:
    """Rename a finished file, so that after a power cut `path` is the old file or all of this."""
    with extended(finished).open("r+b") as stream:
        sync_file(stream)
    patiently(lambda: extended(finished).replace(extended(path)), path)
    sync_folder(path.parent)


def file_digest(path: Path) -> str:
    with extended(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def is_same_file(path: Path, other: Path) -> bool:
    """Whether two paths lead to one file or folder, by links or in letters of another case."""
    path, other = extended(path), extended(other)
    if not (path.exists() and other.exists()):
        return False
    path, other = extended(path.resolve()), extended(other.resolve())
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


def _length(text: str) -> int:
    """A name's length as Windows counts it, in units of UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _extended_form(full: str) -> str:
    if full.startswith("\\\\?\\"):
        return full
    return "\\\\?\\UNC" + full[1:] if full.startswith("\\\\") else "\\\\?\\" + full


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        # There, fsync leaves the data in the drive's own cache. Network drives refuse this call.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


@cache
def _remove_abandoned(folder: Path) -> None:
    """Delete what a killed process was writing. Each folder is looked through once."""
    for path in map(extended, matching(folder, _TEMPORARY)):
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
