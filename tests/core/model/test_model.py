import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from skimage import data

from patchword_core import PatchwordError, load_model, train
from patchword_core.demo import draw_scene, write_scenes
from patchword_core.extraction.backbones.published import DINOV2, SIGLIP
from patchword_core.model import model_file
from patchword_core.options import TrainOptions
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.evaluate import evaluate_model
from patchword_core.workflows.train import train_model
from support.pretrained import require_real

FEW = ("dog", "car", "sea", "tree", "cake")
PAPERS = {"crf": "paper", "boosting": "paper", "graph": "dense"}


@pytest.mark.parametrize("settings", [{}, PAPERS])
def test_a_saved_model_predicts_the_same_after_loading(scenes, tmp_path, settings):
    model = train_model(
        Stores(), [scenes], TrainOptions("classic", rounds=2, **settings), workers=1
    ).model
    model.save(tmp_path / "saved")
    loaded, pixels = load_model(tmp_path / "saved"), draw_scene(77, (128, 96)).pixels
    before, after = model.annotate(pixels), loaded.annotate(Image.fromarray(pixels))
    assert after.scores == pytest.approx(before.scores, abs=1e-6)
    assert after.distributions == pytest.approx(before.distributions, abs=1e-5)
    assert [segment.word for segment in after.segments] == [s.word for s in before.segments]
    assert loaded.quality == model.quality


def test_one_seed_gives_one_file_with_any_jobs(studio, tmp_path):
    train(studio / "train", features="classic", jobs=2).save(tmp_path / "two")
    assert (tmp_path / "two").read_bytes() == (studio / "model.patchword").read_bytes()
    other = train(studio / "train", features="classic", seed=1)
    assert other.lexicon.id != load_model(tmp_path / "two").lexicon.id


@pytest.mark.parametrize("shape", [(1, 1), (2, 3, 3), (1, 900, 3), (700, 4), (64, 64, 4)])
@pytest.mark.parametrize("flat", [True, False])
def test_tiny_flat_and_grey_images_work(model_path, shape, flat):
    pixels = np.random.default_rng(0).integers(0, 1 if flat else 256, shape, np.uint8)
    found = load_model(model_path).annotate(pixels)
    assert (found.height, found.width) == shape[:2]
    assert sum(segment.area for segment in found.segments) == pytest.approx(1)
    assert found.distributions.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert all(0 <= score <= 1 for score in found.scores.values())


def test_segments_like_nothing_learned_are_left_unlabelled(model_path):
    model = load_model(model_path)
    noise = np.random.default_rng(0).integers(0, 2, (96, 128, 3), np.uint8) * 255
    assert {segment.word for segment in model.annotate(noise).segments} == {None}
    scene = model.annotate(draw_scene(901, (128, 96)).pixels)
    assert sum(segment.area for segment in scene.segments if segment.word) > 0.7


def test_generosity_gives_fewer_or_more_words(model_path):
    model = load_model(model_path)
    fewer, more = (model.annotate(data.rocket(), generosity=g).words for g in (-1, 1))
    assert set(fewer) < set(more)


def test_the_real_backbone_learns_and_other_weights_are_refused(studio, tmp_path):
    require_real(DINOV2)
    model = train(studio / "test", jobs=1)
    assert model.extractor.weights == (DINOV2.files[0].sha256,)
    model.save(tmp_path / "deep")
    new, masks = tmp_path / "new", tmp_path / "masks"
    write_scenes(new, range(700, 712), captions=True, masks=masks, size=(128, 96))
    found = evaluate_model(Stores(), new, load_model(tmp_path / "deep"), masks=masks)
    assert found.trained_on == 0
    assert found.quality.model.mean_average_precision > 0.9
    assert found.pixels.pixel_accuracy > 0.4
    with pytest.raises(PatchwordError, match="other pretrained weights"):
        replace(model.extractor, weights=("0" * 64,)).prepare(Places.of_user(), Progress())


def test_the_best_features_annotate_without_the_text_tower(studio, tmp_path, monkeypatch):
    require_real(SIGLIP)
    monkeypatch.setattr("patchword_core.extraction.siglip_vectors.starter_vocabulary", lambda: FEW)
    train(studio / "test", features="best", jobs=1).save(tmp_path / "best")
    monkeypatch.delattr("patchword_core.extraction.siglip_vectors.TextTower")
    model, scene = load_model(tmp_path / "best"), draw_scene(900, (128, 96))
    assert model.annotate(scene.pixels).words[0].word in scene.words
    assert model.learned.crf.calibration_[0].weights[-2:].sum() > 0


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            if content is not None:
                archive.writestr(member, content)


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def header(**changes):
    return lambda text: json.dumps({**json.loads(text), **changes})


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.json", header(version=99), "newer Patchword"),
        ("model.json", header(format="other"), "not a Patchword model"),
        ("model.json", lambda _: None, "not a Patchword model"),
        ("model.json", header(words=["one"]), "damaged"),
        ("model.json", header(words=list(range(14))), "damaged"),
        ("model.json", header(sharpness=None), "damaged"),
        ("model.json", header(region_quality={"outlined": "many"}), "damaged"),
        ("model.json", header(features={"recipe": 99}), "newer Patchword"),
        ("model.json", header(features={"recipe": 1, "features": "other"}), "newer Patchword"),
        ("round0/means.npy", lambda _: None, "damaged"),
        ("round0/words.npy", lambda _: npy(np.ones((2, 2))), "damaged"),
        ("thresholds.npy", lambda _: npy(np.array([print], object)), "damaged"),
        ("link/weights.npy", lambda _: npy(np.full(6, np.nan)), "damaged"),
    ],
)
def test_a_changed_model_file_gets_one_sentence(model_path, name, change, message):
    rewrite(model_path, name, change)
    with pytest.raises(PatchwordError, match=message):
        load_model(model_path)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda whole: whole[: len(whole) // 2], "damaged"),
        (lambda whole: whole[:90_000] + bytes(64) + whole[90_064:], "damaged"),
        (lambda whole: b"", "not a Patchword model"),
    ],
)
def test_a_spoiled_model_file_gets_one_sentence(model_path, spoil, message):
    model_path.write_bytes(spoil(model_path.read_bytes()))
    with pytest.raises(PatchwordError, match=message):
        load_model(model_path)


def test_a_model_past_the_size_limit_is_refused_unread(model_path, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(PatchwordError, match="past the limit"):
        load_model(model_path)


def test_a_failed_save_leaves_the_earlier_model_whole(model_path, monkeypatch):
    def full_disk(*arguments, **keywords):
        raise OSError(28, "No space left on device")

    model, before = load_model(model_path), model_path.read_bytes()
    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(PatchwordError, match="No space left"):
        model.save(model_path)
    assert model_path.read_bytes() == before
    assert list(model_path.parent.iterdir()) == [model_path]
