"""Finding the files that hold captions for many photos, and reading each by its kind."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.formats.reading.names import looks_like_photo
from patchword_core.formats.reading.reader import Reading
from patchword_core.formats.tables.grids import (
    Grid,
    NamesNoPhotos,
    delimited_grid,
    document_grid,
    lines_grid,
    parse_json,
    plain,
    workbook_grids,
)
from patchword_core.formats.tables.layout import Doubtful, LacksColumn, cell
from patchword_core.formats.tables.reading import CaptionFile, photo_finder, read_grid
from patchword_core.formats.text.decoding import read_text
from patchword_core.images.formats import suffix_of, without_suffix
from patchword_core.limits import MAX_JSON_BYTES, MAX_TABLE_BYTES
from patchword_core.remedies import Message

TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".jsonl", ".ndjson", ".json"})
_OTHER_SPREADSHEETS = frozenset({".xls", ".ods", ".numbers"})
_ANY_TABLE = TABLE_SUFFIXES | _OTHER_SPREADSHEETS
_SAY_CAPTIONS = ("caption", "captions", "keywords", "tags", "labels")
_TEXT_TABLE = re.compile(r"(?:captions?|keywords|tags|.*\.token)\.txt", re.IGNORECASE)
# Google Photos puts a "photo.jpg.supplemental-metadata.json" beside every photo.
_ABOUT_ONE_PHOTO = re.compile(r"\.(?:jpe?g|png|heic|gif|webp|mp4|mov)\b.*\.json$", re.IGNORECASE)


class FoundTables:
    """The tables in a folder. One whose name says captions has to be readable; others are tried.

    `known` are the files that were read, or whose fault was reported.
    """

    def __init__(self, reading: Reading) -> None:
        self._reading, self._findings = reading, reading.findings
        self._doubtful: list[tuple[CaptionFile, Reading, Doubtful]] = []
        self.known: set[str] = set()

    def read_clear(self, companions: Collection[str]) -> None:
        reading, lacking = self._reading, []
        for name in reading.listing.others:
            base, last = posixpath.split(name)
            is_table = suffix_of(last) in _ANY_TABLE or _TEXT_TABLE.fullmatch(last)
            if is_table and name not in companions and not _ABOUT_ONE_PHOTO.search(last):
                reading.progress.checkpoint()
                stem = without_suffix(last).lower()
                is_meant, may_wait = stem in (*_SAY_CAPTIONS, "metadata"), stem not in _SAY_CAPTIONS
                file = CaptionFile(reading.folder / name, name, base, is_meant, may_wait)
                if error := self._try(file, reading):
                    lacking.append((file, error))
        # An option that fits one table leaves the others to their headings.
        fits_one = bool(self._findings.sources)
        unaided = replace(reading.options, file_column=None, word_columns=())
        for file, error in lacking:
            if fits_one:
                self._findings.note(file.name, Message(error, " Its headings decide."))
                self._try(file, replace(reading, options=unaided), may_stop=False)
            else:
                self._report(file, error, may_stop=True)

    def read_doubtful(self) -> None:
        """Read the doubtful tables whose photos got no words from the other caption files."""
        clear = set(self._findings.words)
        for file, reading, doubt in self._doubtful:
            if clear.isdisjoint(doubt.photos):
                may_stop = reading is self._reading
                self._try(replace(file, may_wait=False), reading, may_stop=may_stop)
            else:
                self._findings.pass_over(file.name, str(doubt))

    def _try(
        self, file: CaptionFile, reading: Reading, *, may_stop: bool = True
    ) -> LacksColumn | None:
        self.known.add(file.name)
        try:
            _read_table(file, reading)
        except LacksColumn as error:
            return error
        except Doubtful as doubt:
            self._doubtful.append((file, reading, doubt))
        except UnreadableFile as error:
            self._report(file, error, may_stop=may_stop)
        return None

    def _report(self, file: CaptionFile, error: UnreadableFile, *, may_stop: bool) -> None:
        suffix, is_foreign = suffix_of(file.name), isinstance(error, NamesNoPhotos)
        # Many programs leave a metadata.json or a tags.txt that is about something else.
        is_surely_captions = file.is_meant and suffix not in (".json", ".txt", *_OTHER_SPREADSHEETS)
        if is_surely_captions and is_foreign:
            self._findings.fail(file.name, error)
        elif is_surely_captions and may_stop:
            raise PatchwordError(f"{file.name}: ", error) from error
        elif is_foreign and suffix == ".json" and not file.is_meant:
            self.known.remove(file.name)
        else:
            self._findings.pass_over(file.name, error)


def subfolder_of(path: Path, reading: Reading) -> str:
    """Where a file that the user named lies within the photos' folder; "" if it is outside."""
    parent, folder = path.parent.resolve(), reading.folder.resolve()
    return parent.relative_to(folder).as_posix() if folder in parent.parents else ""


def read_named_table(path: Path, reading: Reading) -> None:
    _read_table(CaptionFile(path, path.name, subfolder_of(path, reading), is_meant=True), reading)


def _read_table(file: CaptionFile, reading: Reading) -> None:
    suffix = suffix_of(file.path.name)
    if suffix in _OTHER_SPREADSHEETS:
        raise UnreadableFile(f"Patchword does not read {suffix} files. Save it as .xlsx or CSV.")
    try:
        if suffix in (".xlsx", ".xlsm"):
            _read_workbook(file, reading)
        else:
            _read_text_table(file, reading)
    except MemoryError as error:
        raise UnreadableFile("The file is too large for the memory that is free.") from error


def _read_text_table(file: CaptionFile, reading: Reading) -> None:
    suffix = suffix_of(file.path.name)
    limit = MAX_JSON_BYTES if suffix == ".json" else MAX_TABLE_BYTES
    text = read_text(file.path, limit, reading.options)
    if suffix == ".json":
        document = parse_json(text.content)
        if not file.is_meant:
            raise NamesNoPhotos("Its name does not say that it holds captions.")
        grid = document_grid(document)
    elif not text.content.strip():
        raise NamesNoPhotos("The file is empty.")
    elif suffix in (".jsonl", ".ndjson"):
        grid = lines_grid(text.content)
    else:
        find = photo_finder(file, reading)
        grid = delimited_grid(text.content, lambda name: bool(find(name)))
        if file.path.stem.lower().startswith("sequences"):
            grid = _with_a_row_a_frame(grid, file, reading)
    read_grid(grid, file, reading)
    reading.findings.note(file.name, text.doubt)


def _with_a_row_a_frame(grid: Grid, file: CaptionFile, reading: Reading) -> Grid:
    """Wildlife Insights' sequences, each repeated for the frames that images.csv gives it."""
    frames = defaultdict(list)
    for path in sorted(file.path.parent.glob("images*.csv")):
        text = read_text(path, MAX_TABLE_BYTES, reading.options).content
        images = delimited_grid(text, looks_like_photo)
        pairs = zip(_cells(images, "sequenceid"), _cells(images, "filename"), strict=False)
        for sequence, name in pairs:
            frames[sequence].append(name)
    sequences = _cells(grid, "sequenceid")
    if not (frames and sequences):
        return grid
    rows, lines = [["filename", *grid.rows[0]]], grid.lines[:1]
    for line, row, sequence in zip(grid.lines[1:], grid.rows[1:], sequences, strict=True):
        rows += ([name, *row] for name in frames[sequence])
        lines += [line] * len(frames[sequence])
    return replace(grid, rows=rows, lines=lines)


def _cells(grid: Grid, heading: str) -> list[str]:
    """The cells below a heading in the first row, if it is there."""
    header = [plain(each) for row in grid.rows[:1] for each in row]
    columns = [column for column, each in enumerate(header) if each == heading]
    return [cell(row, column) for column in columns[:1] for row in grid.rows[1:]]


def _read_workbook(file: CaptionFile, reading: Reading) -> None:
    """Read every sheet that names photos. One that cannot be read is an error only if all are."""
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
