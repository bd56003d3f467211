"""What each of a folder's files held when it was last read, so that a scan opens only new ones."""

import json
import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from patchword_core.folder.stamps import version_of
from patchword_core.options import CaptionOptions
from patchword_core.store.cache import Cache

# Raise this when what is cached for captions changes its layout, or the rules that read it do.
_LAYOUT = 20


def reader_version() -> str:
    """A text that changes whenever the same file could be read differently."""
    return f"{_LAYOUT}:{version('patchword')}"


class FileCache:
    """What each file of one `kind` held, by its version. Threads may share it.

    A stopped scan keeps its part. Unless the cache is `trusted`, every file is read again and only
    noted here. With no `cache`, nothing is kept.
    """

    def __init__(
        self,
        cache: Cache | None,
        folder: Path,
        kind: str,
        options: CaptionOptions,
        *,
        trusted: bool = True,
    ) -> None:
        self._cache, self._prefix, self._trusted = cache, f"{folder}{os.sep}", trusted
        decoding = f"{options.encoding}:{options.language}"
        self._key = f"{kind}:{reader_version()}:{decoding}:{folder.resolve()}"
        self._earlier = dict(cache.rows(self._key) or ()) if cache else {}
        # As text: a large folder's many small lists would hold the window up as they are freed.
        self._now: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        kept = (self._earlier if failure else {}) | self._now
        if self._cache and kept != self._earlier:
            self._cache.put_rows(self._key, list(kept.items()))

    def kept(self, path: Path) -> list[Any] | None:
        """What the file held, or None if it is new or has changed since."""
        text = self._earlier.get(self._name(path)) if self._trusted else None
        row = json.loads(text) if text else None
        return row[1:] if row and tuple(row[0]) == version_of(path) else None

    def recall(self, path: Path, read: Callable[[], list[Any]]) -> list[Any]:
        """What the file holds. `read` gives that as JSON values; if it raises, nothing is kept."""
        name = self._name(path)
        if (held := self.kept(path)) is not None:
            self._now[name] = self._earlier[name]
            return held
        # The version is taken first, so that a change during the reading shows next time.
        file_version, held = version_of(path), read()
        self._now[name] = json.dumps([file_version or (), *held])
        return held

    def _name(self, path: Path) -> str:
        return str(path).removeprefix(self._prefix)
