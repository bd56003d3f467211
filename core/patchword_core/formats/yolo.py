"""YOLO's .txt for each photo, and the data.yaml or list that names its classes: read and written.

Each line of a .txt has a class number and a box or a polygon.
"""

import json
import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from patchword_core.arrays import Floats
from patchword_core.errors import UnreadableFile
from patchword_core.formats.class_lists import LEVELS_ABOVE, class_lists_in
from patchword_core.formats.guesses import Guesses, fingerprints, read_guesses
from patchword_core.formats.masks import Labels
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.reader import (
    Entry,
    PassedOver,
    Reader,
    Reading,
    Shapes,
    classes_among,
    shape_source,
)
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.writing import ExportedPhoto, LabelData, corners_of
from patchword_core.images.formats import suffix_of, without_suffix
from patchword_core.limits import MAX_TEXT_BYTES, check_objects
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.areas import Frame, box_area, polygon_area
from patchword_core.outlines.geometry.outline import label_of
from patchword_core.remedies import Remedy

_OBJECT = re.compile(r"[ \t]*+(\d{1,9})(?:\.0+)?((?:[ \t]++-?[\d.][\d.,e+-]*+){4,})[ \t]*", re.I)
_FLAG = re.compile(r"[012](?:[.,]0*)?(?:e\+?0+)?", re.IGNORECASE)
# The last folder called "labels" stands for the one called "images".
_IN_LABELS = re.compile(r"(.*/|)labels/(.*)", re.IGNORECASE | re.DOTALL)
_RUNS = re.compile(r"(?:^|/)runs/(?:detect|segment|pose|obb)/")
# Coordinates are fractions of the photo, and a shape may reach past its edge.
_LARGEST_FRACTION = 2
# A tool that saves the labels again may keep only so many decimals.
_REWRITTEN_DIGITS = (4, 5, 6)
DATA_FILE = "data.yaml"
# Stands for "/" in the names of an export, whose photos all lie in one folder.
FOLDER_MARK = "__"
_NUMBERED = re.compile(r"(\d+)[ \t:,]+(.+)")


@dataclass(frozen=True)
class Classes:
    """The classes' names by number. Where `has_keypoints`, a line's box is followed by a pose."""

    path: Path
    names: dict[int, str]
    has_keypoints: bool = False
    doubt: str | None = None

    @cached_property
    def words(self) -> frozenset[str]:
        return classes_among(self.names.values())


class Yolo(Reader):
    name, kind, suffixes, limit = "YOLO", "shapes", (".txt",), MAX_TEXT_BYTES

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._texts = defaultdict(list)
        for name in reading.listing.others:
            if suffix_of(name) == ".txt":
                self._texts[posixpath.dirname(name)].append(name)
        self._holds_labels = cache(self._look_for_labels)
        self._classes_in = cache(self._look_for_classes)
        self._places = cache(_folders_upwards)
        self._guesses_in = cache(_read_guesses)

    def recognises(self, file: LabelFile) -> bool:
        if _has_objects(file):
            return True
        # Nothing in an empty or a cut file tells it from a caption.
        return _is_wordless(file) and self._holds_labels(file.base)

    def read(self, file: LabelFile) -> Iterator[Entry]:
        objects = list(_objects(file.text()))
        check_objects(len(objects))
        is_output = _RUNS.search(file.name) or any(_has_confidence(rest) for *_, rest in objects)
        if is_output and not file.is_named:
            raise PassedOver(
                "Such files hold a YOLO model's predictions. To learn from them all the same, "
                "name their folder with ",
                Remedy.CAPTIONS,
                ".",
            )
        classes = self._classes(file)
        for line, number, _ in objects:
            if number not in classes.names:
                raise UnreadableFile(
                    f"Line {line:,} has class {number}, which {classes.path.name} does not name."
                )
        by_shape, by_name = self._guesses_in(classes.path.parent)
        words, is_partial = [], False
        is_finished = file.path.name not in by_name
        for _, number, rest in objects:
            name = classes.names[number]
            guesses = _guesses_of(by_shape, number, name, rest)
            if guesses is None or name in guesses.accepted:
                words.append(name)
            if guesses:
                is_finished = False
                is_partial |= bool(guesses.words) or name not in guesses.accepted
        read = partial(_shapes, file.path, file.options, classes, by_shape)
        shapes = shape_source(file.path, read, classes.words if is_finished else ())
        photos = self._in_images(file) or self.owners(file)
        names = () if photos else self._photo_names(file)
        if objects:
            words = list(dict.fromkeys(words))
            yield Entry(names, words, photos, shapes=shapes, is_partial=is_partial)
        elif (its := by_name.get(file.path.name)) and not (its.shapes or its.unfinished):
            yield Entry(names, photos=photos, is_partial=True)
        else:
            yield Entry(names, photos=photos, blank="empty", shapes=shapes)

    def _in_images(self, file: LabelFile) -> list[str]:
        """The photo of an orderly data set, found without building an index of all the names."""
        if not (found := _IN_LABELS.fullmatch(without_suffix(file.name))):
            return []
        stem, photos = found.expand(r"\1images/\2"), self.reading.listing.photos
        # All that begins with the stem and a dot, since "/" comes next after ".".
        alike = photos[bisect_left(photos, f"{stem}.") : bisect_left(photos, f"{stem}/")]
        return alike if len(alike) == 1 and without_suffix(alike[0]) == stem else []

    def _photo_names(self, file: LabelFile) -> list[str]:
        stem = without_suffix(file.name)
        if not (found := _IN_LABELS.fullmatch(stem)):
            return [posixpath.basename(stem)]
        above, below = found.groups()
        names = [f"{above}images/{below}", f"{above}JPEGImages/{below}"]
        if self.reading.names.candidates(names[0], file.base):
            return names
        # The photos' folder may have any name, but another split's photo is not this file's.
        alike = self.reading.names.candidates(below)
        if not alike and FOLDER_MARK in below:
            alike = self.reading.names.candidates(below.replace(FOLDER_MARK, "/"))
        near = [photo for photo in alike if file.is_named or photo.startswith(above)]
        return names + near if len(near) == 1 else names

    def _look_for_labels(self, base: str) -> bool:
        """Whether a subfolder's .txt files are YOLO's, judged by the first that has any content."""
        for name in self._texts[base]:
            file = LabelFile(self.reading.folder / name, name, self.reading.options)
            with suppress(UnreadableFile):
                if _has_objects(file):
                    return True
                stem = posixpath.basename(without_suffix(name))
                if not _is_wordless(file) and self.reading.names.candidates(stem, base):
                    return False
        return bool(_IN_LABELS.fullmatch(f"{base}/"))

    def _classes(self, file: LabelFile) -> Classes:
        for folder in self._places(file.path.parent, file.name.count("/")):
            if isinstance(found := self._classes_in(folder), Classes):
                return found
            if found:
                raise PassedOver(found) from found
        raise PassedOver(
            "Such files hold YOLO class numbers, and nothing names the classes. Put the data "
            "set's data.yaml, or a classes.txt with one name a line, in their folder or above it."
        )

    def _look_for_classes(self, folder: Path) -> Classes | UnreadableFile | None:
        """The classes that a folder names, or the reason why its list cannot be used."""
        try:
            classes = _find_classes(folder, self.reading.options)
        except UnreadableFile as error:
            return error
        if classes:
            self.reading.findings.note(classes.path.name, classes.doubt)
        if classes and not folder.is_relative_to(self.reading.folder.resolve()):
            self.reading.findings.notes.append(f"YOLO's classes are named by {classes.path}.")
        return classes


def labels_outside(folder: Path) -> Path | None:
    """Where the labels are, if the folder is a data set's `images` or lies just below that."""
    folder = folder.resolve()
    for images in (folder, folder.parent):
        labels = images.parent / "labels" / folder.relative_to(images)
        if images.name.lower() == "images" and any(labels.rglob("*.txt")):
            return labels
    return None


def label_file(photo: ExportedPhoto, labels: Labels, as_boxes: bool = False) -> LabelData:
    """A photo's label file, with classes from 0. It is empty if the photo shows nothing.

    YOLO has no crowds. A file of polygons has a box as its four corners, as it cannot have both.
    """
    size, lines, guessed = np.array([photo.width, photo.height]), [], list[str]()
    digits = max(2 + len(str(size.max())), 6)
    objects = [each for each in photo.objects if not each.is_crowd]
    for thing in (*objects, *(() if as_boxes else photo.regions())):
        # A polygon is traced anew, for the readers that fill from corner to corner.
        area = replace(thing.area, corners=()) if thing.area.corners else thing.area
        corners = corners_of(area, thing.is_box or as_boxes) / size
        if as_boxes:
            corners = np.array([corners.mean(axis=0), corners[2] - corners[0]])
        texts, *readings = zip(
            *[_written(value, digits) for value in corners.ravel().tolist()], strict=True
        )
        number = labels.number(thing.word) - 1
        lines.append(f"{number} {' '.join(texts)}\n")
        for values in readings if thing.is_guess else ():
            guessed += _fingerprints(number, labels.words[number], list(values))
    words, own = photo.region_words, photo.accepted
    unsure = [word for word in words if word not in own]
    accepted = [label_of(word) for word in words if word in own]
    guesses = (
        None
        if (photo.is_finished and len(objects) == len(photo.objects)) or not lines
        else Guesses(unfinished=True)
    )
    if guessed or not (lines or photo.is_settled):
        guesses = Guesses(tuple(unsure), tuple(dict.fromkeys(guessed)), tuple(accepted))
    return LabelData("".join(lines).encode(), guesses)


@lru_cache(maxsize=2**15)
def _written(value: float, digits: int) -> tuple[Any, ...]:
    """A coordinate's text, and each number that it may be read back as.

    Traced corners lie on the pixels' grid, so the same ones come again and again.
    """
    read = float(text := f"{value:.{digits}f}")
    return text, read, *(round(read, n) for n in _REWRITTEN_DIGITS if n < digits)


def data_yaml(labels: Labels, has_validation: bool) -> bytes:
    """A data.yaml. It has no `path`, so its folders are found beside it wherever it is moved."""
    # A JSON string is a YAML string, in which "no" and "1: 2" stay text.
    names = (
        f"  {n}: {json.dumps(word, ensure_ascii=False)}" for n, word in enumerate(labels.words)
    )
    validation = "images/val" if has_validation else "images/train"
    return "\n".join(["train: images/train", f"val: {validation}", "names:", *names, ""]).encode()


def read_data_yaml(path: Path) -> list[str]:
    """The classes that a data.yaml names, in the order of their numbers."""
    names = classes.names if (classes := _read_classes(path, CaptionOptions())) else {}
    if sorted(names) != list(range(len(names))):
        raise UnreadableFile("Its classes are not numbered from 0 without a gap.")
    return [names[number] for number in sorted(names)]


def classes_in(path: Path) -> set[int]:
    """The class numbers in a label file. Raises `UnreadableFile`."""
    text = read_text(path, MAX_TEXT_BYTES, CaptionOptions()).content
    return {number for _, number, _ in _objects(text)}


def _folders_upwards(folder: Path, depth: int) -> list[Path]:
    """The folders to look for classes in, from this one to just above the one being read.

    `folder` lies `depth` below the one being read.
    """
    inside = [folder, *folder.parents[:depth]]
    above = inside[-1].resolve().parents[:LEVELS_ABOVE]
    return [*(one.resolve() for one in inside), *above]


def _has_objects(file: LabelFile) -> bool:
    return any(map(_OBJECT.fullmatch, file.head.splitlines()))


def _is_wordless(file: LabelFile) -> bool:
    return re.fullmatch(r"[\s\d.,+-]*", file.head) is not None


def _has_confidence(coordinates: str) -> bool:
    """Whether a line ends with a model's confidence: an odd last value that is no pose's flag."""
    values = coordinates.split()
    return len(values) == 5 or (len(values) % 2 == 1 and not _FLAG.fullmatch(values[-1]))


def _objects(text: str) -> Iterator[tuple[int, int, str]]:
    """Each object's line, class and coordinates."""
    for line, content in enumerate(text.splitlines(), 1):
        if found := _OBJECT.fullmatch(content):
            yield line, int(found[1]), found[2]
        elif content.strip() and not content.lstrip().startswith("#"):
            raise UnreadableFile(
                f"Line {line:,} is not a YOLO class number followed by a box or a polygon."
            )


def _fingerprints(number: int, name: str, values: list[float]) -> list[str]:
    """What a line is known by. Renaming or renumbering a whole class reviews none of its lines."""
    return fingerprints((number, name), values)


def _read_guesses(folder: Path) -> tuple[dict[str, Guesses], dict[str, Guesses]]:
    """A data set's record by shape, and by each file's last name. Files get moved between parts."""
    record = read_guesses(folder)
    by_shape = {shape: guesses for guesses in record.values() for shape in guesses.shapes}
    return by_shape, {posixpath.basename(name): guesses for name, guesses in record.items()}


def _guesses_of(
    by_shape: Mapping[str, Guesses], number: int, name: str, coordinates: str
) -> Guesses | None:
    """The record that has a line as a guess, if any."""
    if not by_shape:
        return None
    known_by = _fingerprints(number, name, [*map(float, coordinates.replace(",", ".").split())])
    return next((by_shape[each] for each in known_by if each in by_shape), None)


def _shapes(
    path: Path,
    options: CaptionOptions,
    classes: Classes,
    guesses: Mapping[str, Guesses],
    photo: Frame,
) -> Shapes:
    found = []
    for line, number, rest in _objects(read_text(path, MAX_TEXT_BYTES, options).content):
        if _guesses_of(guesses, number, classes.names[number], rest):
            continue
        values = np.array(rest.replace(",", ".").split(), float)
        is_box = classes.has_keypoints or len(values) < 6
        # A last, odd value is a confidence.
        fractions = values[: 4 if is_box else len(values) // 2 * 2].reshape(-1, 2)
        if np.abs(fractions).max() > _LARGEST_FRACTION:
            raise UnreadableFile(f"Line {line:,} has pixels, where YOLO has fractions from 0 to 1.")
        found.append((classes.names[number], is_box, fractions * photo[::-1]))

    def extent(one: tuple[str, bool, Floats]) -> float:
        return float((one[2][1] if one[1] else np.ptp(one[2], axis=0)).prod())

    # YOLO has no order, and a small thing is more often in front of a large one than behind it.
    for word, is_box, points in sorted(found, key=extent, reverse=True):
        if is_box:
            (x, y), (across, down) = points[0], points[1] / 2
            yield word, box_area(x - across, y - down, x + across, y + down, photo), "box"
        elif _is_upright_box(points):
            (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
            yield word, box_area(left, top, right, bottom, photo), "box"
        else:
            yield word, polygon_area([points], photo), "drawn"


def _is_upright_box(points: Floats) -> bool:
    is_level = points == np.roll(points, 1, axis=0)
    return len(points) == 4 and bool(
        (is_level.sum(axis=0) == 2).all() and is_level.any(axis=1).all()
    )


def _find_classes(folder: Path, options: CaptionOptions) -> Classes | None:
    """The classes in a folder's likeliest list of them. Raises `UnreadableFile`."""
    for paths in class_lists_in(folder):
        found = [classes for path in paths if (classes := _read_classes(path, options))]
        if other := next((one for one in found if one.names != found[0].names), None):
            raise UnreadableFile(
                f"{found[0].path.name} and {other.path.name} name different classes. Keep one, "
                "as data.yaml or classes.txt."
            )
        if found:
            return found[0]
    return None


def _read_classes(path: Path, options: CaptionOptions) -> Classes | None:
    try:
        text = read_text(path, MAX_TEXT_BYTES, options)
        if path.suffix.lower() not in (".yaml", ".yml"):
            names, has_keypoints = _from_lines(text.content), False
        elif re.search(r"\bnames\b", text.content, re.IGNORECASE):
            names, has_keypoints = _from_yaml(text.content)
        else:
            return None
    except UnreadableFile as error:
        raise UnreadableFile(f"The classes in {path.name} cannot be read. ", error) from error
    return Classes(path, names, has_keypoints, text.doubt) if names else None


def _from_lines(text: str) -> dict[int, str]:
    lines = [name for line in text.splitlines() if (name := line.strip())]
    numbered = {int(found[1]): found[2] for line in lines if (found := _NUMBERED.fullmatch(line))}
    return numbered if list(numbered) == list(range(len(lines))) else dict(enumerate(lines))


def _from_yaml(text: str) -> tuple[dict[int, str], bool]:
    """A data.yaml's classes, and whether it has keypoints.

    It is read as nodes, since loading would make False of a class called "no", and 7 of "007".
    """
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"Line {mark.line + 1:,}" if mark else "It"
        raise UnreadableFile(f"{where} is not valid YAML.") from error
    pairs = root.value if isinstance(root, yaml.MappingNode) else ()
    fields = {key.value.lower(): value for key, value in pairs if isinstance(key, yaml.ScalarNode)}
    if (names := fields.get("names")) is None:
        return {}, False
    if isinstance(names, yaml.MappingNode):
        nodes = [(key.value, value) for key, value in names.value]
    else:
        nodes = [(str(number), value) for number, value in enumerate(names.value)]
    if not all(
        isinstance(key, str) and key.isdecimal() and isinstance(value, yaml.ScalarNode)
        for key, value in nodes
    ):
        raise UnreadableFile("Under “names” there must be a list, or a name for each number.")
    return {int(key): value.value for key, value in nodes}, "kpt_shape" in fields
