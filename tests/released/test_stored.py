"""What release 0.1.0 stored must open whole. The files in v1/ are never made again."""

import json
import shutil

import pytest

from patchword_core import load_model
from patchword_core.demo import write_scenes
from patchword_core.extraction.backbones.published import DINOV2
from patchword_core.folder.collections import folder_settings
from patchword_core.library import open_library
from patchword_core.options import CaptionOptions
from patchword_core.store.catalog.training_folders import model_key, training_folders
from patchword_core.store.stores import Stores
from support.cli import run
from support.made_up import words_of
from support.pretrained import require_real
from support.released import COAST, V1, needs_posix_paths

EXPECTED = json.loads((V1 / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["model", "deep-model"])
def test_a_version_1_model_opens_and_sees_what_it_saw(name):
    model, expected = load_model(V1 / f"{name}.patchword"), EXPECTED[name]
    assert list(model.words) == expected["words"]
    assert model.quality.model.f1 == expected["held_out_f1"]
    if name == "deep-model":
        require_real(DINOV2)
    found = model.annotate(V1 / "photos" / "scene-1000.jpg")
    # Decoders and 8-bit kernels differ a little between machines.
    assert found.scores == pytest.approx(expected["scores"], abs=0.08)
    assert expected["largest_segment"] in {segment.word for segment in found.segments}


def recorded(name):
    return json.loads((V1 / f"{name}.json").read_text(encoding="utf-8"))


def assert_has_fields(record, expected):
    assert {name: getattr(record, name) for name in expected} == expected


@pytest.mark.parametrize("name", ["paper-model", "best-model"])
def test_the_other_kinds_of_model_keep_their_words_and_quality(name):
    model, expected = load_model(V1 / f"{name}.patchword"), recorded(name)
    assert list(model.words) == expected["words"]
    quality = expected["quality"]
    for part in ("model", "baseline"):
        assert_has_fields(getattr(model.quality, part), quality.pop(part))
    for word, figures in zip(model.quality.words, quality.pop("words"), strict=True):
        assert_has_fields(word, figures)
    assert_has_fields(model.quality, quality)


def test_a_model_with_the_papers_crf_sees_what_it_saw():
    found = load_model(V1 / "paper-model.patchword").annotate(V1 / "photos" / "scene-1000.jpg")
    assert found.scores == pytest.approx(recorded("paper-model")["scores"], abs=0.08)


@needs_posix_paths
def test_a_model_still_knows_where_its_examples_came_from(home):
    shutil.copytree(V1 / "origins", home / "data" / "origins")
    captions = CaptionOptions(sources=("tables",), word_columns=("keywords",))
    second = "gravel path,grass,sunset,cloud,balloon,mountain,brick house,tree"
    guesses = {"scene-1000.jpg": ["sand", "sky"], "scene-1001.jpg": second.split(",")}
    stores, model = Stores(), load_model(V1 / "paper-model.patchword")
    with stores.catalog.reading() as db:
        folders = training_folders(db, model_key(model.lexicon.id))
    assert list(folders.items()) == [(COAST.with_name("captioned"), {}), (COAST, guesses)]
    assert [folder_settings(stores, folder).captions for folder in folders] == [captions] * 2


def assert_decisions_stand(folder):
    library = open_library(Stores(), folder)
    first, second = (library.photo(file) for file in library.files)
    assert {word.word for word in first.words if word.decided} == {"water", "Łódź kelp"}
    assert first.rejected == ("sun",)
    assert second.share("otter") == pytest.approx(EXPECTED["otter_share"], abs=0.05)
    return first


def test_a_version_1_catalog_keeps_its_predictions_and_decisions(photos):
    view = assert_decisions_stand(photos)
    assert dict(view.scores) == pytest.approx(EXPECTED["reviewed_scores"], abs=1e-4)
    assert run("search", photos, "otter").out == "scene-1001.jpg\n"


def test_those_decisions_outlive_a_new_model(photos, tmp_path):
    model = tmp_path / "new.patchword"
    flags = ("--features", "classic", "--rounds", 1, "--jobs", 1)
    write_scenes(tmp_path / "train", range(8), captions=True, size=(64, 48))
    assert run("train", tmp_path / "train", "-o", model, *flags).code == 0
    assert run("annotate", photos, "-m", model, "--jobs", 1).code == 0
    assert_decisions_stand(photos)


def test_a_version_1_catalog_of_suggestions_opens_and_searches(photos, home):
    shutil.copy(V1 / "suggested-catalog.sqlite", home / "data" / "catalog.sqlite")
    view = open_library(Stores(), photos).photo("scene-1000.jpg")
    assert (view.kind, len(view.scores), view.segments) == ("suggested", 8, ())
    assert words_of(view, "suggested") == ["desert", "sand", "grass", "illustration"]
    assert view.scores["desert"] == pytest.approx(0.8505, abs=1e-3)
    assert run("search", photos, "grass").out == "scene-1001.jpg\nscene-1000.jpg\n"
    assert run("search", photos, "grass -sand").out == "scene-1001.jpg\n"
