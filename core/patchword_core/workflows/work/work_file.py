"""The work file: a zip of a JSON header, a line of JSON for each photo, and perhaps a model.

Nothing in it can run, and no name in it is ever used as a place to write.
"""

import json
import math
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Generic, Literal, NamedTuple, TypeVar

import msgspec

from patchword_core.errors import PatchwordError
from patchword_core.files import replacing
from patchword_core.limits import MAX_INDIVIDUALS
from patchword_core.model.model_file import MAX_UNPACKED_BYTES
from patchword_core.outlines.geometry.outline import Area, Outline, OutlineKind, Points
from patchword_core.store.catalog.decisions import Decision
from patchword_core.store.catalog.folder_settings import FolderSettings
from patchword_core.store.catalog.training_folders import Guesses
from patchword_core.vocabulary.renames import Renames, WordChoice, WordChoices
from patchword_core.vocabulary.spelling import UNWRITABLE

FORMAT = "patchword-work"
VERSION = 2
_HEADER, _PHOTOS, _MODEL = "work.json", "photos.jsonl", "model.patchword"
# The most bytes that each part may unpack to.
LIMITS = {_HEADER: 50_000_000, _PHOTOS: 500_000_000, _MODEL: MAX_UNPACKED_BYTES}
_LONGEST_LINE = 50_000_000
_MOST_CELLS = 1_000_000_000
_LARGEST_SIGNATURE = 8192
_SETTINGS_OF_VERSION_1 = ("generosity", "captions", "own_words", "distinct_words")
_LATEST_STEP = 1e11
_Outline = TypeVar("_Outline")


class PixelChecksum(NamedTuple):
    """A photo's upright size, and the checksum of its pixels when decoded at `side`."""

    width: int
    height: int
    side: int
    checksum: str


@dataclass(frozen=True)
class PhotoWork(Generic[_Outline]):
    """What the user did to one photo, and what it is known by.

    `contents` has the size of each file that has held it, by digest. `empty` is the step at which
    it was marked so, and `done` the model whose further suggestions are not wanted.
    `deleted_shapes` are the keys of the shapes in its label files that were deleted or corrected.
    """

    file: str
    contents: Mapping[str, int]
    pixels: PixelChecksum
    captured: float | None
    decisions: Sequence[Decision] = ()
    outlines: Sequence[_Outline] = ()
    empty: float | None = None
    done: str | None = None
    deleted_shapes: Sequence[str] = ()


class TrainedOn(NamedTuple):
    """One of a model's training folders: by its path if it is `inside` the folder, else by name."""

    name: str
    inside: bool
    guesses: Guesses


@dataclass(frozen=True)
class FolderWork:
    """What concerns the whole folder. All paths are relative to it.

    `subfolder_choices` are those in which a subfolder differs from the folders above it. The
    `sample` has a few of its photos, without their work, by which the folder is known.
    """

    choices: Sequence[WordChoice]
    subfolder_choices: Mapping[str, Sequence[WordChoice]]
    settings: FolderSettings
    trained_on: Sequence[TrainedOn]
    annotated: bool
    sample: Sequence[PhotoWork[None]] = ()

    @property
    def all_choices(self) -> list[WordChoice]:
        return [*self.choices, *chain(*self.subfolder_choices.values())]


class Work(NamedTuple):
    folder: FolderWork
    photos: list[PhotoWork[Outline]]
    has_model: bool


class _StoredOutline(msgspec.Struct):
    """An outline in the file. Its `area` is the grid's shape, the box and the bits."""

    word: str | None
    area: tuple[tuple[int, int], tuple[int, int, int, int], bytes]
    kind: OutlineKind
    denied: bool
    made: float
    source: Literal["user", "caption"] = "user"
    crowd: bool = False
    corners: Points = ()
    bounds: Points = ()


def write_work(
    path: Path, folder: FolderWork, photos: Iterable[PhotoWork[Outline]], model: Path | None
) -> None:
    header = {"format": FORMAT, "version": VERSION, **vars(folder)}
    with replacing(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_HEADER, msgspec.json.encode(header))
        with archive.open(_PHOTOS, "w", force_zip64=True) as lines:
            for photo in photos:
                line = {**vars(photo), "outlines": list(map(_stored, photo.outlines))}
                lines.write(msgspec.json.encode(line) + b"\n")
        if model is not None:
            archive.write(model, _MODEL, zipfile.ZIP_STORED)
        _check_limits(path, archive)


def read_work(path: Path) -> Work:
    """Read and check all of a work file, so that a damaged one is refused before any change."""
    with _opened(path) as archive:
        _check_limits(path, archive)
        header = json.loads(archive.read(_HEADER))
        if header["format"] != FORMAT:
            raise _foreign(path)
        if header["version"] > VERSION:
            raise PatchwordError(
                f"{path} was saved by a newer Patchword; upgrade Patchword to load it."
            )
        decoder = msgspec.json.Decoder(PhotoWork[_StoredOutline])
        with archive.open(_PHOTOS) as member:
            lines = iter(lambda: member.readline(_LONGEST_LINE), b"")
            photos = [_checked_photo(decoder.decode(line)) for line in lines]
        if header["version"] == 1:
            header["settings"] = {
                name: header[name] for name in _SETTINGS_OF_VERSION_1 if header[name]
            }
        folder = _checked_folder(msgspec.convert(header, FolderWork))
        if header["version"] == 1:
            renames = Renames.of(WordChoices.of(folder.choices))
            photos = [_with_names_as_words(photo, renames) for photo in photos]
        return Work(folder, photos, _MODEL in archive.namelist())


def copy_model(path: Path, stream: BinaryIO) -> None:
    with _opened(path) as archive, archive.open(_MODEL) as member:
        shutil.copyfileobj(member, stream)


def is_work(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(30 + len(_HEADER)).endswith(_HEADER.encode())
    except OSError as error:
        raise PatchwordError(f"Could not open {path}: {error.strerror}.") from error


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    if not is_work(path):
        raise _foreign(path)
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except PatchwordError:
        raise
    except Exception as error:
        raise PatchwordError(f"The work file {path} is damaged; copy or save it again.") from error


def _foreign(path: Path) -> PatchwordError:
    return PatchwordError(f"{path} is not a Patchword work file.")


def _check_limits(path: Path, archive: zipfile.ZipFile) -> None:
    for member in archive.infolist():
        if member.file_size > (limit := LIMITS.get(member.filename, math.inf)):
            raise PatchwordError(
                f"{member.filename} in {path} takes {member.file_size // 10**6:,} MB, past the "
                f"limit of {limit // 10**6:,} MB. Save the work of each subfolder by itself."
            )


def _checked_folder(folder: FolderWork) -> FolderWork:
    settings, choices = folder.settings, folder.all_choices
    _check_words(chain(*(choice[:2] for choice in choices), *settings.distinct_words))
    _require(not (settings.word_keys or settings.export))
    _require(0 <= settings.gap_minutes < math.inf)
    _check_steps(choice.removed for choice in choices)
    for _, _, guesses in folder.trained_on:
        _check_words(chain(*guesses.values()))
    _require(all(0 < one.pixels.side <= _LARGEST_SIGNATURE for one in folder.sample))
    _require(-1 <= settings.generosity <= 1 and settings.model is None)
    named = [settings.captions.file, settings.captions.masks, *folder.subfolder_choices]
    for name in filter(None, named + [one.name for one in folder.trained_on]):
        _require(not Path(name).anchor and ".." not in Path(name).parts and "\0" not in name)
    return folder


def _checked_photo(photo: PhotoWork[_StoredOutline]) -> PhotoWork[Outline]:
    _require(0 < photo.pixels.side <= _LARGEST_SIGNATURE)
    _check_words(
        [photo.done or None, *photo.deleted_shapes, *(one.word for one in photo.decisions)]
    )
    _check_steps([photo.empty, *(one.made for one in photo.decisions)])
    _require(all(0 <= (one.individuals or 0) <= MAX_INDIVIDUALS for one in photo.decisions))
    return PhotoWork(**{**vars(photo), "outlines": list(map(_outline, photo.outlines))})


def _stored(outline: Outline) -> _StoredOutline:
    area = outline.area
    rows, columns, top, left, height, width = map(int, (*area.shape, *area.box))
    place = (rows, columns), (top, left, height, width), area.bits
    said = outline.kind, outline.denied, outline.made, outline.source, outline.crowd
    return _StoredOutline(outline.word, place, *said, area.corners, area.bounds)


def _outline(stored: _StoredOutline) -> Outline:
    (rows, columns), (top, left, height, width), bits = stored.area
    _require(0 <= top < top + height <= rows and 0 <= left < left + width <= columns)
    _require(rows * columns <= _MOST_CELLS)
    unpacker, size = zlib.decompressobj(), -(-height * width // 8)
    _require(len(unpacker.decompress(bits, size + 1)) == size and unpacker.eof)
    _check_words([stored.word])
    _check_steps([stored.made])
    _require(len(stored.bounds) in (0, 2) and len(stored.corners) not in (1, 2))
    _require(all(0 <= x <= columns and 0 <= y <= rows for x, y in stored.bounds))
    said = msgspec.structs.asdict(stored)
    area = Area(*stored.area, said.pop("corners"), said.pop("bounds"))
    return Outline(**{**said, "area": area})


def _with_names_as_words(photo: PhotoWork[Outline], renames: Renames) -> PhotoWork[Outline]:
    """The work with words in place of names, which format 1 can hold from release 0.1.0."""
    decisions = [
        one._replace(word=word)
        for one in photo.decisions
        for word in ([one.word] if one.made else renames.words_decided(one.word, one.accepted))
    ]
    outlines = [
        replace(one, word=renames.word(one.word)) if one.word and not one.made else one
        for one in photo.outlines
    ]
    return replace(photo, decisions=decisions, outlines=outlines)


def _check_words(words: Iterable[str | None]) -> None:
    _require(all(word is None or (word.strip() and not UNWRITABLE.search(word)) for word in words))


def _check_steps(steps: Iterable[float | None]) -> None:
    _require(all(0 <= (step or 0) < _LATEST_STEP for step in steps))


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("a value is out of range")
