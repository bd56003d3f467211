"""YOLO: a .txt for each photo, with a class number and a box or polygon on each line."""

import json
import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.errors import UnreadableFile
from patchword_core.formats.class_lists import LEVELS_ABOVE
from patchword_core.formats.masks import Labels
from patchword_core.formats.reading.context import Reading
from patchword_core.formats.reading.figures import Frame, box_area, polygon_area
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.reader import Entry, PassedOver, Reader
from patchword_core.formats.reading.shapes import Shapes, shape_source
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.writing.photo import ExportedPhoto
from patchword_core.formats.yolo_classes import Classes, classes_in
from patchword_core.images.formats import suffix_of, without_suffix
from patchword_core.limits import MAX_TEXT_BYTES
from patchword_core.options import CaptionOptions
from patchword_core.remedies import Remedy

_OBJECT = re.compile(r"[ \t]*+(\d{1,9})(?:\.0+)?((?:[ \t]++-?[\d.][\d.,e+-]*+){4,})[ \t]*", re.I)
_FLAG = re.compile(r"[012](?:[.,]0*)?(?:e\+?0+)?", re.IGNORECASE)
# The last folder called "labels" stands for the one called "images".
_IN_LABELS = re.compile(r"(.*/|)labels/(.*)", re.IGNORECASE | re.DOTALL)
_RUNS = re.compile(r"(?:^|/)runs/(?:detect|segment|pose|obb)/")
# Coordinates are fractions of the photo, and a shape may reach past its edge.
_LARGEST_FRACTION = 2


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

    def recognises(self, file: LabelFile) -> bool:
        if _has_objects(file):
            return True
        # Nothing in an empty or a cut file tells it from a caption.
        return _is_wordless(file) and self._holds_labels(file.base)

    def read(self, file: LabelFile) -> Iterator[Entry]:
        objects = list(_objects(file.text()))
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
        words = list(dict.fromkeys(classes.names[number] for _, number, _ in objects))
        shapes = shape_source(file.path, partial(_shapes, file.path, file.options, classes))
        photos = self._in_images(file) or self.owners(file)
        names = () if photos else self._photo_names(file)
        if words:
            yield Entry(names, words, photos, shapes=shapes)
        else:
            yield Entry(names, photos=photos, blank="empty")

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
        near = [photo for photo in alike if file.is_named or photo.startswith(above)]
        return names + near if len(near) == 1 else names

    def _look_for_labels(self, base: str) -> bool:
        """By the first file in the folder that has anything to say."""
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
                raise PassedOver(found)
        raise PassedOver(
            "Such files hold YOLO class numbers, and nothing names the classes. Put the data "
            "set's data.yaml, or a classes.txt with one name a line, in their folder or above it."
        )

    def _look_for_classes(self, folder: Path) -> Classes | str | None:
        """The text is the reason why the folder's list cannot be used."""
        try:
            classes = classes_in(folder, self.reading.options)
        except UnreadableFile as error:
            return str(error)
        if classes:
            self.reading.findings.note(classes.path.name, classes.doubt)
        if classes and not folder.is_relative_to(self.reading.folder.resolve()):
            self.reading.findings.notes.append(f"YOLO's classes are named by {classes.path}.")
        return classes


def _folders_upwards(folder: Path, depth: int) -> list[Path]:
    """From a folder that lies `depth` below the one being read, to a little above that."""
    inside = [folder, *folder.parents[:depth]]
    above = inside[-1].resolve().parents[:LEVELS_ABOVE]
    return [*(one.resolve() for one in inside), *above]


def labels_outside(folder: Path) -> Path | None:
    """Where the labels are, if the folder is a data set's `images` or lies just below that."""
    folder = folder.resolve()
    for images in (folder, folder.parent):
        labels = images.parent / "labels" / folder.relative_to(images)
        if images.name.lower() == "images" and any(labels.rglob("*.txt")):
            return labels
    return None


def _has_objects(file: LabelFile) -> bool:
    return any(map(_OBJECT.fullmatch, file.head.splitlines()))


def _is_wordless(file: LabelFile) -> bool:
    return re.fullmatch(r"[\s\d.,+-]*", file.head) is not None


def _has_confidence(coordinates: str) -> bool:
    """A last, odd value gives a model's output away, unless it is a pose's whole-numbered flag."""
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


def _shapes(path: Path, options: CaptionOptions, classes: Classes, photo: Frame) -> Shapes:
    found = []
    for line, number, rest in _objects(read_text(path, MAX_TEXT_BYTES, options).content):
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
        else:
            yield word, polygon_area([points], photo), "drawn"


DATA_FILE = "data.yaml"


def label_text(photo: ExportedPhoto, labels: Labels) -> bytes:
    """Classes count from 0. A photo that shows nothing has an empty file."""
    # scikit-image is slow to load.
    from patchword_core.formats.writing.polygons import polygon

    size, lines = np.array([photo.width, photo.height]), []
    digits = 2 + len(str(size.max()))
    for thing in photo.objects(split=True):
        corners = (polygon(thing.inside) + thing.corner) / size
        numbers = (f"{value:.{max(digits, 6)}f}" for value in corners.ravel().tolist())
        lines.append(f"{labels.number(thing.word) - 1} {' '.join(numbers)}\n")
    return "".join(lines).encode()


def data_yaml(labels: Labels, has_validation: bool) -> bytes:
    """With no `path`, the folders are looked for beside this file, wherever it is moved."""
    # A JSON string is a YAML string, in which "no" and "1: 2" stay text.
    names = (
        f"  {n}: {json.dumps(word, ensure_ascii=False)}" for n, word in enumerate(labels.words)
    )
    validation = "images/val" if has_validation else "images/train"
    return "\n".join(["train: images/train", f"val: {validation}", "names:", *names, ""]).encode()
