"""Objects from end to end, on drawn discs and with the real backbone."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw

from patchword_core import PatchwordError, load_model
from patchword_core.extraction.backbones.dinov2 import Dinov2
from patchword_core.extraction.backbones.published import DINOV2
from patchword_core.learning.objects import fitting
from patchword_core.library import open_library
from patchword_core.outlines.editing.loop import IncrementalTrainer
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.editing.similar import SimilarObjects
from patchword_core.outlines.geometry.areas import box_area
from patchword_core.outlines.geometry.outline import FINISHED, Outline
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training import objects
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.learn_regions import learn_regions
from support.cli import run
from support.pretrained import require_real

SIDE, THING = 224, 50


def draw(seed, with_tile=False):
    """A photo of three discs, or two and a tile, and each one's word and (x, y, width, height)."""
    rng = np.random.default_rng(seed)
    coarse = rng.integers(60, 140, (6, 6, 3), np.uint8)
    image = Image.fromarray(coarse).resize((SIDE, SIDE))
    things, pen = [], ImageDraw.Draw(image)
    for number, spot in enumerate(rng.permutation(9)[:3]):
        x, y = (np.array(divmod(spot, 3)) * 72 + rng.integers(5, 20, 2)).tolist()
        is_tile = with_tile and number == 0
        shape = pen.rectangle if is_tile else pen.ellipse
        shape((x, y, x + THING, y + THING), "blue" if is_tile else "orange", "black", 2)
        things.append(("tile" if is_tile else "disc", [x, y, THING, THING]))
    return image, things


def write(folder, seeds):
    """Photos and their COCO file. Only the photo with seed 0 has a tile."""
    folder.mkdir(exist_ok=True)
    ids, images, annotations = {"disc": 1, "tile": 2}, [], []
    for seed in seeds:
        image, things = draw(seed, with_tile=seed == 0)
        image.save(folder / f"{seed}.png")
        images.append({"id": seed, "file_name": f"{seed}.png", "width": SIDE, "height": SIDE})
        annotations += [{"image_id": seed, "category_id": ids[w], "bbox": b} for w, b in things]
    words = [{"id": number, "name": word} for word, number in ids.items()]
    coco = {"images": images, "annotations": annotations, "categories": words}
    (folder / "objects.json").write_text(json.dumps(coco))
    return folder


@pytest.fixture(scope="module", autouse=True)
def brief_training():
    require_real(DINOV2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(objects, "CROPS_A_PHOTO", 2)
        patch.setattr(fitting, "STEPS", 0.1)
        yield


@pytest.fixture(scope="module")
def taught(tmp_path_factory, brief_training):
    root = tmp_path_factory.mktemp("objects")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATCHWORD_HOME", str(root / "home"))
        result = run(
            "train", write(root / "train", range(6)), "-o", root / "m.patchword", "--jobs", 1
        )
    assert result.code == 0, result.err
    return root, result


@pytest.fixture
def model_file(taught, home):
    shutil.copytree(taught[0] / "home" / "cache", home / "cache", dirs_exist_ok=True)
    return taught[0] / "m.patchword"


def test_training_leads_with_the_objects_and_says_why_a_word_has_no_figures(taught):
    assert taught[1].out.startswith("It finds ")
    assert "tile: It is on one photo" in taught[1].out
    assert "guessing" not in taught[1].err


def test_a_photo_has_the_words_of_its_objects(model_file):
    model = load_model(model_file)
    seen = model.annotate(draw(50)[0])
    assert [one.word for one in seen.objects] == ["disc"] * 3
    assert [one.word for one in seen.words] == ["disc"]
    assert seen.words[0].score <= 1 - 1e-6
    assert model.lexicon.regions.objects.scores.count_error < 0.3


def test_evaluate_scores_objects(model_file, tmp_path):
    folder = write(tmp_path / "test", range(50, 53))
    result = run("evaluate", folder, "-m", model_file, "--json", "--jobs", 1)
    scores = json.loads(result.out)["objects"]
    assert list(scores) == ["map50", "precision", "recall", "f1", "count_error"]
    assert scores["f1"] > 0.8


def test_annotating_after_learning_again_needs_no_backbone(model_file, tmp_path, monkeypatch):
    folder, model = write(tmp_path / "more", range(7)), load_model(model_file)
    draw(60)[0].save(folder / "60.png")
    list(annotate_folder(Stores(), folder, model, workers=1))
    model = learn_regions(open_library(Stores(), folder), model, workers=1)
    assert model.lexicon.regions.objects.photos == 7
    monkeypatch.delattr(Dinov2, "grid_tokens")
    results = {one.file: one for one in annotate_folder(Stores(), folder, model, workers=1)}
    assert results["60.png"].fresh
    assert len(results["60.png"].prediction().objects) == 3


def test_learning_again_dwells_on_the_photos_that_changed(model_file, tmp_path, monkeypatch):
    folder, fit, new = write(tmp_path / "more", range(6)), objects.fit_detector, []

    def noting(photos, *others):
        new.extend(len(one.truth.words) for one in photos if any(v.is_new for v in one.views))
        return fit(photos, *others)

    monkeypatch.setattr(objects, "fit_detector", noting)
    coco = json.loads((folder / "objects.json").read_text())
    coco["annotations"].pop()
    (folder / "objects.json").write_text(json.dumps(coco))
    learn_regions(open_library(Stores(), folder), load_model(model_file), workers=1)
    assert new == [2]


def test_the_loop_trains_a_first_model_from_drawn_boxes(model_file, tmp_path):
    folder = write(tmp_path / "drawn", range(1, 7))
    (folder / "objects.json").unlink()
    library = open_library(Stores(), folder)
    trainer = IncrementalTrainer(library, None)
    assert not trainer.learn(Progress())
    for seed in range(1, 6):
        areas = [box_area(x, y, x + w, y + h, (SIDE, SIDE)) for _, (x, y, w, h) in draw(seed)[1]]
        library.change_outlines(
            {f"{seed}.png": [*(Outline("disc", a, "box") for a in areas), FINISHED]}
        )
    assert trainer.learn(Progress())
    offers, view = trainer.outline("6.png"), library.photo("6.png")
    assert len(view.objects) == 3 and not any(each.proposed(view) for each in offers.values())
    assert len(load_model(trainer.path).annotate(folder / "6.png").objects) == 3


def test_one_example_finds_the_rest_with_no_model(model_file, tmp_path):
    image, things = draw(0, with_tile=True)
    image.save(tmp_path / "photo.png")
    _, first, second = (Box(x, y, x + w, y + h) for _, (x, y, w, h) in things)
    finder = SimilarObjects(Places.of_user(), tmp_path / "photo.png")
    best = finder.find([first]).boxes[0]
    assert best.centre == pytest.approx(second.centre, abs=8)
    assert best not in finder.find([first], rejected=[best]).boxes
    with pytest.raises(PatchwordError, match="Draw a box"):
        finder.find([Box(300, 300, 400, 400)])
