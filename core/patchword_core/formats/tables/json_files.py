"""Captions in JSON: Hugging Face's metadata.jsonl, COCO, and plain lists of records."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from patchword_core.errors import UnreadableFile
from patchword_core.formats.coco import DamagedCoco, read_coco
from patchword_core.formats.reading.context import CaptionFile, Reading
from patchword_core.formats.tables.grids import Grid, cell_text, check_table_size, make_grid
from patchword_core.formats.tables.layout import NamesNoPhotos
from patchword_core.formats.tables.reading import read_grid
from patchword_core.formats.text.decoding import read_text
from patchword_core.limits import MAX_JSON_BYTES

# Outlines and embedded images are most of such a file, and say nothing about words.
_BULK = ("segmentation", "keypoints", "points", "imageData", "segments", "scores")
_MOST_FIELDS = 10_000
_COCO_LISTS = r'"(?:images|annotations)"\s*:'


def parse_json(data: str | bytes, first_line: int = 1, *, whole: bool = False) -> Any:
    try:
        return json.loads(data, object_hook=None if whole else _without_bulk)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise UnreadableFile(f"Line {line:,} is not valid JSON ({error.msg}).") from error
    except RecursionError as error:
        raise UnreadableFile("The JSON is nested too deeply.") from error
    except ValueError as error:
        raise UnreadableFile("It is not valid JSON in UTF-8. Save it as UTF-8.") from error


def read_json(file: CaptionFile, reading: Reading) -> None:
    text = read_text(file.path, MAX_JSON_BYTES, reading.options)
    try:
        document = parse_json(text.content)
    except UnreadableFile as error:
        is_coco = '"file_name"' in text.content and re.search(_COCO_LISTS, text.content)
        raise DamagedCoco(error) if is_coco else error from None
    if isinstance(document, dict) and "images" in document and "annotations" in document:
        read_coco(document, file, reading)
    elif not file.is_meant:
        raise NamesNoPhotos("It is not a COCO file.")
    elif isinstance(document, dict):
        records = ({"file": name, **_as_record(value)} for name, value in document.items())
        read_grid(_records_grid(enumerate(records, 1)), file, reading)
    else:
        records_or_none = document if isinstance(document, list) else []
        read_grid(_records_grid(enumerate(records_or_none, 1)), file, reading)
    reading.findings.note(file.name, text.doubt)


def lines_grid(text: str) -> Grid:
    check_table_size(text.count("\n"))
    if text.lstrip().startswith("["):
        return _records_grid(enumerate(parse_json(text), 1))
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return _records_grid((n, parse_json(line.rstrip(), n)) for n, line in lines if line.strip())


def _without_bulk(record: dict[str, Any]) -> dict[str, Any]:
    for key in _BULK:
        record.pop(key, None)
    if record.pop("bbox", None) and "category_id" in record:
        record["bbox"] = True
    return record


def _as_record(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {"caption": value}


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
    return make_grid([(0, list(columns)), *rows])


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
    items = [cell_text(item) for item in value if isinstance(item, str | int)]
    return json.dumps(items, ensure_ascii=False) if items else ""
