"""Masks as a PNG for each photo, whose values labels.txt names: reading and writing."""

import io
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from patchword_core.arrays import Bools, Ints
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.formats.guesses import Guesses, fingerprint, read_guesses
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.writing import ExportedPhoto, LabelData
from patchword_core.images.formats import without_suffix
from patchword_core.images.opening import check_size, plain_failures
from patchword_core.limits import MAX_TEXT_BYTES
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import (
    FINISHED,
    Area,
    Outline,
    ShapeSource,
    Window,
    label_of,
    word_or_background,
)
from patchword_core.phrasing import counted
from patchword_core.vocabulary.spelling import cleaned, word_key

LABELS_FILE = "labels.txt"
_BAND = 1_000_000
# A word in more pieces than this is a texture, such as leaves, and not so many things.
_MOST_OBJECTS = 100


class Labels:
    """Labels numbered from 1: each of `fixed` by its position, and then the other words'."""

    def __init__(self, words: Iterable[str], fixed: Iterable[str] = ()) -> None:
        self.words = list(fixed)
        self._numbers: dict[str, int] = {}
        for number, word in enumerate(self.words, 1):
            self._numbers.setdefault(word_key(word), number)
        for word in map(label_of, words):
            if self._numbers.setdefault(word_key(word), len(self.words) + 1) > len(self.words):
                self.words.append(word)

    def number(self, word: str) -> int:
        return self._numbers[word_key(label_of(word))]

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
        record = read_guesses(folder)
        # A mask is also found as a/b.png, so it may have been renamed to that.
        shortened = {f"{without_suffix(without_suffix(name))}.png": record[name] for name in record}
        self._guesses = shortened | record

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
        """A mask's values, checked against the photo's upright size. Raises `UnreadableFile`.

        What a model guessed is unknown.
        """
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
        values = values.astype(np.uint8 if values.dtype == bool else values.dtype)
        guesses = self._guesses.get(path.relative_to(self.folder).as_posix())
        guessed = set(guesses.shapes if guesses else ())
        for known_by, window, inside in _pieces(values) if guessed else ():
            if known_by in guessed:
                values[window][inside] = 0
        return values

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
                stuff = replace(outline, crowd=outline.word is not None)
                objects.append(FINISHED if is_whole and outline.word is None else stuff)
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


def mask_file(photo: ExportedPhoto, labels: Labels) -> LabelData:
    numbers = [labels.number(each.word) if each.word else 0 for each in photo.segments]
    # One map serves for both: its lowest bit says that a pixel is guessed.
    codes = [2 * number + (at in photo.guessed) for at, number in enumerate(numbers)]
    found = photo.map_at((photo.height, photo.width), np.array(codes))
    values, stream = found >> 1, io.BytesIO()
    Image.fromarray(values.astype(np.uint16 if len(labels.words) > 255 else np.uint8)).save(
        stream, "PNG"
    )
    pieces = _pieces(values) if photo.guessed else ()
    guessed = tuple(known_by for known_by, at, inside in pieces if (found[at][inside] & 1).any())
    return LabelData(stream.getvalue(), Guesses(shapes=guessed) if guessed else None)


def _pieces(values: Ints) -> Iterator[tuple[str, Window, Bools]]:
    """Each connected piece of a label: its fingerprint, its box, and its pixels in that."""
    from skimage.measure import label, regionprops

    for piece in regionprops(label(values)):
        value = int(values[piece.slice][0, piece.image[0].argmax()])
        pixels = zlib.crc32(np.packbits(piece.image).tobytes())
        yield fingerprint(value, piece.bbox, pixels), piece.slice, piece.image


def values_in(path: Path) -> set[int]:
    """The values in a mask. A colour picture has none. Raises `UnreadableFile`."""
    with plain_failures(), Image.open(path, formats=["PNG"]) as image:
        check_size(image.size)
        return set(np.unique(np.asarray(image)).tolist()) if len(image.getbands()) == 1 else set()


def read_labels_file(path: Path) -> list[str]:
    """The lines of a labels.txt, which name a mask's values from 1. Raises `UnreadableFile`."""
    return read_text(path, MAX_TEXT_BYTES, CaptionOptions()).content.rstrip().splitlines()
