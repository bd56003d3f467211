import numpy as np
import pytest

from patchword_core.library import Library
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.cache import cache_usage, set_cache_limit


def test_the_cache_keeps_to_its_limit_and_drops_the_oldest():
    set_cache_limit(Stores(), 500_000)
    cache = Stores().cache
    for number in range(40):
        cache.put("features", str(number), bytes(50_000))
    assert 400_000 <= cache_usage(Stores()).size <= 500_000
    assert (cache.get("features", "0"), cache.get("features", "39")) == (None, bytes(50_000))
    set_cache_limit(Stores(), 200_000)
    assert Stores().cache.path.stat().st_size <= 200_000


def test_clearing_the_cache_spares_results_and_decisions(library, folder):
    library.decide(["both.png"], accept=["kelp"])
    before = library.photo("both.png").words
    assert cache_usage(Stores()).kinds["features"][0] == 5
    Stores().cache.clear()
    assert cache_usage(Stores()).size == 0
    assert Library(Stores(), folder).photo("both.png").words == before


@pytest.mark.parametrize("limit", [0, 10**9])
def test_a_damaged_or_tiny_cache_stops_nothing(folder, model, limit):
    set_cache_limit(Stores(), limit)
    Stores().cache.path.write_bytes(b"junk" * 999)
    assert [result.problem for result in annotate_folder(Stores(), folder, model)] == [None] * 5


def test_spare_arrays_come_back_whole_or_not_at_all(monkeypatch):
    cache = Stores().cache
    cache.put_spare_arrays("indexes", "key", {"a": np.arange(3), "b": np.zeros((0, 2), bool)})
    packed = cache.get("indexes", "key")

    def read():
        arrays = cache.spare_arrays("indexes", "key")
        return arrays and {name: (one.tolist(), one.shape) for name, one in arrays.items()}

    assert (whole := read()) == {"a": ([0, 1, 2], (3,)), "b": ([], (0, 2))}
    for at in range(len(packed)):
        damaged = packed[:at] + bytes([packed[at] ^ 0x41]) + packed[at + 1 :]
        monkeypatch.setattr(cache, "get", lambda *_, damaged=damaged: damaged)
        assert read() in (whole, None), at
