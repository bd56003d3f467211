"""Models of version 2, which release 0.2.0 trained on synthetic scenes."""

import pytest

from patchword_core import load_model
from patchword_core.extraction.backbones.published import DINOV2, SIGLIP
from support.pretrained import require_real
from support.released import V2, assert_holds, recorded, shares, stored_in_model

# Each kind, with the weights that it needs.
MODELS = {
    "default-model": [DINOV2],
    "best-model": [DINOV2, SIGLIP],
    # Fine detail, masks, and words that later outlines added.
    "classic-model": [],
    # Tiles, a background, empty frames and pooled bursts.
    "survey-model": [DINOV2],
}


@pytest.mark.parametrize("name", MODELS)
def test_a_model_keeps_its_words_and_figures(name):
    stored, expected = stored_in_model(load_model(V2 / f"{name}.patchword")), recorded(V2 / name)
    assert_holds(stored, {part: expected[part] for part in stored})


@pytest.mark.parametrize("name", MODELS)
def test_a_model_sees_what_it_saw(name):
    for weights in MODELS[name]:
        require_real(weights)
    expected = recorded(V2 / name)
    found = load_model(V2 / f"{name}.patchword").annotate(V2 / expected["photo"])
    # Decoders and 8-bit kernels differ a little between machines, and a segment may change hands.
    assert found.scores == pytest.approx(expected["scores"], abs=0.08)
    areas = shares(found.segments)
    assert sum(min(areas[name], area) for name, area in expected["shares"].items()) > 0.8
