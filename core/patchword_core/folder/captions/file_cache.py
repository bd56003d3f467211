"""What a folder's photos and sidecars held when last read, so that a scan opens only new ones."""

import json
import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from patchword_core.store.cache import Cache

# Raise this when the rows that are cached for captions change their layout.
_LAYOUT = 9


def reader_version() -> str:
    """Changes whenever the same file could be read differently."""
    return f"{_LAYOUT}:{version('patchword')}"


def file_stamp(path: str) -> str | None:
    """With the change time, since photo programs can keep the modification time as they write."""
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path costs more than the call
    except OSError:
        return None
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


class FileCache:
    """What each file held, by its stamp. Threads may share it, and a stopped scan keeps its part.

    Unless it is `trusted`, every file is read again and only noted here.
    """

    def __init__(self, cache: Cache, folder: Path, *, trusted: bool) -> None:
        self._cache, self._prefix, self._trusted = cache, f"{folder}{os.sep}", trusted
        self._key = f"files:{reader_version()}:{folder.resolve()}"
        self._earlier = dict(cache.rows(self._key) or ())
        # As text: a large folder's many small lists would hold the window up as they are freed.
        self._now: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        kept = (self._earlier if failure else {}) | self._now
        if kept != self._earlier:
            self._cache.put_rows(self._key, list(kept.items()))

    def recall(self, path: Path, read: Callable[[], list[Any]]) -> list[Any]:
        """`read` gives plain JSON values. A file that makes it raise is tried again next time."""
        name, stamp = str(path).removeprefix(self._prefix), file_stamp(str(path))
        text = self._earlier.get(name) if self._trusted else None
        if text is None or (row := json.loads(text))[0] != stamp:
            text = json.dumps(row := [stamp, *read()])
        self._now[name] = text
        return list(row[1:])
