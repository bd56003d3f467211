"""Captions in JSON: Hugging Face's metadata.jsonl, COCO, and plain lists of records."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from patchword_core.errors import UnreadableFile
from patchword_core.files.captions.decoding import read_text
from patchword_core.files.captions.grids import Grid, cell_text, check_table_size, make_grid
from patchword_core.files.captions.layout import NamesNoPhotos, none_in_folder
from patchword_core.files.captions.reading import CaptionFile, Reading
from patchword_core.files.captions.tables import HOLDS_SUGGESTIONS, read_grid
from patchword_core.files.captions.wording import to_words
from patchword_core.files.limits import MAX_JSON_BYTES
from patchword_core.files.outlines.shapes import CocoFile
from patchword_core.remedies import Message

# Outlines and embedded pictures are most of such a file, and say nothing about words.
_BULK = ("segmentation", "bbox", "keypoints", "points", "imageData", "segments", "scores")
_MOST_FIELDS = 10_000
_COCO_LISTS = r'"(?:images|annotations)"\s*:'


class DamagedCoco(UnreadableFile):
    """The file is surely meant as labels, whatever its name."""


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
        _read_coco(document, file, reading)
    elif not file.is_meant:
        raise NamesNoPhotos("It is not a COCO file.")
    elif isinstance(document, dict):
        records = ({"file": name, **_as_record(value)} for name, value in document.items())
        read_grid(_records_grid(enumerate(records, 1)), file, reading)
    else:
        records_or_none = document if isinstance(document, list) else []
        read_grid(_records_grid(enumerate(records_or_none, 1)), file, reading)
    if text.doubt:
        reading.findings.notes.append(Message(f"{file.name}: ", text.doubt))


def lines_grid(text: str) -> Grid:
    check_table_size(text.count("\n"))
    if text.lstrip().startswith("["):
        return _records_grid(enumerate(parse_json(text), 1))
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return _records_grid((n, parse_json(line.rstrip(), n)) for n, line in lines if line.strip())


def _without_bulk(record: dict[str, Any]) -> dict[str, Any]:
    for key in _BULK:
        record.pop(key, None)
    return record


def _as_record(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {"caption": value}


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


def _read_coco(document: dict[str, Any], file: CaptionFile, reading: Reading) -> None:
    try:
        names = {image["id"]: str(image["file_name"]) for image in document["images"]}
        kinds = document.get("categories") or ()
        categories = {kind["id"]: cell_text(kind["name"]) for kind in kinds}
        sentences = []
        # Patchword's own export also lists the words that have no outline.
        listed = [(image, word) for image in document["images"] for word in image.get("words", ())]
        objects = [(names[image["id"]], cell_text(word["word"])) for image, word in listed]
        for annotation in document["annotations"]:
            name = names[annotation["image_id"]]
            if "caption" in annotation:
                sentences.append((name, cell_text(annotation["caption"]).strip()))
            else:
                parts = annotation.get("segments_info", [annotation])
                objects += [(name, categories[part["category_id"]].strip()) for part in parts]
    except (KeyError, TypeError, AttributeError) as error:
        lacking = f": it lacks the field or id {error}" if isinstance(error, KeyError) else ""
        raise DamagedCoco(f"It is not a whole COCO file{lacking}.") from error
    if not file.is_meant and any(word.get("state") == "suggested" for _, word in listed):
        raise UnreadableFile(HOLDS_SUGGESTIONS)

    matches = reading.names.match((name for name, _ in sentences + objects), file.base)
    if matches.missing and not matches.photos:
        raise NamesNoPhotos(none_in_folder(matches.missing))
    captions = [(matches.photos[name], text) for name, text in sentences if name in matches.photos]
    words, style = to_words(captions, "sentences", reading, file.name)
    reading.findings.add("tables", f"{file.name} (COCO captions as {style})", words)
    present = defaultdict(list)
    for name, word in objects:
        if word and name in matches.photos:
            present[matches.photos[name]].append(word)
    reading.findings.add("tables", f"{file.name} (COCO instances)", present)
    coco = CocoFile(file.path, reading.options)
    for image_id, name in names.items():
        if (photo := matches.photos.get(name, "")) in present:
            reading.findings.outline(photo, coco.source(image_id))
    # In Patchword's own export, an image with no words is one that nobody has decided on.
    if not any("words" in image for image in document["images"]):
        reading.findings.listed.update(
            reading.names.match(names.values(), file.base).photos.values()
        )
    matches.report(file.name, reading.findings)
