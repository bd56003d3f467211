"""Label Studio: its JSON, and the JSON-MIN, CSV and TSV that it flattens that to."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from patchword_core.arrays import Bools
from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.label_file import TEXT_TABLES, LabelFile, as_list
from patchword_core.formats.reading.names import looks_like_photo
from patchword_core.formats.reading.reader import (
    Entry,
    Reader,
    Shapes,
    classes_among,
    drawn_on,
    shape_source,
)
from patchword_core.formats.tables.grids import plain, role_of
from patchword_core.images.formats import suffix_of
from patchword_core.outlines.geometry.areas import (
    Frame,
    ellipse_area,
    point_area,
    polygon_area,
    turned_box_area,
)
from patchword_core.outlines.geometry.outline import Area
from patchword_core.phrasing import counted, some
from patchword_core.remedies import Message, Remedy
from patchword_core.vocabulary.hierarchy import SEPARATOR

Fields = Mapping[str, Any]
_JSON_MARKS = (
    ("from_name", "to_name"), ("completed_by", "result"), ("file_upload", "annotations"),
    ("annotation_id", "lead_time"), ("annotation_id", "annotator"),
    ("original_width", "brushlabels"),
)  # fmt: skip
_BOOKKEEPING = frozenset(
    {"id", "annotationid", "annotator", "createdat", "updatedat", "leadtime", "agreement"}
)
# What annotators type for each other is not about what a photo shows.
_REMARKS = re.compile(r".*(?:comment|remark)s?\d*|notes?\d*")
_UPLOADS = ("/data/upload/", "/data/local-files/")


class LabelStudio(Reader):
    name, suffixes = "Label Studio", (".json", *TEXT_TABLES)

    def recognises(self, file: LabelFile) -> bool:
        if suffix_of(file.name) == ".json":
            is_coco = file.has_keys("images", "file_name")
            return not is_coco and any(file.has_keys(*keys) for keys in _JSON_MARKS)
        return file.has_header(_is_header) or (
            any(mark in file.head for mark in _UPLOADS) and file.has_header(_is_cut_header)
        )

    def read(self, file: LabelFile) -> Iterator[Entry]:
        """The entries. One with regions is finished for every label that any region has."""
        entries = list(self._entries(file))
        classes = frozenset[str]().union(*(one.shapes.classes for one in entries if one.shapes))
        for entry in entries:
            yield replace(entry, shapes=entry.shapes and replace(entry.shapes, classes=classes))

    def _entries(self, file: LabelFile) -> Iterator[Entry]:
        if suffix_of(file.name) != ".json":
            rows = file.records(_is_header if file.has_header(_is_header) else _is_cut_header)
            flat = [{key: _parsed(text) for key, text in row.items()} for row in rows.by_title()]
            return self._flattened(flat, file)
        tasks = as_list(file.json())
        # Cloud storage gets a file for each annotation, with its task inside.
        tasks = [{**one["task"], "annotations": [one]} if "result" in one else one for one in tasks]
        if all(isinstance(task.get("data"), dict) for task in tasks):
            return self._tasks(tasks, file)
        return self._flattened(tasks, file)

    def _tasks(self, tasks: list[Fields], file: LabelFile) -> Iterator[Entry]:
        predicted = 0
        for task in tasks:
            made = task.get("annotations") or task.get("completions") or ()
            made = [one for one in made if not one.get("was_cancelled")]
            made = [one for one in made if one.get("ground_truth")] or made
            predicted += bool(task.get("predictions") and not made)
            for number, name in enumerate(self._photos(task["data"]) if made else ()):
                regions: defaultdict[object, dict[str, Any]] = defaultdict(dict)
                # A region's shape, labels and attributes are separate results with one id.
                for result in (each for one in made for each in one["result"]):
                    if _is_label(result, file) and result.get("item_index", number) == number:
                        regions[result.get("id") or id(result)] |= {**result, **result["value"]}
                yield _entry(file, name, list(regions.values()))
        if predicted:
            self.note(file, f"Left out {counted(predicted, 'task')} with only predictions.")

    def _flattened(self, records: Sequence[Fields], file: LabelFile) -> Iterator[Entry]:
        columns = self._label_columns(records, file)
        for record in records:
            values = [
                value if isinstance(value, dict) else {kind: [value]}
                for column, kind in columns.items()
                for value in as_list(record.get(column))
            ]
            for name in self._photos(record):
                yield _entry(file, name, values)

    def _label_columns(self, records: Sequence[Fields], file: LabelFile) -> dict[str, str]:
        """Each column of labels, and what a bare text in it is.

        A lone choice is written as bare text, just as the task's own data are.
        """
        values: defaultdict[str, list[Any]] = defaultdict(list)
        for record in records:
            for column, value in record.items():
                if plain(column) not in _BOOKKEEPING:
                    values[column] += as_list(value)
        kinds = {column: _kind_of(column, held) for column, held in values.items()}
        if chosen := self.chosen_columns(file, list(kinds)):
            return {column: kinds[column] or "choices" for column in chosen}
        kinds = {c: kind for c, kind in kinds.items() if kind == "choices" or not _is_remark(c)}
        sure = {column: kind for column, kind in kinds.items() if kind}
        unsure = [c for c in kinds if c not in sure and _may_be_choices(c, values[c])]
        if len(unsure) == 1 and not sure:
            return {unsure[0]: "choices"}
        titles = some([f"“{column}”" for column in unsure], 6)
        advice = Message(" Choose the columns with ", Remedy.WORD_COLUMN, ", or export as JSON.")
        if unsure and not sure:
            raise UnreadableFile(f"It is not clear which of {titles} hold the labels.", advice)
        if unsure:
            self.note(file, Message(f"No words were taken from {titles}.", advice))
        return sure

    def _photos(self, data: Fields) -> list[str]:
        """The photo that a task is about, or the several of a task with pages."""
        fields = {
            plain(key): names
            for key, value in data.items()
            if (names := [one for one in as_list(value) if _is_photo(one)])
        }
        for key in (plain(self.reading.options.file_column or ""), "image"):
            if key in fields:
                return fields[key]
        found = {tuple(self.reading.names.candidates(names[0])): names for names in fields.values()}
        if len(found.keys() - {()}) > 1:
            raise UnreadableFile(
                f"Each task names several photos, under {some(list(fields))}. Say which one the "
                "words describe with ",
                Remedy.FILE_COLUMN,
                ".",
            )
        return found[max(found, key=len)] if found else []


def _is_header(cells: set[str]) -> bool:
    return len(cells & {"annotationid", "annotator", "leadtime"}) > 1


def _is_cut_header(cells: set[str]) -> bool:
    """Whether this is the header of an export whose bookkeeping columns were deleted."""
    return "image" in cells


def _is_remark(name: str) -> bool:
    return _REMARKS.fullmatch(plain(name)) is not None


def _is_label(result: Fields, file: LabelFile) -> bool:
    name = plain(result.get("from_name", ""))
    is_unwanted = _is_remark(name) and name not in map(plain, file.options.word_columns)
    return "value" in result and not (is_unwanted and "text" in result["value"])


def _is_photo(value: object) -> bool:
    return isinstance(value, str) and looks_like_photo(value)


def _parsed(text: str) -> Any:
    """A cell's value: JSON, the Python notation that older versions wrote, or else plain text."""
    for parse in (json.loads, ast.literal_eval) if text[0] in "[{" else ():
        with suppress(ValueError, SyntaxError, RecursionError):
            return parse(text)
    if text.startswith(("{", "[{")):
        raise UnreadableFile(f"The cell “{some([text])}” is not valid JSON.")
    return text


def _kind_of(column: str, values: Sequence[Any]) -> str | None:
    results = [value for value in values if isinstance(value, dict)]
    if any(map(_words, results)):
        return "choices"
    role = role_of(column)
    if plain(column) in ("keywords", "tags") and not results:
        return "keywords"
    if any("text" in result for result in results) or role == "sentences":
        return "text"
    return "choices" if role in ("word", "keywords") or plain(column).startswith("choice") else None


def _may_be_choices(column: str, values: Sequence[Any]) -> bool:
    texts = [value for value in values if isinstance(value, str) and not _is_photo(value)]
    return role_of(column) is None and any(any(map(str.isalpha, text)) for text in texts)


def _words(value: Fields) -> list[str]:
    """A result's labels, or else its choices. Beside a label, "occluded" is only an attribute."""
    labels = [label for key in value if key.endswith("labels") for label in as_list(value[key])]
    paths = [SEPARATOR.join(path) for path in value.get("taxonomy") or ()]
    return [str(word) for word in labels or [*as_list(value.get("choices")), *paths]]


def _entry(file: LabelFile, name: str, values: Sequence[Fields]) -> Entry:
    # Text in a region is a transcription.
    texts = [text for one in values if not _is_region(one) for text in as_list(one.get("text"))]
    typed = [text for one in values for text in as_list(one.get("keywords"))]
    words = [word for value in values for word in _words(value)]
    drawn = [(_words(one)[0], one) for one in values if _is_region(one) and _words(one)]
    classes = classes_among(word for word, _ in drawn)
    return Entry(
        [name],
        words,
        lists={"keywords": "; ".join(map(str, typed))} if typed else None,
        description=". ".join(map(str, texts)),
        blank="listed",
        shapes=shape_source(file.path, partial(_shapes, drawn), classes) if drawn else None,
    )


def _is_region(value: Fields) -> bool:
    return not value.keys().isdisjoint({"x", "points", "rle"})


def _shapes(regions: Sequence[tuple[str, Fields]], photo: Frame) -> Shapes:
    for word, region in regions:
        frame = drawn_on(region.get("original_height"), region.get("original_width"), photo)
        scale, turn = np.array(photo[::-1]) / 100, float(region.get("rotation") or 0)
        if "rle" in region:
            yield word, Area.of(_brushed(region["rle"], frame)), "drawn"
        elif "points" in region:
            yield word, polygon_area([np.array(region["points"], float) * scale], photo), "drawn"
        else:
            place = np.array([region["x"], region["y"]], float) * scale
            if "radiusX" in region:
                radii = np.array([region["radiusX"], region["radiusY"]], float) * scale
                yield word, ellipse_area(place, radii, turn, photo), "drawn"
            elif "height" in region:
                size = np.array([region["width"], region["height"]], float) * scale
                corners = np.array([place, place + size])
                yield word, turned_box_area(corners, turn, place, photo), "box"
            else:
                yield word, point_area(place, photo), "box"


def _brushed(packed: Sequence[int], frame: Frame) -> Bools:
    """The mask of a brush result, which is a stream of bits packing the photo's RGBA values.

    It begins with their number, their size in bits, and four sizes for a run's length. Each run
    then says whether it repeats one value, which size its length has, the length and the values.
    """
    bits, position = "".join(f"{byte:08b}" for byte in bytes(packed)), 0

    def take(size: int) -> int:
        nonlocal position
        position += size
        return int(bits[position - size : position], 2)

    count, value_size = take(32), take(5) + 1
    length_sizes = [take(4) + 1 for _ in range(4)]
    if count != 4 * frame[0] * frame[1]:
        raise ValueError("its brush strokes are not of the photo's size")
    inside, start = np.zeros(count // 4, bool), 0
    while start < count:
        repeats = take(1)
        length = 1 + take(length_sizes[take(2)])
        step = length if repeats else 1
        for first in range(start, start + length, step):
            # Every fourth value, from the fourth on, is an opacity.
            inside[first // 4 : (first + step) // 4] = take(value_size) > 127
        start += length
    return inside.reshape(frame)
