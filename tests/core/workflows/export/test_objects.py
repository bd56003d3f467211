import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import ExifTags, Image
from PIL.ImageOps import exif_transpose

from patchword_core.library import open_library
from patchword_core.limits import MAX_OBJECTS
from patchword_core.object_quality import ObjectQuality, ObjectScores, WordObjects
from patchword_core.outlines.geometry.outline import is_finished
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.progress import Progress
from patchword_core.region_quality import RegionQuality
from patchword_core.store.stores import Stores
from support.cli import run
from support.exporting import export, outline, yolo_classes
from support.painted import BLUE, GREEN, RED, ObjectModel, annotate, paint

BOXES = [[10, 10, 60.5, 50], [20, 20, 20, 20], [50, 30, 40, 40]]


@pytest.fixture
def folder(tmp_path):
    paint(tmp_path / "photos/b.png", BLUE)
    return paint(tmp_path / "photos/a.png", GREEN, RED).parent


def write_coco(folder, *annotations, size=(120, 80), names=("a.png", "b.png")):
    document = {
        "images": [
            {"id": number, "file_name": name, "width": size[0], "height": size[1]}
            for number, name in enumerate(names)
        ],
        "categories": [{"id": 1, "name": "cart", "supercategory": "vehicle"}],
        "annotations": [{"image_id": 0, "category_id": 1, **each} for each in annotations],
    }
    (folder / "instances.json").write_text(json.dumps(document))


def square(left, top, side):
    return [left, top, left + side, top, left + side, top + side, left, top + side]


def annotations(folder, *options):
    return json.loads(export(folder, "coco", *options).read_text())["annotations"]


def view_of(folder, file="a.png"):
    library = open_library(Stores(), folder)
    assert not follow_outline_files(library, Progress()).problems
    return library.photo(file)


@pytest.mark.parametrize("format", ["coco", "yolo", "yolo-boxes", "labelme"])
def test_overlapping_boxes_stay_boxes(folder, format, tmp_path, monkeypatch):
    write_coco(folder, *({"bbox": box} for box in BOXES))
    (tmp_path / "out").mkdir()
    export(folder, format, "--images", to="out/x.json" if format == "coco" else "out")
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "elsewhere"))
    file = {"coco": "images/a.png", "labelme": "a.png"}.get(format, "images/train/a.png")
    view = view_of(tmp_path / "out", file)
    assert sorted(list(one.box) for one in view.objects) == BOXES
    assert all(one.is_box for one in view.objects) and view.finished == (format != "labelme")


def test_a_mask_within_another_leaves_it_whole_and_a_bare_polygon_is_read(folder):
    write_coco(folder, {"segmentation": [square(10, 10, 40)]}, {"segmentation": square(20, 20, 9)})
    assert [(each["area"], each["source"]) for each in annotations(folder)] == [
        (1600, "caption"),
        (81, "caption"),
    ]
    (category,) = json.loads(export(folder, "coco").read_text())["categories"]
    assert category["supercategory"] == "vehicle"


def test_a_crowd_is_never_one_object(folder):
    write_coco(folder, {"bbox": BOXES[0], "iscrowd": 1}, {"bbox": BOXES[1]})
    assert [each["iscrowd"] for each in annotations(folder)] == [0, 1]
    assert yolo_classes(export(folder, "yolo")) == {"a.txt": ["cart"], "b.txt": []}
    assert export(folder, "objects").read_text().splitlines()[1:] == [
        "a.png,,,cart,1,partial",
        "b.png,,,cart,0,accepted",
    ]


def test_a_label_file_finishes_its_photos_for_its_own_words_only(folder):
    write_coco(folder, {"bbox": BOXES[0]})
    paint(folder / "c.png", RED)
    (folder / "c.txt").write_text("sky")
    listed, unlisted = view_of(folder, "b.png"), view_of(folder, "c.png")
    assert is_finished(listed.drawn, "cart") and not is_finished(listed.drawn, "sky")
    assert not (listed.finished or unlisted.drawn)
    assert yolo_classes(export(folder, "yolo-boxes")) == {"a.txt": ["cart"], "b.txt": []}


@pytest.mark.parametrize("format", ["coco", "yolo", "yolo-boxes"])
def test_an_unfinished_photo_reads_back_unfinished(folder, format, tmp_path, monkeypatch):
    outline(folder, "a.png", "owl")
    (tmp_path / "out").mkdir()
    export(folder, format, "--images", to="out/x.json" if format == "coco" else "out")
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "elsewhere"))
    view = view_of(tmp_path / "out", "images/a.png" if format == "coco" else "images/train/a.png")
    assert len(view.objects) == 1 and not is_finished(view.drawn, "owl")


def test_a_models_objects_go_out_one_by_one_and_stay_guesses(folder, tmp_path, monkeypatch):
    (folder / "b.png").unlink()
    annotate(folder, ObjectModel(("fox", 0.75, (0, 0, 16, 20)), ("fox", 0.5, (12, 0, 18, 20))))
    *foxes, grass = annotations(folder)
    assert [(each["bbox"], each["score"], each["source"]) for each in foxes] == [
        ([0, 0, 16, 20], 0.75, "model"),
        ([12, 0, 18, 20], 0.5, "model"),
    ]
    assert grass["area"] > 8000
    out = export(folder, "yolo-boxes")
    assert yolo_classes(out) == {"a.txt": ["fox", "fox"]}
    export(folder, "objects", "--accepted-only", code=1)
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "elsewhere"))
    assert not view_of(out, "images/train/a.png").drawn


def test_the_table_of_objects_has_times_and_sites_and_no_byte_order_mark(tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:03:01 21:07:02"
    (folder := tmp_path / "photos/north/card 1").mkdir(parents=True)
    Image.new("RGB", (120, 80), RED).save(folder / "a.jpg", exif=exif)
    annotate(tmp_path / "photos", ObjectModel(("fox", 0.75, (0, 0, 16, 20))))
    assert export(tmp_path / "photos", "objects").read_bytes().splitlines() == [
        b"file,time,site,word,count,state",
        b"north/card 1/a.jpg,2024-03-01T21:07:02,north,fox,1,suggested",
    ]
    assert "2024-03-01T21:07:02" in export(tmp_path / "photos", "csv").read_text()


def test_counts_say_their_error_and_have_zeros_for_what_the_model_did_not_find(folder):
    model, scores = ObjectModel(("fox", 0.75, (0, 0, 16, 20))), ObjectScores(1, 1, 1, 1, 0.12)
    words = tuple(WordObjects(word, 9, 3, 3, scores) for word in ("fox", "boat"))
    quality = RegionQuality(objects=ObjectQuality(3, 3, scores, words))
    model.lexicon = replace(model.lexicon, regions=quality)
    annotate(folder, model)
    out = folder.with_name("counts.csv")
    assert "off by 12%" in run("export", folder, "--format", "objects", "-o", out).err
    assert "a.png,,,boat,0,suggested" in out.read_text()


@pytest.mark.parametrize(
    "table",
    [
        "image_path,xmin,ymin,xmax,ymax,label\na.png,12,20,36,40,Tree\nb.png,0,0,0,0,Tree\n",
        "filename;width;height;class;xmin;ymin;xmax;ymax\na.png;60;40;Tree;6;10;18;20\nb.png\n",
        "ImageID,LabelName,XMin,XMax,YMin,YMax\na,Tree,0.1,0.3,0.25,0.5\nb,,,,,\n",
    ],
)
def test_a_table_gives_boxes(folder, table):
    (folder / "boxes.csv").write_text(table)
    assert [(one.word, one.box) for one in view_of(folder).objects] == [("Tree", (12, 20, 24, 20))]
    assert view_of(folder, "b.png").finished and not view_of(folder, "b.png").words


def test_a_yolo_box_keeps_its_size(folder):
    (folder / "classes.txt").write_text("otter\n")
    (folder / "a.txt").write_text("0 0.166667 0.250000 0.166667 0.250000\n")
    assert view_of(folder).objects[0].area.box == (10, 10, 20, 20)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("format", ["coralnet", "coco"])
def test_shapes_in_stored_pixels_turn_with_the_photo(tmp_path, format, orientation):
    exif, stored = Image.Exif(), Image.new("L", (120, 80))
    exif[ExifTags.Base.Orientation] = orientation
    stored.paste(255, (8, 16, 24, 32))
    (folder := tmp_path / "photos").mkdir()
    stored.save(folder / "a.jpg", exif=exif)
    upright = np.asarray(exif_transpose(Image.open(folder / "a.jpg")))
    if format == "coralnet":
        (folder / "points.csv").write_text("Name,Row,Column,Label code\na.jpg,24,16,Porit\n")
    elif orientation > 4:
        write_coco(folder, {"bbox": [10, 18, 12, 12]}, names=["a.jpg"])
    else:
        # With the same size either way, a file is taken to show the photo upright.
        top, left = np.argwhere(upright > 200)[0].tolist()
        write_coco(folder, {"bbox": [left + 2, top + 2, 12, 12]}, names=["a.jpg"])
    assert upright[view_of(folder, "a.jpg").drawn[0].area.mask()].min() > 200


def test_too_many_objects_are_refused(folder):
    write_coco(folder, *[{"bbox": BOXES[0]}] * (MAX_OBJECTS + 1))
    assert "over the limit of 10,000" in run("scan", folder).err


@pytest.mark.parametrize("format", ["yolo", "coco", "masks"])
def test_a_new_class_takes_out_other_folders_photos_that_lack_its_region(folder, format):
    second = folder.with_name("second")
    paint(second / "c.png", RED)
    for file in ("a.png", "b.png"):
        outline(folder, file, "fox")
    open_library(Stores(), folder).decide(["b.png"], accept=["owl"])
    outline(second, "c.png", "owl")
    export(folder, format)
    out = export(second, format)
    if format == "coco":
        names = [each["file_name"] for each in json.loads(out.read_text())["images"]]
    else:
        names = [path.name for path in out.rglob("?.*")]
    assert {name[0] for name in names} == {"a", "c"}


def test_a_count_that_the_user_gave_needs_no_outline(tmp_path):
    paint(tmp_path / "photos/a.jpg", GREEN)
    assert run("review", tmp_path / "photos", "a.jpg", "--accept", "deer", "--count", 7).code == 0
    rows = export(tmp_path / "photos", "objects").read_text("utf-8").splitlines()
    assert rows[1:] == ["a.jpg,,,deer,7,accepted"]
