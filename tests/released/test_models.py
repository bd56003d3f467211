"""Models of versions 2 and 3, which releases 0.2.0 and 0.3.0 trained on synthetic scenes."""

import numpy as np
import pytest

from patchword_core import load_model
from patchword_core.extraction.backbones.published import DINOV2, SIGLIP
from support.pretrained import require_real
from support.released import V2, V3, assert_holds, recorded, shares, stored_in_model

# Each kind, with the weights that it needs.
MODELS = {
    V2 / "default-model.patchword": [DINOV2],
    V2 / "best-model.patchword": [DINOV2, SIGLIP],
    # Fine detail, masks, and words that later outlines added.
    V2 / "classic-model.patchword": [],
    # Tiles, a background, empty frames and pooled bursts.
    V2 / "survey-model.patchword": [DINOV2],
    # The recipe that also cuts by texture.
    V3 / "classic-model.patchword": [],
    # Whole subjects on a background, and a word that captions often leave out.
    V3 / "subjects-model.patchword": [],
    V3 / "objects-model.patchword": [DINOV2],
    V3 / "animals-model.patchword": [DINOV2],
}
each_model = pytest.mark.parametrize(
    "path", MODELS, ids=lambda path: f"{path.parent.name}-{path.stem}"
)


@each_model
def test_a_model_keeps_its_words_and_figures(path):
    stored, expected = stored_in_model(load_model(path)), recorded(path)
    assert_holds(stored, {part: expected[part] for part in stored})


@each_model
def test_a_model_sees_what_it_saw(path):
    for weights in MODELS[path]:
        require_real(weights)
    expected = recorded(path)
    found = load_model(path).annotate(path.parent / expected["photo"])
    # Decoders and 8-bit kernels differ a little between machines, and a segment may change hands.
    assert found.scores == pytest.approx(expected["scores"], abs=0.08)
    areas = shares(found.segments)
    assert sum(min(areas[name], area) for name, area in expected["shares"].items()) > 0.8
    objects = expected.get("objects", [])
    assert len(found.objects) == len(objects)
    for word, score, box in objects:
        # Objects with like scores may change places.
        nearest = min(found.objects, key=lambda one: np.abs(np.subtract(one.box, box)).sum())
        assert (nearest.word, nearest.score) == (word, pytest.approx(score, abs=0.15))
        assert nearest.box == pytest.approx(box, abs=4)
