"""Masks as a PNG for each photo, whose values labels.txt names: reading and writing."""

import io
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from patchword_core.arrays import Bools, Ints
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import extended
from patchword_core.formats.guesses import Guesses, fingerprint, read_guesses
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.writing import ExportedPhoto, LabelData
from patchword_core.images.formats import PHOTO_SUFFIXES, is_clip, suffix_of, without_suffix
from patchword_core.images.opening import check_size, plain_failures
from patchword_core.limits import MAX_TEXT_BYTES
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import (
    BACKGROUND_LABEL,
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
# CVAT writes the second, and labelme the third.
_LISTS = (LABELS_FILE, "labelmap.txt", "class_names.txt")
_PHOTO_FOLDERS = ("images", "gone")
_WHITE = 255
_VOID = ("void", "unlabeled", "unlabelled", "ignore")
_RGB = r"(?P<r>\d{1,3})[ \t,]+(?P<g>\d{1,3})[ \t,]+(?P<b>\d{1,3})"
_COLOURED = (
    re.compile(rf"(?P<name>.*?[^ \t:,])[ \t:,]+{_RGB}(?::.*)?"),
    re.compile(rf"{_RGB}[ \t:,]+(?P<name>.+)"),
)
_NUMBERED = re.compile(r"(\d{1,4})[ \t:,=]+(.+)")
_Colour = tuple[int, int, int]
_BAND = 1_000_000
# A word in more pieces than this is a texture, such as leaves, and not so many things.
_MOST_OBJECTS = 1000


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
    """A folder of masks, with the list that names their values or colours."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._list = folder, labels_file_in(folder) or folder / LABELS_FILE
        try:
            self._names, self._numbers, self._colours = _parsed(read_labels_file(self._list))
        except UnreadableFile as error:
            raise PatchwordError(
                f"Could not read {self._list}, which names the masks' values, one word "
                f"a line. {error}"
            ) from error
        record = read_guesses(folder)
        # A mask is also found as a/b.png, so it may have been renamed to that.
        shortened = {f"{without_suffix(without_suffix(name))}.png": record[name] for name in record}
        self._guesses = shortened | record

    @cached_property
    def labels(self) -> list[str]:
        """The label of each value that `read` gives. "" is unknown."""
        return ["", *self._names, *[BACKGROUND_LABEL] * self._is_black_and_white]

    @cached_property
    def _values(self) -> set[int]:
        """The values in all the masks, which may be the only sign of how they are numbered."""
        found = set[int]()
        for path in self.folder.rglob("*.png"):
            if path.relative_to(self.folder).parts[0] not in _PHOTO_FOLDERS:
                with suppress(UnreadableFile):
                    found |= values_in(path)
            # The last line's number settles it.
            if len(self._names) in found - {_WHITE}:
                break
        return found

    @cached_property
    def _is_black_and_white(self) -> bool:
        words = list(filter(word_or_background, self._names))
        return len(words) == 1 and not self._numbers and self._values - {0} == {_WHITE}

    @cached_property
    def _positions(self) -> dict[int, int]:
        """The position in `labels` of each value that a mask may have. Raises `UnreadableFile`."""
        count = len(self._names)
        if self._is_black_and_white:
            word = next(n for n, name in enumerate(self._names, 1) if word_or_background(name))
            return {0: count + 1, _WHITE: word}
        first = 0 if not self._numbers and self._starts_at_zero() else 1
        numbers = self._numbers or range(first, first + count)
        return {0: 0, _WHITE: 0} | {
            value: at
            for at, value in enumerate(numbers, 1)
            if value not in (0, _WHITE) or word_key(self._names[at - 1]) not in _VOID
        }

    @property
    def _is_export(self) -> bool:
        """Whether the masks are named as Patchword names them, like b.jpg.png."""
        return any(suffix_of(path.stem) in PHOTO_SUFFIXES for path in self.folder.rglob("*.png"))

    def _starts_at_zero(self) -> bool:
        """Whether the first line names 0, as in most lists that begin with the background."""
        first, count = next(iter(self._names), ""), len(self._names)
        if word_or_background(first) is not None and word_key(first) not in _VOID:
            # An export has every word in its list, also those that no mask has.
            if count < 2 or self._is_export or self._values - {_WHITE} != set(range(count)):
                return False
        elif count in self._values or 0 not in self._values:
            return False
        elif self._colours or word_key(first) != BACKGROUND_LABEL or {1, count - 1} <= self._values:
            return True
        raise UnreadableFile(
            f"{self._list} begins with “{first}”, and the masks do not show whether that is 0 or "
            f"1. Put each line's value before it, as in “0 {first}”."
        )

    def find(self, files: Sequence[str]) -> dict[str, Path]:
        """Each photo's mask: a/b.jpg.png for a/b.jpg, or a/b.png if only one is called a/b."""
        files = [file for file in files if not is_clip(file)]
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
        """A mask as positions in `labels`, checked against the photo's upright size.

        What a model guessed is unknown. Raises `UnreadableFile`.
        """
        try:
            with plain_failures(), Image.open(path, formats=["PNG"]) as image:
                check_size(image.size)
                size = image.size
                is_right = size == (width, height)
                values = _pixels(image, self._colours) if is_right else np.zeros(0, np.uint8)
        except UnreadableFile as error:
            raise UnreadableFile(f"The mask {path} cannot be read. {error}") from error
        if size != (width, height):
            raise UnreadableFile(
                f"The mask {path} is {size[0]} × {size[1]}, and must have its photo's upright "
                f"size, {width} × {height}."
            )
        found = self._by_colour(values, path) if values.ndim > 2 else self._by_value(values, path)
        guesses = self._guesses.get(path.relative_to(self.folder).as_posix())
        guessed = set(guesses.shapes if guesses and values.ndim == 2 else ())
        for known_by, window, inside in _pieces(values) if guessed else ():
            if known_by in guessed:
                found[window][inside] = 0
        return found

    def _by_value(self, values: Ints, path: Path) -> Ints:
        present = set(np.unique(values).tolist())
        positions = self._positions
        greys = {red: at for (red, *others), at in self._colours.items() if others == [red, red]}
        if present <= greys.keys():
            positions = greys
        if lacking := present - positions.keys():
            raise UnreadableFile(
                f"The mask {path} has the value {max(lacking)}, which {self._list.name} lacks: it "
                f"has {counted(len(self._names), 'line')}. 0 and {_WHITE} stand for unknown."
            )
        if _WHITE in present and not positions[_WHITE] and self._values <= {0, _WHITE}:
            raise UnreadableFile(
                f"The mask {path} is black and white, and {self._list.name} has several words. "
                "Leave only the one that is white."
            )
        table = np.zeros(max(positions) + 1, np.min_scalar_type(len(self.labels)))
        table[list(positions)] = list(positions.values())
        return np.asarray(table[values])

    def _by_colour(self, pixels: Ints, path: Path) -> Ints:
        """The positions of a mask's colours: by the list's, or else by Pascal VOC's palette."""
        codes = pixels[..., 0].astype(np.int32) << 16 | pixels[..., 1].astype(np.int32) << 8
        present, numbers = np.unique(codes | pixels[..., 2], return_inverse=True)
        positions = {(0, 0, 0): 0, _voc_colour(_WHITE): 0} | self._colours
        if not self._colours:
            # That palette's 0 is always the background.
            first = int(word_or_background(next(iter(self._names), "")) is not None)
            values = self._numbers or range(first, first + len(self._names))
            positions |= {_voc_colour(value): at for at, value in enumerate(values, 1)}
        colours = [(code >> 16, code >> 8 & 255, code & 255) for code in present.tolist()]
        if lacking := next((each for each in colours if each not in positions), None):
            red, green, blue = lacking
            raise UnreadableFile(
                f"The mask {path} has the colour {red},{green},{blue}, which {self._list.name} "
                f"does not name. Give each word its colour, as in “grass:{red},{green},{blue}”."
            )
        table = np.array([positions[each] for each in colours], np.uint16)
        return np.asarray(table[numbers].reshape(codes.shape))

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
    numbers = [labels.number(name) if name else 0 for name in photo.names]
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
    with plain_failures(), Image.open(extended(path), formats=["PNG"]) as image:
        check_size(image.size)
        values = _pixels(image)
    return set(np.unique(values).tolist()) if values.ndim == 2 else set()


def labels_file_in(folder: Path) -> Path | None:
    return next((path for name in _LISTS if (path := folder / name).is_file()), None)


def _pixels(image: Image.Image, named: Collection[_Colour] = ()) -> Ints:
    """A mask's values (H, W), or its colours (H, W, 3). Grey that was saved as colour is values.

    A palette may be in any order, so its colours count if they are all `named`.
    """
    if image.mode == "P" and named:
        colour = image.convert("RGB")
        if all(each in named for _, each in colour.getcolors() or ()):
            return np.asarray(colour)
    if len(image.getbands()) == 1:
        return np.asarray(image.convert("L") if image.mode == "1" else image)
    pixels = np.asarray(image.convert("RGBA"))
    # What is transparent was never painted.
    colours = pixels[..., :3] * (pixels[..., 3:] > 0)
    return np.asarray(colours[..., 0] if (colours == colours[..., :1]).all() else colours)


def _parsed(lines: list[str]) -> tuple[list[str], list[int], dict[_Colour, int]]:
    """A list's labels, their values if every line gives one, and their positions by colour."""
    # labelme's list begins with a line that has no value.
    lines = lines[lines[:1] == ["__ignore__"] :]
    rows = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    names, numbers, colours = lines, [], {}
    for pattern in _COLOURED:
        if rows and len(found := [m for row in rows if (m := pattern.fullmatch(row))]) == len(rows):
            names = [one["name"] for one in found]
            colours = {(int(m["r"]), int(m["g"]), int(m["b"])): n for n, m in enumerate(found, 1)}
    found = [match for row in rows if (match := _NUMBERED.fullmatch(row))]
    values = [int(one[1]) for one in found]
    # Words such as "1 wheel" and "4 wheels" begin with numbers too.
    is_counting = values == list(range(1, len(rows) + 1)) or {0, _WHITE}.intersection(values)
    if is_counting and not colours and len(set(values)) == len({m[2] for m in found}) == len(rows):
        names, numbers = [one[2] for one in found], values
    return list(map(cleaned, names)), numbers, colours


def _voc_colour(value: int) -> _Colour:
    """A value's colour in Pascal VOC's palette, which deals its bits out to the channels."""
    red, green, blue = (
        sum((value >> (3 * bit + channel) & 1) << (7 - bit) for bit in range(3))
        for channel in range(3)
    )
    return red, green, blue


def read_labels_file(path: Path) -> list[str]:
    """The lines of a labels.txt, which name a mask's values from 1. Raises `UnreadableFile`."""
    return read_text(path, MAX_TEXT_BYTES, CaptionOptions()).content.rstrip().splitlines()
