"""How much each part of a photo's vector should count, found by holding out groups.

Colour tells a sunset from a snowfield, but in a camera trap it tells only which camera it was.
"""

from dataclasses import replace

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.words.kernel_ridge import tune, tuning_sample
from patchword_core.progress import Progress

_FACTORS = (0.0, 0.5, 0.7, 1.4, 2.0)
# The given weights suit most photos, so leaving them has to lower the error by this share.
_LEAST_GAIN = 0.003


def reweighed(
    scaling: Scaling,
    vectors: Floats,
    truth: Ints,
    holdout: Holdout,
    rng: np.random.Generator,
    progress: Progress,
) -> Scaling:
    """Each block after the first is tried at other lengths in turn, the last block first."""
    rows, sample = tuning_sample(truth, holdout, rng)
    vectors, truth = vectors[rows], truth[rows]

    def error(candidate: Scaling) -> float:
        progress.checkpoint()
        return tune(candidate(vectors), truth, sample, sharpnesses=(1.0,))[0]

    usual, blocks = error(scaling), np.arange(len(scaling.block_lengths))
    least, best = usual, scaling
    for block in blocks[:0:-1]:
        lengths = [best.block_lengths * np.where(blocks == block, f, 1) for f in _FACTORS]
        candidates = [replace(best, block_lengths=each.astype(np.float32)) for each in lengths]
        errors = list(map(error, candidates))
        if min(errors) < least:
            least, best = min(errors), candidates[int(np.argmin(errors))]
    return best if least < (1 - _LEAST_GAIN) * usual else scaling
