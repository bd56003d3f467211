"""Training on fixed cameras: the model finds the animal, and names that."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageDraw

from patchword_core import PatchwordError, load_model, train
from patchword_core.extraction.backbones.published import DINOV2
from patchword_core.figures import findings
from patchword_core.learning.scoring.quality import GroundTruth
from patchword_core.learning.words.fitting import HeldOut
from patchword_core.library import open_library
from patchword_core.model.format import identified
from patchword_core.model.model import Model
from patchword_core.store.stores import Stores
from patchword_core.training.evaluation_set import EvaluationSet
from patchword_core.training.groups import Sites
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.evaluate import evaluate_model
from support.cli import run
from support.pretrained import require_real
from support.traps import ANIMALS, WITH_ANIMAL, centre_of, write_survey


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """A model that was shown no empty frames, and some new sites."""
    require_real(DINOV2)
    root = tmp_path_factory.mktemp("survey")
    write_survey(root / "new", range(20, 22))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATCHWORD_HOME", str(root / "home"))
        train(write_survey(root / "train", range(8)), jobs=1).save(root / "traps.patchword")
    return root


@pytest.fixture
def model(survey):
    return load_model(survey / "traps.patchword")


def test_new_sites_get_one_species_and_their_empty_frames_none(survey, model):
    found = [
        one.prediction() for one in annotate_folder(Stores(), survey / "new", model, workers=1)
    ]
    words = [[model.words[word] for word in one.objects.words] for one in found]
    assert words == [["fox"]] * 3 + [[]] * 2 + [["jay"]] * 3 + [[]] * 2
    assert [int(model.lexicon.choose(one.scores).sum()) for one in found] == list(map(len, words))
    assert [one.presence > 0.5 for one in found] == list(map(bool, words))


def test_two_animals_in_a_single_frame_have_boxes_and_regions_of_its_word(survey, model):
    photo, centres = Image.open(survey / "new/site20/IMG_0005.png"), [(20, 20), (70, 50)]
    for centre in centres:
        ImageDraw.Draw(photo).circle(centre, 8, ANIMALS["fox"])
    found = model.annotate(photo)
    assert [one.word for one in (*found.words, *found.objects)] == ["fox"] * 3
    boxes = np.array(sorted(one.box for one in found.objects))
    assert boxes == pytest.approx(np.array([(x - 8, y - 8, 17, 17) for x, y in centres]), abs=6)
    assert [found.segments[found.segment_map[y, x]].word for x, y in centres] == ["fox"] * 2
    assert sum(one.area for one in found.segments if not one.background) < 0.1


@pytest.mark.parametrize(("is_survey", "f1"), [(False, 1), (True, 0.5)])
def test_a_surveys_overall_figures_are_those_of_new_sites(model, is_survey, f1):
    truth, scenes, ones = np.eye(2, dtype=int)[[0, 1] * 4], np.arange(8), np.ones(8)
    ground_truth = GroundTruth(truth, ones == 0, scenes, ones)
    scored = EvaluationSet(scenes, ground_truth, Sites("folder", scenes), False)
    held_out = [HeldOut(1.0 * truth, ones), HeldOut(1.0 * truth[[0, 1, 1, 0] * 2], ones)]
    quality = scored.quality(model.lexicon, held_out, 1, is_survey)
    assert (quality.model.f1, quality.new_site.scores.f1) == (f1, 0.5)
    assert findings(quality)[0].endswith("The overall figures are these.") == is_survey


def test_training_frames_that_were_saved_again_cannot_test_the_model(model, tmp_path):
    folder = write_survey(tmp_path / "copies", range(2))
    for path in folder.glob("*/*.png"):
        Image.open(path).copy().save(path, compress_level=1)
    with pytest.raises(PatchwordError, match="or from copies of them"):
        evaluate_model(Stores(), folder, model, workers=1)


def test_an_animal_that_gets_no_word_is_no_guess_but_has_a_crop_and_a_count(model, tmp_path):
    folder, file = write_survey(tmp_path / "new", [20]), "site20/IMG_0001.png"
    (folder / "captions.csv").unlink()
    lexicon = replace(model.learned.lexicon, thresholds=np.full(2, 1 - 1e-7))
    unsure = Model(identified(replace(model.learned, lexicon=lexicon)))
    list(annotate_folder(Stores(), folder, unsure, workers=1))
    library = open_library(Stores(), folder)
    assert not any(view.words or view.objects for view in library.views())
    (burst,) = library.bursts({file: tuple(library.files)})
    assert len(burst.boxes) == WITH_ANIMAL
    library.give_species(burst.as_species("jay"))
    assert [one.individuals for one in library.sightings(library.files)] == [1] * WITH_ANIMAL


def test_likeness_follows_the_animal_and_not_its_place(survey, model, tmp_path):
    folder = write_survey(tmp_path / "foxes", (20, 22))
    list(annotate_folder(Stores(), folder, model, workers=1))
    alike = open_library(Stores(), folder).similar(["site20/IMG_0001.png"], 5)
    assert sorted(file[-5] for file, _ in alike) == list("12233")


def test_boxes_teach_the_finder_and_are_scored(survey, tmp_path, monkeypatch):
    monkeypatch.setenv("PATCHWORD_HOME", str(survey / "home"))
    for name, sites in (("boxed", range(8)), ("checked", (20, 21))):
        folder = write_survey(tmp_path / name, sites)
        (folder / "captions.csv").unlink()
        for site, frame in product(sites, range(WITH_ANIMAL)):
            x, y = centre_of(site, frame)
            corners = [[x - 9, y - 9], [x + 9, y + 9]]
            shape = {"label": list(ANIMALS)[site % 2], "points": corners, "shape_type": "rectangle"}
            path = folder / f"site{site:02}/IMG_{frame + 1:04}.json"
            path.write_text(json.dumps({"shapes": [shape], "imageWidth": 96, "imageHeight": 72}))
    boxed = train(tmp_path / "boxed", jobs=1, detail="normal")
    finder, unboxed = boxed.learned.animals.finder, load_model(survey / "traps.patchword")
    assert not np.allclose(finder.weights, unboxed.learned.animals.finder.weights)
    assert evaluate_model(Stores(), tmp_path / "checked", boxed, workers=1).objects.f1 > 0.9


def test_whole_frames_are_kept_where_the_word_is_not_what_moves(survey, tmp_path):
    folder, rows = write_survey(tmp_path / "seasons", range(0, 16, 2)), ["file_name,keywords"]
    for path in sorted(folder.glob("*/*[123].png")):
        word = ("grass", "snow")[int(path.parent.name[-2:]) // 2 % 2]
        with Image.open(path) as photo:
            ImageDraw.Draw(photo).rectangle((0, 62, 96, 72), "green" if word == "grass" else word)
            photo.save(path)
        rows.append(f"{path.relative_to(folder).as_posix()},{word}")
    (folder / "captions.csv").write_text("\n".join(rows))
    result = run("train", folder, "-o", tmp_path / "m", "--jobs", 1, "--group-by", "folder")
    assert "whole frames were named better" in result.err
    assert load_model(tmp_path / "m").learned.animals is None
