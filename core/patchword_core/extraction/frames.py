"""A clip's features: those of each sampled frame, kept as one set of arrays.

The poster frame's arrays have their plain names, so whatever takes a photo's features takes a
clip's. Frame n of the others has its own under `name@n`, and every frame has a "frame_time".
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from patchword_core.arrays import Arrays
from patchword_core.images.clips import liveliest
from patchword_core.images.loading import LoadedImage, load_frames, load_image


def describe_clip(
    path: Path, side: int, describe: Callable[[LoadedImage], Arrays]
) -> tuple[LoadedImage, Arrays]:
    """A clip's poster frame and the clip's features. Raises `UnreadableFile`."""
    frames, images, miniatures = [], [], []
    for image, miniature in load_frames(path, side):
        frames.append(describe(image) | {"frame_time": np.array(image.frame_time)})
        # The frame's own way to reload would keep it in memory at full size.
        images.append(replace(image, reload=partial(load_image, path, frame_time=image.frame_time)))
        miniatures.append(miniature)
    poster = frames.pop(chosen := liveliest(miniatures))
    others = {f"{name}@{n}": part for n, one in enumerate(frames) for name, part in one.items()}
    return images[chosen], poster | others


def is_of_clip(features: Arrays) -> bool:
    return "frame_time" in features


def frame_at(arrays: Arrays, time: float | None) -> Arrays:
    """The arrays of a clip's frame, which are only its time if it has none; or a still photo's."""
    if time is None:
        return arrays
    frames = frames_of(arrays) if is_of_clip(arrays) else []
    return next(
        (one for one in frames if one["frame_time"] == time), {"frame_time": np.array(time)}
    )


def frames_of(features: Arrays) -> list[Arrays]:
    """The features of each of a clip's sampled frames, in order of time."""
    frames: defaultdict[str, Arrays] = defaultdict(dict)
    for key, part in features.items():
        name, _, number = key.partition("@")
        frames[number][name] = part
    return sorted(frames.values(), key=lambda frame: float(frame["frame_time"]))
