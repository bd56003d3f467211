"""How quickly this machine describes some photos, measured without any pretrained weights.

The real recipe runs on a few of them, with a stand-in in place of the backbone.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from time import thread_time
from typing import TYPE_CHECKING, cast

import numpy as np
from PIL import Image

from patchword_core.arrays import Floats, Pixels
from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.extraction.backbones.stand_in import (
    DINOV2_WIDTH,
    SIGLIP_WIDTH,
    cpu_seconds,
    encoder_seconds,
)
from patchword_core.extraction.detail import patch_shape
from patchword_core.extraction.extractor import Stages
from patchword_core.extraction.features.patches import tiled_tokens
from patchword_core.extraction.recipes import RECIPES, Tools, newest_recipe
from patchword_core.extraction.workers import OneThread
from patchword_core.folder.signatures import signature_of_image
from patchword_core.images.loading import load_image
from patchword_core.options import Detail, FeatureKind, TrainOptions, default_segments
from patchword_core.progress import Progress

if TYPE_CHECKING:
    from patchword_core.extraction.backbones.dinov2 import Dinov2

# Among the photos in order of size.
_TIMED_PLACES = (0.5, 0.2, 0.8)
_SIZED_PHOTOS = 100
# Decoding one very large frame can take this long, and is then measure enough.
_ENOUGH_SECONDS = 4
_SIGLIP_PATCHES, _SIGLIP_TEXT = 196, 64
_DETAILS: tuple[Detail, ...] = ("normal", "fine", "tiles")

# A photo's file, and its upright width and height.
Photo = tuple[Path, tuple[int, int]]


@dataclass(frozen=True)
class Speed:
    """CPU seconds for an average photo, from its file to its features. `opening` is part of that.

    `patches` is its number of those, and `classic_tokens` the further cost of classic ones.
    `siglip` is what the best features add for a photo, and `siglip_word` for a word.
    `arithmetic` is for a fixed sum, against which learning is estimated.
    """

    opening: float
    classic: float
    deep: Mapping[Detail, float]
    patches: Mapping[Detail, float]
    classic_tokens: Mapping[Detail, float]
    siglip: float
    siglip_word: float
    arithmetic: float


class _StandIn:
    """A backbone whose tokens follow the colours, and which adds up what the real one takes."""

    def __init__(self, width: int = DINOV2_WIDTH) -> None:
        self.seconds = 0.0
        self._axes = np.random.default_rng(0).standard_normal((3, width), np.float32)

    def grid_tokens(self, pixels: Pixels, rows: int, columns: int) -> tuple[Floats, Floats]:
        self.seconds += encoder_seconds(DINOV2_WIDTH, rows * columns)
        colours = np.asarray(Image.fromarray(pixels).resize((columns, rows)), np.float32)
        grid = (colours / 255 - 0.5) @ self._axes + 1
        return grid[0, 0], grid


def measure_speed(photos: Sequence[Photo], options: TrainOptions, progress: Progress) -> Speed:
    """Takes about two seconds of one core. Of `options`, only the cut's settings matter."""
    by_size = sorted(photos, key=lambda photo: photo[1][0] * photo[1][1])
    timings: defaultdict[tuple[str, Detail], list[float]] = defaultdict(list)
    start = thread_time()
    with OneThread().held():
        arithmetic = _arithmetic_seconds()
        for place in _TIMED_PLACES:
            if timings and thread_time() - start > _ENOUGH_SECONDS:
                break
            path, _ = by_size[int(place * len(by_size))]
            with suppress(UnreadableFile, OSError):
                for name, seconds in _time_photo(path, options, progress).items():
                    timings[name].append(seconds)
    if not timings:
        raise PatchwordError("The photos could not be read, so the time is not known.")
    # The first photo also pays for what is set up once.
    took = {name: float(np.mean(each[1:] or each)) for name, each in timings.items()}

    sizes = Counter(size for _, size in by_size[:: 1 + len(by_size) // _SIZED_PHOTOS])
    patches, backbone = {}, {}
    for detail in _DETAILS:
        each = [_backbone_work(detail, width, height) for width, height in sizes]
        patches[detail], backbone[detail] = np.average(each, 0, list(sizes.values())).tolist()
    finer = patches["tiles"] / patches["fine"]
    # A frame's tiles are not tried, since one can take minutes.
    took["deep", "tiles"] = took["deep", "fine"] * finer**0.5
    took["classic", "tiles"] = took["classic", "fine"] * finer
    return Speed(
        opening=took["open", "normal"],
        classic=took["open", "normal"] + took["classic features", "normal"],
        deep={one: took["open", "normal"] + took["deep", one] + backbone[one] for one in _DETAILS},
        patches=patches,
        classic_tokens={one: took["classic", one] for one in _DETAILS},
        siglip=encoder_seconds(SIGLIP_WIDTH, _SIGLIP_PATCHES),
        siglip_word=encoder_seconds(SIGLIP_WIDTH, _SIGLIP_TEXT),
        arithmetic=arithmetic,
    )


def _time_photo(
    path: Path, options: TrainOptions, progress: Progress
) -> dict[tuple[str, Detail], float]:
    side = RECIPES[newest_recipe("deep")].max_side
    image = load_image(path, side)

    def stages(backbone: _StandIn | None, detail: Detail) -> Stages:
        features: FeatureKind = "deep" if backbone else "classic"
        recipe = RECIPES[newest_recipe(features)]
        segments = options.segments or default_segments(features)
        stand_in = cast("Dinov2 | None", backbone)
        return Stages(recipe, Tools(segments, options.segmenter, stand_in, None, detail))

    def open_it() -> None:
        file_digest(path)
        signature_of_image(load_image(path, side), side)

    steps: dict[tuple[str, Detail], Callable[[], object]] = {
        ("open", "normal"): open_it,
        ("classic features", "normal"): partial(stages(None, "normal"), image),
        **{("deep", one): partial(stages(_StandIn(), one), image) for one in _DETAILS[:2]},
        **{("classic", one): partial(stages(None, one).patches, image) for one in _DETAILS[:2]},
    }
    seconds = {}
    for name, step in steps.items():
        progress.checkpoint()
        seconds[name] = cpu_seconds(step)
    return seconds


def _backbone_work(detail: Detail, width: int, height: int) -> tuple[int, float]:
    """A photo's patches, and the seconds for them."""
    (rows, columns), backbone = patch_shape(detail, height, width), _StandIn(width=1)
    if detail != "tiles":
        return rows * columns, encoder_seconds(DINOV2_WIDTH, rows * columns)
    tiled_tokens(backbone.grid_tokens, np.zeros((rows, columns, 3), np.uint8), rows, columns)
    return rows * columns, backbone.seconds


def _arithmetic_seconds() -> float:
    """Products and exponentials in about the proportions of MLBoost and the CRF."""
    rng = np.random.default_rng(0)
    rows, columns = rng.random((2000, 200), np.float32), rng.random((200, 500), np.float32)
    # Fresh memory would make the timing several times less steady.
    products = rows @ columns
    columns /= -200
    return cpu_seconds(lambda: np.exp(np.matmul(rows, columns, products), products).sum(axis=1))
