import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from patchword_core.catalog.schema import Catalog
from patchword_core.errors import PatchwordError
from patchword_core.library import Library
from patchword_core.places import data_folder
from patchword_core.workflows.annotate import annotate_folder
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
        list(annotate_folder(folder, model, workers=1))
        library.decide(library.files, accept=[f"word {number}"])

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(6)))
    counts = Library(folder).word_counts()
    assert [count.accepted for count in counts if count.word.startswith("word")] == [5] * 6
