"""What release 0.1.0 stored must open whole. The files in v1/ are never made again."""

import json
import shutil
from pathlib import Path

import pytest

from patchword_core import load_model
from patchword_core.features.backbone.published import DINOV2
from patchword_core.workflows.demo_scenes import write_scenes
from patchword_core.workflows.library import open_library
from support.cli import run
from support.pretrained import require_real

V1 = Path(__file__).parent / "v1"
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


@pytest.fixture
def photos(home, tmp_path):
    (home / "data").mkdir()
    shutil.copy(V1 / "catalog.sqlite", home / "data")
    return shutil.copytree(V1 / "photos", tmp_path / "moved")


def assert_decisions_stand(folder):
    library = open_library(folder)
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
