"""A detector's objects in a prediction, which then agrees with them on the photo's words."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from patchword_core.arrays import Floats
from patchword_core.learning.objects.detector import Detector, Found, log_odds
from patchword_core.predictions import Objects, Prediction

# The odds of a word that only objects can show, on a photo that has none of them.
_UNSEEN = 0.05


def with_objects(
    prediction: Prediction, found: Found, detector: Detector, thresholds: Floats, known: int
) -> Prediction:
    """The prediction with those of the objects whose words it then has.

    The whole photo and its objects each give a word a margin in log-odds, and the two are added.
    The CRF has the first `known` words. The others rest on their objects alone.
    """
    words, calibration = detector.taught.words, detector.calibration
    none_right = np.exp(np.bincount(found.words, np.log1p(-0.99 * found.scores), len(thresholds)))
    by_objects = log_odds(1 - none_right[words]) - log_odds(np.array(0.99 * calibration.threshold))
    misses = np.where(words < known, calibration.misses, _UNSEEN)
    by_objects = np.where(np.isin(words, found.words), by_objects, np.log(misses))
    before = log_odds(prediction.scores[words])
    after = np.where(words < known, before, log_odds(thresholds[words])) + by_objects
    scores, nodes = prediction.scores.copy(), prediction.node_potentials.copy()
    # A score of exactly 1 would be that of a word which a person has settled.
    scores[words] = expit(after).clip(max=1 - 1e-6)
    nodes[words] += after - before

    found = found.take((scores >= thresholds)[found.words])
    objects = in_pixels(found, prediction.width, prediction.height)
    if others := prediction.objects:
        # Animals of the words that were never outlined stay as the finder has them.
        stays = ~np.isin(others.words, words)
        pairs = zip(vars(objects).values(), vars(others).values(), strict=True)
        parts = [np.concatenate([own, other[stays]]) for own, other in pairs]
        objects = Objects(*(part[np.argsort(-parts[1], kind="stable")] for part in parts))
    return replace(prediction, scores=scores, node_potentials=nodes, objects=objects)


def in_pixels(found: Found, width: int, height: int) -> Objects:
    corners, frame = found.boxes * ((width, height) * 2), np.array([width, height])
    first = np.rint(corners[:, :2]).clip(0, frame - 1)
    boxes = np.hstack([first, (np.rint(corners[:, 2:]) - first).clip(1)]).astype(np.int32)
    return Objects(
        found.words.astype(np.int32), found.scores.astype(np.float32), boxes, found.masks
    )
