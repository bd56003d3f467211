"""Laying the regions that the user named over whichever segmentation a photo has now."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patchword_core.arrays import Bools, Floats
from patchword_core.catalog.decisions import Region
from patchword_core.predictions import UNLABELLED, Prediction

# A region takes the whole of a segment that it covers this much of, so as to leave no slivers.
_SWALLOWED = 0.9


def with_regions(
    prediction: Prediction, regions: Sequence[Region]
) -> tuple[Prediction, dict[int, Region]]:
    """The prediction with each region as one segment, and the regions by segment id."""
    if not regions:
        return prediction, {}
    masks = [region.mask for region in regions]
    if not len(prediction.distributions):
        prediction = replace(
            prediction,
            segment_map=np.zeros(masks[0].shape, np.int32),
            distributions=np.zeros((1, len(prediction.scores)), np.float32),
            segment_words=np.array([UNLABELLED]),
        )
    original = prediction.segment_map
    areas = np.bincount(original.ravel())
    painted = original.copy()
    distributions: list[Floats] = list(prediction.distributions)
    words = prediction.segment_words.tolist()
    named: dict[int, Region] = {}
    for region, stored in zip(regions, masks, strict=True):
        mask = _resized(stored, original.shape)
        if not mask.any():
            continue
        covered = np.bincount(original[mask], minlength=len(areas))
        swallowed = np.flatnonzero(covered >= _SWALLOWED * areas)
        mask |= np.isin(painted, [segment for segment in swallowed if segment not in named])
        mixture = covered / covered.sum() @ prediction.distributions
        # Taking a swallowed segment's id keeps the ids steady while the segmentation stands.
        target = next((int(segment) for segment in swallowed if segment not in named), len(words))
        if target == len(words):
            words.append(UNLABELLED)
            distributions.append(mixture)
        distributions[target], painted[mask], named[target] = mixture, target, region
    kept, segment_map = np.unique(painted, return_inverse=True)
    carved = replace(
        prediction,
        segment_map=segment_map.reshape(painted.shape).astype(np.int32),
        distributions=np.array(distributions, np.float32)[kept],
        segment_words=np.array(words)[kept],
    )
    return carved, {new: named[old] for new, old in enumerate(kept.tolist()) if old in named}


def _resized(mask: Bools, shape: tuple[int, ...]) -> Bools:
    rows, columns = (
        ((np.arange(new) + 0.5) * old / new).astype(int)
        for old, new in zip(mask.shape, shape, strict=True)
    )
    return np.asarray(mask[np.ix_(rows, columns)])
