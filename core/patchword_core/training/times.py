"""How long training and annotating would take, from the machine's speed and the size of the job.

The constants are in units of `Speed.arithmetic`. tests/benchmarks/estimates.py checks them.
"""

from dataclasses import dataclass

from patchword_core.options import TrainOptions
from patchword_core.training.speed import Speed

MORE_PHOTOS = 1000
# Assumed, since measuring it would take a connection.
DOWNLOAD_MEGABITS = 50

_LEARNING, _LEARNING_AT_LEAST = 1.05, 30
# From this many photos, MLBoost takes half the rounds and needs no rehearsal.
_PLENTY = 2000
_PATCH_CLASSIFIER, _SCORING_OUTLINES = 70, 450
_READING_A_PHOTO, _PREDICTING_A_PHOTO, _PREDICTING_A_WORD = 0.18, 0.5, 0.003
_PAINTING_A_PHOTO, _PAINTING_A_PATCH = 8, 0.0026
_SAMPLING_A_PATCH, _MARKING_A_PHOTO = 0.0026, 3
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
    shared = new * describing
    if tokens:
        shared += min(new, sampled + job.outlined) * (tokens + describing)
    if features == "best" and not job.described:
        shared += (job.words + _EVERYDAY_WORDS) * speed.siglip_word
    alone = unit * (
        _LEARNING_AT_LEAST
        + _LEARNING * job.photos**0.75 * job.words**0.5 / (1 + (job.photos >= _PLENTY))
        + _READING_A_PHOTO * job.photos
        + _SAMPLING_A_PATCH * sampled * patches
        + _PATCH_CLASSIFIER * job.paints
        + _SCORING_OUTLINES * bool(job.outlined)
        + _MARKING_A_PHOTO * job.outlined
    )
    downloading = job.download * 8 / (DOWNLOAD_MEGABITS * 1e6)

    # Painting decodes the photo again, at a larger size.
    painting = speed.opening + unit * (_PAINTING_A_PHOTO + _PAINTING_A_PATCH * patches)
    in_workers = describing + tokens + painting * job.paints
    predicting = unit * (_PREDICTING_A_PHOTO + _PREDICTING_A_WORD * job.words)
    a_photo = max((in_workers + predicting) / cores, predicting)
    return Times(downloading + shared / cores + alone, MORE_PHOTOS * a_photo)
