"""A whole home of an earlier release is upgraded in one transaction, and its files are kept."""

import hashlib
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from patchword_core.folder.collections import remember_word_choices, word_choices
from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoices
from support.folders import snapshot
from support.made_up import words_of
from support.released import (
    COAST,
    V1,
    V2,
    assert_holds,
    needs_posix_paths,
    recorded,
    stored_in_library,
)

# Dies without any cleaning up at the given SQL statement of the upgrade.
_DYING = """
import os, sqlite3, sys
from patchword_core.store.stores import Stores
def connect(*arguments, connect=sqlite3.connect, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda statement: sys.argv[1] in statement and os._exit(9))
    return db
sqlite3.connect = connect
Stores().catalog
"""


@pytest.fixture(autouse=True)
def whole_home(photos, home, data):
    shutil.copytree(V1 / "settings", home / "settings")
    shutil.copytree(V1 / "origins", data / "origins")


def contents(catalog):
    with closing(sqlite3.connect(catalog)) as db:
        return db.execute("PRAGMA user_version").fetchone(), list(db.iterdump())


@pytest.fixture
def released(tmp_path):
    return contents(shutil.copy(V1 / "catalog.sqlite", tmp_path))


def test_the_old_files_are_kept(home, data, released):
    Stores().catalog.close()
    assert contents(data / "before-upgrade" / "1-catalog.sqlite") == released
    assert snapshot(data / "origins") == snapshot(V1 / "origins")
    assert snapshot(V1 / "settings").items() <= snapshot(home / "settings").items()


@pytest.mark.parametrize(
    "moment", ["journal_mode = OFF", "INTO outlines", "INTO guesses", "user_version = "]
)
def test_a_killed_upgrade_leaves_the_old_catalog_and_is_done_again(photos, data, released, moment):
    assert subprocess.run([sys.executable, "-c", _DYING, moment]).returncode == 9
    assert contents(data / "catalog.sqlite") == released
    library = open_library(Stores(), photos)
    first, second = library.views()
    assert (words_of(first, "accepted"), first.rejected) == (["water", "Łódź kelp"], ("sun",))
    assert [region.word for region in second.outlines.values()] == ["otter"]
    assert contents(data / "before-upgrade" / "1-catalog.sqlite") == released


@needs_posix_paths
def test_the_old_word_choices_are_taken_once(photos):
    choices = word_choices(Stores(), COAST)
    remember_word_choices(Stores(), photos, choices)
    view = open_library(Stores(), photos).photo("scene-1000.jpg")
    assert words_of(view, "accepted") == ["Łódź kelp"]
    remember_word_choices(Stores(), COAST, WordChoices())
    assert not word_choices(Stores(), COAST)


def test_a_damaged_file_beside_the_catalog_does_not_bar_it(photos, home, data):
    (home / "settings" / "remembered" / "word-choices-emptied.json").write_text("{}")
    (data / "origins" / "cut-short.json").write_text('[{"folder": "/pho')
    assert open_library(Stores(), photos).search("otter").files == ["scene-1001.jpg"]


@needs_posix_paths
@pytest.mark.parametrize(
    "moment", ["RENAME TO images", "INTO photos", "INTO predictions", "DROP TABLE old_shortlists"]
)
def test_a_killed_upgrade_of_the_second_release_is_done_again(home, data, tmp_path, moment):
    for part in ("data", "settings"):
        shutil.rmtree(home / part)
        shutil.copytree(V2 / part, home / part)
    before = contents(shutil.copy(V2 / "data/catalog.sqlite", tmp_path))
    assert subprocess.run([sys.executable, "-c", _DYING, moment]).returncode == 9
    assert contents(data / "catalog.sqlite") == before
    library = open_library(Stores(), shutil.copytree(V2 / "photos", tmp_path / "coast"))
    assert_holds(stored_in_library(library), recorded(V2 / "catalog"))
    assert contents(data / "before-upgrade" / "2-catalog.sqlite") == before


@needs_posix_paths
def test_a_decision_of_the_first_release_is_on_the_name_that_it_showed(photos, home):
    key = hashlib.sha256(b"/photos").hexdigest()[:24]
    chain = {"left_out": [], "renamed": {"sea": "water", "water": "lake", "sol": "sun"}}
    (home / f"settings/remembered/word-choices-{key}.json").write_text(json.dumps(chain))
    (photos / "scene-1000.txt").write_text("sol")
    library = open_library(Stores(), photos)
    view = library.photo("scene-1000.jpg")
    assert (words_of(view, "accepted"), view.rejected) == (["water", "Łódź kelp"], ("sun",))
    library.reword(lambda words: words.restore("sea"))
    assert "sea" in words_of(library.photo("scene-1000.jpg"), "accepted")
