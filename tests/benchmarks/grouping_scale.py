"""Time and memory of finding groups, on made-up vectors of the deep kind's size.

    python tests/benchmarks/grouping_scale.py

Half of the photos are alone, and half in bursts of ten. No name or time helps, and the order is
random, so the share of bursts found whole measures the search for neighbours.
"""

import time

import numpy as np
from measuring import peak_megabytes

from patchword_core.learning.scenes.grouping import Clues, find_groups
from patchword_core.learning.vectors import unit
from patchword_core.progress import Progress

SIZE, SUBJECTS, BURST = 893, 300, 10


def made_up(photos):
    """Scenes of one subject lie 0.3 apart, and the frames of a burst 0.04."""
    rng = np.random.default_rng(0)
    bursts = photos // 2 // BURST
    scenes = rng.permutation(
        np.r_[np.arange(bursts).repeat(BURST), bursts + np.arange(photos // 2)]
    )
    # As in real vectors, a few directions hold most of the variance.
    spectrum = (np.arange(SIZE, dtype=np.float32) + 10) ** -0.75

    def directions(count):
        return unit(rng.standard_normal((count, SIZE), np.float32) * spectrum)

    centres = 0.65 * directions(scenes.max() + 1)
    centres += directions(SUBJECTS)[rng.integers(SUBJECTS, size=len(centres))]
    vectors = np.empty((photos, SIZE), np.float32)
    for rows in np.array_split(np.arange(photos), 100):
        vectors[rows] = unit(unit(centres[scenes[rows]]) + 0.2 * directions(len(rows)))
    miniatures = rng.integers(0, 240, (len(centres), 12, 12, 3), np.uint8)[scenes]
    miniatures += rng.integers(0, 16, miniatures.shape, np.uint8)
    rows = np.arange(photos)
    return Clues(vectors, miniatures, np.full(photos, np.nan), rows, rows), scenes


def measure(photos):
    clues, scenes = made_up(photos)
    start = time.process_time()
    groups = find_groups(clues, Progress()).groups
    seconds = time.process_time() - start
    pairs = np.unique(np.column_stack([scenes, groups]), axis=0)
    split, mixed = ((np.bincount(column) > 1).sum() for column in pairs.T)
    peak = peak_megabytes() / 1000
    print(
        f"{photos:,} photos: {seconds:.1f} CPU s, peak {peak:.2f} GB with the vectors; "
        f"{split} of {photos // 2 // BURST:,} bursts split, {mixed} groups mixed"
    )
    return seconds


if __name__ == "__main__":
    before, large, after = measure(10_000), measure(100_000), measure(10_000)
    print(f"Ratio {2 * large / (before + after):.1f}")
