"""Telling from its pixels that a rewritten file still holds the same picture."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from patchword_core.arrays import Pixels
from patchword_core.catalog.photos import Look
from patchword_core.files.images import LoadedImage

Turn: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]
_CELLS = 12
# Saving a JPEG again moves a cell's mean by a level or two; an edit moves it by more.
_TOLERANCE = 3


def look_at(image: LoadedImage, side: int) -> Look:
    miniature = Image.fromarray(image.pixels).resize((_CELLS, _CELLS), Image.Resampling.BOX)
    checksum = hashlib.sha256(image.pixels.tobytes()).digest()[:16]
    return Look(image.width, image.height, side, checksum, miniature.tobytes())


def turn_between(old: Look, new: Look) -> Turn | None:
    """The rotation or flip, if any, that takes the old picture to the new one."""
    before, after = miniature_of(old).astype(np.int16), miniature_of(new)
    fitting = [
        partial(_turned, quarters, mirrored)
        for mirrored in (False, True)
        for quarters in range(4)
        if (old.width, old.height)[:: -1 if quarters % 2 else 1] == (new.width, new.height)
    ]
    return next((turn for turn in fitting if abs(turn(before) - after).max() <= _TOLERANCE), None)


def miniature_of(look: Look) -> Pixels:
    return np.frombuffer(look.miniature, np.uint8).reshape(_CELLS, _CELLS, 3)


def _turned(quarters: int, mirrored: bool, array: NDArray[Any]) -> NDArray[Any]:
    return np.rot90(array[:, ::-1] if mirrored else array, quarters)
