"""Finding the files that hold captions for many photos, and reading each by its kind."""

import posixpath
import re
from collections.abc import Collection
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files.captions.decoding import read_text
from patchword_core.files.captions.grids import delimited_grid, workbook_grids
from patchword_core.files.captions.json_files import lines_grid, read_json
from patchword_core.files.captions.layout import NamesNoPhotos
from patchword_core.files.captions.reading import CaptionFile, Reading
from patchword_core.files.captions.tables import photo_finder, read_grid
from patchword_core.files.images.formats import suffix_of, without_suffix
from patchword_core.files.limits import MAX_TABLE_BYTES
from patchword_core.remedies import Message

_TABLE_SUFFIXES = frozenset(
    {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".json"}
)
_OTHER_SPREADSHEETS = frozenset({".xls", ".ods", ".numbers"})
_MEANT = re.compile(r"captions?|keywords|tags|labels|metadata", re.IGNORECASE)
_TEXT_TABLE = re.compile(r"(?:captions?|keywords|tags|.*\.token)\.txt", re.IGNORECASE)
# Google Photos puts a "photo.jpg.supplemental-metadata.json" beside every photo.
_ABOUT_ONE_PHOTO = re.compile(r"\.(?:jpe?g|png|heic|gif|webp|mp4|mov)\b.*\.json$", re.IGNORECASE)


def read_found_tables(reading: Reading, companions: Collection[str]) -> None:
    """A table whose name says captions has to be readable; any other is only tried."""
    for name in reading.listing.others:
        base, last = posixpath.split(name)
        suffix = suffix_of(last)
        is_table = suffix in _TABLE_SUFFIXES | _OTHER_SPREADSHEETS or _TEXT_TABLE.fullmatch(last)
        if not is_table or name in companions or _ABOUT_ONE_PHOTO.search(last):
            continue
        reading.progress.checkpoint()
        says_captions = bool(_MEANT.fullmatch(without_suffix(last)))
        file = CaptionFile(reading.folder / name, name, base, says_captions)
        # Many programs leave a metadata.json or a tags.txt that is about something else.
        is_surely_captions = says_captions and suffix not in (".json", ".txt")
        try:
            _read_table(file, reading)
        except NamesNoPhotos as error:
            if is_surely_captions:
                reading.findings.fail(name, str(error))
            elif suffix != ".json" or says_captions:
                reading.findings.notes.append(Message(f"{name} was passed over. ", error))
        except UnreadableFile as error:
            if is_surely_captions and suffix not in _OTHER_SPREADSHEETS:
                raise PatchwordError(f"{name}: ", error) from error
            reading.findings.notes.append(Message(f"{name} was passed over. ", error))


def read_named_table(path: Path, reading: Reading) -> None:
    parent, folder = path.parent.resolve(), reading.folder.resolve()
    is_below = folder in parent.parents
    base = parent.relative_to(folder).as_posix() if is_below else ""
    _read_table(CaptionFile(path, path.name, base, is_meant=True), reading)


def _read_table(file: CaptionFile, reading: Reading) -> None:
    suffix = suffix_of(file.path.name)
    try:
        if suffix in _OTHER_SPREADSHEETS:
            raise UnreadableFile(
                f"Patchword does not read {suffix} files. Save it as .xlsx or CSV."
            )
        if suffix == ".json":
            read_json(file, reading)
        elif suffix in (".xlsx", ".xlsm"):
            _read_workbook(file, reading)
        else:
            _read_text_table(file, reading)
    except MemoryError as error:
        raise UnreadableFile("The file is too large for the memory that is free.") from error


def _read_text_table(file: CaptionFile, reading: Reading) -> None:
    text = read_text(file.path, MAX_TABLE_BYTES, reading.options)
    if not text.content.strip():
        raise NamesNoPhotos("The file is empty.")
    if suffix_of(file.path.name) in (".jsonl", ".ndjson"):
        grid = lines_grid(text.content)
    else:
        find = photo_finder(file, reading)
        grid = delimited_grid(text.content, lambda name: bool(find(name)))
    read_grid(grid, file, reading)
    if text.doubt:
        reading.findings.notes.append(Message(f"{file.name}: ", text.doubt))


def _read_workbook(file: CaptionFile, reading: Reading) -> None:
    """Every sheet that names photos is read; one that cannot be is an error only if all are."""
    grids = workbook_grids(file.path)
    failures = {}
    for grid in grids:
        try:
            read_grid(grid, file, reading)
        except UnreadableFile as error:
            failures[grid.sheet] = error
    unclear = {s: error for s, error in failures.items() if not isinstance(error, NamesNoPhotos)}
    if failures and len(failures) == len(grids):
        raise next(iter((unclear or failures).values()))
    for sheet, reason in unclear.items():
        reading.findings.notes.append(
            Message(f"{file.name}, sheet “{sheet}” was passed over. ", reason)
        )
