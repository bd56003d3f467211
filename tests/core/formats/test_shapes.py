import json

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_masks

from patchword_core.errors import UnreadableFile
from patchword_core.folder.captions.scan import scan_folder
from patchword_core.store.stores import Stores

SHAPE = (30, 40)
BLOCK = np.zeros(SHAPE, bool)
BLOCK[5:20, 10:30] = True
CORNERS = [[10, 5], [30, 5], [30, 20], [10, 20]]


def outlines_from(folder, name, content):
    Image.new("RGB", SHAPE[::-1]).save(folder / "a.png")
    text = content if isinstance(content, str) else json.dumps(content)
    (folder / name).write_text(text, "cp1252")
    (source,) = scan_folder(Stores(), folder).shapes["a.png"]
    return source.outlines(*SHAPE[::-1])


def labelme(*shapes, height=30, width=40):
    keys = ("label", "shape_type", "points")
    records = [dict(zip(keys, shape, strict=True)) for shape in shapes]
    return {"shapes": records, "imageHeight": height, "imageWidth": width}


def test_labelme_shapes_with_an_area_become_outlines(tmp_path):
    document = labelme(
        ("hut", "polygon", CORNERS),
        ("_background_", "rectangle", CORNERS[2::-2]),
        ("sun", "circle", [[20, 15], [20, 25]]),
        ("wire", "line", CORNERS[:2]),
    )
    hut, ground, sun, wire = outlines_from(tmp_path, "a.json", document)
    assert wire.area.box[2] == 2 and wire.is_object
    assert [(each.word, each.kind) for each in (hut, ground)] == [("hut", "drawn"), (None, "box")]
    assert (hut.area.mask() == BLOCK).all() and (ground.area.mask() == BLOCK).all()
    assert sun.area.mask().sum() == pytest.approx(100 * np.pi, rel=0.03)


def test_labelme_shapes_of_one_group_and_label_are_one_object(tmp_path):
    halves = [[[x, 5], [x + 10, 5], [x + 10, 20], [x, 20]] for x in (10, 20)]
    document = labelme(*((label, "polygon", half) for label in ("hütte", "cow") for half in halves))
    for shape, group in zip(document["shapes"], (0, 0, 0, None), strict=True):
        shape["group_id"] = group
    hut, *cows = outlines_from(tmp_path, "a.json", json.dumps(document, ensure_ascii=False))
    assert hut.word == "hütte" and (hut.area.mask() == BLOCK).all() and len(cows) == 2


def test_shapes_drawn_on_a_resized_copy_fit_and_those_of_a_turned_one_are_refused(tmp_path):
    doubled = ("hut", "polygon", (2 * np.array(CORNERS)).tolist())
    (hut,) = outlines_from(tmp_path, "a.json", labelme(doubled, height=60, width=80))
    assert (hut.area.mask(SHAPE) == BLOCK).all()
    with pytest.raises(UnreadableFile, match=r"a\.json.*30 × 40"):
        outlines_from(tmp_path, "a.json", labelme(doubled, height=40, width=30))
    with pytest.raises(UnreadableFile, match=r"a\.json is malformed"):
        outlines_from(tmp_path, "a.json", labelme(("hut", "polygon", [[1, 2], [3]])))


def test_coco_polygons_runs_and_boxes(tmp_path):
    speckled = np.random.default_rng(0).random(SHAPE) < 0.05
    runs = coco_masks.encode(np.asfortranarray(speckled.astype(np.uint8)))
    drawn = [
        {"segmentation": [np.ravel(CORNERS).tolist()]},
        {"segmentation": {**runs, "counts": runs["counts"].decode()}},
        {"segmentation": [], "bbox": [10, 5, 20, 15]},
    ]
    document = {
        "images": [{"id": 7, "file_name": "a.png", "height": 30, "width": 40}],
        "categories": [{"id": 3, "name": "hut"}],
        "annotations": [{"image_id": 7, "category_id": 3, **each} for each in drawn],
    }
    found = outlines_from(tmp_path, "instances.json", document)
    assert [each.kind for each in found] == ["drawn", "drawn", "box"]
    np.testing.assert_equal([each.area.mask() for each in found], [BLOCK, speckled, BLOCK])


def test_a_voc_box_counts_from_one(tmp_path):
    box = "<xmin>11</xmin><ymin>6</ymin><xmax>30</xmax><ymax>20</ymax>"
    document = f"<annotation><object><name>hut</name><bndbox>{box}</bndbox></object></annotation>"
    (hut,) = outlines_from(tmp_path, "a.xml", document)
    assert (hut.word, hut.kind, (hut.area.mask() == BLOCK).all()) == ("hut", "box", True)
