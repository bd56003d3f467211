"""The work file: a zip of a JSON header, a line of JSON for each photo, and perhaps a model.

Nothing in it can run, and no name in it is ever used as a place to write.
"""

import base64
import json
import math
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar, get_args

from patchword_core.atomic import replacing
from patchword_core.errors import PatchwordError
from patchword_core.model.model_file import MAX_UNPACKED_BYTES
from patchword_core.options import CaptionOptions, SourceKind, Style
from patchword_core.outlines.geometry.outline import Area, Outline, OutlineKind
from patchword_core.places import WORK_SUFFIX
from patchword_core.store.catalog.decisions import Decision, How
from patchword_core.store.catalog.training_folders import Guesses
from patchword_core.vocabulary.renames import WordChoice, WordChoices
from patchword_core.vocabulary.spelling import UNWRITABLE

FORMAT = "patchword-work"
VERSION = 1
_HEADER, _PHOTOS, _MODEL = "work.json", "photos.jsonl", "model.patchword"
# The most bytes that each part may unpack to.
LIMITS = {_HEADER: 50_000_000, _PHOTOS: 500_000_000, _MODEL: MAX_UNPACKED_BYTES}
_LONGEST_LINE = 50_000_000
_MOST_CELLS = 1_000_000_000
_LARGEST_LOOK = 8192
_T = TypeVar("_T")


class PixelChecksum(NamedTuple):
    """A photo's upright size, and the checksum of its pixels when decoded at `side`."""

    width: int
    height: int
    side: int
    checksum: str


@dataclass(frozen=True)
class PhotoWork:
    """What the user did to one photo, and what it is known by.

    `contents` has the size of each file that has held it, by digest. `empty` is when it was marked
    so, and `done` the model whose further suggestions are not wanted. `deleted_shapes` are the keys
    of the shapes in its label files that the user has deleted or corrected.
    """

    file: str
    contents: Mapping[str, int]
    pixels: PixelChecksum
    captured: float | None
    decisions: Sequence[Decision]
    outlines: Sequence[Outline]
    empty: float | None
    done: str | None
    deleted_shapes: Sequence[str]


class TrainedOn(NamedTuple):
    """One of a model's training folders: by its path if it is `inside` the folder, else by name."""

    name: str
    inside: bool
    guesses: Guesses


@dataclass(frozen=True)
class FolderWork:
    """What concerns the whole folder. All paths are relative to it.

    `subfolder_choices` are those in which a subfolder differs from the folders above it.
    """

    choices: WordChoices
    subfolder_choices: Mapping[str, Sequence[WordChoice]]
    generosity: float
    captions: CaptionOptions | None
    own_words: str
    trained_on: Sequence[TrainedOn]
    annotated: bool
    distinct_words: Sequence[Sequence[str]]


class Work(NamedTuple):
    folder: FolderWork
    photos: list[PhotoWork]
    has_model: bool


def write_work(
    path: Path, folder: FolderWork, photos: Iterable[PhotoWork], model: Path | None
) -> None:
    if path.exists() and path.suffix != WORK_SUFFIX and not _is_work(path):
        raise PatchwordError(f"{path} exists and is not a work file; choose another name.")
    header = {
        "format": FORMAT,
        "version": VERSION,
        **vars(folder),
        "choices": list(folder.choices.by_word().values()),
        "captions": folder.captions and asdict(folder.captions),
    }
    with replacing(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_HEADER, json.dumps(header))
        with archive.open(_PHOTOS, "w", force_zip64=True) as lines:
            for photo in photos:
                outlines = list(map(_outline_json, photo.outlines))
                lines.write(f"{json.dumps({**vars(photo), 'outlines': outlines})}\n".encode())
        if model is not None:
            archive.write(model, _MODEL, zipfile.ZIP_STORED)
        _check_limits(path, archive)


def read_work(path: Path) -> Work:
    """All of it is checked, so that a damaged file is refused before anything is changed."""
    with _opened(path) as archive:
        _check_limits(path, archive)
        header = json.loads(archive.read(_HEADER))
        if header["format"] != FORMAT:
            raise _foreign(path)
        if header["version"] > VERSION:
            raise PatchwordError(
                f"{path} was saved by a newer Patchword; upgrade Patchword to load it."
            )
        with archive.open(_PHOTOS) as member:
            lines = iter(lambda: member.readline(_LONGEST_LINE), b"")
            photos = [_photo(json.loads(line)) for line in lines]
        return Work(_folder(header), photos, _MODEL in archive.namelist())


def copy_model(path: Path, stream: BinaryIO) -> None:
    with _opened(path) as archive, archive.open(_MODEL) as member:
        shutil.copyfileobj(member, stream)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    if not _is_work(path):
        raise _foreign(path)
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except PatchwordError:
        raise
    except Exception as error:
        raise PatchwordError(f"The work file {path} is damaged; copy or save it again.") from error


def _is_work(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(30 + len(_HEADER)).endswith(_HEADER.encode())
    except OSError as error:
        raise PatchwordError(f"Could not open {path}: {error.strerror}.") from error


def _foreign(path: Path) -> PatchwordError:
    return PatchwordError(f"{path} is not a Patchword work file.")


def _check_limits(path: Path, archive: zipfile.ZipFile) -> None:
    for member in archive.infolist():
        if member.file_size > (limit := LIMITS.get(member.filename, math.inf)):
            raise PatchwordError(
                f"{member.filename} in {path} takes {member.file_size // 10**6:,} MB, past the "
                f"limit of {limit // 10**6:,} MB. Save the work of each subfolder by itself."
            )


def _folder(header: Mapping[str, Any]) -> FolderWork:
    trained_on = [
        TrainedOn(
            _relative(name),
            _a(bool, inside),
            {file: list(map(_word, words)) for file, words in guesses.items()},
        )
        for name, inside, guesses in header["trained_on"]
    ]
    _require(-1 <= header["generosity"] <= 1)
    return FolderWork(
        WordChoices.of(map(_choice, header["choices"])),
        {
            _relative(name): list(map(_choice, choices))
            for name, choices in header["subfolder_choices"].items()
        },
        _number(header["generosity"]),
        None if header["captions"] is None else _captions(header["captions"]),
        _a(str, header["own_words"]),
        trained_on,
        _a(bool, header["annotated"]),
        [[_word(one), _word(other)] for one, other in header["distinct_words"]],
    )


def _choice(stored: Sequence[Any]) -> WordChoice:
    word, name, left_out, removed, never_suggested = stored
    return WordChoice(
        _word(word),
        None if name is None else _word(name),
        _a(bool, left_out),
        None if removed is None else _number(removed),
        _a(bool, never_suggested),
    )


def _captions(stored: Mapping[str, Any]) -> CaptionOptions:
    options = CaptionOptions.from_json(stored)
    for field in fields(options):
        value = getattr(options, field.name)
        _require(isinstance(value, str | None if field.default is None else type(field.default)))
    _require(options.style in get_args(Style) and set(options.sources) <= set(get_args(SourceKind)))
    _require(all(isinstance(column, str) for column in options.word_columns))
    for name in filter(None, (options.file, options.masks)):
        _relative(name)
    return options


def _photo(stored: Mapping[str, Any]) -> PhotoWork:
    width, height, side, checksum = stored["pixels"]
    _require(0 < side <= _LARGEST_LOOK)
    decisions = [
        Decision(_word(word), _a(bool, accepted), _number(made), how)
        for word, accepted, made, how in stored["decisions"]
    ]
    _require(all(one.how in (None, *get_args(How)) for one in decisions))
    return PhotoWork(
        _a(str, stored["file"]),
        {digest: _a(int, size) for digest, size in stored["contents"].items()},
        PixelChecksum(_a(int, width), _a(int, height), _a(int, side), _a(str, checksum)),
        None if stored["captured"] is None else _number(stored["captured"]),
        decisions,
        list(map(_outline, stored["outlines"])),
        None if stored["empty"] is None else _number(stored["empty"]),
        None if stored["done"] is None else _text(stored["done"]),
        list(map(_text, stored["deleted_shapes"])),
    )


def _outline_json(outline: Outline) -> dict[str, Any]:
    area = outline.area
    parts = {name: value for name, value in vars(outline).items() if name != "id"}
    return {**parts, "area": [area.shape, area.box, base64.b64encode(area.bits).decode()]}


def _outline(stored: Mapping[str, Any]) -> Outline:
    shape, box, encoded = stored["area"]
    rows, columns, top, left, height, width = (_a(int, number) for number in (*shape, *box))
    _require(0 <= top < top + height <= rows and 0 <= left < left + width <= columns)
    _require(rows * columns <= _MOST_CELLS and stored["kind"] in get_args(OutlineKind))
    bits, unpacker, size = base64.b64decode(encoded), zlib.decompressobj(), -(-height * width // 8)
    _require(len(unpacker.decompress(bits, size + 1)) == size and unpacker.eof)
    return Outline(
        None if stored["word"] is None else _word(stored["word"]),
        Area((rows, columns), (top, left, height, width), bits),
        stored["kind"],
        _a(bool, stored["denied"]),
        made=_number(stored["made"]),
    )


def _relative(value: object) -> str:
    """A path that stays within the folder."""
    path = Path(name := _a(str, value))
    _require(not path.anchor and ".." not in path.parts and "\0" not in name)
    return name


def _word(value: object) -> str:
    _require(bool(_text(value).strip()))
    return _text(value)


def _text(value: object) -> str:
    _require(not UNWRITABLE.search(text := _a(str, value)))
    return text


def _number(value: Any) -> float:
    _require(math.isfinite(value))
    return float(value)


def _a(kind: type[_T], value: object) -> _T:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}")
    return value


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("a value is out of range")
