"""A model's guess does not pass for the user's label, going out or coming back."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.examples import examples_in
from support.exporting import export, outline, yolo_classes
from support.painted import BLACK, BLUE, GREEN, RED, annotate, paint


@pytest.fixture
def folder(tmp_path):
    """Two foxes that the model found and the user tagged. Beside one, the user outlined an owl."""
    folder = tmp_path / "photos"
    paint(folder / "a.png", GREEN, RED)
    paint(folder / "b.png", GREEN, RED, box=(0, 30, 30, 60))
    annotate(folder).decide(["a.png", "b.png"], accept=["fox"])
    outline(folder, "a.png", "owl")
    return folder


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """A function that goes to another computer, and returns a folder's copy there."""

    def go(folder):
        monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "another home"))
        copy = shutil.copytree(folder, tmp_path / "elsewhere")
        for path in copy.rglob("*.*"):
            if path.suffix == ".json":
                path.write_text(json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True))
            if path.suffix != ".png":
                path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        return copy

    return go


def labels_in(folder):
    """Each photo's words and the words of its shapes."""
    scan, found = scan_folder(Stores(), folder), {}
    for photo in scan.photos:
        sources = scan.shapes.get(photo.file, ())
        shapes = [each.word for s in sources for each in s.outlines(photo.width, photo.height)]
        found[photo.file.rpartition("/")[2]] = sorted(photo.words), sorted(shapes)
    return found


def data_set(folder, format):
    out = folder.parent / "set"
    export(folder, format, "--images", to="set/x.json" if format == "coco" else "set")
    return out


def test_a_tag_accepts_no_shape(folder):
    out = export(folder, "yolo", "--accepted-only")
    assert yolo_classes(out) == {"a.txt": ["owl"]}
    coco = json.loads(export(folder, "coco", "--accepted-only").read_text())
    assert [each["area"] for each in coco["annotations"]] == [400]
    masks = export(folder, "masks", "--accepted-only")
    assert np.count_nonzero(Image.open(masks / "a.png.png")) == 400
    assert not (masks / "b.png.png").exists()
    labelme = json.loads((export(folder, "labelme", "--accepted-only") / "a.json").read_text())
    assert [shape["label"] for shape in labelme["shapes"]] == ["owl"]
    first, _ = export(folder, "jsonl", "--accepted-only").read_text().splitlines()
    assert {each["word"] for each in json.loads(first)["segments"]} == {"owl", None}
    assert "b.png,fox,1.0000,accepted,,\n" in export(folder, "csv", "--accepted-only").read_text()


@pytest.mark.parametrize("format", ["yolo", "coco", "masks"])
@pytest.mark.parametrize("background", [BLACK, GREEN], ids=["no region", "other regions"])
def test_a_photo_whose_word_has_no_region_teaches_nothing(folder, format, background):
    paint(folder / "missed.png", background)
    (folder / "missed.txt").write_text("fox")
    paint(folder / "night.png", BLUE)
    (folder / "night.txt").write_text("night")
    annotate(folder)
    result = run("export", folder, "--format", format, "-o", folder.parent / "out")
    assert "Exported 3 photos" in result.out and "1 photo with a word that has no" in result.err


@pytest.mark.parametrize("format", ["yolo", "coco", "labelme"])
def test_on_another_computer_only_the_users_labels_come_back(folder, elsewhere, format):
    copy = elsewhere(data_set(folder, format))
    assert labels_in(copy) == {"a.png": (["fox", "owl"], ["owl"]), "b.png": (["fox"], [])}


def test_text_files_keep_their_guesses_apart_from_what_is_added(folder, elsewhere):
    export(folder, "txt", to=folder.name)
    copy = elsewhere(folder)
    with (copy / "b.txt").open("a") as stream:
        stream.write("hare\n")
    assert labels_in(copy) == {"a.png": (["fox", "owl"], []), "b.png": (["fox", "hare"], [])}


@pytest.mark.parametrize("format", ["yolo", "coco", "labelme"])
def test_the_words_beside_a_guess_rule_no_word_out(folder, elsewhere, format):
    examples = examples_in(elsewhere(data_set(folder, format))).values()
    assert [example.complete for example in examples] == [False, False]


def test_a_yolo_line_that_is_changed_is_the_users(folder, elsewhere):
    copy = elsewhere(data_set(folder, "yolo"))
    fox, grass = (path := copy / "labels/train/b.txt").read_text().splitlines()
    path.write_text(f"{fox}\n{grass} 0.5 0.5\n")
    assert labels_in(copy)["b.png"] == (["fox", "grass"], ["grass"])


def test_a_coco_annotation_or_labelme_shape_that_is_changed_is_the_users(folder, elsewhere):
    export(folder, "labelme", "--images", to="set/labelme")
    export(folder, "coco", "--images", to="set/coco/x.json")
    copy = elsewhere(folder.parent / "set")
    coco = json.loads((path := copy / "coco/x.json").read_text())
    coco["annotations"][-1]["category_id"] = 3
    path.write_text(json.dumps(coco))
    assert labels_in(copy / "coco")["b.png"] == (["fox", "owl"], ["owl"])
    labelme = json.loads((path := copy / "labelme/b.json").read_text())
    labelme["shapes"][-1]["points"][0][0] += 2
    path.write_text(json.dumps(labelme))
    assert labels_in(copy / "labelme")["b.png"] == (["fox"], ["fox"])


def test_a_pretty_printed_coco_file_gives_the_folder_no_outlines(folder):
    path = export(folder, "coco")
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2))
    assert run("read-outlines", folder, path).code == 0
    assert [[o.word for o in v.drawn] for v in open_library(Stores(), folder).views()] == [
        ["owl"],
        [],
    ]


def test_masks_give_only_the_pieces_that_a_person_made(folder, elsewhere):
    masks = export(folder, "masks")
    copy = elsewhere(folder)
    values = np.array(Image.open(masks / "b.png.png"))
    values[30, 0] = 0
    Image.fromarray(values).save(masks / "b.png.png")
    assert run("read-outlines", copy, masks).code == 0
    found = [[o.word for o in view.drawn] for view in open_library(Stores(), copy).views()]
    assert found == [["owl"], ["fox"]]


def test_a_guess_that_nothing_is_there_is_no_empty_photo(folder, elsewhere):
    paint(folder / "dark.png", BLACK)
    paint(folder / "empty.png", BLACK, size=(50, 40))
    annotate(folder).mark_empty(["empty.png"])
    copy = elsewhere(data_set(folder, "yolo"))
    assert scan_folder(Stores(), copy).empty == ["images/train/empty.png"]


def test_what_has_been_accepted_since_is_no_guess_in_the_next_export(folder):
    out = export(folder, "txt")
    open_library(Stores(), folder).decide(["a.png", "b.png"], accept=["grass"])
    assert sorted(path.name for path in export(folder, "txt").iterdir()) == ["a.txt", "b.txt"]
    assert "grass" in (out / "a.txt").read_text()


def test_a_damaged_record_lets_no_guess_through(folder, elsewhere):
    copy = elsewhere(data_set(folder, "yolo"))
    (copy / "patchword.guesses").write_text("[")
    scan = scan_folder(Stores(), copy)
    assert not scan.captioned and "cannot be told" in scan.problems[0].reason


def test_a_yolo_line_that_a_tool_has_only_rounded_is_still_a_guess(folder, elsewhere):
    copy = elsewhere(data_set(folder, "yolo"))
    lines = map(str.split, (path := copy / "labels/train/b.txt").read_text().splitlines())
    rounded = ([number, *(f"{float(one):.5f}" for one in rest)] for number, *rest in lines)
    path.write_text("\n".join(map(" ".join, rounded)))
    assert labels_in(copy)["b.png"] == (["fox"], [])


def test_a_mask_under_its_shorter_name_is_still_a_guess(folder, elsewhere):
    masks = export(folder, "masks")
    (masks / "b.png.png").rename(masks / "b.png")
    assert run("read-outlines", copy := elsewhere(folder), masks).code == 0
    assert not open_library(Stores(), copy).photo("b.png").drawn
