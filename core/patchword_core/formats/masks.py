"""Masks as a PNG for each photo, whose values labels.txt names: reading and writing."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from patchword_core.arrays import Ints
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.writing import ExportedPhoto
from patchword_core.images.formats import without_suffix
from patchword_core.images.opening import check_size, plain_failures
from patchword_core.limits import MAX_TEXT_BYTES
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import (
    FINISHED,
    Area,
    Outline,
    ShapeSource,
    word_or_background,
)
from patchword_core.phrasing import counted
from patchword_core.vocabulary.spelling import cleaned, word_key

LABELS_FILE = "labels.txt"
_BAND = 1_000_000
# A word in more pieces than this is a texture, such as leaves, and not so many things.
_MOST_OBJECTS = 100


class Labels:
    """Words numbered from 1: each of `fixed` by its position, and then the other `words`."""

    def __init__(self, words: Iterable[str], fixed: Iterable[str] = ()) -> None:
        self.words = list(fixed)
        self._numbers: dict[str, int] = {}
        for number, word in enumerate(self.words, 1):
            self._numbers.setdefault(word_key(word), number)
        for word in words:
            if self._numbers.setdefault(word_key(word), len(self.words) + 1) > len(self.words):
                self.words.append(word)

    def number(self, word: str) -> int:
        return self._numbers[word_key(word)]

    def text(self) -> bytes:
        return "".join(" ".join(word.splitlines()) + "\n" for word in self.words).encode()


class MaskFolder:
    """A folder of masks. Value n is `labels[n]`, from line n of labels.txt, and "" is unknown."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            lines = read_labels_file(folder / LABELS_FILE)
        except UnreadableFile as error:
            raise PatchwordError(
                f"Could not read {folder / LABELS_FILE}, which names the masks' values, one word "
                f"a line. {error}"
            ) from error
        self.labels = ["", *map(cleaned, lines)]

    def find(self, files: Sequence[str]) -> dict[str, Path]:
        """Each photo's mask: a/b.jpg.png for a/b.jpg, or a/b.png if only one is called a/b."""
        stems, found = Counter(map(without_suffix, files)), {}
        for file in files:
            names = [file, *[without_suffix(file)] * (stems[without_suffix(file)] == 1)]
            paths = (self.folder / f"{name}.png" for name in names)
            if path := next(filter(Path.is_file, paths), None):
                found[file] = path
        if not found:
            raise self.nothing_usable()
        return found

    def nothing_usable(self) -> PatchwordError:
        return PatchwordError(
            f"{self.folder} has no usable mask for these photos; that of a/b.jpg is a/b.jpg.png, "
            "at the photo's size."
        )

    def read(self, path: Path, width: int, height: int) -> Ints:
        """A mask's values, checked against the photo's upright size. Raises `UnreadableFile`."""
        try:
            with plain_failures(), Image.open(path, formats=["PNG"]) as image:
                check_size(image.size)
                size, channels = image.size, len(image.getbands())
                values = np.asarray(image) if size == (width, height) else np.zeros(0, np.uint8)
        except UnreadableFile as error:
            raise UnreadableFile(f"The mask {path} cannot be read. {error}") from error
        if size != (width, height):
            raise UnreadableFile(
                f"The mask {path} is {size[0]} × {size[1]}, and must have its photo's upright "
                f"size, {width} × {height}."
            )
        if channels > 1:
            raise UnreadableFile(
                f"The mask {path} has {channels} channels, and must have one, of label numbers."
            )
        if values.max() >= len(self.labels):
            raise UnreadableFile(
                f"The mask {path} has the value {values.max()}, which {LABELS_FILE} lacks: it has "
                f"{counted(len(self.labels) - 1, 'line')}. 0 stands for unknown."
            )
        return values.astype(np.uint8) if values.dtype == bool else values

    def shares(self, values: Ints) -> dict[str | None, float]:
        """The part of a mask that each word has. None is the background."""
        shares: Counter[str | None] = Counter()
        for value, count in self._counts(values).items():
            shares[word_or_background(self.labels[value])] += count
        return {word: count / values.size for word, count in shares.items()}

    def outlines(self, values: Ints) -> list[Outline]:
        return [
            Outline(word_or_background(self.labels[value]), Area.of(values == value))
            for value in self._counts(values)
        ]

    def source(self, path: Path) -> ShapeSource:
        """A mask as objects to edit. With a background and no gaps, its photo is finished."""
        return ShapeSource(
            path, lambda width, height: self._objects(self.read(path, width, height))
        )

    def _objects(self, values: Ints) -> list[Outline]:
        from scipy import ndimage

        outlines, objects = self.outlines(values), list[Outline]()
        is_whole = sum(self._counts(values).values()) == values.size
        for outline in outlines:
            parts, count = ndimage.label(
                outline.area.window(outline.area.shape)[1], np.ones((3, 3))
            )
            if outline.word is None or count > _MOST_OBJECTS:
                objects.append(FINISHED if is_whole and outline.word is None else outline)
                continue
            top, left = outline.area.box[:2]
            for number, (down, across) in enumerate(ndimage.find_objects(parts), 1):
                corner = top + down.start, left + across.start
                area = Area.of(parts[down, across] == number, outline.area.shape, corner)
                objects.append(Outline(outline.word, area))
        return objects

    def _counts(self, values: Ints) -> dict[int, int]:
        bands = np.array_split(values.ravel(), 1 + values.size // _BAND)
        counts = np.sum([np.bincount(band, minlength=len(self.labels)) for band in bands], axis=0)
        return {n: count for n, count in enumerate(counts.tolist()) if count and self.labels[n]}


def mask_png(photo: ExportedPhoto, labels: Labels) -> bytes:
    depth = np.uint16 if len(labels.words) > 255 else np.uint8
    numbers = np.array([0, *map(labels.number, photo.region_words)], depth)
    stream = io.BytesIO()
    Image.fromarray(numbers[photo.regions(photo.width, photo.height)]).save(stream, "PNG")
    return stream.getvalue()


def read_labels_file(path: Path) -> list[str]:
    """The lines of a labels.txt, which name a mask's values from 1. Raises `UnreadableFile`."""
    return read_text(path, MAX_TEXT_BYTES, CaptionOptions()).content.rstrip().splitlines()
