import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from patchword_core import PatchwordError, load_model, train
from patchword_core.extraction.extracting import extract
from patchword_core.library import open_library
from patchword_core.options import TrainOptions
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.check_regions import QUESTIONS_A_WORD, RegionCheck
from patchword_core.workflows.export import plan_export, run_export
from patchword_core.workflows.learn_regions import learn_regions
from patchword_core.workflows.train import train_model
from support.cli import run
from support.released import V1
from support.specks import LABELS, THINGS, draw_specks, iou, named, outlines_in, write_specks

QUICK = TrainOptions(features="classic", rounds=2)
FLAGS = ("--features", "classic", "--rounds", 2, "--jobs", 1)


def trained(folder, **options):
    return train_model(Stores(), [folder], replace(QUICK, **options), workers=1).model


def overlap(model, seeds=range(900, 903)):
    found = []
    for seed in seeds:
        photo, mask = draw_specks(seed)
        word = LABELS[mask.min() - 1]
        found.append(iou(named(model.annotate(photo), word), mask == mask.min()))
    return np.mean(found)


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    """Captioned specks with masks, a model of the captions alone, and the home that it made."""
    root = tmp_path_factory.mktemp("field")
    write_specks(root / "photos", range(24), masks=root / "masks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATCHWORD_HOME", str(root / "home"))
        trained(root / "photos").save(root / "model.patchword")
    return root


@pytest.fixture
def photos(field, home, tmp_path):
    shutil.copytree(field / "home" / "cache", home / "cache", dirs_exist_ok=True)
    return shutil.copytree(field / "photos", tmp_path / "photos")


@pytest.fixture
def masks(field, tmp_path):
    return shutil.copytree(field / "masks", tmp_path / "masks")


def test_captions_that_name_only_the_subject_get_a_background_unasked(field, model_path):
    model = load_model(field / "model.patchword")
    assert model.lexicon.regions.background
    assert "unchecked" in model.lexicon.regions.verdict
    assert overlap(model) > 0.6
    seen = model.annotate(draw_specks(900)[0])
    assert sum(each.area for each in seen.segments if each.background) > 0.85
    assert seen.distributions.sum(axis=1) == pytest.approx(1, abs=1e-4)
    # The demo's captions name everything.
    assert not load_model(model_path).lexicon.regions.background


def test_large_subjects_need_no_patches_and_an_outline_leaves_the_others_alone(tmp_path):
    folder = write_specks(tmp_path / "photos", range(24), radius=0.35)
    # As one scene, these would pass for the frames of a fixed camera.
    trained(folder, group_by="none").save(tmp_path / "model.patchword")
    model = load_model(tmp_path / "model.patchword")
    assert model.lexicon.regions.background
    assert model.extractor.key == model.extractor.features_key
    library = open_library(Stores(), folder)
    library.change_outlines({"000.png": outlines_in(draw_specks(0, radius=0.35)[1])})
    for each in model, learn_regions(library, model, workers=1):
        for seed in range(900, 903):
            photo, mask = draw_specks(seed, radius=0.35)
            seen = each.annotate(photo)
            assert iou(named(seen, LABELS[mask.min() - 1]), mask == mask.min()) > 0.8
            assert sum(segment.area for segment in seen.segments if segment.background) > 0.6


def test_a_word_in_nearly_every_caption_names_no_region(photos):
    rows = (photos / "captions.csv").read_text().splitlines()
    (photos / "captions.csv").write_text("\n".join([rows[0], *(f"{r};land" for r in rows[1:])]))
    model = trained(photos, background="no")
    seen = model.annotate(draw_specks(900)[0])
    assert "land" in [each.word for each in seen.words]
    assert "land" not in [each.word for each in seen.segments]
    assert "land" in model.lexicon.regions.unplaced_note


def test_masks_need_no_captions_and_measure_the_regions(photos, masks, tmp_path):
    (photos / "captions.csv").unlink()
    path = tmp_path / "model.patchword"
    result = run("train", photos, "-o", path, "--masks", masks, *FLAGS)
    assert result.code == 0
    assert "mean IoU" in result.out
    model = load_model(path)
    assert set(model.words) == set(THINGS)
    assert overlap(model) > 0.85
    quality = model.lexicon.regions
    assert (quality.outlined, quality.complete) == (24, 24)
    assert [each.confused_with for each in quality.words[:3]] == ["background"] * 3

    new = write_specks(tmp_path / "new", range(900, 903), captions=False, masks=tmp_path / "true")
    (record,) = run("evaluate", new, "-m", path, "--masks", tmp_path / "true", "--json").records
    assert record["mean_iou"] == pytest.approx(overlap(model), abs=0.01)
    assert record["mean_iou"] == pytest.approx(quality.mean_iou, abs=0.2)
    assert record["background_named"] < 0.01


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda mask: mask[1:], "160 × 119"),
        (lambda mask: mask * 9, "labels.txt lacks"),
        (lambda mask: np.dstack([mask * 9, mask, mask]), "colour"),
    ],
)
def test_a_bad_mask_is_refused_by_name(photos, masks, spoil, cause):
    Image.fromarray(spoil(draw_specks(5)[1])).save(masks / "005.png.png")
    with pytest.raises(PatchwordError, match=rf"005\.png\.png.*{cause}"):
        train(photos, features="classic", masks=masks)


def test_shapes_teach_unless_they_are_a_models_own_export(field, photos):
    list(annotate_folder(Stores(), photos, load_model(field / "model.patchword"), workers=1))
    run_export(plan_export(Stores(), photos, "labelme", photos))
    for name, shift in (("000.json", 1), ("001.json", 0), ("003.json", 1)):
        document = json.loads((photos / name).read_bytes())
        for shape in document["shapes"]:
            shape["points"][0][0] += shift
        (photos / name).write_text(json.dumps(document, indent=1))
    assert trained(photos).lexicon.regions.outlined == 2


def test_shapes_that_became_outlines_teach_only_once(photos):
    for name in ("000", "003"):
        shape = {"label": "pond", "points": [[0, 0], [80, 0], [80, 120], [0, 120]]}
        (photos / f"{name}.json").write_text(json.dumps({"shapes": [shape]}))
    model, library = trained(photos, min_count=1), open_library(Stores(), photos)
    assert follow_outline_files(library, Progress())
    regions = learn_regions(library, model, workers=1).learned.regions
    assert regions.examples.points.shares.sum() == pytest.approx(2 * 0.5, abs=0.05)
    assert (regions.quality.outlined, regions.quality.complete) == (2, 0)


def test_outlines_teach_a_new_word_at_once_and_can_be_taken_back(field, photos, tmp_path):
    model = load_model(field / "model.patchword")
    outlines = {}
    for seed in (50, 51):
        photo, mask = draw_specks(seed, things=["egg"])
        photo.save(photos / f"{seed}.png")
        outlines[f"{seed}.png"] = [*outlines_in(mask), Outline("egg", Area.of(mask == 0))]
    library = open_library(Stores(), photos)
    with pytest.raises(PatchwordError, match="nothing to learn"):
        learn_regions(library, model)
    change = library.change_outlines(outlines)
    learn_regions(library, model, workers=1).save(path := tmp_path / "a.patchword")
    taught = load_model(path)

    photo, mask = draw_specks(950, things=["egg"])
    seen = taught.annotate(photo)
    assert iou(named(seen, "egg"), mask == 0) > 0.8
    assert "egg" in [each.word for each in seen.words]
    assert {word: seen.scores[word] for word in model.words} == model.annotate(photo).scores
    assert overlap(taught) > 0.6
    photo.save(photos / "950.png")
    list(annotate_folder(Stores(), photos, taught, workers=1))
    assert open_library(Stores(), photos).search("egg").files == ["50.png", "51.png", "950.png"]

    # Another folder's lessons add to these, and this folder's replace them.
    other = open_library(Stores(), write_specks(tmp_path / "other", [60]))
    other.change_outlines({"060.png": outlines_in(draw_specks(60)[1])})
    taught = learn_regions(other, taught, workers=1)
    assert (taught.lexicon.regions.outlined, taught.words[-1]) == (3, "egg")
    library.undo(change)
    taught = learn_regions(library, taught, workers=1)
    assert (taught.lexicon.regions.outlined, taught.words) == (1, model.words)


def test_a_released_model_learns_from_outlines_too(tmp_path):
    folder, model = (
        shutil.copytree(V1 / "photos", tmp_path / "p"),
        load_model(V1 / "model.patchword"),
    )
    list(annotate_folder(Stores(), folder, model, workers=1))
    library = open_library(Stores(), folder)
    view = library.photo(library.files[0]).joined
    largest = max(view.segments, key=lambda segment: segment.area)
    library.mark_background(view, largest.id)
    seen = learn_regions(library, model, workers=1).annotate(folder / view.file)
    background = sum(each.area for each in seen.segments if each.background)
    assert background == pytest.approx(largest.area, abs=0.1)


def test_answers_are_kept_and_put_right_what_captions_got_wrong(photos):
    model = trained(photos, background="no")
    library = open_library(Stores(), photos)
    check = RegionCheck(library, model, workers=1)
    first = check.next_question()
    assert len(set(first.files)) == len(check.views(first)) == 6
    check.take_back(first, check.answer(first, [True] * 6))
    assert (library.outlines(), check.next_question().areas) == ({}, first.areas)
    asked = []
    while question := check.next_question():
        value, shows = LABELS.index(question.word) + 1, []
        for file, area in zip(question.files, question.areas, strict=True):
            mask = draw_specks(int(file[:3]))[1]
            shows.append(bool((mask[area.mask(mask.shape)] == value).mean() > 0.5))
            asked.append((question.word, file, area))
        check.answer(question, shows)
    assert len(asked) == len(set(asked)) > 3 * QUESTIONS_A_WORD
    assert not any(library.photo(file).outlines for file in library.files)

    def named_share(model):
        return sum(each.area for each in model.annotate(draw_specks(900)[0]).segments if each.word)

    assert named_share(model) > 0.5
    for taught in (learn_regions(library, model, workers=1), trained(photos, background="no")):
        assert taught.lexicon.regions.answers == len(asked)
        assert named_share(taught) < 0.2
    again = RegionCheck(library, model, workers=1).next_question()
    assert not {(again.word, *each) for each in zip(again.files, again.areas, strict=True)} & set(
        asked
    )


def test_tiles_keep_their_scale_and_the_export_follows_the_full_size(tmp_path):
    small = write_specks(tmp_path / "small", range(6), masks=tmp_path / "masks", size=(400, 300))
    model = train(small, features="classic", detail="tiles", masks=tmp_path / "masks", jobs=1)
    large = write_specks(tmp_path / "large", [900], size=(2200, 1100))
    list(annotate_folder(Stores(), large, model, workers=1))
    (item,) = extract(Stores(), large, ["900.png"], model.extractor, with_patches=True)
    assert item.patches.shape[:2] == (46, 92)
    run_export(plan_export(Stores(), large, "masks", tmp_path / "out"))
    found = np.asarray(Image.open(tmp_path / "out" / "900.png.png"))
    assert iou(found > 0, draw_specks(900, (2200, 1100))[1] == 1) > 0.97
