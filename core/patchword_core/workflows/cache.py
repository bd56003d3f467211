"""The cache's size limit, what it holds, and clearing it."""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from patchword_core.arrays import Arrays
from patchword_core.catalog import settings as preferences
from patchword_core.catalog.cache import Cache, cache_file, delete_cache_file
from patchword_core.catalog.database import chunks
from patchword_core.catalog.packing import DamagedRecord, unpack
from patchword_core.errors import PatchwordError

DEFAULT_LIMIT = 10 * 10**9


@dataclass(frozen=True)
class CacheUsage:
    """`kinds` gives the number of entries and the bytes of features, thumbnails and captions."""

    path: Path
    limit: int
    kinds: dict[str, tuple[int, int]]

    @property
    def size(self) -> int:
        return sum(size for _, size in self.kinds.values())


def open_cache() -> Cache:
    return Cache(_limit())


def cached_arrays(cache: Cache, key: str) -> Arrays | None:
    """None also for a damaged entry, which is then computed again."""
    with suppress(DamagedRecord):
        if packed := cache.get("features", key):
            return unpack(packed)
    return None


def cached_rows(key: str) -> list[Any] | None:
    """What `cache_rows` kept. Reading captions needs no cache, so a failing one is a miss."""
    with suppress(PatchwordError, zlib.error):
        if packed := open_cache().get("captions", key):
            return [
                row for line in zlib.decompress(packed).splitlines() for row in json.loads(line)
            ]
    return None


def cache_rows(key: str, rows: Sequence[object]) -> None:
    # In pieces, because one call for a large folder would hold up the window's thread.
    lines = b"\n".join(json.dumps(some).encode() for some in chunks(rows))
    with suppress(PatchwordError):
        open_cache().put("captions", key, zlib.compress(lines, level=1))


def cache_usage() -> CacheUsage:
    return CacheUsage(cache_file(), _limit(), open_cache().usage())


def set_cache_limit(limit: int) -> None:
    preferences.remember("cache-limit", limit)
    open_cache().trim()


def clear_cache() -> None:
    try:
        open_cache().clear()
    except PatchwordError:
        # On a full disk there is no room even to note a deletion.
        delete_cache_file()


def _limit() -> int:
    limit = preferences.recall("cache-limit")
    return DEFAULT_LIMIT if limit is None else int(limit)
