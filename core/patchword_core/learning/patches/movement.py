"""What moves in front of a fixed camera.

There the looks that are particular to a word are those of the places where it was seen. The thing
itself is what the scene's other frames lack.
"""

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.bags import Bags

# Two frames whose looks match this well, on average, show one view.
_SAME_VIEW = 0.75
_FRAMES = 3
# Cameras are fixed if this share of the photos have such a frame, and something in them differs.
_MOSTLY = 0.75
_LEAST_CHANGE = 0.3
_BANK = 4000
_NEIGHBOURS = 8


def movement(looks: Bags, shares: Floats, groups: Ints) -> Floats | None:
    """How much each look seems to be a thing that comes and goes. None if no camera is fixed."""
    own, areas = looks.split(looks.blobs), looks.split(shares)
    changes = np.full(len(shares), np.nan)
    for photo, change in enumerate(looks.split(changes)):
        others = [other for other in np.flatnonzero(groups == groups[photo]) if other != photo]
        matches = np.array([(own[photo] @ own[other].T).max(axis=1) for other in others])
        if others and (alike := matches @ areas[photo]).max() > _SAME_VIEW:
            closest = np.argsort(-alike)[:_FRAMES]
            change[:] = 1 - matches[closest[alike[closest] > _SAME_VIEW]].mean(axis=0)
    most = np.maximum.reduceat(changes, looks.starts[:-1])
    if np.mean(most > _LEAST_CHANGE) < _MOSTLY:
        return None
    # Light and leaves change too, but what is like an animal changes in other scenes as well.
    known = np.flatnonzero(~np.isnan(changes))
    bank = known[:: 1 + len(known) // _BANK]
    elsewhere = []
    for photo, blobs in enumerate(own):
        likeness = blobs @ looks.blobs[bank].T - 2 * (groups[looks.owners[bank]] == groups[photo])
        nearest = np.argpartition(-likeness, min(_NEIGHBOURS, len(bank) - 1))[:, :_NEIGHBOURS]
        elsewhere.append(changes[bank][nearest].mean(axis=1))
    changes[np.isnan(changes)] = np.median(changes[known])
    return np.asarray(np.sqrt((np.concatenate(elsewhere) * changes).clip(0) * shares**0.25))
