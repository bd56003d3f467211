"""Writes that leave either the old file or the whole new one."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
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
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned(path.parent)
        try:
            with temporary.open("xb") as stream:
                _lock(stream)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if path.exists():
                shutil.copymode(path, temporary)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise PatchwordError(f"Could not write {path}: {error.strerror or error}.") from error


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
