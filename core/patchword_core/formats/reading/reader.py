"""The base class of a label format's reader, and the entries and shapes that it hands back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np
from PIL.Image import Transpose

from patchword_core.arrays import Bools
from patchword_core.errors import UnreadableFile
from patchword_core.folder.companions import clash_reason, match_companions
from patchword_core.folder.listing import FolderContents
from patchword_core.formats.reading.findings import Findings
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.names import PhotoNames
from patchword_core.formats.tables.layout import column_called, no_such_column
from patchword_core.images.formats import suffix_of
from patchword_core.images.opening import open_photo
from patchword_core.limits import MAX_TABLE_BYTES
from patchword_core.options import CaptionOptions, SourceKind
from patchword_core.outlines.geometry.areas import Frame, box_area
from patchword_core.outlines.geometry.outline import (
    Area,
    Outline,
    OutlineKind,
    ShapeSource,
    word_or_background,
)
from patchword_core.progress import Progress
from patchword_core.vocabulary.spelling import cleaned

Blank = Literal["unknown", "listed", "empty"]
# Each with its label, from bottom to top, and perhaps whether it is a crowd.
Shapes = Iterator[tuple[Any, Area, OutlineKind] | tuple[Any, Area, OutlineKind, bool]]
# Shapes drawn on a resized copy of the photo still fit it, but not those of a turned one.
_ASPECT_TOLERANCE = 0.02
_MOST_PIXELS = 1_000_000_000
# In the order of `Area.turned`.
_TURNS = (
    None, Transpose.ROTATE_90, Transpose.ROTATE_180, Transpose.ROTATE_270,
    Transpose.FLIP_LEFT_RIGHT, Transpose.TRANSPOSE, Transpose.FLIP_TOP_BOTTOM, Transpose.TRANSVERSE,
)  # fmt: skip
_IGNORED = ("", "__ignore__")
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, OSError)


@dataclass(frozen=True)
class Reading:
    """What every reader of captions is given."""

    folder: Path
    listing: FolderContents
    names: PhotoNames
    options: CaptionOptions
    findings: Findings
    progress: Progress


@dataclass(frozen=True, slots=True)
class Entry:
    """What a file says of one photo.

    `names` are what the photo may be called, the most exact first. A reader that has found it,
    or a RAW+JPEG pair, gives `photos`. `lists` are keywords that are still joined, by heading.
    The words of `sentences` are always added, and those of `description` if there are no others.

    Without words, an `empty` photo shows nothing, and a `listed` one is as a table's blank row.
    The fields from `site` to `counts` are those of its `Origin`.
    An entry `is_partial` if a model's guesses were left out, so that it rules no word out.
    """

    names: Sequence[str] = ()
    words: Sequence[str] = ()
    photos: Sequence[str] = ()
    lists: Mapping[str, str] | None = None
    sentences: Sequence[str] = ()
    description: str = ""
    blank: Blank = "unknown"
    site: str = ""
    event: str = ""
    deployment: str = ""
    time: float | None = None
    counts: Mapping[str, int] | None = None
    shapes: ShapeSource | None = None
    is_partial: bool = False


class PassedOver(UnreadableFile):
    """The file is sound, and is left out. Files with the same reason share one note."""


class _OtherFrame(UnreadableFile):
    """The shapes were drawn on an image of other proportions than the photo's."""


class Reader(ABC):
    """The reader of one program's files, for one scan. `limit` is the most bytes in a file.

    A program that `ignores_turns` counts pixels as they are stored, and not as they are shown.
    """

    name: ClassVar[str]
    kind: ClassVar[SourceKind] = "tables"
    suffixes: ClassVar[tuple[str, ...]]
    limit: ClassVar[int] = MAX_TABLE_BYTES
    ignores_turns: ClassVar[bool] = False

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._companions = cache(partial(match_companions, reading.listing))
        self._owners = cache(lambda suffix: self._companions(suffix).owners())

    @abstractmethod
    def recognises(self, file: LabelFile) -> bool:
        """Whether the file is of this format. A damaged or oversized one should still be known."""

    @abstractmethod
    def read(self, file: LabelFile) -> Iterable[Entry]:
        """The file's entries. Raises `UnreadableFile`, or what a missing or wrong field raises."""

    def is_wanted(self, file: LabelFile) -> bool:
        """Whether the user's choice of sources takes the file in."""
        return file.options.reads(self.kind)

    def photos_beside(self, file: LabelFile) -> list[str]:
        """The photos in its folder that the file is named after."""
        suffix = suffix_of(file.name)
        clash = self._companions(suffix).clashes.get(file.name)
        return clash or self._owners(suffix).get(file.name, [])

    def owners(self, file: LabelFile) -> list[str]:
        """`photos_beside`, if those are one photo or a RAW+JPEG pair. Raises `UnreadableFile`."""
        photos = self.photos_beside(file)
        if file.name in self._companions(suffix_of(file.name)).clashes:
            raise UnreadableFile(clash_reason(file.name, photos))
        return photos

    def chosen_columns(self, file: LabelFile, header: list[str]) -> list[str]:
        """The headings that the user has chosen. One that is not there may be another file's."""
        names = file.options.word_columns
        columns = {name: column_called(header, name, len(header)) for name in names}
        chosen = [header[column] for column in columns.values() if column is not None]
        for name in (name for name in names if columns[name] is None):
            lacking = no_such_column(name, [f"“{heading}”" for heading in dict.fromkeys(header)])
            if file.is_named and not chosen:
                raise UnreadableFile(lacking)
            self.note(file, lacking, "" if chosen else " Its usual columns were read.")
        return chosen

    def note(self, file: LabelFile, note: str | None, *more: str) -> None:
        self.reading.findings.note(file.name, note, *more)


def words_among(labels: Iterable[str]) -> list[str]:
    """The photo's words that the labels of its shapes stand for."""
    words = (word_or_background(label) for label in labels if label not in _IGNORED)
    return [word for word in words if word]


def classes_among(labels: Iterable[str]) -> frozenset[str]:
    """The words that a data set's list of classes stands for."""
    return frozenset(words_among(map(cleaned, labels)))


def shape_source(
    path: Path, shapes: Callable[[Frame], Shapes], classes: Collection[str] = ()
) -> ShapeSource:
    """A source of outlines, which calls `shapes` with the upright photo's size when asked."""

    def outlines(width: int, height: int) -> list[Outline]:
        try:
            found: list[tuple[Any, ...]] = list(shapes((height, width)))
        except _MALFORMED as error:
            raise UnreadableFile(f"A shape in {path.name} is malformed ({error}).") from error
        except UnreadableFile as error:
            raise type(error)(f"{path.name}: ", error) from error
        return [
            Outline(word_or_background(word), area, kind, crowd=any(crowd))
            for label, area, kind, *crowd in found
            if area and (word := cleaned(str(label or ""))) not in _IGNORED
        ]

    return ShapeSource(path, outlines, classes=classes)


def upright(source: ShapeSource, photo: Path, ignores_turns: bool) -> ShapeSource:
    """The source with its shapes turned as the photo is, if they are in its stored pixels.

    Most programs show a photo upright. A file of one that did not gives the stored size.
    """

    def outlines(width: int, height: int) -> list[Outline]:
        if not ignores_turns:
            with suppress(_OtherFrame):
                return source.outlines(width, height)
        with open_photo(photo) as opened:
            size, turn = opened.size, _TURNS.index(opened.turn)
        try:
            stored = source.outlines(*size) if turn else source.outlines(width, height)
        except _OtherFrame:
            # It fits neither way, and the error should give the size that the user sees.
            return source.outlines(width, height)
        return [replace(each, area=each.area.turned(turn)) for each in stored]

    return replace(source, outlines=outlines)


def drawn_on(height: Any, width: Any, photo: Frame) -> Frame:
    """The size that a file's coordinates refer to. Many files leave it out, or give 0."""
    rows, columns = int(float(height or 0)), int(float(width or 0))
    if min(rows, columns) <= 0:
        return photo
    fits = abs(rows * photo[1] / (columns * photo[0]) - 1) <= _ASPECT_TOLERANCE
    if not fits or rows * columns > _MOST_PIXELS:
        raise _OtherFrame(
            f"Its shapes were drawn on an image of {columns} × {rows}, and the upright photo is "
            f"{photo[1]} × {photo[0]}."
        )
    return rows, columns


def fraction_box_area(box: Iterable[float], photo: Frame) -> Area:
    """The area of a box (x, y, width, height) that is given in fractions of the photo."""
    left, top, width, height = (one * size for one, size in zip(box, photo[::-1] * 2, strict=True))
    return box_area(left, top, left + width, top + height, photo)


def mask_of_runs(runs: Sequence[int], frame: Frame) -> Bools:
    """A mask from the lengths of alternating runs along its rows. The first run is outside."""
    if sum(runs) != frame[0] * frame[1] or sum(runs) > _MOST_PIXELS:
        raise ValueError("its runs do not add up to its size")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(frame)


def placed(inside: Bools, left: int, top: int, frame: Frame) -> Area:
    """A small mask at its place in the frame, less what reaches over the edge."""
    rows, columns = max(0, frame[0] - top), max(0, frame[1] - left)
    within = inside[max(0, -top) : rows, max(0, -left) : columns]
    return Area.of(within, frame, (max(0, top), max(0, left)))
