"""The backbone runs once for a photo, however often a model learns."""

from dataclasses import replace

import numpy as np
import pytest

from patchword_core.extraction import extracting
from patchword_core.extraction.backbones.dinov2 import Dinov2
from patchword_core.extraction.extractor import FeatureExtractor, PaintingExtractor
from patchword_core.learning.animals.finder import Finder
from patchword_core.learning.patches.classifier import Network, PatchClassifier
from patchword_core.options import TrainOptions
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.cache import cache_usage, set_cache_limit
from support.clips import visit, write_clip
from support.pretrained import WIDTH, use_tiny_models
from support.specks import write_specks

# The tiny backbone is narrower than the vector that an extractor expects.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def photos(tmp_path):
    return write_specks(tmp_path / "photos", range(6), captions=False)


@pytest.fixture
def look(photos, tmp_path, monkeypatch):
    """Extracts the photos' features, and gives the number of the backbone's runs with them."""
    use_tiny_models(tmp_path / "weights", monkeypatch)
    runs, tokens = [], Dinov2.grid_tokens
    monkeypatch.setattr(Dinov2, "grid_tokens", lambda *given: runs.append(1) or tokens(*given))

    def look(extractor, **options):
        runs.clear()
        files = sorted(path.name for path in photos.iterdir())
        found = extracting.extract(Stores(), photos, files, extractor, workers=1, **options)
        features = [one.features for one in found]
        return len(runs), features

    return look


@pytest.fixture
def slow_clock(monkeypatch):
    """A second passes between any two uses of the cache, which orders them only to the second."""
    now = iter(range(10**9, 2 * 10**9))
    monkeypatch.setattr("patchword_core.store.cache.time.time", lambda: next(now))


def plain(**options):
    return FeatureExtractor.for_training(Stores().places, TrainOptions(**options), Progress())


def taught(extractor, seed, **parts):
    """The extractor of a model that has learned once more."""
    rng = np.random.default_rng(seed)
    layers = (rng.standard_normal(shape, np.float32) for shape in ((WIDTH, 4), 4, (4, 2), 2))
    classifier = PatchClassifier(Network(*layers), np.arange(2), 0, False)
    return PaintingExtractor(**vars(extractor), classifier=classifier, model_id=str(seed), **parts)


@pytest.mark.parametrize("detail", ["normal", "fine", "tiles"])
def test_kept_tokens_give_what_the_backbone_would(look, photos, detail):
    write_clip(photos / "visit.mp4", visit())
    extractor = plain(detail=detail)
    assert look(extractor)[0] > 7
    later = taught(replace(extractor, segments=9), 1)
    runs, from_kept = look(later)
    assert (runs, len(from_kept[0]["blobs"])) == (0, 9)
    Stores().cache.clear()
    np.testing.assert_equal(look(later)[1], from_kept)


def test_animals_are_cropped_again_only_for_another_finder(look):
    extractor = plain().for_animals(None)
    first, second = (Finder(weights, 0) for weights in np.eye(2, WIDTH, dtype=np.float32))
    runs, before = look(taught(extractor, 1, finder=first))
    assert runs >= 12
    runs, after = look(taught(extractor, 2, finder=first))
    assert runs == 0
    np.testing.assert_equal(after[0]["animal_vectors"], before[0]["animal_vectors"])
    assert look(taught(extractor, 3, finder=second))[0] >= 6


def test_a_long_run_keeps_tokens_only_where_asked(look, monkeypatch):
    monkeypatch.setattr(extracting, "MOST_WITH_TOKENS", 5)
    assert look(plain(), keep_patches=["003.png"])[0] == 6
    assert look(taught(plain(), 1))[0] == 5


def test_a_full_cache_does_not_evict_the_tokens_that_come_next(look, slow_clock):
    look(plain())
    for number in range(40):
        Stores().cache.put("thumbnails", str(number), bytes(20_000))
    set_cache_limit(Stores(), cache_usage(Stores()).size + 50_000)
    assert [look(taught(plain(), seed))[0] for seed in range(6)] == [0] * 6
    assert Stores().cache.get("thumbnails", "0") is None


def test_a_folder_too_large_for_the_cache_keeps_the_same_photos_tokens(look, slow_clock):
    look(plain())
    a_photo = cache_usage(Stores()).kinds["patches"][1] // 6
    Stores().cache.clear()
    set_cache_limit(Stores(), 6 * a_photo)
    assert [look(taught(plain(), seed))[0] for seed in range(4)] == [6, 3, 3, 3]
