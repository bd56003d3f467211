"""Saving replaces no work unasked and gives no former word away. Loading keeps to its folder."""

import gc
import shutil
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pytest

from patchword_core.library import open_library
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.places import Places
from patchword_core.store.backups import copies
from patchword_core.store.stores import Stores
from patchword_core.workflows.work import load_work, merging, save_work
from support.cli import run
from support.intake import write
from support.made_up import words_of
from support.photo_edits import scene


def photos(folder, first=0):
    folder.mkdir()
    for seed in range(first, first + 3):
        scene(seed, (90, 60)).save(folder / f"{seed % 10}.jpg")
        write(folder / f"{seed % 10}.txt", "cow, grass")
    return folder


def shown(folder):
    return {view.file: words_of(view) for view in open_library(Stores(), folder).views()}


def text_of(file):
    with zipfile.ZipFile(file) as archive:
        return b"".join(map(archive.read, archive.namelist())).decode().lower()


@pytest.fixture
def field(tmp_path):
    return photos(tmp_path / "field")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "field.patchwork"


@pytest.fixture
def change_computer(tmp_path, monkeypatch):
    return lambda name: monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / name))


@pytest.mark.parametrize("mine", [[], ["--reject", "calf"]])
def test_saving_does_not_replace_somebody_elses_work(field, file, change_computer, mine):
    run("review", field, "0.jpg", "--accept", "calf")
    run("save-work", field, "-o", file)
    theirs = file.read_bytes()
    change_computer("mine")
    run("review", field, "0.jpg", *mine)
    refused = run("save-work", field, "-o", file)
    assert (refused.code, file.read_bytes()) == (1, theirs)
    assert "--overwrite" in refused.err
    assert run("save-work", field, "-o", file, "--overwrite").code == 0
    assert file.read_bytes() != theirs


def test_a_file_that_was_loaded_may_be_replaced(field, file, change_computer):
    run("review", field, "0.jpg", "--accept", "calf")
    run("save-work", field, "-o", file)
    change_computer("mine")
    run("load-work", field, file)
    run("review", field, "0.jpg", "1.jpg", "--reject", "calf")
    assert "2 photos" in run("save-work", field, "-o", file).out


def test_ones_own_file_is_replaced_unless_photos_are_out_of_reach(field, file, tmp_path):
    run("review", field, "0.jpg", "1.jpg", "2.jpg", "--accept", "calf")
    run("save-work", field, "-o", file)
    run("review", field, "0.jpg", "--clear", "calf")
    (field / "1.jpg").write_bytes((field / "1.jpg").read_bytes())
    assert "2 photos" in run("save-work", field, "-o", file).out
    saved = file.read_bytes()
    (field / "2.jpg").rename(tmp_path / "away.jpg")
    assert "2.jpg, not found here" in run("save-work", field, "-o", file).err
    assert file.read_bytes() == saved


def test_the_work_on_a_photo_that_was_cut_short_is_saved_too(field, file):
    run("review", field, "0.jpg", "1.jpg", "--accept", "calf")
    (field / "1.jpg").write_bytes((field / "1.jpg").read_bytes()[:700])
    assert "2 photos" in run("save-work", field, "-o", file).out


@pytest.mark.parametrize("reviewed", [False, True])
def test_work_is_not_loaded_into_another_folder(field, file, tmp_path, reviewed):
    run("review", field, "0.jpg", *["--accept", "calf"] * reviewed)
    run("words", field, "--rename", "cow", "cattle", "--remove", "grass")
    run("save-work", field, "-o", file)
    other = photos(tmp_path / "other", first=10)
    refused = run("load-work", other, file)
    assert (refused.code, shown(other)["0.jpg"]) == (1, ["cow", "grass"])
    assert "another folder" in refused.err
    assert run("load-work", other, file, "--any-folder").code == 0
    assert shown(other)["0.jpg"] == ["cattle"]


def test_a_former_word_is_spelled_out_only_where_it_is_needed(field, file, change_computer):
    run("review", field, "0.jpg", "--accept", "Anna Smith", "--accept", "hideout")
    patch = Area.of(np.eye(4, dtype=bool))
    open_library(Stores(), field).change_outlines({"1.jpg": [Outline("Anna Smith", patch)]})
    run("words", field, "--rename", "Anna Smith", "person", "--remove", "hideout")
    run("words", field, "--rename", "cow", "cattle", "--never-suggest", "person")
    said, before = run("save-work", field, "-o", file).err, shown(field)
    assert [word for word in ("anna", "hideout", "cow") if word in text_of(file)] == ["cow"]
    assert "“cow”" in said and "Anna" not in said
    assert run("load-work", field, file).out == "Loaded nothing new.\n"
    change_computer("theirs")
    run("load-work", field, file)
    library = open_library(Stores(), field)
    assert shown(field) == before
    assert [library.renames().name(one.word) for one in library.outlines()["1.jpg"]] == ["person"]
    assert not library.renames().suggests("person")


def test_a_hidden_words_change_reaches_a_computer_that_has_the_word(field, file, change_computer):
    for computer in ("theirs", "mine"):
        change_computer(computer)
        run("review", field, "0.jpg", "--accept", "Anna Smith", "--accept", "hideout")
    run("words", field, "--rename", "Anna Smith", "person", "--remove", "hideout")
    run("save-work", field, "-o", file)
    change_computer("theirs")
    run("load-work", field, file)
    assert shown(field)["0.jpg"] == ["cow", "grass", "person"]


def test_only_outlines_that_lie_near_each_other_are_compared(field, file, tmp_path, monkeypatch):
    def outlined(folder, column):
        cell = np.ones((2, 2), bool)
        areas = [Area.of(cell, (240, 240), (4 * row, column)) for row in range(50)]
        library = open_library(Stores(), folder)
        library.change_outlines({"0.jpg": [Outline("cow", area) for area in areas]})
        return library

    ours = outlined(shutil.copytree(field, tmp_path / "ours"), 0)
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "theirs"))
    save_work(outlined(field, 1), file)
    compared, are_rivals = [], merging._are_rivals
    monkeypatch.setattr(
        merging, "_are_rivals", lambda *two: compared.append(two) or are_rivals(*two)
    )
    assert len(load_work(ours, file).conflicts) == len(compared) == 50


def test_a_merge_with_a_hidden_word_gives_the_same_words_and_is_passed_on(
    field, file, change_computer
):
    run("review", field, "0.jpg", "--reject", "lawn")
    run("review", field, "1.jpg", "--accept", "lawn", "--accept", "Ana")
    run("words", field, "--rename", "lawn", "grass", "--rename", "Ana", "Anna Smith")
    run("words", field, "--remove", "Anna Smith")
    before = shown(field)
    for computer in ("second", "third"):
        assert "changes to 3 words" in run("save-work", field, "-o", file).out
        assert "lawn" not in text_of(file) and "anna" not in text_of(file)
        change_computer(computer)
        run("load-work", field, file)
        assert shown(field) == before


def test_a_subfolders_file_names_nobody_from_the_others(field, file):
    birds = photos(field / "birds", first=10)
    run("review", field, "0.jpg", "--accept", "ana")
    run("words", field, "--rename", "ana", "Anna Smith", "--never-suggest", "Anna Smith")
    open_library(Stores(), field).remember(word_keys=("Anna Smith",))
    assert run("save-work", birds, "-o", file).code == 0
    assert "anna" not in text_of(file)


def test_a_copy_does_not_stand_in_for_a_photo_that_is_out_of_reach(field, file, tmp_path):
    shutil.copy(field / "0.jpg", field / "best.jpg")
    run("review", field, "0.jpg", "1.jpg", "--accept", "calf")
    run("save-work", field, "-o", file)
    (field / "1.jpg").rename(field / "renamed.jpg")
    assert run("save-work", field, "-o", file).code == 0
    (field / "0.jpg").rename(tmp_path / "away.jpg")
    assert "0.jpg, not found here" in run("save-work", field, "-o", file).err


def test_a_restored_catalog_does_not_replace_a_file_with_later_work(field, file):
    run("review", field, "0.jpg", "--accept", "calf")
    (copy,) = copies(Places.of_user())
    earlier = copy.read_bytes()
    run("review", field, "1.jpg", "--accept", "calf")
    run("save-work", field, "-o", file)
    gc.collect()
    copy.write_bytes(earlier)
    with (Places.of_user().data / "catalog.sqlite").open("r+b") as stream:
        with closing(sqlite3.connect(stream.name)) as db:
            (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'decisions'")
        stream.seek((page[0] - 1) * 4096)
        stream.write(bytes(4096))
    assert "may be missing" in run("catalog", "--restore").out
    assert "the work on 1 photo" in run("save-work", field, "-o", file).err


def test_a_folder_is_known_by_its_other_photos_too(field, file, change_computer):
    run("review", field, "0.jpg", "--accept", "calf")
    run("words", field, "--rename", "cow", "cattle")
    run("save-work", field, "-o", file)
    (field / "0.jpg").unlink()
    change_computer("theirs")
    assert "1 photo missing" in run("load-work", field, file).out


def test_a_file_that_was_only_partly_loaded_is_not_replaced(field, file, tmp_path, change_computer):
    run("review", field, "0.jpg", "1.jpg", "--accept", "calf")
    run("save-work", field, "-o", file)
    change_computer("mine")
    (field / "1.jpg").rename(tmp_path / "1.jpg")
    run("load-work", field, file)
    (tmp_path / "1.jpg").rename(field / "1.jpg")
    run("review", field, "1.jpg", "--reject", "calf")
    assert "1 conflict" in run("save-work", field, "-o", file).err
