"""The cache's size limit, and what it holds."""

from dataclasses import dataclass
from pathlib import Path

from patchword_core.store.stores import Stores


@dataclass(frozen=True)
class CacheUsage:
    """What the cache holds. `kinds` gives the number of entries and the bytes of each kind."""

    path: Path
    limit: int
    kinds: dict[str, tuple[int, int]]

    @property
    def size(self) -> int:
        return sum(size for _, size in self.kinds.values())


def cache_usage(stores: Stores) -> CacheUsage:
    return CacheUsage(stores.cache.path, stores.settings.cache_limit(), stores.cache.usage())


def set_cache_limit(stores: Stores, limit: int) -> None:
    stores.settings.remember_cache_limit(limit)
    stores.cache.trim()
