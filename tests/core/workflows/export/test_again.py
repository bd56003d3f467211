"""A second export to the same place."""

import json
import shutil

import numpy as np
import pytest

from patchword_core.library import open_library
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.store.stores import Stores
from patchword_core.workflows.export import plan_export, run_export
from support.cli import run
from support.examples import captions_in
from support.exporting import outline
from support.folders import snapshot
from support.painted import BLACK, BLUE, GREEN, RED, annotate, paint


@pytest.fixture
def folder(tmp_path):
    paint(tmp_path / "photos/fox.jpg", GREEN, RED)
    paint(tmp_path / "photos/sea/boat.jpg", BLACK, BLUE)
    annotate(tmp_path / "photos")
    return tmp_path / "photos"


def export(folder, format, *options, to="out"):
    result = run("export", folder, "--format", format, "-o", folder.parent / to, *options)
    assert result.code == 0, result.err
    return snapshot(folder.parent / to) if format != "coco" else (folder.parent / to).read_bytes()


def assert_only_aardvark_is_new(again, first):
    assert again.keys() == first.keys()
    assert again["labels.txt"] == first["labels.txt"] + b"aardvark\n"
    assert again["sea/boat.jpg.png"] == first["sea/boat.jpg.png"]


def test_a_new_word_goes_at_the_end_of_the_labels(folder):
    first = export(folder, "masks")
    outline(folder, "fox.jpg", "aardvark")
    assert_only_aardvark_is_new(export(folder, "masks"), first)


def test_numbers_stay_in_a_moved_export_whose_labels_were_saved_by_notepad(folder):
    first = export(folder, "masks")
    labels = (folder.parent / "out").rename(folder.parent / "moved") / "labels.txt"
    labels.write_text(labels.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    outline(folder, "fox.jpg", "aardvark")
    assert_only_aardvark_is_new(export(folder, "masks", "--overwrite", to="moved"), first)


def test_coco_keeps_its_category_ids_and_is_ascii(folder):
    first = json.loads(export(folder, "coco"))["categories"]
    outline(folder, "fox.jpg", "aigle doré")
    second = json.loads(export(folder, "coco").decode("ascii"))["categories"]
    assert second == [*first, {"id": len(first) + 1, "name": "aigle doré", "supercategory": ""}]


def test_accepted_only_leaves_no_earlier_suggestions(folder):
    export(folder, "txt")
    run("review", folder, "fox.jpg", "--accept", "fox")
    assert export(folder, "txt", "--accepted-only") == {"fox.txt": b"fox\n"}


@pytest.mark.parametrize("format", ["masks", "txt", "labelme"])
def test_files_of_renamed_and_deleted_photos_go(folder, format):
    export(folder, format)
    (folder / "fox.jpg").rename(folder / "vixen.jpg")
    (folder / "sea/boat.jpg").unlink()
    names = export(folder, format).keys() - {"labels.txt", "patchword.guesses"}
    assert {name.split(".")[0] for name in names} == {"vixen"}


def test_edited_files_and_those_of_other_exports_stay(folder):
    other = folder.with_name("other")
    paint(other / "otter.jpg", RED)
    annotate(other)
    export(other, "txt")
    export(folder, "masks")
    export(folder, "txt", to="out/inner")
    export(folder, "txt")
    (folder.parent / "out/fox.txt").write_text("mine")
    before = snapshot(folder.parent / "out")
    (folder / "fox.jpg").unlink()
    assert export(folder, "txt") == before


def test_a_selection_removes_only_its_own_leftovers(folder):
    paint(folder / "other.jpg", RED)
    annotate(folder)
    export(folder, "txt")
    run("review", folder, "fox.jpg", "--accept", "fox")
    out, files = folder.parent / "out", ["fox.jpg", "sea/boat.jpg"]
    done = run_export(plan_export(Stores(), folder, "txt", out, files=files, accepted_only=True))
    assert set(snapshot(out)) == {"fox.txt", "other.txt", "patchword.guesses"}
    assert "Removed 1 file" in done.left_out


@pytest.mark.parametrize("format", ["masks", "labelme"])
def test_too_long_a_name_costs_only_its_own_photo(folder, format):
    name = "a" * 251 + ".jpg"
    shutil.copy(folder / "fox.jpg", folder / name)
    library = open_library(Stores(), folder)
    library.change_outlines({name: [Outline("fox", Area.of(np.ones((4, 4), bool)))]})
    for _ in range(2):
        result = run("export", folder, "--format", format, "-o", folder.parent / "out")
        assert (result.code, "Exported 2 photos" in result.out) == (3, True)
        assert name in result.err and "too long" in result.err


def test_an_exports_own_list_stays_when_it_is_given_as_the_labels(folder):
    first = export(folder, "masks")
    assert export(folder, "masks", "--labels", folder.parent / "out/labels.txt") == first


def test_a_data_set_that_is_exported_onto_itself_keeps_its_photos(folder):
    first, out = export(folder, "yolo"), folder.parent / "out"
    annotate(out / "images/train")
    run("review", out / "images/train", "fox.jpg", "--empty")
    again = run("export", out / "images/train", "--format", "yolo", "-o", out, "--accepted-only")
    assert "or replace them" in again.err
    assert snapshot(out) == first


def test_yolo_labels_inside_the_folder_turn_no_suggestion_into_a_caption(folder):
    command = ("export", folder, "--format", "yolo", "-o", folder / "set", "--no-images")
    run("review", folder, "fox.jpg", "--accept", "fox")
    assert run(*command).code == 0
    assert [word.state for word in open_library(Stores(), folder).photo("sea/boat.jpg").words] == [
        "suggested"
    ]
    assert "grass" not in captions_in(folder).get("fox.jpg", ())


@pytest.mark.parametrize(
    ("format", "copy", "label"),
    [
        ("masks", "sea/boat.jpg", "sea/boat.jpg.png"),
        ("yolo", "train/sea__boat.jpg", "labels/train/sea__boat.txt"),
        ("labelme", "sea/boat.jpg", "sea/boat.json"),
    ],
)
def test_the_copy_of_a_photo_that_has_gone_is_set_aside(folder, format, copy, label):
    first = export(folder, format, "--images")
    photo = (folder / "sea/boat.jpg").read_bytes()
    (folder / "sea/boat.jpg").unlink()
    boats = {k: v for k, v in export(folder, format, "--images").items() if "boat" in k}
    assert boats == {f"gone/{copy}": photo, f"gone/{label}": first[label]}


def test_copies_that_are_no_longer_wanted_go_while_their_photos_are_there(folder):
    export(folder, "masks", "--images")
    assert set(export(folder, "masks")) == {
        "labels.txt",
        "patchword.guesses",
        "fox.jpg.png",
        "sea/boat.jpg.png",
    }


@pytest.mark.parametrize("format", ["txt", "coco"])
def test_a_photo_that_is_now_online_only_keeps_its_labels(folder, format):
    first = export(folder, format)
    (folder / "sea/boat.jpg").rename(folder / "sea/.boat.jpg.icloud")
    assert export(folder, format) == first
