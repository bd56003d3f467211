"""What a data set must not lose, give away or get wrong."""

import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import ExifTags, Image

from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.exporting import export, outline, yolo_classes, yolo_names
from support.folders import snapshot
from support.painted import BLACK, BLUE, GREEN, RED, PatchModel, annotate, paint
from support.photo_edits import scene

DATA_SETS = ["yolo", "coco", "masks", "labelme"]


@pytest.fixture
def folder(tmp_path):
    paint(tmp_path / "photos/fox.jpg", GREEN, RED)
    paint(tmp_path / "photos/sea/boat.jpg", BLACK, BLUE)
    annotate(tmp_path / "photos")
    return tmp_path / "photos"


def data_set(folder, format, *options, code=0):
    to = "set/x.json" if format == "coco" else "set"
    export(folder, format, "--images", *options, to=to, code=code)
    return snapshot(folder.parent / "set")


def rename(folder, old, new):
    assert run("words", folder, "--rename", old, new).code == 0


@pytest.mark.parametrize("format", DATA_SETS)
@pytest.mark.parametrize("mishap", ["cut short", "cut short and annotated", "drive out"])
def test_the_files_of_a_photo_that_cannot_be_read_are_left_alone(folder, format, mishap):
    photo, drive = folder / "sea/boat.jpg", folder.parent / "drive"
    (folder / "sea").symlink_to((folder / "sea").rename(drive))
    before = data_set(folder, format)
    if mishap == "drive out":
        drive.rename(folder.parent / "unplugged")
    else:
        photo.write_bytes(photo.read_bytes()[:-150])
    if mishap == "cut short and annotated":
        annotate(folder)
    assert data_set(folder, format, code=3) == before


def test_photos_on_a_drive_that_leaves_an_empty_folder_lose_neither_copy_nor_labels(folder):
    before = data_set(folder, "yolo")
    (folder / "sea/boat.jpg").rename(folder.parent / "boat.jpg")
    after = data_set(folder, "yolo")
    assert all(data in after.values() for name, data in before.items() if "boat" in name)


@pytest.mark.parametrize("format", DATA_SETS)
def test_two_folders_with_the_same_names_both_belong(folder, format):
    other = folder.with_name("second")
    paint(other / "fox.jpg", BLUE, RED)
    annotate(other)
    first, both = data_set(folder, format), data_set(other, format)
    copies = {name: data for name, data in both.items() if name.endswith(".jpg")}
    assert len(set(copies.values())) == 3
    assert all(both[name] == data for name, data in first.items() if "fox" in name)
    for again in (folder, other):
        assert data_set(again, format).keys() == both.keys()
    if format == "coco":
        coco = json.loads((folder.parent / "set/x.json").read_text())
        assert {f"images/{image['file_name']}" for image in coco["images"]} == copies.keys()
        assert len(coco["annotations"]) == 5


@pytest.mark.parametrize("format", DATA_SETS)
def test_a_moved_folder_is_not_a_second_one(folder, format):
    before = data_set(folder, format)
    assert data_set(folder.rename(folder.with_name("moved")), format) == before


def test_both_folders_stay_on_the_lists_of_a_split(folder):
    other, names = folder.with_name("first"), ["fox.jpg", "hare.jpg", "owl.jpg"]
    other.mkdir()
    for seed, name in enumerate(names):
        scene = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
        Image.fromarray(scene).resize((120, 80)).save(other / name)
        outline(other, name, "fox")
    data_set(other, "masks", "--validation", "0.3")
    both = data_set(folder, "masks")
    listed = (both["train.txt"] + both["val.txt"]).decode().split()
    assert both["val.txt"] and sorted(listed) == [*names, "photos/fox.jpg", "sea/boat.jpg"]


def with_metadata(path, orientation=1):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist], exif[ExifTags.Base.Orientation] = "Ada Owner", orientation
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSAreaInformation] = b"The den"
    xmp = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><!-- Bo Person --></x:xmpmeta>'
    Image.open(path).copy().save(path, exif=exif, xmp=xmp)
    annotate(path.parent)


def secrets_in(files):
    everything = b"".join(files.values())
    return sum(text in everything for text in (b"Ada Owner", b"The den", b"Bo Person"))


@pytest.mark.parametrize("format", DATA_SETS)
@pytest.mark.parametrize("orientation", [1, 6])
def test_copies_have_metadata_only_if_asked(folder, format, orientation):
    with_metadata(folder / "fox.jpg", orientation)
    assert secrets_in(data_set(folder, format)) == 0
    (copy,) = (folder.parent / "set").rglob("fox.jpg")
    assert orientation != 1 or np.array_equal(Image.open(copy), Image.open(folder / "fox.jpg"))
    assert secrets_in(data_set(folder, format, "--keep-metadata")) == 3
    assert Image.open(copy).getexif()[ExifTags.Base.Orientation] == 1
    assert secrets_in(data_set(folder, format)) == 0


def test_a_last_copy_leaves_its_metadata_out_of_the_data_set_but_keeps_it(folder):
    with_metadata(photo := folder / "fox.jpg")
    data_set(folder, "yolo", "--keep-metadata")
    whole = photo.read_bytes()
    photo.unlink()
    after = data_set(folder, "yolo")
    assert "gone/train/fox.jpg" in after and secrets_in(after) == 0
    assert [*snapshot(Stores().ledger.path.with_name("gone")).values()] == [whole]


@pytest.mark.parametrize("format", ["yolo", "masks"])
def test_only_the_classes_in_use_are_listed(folder, format):
    run("review", folder, "fox.jpg", "--accept", "Bo Person")
    assert secrets_in(data_set(folder, format)) == 0


def test_a_name_that_an_earlier_release_listed_goes_and_the_numbers_stay(folder):
    (out := folder.parent / "yolo").mkdir()
    (out / "data.yaml").write_text("names: [Bo Person, grass, fox, boat]")
    assert yolo_names(export(folder, "yolo", "--overwrite")) == ["unused 0", "grass", "fox", "boat"]


def test_yolo_has_no_subfolders_to_mislead_its_readers(folder):
    for name in ("x/images/a.png", "x__images/a.png", f"{'é' * 100}/{'b' * 100}.png"):
        paint(folder / name, GREEN, RED)
    annotate(folder)
    out = export(folder, "yolo")
    images = list((out / "images/train").iterdir())
    assert len(images) == 5 and all(path.is_file() for path in images)
    assert {f"{path.stem}.txt" for path in images} == yolo_classes(out).keys()
    for name in ("x/images/a.png", "x__images/a.png"):
        paint(folder.with_name("second") / name, BLUE, RED)
    annotate(folder.with_name("second"))
    assert len(yolo_classes(export(folder.with_name("second"), "yolo"))) == 7


def test_an_earlier_releases_subfolders_go_unless_a_label_was_corrected_there(folder):
    out = export(folder, "yolo", "--no-images")
    label = out / "labels/train/sea/boat.txt"
    label.write_bytes((exported := label.read_bytes()) + b"0 0 0 1 0 1 1\n")
    export(folder, "yolo", code=1)
    label.write_bytes(exported)
    assert set(yolo_classes(export(folder, "yolo"))) == {"fox.txt", "sea__boat.txt"}


def test_a_renamed_word_keeps_its_number(folder):
    assert yolo_names(export(folder, "yolo")) == ["boat", "fox", "grass"]
    export(folder, "coco")
    for old, new in (("fox", "vixn"), ("vixn", "vixen"), ("vixen", "fox")):
        rename(folder, old, new)
        assert yolo_names(export(folder, "yolo")) == ["boat", new, "grass"]
        assert json.loads(export(folder, "coco").read_text())["categories"][1]["name"] == new
    rename(folder, "boat", "grass")
    assert yolo_names(export(folder, "yolo")) == ["unused 0", "fox", "grass"]


@pytest.mark.parametrize("format", DATA_SETS)
def test_the_word_background_comes_back(folder, format, monkeypatch):
    outline(folder, "fox.jpg", "backdrop")
    rename(folder, "backdrop", "background")
    data_set(folder, format)
    out, copy = folder.parent / "set", shutil.copytree(folder, folder.with_name("copy"))
    monkeypatch.setenv("PATCHWORD_HOME", str(folder.parent / "another home"))
    assert run("read-outlines", copy, out / "x.json" if format == "coco" else out).code == 0
    view = open_library(Stores(), copy).photo("fox.jpg")
    assert [each.word for each in (*view.words, *view.drawn)] == ["background"] * 2


@pytest.mark.parametrize("end", ['"x"], [1, 1], [2, 0]]}]}', ""], ids=["malformed", "cut short"])
def test_outlines_that_cannot_be_read_are_a_problem(folder, end):
    (folder / "fox.json").write_text('{"shapes": [{"label": "owl", "points": [[0, ' + end)
    for _ in range(2):
        result = run("export", folder, "--format", "yolo", "-o", folder.parent / "out")
        assert result.code == 3 and "fox.json" in result.err and "Exported 1 photo" in result.out


@pytest.mark.parametrize("format", ["counts", "cover"])
def test_each_row_of_a_table_says_its_level(folder, format):
    rows = csv.DictReader(export(folder, format).read_text("utf-8-sig").splitlines())
    levels = {row.get("name") or row["folder"]: row["level"] for row in rows}
    assert (levels["."], levels["sea"], levels.get("fox.jpg", "photo")) == ("0", "1", "photo")


@pytest.mark.parametrize("format", DATA_SETS)
def test_a_reused_card_does_not_overwrite_the_last_copy_of_its_earlier_photo(folder, format):
    (first,) = (data for name, data in data_set(folder, format).items() if name.endswith("fox.jpg"))
    paint(folder / "fox.jpg", BLUE, BLACK)
    annotate(folder)
    after = data_set(folder, format)
    copies = {name: data for name, data in after.items() if name.endswith("fox.jpg")}
    assert sorted((name.startswith("gone"), data == first) for name, data in copies.items()) == [
        (False, False),
        (True, True),
    ]
    assert data_set(folder, format) == after


def test_a_dead_class_of_an_earlier_release_goes_at_once_and_costs_no_photo(folder):
    paint(folder / "gone.png", BLUE, RED)
    annotate(folder)
    out = export(folder, "yolo")
    (out / "data.yaml").write_text("names: [boat, fox, grass, Bo Person]")
    run("review", folder, "fox.jpg", "--accept", "Bo Person")
    for file in ("gone.png", "sea/boat.jpg"):
        (folder / file).unlink()
    for _ in range(2):
        export(folder, "yolo", "--overwrite")
        # The labels in `gone` still have boats.
        assert yolo_names(out) == ["boat", "fox", "grass", "unused 3"]
        assert yolo_classes(out).keys() == {"fox.txt"}


def test_a_word_that_both_folders_renamed_keeps_its_number(folder):
    paint((other := folder.with_name("second")) / "vixen.jpg", BLUE, RED)
    annotate(other)
    for each in (folder, other):
        export(each, "yolo")
    for each in (folder, other):
        rename(each, "fox", "vixen")
    for each in (folder, other):
        assert yolo_names(export(each, "yolo")) == ["boat", "vixen", "grass"]


def test_a_copy_that_another_coco_file_lists_stays(folder):
    export(folder, "coco", "--images", to="set/all.json")
    export(folder, "coco", "--images", to="set/one.json")
    export(folder, "coco", "--images", "--only", "fox.jpg", to="set/one.json")
    assert (folder.parent / "set/images/sea/boat.jpg").exists()


def test_a_growing_data_set_gets_a_split_and_new_copies_join_their_side(tmp_path):
    def add(seeds, suffix=".jpg"):
        for seed in seeds:
            scene(seed, (120, 80)).save(folder / f"{seed}-{suffix[1]}{suffix}")
            outline(folder, f"{seed}-{suffix[1]}{suffix}", "fox")
        held_out = (export(folder, "yolo") / "labels/val").glob("*.txt")
        return sorted(path.stem for path in held_out)

    (folder := tmp_path / "scenes").mkdir()
    assert add(range(9)) == []
    assert len(first := add(range(9, 12))) == 2
    assert add(range(12), ".png") == sorted([*first, *(name[:-1] + "p" for name in first)])


def test_a_photo_with_only_a_suggested_word_is_not_called_empty(folder):
    class Unsure(PatchModel):
        def predict(self, features):
            return [replace(one, scores=np.full(3, 0.9)) for one in super().predict(features)]

    paint(folder / "night.png", BLACK)
    annotate(folder, Unsure(("fox", "grass", "ship")))
    assert "night.txt" not in yolo_classes(export(folder, "yolo"))


@pytest.mark.parametrize("by_an_earlier_release", [False, True])
def test_a_replaced_photos_copy_is_kept_whichever_export_wrote_it(folder, by_an_earlier_release):
    for name in ("a", "b"):
        export(folder, "coco", "--images", "--keep-metadata", to=f"set/{name}.json")
    if by_an_earlier_release:
        with Stores().ledger.writing() as db:
            db.execute("UPDATE writers SET photo = NULL")
    first = (folder / "fox.jpg").read_bytes()
    paint(folder / "fox.jpg", BLUE, BLACK)
    annotate(folder)
    export(folder, "coco", "--images", "--keep-metadata", to="set/a.json")
    assert (folder.parent / "set/gone/fox.jpg").read_bytes() == first


def test_the_usual_split_leaves_every_class_something_to_train_on(tmp_path):
    (folder := tmp_path / "bursts").mkdir()
    for seed, word in enumerate(["fox", "cow"]):
        for frame in range(6):
            scene(seed, (120, 80)).save(folder / f"{word}{frame}.jpg", quality=90 + frame)
            outline(folder, f"{word}{frame}.jpg", word)
    assert len(list((export(folder, "yolo") / "labels/train").iterdir())) == 12


def test_a_corrected_label_keeps_its_side_when_a_data_set_is_first_split(tmp_path):
    (folder := tmp_path / "scenes").mkdir()
    for seed in range(12):
        scene(seed, (120, 80)).save(folder / f"{seed}.jpg")
        outline(folder, f"{seed}.jpg", "fox")
    for label in (export(folder, "yolo", "--validation", "0") / "labels/train").iterdir():
        label.write_text(label.read_text() + "0 0 0 1 0 1 1\n")
    assert len(list(export(folder, "yolo", "--overwrite").glob("labels/*/*.txt"))) == 12
