import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import ExifTags, Image, ImageDraw, ImageOps
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO
from scipy import ndimage

from patchword_core.errors import Cancelled, PatchwordError
from patchword_core.formats.coco import coco_image
from patchword_core.formats.masks import Labels
from patchword_core.formats.writing import ExportedPhoto, ExportedShape
from patchword_core.library import open_library
from patchword_core.outlines.geometry.outline import Area
from patchword_core.outlines.geometry.upsampling import upsample_labels
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.export import FORMATS, plan_export, run_export
from support.cli import run
from support.examples import captions_in, examples_in
from support.exporting import outline
from support.folders import snapshot
from support.intake import dng
from support.painted import BLACK, BLUE, GREEN, RED, PatchModel, annotate, paint

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")


@pytest.fixture
def folder(tmp_path):
    """A fox in the grass, and a boat in the dark, under one name."""
    folder = tmp_path / "Récif 珊瑚"
    paint(folder / "north/0001.jpg", GREEN, RED, box=(45, 30, 75, 51))
    paint(folder / "south/0001.jpg", BLACK, BLUE)
    annotate(folder)
    return folder


def export(folder, format, *options, code=0):
    destination = folder.parent / f"out{FORMATS[format].suffix or ''}"
    result = run("export", folder, "--format", format, "-o", destination, *options)
    assert result.code == code, result.err
    return destination


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def json_of(path):
    return json.loads(path.read_bytes())


def named_mask(folder, file):
    labels = np.array(["", *(folder / "labels.txt").read_text("utf-8").splitlines()])
    with Image.open(folder / f"{file}.png") as mask:
        return labels[np.array(mask)]


def test_csv_has_score_state_and_share_with_decisions_applied(folder):
    run("review", folder, "north/0001.jpg", "--accept", "fox", "--accept", "kelp")
    run("review", folder, "south/0001.jpg", "--reject", "boat")
    rows = rows_of(export(folder, "csv"))
    assert [(row["file"], row["word"], row["score"], row["state"]) for row in rows] == [
        ("north/0001.jpg", "fox", "1.0000", "accepted"),
        ("north/0001.jpg", "kelp", "1.0000", "accepted"),
        ("north/0001.jpg", "grass", "0.9000", "suggested"),
        ("south/0001.jpg", "", "", ""),
    ]
    shares = [float(row["share"]) for row in rows[:3]]
    assert shares == pytest.approx([0.066, 0, 0.934], abs=0.01)


def test_jsonl_is_the_annotate_record_with_states_and_problems(folder):
    (folder / "empty.jpg").touch()
    annotate(folder)
    lines = export(folder, "jsonl", code=3).read_bytes().splitlines()
    broken, north, _ = map(json.loads, lines)
    assert broken["file"] == "empty.jpg" and broken["problem"]
    assert list(north) == ["file", "width", "height", "words", "segments", "problem", "time"]
    assert (north["width"], north["height"], north["problem"]) == (120, 80, None)
    assert north["words"][0] == {
        "word": "fox",
        "score": pytest.approx(0.9, abs=1e-3),
        "state": "suggested",
    }
    assert north["segments"][0]["labels"][0]["word"] == "fox"
    assert north["segments"][0]["box"] == pytest.approx([45, 30, 30, 21], abs=3)


def test_a_guess_outside_its_segments_best_words_has_its_own_low_score(tmp_path):
    class Doubtful(PatchModel):
        def predict(self, features):
            chances = np.array([[0.04, *[0.12] * 8]])
            return [replace(each, distributions=chances) for each in super().predict(features)]

    paint(tmp_path / "photos/a.png", RED)
    annotate(tmp_path / "photos", Doubtful(["fox", *"bcdefghi"]))
    (region,) = json_of(export(tmp_path / "photos", "coco"))["annotations"]
    assert region["score"] == pytest.approx(0.04, abs=1e-3)


def test_photos_of_one_name_keep_their_own_words(folder):
    paint(folder / "north/0001.png", BLUE)
    annotate(folder)
    written = snapshot(export(folder, "txt"))
    assert {name: data for name, data in written.items() if name.endswith(".txt")} == {
        "north/0001.jpg.txt": b"fox\ngrass\n",
        "north/0001.png.txt": b"boat\n",
        "south/0001.txt": b"boat\n",
    }


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_mask_finds_the_red_corner_in_every_orientation(tmp_path, orientation):
    path = paint(tmp_path / "photos/a.jpg", GREEN, RED, box=(0, 0, 20, 14), size=(60, 40))
    with Image.open(path) as stored:
        exif = stored.getexif()
        exif[ExifTags.Base.Orientation] = orientation
        stored.copy().save(path, exif=exif, quality=95)
    annotate(path.parent)
    with Image.open(path) as stored:
        is_red = np.array(ImageOps.exif_transpose(stored))[..., 0] > 128
    is_fox = named_mask(export(path.parent, "masks"), "a.jpg") == "fox"
    assert is_fox.shape == is_red.shape
    assert (is_fox & is_red).sum() / (is_fox | is_red).sum() > 0.85


def test_word_299_of_300_has_one_number_in_every_mask(tmp_path):
    paint(tmp_path / "photos/both.png", RED, BLUE)
    paint(tmp_path / "photos/one.png", BLUE)
    words = [f"word {number:03}" for number in range(1, 301)]
    annotate(tmp_path / "photos", PatchModel(words, positions=(2, 0, 298)))
    (tmp_path / "words.txt").write_text("\n".join(words))
    masks = export(tmp_path / "photos", "masks", "--labels", tmp_path / "words.txt")
    for file, numbers in (("both.png", [3, 299]), ("one.png", [299])):
        with Image.open(masks / f"{file}.png") as mask:
            assert mask.mode == "I;16"
            assert np.unique(mask).tolist() == numbers


def test_masks_follow_renames_and_rejections(folder):
    library = annotate(folder)
    library.rename_segment(library.photo("north/0001.jpg"), 0, "otter")
    library.decide(["south/0001.jpg"], reject=["boat"])
    masks = export(folder, "masks")
    assert set(named_mask(masks, "north/0001.jpg").ravel()) == {"otter", "grass"}
    assert set(named_mask(masks, "south/0001.jpg").ravel()) == {""}
    export(folder, "masks", "--accepted-only")
    assert set(named_mask(masks, "north/0001.jpg").ravel()) == {"otter", ""}


def test_exporting_a_selection_keeps_the_meaning_of_earlier_masks(folder):
    masks = export(folder, "masks")
    run("review", folder, "south/0001.jpg", "--accept", "anchor")
    run_export(plan_export(Stores(), folder, "masks", masks, files=["south/0001.jpg"]))
    assert set(named_mask(masks, "north/0001.jpg").ravel()) == {"fox", "grass"}
    assert set(named_mask(masks, "south/0001.jpg").ravel()) == {"boat", ""}


def test_an_enlarged_disc_is_round_and_a_thin_line_survives():
    def disc(side):
        y, x = (np.mgrid[:side, :side] + 0.5) / side
        return np.hypot(x - 0.5, y - 0.5) < 0.35

    blocky = disc(40).repeat(20, axis=0).repeat(20, axis=1)
    smooth = upsample_labels(disc(40).astype(int), 800, 800) == 1
    assert (smooth != disc(800)).sum() < 0.6 * (blocky != disc(800)).sum()
    line = np.zeros((20, 20), int)
    line[7] = 1
    assert upsample_labels(line, 200, 200)[75].all()


@given(arrays(int, (6, 5), elements=st.integers(0, 4)), st.sampled_from([1, 3, 7]))
def test_enlarging_keeps_the_label_at_every_cells_centre(labels, factor):
    large = upsample_labels(labels, 5 * factor, 6 * factor)
    assert np.array_equal(large[factor // 2 :: factor, factor // 2 :: factor], labels)


def test_coco_loads_in_pycocotools_with_holes_kept(folder):
    coco = COCO(export(folder, "coco"))
    masks = export(folder, "masks")
    assert [image["file_name"] for image in coco.imgs.values()] == [
        "north/0001.jpg",
        "south/0001.jpg",
    ]
    assert len(coco.anns) == 3
    for annotation in coco.anns.values():
        word, image = (
            coco.cats[annotation["category_id"]]["name"],
            coco.imgs[annotation["image_id"]],
        )
        mask = coco.annToMask(annotation)
        assert np.array_equal(mask, named_mask(masks, image["file_name"]) == word)
        assert (ndimage.binary_fill_holes(mask) != mask).any() == (word == "grass")


@given(arrays(bool, (9, 7)), st.integers(1, 40))
def test_run_lengths_areas_and_boxes_equal_those_of_pycocotools(cells, factor):
    inside = cells.repeat(factor, axis=0).repeat(factor, axis=1)
    foxes = (ExportedShape("fox", 1.0, "user", Area.of(inside)),) * bool(inside.any())
    photo = ExportedPhoto("a.jpg", *inside.shape[::-1], (), (), None, foxes)
    theirs = coco_masks.encode(np.asfortranarray(inside.astype(np.uint8)))
    ours = coco_image(photo, Labels(["fox"])).annotations
    assert len(ours) == inside.any()
    for annotation in ours:
        assert annotation["segmentation"]["counts"] == theirs["counts"].decode()
        assert annotation["area"] == coco_masks.area(theirs)
        assert annotation["bbox"] == coco_masks.toBbox(theirs).tolist()


def test_labelme_outlines_cover_their_regions_and_go_around_holes(folder):
    path = export(folder, "labelme") / "north/0001.json"
    document = json_of(path)
    assert (path.parent / document["imagePath"]).samefile(folder / "north/0001.jpg")
    assert document["flags"] == {"fox": True, "grass": True}
    assert [shape["label"] for shape in document["shapes"]] == ["grass", "fox"]
    expected = named_mask(export(folder, "masks"), "north/0001.jpg")
    for shape in document["shapes"]:
        drawn = Image.new("1", (document["imageWidth"], document["imageHeight"]))
        ImageDraw.Draw(drawn).polygon([tuple(point) for point in shape["points"]], 1)
        assert (np.array(drawn) != (expected == shape["label"])).mean() < 0.025


@pytest.mark.parametrize("format", FORMATS)
def test_an_earlier_export_is_replaced_but_not_once_the_user_has_edited_it(folder, format):
    outline(folder, "south/0001.jpg", "owl")
    destination = export(folder, format)
    run("review", folder, "north/0001.jpg", "--reject", "fox")
    export(folder, format)
    edited = destination if destination.is_file() else min(destination.rglob("*0001*"))
    edited.write_bytes(b"mine")
    before = snapshot(folder.parent)
    refusal = run("export", folder, "--format", format, "-o", destination)
    assert refusal.code == 1 and edited.name in refusal.err and "--overwrite" in refusal.err
    assert snapshot(folder.parent) == before
    export(folder, format, "--overwrite")
    assert edited.read_bytes() != b"mine"


def test_captions_beside_the_photos_stop_the_whole_export(folder):
    (folder / "south/0001.txt").write_text("A boat at night.")
    before = snapshot(folder)
    assert run("export", folder, "--format", "txt", "-o", folder).code == 1
    assert snapshot(folder) == before


@pytest.mark.parametrize("format", ["txt", "labelme"])
def test_suggestions_exported_beside_the_photos_stay_suggestions_until_edited(folder, format):
    def states(folder, file):
        return {each.word: each.state for each in open_library(Stores(), folder).photo(file).words}

    def examples(folder):
        found = examples_in(folder).values()
        return {example.file: (example.words, example.complete) for example in found}

    run("review", folder, "north/0001.jpg", "--accept", "fox")
    assert run("export", folder, "--format", format, "-o", folder).code == 0
    copy = shutil.copytree(folder, folder.with_name("copy"))
    for place in (folder, copy):
        assert states(place, "north/0001.jpg") == {"fox": "accepted", "grass": "suggested"}
        assert examples(place) == {"north/0001.jpg": (("fox",), False)}

    edited = next(copy.glob("south/0001.[tj][xs]*"))
    edited.write_text(edited.read_text() + "\n")
    assert states(copy, "south/0001.jpg") == {"boat": "suggested"}
    edited.write_text("ship" if format == "txt" else '{"shapes": [], "flags": {"ship": true}}')
    assert states(copy, "south/0001.jpg")["ship"] == "accepted"
    assert examples(copy)["south/0001.jpg"] == (("ship",), True)


def test_an_export_beside_the_photos_hides_no_real_caption_and_outlives_a_turn(folder):
    def captions(**options):
        return captions_in(folder, **options)

    run("export", folder, "--format", "txt", "-o", folder)
    with Image.open(folder / "south/0001.jpg") as photo:
        turned = photo.transpose(Image.Transpose.ROTATE_90)
    turned.save(folder / "south/0001.jpg")
    assert captions() == captions(style="sentences") == {}

    (folder / "captions.csv").write_text("file,keywords\nnorth/0001.jpg,fox\n")
    assert captions() == captions(file="captions.csv") == {"north/0001.jpg": ("fox",)}
    assert captions(file=str(folder)) == {}, "even named, a guess is no caption"


def test_no_option_lets_an_export_replace_a_photo(folder):
    before = snapshot(folder)
    result = run(
        "export", folder, "--format", "csv", "-o", folder / "north/0001.jpg", "--overwrite"
    )
    assert result.code == 1 and "photo" in result.err
    assert snapshot(folder) == before


def test_a_cancelled_export_leaves_the_earlier_file_whole(folder):
    destination = export(folder, "coco")
    before = snapshot(folder.parent)
    progress = Progress(lambda step: progress.cancel() if step.done else None)
    with pytest.raises(Cancelled):
        run_export(plan_export(Stores(), folder, "coco", destination), progress=progress)
    assert snapshot(folder.parent) == before


def test_a_photo_that_was_never_annotated_is_not_exported_as_empty(folder):
    paint(folder / "new.png", RED)
    exported = run_export(plan_export(Stores(), folder, "txt", folder.parent / "out"))
    assert (exported.photos, exported.left_out) == (2, "Left out 1 photo with no words.")
    assert not (exported.destination / "new.txt").exists()


@pytest.mark.parametrize(
    ("format", "destination", "cause"),
    [
        ("csv", "photos", "one file"),
        ("masks", "photos/a.png", "a folder"),
        ("csv", "a.csv", "Annotate"),
    ],
)
def test_a_mistake_is_named(tmp_path, format, destination, cause):
    paint(tmp_path / "photos/a.png", RED)
    with pytest.raises(PatchwordError, match=cause):
        plan_export(Stores(), tmp_path / "photos", format, tmp_path / destination)


@pytest.fixture
def paired(folder):
    dng(folder / "north/0001.dng")
    annotate(folder)
    return folder


@pytest.mark.parametrize("format", FORMATS)
def test_a_raw_and_jpeg_pair_is_exported_as_its_jpeg_alone(folder, format):
    def exported():
        result = run("export", folder, "--format", format, "-o", top / "out")
        files = {path: path.read_bytes() for path in top.rglob("*") if path.is_file()}
        shutil.rmtree(top)
        return result.code, result.out, files

    outline(folder, "south/0001.jpg", "owl")
    top = folder.parent / "exports"
    alone = exported()
    dng(folder / "north/0001.dng")
    annotate(folder)
    assert alone[0] == 0 and alone[2]
    assert exported() == alone


@pytest.mark.parametrize("photo", ["north/0001.jpg", "north/0001.dng"])
@pytest.mark.parametrize("way", ["name", "hard link", "link", "linked folder", "case", "original"])
def test_no_way_to_a_photo_lets_an_export_replace_it(paired, photo, way):
    path, destination = paired / photo, paired.parent / "words.csv"
    if way == "name":
        destination = path
    elif way == "hard link":
        destination.hardlink_to(path)
    elif way == "link":
        destination.symlink_to(path)
    elif way == "linked folder":
        (paired.parent / "alias").symlink_to(paired)
        destination = paired.parent / "alias" / photo
    elif way == "original":
        path.symlink_to(path.rename(destination))
    elif not (destination := paired.with_name(paired.name.lower()) / photo.upper()).exists():
        pytest.skip("The temporary folder's file system tells letter cases apart.")
    before = path.read_bytes()
    result = run("export", paired, "--format", "csv", "-o", destination, "--overwrite")
    assert "would replace the photo" in result.err
    assert path.read_bytes() == destination.read_bytes() == before


@pytest.mark.parametrize("way", ["images", "images/train", "case"])
def test_no_way_into_the_folder_lets_a_data_set_mingle_with_it(folder, way):
    destination = folder.parent / "out"
    if way != "case":
        (destination / way).parent.mkdir(parents=True)
        (destination / way).symlink_to(folder)
    elif not (destination := folder.with_name(folder.name.lower())).exists():
        pytest.skip("The temporary folder's file system tells letter cases apart.")
    before = snapshot(folder)
    result = run("export", folder, "--format", "yolo", "-o", destination, "--overwrite")
    assert "would count as photos" in result.err
    assert snapshot(folder) == before


def test_a_copy_in_a_folder_that_differs_only_in_case_is_no_photo(folder):
    if (other := folder.with_name(folder.name.lower())).exists():
        pytest.skip("The temporary folder's file system ignores letter case.")
    destination = shutil.copytree(folder, other) / "north/0001.jpg"
    assert run("export", folder, "--format", "csv", "-o", destination, "--overwrite").code == 0


def test_an_earlier_exports_copies_are_photos_too(folder):
    copies = export(folder, "masks", "--images") / "images"
    annotate(copies)
    before = snapshot(copies)
    result = run("export", copies, "--format", "csv", "-o", copies / "north/0001.jpg")
    assert "would replace the photo" in result.err
    assert snapshot(copies) == before


@pytest.mark.parametrize(
    ("format", "label"), [("yolo", "labels/train/a.jpg.txt"), ("labelme", "a.jpg.json")]
)
def test_a_pair_keeps_the_full_name_that_an_earlier_export_gave_it(tmp_path, format, label):
    folder = tmp_path / "p"
    paint(folder / "a.jpg", GREEN, RED)
    # Two photos of one name are exported as release 0.2.0 exported a pair.
    paint(folder / "a.png", BLUE)
    annotate(folder)
    out = export(folder, format, "--images")
    (folder / "a.png").unlink()
    dng(folder / "a.dng")
    export(folder, format, "--images")
    names = {path.name for path in out.rglob("a.*") if "gone" not in path.parts}
    assert names == {"a.jpg.jpg", (out / label).name}

    corrected = (out / label).read_text() + "\n"
    (out / label).write_text(corrected)
    again = run("export", folder, "--format", format, "-o", out, "--images")
    assert again.code and "may be your own work" in again.err
    assert (out / label).read_text() == corrected
