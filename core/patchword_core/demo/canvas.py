"""A photo and its mask, painted together from back to front."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageColor, ImageDraw

from patchword_core.arrays import Floats, Pixels
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL

WORDS = (
    "sky",
    "sunset",
    "cloud",
    "sun",
    "mountain",
    "water",
    "sand",
    "grass",
    "lavender",
    "gravel path",
    "tree",
    "brick house",
    "boat",
    "balloon",
)
# No caption has these.
LABELS = (*WORDS, "tent", BACKGROUND_LABEL)
# Scenes are laid out in units of which the height has this many, whatever their size in pixels.
HEIGHT = 360.0
_OVERSAMPLING = 2
# A thing hidden until less than this share of the photo shows it is left out of the caption.
_NOTICEABLE = 0.004

Colour: TypeAlias = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Scene:
    """A drawn photo and its words. `mask` holds each pixel's position in LABELS, counted from 1."""

    pixels: Pixels
    words: tuple[str, ...]
    mask: NDArray[np.uint8]


@dataclass(frozen=True)
class Paintbrush:
    """Paints in scene units on one layer. Colours are "#rrggbb" or "#rrggbbaa"."""

    draw: ImageDraw.ImageDraw
    origin: Floats
    scale: float
    light: Floats

    def polygon(self, points: ArrayLike, colour: str) -> None:
        self.draw.polygon(self._place(points).ravel().tolist(), _lit(colour, self.light))

    def strokes(self, starts: Floats, ends: Floats, width: float, colours: Sequence[str]) -> None:
        thickness = max(1, round(width * self.scale))
        for line, ink in self._inked(starts, ends, colours):
            self.draw.line(line, ink, thickness)

    def dabs(self, centres: Floats, radii: Floats, colours: Sequence[str]) -> None:
        for box, ink in self._inked(centres - radii, centres + radii, colours):
            self.draw.ellipse(box, ink)

    def _inked(
        self, starts: Floats, ends: Floats, colours: Sequence[str]
    ) -> Iterator[tuple[list[float], Colour]]:
        inks = [_lit(colour, self.light) for colour in colours]
        for index, corners in enumerate(
            np.hstack([self._place(starts), self._place(ends)]).tolist()
        ):
            yield corners, inks[index % len(inks)]

    def _place(self, points: ArrayLike) -> Floats:
        return np.asarray(np.multiply(points, self.scale) - self.origin)


class Painting:
    """A scene in the making, with the random numbers that lay it out."""

    def __init__(self, size: tuple[int, int], seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.width = HEIGHT * size[0] / size[1]
        # Multiplies the red, green and blue of all that is painted from now on.
        self.light: Floats = np.ones(3)
        self._scale = _OVERSAMPLING * size[1] / HEIGHT
        self._photo = Image.new("RGB", (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING))
        self._mask = Image.new("L", self._photo.size)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def scatter(self, count: int, low: ArrayLike, high: ArrayLike) -> Floats:
        """Random (x, y) pairs between two corners."""
        start, end = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
        return np.asarray(start + self.rng.random((count, 2)) * (end - start))

    @contextmanager
    def shape(
        self, word: str, outlines: Sequence[ArrayLike], *gradient: str
    ) -> Iterator[Paintbrush]:
        """Fill polygons from top to bottom with a gradient; the brush stays inside them."""
        polygons = [np.asarray(outline, dtype=float) * self._scale for outline in outlines]
        corners = np.vstack(polygons)
        origin = np.floor(corners.min(axis=0).clip(0, self._photo.size))
        end = np.ceil(corners.max(axis=0).clip(0, self._photo.size))
        width, height = (int(side) for side in np.maximum(end - origin, 1))
        stencil = Image.new("1", (width, height))
        for polygon in polygons:
            ImageDraw.Draw(stencil).polygon((polygon - origin).ravel().tolist(), 1)
        layer = self._gradient(gradient, height).resize((width, height), Image.Resampling.NEAREST)
        yield Paintbrush(ImageDraw.Draw(layer, "RGBA"), origin, self._scale, self.light)
        corner = int(origin[0]), int(origin[1])
        self._photo.paste(layer, corner, stencil)
        ImageDraw.Draw(self._mask).bitmap(corner, stencil, LABELS.index(word) + 1)

    def fill(self, word: str, outlines: Sequence[ArrayLike], *gradient: str) -> None:
        with self.shape(word, outlines, *gradient):
            pass

    def finish(self) -> Scene:
        photo = self._photo.reduce(_OVERSAMPLING)
        mask = np.array(self._mask.resize(photo.size, Image.Resampling.NEAREST))
        shares = np.bincount(mask.ravel(), minlength=len(LABELS) + 1)[1:] / mask.size
        words = tuple(WORDS[index] for index in np.flatnonzero(shares[: len(WORDS)] >= _NOTICEABLE))
        return Scene(np.array(photo), words, mask)

    def _gradient(self, colours: Sequence[str], height: int) -> Image.Image:
        stops = np.array([_lit(colour, self.light) for colour in colours])
        rows = np.linspace(0, len(stops) - 1, height)
        column = [np.interp(rows, np.arange(len(stops)), channel) for channel in stops.T]
        return Image.fromarray(np.stack(column, axis=-1)[:, None].round().astype(np.uint8))


def ellipse(x: float, y: float, across: float, down: float) -> Floats:
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    return np.column_stack([x + across * np.cos(angles), y + down * np.sin(angles)])


def rectangle(left: float, top: float, right: float, bottom: float) -> Floats:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], dtype=float)


def _lit(colour: str, light: Floats) -> Colour:
    channels = ImageColor.getrgb(colour)
    tinted = (min(255, round(value * gain)) for value, gain in zip(channels, light, strict=False))
    return (*tinted, *channels[3:])
