"""How long training and annotating would take, from the machine's speed and the size of the job.

The constants are in units of `Speed.arithmetic`. tests/benchmarks/estimates.py checks them.
"""

from dataclasses import dataclass

from patchword_core.model.options import TrainOptions
from patchword_core.training.speed import Speed

MORE_PHOTOS = 1000
# Assumed, since measuring it would take a connection.
DOWNLOAD_MEGABITS = 50

_LEARNING, _LEARNING_AT_LEAST = 1.0, 300
_PATCH_CLASSIFIER, _SCORING_OUTLINES = 500, 800
_READING_A_PHOTO, _PREDICTING_A_PHOTO, _PREDICTING_A_WORD = 0.6, 1.5, 0.004
_PAINTING_A_PATCH, _SAMPLING_A_PATCH, _MARKING_A_PHOTO = 0.012, 0.002, 4
_SAMPLED_PHOTOS, _SAMPLED_PATCHES = 240, 600_000
# The starter vocabulary and the landmarks, against which SigLIP's words are judged.
_EVERYDAY_WORDS = 370


@dataclass(frozen=True)
class Workload:
    """A training run. Of its `photos`, `described` have their features in the cache.

    `paints` says whether its model gets a patch classifier, and `download` is in bytes.
    """

    options: TrainOptions
    photos: int
    described: int
    outlined: int
    words: int
    paints: bool
    download: int


@dataclass(frozen=True)
class Times:
    """Seconds by the clock: to train, with any download, and to annotate MORE_PHOTOS."""

    training: float
    annotating: float


def estimate_times(speed: Speed, job: Workload, cores: float) -> Times:
    """Photos are described on all the `cores`, and the rest is counted on one."""
    features, detail, unit = job.options.features, job.options.detail, speed.arithmetic
    patches, is_classic = speed.patches[detail], features == "classic"
    describing = speed.classic if is_classic else speed.deep[detail]
    describing += speed.siglip * (features == "best")
    # A backbone's tokens come with the features. Classic ones are made only when needed.
    tokens = speed.classic_tokens[detail] if is_classic and job.paints else 0
    sampled = min(job.photos, _SAMPLED_PHOTOS, _SAMPLED_PATCHES / patches)
    sampled *= job.paints or not is_classic

    new = job.photos - job.described
    shared = new * describing + min(new, sampled + job.outlined) * (tokens and tokens + describing)
    if features == "best" and not job.described:
        shared += (job.words + _EVERYDAY_WORDS) * speed.siglip_word
    alone = unit * (
        _LEARNING_AT_LEAST
        + _LEARNING * job.photos**0.75 * job.words**0.5
        + _READING_A_PHOTO * job.photos
        + _SAMPLING_A_PATCH * sampled * patches
        + _PATCH_CLASSIFIER * job.paints
        + _SCORING_OUTLINES * bool(job.outlined)
        + _MARKING_A_PHOTO * job.outlined
    )
    downloading = job.download * 8 / (DOWNLOAD_MEGABITS * 1e6)

    in_workers = describing + tokens + unit * _PAINTING_A_PATCH * patches * job.paints
    predicting = unit * (_PREDICTING_A_PHOTO + _PREDICTING_A_WORD * job.words)
    a_photo = max((in_workers + predicting) / cores, predicting)
    return Times(downloading + shared / cores + alone, MORE_PHOTOS * a_photo)
