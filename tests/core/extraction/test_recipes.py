import json
from dataclasses import replace

import pytest

from patchword_core import PatchwordError, load_model, train
from patchword_core.extraction.backbones import runtime
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.extraction.recipes import RECIPES
from support.released import V1


def test_a_new_recipe_lives_beside_the_old(scenes, studio, tmp_path, monkeypatch):
    photo, path = V1 / "photos" / "scene-1000.jpg", tmp_path / "second.patchword"
    before = load_model(V1 / "model.patchword").annotate(photo).scores
    with monkeypatch.context() as patch:
        patch.setitem(RECIPES, 4, replace(RECIPES[3], vectors_as=4, max_side=64))
        train(scenes, features="classic", jobs=1).save(path)
        first, second = load_model(studio / "model.patchword"), load_model(path)
        assert (first.extractor.recipe, second.extractor.recipe) == (3, 4)
        # The same photos, whose features under the old recipe were in the cache.
        assert second.quality != first.quality
        assert second.annotate(photo).segment_map.shape[1] == 64
        assert load_model(V1 / "model.patchword").annotate(photo).scores == before
    expected = json.loads((V1 / "expected.json").read_bytes())["model"]["scores"]
    assert before == pytest.approx(expected, abs=0.08)
    with pytest.raises(PatchwordError, match="newer Patchword"):
        load_model(path)


def test_the_cache_key_holds_the_graphs_version_and_precision(monkeypatch):
    deep, classic = (
        FeatureExtractor(1, "deep", 16, "ncut", ("0" * 64,)),
        FeatureExtractor(1, "classic", 9, "ncut"),
    )
    keys = {deep.key, classic.key}
    monkeypatch.setattr(runtime, "GRAPH_VERSION", 99)
    keys |= {deep.key, classic.key}
    monkeypatch.setattr(runtime, "gpu_providers", lambda: ["CUDAExecutionProvider"])
    assert len(keys | {deep.key, classic.key}) == 4
    assert replace(deep, segments=8).vector_key == deep.vector_key


def test_recipes_that_differ_only_in_the_cut_share_vectors_and_tokens_but_not_features():
    first, second = (FeatureExtractor(recipe, "classic", 9, "ncut") for recipe in (1, 2))
    assert (first.vector_key, first.patches_key) == (second.vector_key, second.patches_key)
    assert first.features_key != second.features_key
