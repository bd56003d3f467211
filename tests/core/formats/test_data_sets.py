"""YOLO, CVAT, Label Studio and VOC, beyond what all readers share."""

import json

import numpy as np
import pytest

from patchword_core.errors import UnreadableFile
from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.intake import scan, words, write
from support.label_files import EXPORTS, lay_out, studio_task, table

BOX = "0 0.5 0.5 0.5 0.5\n"


def drawn(folder, photo="a.jpg", size=(12, 8)):
    """Each outline's word, kind, (top, left, rows, columns) and number of pixels."""
    outlines = [one for source in scan(folder).shapes[photo] for one in source.outlines(*size)]
    return [(one.word, one.kind, one.area.box, int(one.area.mask().sum())) for one in outlines]


@pytest.mark.parametrize(
    ("photo", "labels", "classes", "text", "word"),
    [
        ("images/val/a.jpg", "labels/val/a.txt", "data.yaml", "names: [no, yes]", "no"),
        ("val/Images/a.rf.1.JPG", "val/Labels/a.rf.1.TXT", "farm.yml", "names:\n- 007", "007"),
        ("obj_train_data/a.jpg", "obj_train_data/a.txt", "obj.names", "\n goat \nhen", "goat"),
        ("photos/a.jpg", "boxes/a.txt", "boxes/classes.txt", "0 goat\n1 hen", "goat"),
        ("a.jpg", "labels/0a1b2c3d-a.txt", "classes.txt", "4 wheeler\n2 wheeler", "4 wheeler"),
    ],
)
def test_yolo_layouts(tmp_path, photo, labels, classes, text, word):
    lay_out(tmp_path, {labels: BOX, classes: text, "train.txt": f"data/{photo}\n"}, photo)
    assert words(tmp_path) == {photo: [word]}
    assert scan(tmp_path).notes == ()


def test_yolo_splits_keep_their_own_labels_and_find_the_classes_above(tmp_path):
    files = {"train/labels/a.txt": BOX, "val/labels/a.txt": "1" + BOX[1:]}
    files["data.yaml"] = "names: [goat, hen]"
    lay_out(tmp_path, files, "train/images/a.jpg", "val/images/a.jpg", "test/images/a.jpg")
    assert words(tmp_path) == {"train/images/a.jpg": ["goat"], "val/images/a.jpg": ["hen"]}
    assert words(tmp_path / "val") == {"images/a.jpg": ["hen"]}
    assert str(tmp_path / "data.yaml") in scan(tmp_path / "val").notes[0]
    for name in ("hen", "rooster"):
        write(tmp_path / "data.yaml", f"names: [goat, {name}]")
        assert open_library(Stores(), tmp_path / "val").vocabulary() == [name]


def test_yolo_labels_that_lost_their_photo_do_not_go_to_another_split(tmp_path):
    lay_out(tmp_path, {"train/labels/a.txt": BOX, "classes.txt": "goat"}, "val/images/a.jpg")
    assert words(tmp_path) == {}
    assert "missing from the folder: train/images/a" in scan(tmp_path).problems[0].reason


@pytest.mark.parametrize("labels", ["labels", "images"])
def test_an_empty_yolo_file_is_an_empty_photo_and_a_missing_one_unknown(tmp_path, labels):
    files = {f"{labels}/a.txt": "\n", f"{labels}/b.txt": BOX, "classes.txt": "goat"}
    found = scan(lay_out(tmp_path, files, "images/a.jpg", "images/b.jpg", "images/c.jpg"))
    assert (found.empty, found.blank_advice) == (["images/a.jpg"], ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_captions_of_any_script_in_a_labels_folder_are_not_yolo(tmp_path, encoding):
    files = {"labels/a.txt": "", "labels/b.txt": "коза"}
    found = scan(lay_out(tmp_path, files, "a.jpg", "b.jpg", encoding=encoding))
    assert not found.problems and "YOLO" not in " ".join(found.notes)
    assert words(tmp_path, file="labels", language="ru") == {"b.jpg": ["коза"]}


def test_an_empty_caption_is_not_an_empty_photo(tmp_path):
    files = {"a.txt": "", "b.txt": "goat", "classes.txt": "goat"}
    found = scan(lay_out(tmp_path, files, "a.jpg", "b.jpg"))
    assert (found.blank, found.empty) == (["a.jpg"], [])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "nothing names the classes"),
        ({"data.yaml": "names: [goat"}, "data.yaml cannot be read. Line 1 is not valid YAML"),
        ({"data.yaml": "names: !!python/object/apply:int [[1]]"}, "there must be a list"),
        ({"data.yaml": "names: " + "[" * 600}, "not valid YAML"),
        ({"p.yaml": "names: [a]", "q.yaml": "names: [b]"}, "p.yaml and q.yaml name different"),
        ({"classes.txt": "goat", "a.txt": "3" + BOX[1:]}, "class 3, which classes.txt does not"),
        ({"classes.txt": "goat", "a.txt": "Boxes\n" + BOX}, "Line 1 is not a YOLO class"),
    ],
)
def test_yolo_faults_are_named_and_give_no_words(tmp_path, files, cause):
    found = scan(lay_out(tmp_path, {"a.txt": BOX} | files, "a.jpg"))
    assert not found.captioned
    assert cause in found.unread[0]


def test_yolo_boxes_polygons_and_poses(tmp_path):
    lay_out(tmp_path, EXPORTS["YOLO"])
    assert drawn(tmp_path, "pen/a 1.jpg") == [
        ("hay bale", "drawn", (0, 6, 7, 6), 24),
        ("goat", "box", (2, 0, 4, 6), 24),
    ]
    write(tmp_path / "data.yaml", "names: [goat, hen]\nkpt_shape: [2, 2]")
    write(tmp_path / "labels/b.txt", "1 0.5 0.5 0.5 0.5 0.1 0.1 0.2 0.9")
    assert drawn(tmp_path, "pen/b.jpg") == [("hen", "box", (2, 3, 4, 6), 24)]
    write(tmp_path / "labels/b.txt", "1 6 4 6 4")
    with pytest.raises(UnreadableFile, match="has pixels"):
        drawn(tmp_path, "pen/b.jpg")


def test_cvat_shapes_from_bottom_to_top(tmp_path):
    shapes = (
        '<mask label="m" rle="1, 2, 1, 2" left="4" top="1" width="3" height="2" z_order="9"/>'
        '<box label="b" xtl="2" ytl="3" xbr="10" ybr="5" rotation="90"/>'
        '<ellipse label="e" cx="6" cy="4" rx="4" ry="2"/>'
        '<polygon label="p" points="0,0;4,0;4,2;0,2"/>'
        '<points label="t" points="1.5,1.5;5.5,5.5"/><polyline label="l" points="0,0;5,5"/>'
    )
    text = f'<annotations><image name="a.jpg" width="12" height="8">{shapes}</image></annotations>'
    lay_out(tmp_path, {"annotations.xml": text}, "a.jpg")
    assert words(tmp_path) == {"a.jpg": list("mbeptl")}
    assert drawn(tmp_path) == [
        ("b", "box", (0, 5, 8, 2), 16),
        ("e", "drawn", (2, 2, 4, 8), 28),
        ("p", "drawn", (0, 0, 2, 4), 8),
        ("t", "box", (1, 1, 1, 1), 1),
        ("t", "box", (5, 5, 1, 1), 1),
        ("l", "drawn", (0, 0, 6, 6), 16),
        ("m", "drawn", (1, 5, 2, 2), 4),
    ]


def test_cvat_subsets_and_tracks(tmp_path):
    text = (
        '<annotations><image name="a.jpg" subset="Train"><tag label="goat"/></image>'
        '<image name="a.jpg" subset="Test"><tag label="hen"/></image>'
        '<track label="cart"><box frame="1" outside="0"/><box frame="2" outside="1"/></track>'
        "</annotations>"
    )
    names = ["Train/a.jpg", "Test/a.jpg", "frame_000001.PNG", "frame_000002.PNG"]
    names = [f"images/{name}" for name in names]
    lay_out(tmp_path, {"annotations.xml": text}, *names)
    assert words(tmp_path) == dict(zip(names, (["goat"], ["hen"], ["cart"]), strict=False))


def test_cvat_entities_are_refused(tmp_path):
    text = '<!DOCTYPE a [<!ENTITY e "goat">]><annotations><image name="&e;"/></annotations>'
    assert "entities" in scan(lay_out(tmp_path, {"a.xml": text}, "a.jpg")).problems[0].reason


def brush_strokes(mask):
    """Label Studio's packing: one run that spells its values out, and then a run for each pixel."""
    values = np.repeat(mask.ravel() * 255, 4)
    bits = f"{len(values):032b}{7:05b}" + "".join(f"{size - 1:04b}" for size in (3, 4, 8, 16))
    bits += f"000{5:03b}" + "".join(f"{value:08b}" for value in values[:6])
    bits += f"100{1:03b}{values[6]:08b}" + "".join(f"100{3:03b}{v:08b}" for v in values[8::4])
    bits += "0" * (-len(bits) % 8)
    return [int(bits[start : start + 8], 2) for start in range(0, len(bits), 8)]


def test_label_studio_regions(tmp_path):
    mask = np.zeros((8, 12), int)
    mask[:2, 1:4] = 1
    box = {"x": 50, "y": 0, "width": 50, "height": 25, "rotation": 90}
    task = studio_task(
        "/data/local-files/?d=farm%2Fa.jpg",
        {"id": "r", "value": box},
        {"id": "r", "value": box | {"labels": ["r"]}},
        {"id": "r", "value": box | {"choices": ["occluded"], "text": ["No entry"]}},
        {"value": {"points": [[0, 0], [50, 0], [50, 50], [0, 50]], "polygonlabels": ["p"]}},
        {"value": {"x": 50, "y": 50, "radiusX": 25, "radiusY": 25, "ellipselabels": ["e"]}},
        {"value": {"rle": brush_strokes(mask), "brushlabels": ["b"]}},
        {"value": {"taxonomy": [["Birds", "Hen"]]}},
        {"type": "relation", "labels": ["next to"]},
    )
    lay_out(tmp_path, {"project.json": json.dumps([task])}, "a.jpg")
    assert words(tmp_path) == {"a.jpg": ["r", "p", "e", "b", "Birds|Hen"]}
    assert drawn(tmp_path) == [
        ("r", "box", (0, 4, 6, 2), 12),
        ("p", "drawn", (0, 0, 4, 6), 24),
        ("e", "drawn", (2, 3, 4, 6), 20),
        ("b", "drawn", (0, 1, 2, 3), 6),
    ]


def test_label_studio_takes_only_what_people_submitted(tmp_path):
    goat = {"value": {"choices": ["goat"]}}
    tasks = [
        studio_task("a.jpg", goat, was_cancelled=True),
        {"data": {"image": "b.jpg"}, "annotations": [], "predictions": [{"result": [goat]}]},
        studio_task("c.jpg", goat),
        studio_task("d.jpg", {"value": {"text": ["Two goats graze."]}}),
    ]
    tasks[2]["annotations"].append(
        {"ground_truth": True, "result": [{"value": {"choices": ["hen"]}}]}
    )
    lay_out(tmp_path, {"p.json": json.dumps(tasks)}, "a.jpg", "b.jpg", "c.jpg", "d.jpg")
    assert words(tmp_path) == {"c.jpg": ["hen"], "d.jpg": ["goat", "graze"]}
    assert scan(tmp_path).notes == ("p.json: Left out 1 task with only predictions.",)


@pytest.mark.parametrize("notation", [json.dumps, repr, None])
def test_label_studios_flattened_regions(tmp_path, notation):
    boxes = [{"x": 0, "y": 0, "width": 50, "height": 50, "rectanglelabels": ["goat, old"]}]
    record = {"image": "a.jpg", "annotation_id": 1, "annotator": 1, "things": boxes}
    if notation:
        files = {"p.csv": table(record, (record | {"things": notation(boxes)}).values())}
    else:
        files = {"p.json": json.dumps([record])}
    assert drawn(lay_out(tmp_path, files, "a.jpg")) == [("goat, old", "box", (0, 0, 4, 6), 24)]


def test_a_date_before_a_name_is_no_upload_prefix(tmp_path):
    lay_out(tmp_path, {"tags.csv": "file,tags\n20240101-a.jpg,goat\nb.jpg,hen"}, "a.jpg", "b.jpg")
    assert words(tmp_path) == {"b.jpg": ["hen"]}


def test_voc_years_keep_their_own_photos_and_a_clash_names_the_folders(tmp_path):
    voc = "<annotation><object><name>{}</name></object></annotation>".format
    files = {"07/Annotations/a.xml": voc("goat"), "12/Annotations/a.xml": voc("hen")}
    names = "07/JPEGImages/a.jpg", "12/JPEGImages/a.jpg", "07/previews/a.jpg"
    assert words(lay_out(tmp_path, files, *names)) == {names[0]: ["goat"], names[1]: ["hen"]}
    stray = write(tmp_path / "xml/a.xml", voc("cow"))
    reason = scan(tmp_path).problems[0].reason
    assert all(name in reason for name in names) and "Move it into its photo's folder" in reason
    stray.rename(tmp_path / "07/previews/a.xml")
    assert words(tmp_path)[names[2]] == ["cow"]


def test_label_studios_comments_are_words_only_when_asked_for(tmp_path):
    header = ("annotation_id", "annotator", "image", "animal", "comment")
    text = table(header, (1, 1, "a.jpg", "goat", "Check it"), (2, 1, "b.jpg", "", "Too dark"))
    remark = studio_task("c.jpg", {"from_name": "notes", "value": {"text": ["Too dark"]}})
    lay_out(tmp_path, {"p.csv": text, "p.json": json.dumps([remark])}, "a.jpg", "b.jpg", "c.jpg")
    assert words(tmp_path) == {"a.jpg": ["goat"]}
    asked = words(tmp_path, word_columns=("comment", "notes"))
    assert asked["b.jpg"] == asked["c.jpg"] == ["dark"]


@pytest.mark.parametrize(("last", "is_read"), [("0.87", False), ("2.000000", True)])
def test_a_confidence_after_a_polygon_is_told_from_a_poses_flag(tmp_path, last, is_read):
    files = {"classes.txt": "goat", "labels/a.txt": f"0 .1 .1 .5 .1 .5 .5 {last}"}
    assert bool(words(lay_out(tmp_path, files, "images/a.jpg"))) == is_read


def test_a_voc_file_whose_photo_is_gone_does_not_go_to_another_splits(tmp_path):
    text = "<annotation><filename>2.jpg</filename><object><name>fox</name></object></annotation>"
    photos = "train/JPEGImages/1.jpg", "test/JPEGImages/2.jpg"
    found = scan(lay_out(tmp_path, {"train/Annotations/2.xml": text}, *photos))
    assert not found.captioned and "missing from the folder" in found.problems[0].reason
