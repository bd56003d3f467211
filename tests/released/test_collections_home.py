"""A whole home of release 0.3.0, the first with collections, counts, objects and an inbox."""

import shutil
from dataclasses import asdict

from patchword_core.files import file_digest
from patchword_core.folder.collections import folder_settings
from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.folders import snapshot
from support.released import (
    RESERVE,
    RESERVE_SETTINGS,
    V3,
    assert_holds,
    needs_posix_paths,
    recorded,
    stored_in_library,
)

# A collection is filed under its folder's path, and follows it from there.
pytestmark = needs_posix_paths


def test_the_catalog_keeps_its_work_and_predictions(reserve):
    library = open_library(Stores(), reserve)
    assert_holds(stored_in_library(library), recorded(V3 / "catalog"))
    assert not library.undescribed()
    assert run("catalog").code == 0


def test_a_subfolder_keeps_the_name_that_it_had_before_it_joined(reserve):
    assert open_library(Stores(), reserve).word_choices().renamed["fox"] == "Animals|fox"
    assert open_library(Stores(), reserve / "south").word_choices().renamed["fox"] == "vixen"


def test_a_copy_in_another_collection_keeps_its_own_decisions(reserve):
    copy = open_library(Stores(), reserve.with_name("harbour")).photo("copy.jpg", taught=False)
    assert ([word.word for word in copy.words], copy.rejected) == (["dog"], ("fox",))


def test_new_photos_stay_new_and_later_ones_join_them(reserve):
    assert open_library(Stores(), reserve).inbox().photos == 1
    shutil.copy(V3 / "animals.png", reserve)
    assert open_library(Stores(), reserve).inbox().photos == 2


def test_the_folders_settings(reserve):
    export = {"format": "yolo-boxes", "finished_only": True, "keep_metadata": True}
    only_here = {
        "model": str(RESERVE.with_name("classic-model.patchword")),
        "word_keys": ["jay", "Animals|fox"],
        "export": export | {"validation": 0.25},
        "learned_photos": 6,
        "seconds_to_learn": 12.5,
        "seconds_a_photo": 0.25,
    }
    settings = folder_settings(Stores(), reserve)
    assert_holds(asdict(settings), RESERVE_SETTINGS | only_here)
    assert settings.learned_step == settings.outlines_step > 0


def test_the_ledger_knows_each_files_photo_and_each_classs_word(reserve):
    ledger, data_set = Stores().ledger, RESERVE.with_name("exported") / "yolo"
    labels = "labels/train/north__1.txt"
    assert ledger.knows(data_set / labels, file_digest(V3 / "exported" / "yolo" / labels))
    assert ledger.photos_of(RESERVE)[data_set / labels] == file_digest(reserve / "north" / "1.jpg")
    assert ledger.classes(data_set) == [(RESERVE, "animals|fox", "Animals|fox")]


def test_undo_takes_back_a_sync_and_then_the_write_before_it(reserve):
    photos = {file: data for file, data in snapshot(reserve).items() if not file.endswith(".xmp")}
    assert run("write-keywords", reserve, "--undo").code == 0
    assert snapshot(reserve) == photos | snapshot(V3 / "sidecars-before")
    assert run("write-keywords", reserve, "--undo").code == 0
    assert snapshot(reserve) == photos
