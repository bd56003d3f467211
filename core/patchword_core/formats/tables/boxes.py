"""A table with a row for each box, as DeepForest, TensorFlow's scripts and Open Images have."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.findings import LEARN_ANYWAY
from patchword_core.formats.reading.label_file import TEXT_TABLES, LabelFile
from patchword_core.formats.reading.reader import (
    Blank,
    Entry,
    PassedOver,
    Reader,
    Shapes,
    classes_among,
    drawn_on,
    shape_source,
)
from patchword_core.formats.tables.grids import grid_divided_at, plain, role_of
from patchword_core.formats.text.decoding import read_text
from patchword_core.outlines.geometry.areas import Frame, box_area

_SIDES = ("xmin", "ymin", "xmax", "ymax")
_HAVE_SCORES = "Its boxes have scores, as a model's predictions do. "
_Row = dict[str, str]


class _Box(NamedTuple):
    label: str
    sides: list[float]
    row: _Row


class BoxTable(Reader):
    name, suffixes = "table of boxes", TEXT_TABLES

    def recognises(self, file: LabelFile) -> bool:
        return file.has_header(_is_header)

    def read(self, file: LabelFile) -> Iterator[Entry]:
        table = file.records(_is_header)
        named = plain(file.options.file_column or "")
        photo = named if named in table.headings else _photo_column(table.headings)
        chosen = list(map(plain, self.chosen_columns(file, table.header)))
        columns = chosen or _with_role(table.headings, "keywords")[:1]
        words, boxes = defaultdict[str, list[str]](list), defaultdict[str, list[_Box]](list)
        empty, class_names = set[str](), cache(partial(_class_names, file))
        for line, row in zip(table.lines, table, strict=True):
            if _number(row.get("score") or row.get("confidence") or "1") < 1 and not file.is_named:
                raise PassedOver(_HAVE_SCORES, LEARN_ANYWAY)
            sides = _sides(row, line)
            # DeepForest lists an empty frame with a label, and a box of zeros.
            if is_empty := bool(sides) and not any(sides):
                empty.add(row.get(photo, ""))
            labels = [row[column] for column in columns if column in row and not is_empty]
            labels = [class_names()[one] if one.startswith("/m/") else one for one in labels]
            words[row.get(photo, "")] += labels
            boxes[row.get(photo, "")] += [_Box(label, sides, row) for label in labels[:1] if sides]
        every = [box for some in boxes.values() for box in some]
        classes = classes_among(box.label for box in every)
        are_fractions = all(max(box.sides) <= 1 for box in every)
        for name in filter(None, words):
            shapes = partial(_shapes, boxes[name], are_fractions)
            # A word that has no box is somewhere in the photo.
            is_whole = len(columns) > 1 or len(boxes[name]) == len(words[name])
            source = shape_source(file.path, shapes, classes if is_whole else ())
            blank: Blank = "empty" if name in empty else "listed"
            yield Entry([name], words[name], blank=blank, shapes=source if every else None)


def _class_names(file: LabelFile) -> dict[str, str]:
    """The words for Open Images' ids, such as /m/01g317."""
    paths = sorted(file.path.parent.glob("*class*.csv"))
    texts = (read_text(path, file.limit, file.options).content for path in paths)
    rows = (row for text in texts for row in grid_divided_at(text, ",").rows)
    if not (names := {row[0]: row[1] for row in rows if len(row) == 2}):
        raise PassedOver("Its labels are Open Images' ids. Put class-descriptions.csv beside it.")
    return names


def _is_header(cells: set[str]) -> bool:
    return cells.issuperset(_SIDES) and {"file", "keywords"}.issubset(map(_role, cells))


def _role(heading: str) -> str | None:
    return "keywords" if heading == "word" else role_of(heading)


def _with_role(headings: list[str], role: str) -> list[str]:
    return [heading for heading in headings if _role(heading) == role]


def _photo_column(headings: list[str]) -> str:
    """The heading of the photos' names. An id or a plain "name" serves if there is no other."""
    return min(_with_role(headings, "file"), key=lambda each: each.endswith("id") or each == "name")


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _sides(row: _Row, line: int) -> list[float]:
    """A row's box, or nothing if its four cells are blank."""
    try:
        return [_number(row[side]) for side in _SIDES] if row.keys() & _SIDES else []
    except (KeyError, ValueError) as error:
        raise UnreadableFile(
            f"Line {line:,} must have a number for each of xmin, ymin, xmax and ymax."
        ) from error


def _shapes(boxes: list[_Box], are_fractions: bool, photo: Frame) -> Shapes:
    for label, (left, top, right, bottom), row in boxes:
        # Some tables give the box's own width and height under the same headings.
        size = _number(row.get("height", "0")), _number(row.get("width", "0"))
        is_own = abs(size[0] - bottom + top) <= 1 and abs(size[1] - right + left) <= 1
        frame = photo if is_own or are_fractions else drawn_on(*size, photo)
        down, across = frame if are_fractions else (1, 1)
        area = box_area(left * across, top * down, right * across, bottom * down, frame)
        if not area and right > left and bottom > top:
            raise UnreadableFile(f"A box of “{label}” lies outside its photo.")
        yield label, area, "box", "1" in (row.get("iscrowd"), row.get("isgroupof"))
