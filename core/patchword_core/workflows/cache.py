"""The cache's size limit, what it holds, and clearing it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from patchword_core.arrays import Arrays
from patchword_core.catalog.cache import Cache, cache_file, delete_cache_file
from patchword_core.catalog.packing import DamagedRecord, unpack
from patchword_core.errors import PatchwordError
from patchword_core.workflows import preferences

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
