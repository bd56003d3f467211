"""CSV, TSV and xlsx files as rows of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.names import looks_like_photo
from patchword_core.formats.tables.headings import role_of
from patchword_core.limits import (
    MAX_TABLE_BYTES,
    MAX_TABLE_CELLS,
    MAX_TABLE_ROWS,
    MAX_WORKBOOK_BYTES,
    check_bytes,
    read_limited,
)

DELIMITERS = ",\t;|"
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 200
# The apostrophe that keeps a spreadsheet from taking text for a formula.
_GUARDED = re.compile(r"'+[=+\-@\t\r]")


@dataclass(frozen=True)
class Grid:
    """The rows that hold something, trimmed, with the line on which each starts.

    `delimiter` is what cut the cells apart, in a text file.
    """

    rows: list[list[str]]
    lines: list[int]
    sheet: str | None = None
    delimiter: str | None = None

    def split_at(self, top: int | None) -> tuple[list[str], list[list[str]], list[int]]:
        """The header in row `top`, if any, and the rows below it with their lines."""
        header, first = ([], 0) if top is None else (self.rows[top], top + 1)
        # Tables pasted together repeat their header.
        body = [n for n in range(first, len(self.rows)) if self.rows[n] != header]
        return header, [self.rows[n] for n in body], [self.lines[n] for n in body]


def make_grid(
    numbered_rows: Iterable[tuple[int, list[str]]],
    sheet: str | None = None,
    delimiter: str | None = None,
) -> Grid:
    grid = Grid([], [], sheet, delimiter)
    cells = 0
    for line, raw in numbered_rows:
        cells += len(raw)
        check_table_size(line, cells)
        row = [cell.strip() for cell in raw]
        if "'" in "".join(row):
            row = [cell[1:] if _GUARDED.match(cell) else cell for cell in row]
        while row and not row[-1]:
            row.pop()
        if row:
            grid.rows.append(row)
            grid.lines.append(line)
    return grid


def check_table_size(rows: int, cells: int = 0) -> None:
    if rows > MAX_TABLE_ROWS or cells > MAX_TABLE_CELLS:
        raise UnreadableFile(
            f"The table is too large: the limit is {MAX_TABLE_ROWS:,} rows and "
            f"{MAX_TABLE_CELLS:,} cells."
        )


def delimited_grid(text: str, is_photo: Callable[[str], bool]) -> Grid:
    """The delimiter is the one that sets photos' names apart; keywords hold the others too."""

    def fitness(delimiter: str) -> tuple[int, int, int]:
        sample = islice(_rows(text[:_SAMPLE_CHARACTERS], delimiter), _SAMPLE_ROWS)
        rows = [[cell.strip() for cell in row] for _, row in sample if len(row) > 1]
        return (
            sum(any(map(is_photo, row)) for row in rows),
            max((sum(role_of(cell) is not None for cell in row) for row in rows[:20]), default=0),
            sum(any(map(looks_like_photo, row)) for row in rows),
        )

    return grid_divided_at(text, max(DELIMITERS, key=fitness))


def grid_divided_at(text: str, delimiter: str) -> Grid:
    check_table_size(text.count("\n"), text.count(delimiter))
    return make_grid(_checked_rows(text, delimiter), delimiter=delimiter)


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise UnreadableFile(
            f"Line {line:,} has a cell of over {csv.field_size_limit():,} characters, which is "
            'the limit. Look for a quote (") that is never closed.'
        ) from error


def _checked_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """A quote left open would swallow the rows after it without a word."""
    for line, row in _rows(text, delimiter):
        for cell in row if "\n" in "".join(row) else ():
            if "\n" in cell and delimiter in cell:
                swallowed = re.split(f"[\n{delimiter}]", cell.partition("\n")[2])
                if any(map(looks_like_photo, swallowed)):
                    raise UnreadableFile(
                        f'Line {line:,} opens a quote (") that is not closed before the next '
                        "photo. Close it or remove it."
                    )
        yield line, row


def workbook_grids(path: Path) -> list[Grid]:
    """One grid for each visible sheet. A formula counts as the value last saved with it."""
    import openpyxl

    stream = io.BytesIO(read_limited(path, MAX_TABLE_BYTES))
    try:
        with zipfile.ZipFile(stream) as archive, warnings.catch_warnings(action="ignore"):
            unpacked = sum(part.file_size for part in archive.infolist())
            check_bytes(unpacked, MAX_WORKBOOK_BYTES, "Unpacked, the workbook")
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            grids = []
            for sheet in book.worksheets:
                if sheet.sheet_state == "visible":
                    # Some programs record a wrong size, which would cut the rows short.
                    sheet.reset_dimensions()
                    rows = ([cell_text(value) for value in row] for row in sheet.values)
                    grids.append(make_grid(enumerate(rows, 1), sheet.title))
            return grids
    except (UnreadableFile, MemoryError):
        raise
    # openpyxl answers a damaged workbook with nearly every kind of exception.
    except Exception as error:
        raise UnreadableFile(
            "The workbook is damaged, or is locked with a password. Save it again as .xlsx or CSV."
        ) from error


def cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
