import json
import shutil

import numpy as np
import pytest
from PIL import Image

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.folder.collections import remember_captions
from patchword_core.library import open_library
from patchword_core.options import CaptionOptions
from patchword_core.outlines.editing.edits import Editing
from patchword_core.outlines.geometry.outline import FINISHED
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.outlined import with_file_outlines
from support.cli import run
from support.painted import GREEN, RED, annotate, paint

OWL = [[80, 10], [110, 10], [110, 30], [80, 30]]


@pytest.fixture
def folder(tmp_path):
    """A fox in the grass."""
    return paint(tmp_path / "photos/a.png", GREEN, RED, box=(15, 30, 60, 60)).parent


def opened(folder):
    library = open_library(Stores(), folder)
    follow_outline_files(library, Progress())
    return library


def own(folder):
    drawn = opened(folder).photo("a.png").drawn
    return [(each.word, each.area.box) for each in drawn if not each.denied]


def edit(path, add=(), drop=()):
    record = json.loads(path.read_bytes()) if path.exists() else {"shapes": []}
    record["shapes"] = [shape for shape in record["shapes"] if shape["label"] not in drop]
    record["shapes"] += [{"label": word, "points": points} for word, points in add]
    path.write_text(json.dumps(record, indent=2))


def export(folder, format, out):
    assert run("export", folder, "--format", format, "-o", out, "--overwrite").code == 0
    return out


def mask_words(folder):
    masks = export(folder, "masks", folder.parent / "masks")
    words = np.array(["", *(masks / "labels.txt").read_text().splitlines()])
    return words[np.asarray(Image.open(masks / "a.png.png"))]


@pytest.mark.parametrize("has_record", [True, False], ids=["this release's", "0.1.0's"])
def test_an_exported_labelme_file_is_followed(folder, has_record):
    annotate(folder)
    export(folder, "labelme", folder)
    assert own(folder) == []
    if not has_record:
        with Stores().catalog.writing() as db:
            db.execute("DELETE FROM outline_files")
        record = json.loads((folder / "a.json").read_text())
        del record["patchwordGuesses"]
        (folder / "a.json").write_text(json.dumps(record))
    edit(folder / "a.json", add=[("owl", OWL)], drop=["fox"])
    words = mask_words(folder)
    assert (words == "owl").sum() == 600 and "fox" not in words and words[70, 5] == "grass"
    assert ("grass" in dict(own(folder))) != has_record
    edit(folder / "a.json", drop=["owl"])
    assert "owl" not in mask_words(folder)


def test_own_outlines_survive_a_trip_through_labelme_unless_deleted_there(folder):
    library = annotate(folder)
    Editing(library, "a.png").paint("moon", np.array([(20.0, 12)]), 9, False)
    Editing(library, "a.png").add_polygon("owl", np.array(OWL, float))
    moon = library.photo("a.png").drawn[0]
    export(folder, "labelme", folder)
    Editing(library, "a.png").add_polygon("later", np.add(OWL, (0, 40.0)))
    moved = shutil.move(folder, folder.with_name("moved"))
    edit(moved / "a.json", drop=["owl"])
    assert [word for word, _ in own(moved)] == ["moon", "later"]
    assert opened(moved).photo("a.png").drawn[0] == moon


def test_what_is_corrected_here_is_not_undone_by_the_file(folder):
    edit(folder / "a.json", add=[("owl", OWL), ("owl", np.add(OWL, (0, 20)).tolist())])
    assert own(folder) == [("owl", (10, 80, 20, 30)), ("owl", (30, 80, 20, 30))]
    library = opened(folder)
    Editing(library, "a.png").erase(np.array([(95.0, 0)]), 30 - 0.1)
    library.decide(["a.png"], reject=["bat"])
    before = own(folder)
    edit(folder / "a.json", add=[("bat", [[0, 0], [9, 0], [0, 9]])])
    assert own(folder) == before and opened(folder).photo("a.png").rejected == ("bat",)


def test_voc_boxes_and_coco_objects_show(folder, tmp_path):
    corners = "<xmin>16</xmin><ymin>31</ymin><xmax>60</xmax><ymax>60</ymax>"
    voc = f"<annotation><object><name>fox</name><bndbox>{corners}</bndbox></object></annotation>"
    (folder / "a.xml").write_text(voc)
    owl = {"id": 1, "image_id": 7, "category_id": 3, "segmentation": [np.ravel(OWL).tolist()]}
    coco = {
        "images": [{"id": 7, "file_name": "a.png", "width": 120, "height": 80}],
        "categories": [{"id": 3, "name": "owl"}],
        "annotations": [owl],
    }
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    assert own(folder) == [("fox", (30, 15, 30, 45)), (None, FINISHED.area.box)]
    assert "1 photo" in run("read-outlines", folder, tmp_path / "coco.json").out
    assert "read before" in run("read-outlines", folder, tmp_path / "coco.json").err
    assert own(folder)[2:] == [("owl", (10, 80, 20, 30))]


def test_a_labelme_export_is_read_back_from_elsewhere_when_asked(folder):
    annotate(folder)
    out = export(folder, "labelme", folder.parent / "out")
    edit(out / "a.json", add=[("owl", OWL)])
    assert own(folder) == []
    assert run("read-outlines", folder, out).code == 0
    assert own(folder) == [("owl", (10, 80, 20, 30))]


def test_the_masks_that_a_folder_trains_on_show_as_objects(folder, tmp_path):
    (masks := tmp_path / "truth").mkdir()
    (masks / "labels.txt").write_text("car\nbackground\n")
    values = np.full((80, 120), 2, np.uint8)
    values[5:9, 5:15] = values[50:60, 70:75] = 1
    Image.fromarray(values).save(masks / "a.png")
    remember_captions(Stores(), folder, CaptionOptions(masks=str(masks)))
    assert own(folder)[:2] == [("car", (5, 5, 4, 10)), ("car", (50, 70, 10, 5))]
    assert opened(folder).photo("a.png").finished
    assert np.array_equal(mask_words(folder) == "car", values == 1)


def test_a_malformed_shape_is_named_and_changes_nothing(folder, tmp_path):
    edit(folder / "a.json", add=[("owl", OWL)])
    before = own(folder)
    edit(folder / "a.json", add=[("bat", [[0, "x"], [1, 1], [2, 0]]), ("cat", OWL[:3])])
    result = run("read-outlines", folder, folder)
    assert result.code == 3 and "a.json is malformed" in " ".join(result.err.split())
    assert own(folder) == before
    (tmp_path / "empty").mkdir()
    assert run("read-outlines", folder, tmp_path / "empty").code == 1


def test_a_removed_word_does_not_come_back_with_its_shapes(folder):
    edit(folder / "a.json", add=[("owl", OWL)])
    library = open_library(Stores(), folder)
    removal = library.reword(lambda words: words.remove("owl"))
    assert own(folder) == [] and not opened(folder).photo("a.png").words
    library.undo(removal)
    assert own(folder) == [("owl", (10, 80, 20, 30))]


def test_a_photos_last_coco_object_can_be_deleted(folder, tmp_path):
    paint(folder / "b.png", RED)
    ring = np.ravel(OWL).tolist()
    coco = {
        "images": [{"id": 0, "file_name": "a.png"}, {"id": 1, "file_name": "b.png"}],
        "categories": [{"id": 3, "name": "owl"}],
        "annotations": [{"image_id": n, "category_id": 3, "segmentation": [ring]} for n in (0, 1)],
    }
    for left in (1, 0):
        (tmp_path / "coco.json").write_text(json.dumps(coco))
        assert run("read-outlines", folder, tmp_path / "coco.json").code == 0
        assert len(own(folder)) == left
        del coco["annotations"][0]


def test_labelme_files_beside_png_photos_and_a_list_of_labels_are_no_masks(folder, tmp_path):
    theirs = shutil.copytree(folder, tmp_path / "theirs")
    (theirs / "labels.txt").write_text("__ignore__\n_background_\nowl\n")
    edit(theirs / "a.json", add=[("owl", OWL)])
    assert run("read-outlines", folder, theirs).code == 0
    assert own(folder) == [("owl", (10, 80, 20, 30))]


def test_exported_guesses_teach_as_masks_only_without_their_record(folder, tmp_path):
    annotate(folder)
    options = CaptionOptions(masks=str(export(folder, "masks", tmp_path / "masks")))
    remember_captions(Stores(), folder, options)
    assert own(folder) == []
    scan = scan_folder(Stores(), folder)
    assert with_file_outlines(Stores(), folder, scan, options, [], Progress()) == []
    (tmp_path / "masks/patchword.guesses").unlink()
    (example,) = with_file_outlines(Stores(), folder, scan, options, [], Progress())
    assert {each.word for read in example.outline_files for each in read()} == {"fox", "grass"}


def test_deleting_an_exported_guess_spares_what_was_drawn_in_its_place(folder):
    library = annotate(folder)
    export(folder, "labelme", folder)
    corners = np.array([(15.0, 30), (60, 30), (60, 60), (15, 60)])
    Editing(library, "a.png").add_polygon("wolf", corners)
    edit(folder / "a.json", drop=["fox"])
    assert own(folder) == [("wolf", (30, 15, 30, 45))]
