"""Writes that leave either the old file or the whole new one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from patchword_core.errors import PatchwordError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a stream whose contents become `path` once the block ends without an error."""
    temporary = path.with_name(f".patchword-{secrets.token_hex(6)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("xb") as stream:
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
