"""The catalog's copies, and getting it back after damage."""

import gc
import os
import random
import shutil
from datetime import date

import numpy as np
import pytest

from patchword_core.errors import PatchwordError
from patchword_core.folder.collections import remember_word_choices, word_choices
from patchword_core.library import open_library
from patchword_core.places import Places
from patchword_core.store import backups
from patchword_core.store.catalog import schema
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows.annotate import annotate_folder
from support.cli import run
from support.made_up import paint_stripes


@pytest.fixture
def catalog(folder, model):
    """The closed file of an annotated and reviewed folder, with a copy."""
    list(annotate_folder(Stores(), folder, model))
    library = open_library(Stores(), folder)
    library.rename_segment(library.photo("swim.jpg"), 0, "kelp")
    del library
    run("review", folder, "both.png", "--accept", "dusk", "--reject", "seal")
    gc.collect()
    return Places.of_user().data / "catalog.sqlite"


def export(folder):
    out = folder.parent / "out.jsonl"
    result = run("export", folder, "--format", "jsonl", "-o", out)
    gc.collect(1)
    return result, out.read_bytes() if result.code == 0 else None


def zero(path, start, length=512):
    with path.open("r+b") as stream:
        stream.seek(start)
        stream.write(bytes(length))


def zero_table(path, table):
    stores = Stores()
    with stores.catalog.reading() as db:
        (page,) = db.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = ?", [table]
        ).fetchone()
    stores.close()
    gc.collect()
    zero(path, page * 4096 - 512)


def test_zeroed_bytes_change_nothing_in_silence_and_are_made_good(catalog, folder, model):
    expected, whole = export(folder)[1], catalog.read_bytes()
    used = [n for n in range(0, len(whole), 512) if any(whole[n : n + 512])]
    noticed = 0
    for start in random.Random(0).sample(used, 16):
        gc.collect()
        catalog.write_bytes(whole)
        zero(catalog, start)
        result, exported = export(folder)
        if result.code:
            noticed += 1
            assert "patchword catalog --restore" in result.err, start
            assert run("catalog", "--restore").code == 0, start
            list(annotate_folder(Stores(), folder, model))
            exported = export(folder)[1]
        assert exported == expected, start
    assert noticed > 8


@pytest.mark.parametrize("spoil", [lambda path: os.truncate(path, 0), lambda path: zero(path, 0)])
def test_a_file_that_is_wholly_lost_comes_back_from_its_copy(catalog, folder, spoil):
    spoil(catalog)
    damaged = catalog.read_bytes()
    assert "is damaged" in run("search", folder, "dusk").err
    assert "may be missing" in run("catalog", "--restore").out
    assert run("search", folder, "dusk").out.split() == ["both.png"]
    (kept,) = catalog.parent.glob("damaged/*.sqlite")
    assert kept.read_bytes() == damaged


def test_decisions_since_the_copy_are_saved_and_vectors_stay_right(catalog, folder, model):
    paint_stripes(folder / "new.png", "water")
    list(annotate_folder(Stores(), folder, model))
    open_library(Stores(), folder).decide(["new.png"], accept=["late"])

    def vectors():
        matrix, rows = open_library(Stores(), folder).vectors(model.extractor.vector_key)
        return np.array(matrix[rows])

    before = vectors()
    for table in ("photos", "vectors"):
        zero_table(catalog, table)
        assert "all your decisions" in run("catalog", "--restore").out
        assert run("search", folder, "late").out.split() == ["new.png"]
        list(annotate_folder(Stores(), folder, model))
        assert np.array_equal(vectors(), before)


def test_a_lost_photos_decisions_do_not_fall_to_the_next_one(catalog, folder):
    paint_stripes(folder / "new.png", "water")
    open_library(Stores(), folder).decide(["new.png"], accept=["late"])
    gc.collect()
    # The root of the first table, photos.
    zero(catalog, 4096, 4096)
    assert "may be missing" in run("catalog", "--restore").out
    (folder / "new.png").unlink()
    paint_stripes(folder / "another.png", "seal")
    run("review", folder, "another.png", "--accept", "other")
    words = open_library(Stores(), folder).photo("another.png").words
    assert [each.word for each in words] == ["other"]


def test_a_damaged_copy_is_passed_over(catalog, folder):
    (today,) = backups.copies(Places.of_user())
    shutil.copy(today, today.with_name("catalog-2020-01-01.sqlite"))
    zero(today, 4096)
    os.truncate(catalog, 0)
    run("catalog", "--restore")
    assert run("search", folder, "dusk").out.split() == ["both.png"]


def test_a_few_days_are_kept(catalog, folder):
    (today,) = backups.copies(Places.of_user())
    for day in range(1, 8):
        shutil.copy(today, today.with_name(f"catalog-2020-01-0{day}.sqlite"))
    run("review", folder, "both.png", "--accept", "dawn")
    days = [copy.stem[8:] for copy in backups.copies(Places.of_user())]
    assert days == [str(date.today()), *(f"2020-01-0{day}" for day in (7, 6, 5, 4))]


def test_a_deleted_catalog_is_reported_and_not_replaced_by_a_blank_one(catalog, folder):
    catalog.unlink()
    refused = run("review", folder, "both.png", "--accept", "dawn")
    assert refused.code == 1 and "is missing. Run `patchword catalog --restore`" in refused.err
    assert "is restored" in run("catalog", "--restore").out
    assert run("search", folder, "dusk").out.split() == ["both.png"]


def replace_by_a_blank_one(catalog):
    gc.collect()
    catalog.unlink()
    moved = catalog.with_name("backups").rename(catalog.with_name("moved"))
    Stores().catalog.close()
    moved.rename(catalog.with_name("backups"))


def test_a_blank_catalog_can_be_restored_and_a_new_one_displaces_no_copy(catalog, folder):
    replace_by_a_blank_one(catalog)
    run("catalog", "--restore")
    assert run("search", folder, "dusk").out.split() == ["both.png"]
    replace_by_a_blank_one(catalog)
    run("review", folder, "both.png", "--accept", "dawn")
    (earlier,) = catalog.parent.glob("backups/earlier-*")
    gc.collect()
    assert str(earlier) in run("catalog", "--restore").out


def test_copies_with_future_dates_do_not_push_out_the_latest(catalog, folder):
    (today,) = backups.copies(Places.of_user())
    for day in range(1, 7):
        shutil.copy(today, today.with_name(f"catalog-2999-01-0{day}.sqlite"))
    run("review", folder, "both.png", "--accept", "dawn")
    gc.collect()
    os.truncate(catalog, 0)
    run("catalog", "--restore")
    assert run("search", folder, "dawn").out.split() == ["both.png"]


def test_a_new_catalog_with_as_many_decisions_displaces_no_copy_either(catalog, folder):
    kept = []
    for word in ("dawn", "noon"):
        kept.append(backups.copies(Places.of_user())[0].read_bytes())
        replace_by_a_blank_one(catalog)
        run("review", folder, "both.png", "swim.jpg", "--accept", word)
    assert {path.read_bytes() for path in catalog.parent.glob("backups/earlier-*")} == set(kept)


@pytest.mark.parametrize("reviewed", [False, True])
def test_word_choices_are_copied_without_waiting_for_a_decision(folder, reviewed):
    run("review", folder, "both.png", *["--accept", "dusk"] * reviewed)
    choices = WordChoices(renamed={"dusk": "evening"})
    remember_word_choices(Stores(), folder, choices)
    run("catalog")
    gc.collect()
    assert "nothing was changed" in run("catalog", "--restore").out
    os.truncate(Places.of_user().data / "catalog.sqlite", 0)
    run("catalog", "--restore")
    assert word_choices(Stores(), folder) == choices


def test_a_sound_catalog_and_one_in_use_are_left_alone(catalog, folder):
    assert "nothing was changed" in run("catalog", "--restore").out
    window = open_library(Stores(), folder)
    assert "Close Patchword's other windows" in run("catalog", "--restore").err
    assert window.search("dusk").files == ["both.png"]
    assert list(catalog.parent.glob("damaged/*")) == []


def test_a_large_catalog_is_read_whole_only_once_damage_is_known(catalog, folder, monkeypatch):
    monkeypatch.setattr(schema, "SMALL_CATALOG_BYTES", 0)
    zero_table(catalog, "details")
    assert Stores().catalog.path == catalog
    assert run("catalog").code == 1
    with pytest.raises(PatchwordError, match="is damaged"):
        Stores().catalog.close()
