import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from patchword_core.errors import PatchwordError
from patchword_core.extraction.backbones import runtime
from patchword_core.extraction.backbones.dinov2 import Dinov2, patch_grid
from patchword_core.extraction.backbones.published import DINOV2, SIGLIP
from patchword_core.extraction.backbones.siglip import Siglip, TextTower
from patchword_core.places import Places
from patchword_core.progress import Progress
from support.pretrained import WIDTH, cosine, picture, require_real, use_tiny_models

REFERENCE = dict(np.load(Path(__file__).with_name("reference.npz")))


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    return use_tiny_models(tmp_path, monkeypatch)


def agreement_of_dinov2(name, int8):
    model = Dinov2.load(Places.of_user(), int8=int8)
    for shape, size in {"square": (224, 224), "oblong": (182, 280)}.items():
        class_token, grid = model.tokens(picture(*size))
        assert grid.shape[:2] == (size[0] // 14, size[1] // 14)
        tokens = np.vstack([class_token, *grid])
        yield from cosine(tokens[::37], REFERENCE[f"{name}-{shape}"])


def agreement_of_siglip(name, text, int8):
    model = Siglip.load(Places.of_user(), int8=int8)
    tower = TextTower(Places.of_user(), model.weights, int8)
    tower.open(Progress())
    yield cosine(model.views(picture(224, 224))[0], REFERENCE[f"{name}-image"])
    yield cosine(tower.vector(text), REFERENCE[f"{name}-text"])


@pytest.mark.parametrize(("int8", "least"), [(False, 0.99999), (True, 0.995)])
def test_tiny_models_match_transformers(tiny, int8, least):
    assert min(agreement_of_dinov2("tiny", int8)) > least
    assert min(agreement_of_siglip("tiny", "a photo of fox", int8)) > least


def test_real_dinov2_matches_transformers():
    require_real(DINOV2)
    assert min(agreement_of_dinov2("real", int8=False)) > 0.9999
    assert np.mean(list(agreement_of_dinov2("real", int8=True))) > 0.98


def test_real_siglip_matches_transformers():
    require_real(SIGLIP)
    assert min(agreement_of_siglip("real", "A photo of Polar bear, café.", int8=False)) > 0.9999


def test_tokens_depend_on_nothing_but_the_photo(tiny):
    model = Dinov2.load(Places.of_user())
    photos = [picture(90 + 40 * n, 200, seed=n) for n in range(6)]
    in_turn = [model.tokens(photo)[1] for photo in photos]
    with ThreadPoolExecutor(3) as pool:
        at_once = list(pool.map(pickle.loads(pickle.dumps(model)).tokens, photos[::-1]))
    for alone, (_, together) in zip(in_turn, at_once[::-1], strict=True):
        assert np.array_equal(alone, together)


@pytest.mark.parametrize("size", [(1, 1), (1, 4000), (3000, 2)])
def test_extreme_shapes_give_finite_tokens(tiny, size):
    class_token, grid = Dinov2.load(Places.of_user()).tokens(
        np.zeros((*size, 3), np.uint8), patches=64
    )
    assert class_token.shape == (WIDTH,)
    assert np.isfinite(grid).all()


@given(st.integers(1, 30_000), st.integers(1, 30_000), st.integers(64, 1024))
def test_the_grid_keeps_the_budget_and_the_proportions(height, width, patches):
    rows, columns = patch_grid(height, width, patches)
    assert 0.4 * patches <= rows * columns <= 1.2 * patches
    assert patch_grid(width, height, patches) == (columns, rows)
    if 1 / 3 <= height / width <= 3:
        assert rows / columns == pytest.approx(height / width, rel=0.2)


def test_the_graph_is_built_once(tiny):
    first, reports = Dinov2.load(Places.of_user()), []
    assert Dinov2.load(Places.of_user(), Progress(reports.append)) == first
    assert reports == []


def test_a_damaged_graph_is_built_again(tiny):
    model = Dinov2.load(Places.of_user())
    model.graph.write_bytes(b"not a graph")
    with pytest.raises(PatchwordError, match="Try again"):
        model.tokens(picture(50, 50))
    assert Dinov2.load(Places.of_user()).tokens(picture(50, 50))[0].shape == (WIDTH,)


def test_a_gpu_gets_the_float_graph_of_the_same_weights(tiny, monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    on_cpu = Dinov2.load(Places.of_user())
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    # It is listed, as in a GPU build on a computer with no card, and does not load.
    assert Dinov2.load(Places.of_user()) == on_cpu
    assert runtime._loads("CPUExecutionProvider")
    monkeypatch.setattr(runtime, "_loads", lambda _: True)
    on_gpu = Dinov2.load(Places.of_user())
    assert (on_cpu, on_gpu) == (
        Dinov2.load(Places.of_user(), int8=True),
        Dinov2.load(Places.of_user(), int8=False),
    )
    assert on_cpu.weights == on_gpu.weights
    assert on_cpu.graph != on_gpu.graph


def test_telemetry_is_switched_off_before_any_session(tiny, monkeypatch):
    calls, session = [], onnxruntime.InferenceSession
    monkeypatch.setattr(onnxruntime, "disable_telemetry_events", lambda: calls.append("off"))
    graph = Dinov2.load(Places.of_user()).graph
    runtime._onnxruntime.cache_clear()
    calls.clear()
    monkeypatch.setattr(
        onnxruntime, "InferenceSession", lambda *a, **k: calls.append("run") or session(*a, **k)
    )
    runtime.open_session(graph)
    assert calls == ["off", "run"]
