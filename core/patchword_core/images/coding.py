"""Colours that AVIF and HEIC describe by the numbers of ITU-T H.273, and not by a profile."""

import re
import struct
from functools import cache
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import ImageFilter

from patchword_core.arrays import Floats

_HEADER_BYTES = 256_000
_COLOUR_BOX = re.compile(rb"\0\0\0\x13colrnclx(.{4})", re.DOTALL)
_PQ, _HLG = 16, 18
# The x and y of red, green and blue. All have the white point D65.
_SRGB = ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060))
_WIDE_GAMUTS = {
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),  # BT.2020
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),  # Display P3
}
_D65 = (0.3127, 0.3290)
# Of a white sheet of paper in an HDR photo, by ITU-R BT.2408.
_WHITE_NITS = 203
# Light up to this share of white is kept as it is. The highlights share the rest.
_KNEE = 0.6
_GRID = 52


class Coding(NamedTuple):
    """The numbers of a file's colour primaries and transfer curve."""

    primaries: int
    transfer: int


def read_coding(stream: BinaryIO) -> Coding | None:
    """None where the colours can be taken for sRGB. A gain map's box comes after the photo's."""
    stream.seek(0)
    if box := _COLOUR_BOX.search(stream.read(_HEADER_BYTES)):
        coding = Coding(*struct.unpack(">HH", box[1]))
        if coding.primaries in _WIDE_GAMUTS or coding.transfer in (_PQ, _HLG):
            return coding
    return None


@cache
def srgb_filter(coding: Coding) -> ImageFilter.Color3DLUT:
    steps = np.linspace(0, 1, _GRID)
    coded = np.stack(np.meshgrid(steps, steps, steps, indexing="ij")[::-1], axis=-1).reshape(-1, 3)
    gamut = _WIDE_GAMUTS.get(coding.primaries, _SRGB)
    light = (_light(coded, coding.transfer) @ np.linalg.solve(_xyz(_SRGB), _xyz(gamut)).T).clip(0)
    if coding.transfer in (_PQ, _HLG):
        over = (light - _KNEE).clip(0) / (1 - _KNEE)
        light = light.clip(max=_KNEE) + (1 - _KNEE) * over / (1 + over)
    srgb = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return ImageFilter.Color3DLUT(_GRID, srgb.clip(0, 1).astype(np.float32).ravel())


def _light(coded: Floats, transfer: int) -> Floats:
    """Linear light, shape (n, 3), in which white is 1. The HDR curves are ITU-R BT.2100's."""
    if transfer == _PQ:
        power = coded ** (1 / 78.84375)
        nits = 10_000 * ((power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)) ** 6.277395
        return np.asarray(nits / _WHITE_NITS)
    if transfer == _HLG:
        bright = (np.exp((coded - 0.55991073) / 0.17883277) + 0.28466892) / 12
        scene = np.where(coded <= 0.5, coded**2 / 3, bright)
        luminance = scene @ np.array([[0.2627], [0.6780], [0.0593]])
        return np.asarray(1000 * luminance**0.2 * scene / _WHITE_NITS)
    return np.where(coded < 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)


def _xyz(gamut: tuple[tuple[float, float], ...]) -> Floats:
    """The matrix from linear RGB to CIE XYZ."""
    *columns, white = (np.array([x, y, 1 - x - y]) / y for x, y in (*gamut, _D65))
    primaries = np.column_stack(columns)
    return np.asarray(primaries * np.linalg.solve(primaries, white))
