import re
import shutil

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import ExifTags, Image, ImageDraw, ImageOps
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.formats.masks import MaskFolder
from patchword_core.formats.writing import polygon
from patchword_core.library import open_library
from patchword_core.outlines.editing.edits import Editing
from patchword_core.outlines.geometry.outline import filled_polygon, outline_map
from patchword_core.store.stores import Stores
from patchword_core.training.mask_scoring import MaskScorer
from patchword_core.training.targets import Wording
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows.annotate import annotate_folder
from support.cli import run
from support.painted import BLACK, BLUE, GREEN, RED, PatchModel, annotate, paint

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


def box(left, top, right, bottom):
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


@pytest.fixture
def folder(tmp_path):
    """Two cars that touch and a ring, on a finished photo; and two that only the model has seen."""
    folder = tmp_path / "photos"
    paint(folder / "a/cars.png", GREEN, RED, size=(600, 400))
    paint(folder / "boat.jpg", BLACK, BLUE)
    paint(folder / "fox.bmp", GREEN, RED)
    library = annotate(folder)
    Editing(library, "a/cars.png").add_polygon("car", box(100, 100, 113, 109))
    Editing(library, "a/cars.png").add_polygon("car", box(113, 100, 150, 130))
    Editing(library, "a/cars.png").paint('no: "ring" é', np.array([(400, 200.0)]), 90, False)
    Editing(library, "a/cars.png").erase(np.array([(400, 200.0), (400, 215)]), 40)
    Editing(library, "a/cars.png").finish()
    return folder


def export(folder, format, *options, code=0, name="out"):
    out = folder.parent / (f"{name}.json" if format == "coco" else f"{name}-{format}")
    result = run("export", folder, "--format", format, "-o", out, *options)
    assert result.code == code, result.err
    return out if not code else " ".join(result.err.split())


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.*"))


def mask_words(masks, file):
    words = np.array(["", *(masks / "labels.txt").read_text("utf-8").splitlines()])
    return words[np.asarray(Image.open(masks / f"{file}.png"))]


def yolo_words(out, image, fill):
    """Read by the documented rules: labels/ mirrors images/, and coordinates run from 0 to 1."""
    names = yaml.safe_load((out / "data.yaml").read_text("utf-8"))["names"]
    size = Image.open(out / "images" / image).size
    words = np.full(size[::-1], "", object)
    for line in (out / "labels" / image).with_suffix(".txt").read_text().splitlines():
        number, *values = line.split()
        points = np.array(values, float).reshape(-1, 2)
        assert len(points) >= 3 and points.min() >= 0 and points.max() <= 1
        words[fill(points * size, size)] = names[int(number)]
    return words


def by_centres(points, size):
    return coco_masks.decode(coco_masks.frPyObjects([points.ravel()], *size[::-1]))[..., 0] > 0


def by_corners(points, size):
    image = Image.new("1", size)
    ImageDraw.Draw(image).polygon(points.astype(int).ravel().tolist(), fill=1)
    return np.asarray(image)


@pytest.mark.parametrize("fill", [by_centres, by_corners])
def test_yolo_reads_back_as_the_masks(folder, fill):
    masks, out = export(folder, "masks"), export(folder, "yolo")
    for file, image in {
        "a/cars.png": "a__cars.png",
        "boat.jpg": "boat.jpg",
        "fox.bmp": "fox.png",
    }.items():
        truth, found = mask_words(masks, file), yolo_words(out, f"train/{image}", fill)
        for word in set(truth.ravel()) - {""}:
            ours, theirs = found == word, truth == word
            assert (ours & theirs).sum() / (ours | theirs).sum() >= 0.98
    assert len((out / "labels/train/a__cars.txt").read_text().splitlines()) == 3
    assert (out / "images/train/boat.jpg").read_bytes() == (folder / "boat.jpg").read_bytes()


def test_patchword_reads_its_yolo_export_back_to_the_same_words_and_outlines(folder):
    shutil.copy(folder / "fox.bmp", folder / "boat.png")
    library = annotate(folder)
    for file in ("boat.jpg", "boat.png", "fox.bmp"):
        Editing(library, file).accept_all([])
        Editing(library, file).finish()
    masks, scan = export(folder, "masks"), scan_folder(Stores(), export(folder, "yolo"))
    assert scan.notes == scan.problems == ()
    assert set(scan.captioned["images/train/a__cars.png"]) == {"car", 'no: "ring" é'}
    files = ["a/cars.png", "boat.jpg", "boat.png", "fox.bmp"]
    for file, photo in zip(files, scan.photos, strict=True):
        truth, (source,) = mask_words(masks, file), scan.shapes[photo.file]
        outlines = source.outlines(photo.width, photo.height)
        words = np.array([*(outline.word for outline in outlines), ""])
        assert set(photo.words) == set(truth.ravel()) - {""}
        assert np.array_equal(words[outline_map(outlines, truth.shape)], truth)


@given(arrays(bool, st.tuples(st.integers(1, 9), st.integers(1, 9))).filter(np.any))
def test_one_polygon_gives_back_any_mask(mask):
    assert (filled_polygon(polygon(mask)[:, ::-1], mask.shape) == mask).all()


def test_coco_has_an_annotation_for_each_object(folder):
    coco = COCO(export(folder, "coco", "--finished-only", "--images"))
    (image,) = coco.imgs.values()
    first, second, ring = coco.anns.values()
    assert (first["bbox"], second["bbox"]) == ([100, 100, 13, 9], [113, 100, 37, 30])
    assert first["category_id"] == second["category_id"] != ring["category_id"]
    assert [coco.annToMask(each).sum() for each in (first, ring)] == [117, ring["area"]]
    assert not coco.annToMask(ring)[200, 400]
    assert (folder.parent / "images" / image["file_name"]).is_file()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_outlines_turn_with_the_photo(folder, orientation):
    path = folder / "a/cars.png"
    before = mask_words(export(folder, "masks"), "a/cars.png") == "car"
    exif, stored = Image.Exif(), Image.open(path).copy()
    exif[ExifTags.Base.Orientation] = orientation
    stored.save(path, exif=exif)
    expected = Image.fromarray(before)
    expected.getexif()[ExifTags.Base.Orientation] = orientation
    expected = np.asarray(ImageOps.exif_transpose(expected))
    annotate(folder)
    assert np.array_equal(mask_words(export(folder, "masks"), "a/cars.png") == "car", expected)
    out = export(folder, "yolo")
    assert np.array_equal(yolo_words(out, "train/a__cars.png", by_centres) == "car", expected)
    copy = Image.open(out / "images/train/a__cars.png")
    assert np.array_equal(copy, ImageOps.exif_transpose(Image.open(path)))


def test_a_photo_with_no_accepted_region_gets_no_mask(folder):
    library = open_library(Stores(), folder)
    library.decide(["boat.jpg"], accept=["night"])
    library.decide(["fox.bmp"], accept=["fox"])
    masks = export(folder, "masks", "--accepted-only")
    assert files_in(masks) == ["a/cars.png.png", "labels.txt"]
    assert files_in(export(folder, "masks", "--only", "BOAT.jpg", name="one"))[0] == "boat.jpg.png"


@pytest.mark.parametrize(
    "data",
    [
        b"lorry\nCar\nfox\n",
        "\r\nlorry\r\nCar \r\nfox\r\n\r\n".encode("utf-16"),
        b"lorry, Car, fox",
        b"lorry\n\nCar\n\nfox\n\n",
    ],
)
def test_a_list_fixes_the_classes(folder, data):
    (path := folder.parent / "classes.txt").write_bytes(data)
    masks = export(folder, "masks", "--labels", path)
    assert (masks / "labels.txt").read_text() == "lorry\nCar\nfox\n"
    assert np.unique(Image.open(masks / "a/cars.png.png")).tolist() == [0, 2]
    lines = (export(folder, "yolo", "--labels", path) / "labels/train/a__cars.txt").read_text()
    assert re.findall(r"^\d+", lines, re.MULTILINE) == ["1", "1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("car\nfox\nCar", "repeated"), ("car\n\nfox\nboat", "Line 2"), ("0 car\n1 fox", "none of")],
)
def test_a_doubtful_list_is_refused(folder, text, cause):
    (path := folder.parent / "classes.txt").write_text(text)
    assert cause in export(folder, "yolo", "--labels", path, code=1)


def test_classes_keep_their_numbers_in_a_list_that_another_program_has_saved(folder):
    path = export(folder, "yolo") / "data.yaml"
    names = list(yaml.safe_load(path.read_text("utf-8"))["names"].values())[::-1]
    path.write_text(yaml.safe_dump({"names": names}))
    export(folder, "yolo", "--overwrite")
    assert names[1:] and list(yaml.safe_load(path.read_text("utf-8"))["names"].values()) == names


def test_options_that_do_not_fit_are_refused(folder):
    assert "0.2" in export(folder, "yolo", "--validation", "20", code=1)
    assert "no images" in export(folder, "txt", "--images", code=1)
    assert "outside" in export(folder, "yolo", name="photos/out", code=1)


def test_validation_keeps_bursts_together(tmp_path):
    folder = tmp_path / "traps"
    folder.mkdir()
    for burst in range(10):
        random = np.random.default_rng(burst)
        scene = Image.fromarray(random.integers(0, 256, (6, 8, 3), np.uint8)).resize((96, 72))
        for frame in range(3):
            scene.paste(RED, (10 * frame, 5, 10 * frame + 4, 9))
            scene.save(folder / f"{'abcdefghij'[burst]}{frame}.png")
    library = open_library(Stores(), folder)
    for file in library.files:
        Editing(library, file).add_polygon("fox", box(5, 5, 30, 30))
    out = export(folder, "yolo", "--validation", "0.2")
    held_out = files_in(out / "images/val")
    assert len(held_out) == 6 and len({name[0] for name in held_out}) == 2
    assert "val: images/val" in (out / "data.yaml").read_text()
    coco = export(folder, "coco", "--validation", "0.2")
    assert [i["file_name"] for i in COCO(coco.with_stem("out-val")).imgs.values()] == held_out
    assert len(COCO(coco).imgs) == 24
    assert (
        export(folder, "masks", "--validation", "0.2") / "val.txt"
    ).read_text().split() == held_out
    assert files_in(export(folder, "yolo", name="usual") / "images/val") == held_out
    assert files_in(export(folder, "yolo", "--only", held_out[0]) / "images/val") == held_out
    assert not files_in(export(folder, "yolo", "--validation", "0") / "labels/val")
    assert not export(folder, "coco").with_stem("out-val").exists()


def test_an_empty_photo_is_a_negative_example_though_no_model_has_seen_it(folder):
    paint(folder / "none.png", GREEN, size=(50, 30))
    open_library(Stores(), folder).mark_empty(["none.png"])
    assert (export(folder, "yolo", "--finished-only") / "labels/train/none.txt").read_text() == ""
    assert np.array_equal(mask_words(export(folder, "masks"), "none.png"), np.full((30, 50), ""))
    assert len(COCO(export(folder, "coco", "--finished-only")).imgs) == 2
    assert (export(folder, "labelme") / "none.json").is_file()


def test_masks_go_by_the_names_of_converted_copies(folder):
    out = export(folder, "masks", "--images")
    copies = files_in(out / "images")
    assert "fox.png" in copies
    assert all((out / f"{name}.png").is_file() for name in copies)


def test_a_word_spelled_background_is_marked_as_a_word_and_scores_as_it(tmp_path):
    folder, masks = tmp_path / "photos", tmp_path / "masks"
    photo, model = paint(folder / "a.png", GREEN, RED), PatchModel(("fox", "Background", "boat"))
    (result,) = annotate_folder(Stores(), folder, model, workers=1)
    run("export", folder, "--format", "masks", "-o", masks)
    assert mask_words(masks, "a.png")[-1, -1] == "Background (word)"
    (masks / "patchword.guesses").unlink()
    scorer = MaskScorer(MaskFolder(masks), model.lexicon.words, Wording(WordChoices()))
    scorer.add(photo, masks / "a.png.png", result.prediction())
    assert scorer.scores().pixel_accuracy == 1
