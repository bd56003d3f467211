"""CSV, TSV, xlsx and JSON files as rows of text, and what the usual headings mean."""

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.names import looks_like_photo
from patchword_core.limits import (
    MAX_TABLE_BYTES,
    MAX_TABLE_CELLS,
    MAX_TABLE_ROWS,
    MAX_WORKBOOK_BYTES,
    check_bytes,
    read_limited,
)

Role = Literal["file", "folder", "word", "keywords", "sentences", "bookkeeping"]

_HEADINGS: dict[Role, str] = {
    "file": """file filename filepath path image imagename imagefile imagefilename imagepath imageid
        img imgname imgpath photo photoname photofile photoid picture name sourcefile datei
        dateiname bild foto fichier nomdefichier nomdufichier archivo imagen bestand bestandsnaam
        plik arquivo""",
    "folder": "folder directory dir subfolder relativepath ordner dossier carpeta",
    "word": "word",
    "keywords": """keyword keywords words tag tags taglist tagslist label labels labelname class
        classes classname category categories categoryname subject subjects hierarchicalsubject
        species commonname vernacularname scientificname tierart espece especie
        term terms concept concepts objects stichwort stichworte stichworter
        schlagwort schlagworte schlagworter motcle motscles motsclefs etiquettes palabrasclave
        etiquetas parolechiave trefwoorden palavraschave nyckelord sokord""",
    "sentences": """caption captions captionabstract description descriptions imagedescription desc
        text sentence sentences comment comments alt alttext prompt beschreibung bildunterschrift
        legende descripcion descrizione didascalia beschrijving omschrijving opis descricao""",
    "bookkeeping": """id index no nr number unnamed score confidence state share split set width
        height date time datetime rating author photographer creator copyright licence license url
        reviewed verified commentnumber problem favorite favourite featured filepublic ispublic
        deleteflag iscrowd occluded truncated annotator latitude longitude timestamp""",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
DELIMITERS = ",\t;|"
_SAMPLE_CHARACTERS = 100_000
_SAMPLE_ROWS = 200
# The apostrophe that keeps a spreadsheet from taking text for a formula.
_GUARDED = re.compile(r"'+[=+\-@\t\r]")
# Outlines and embedded images are most of such a file, and say nothing about words.
_BULK = ("segmentation", "keypoints", "points", "imageData", "segments", "scores")
_MOST_FIELDS = 10_000


def plain(heading: str) -> str:
    """A heading's letters and digits, without case or accents."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading).casefold())


def unnumbered(heading: str) -> str:
    """The `plain` heading that "Keyword 1" and "Keyword 2" share."""
    return plain(heading).rstrip("0123456789")


def role_of(heading: str) -> Role | None:
    """What a heading says that its column holds, or None.

    It sees through numbering ("Keyword 2"), remarks ("Tags (English)") and "dc:subject".
    """
    bare = re.sub(r"\(.*\)|\[.*\]", "", heading).rpartition(":")[2] or heading
    if role := _ROLES.get(unnumbered(bare)):
        return role
    # "Image keywords", "objects.category"
    last = _ROLES.get(plain(re.split(r"[\s_.-]", bare.strip())[-1]))
    return last if last in ("keywords", "sentences") else None


class NamesNoPhotos(UnreadableFile):
    """The table is about something else, or about another folder."""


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


def _make_grid(
    rows: Iterable[tuple[int, list[str]]], sheet: str | None = None, delimiter: str | None = None
) -> Grid:
    """The grid of rows that are each given with their line."""
    grid = Grid([], [], sheet, delimiter)
    cells = 0
    for line, raw in rows:
        cells += len(raw)
        _check_size(line, cells)
        row = list(map(str.strip, raw))
        if "'" in "".join(row):
            row = [cell[1:] if _GUARDED.match(cell) else cell for cell in row]
        while row and not row[-1]:
            row.pop()
        if row:
            grid.rows.append(row)
            grid.lines.append(line)
    return grid


def _check_size(rows: int, cells: int = 0) -> None:
    if rows > MAX_TABLE_ROWS or cells > MAX_TABLE_CELLS:
        raise UnreadableFile(
            f"The table is too large: the limit is {MAX_TABLE_ROWS:,} rows and "
            f"{MAX_TABLE_CELLS:,} cells."
        )


def delimited_grid(text: str, is_photo: Callable[[str], bool]) -> Grid:
    """The rows of a text table, divided at the delimiter that best sets photos' names apart."""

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
    _check_size(text.count("\n"), text.count(delimiter))
    return _make_grid(_checked_rows(text, delimiter), delimiter=delimiter)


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
                    grids.append(_make_grid(enumerate(rows, 1), sheet.title))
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


def parse_json(
    data: str | bytes,
    first_line: int = 1,
    *,
    whole: bool = False,
    parse_float: Callable[[str], object] | None = None,
) -> Any:
    hook = None if whole else _without_bulk
    try:
        return json.loads(data, object_hook=hook, parse_float=parse_float)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise UnreadableFile(f"Line {line:,} is not valid JSON ({error.msg}).") from error
    except RecursionError as error:
        raise UnreadableFile("The JSON is nested too deeply.") from error
    except ValueError as error:
        raise UnreadableFile("It is not valid JSON in UTF-8. Save it as UTF-8.") from error


def lines_grid(text: str) -> Grid:
    _check_size(text.count("\n"))
    if text.lstrip().startswith("["):
        return document_grid(parse_json(text))
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return _records_grid((n, parse_json(line.rstrip(), n)) for n, line in lines if line.strip())


def document_grid(document: Any) -> Grid:
    """The rows of a JSON list of records, or of an object whose keys are the photos' names."""
    if isinstance(document, dict):
        document = [
            {"file": name, **(value if isinstance(value, dict) else {"caption": value})}
            for name, value in document.items()
        ]
    return _records_grid(enumerate(document if isinstance(document, list) else [], 1))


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
    """The rows, refusing a quote that is left open and would swallow the rows after it."""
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


def _without_bulk(record: dict[str, Any]) -> dict[str, Any]:
    for key in _BULK:
        record.pop(key, None)
    if record.pop("bbox", None) and "category_id" in record:
        record["bbox"] = True
    return record


def _records_grid(records: Iterable[tuple[int, Any]]) -> Grid:
    columns: dict[str, int] = {}
    rows = []
    for line, record in records:
        row = [""] * len(columns)
        for key, text in _fields(record) if isinstance(record, dict) else ():
            column = columns.setdefault(key, len(columns))
            row += [""] * (column + 1 - len(row))
            row[column] = text
        if len(columns) > _MOST_FIELDS:
            raise NamesNoPhotos(f"Its records have over {_MOST_FIELDS:,} different fields.")
        rows.append((line, row))
    return _make_grid([(0, list(columns)), *rows])


def _fields(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each field as a cell, looking one level into objects and lists of objects."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", _cell(item)) for inner, item in value.items())
        elif isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
            names = [item.get("word") or item.get("name") or item.get("label") for item in value]
            yield key, _cell(names)
            if states := [item["state"] for item in value if "state" in item]:
                yield "state", _cell(states)
        else:
            yield key, _cell(value)


def _cell(value: Any) -> str:
    if not isinstance(value, list):
        return "" if isinstance(value, dict) else cell_text(value)
    # Fractions with no text among them are measurements, such as a box or an embedding.
    are_words = any(isinstance(item, str) for item in value) or all(
        item.is_integer() for item in value if isinstance(item, float)
    )
    kinds = (str, int, float) if are_words else (str, int)
    items = [cell_text(item) for item in value if isinstance(item, kinds)]
    return json.dumps(items, ensure_ascii=False) if items else ""
