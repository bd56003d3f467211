"""CoralNet: a row for each labelled point. Its other tables hold no words."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.findings import LEARN_ANYWAY
from patchword_core.formats.reading.label_file import TEXT_TABLES, LabelFile, promises_keywords
from patchword_core.formats.reading.reader import Entry, PassedOver, Reader, Shapes, shape_source
from patchword_core.formats.tables.grids import plain
from patchword_core.outlines.geometry.areas import Frame, point_area
from patchword_core.phrasing import counted

_LABELS = ("labelcode", "label", "labelid")


class CoralNet(Reader):
    name, suffixes = "CoralNet", TEXT_TABLES
    ignores_turns = True

    def recognises(self, file: LabelFile) -> bool:
        return any(map(file.has_header, (_is_points, _is_metadata, _is_cover, _is_label_set)))

    def read(self, file: LabelFile) -> Iterator[Entry]:
        if file.has_header(_is_points):
            return self._points(file)
        if file.is_named or not file.has_header(_is_metadata):
            raise PassedOver(
                "Such a CoralNet table holds no point labels. Those are exported as Annotations."
            )
        self.note(file, "CoralNet's details of the dives hold no words.")
        rows = file.records(_is_metadata)
        return (Entry([row["name"]], site=row.get("site", "")) for row in rows if "name" in row)

    def _points(self, file: LabelFile) -> Iterator[Entry]:
        table = file.records(_is_points)
        usual = next(heading for heading in _LABELS if heading in table.headings)
        columns = list(map(plain, self.chosen_columns(file, table.header))) or [usual]
        points: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
        unconfirmed = 0
        for row in table:
            if row.get("annotator", "").lower() == "robot" and not file.is_named:
                unconfirmed += 1
            elif "name" in row:
                place = row.get("column", ""), row.get("row", "")
                points[row["name"]] += [(row[one], *place) for one in columns if one in row]
        if unconfirmed:
            left_out = f"Left out {counted(unconfirmed, 'point')} that only CoralNet's classifier"
            self.note(file, f"{left_out} has labelled. ", LEARN_ANYWAY)
        for name, some in points.items():
            shapes = shape_source(file.path, partial(_shapes, some))
            yield Entry([name], list(dict.fromkeys(label for label, *_ in some)), shapes=shapes)


def _shapes(points: list[tuple[str, str, str]], photo: Frame) -> Shapes:
    """The areas around labelled points. CoralNet counts the pixels of the photo as uploaded."""
    for label, *place in filter(all, points):
        x, y = point = np.array([text.replace(",", ".") for text in place], float) + 0.5
        if y > photo[0] + 1 or x > photo[1] + 1:
            raise UnreadableFile(
                f"A point at row {y - 0.5:,.0f} and column {x - 0.5:,.0f} lies outside the photo, "
                f"which is stored as {photo[1]} × {photo[0]}."
            )
        # The points are a random sample of the cover, and mark no objects.
        yield label, point_area(point, photo), "box", True


def _is_points(cells: set[str]) -> bool:
    return {"name", "row", "column"} <= cells and not cells.isdisjoint(_LABELS)


def _is_metadata(cells: set[str]) -> bool:
    return "name" in cells and len(cells & {"heightcm", "strobes", "framinggearused"}) > 1


def _is_cover(cells: set[str]) -> bool:
    has_marks = "annotationstatus" in cells and not cells.isdisjoint({"name", "imagename"})
    return has_marks and not promises_keywords(cells)


def _is_label_set(cells: set[str]) -> bool:
    return {"labelid", "shortcode"} <= cells
