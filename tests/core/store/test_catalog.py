import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from patchword_core.errors import PatchwordError
from patchword_core.library import Library
from patchword_core.places import Places
from patchword_core.store.catalog.schema import Catalog
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.made_up import words_of


def execute(statement):
    with closing(
        sqlite3.connect(Places.of_user().data / "catalog.sqlite", isolation_level=None)
    ) as db:
        return db.execute(statement).fetchall()


def newer():
    Stores().catalog.close()
    execute("PRAGMA user_version = 99")


def cut_short():
    Stores().catalog.close()
    os.truncate(Places.of_user().data / "catalog.sqlite", 5000)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (newer, "newer Patchword"),
        (cut_short, "is damaged"),
        (
            lambda: (Places.of_user().data / "catalog.sqlite").write_bytes(b"junk" * 999),
            "is damaged",
        ),
        (lambda: execute("CREATE TABLE recipes (name)"), "not a Patchword catalog"),
    ],
)
def test_an_unusable_catalog_is_explained_and_left_alone(folder, spoil, cause):
    Places.of_user().data.mkdir()
    spoil()
    before = (Places.of_user().data / "catalog.sqlite").read_bytes()
    with pytest.raises(PatchwordError, match=cause):
        Library(Stores(), folder)
    assert (Places.of_user().data / "catalog.sqlite").read_bytes() == before


def test_a_migration_is_all_or_nothing_and_keeps_decisions(library, folder, monkeypatch):
    library.decide(["both.png"], accept=["kelp"])
    released, step = Catalog.migrations, "ALTER TABLE photos ADD COLUMN rating"
    monkeypatch.setattr(Catalog, "migrations", (*released, (step, "not SQL")))
    with pytest.raises(PatchwordError):
        Stores().catalog.close()
    monkeypatch.setattr(Catalog, "migrations", (*released, (step,)))
    assert "kelp" in words_of(Library(Stores(), folder).photo("both.png"))
    assert execute("PRAGMA user_version") == [(len(released) + 1,)]
    assert execute("PRAGMA journal_mode") == [("wal",)]


def test_threads_create_annotate_and_review_at_once(folder, model):
    def work(number):
        library = Library(Stores(), folder)
        list(annotate_folder(Stores(), folder, model, workers=1))
        library.decide(library.files, accept=[f"word {number}"])

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(6)))
    counts = Library(Stores(), folder).word_counts()
    assert [count.accepted for count in counts if count.word.startswith("word")] == [5] * 6
