"""Telling from its pixels that a rewritten file still holds the same photo."""

import hashlib

import numpy as np
from PIL import Image

from patchword_core.arrays import Ints, Pixels
from patchword_core.images.loading import LoadedImage
from patchword_core.store.catalog.photos import Signature
from patchword_core.store.catalog.versions import TURNS, Turn

_CELLS = 12
_FINE_CELLS = 32
_TILES = 16
# The darkest and lightest spot of a tile are found at this scale, where JPEG's noise averages out.
_PIXELS_A_SPOT = 6
_MOST_SPOTS_A_TILE = 10
# How many levels saving a JPEG again can move a cell's colour, a fine cell's mean, and a spot.
_COLOUR_TOLERANCE, _FINE_TOLERANCE, _SPOT_TOLERANCE = 8, 4, 5
# For the looks of release 0.1.0, in which the colours are all that can show an edit.
_TOLERANCE_WITHOUT_DETAIL = 3
# A turned file is sampled a little differently, which shows in proportion to a tile's contrast.
_SHARE_OF_CONTRAST = 0.12
_BARELY = 1e-6


def signature_of_image(image: LoadedImage, side: int) -> Signature:
    pixels = Image.fromarray(image.pixels)
    miniature = pixels.resize((_CELLS, _CELLS), Image.Resampling.BOX)
    checksum = hashlib.sha256(image.pixels.tobytes()).digest()[:16]
    detail = _detail(pixels.convert("L"), min(image.width, image.height))
    return Signature(image.width, image.height, side, checksum, miniature.tobytes(), detail)


def looks_turned_back(image: LoadedImage, earlier: Signature) -> dict[Turn, Signature]:
    """For each turn that could have led from `earlier` to `image`, the look before that turn.

    The pixels are turned and not the look, whose cells do not divide a photo symmetrically.
    """
    size = earlier.width, earlier.height
    return {
        turn: signature_of_image(LoadedImage(turn.back(image.pixels), *size), earlier.side)
        for turn in TURNS
        if size[:: -1 if turn % 2 else 1] == (image.width, image.height)
    }


def difference(earlier: Signature, now: Signature) -> float:
    """0 for the same pixels, and at most 1 where saving the photo again could explain it."""
    if earlier.checksum == now.checksum:
        return 0.0
    colour = abs(_levels(earlier.miniature) - _levels(now.miniature)).max()
    if not (earlier.detail and now.detail):
        return float(max(colour / _TOLERANCE_WITHOUT_DETAIL, _BARELY))
    before = _levels(earlier.detail)
    darkest, lightest = before[_FINE_CELLS**2 :].reshape(2, -1)
    allowed = _SPOT_TOLERANCE + _SHARE_OF_CONTRAST * (lightest - darkest)
    tolerances = np.concatenate([np.full(_FINE_CELLS**2, _FINE_TOLERANCE), allowed, allowed])
    detail = (abs(before - _levels(now.detail)) / tolerances).max()
    return float(max(colour / _COLOUR_TOLERANCE, detail, _BARELY))


def miniature_of(look: Signature) -> Pixels:
    return np.frombuffer(look.miniature, np.uint8).reshape(_CELLS, _CELLS, 3)


def _detail(grey: Image.Image, shorter_side: int) -> bytes:
    """Fine means, then each tile's darkest and lightest spot, which show even a bird in the sky."""
    spots = min(max(shorter_side // (_TILES * _PIXELS_A_SPOT), 1), _MOST_SPOTS_A_TILE)
    fine, spotted = (
        np.asarray(grey.resize((count, count), Image.Resampling.BILINEAR))
        for count in (_FINE_CELLS, _TILES * spots)
    )
    tiles = spotted.reshape(_TILES, spots, _TILES, spots)
    darkest, lightest = tiles.min(1).min(2), tiles.max(1).max(2)
    return b"".join(part.tobytes() for part in (fine, darkest, lightest))


def _levels(data: bytes) -> Ints:
    return np.frombuffer(data, np.uint8).astype(np.int16)
