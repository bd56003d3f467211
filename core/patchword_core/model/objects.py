"""A detector's objects in a prediction, which then agrees with them on the photo's words."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from patchword_core.arrays import Floats
from patchword_core.learning.objects.detector import Detector, Found, log_odds
from patchword_core.predictions import Objects, Prediction


def with_objects(
    prediction: Prediction, found: Found, detector: Detector, thresholds: Floats, known: int
) -> Prediction:
    """The prediction with those of the objects whose words it then has.

    The whole photo and its objects each give a word a margin in log-odds, and the two are added.
    Finding no object counts against a word as far as its objects were found on held-out photos.
    The CRF has the first `known` words. The others' regions count only as far as those were missed,
    and never against an object.
    """
    words, calibration = detector.taught.words, detector.calibration
    none_right = np.exp(np.bincount(found.words, np.log1p(-0.99 * found.scores), len(thresholds)))
    by_objects = log_odds(1 - none_right[words]) - log_odds(np.array(0.99 * calibration.threshold))
    misses, is_found = calibration.misses, np.isin(words, found.words)
    by_objects = np.where(is_found, by_objects, (1 - misses) * np.log(misses))
    before = log_odds(prediction.scores[words])
    by_regions = misses * np.where(is_found, before.clip(0), before)
    after = np.where(words < known, before, by_regions) + by_objects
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
