import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from patchword_core.catalog.cache import cache_file
from patchword_core.catalog.schema import Catalog
from patchword_core.errors import PatchwordError
from patchword_core.places import data_folder
from patchword_core.workflows import preferences
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.cache import cache_usage, clear_cache, open_cache, set_cache_limit
from patchword_core.workflows.caption_options import CaptionOptions
from patchword_core.workflows.library import Library
from patchword_core.workflows.options import WordChoices
from support.made_up import words_of


def execute(statement):
    with closing(sqlite3.connect(data_folder() / "catalog.sqlite", isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def newer():
    Catalog().close()
    execute("PRAGMA user_version = 99")


def cut_short():
    Catalog().close()
    os.truncate(data_folder() / "catalog.sqlite", 5000)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer Patchword"),
        (cut_short, "is damaged"),
        (lambda: (data_folder() / "catalog.sqlite").write_bytes(b"junk" * 999), "is damaged"),
        (lambda: execute("CREATE TABLE recipes (name)"), "not a Patchword catalog"),
    ],
)
def test_an_unusable_catalog_is_explained_and_left_alone(folder, spoil, cause):
    spoil()
    before = (data_folder() / "catalog.sqlite").read_bytes()
    with pytest.raises(PatchwordError, match=cause):
        Library(folder)
    assert (data_folder() / "catalog.sqlite").read_bytes() == before


def test_a_migration_is_all_or_nothing_and_keeps_decisions(library, folder, monkeypatch):
    library.decide(["both.png"], accept=["kelp"])
    released, step = Catalog.migrations, "ALTER TABLE photos ADD COLUMN rating"
    monkeypatch.setattr(Catalog, "migrations", (*released, (step, "not SQL")))
    with pytest.raises(PatchwordError):
        Catalog()
    monkeypatch.setattr(Catalog, "migrations", (*released, (step,)))
    assert "kelp" in words_of(Library(folder).photo("both.png"))
    assert execute("PRAGMA user_version") == [(len(released) + 1,)]
    assert execute("PRAGMA journal_mode") == [("wal",)]


def test_threads_create_annotate_and_review_at_once(folder, model):
    def work(number):
        library = Library(folder)
        list(annotate_folder(folder, model, jobs=1))
        library.decide(library.files, accept=[f"word {number}"])

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(6)))
    counts = Library(folder).word_counts()
    assert [count.accepted for count in counts if count.word.startswith("word")] == [5] * 6


def test_the_cache_keeps_to_its_limit_and_drops_the_oldest():
    set_cache_limit(500_000)
    cache = open_cache()
    for number in range(40):
        cache.put("features", str(number), bytes(50_000))
    assert 400_000 <= cache_usage().size <= 500_000
    assert (cache.get("features", "0"), cache.get("features", "39")) == (None, bytes(50_000))
    set_cache_limit(200_000)
    assert cache_file().stat().st_size <= 200_000


def test_clearing_the_cache_spares_results_and_decisions(library, folder):
    library.decide(["both.png"], accept=["kelp"])
    before = library.photo("both.png").words
    assert cache_usage().kinds["features"][0] == 5
    clear_cache()
    assert cache_usage().size == 0
    assert Library(folder).photo("both.png").words == before


@pytest.mark.parametrize("limit", [0, 10**9])
def test_a_damaged_or_tiny_cache_stops_nothing(folder, model, limit):
    preferences.remember("cache-limit", limit)
    cache_file().write_bytes(b"junk" * 999)
    assert [result.problem for result in annotate_folder(folder, model)] == [None] * 5


def test_preferences_come_back(folder, tmp_path):
    choices = WordChoices(("the",), {"Łódź": "桜"})
    options = CaptionOptions(language="de", word_columns=("a", "b"))
    preferences.remember_word_choices(folder, choices)
    preferences.remember_caption_options(folder, options)
    assert preferences.word_choices(folder / "north" / "..") == choices
    assert preferences.word_choices(tmp_path) == WordChoices()
    assert preferences.caption_options(folder) == options
    first, second = tmp_path / "a.patchword", tmp_path / "b.patchword"
    for path in (first, second, tmp_path / "deleted.patchword", first):
        preferences.remember_model(path, folder)
    first.touch()
    second.touch()
    assert preferences.recent_models() == [first, second]
    assert preferences.folder_model(folder / "north") == first
