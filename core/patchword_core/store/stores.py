"""The one owner of all that Patchword keeps. An entry point makes one and passes it down."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from patchword_core.places import Places
from patchword_core.store.cache import Cache
from patchword_core.store.catalog.schema import Catalog
from patchword_core.store.export_ledger import ExportLedger
from patchword_core.store.keyword_journal import KeywordJournal
from patchword_core.store.settings import Settings
from patchword_core.store.vectors import Vectors

_Store = TypeVar("_Store")


class Stores:
    """One user's stores, which threads may share.

    Each opens on first use, so that a damaged one stops only the work that needs it.
    """

    def __init__(self, places: Places | None = None) -> None:
        self.places = places or Places.of_user()
        self.settings = Settings(self.places.settings)
        self.cache = Cache(self.places, self.settings)
        self._opened: dict[object, Any] = {}
        self._lock = threading.Lock()

    @property
    def catalog(self) -> Catalog:
        return self._open(Catalog)

    @property
    def journal(self) -> KeywordJournal:
        return self._open(KeywordJournal)

    @property
    def ledger(self) -> ExportLedger:
        return self._open(ExportLedger)

    def vectors(self, kind: str) -> Vectors:
        return Vectors(self.catalog, self.places.data / "vectors", kind)

    def close(self) -> None:
        """Let go of the data folder's databases. The next use opens and checks them again."""
        with self._lock:
            while self._opened:
                self._opened.popitem()[1].close()

    def _open(self, store: Callable[[Places], _Store]) -> _Store:
        with self._lock:
            if store not in self._opened:
                self._opened[store] = store(self.places)
            opened: _Store = self._opened[store]
        return opened
