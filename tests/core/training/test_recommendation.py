"""What is recommended for which photos, and the times that go with it."""

import socket

import numpy as np
import pytest
from huggingface_hub import constants

from patchword_core.errors import PatchwordError
from patchword_core.folder.captions.scan import ScannedPhoto
from patchword_core.library import Library
from patchword_core.options import TrainOptions
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.recommendation import Material, recommend_detail, recommend_features
from patchword_core.workflows import estimate
from patchword_core.workflows.describing import describe_photos
from patchword_core.workflows.estimate import Estimator
from patchword_core.workflows.survey import survey_folder
from support.cli import run
from support.pretrained import write_tiny_dinov2
from support.specks import write_specks
from support.speed import SPEED
from support.traps import write_survey

ALL = ("classic", "deep", "best")
PHONE, SMALL, MOSAIC = (4000, 3000), (640, 480), (12_000, 8000)


@pytest.fixture
def no_weights(tmp_path, monkeypatch):
    monkeypatch.delenv("PATCHWORD_WEIGHTS", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It connected."))


@pytest.mark.parametrize(
    ("counts", "language", "within_reach", "features"),
    [
        ({"cow": 40, "owl": 11, "yak": 3}, "en", ALL, "deep"),
        ({"cow": 40, "owl": 10, "yak": 3}, "en", ALL, "best"),
        ({"owl": 3}, "English", ALL, "best"),
        ({"Kuh": 40, "Eule": 10, "Yak": 3}, "de", ALL, "deep"),
        ({"Kuh": 40, "Eule": 10, "Yak": 3}, "en", ALL, "deep"),
        ({"red_fox": 3, "Birds|Tern": 3}, "en", ALL, "best"),
        ({"牛": 40, "梟": 10, "yak": 3}, "en", ALL, "deep"),
        ({"owl": 3}, "en", ALL[:2], "deep"),
        ({"owl": 3}, "en", ALL[:1], "classic"),
    ],
)
def test_best_is_for_english_words_with_few_examples(counts, language, within_reach, features):
    assert recommend_features(counts, language, within_reach)[0] == features


def things(size, side, kind):
    """One outline for a dozen squares, as a mask gives them."""
    shape = size[1] // 4, size[0] // 4
    mask = np.zeros(shape, bool)
    for number in range(12):
        left = number * (side // 2)
        mask[: side // 4, left : left + side // 4] = True
    area = Area.of(mask)
    return lambda: [Outline(None, Area.of(~mask)), Outline("boat", area, kind)]


@pytest.mark.parametrize(
    ("size", "dated", "empty", "outlined", "side", "kind", "detail"),
    [
        (PHONE, True, 0, 0, 0, "", "normal"),
        (PHONE, False, 0, 0, 0, "", "normal"),
        (MOSAIC, True, 0, 0, 0, "", "normal"),
        (MOSAIC, False, 0, 0, 0, "", "tiles"),
        (PHONE, True, 5, 0, 0, "", "normal"),
        (PHONE, True, 0, 5, 60, "box", "tiles"),
        (PHONE, True, 0, 4, 60, "drawn", "normal"),
        (PHONE, True, 0, 5, 240, "box", "fine"),
        (PHONE, True, 0, 5, 1200, "box", "normal"),
        (PHONE, True, 0, 5, 1200, "drawn", "fine"),
        (PHONE, True, 0, 5, 60, "answer", "normal"),
        (SMALL, True, 0, 5, 12, "drawn", "fine"),
    ],
)
def test_detail_follows_the_things_more_than_the_pixels(
    size, dated, empty, outlined, side, kind, detail
):
    photos = [ScannedPhoto("a.jpg", *size, captured=1e9 if dated else None)] * 20
    outlines = [things(size, side, kind)] * outlined if outlined else []
    assert recommend_detail(Material(photos, empty, outlines), Progress())[0] == detail


def test_someone_after_cover_or_masks_gets_fine_detail():
    material = Material([ScannedPhoto("a.jpg", *PHONE)], 0, [], for_regions=True)
    assert recommend_detail(material, Progress())[0] == "fine"


def test_scan_prints_the_recommendation(tmp_path, no_weights, monkeypatch):
    folder = write_specks(tmp_path / "specks", range(6))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert "Recommended: --features best --detail normal. Most words" in run("scan", folder).out
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "Recommended: --features classic" in run("scan", folder).out


def times_for(folder, workers=1):
    survey = survey_folder(Stores(), folder, None, Progress())
    return Estimator(Stores(), [survey]).times(TrainOptions(), 3, workers, Progress())


def test_the_machine_is_measured_without_weights_or_a_network(tmp_path, no_weights):
    times = times_for(write_specks(tmp_path / "specks", range(6)))
    assert len(times) == 9
    assert all(np.isfinite(one.training) and one.annotating > 0 for one in times.values())
    assert {features for (features, _), one in times.items() if one.measured} == {"classic"}
    assert not (tmp_path / "hub").exists()


def test_weights_that_are_here_are_timed(tmp_path, no_weights, monkeypatch):
    write_tiny_dinov2(tmp_path / "weights")
    monkeypatch.setenv("PATCHWORD_WEIGHTS", str(tmp_path / "weights"))
    times = times_for(write_specks(tmp_path / "specks", range(6)))
    assert {features for (features, _), one in times.items() if one.measured} == {"classic", "deep"}
    assert all(one.training > 0 and one.annotating > 0 for one in times.values())


def test_a_survey_takes_longer_wherever_its_animals_are_looked_for(tmp_path, no_weights):
    times = times_for(write_survey(tmp_path / "traps", range(7)))
    assert times["deep", "normal"].annotating > 3 * times["classic", "normal"].annotating


def test_photos_that_cannot_be_read_give_no_time(tmp_path, no_weights):
    folder = write_specks(tmp_path / "specks", range(6))
    survey = survey_folder(Stores(), folder, None, Progress())
    for photo in survey.photos:
        (folder / photo.file).write_bytes(b"")
    with pytest.raises(PatchwordError, match="time is not known"):
        Estimator(Stores(), [survey]).times(TrainOptions(), 3, 1, Progress())


def test_times_allow_for_downloads_cores_and_the_cache(tmp_path, no_weights, monkeypatch):
    monkeypatch.setattr(estimate, "measure_speed", lambda *_: SPEED)
    for cost in ("_LEARNING", "_LEARNING_A_PHOTO", "_PAINTING"):
        monkeypatch.setattr(f"patchword_core.training.times.{cost}", 0)
    monkeypatch.setattr(estimate, "cpu_count", lambda only_physical_cores=False: 4)
    folder = write_specks(tmp_path / "specks", range(6))
    one, four = times_for(folder), times_for(folder, workers=None)
    assert one["deep", "normal"].training == pytest.approx(6 * 0.1 + 88.25 * 8 / 50, 0.001)
    assert (one["deep", "fine"].annotating, four["deep", "fine"].annotating) == (500, 125)
    describe_photos(Library(Stores(), folder), "classic", workers=1)
    assert times_for(folder)["classic", "normal"].training == 0 < one["classic", "normal"].training
