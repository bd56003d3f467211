"""Release 0.1.0's notes of the keywords and exports that it wrote must still count."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from patchword_core.files import file_digest
from patchword_core.library import open_library
from patchword_core.store.export_ledger import _VERSION_1, Companion
from patchword_core.store.stores import Stores
from support.cli import run
from support.folders import snapshot
from support.made_up import words_of
from support.released import COAST, V1, needs_posix_paths


@pytest.mark.parametrize(
    ("written", "notes"),
    [("sidecars-written", "keyword-journal.sqlite"), ("exported", "exports.sqlite")],
)
def test_written_suggestions_stay_suggestions(data, photos, written, notes):
    def accepted():
        return [set(words_of(view, "accepted")) for view in open_library(Stores(), photos).views()]

    shutil.copytree(V1 / written, photos, dirs_exist_ok=True)
    shutil.copy(V1 / notes, data)
    assert accepted() == [{"water", "Łódź kelp"}, {"otter"}]
    assert words_of(open_library(Stores(), photos).photo("scene-1000.jpg"), "suggested") == [
        "sand",
        "sky",
    ]
    (data / notes).unlink()
    assert {"sand", "sky"} <= accepted()[0], "without the notes they are the photo's own words"


@pytest.fixture
def with_keywords(data, photos):
    shutil.copytree(V1 / "sidecars-written", photos, dirs_exist_ok=True)
    shutil.copy(V1 / "keyword-journal.sqlite", data)
    return photos


def test_undo_restores_one_sidecar_and_deletes_the_new_one(with_keywords):
    assert run("write-keywords", with_keywords, "--undo").code == 0
    assert snapshot(with_keywords) == snapshot(V1 / "photos") | snapshot(V1 / "sidecars-before")


def test_undo_takes_only_its_own_words_from_a_sidecar_edited_since(with_keywords):
    sidecar = with_keywords / "scene-1000.jpg.xmp"
    sidecar.write_bytes(
        sidecar.read_bytes().replace(b"<rdf:Bag>", b"<rdf:Bag><rdf:li>mine</rdf:li>")
    )
    assert run("write-keywords", with_keywords, "--undo").code == 0
    assert run("scan", with_keywords, "--json").records[0]["words"] == ["mine"]


@needs_posix_paths
@pytest.mark.parametrize("name", ["scene-1000.txt", "scene-1001.txt"])
def test_an_earlier_export_is_told_from_the_users_own_file(data, name):
    shutil.copy(V1 / "exports.sqlite", data)
    digest = file_digest(V1 / "exported" / name)
    with closing(Stores().ledger) as ledger:
        assert ledger.knows(COAST / name, digest)
        assert not ledger.knows(COAST / name, file_digest(V1 / "photos" / "scene-1000.jpg"))
        assert not ledger.knows(COAST.parent / name, digest)


def test_a_ledger_of_the_first_schema_is_upgraded_and_keeps_its_exports(data):
    path = COAST / "words.csv"
    with closing(sqlite3.connect(data / "exports.sqlite", isolation_level=None)) as db:
        for statement in _VERSION_1:
            db.execute(statement)
        db.execute("INSERT INTO exported VALUES (?, 'digest')", [os.fsencode(path)])
        db.execute(f"PRAGMA application_id = {int.from_bytes(b'PWex')}")
        db.execute("PRAGMA user_version = 1")
    companion = Companion("picture", "digest", ["sand", "sky"], ["sky"])
    with closing(Stores().ledger) as ledger:
        assert ledger.knows(path, "digest")
        ledger.record_companions([companion])
        assert ledger.companion("picture", path, "digest") == companion
