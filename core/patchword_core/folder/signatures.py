"""A photo's perceptual signature, which tells whether a rewritten file holds the same picture.

The test, `difference`, is strict: it allows only for saving again. `edits` allows for more.
"""

import hashlib

import numpy as np
from PIL import Image

from patchword_core.arrays import Floats, Pixels
from patchword_core.images.loading import LoadedImage
from patchword_core.store.catalog.images import TURNS, Signature, Turn

CELLS = 12
FINE_CELLS = 32
TILES = 16
# The darkest and lightest spot of a tile are found at this scale, where JPEG's noise averages out.
_PIXELS_A_SPOT = 6
_MOST_SPOTS_A_TILE = 10
# How many levels saving a JPEG again can move a cell's colour, a fine cell's mean, and a spot.
COLOUR_TOLERANCE, FINE_TOLERANCE, _SPOT_TOLERANCE = 8, 4, 5
# For the signatures of release 0.1.0, in which the colours are all that can show an edit.
TOLERANCE_WITHOUT_DETAIL = 3
# A turned file is sampled a little differently, which shows in proportion to a tile's contrast.
_SHARE_OF_CONTRAST = 0.12
_BARELY = 1e-6

LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def signature_of_image(image: LoadedImage, side: int) -> Signature:
    pixels = Image.fromarray(image.pixels)
    miniature = pixels.resize((CELLS, CELLS), Image.Resampling.BOX)
    checksum = hashlib.sha256(image.pixels.tobytes()).digest()[:16]
    detail = _detail(pixels.convert("L"), min(image.width, image.height))
    return Signature(image.width, image.height, side, checksum, miniature.tobytes(), detail)


def signatures_turned_back(image: LoadedImage, earlier: Signature) -> dict[Turn, Signature]:
    """For each turn that could have led from `earlier` to `image`, the signature before it.

    The pixels are turned and not the signature, whose cells do not divide a photo symmetrically.
    """
    size = earlier.width, earlier.height
    return {
        turn: signature_of_image(LoadedImage(turn.back(image.pixels), *size), earlier.side)
        for turn in TURNS
        if size[:: -1 if turn % 2 else 1] == (image.width, image.height)
    }


def difference(earlier: Signature, now: Signature) -> float:
    """How far two signatures differ: 0 for equal pixels, at most 1 after saving again."""
    if earlier.checksum == now.checksum:
        return 0.0
    colour = abs(_levels(earlier.miniature) - _levels(now.miniature)).max()
    if not (earlier.detail and now.detail):
        return float(max(colour / TOLERANCE_WITHOUT_DETAIL, _BARELY))
    fine = abs(grey_cells(earlier) - grey_cells(now)).max()
    spots = (abs(spots_of(earlier) - spots_of(now)) / spot_tolerances(spots_of(earlier))).max()
    return float(max(colour / COLOUR_TOLERANCE, fine / FINE_TOLERANCE, spots, _BARELY))


def miniature_of(signature: Signature) -> Pixels:
    return np.frombuffer(signature.miniature, np.uint8).reshape(CELLS, CELLS, 3)


def grey_cells(signature: Signature) -> Floats:
    """The signature's finest grid of mean grey levels."""
    if signature.detail:
        return _levels(signature.detail)[: FINE_CELLS**2].reshape(FINE_CELLS, FINE_CELLS)
    return miniature_of(signature) @ LUMA


def spots_of(signature: Signature) -> Floats:
    """Each tile's darkest and lightest spot, shaped (2, 16, 16), of a signature that has detail."""
    return _levels(signature.detail)[FINE_CELLS**2 :].reshape(2, TILES, TILES)


def spot_tolerances(spots: Floats) -> Floats:
    """For each tile, how many levels saving the photo again can move its spots."""
    return np.asarray(_SPOT_TOLERANCE + _SHARE_OF_CONTRAST * (spots[1] - spots[0]))


def spots_a_tile(shorter_side: int) -> int:
    """The number of spots along a tile's side, for a photo of this size."""
    return min(max(shorter_side // (TILES * _PIXELS_A_SPOT), 1), _MOST_SPOTS_A_TILE)


def _detail(grey: Image.Image, shorter_side: int) -> bytes:
    """Fine means, then each tile's darkest and lightest spot, which show even a bird in the sky."""
    spots = spots_a_tile(shorter_side)
    fine, spotted = (
        np.asarray(grey.resize((count, count), Image.Resampling.BILINEAR))
        for count in (FINE_CELLS, TILES * spots)
    )
    tiles = spotted.reshape(TILES, spots, TILES, spots)
    darkest, lightest = tiles.min(1).min(2), tiles.max(1).max(2)
    return b"".join(part.tobytes() for part in (fine, darkest, lightest))


def _levels(data: bytes | None) -> Floats:
    return np.frombuffer(data or b"", np.uint8).astype(np.float32)
