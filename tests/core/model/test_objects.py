from types import SimpleNamespace

import numpy as np
import pytest

from patchword_core.learning.objects.detector import Calibration, Found
from patchword_core.model.objects import with_objects
from patchword_core.predictions import Prediction


def predicted(score, misses, count, known):
    """One word's prediction, from a photo's `score` for it and so many sure objects."""
    calibration = Calibration(1.0, np.zeros(1), 0.5, np.array([misses]))
    detector = SimpleNamespace(taught=SimpleNamespace(words=np.arange(1)), calibration=calibration)
    boxes, masks = np.tile([0, 0, 0.5, 0.5], (count, 1)), np.ones((count, 1, 1), bool)
    found = Found(np.zeros(count, int), np.full(count, 0.9), boxes, masks)
    photo = Prediction(9, 9, np.array([score], np.float32), np.zeros(1), *[np.zeros(0)] * 4)
    return with_objects(photo, found, detector, np.array([0.5]), known)


@pytest.mark.parametrize("known", [0, 1])
def test_no_object_rules_a_word_out_only_if_its_objects_are_usually_found(known):
    assert predicted(0.8, 0.05, 0, known).scores[0] < 0.5
    assert predicted(0.8, 0.5, 0, known).scores[0] > 0.5
    assert predicted(0.8, 1.0, 0, known).scores[0] == pytest.approx(0.8)


def test_regions_never_take_away_the_objects_of_a_word_that_only_outlines_taught():
    assert len(predicted(0.01, 1.0, 1, known=0).objects) == 1


def test_many_objects_leave_a_word_a_guess():
    assert predicted(0.9999, 0.05, 30, known=1).scores[0] <= 1 - 1e-6
