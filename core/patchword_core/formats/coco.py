"""COCO's captions, instances and panoptic files, and COCO Camera Traps."""

import itertools
import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.errors import UnreadableFile
from patchword_core.formats.masks import Labels
from patchword_core.formats.reading.context import CaptionFile, Reading
from patchword_core.formats.reading.figures import Frame, box_area, polygon_area
from patchword_core.formats.reading.findings import Origin
from patchword_core.formats.reading.shapes import (
    Shapes,
    drawn_on,
    is_word,
    mask_of_runs,
    shape_source,
)
from patchword_core.formats.tables.grids import cell_text
from patchword_core.formats.tables.layout import NamesNoPhotos, none_in_folder
from patchword_core.formats.tables.reading import HOLDS_SUGGESTIONS
from patchword_core.formats.tables.writing import word_records
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.text.wording import to_words
from patchword_core.formats.writing.photo import ExportedObject, ExportedPhoto, json_bytes
from patchword_core.limits import MAX_JSON_BYTES, MAX_TABLE_BYTES
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.outline import Area, ShapeSource
from patchword_core.records import rounded
from patchword_core.vocabulary.spelling import cleaned

# By an image's id.
_Texts = defaultdict[Any, list[str]]


class DamagedCoco(UnreadableFile):
    """The file is surely meant as labels, whatever its name."""


def read_coco(document: dict[str, Any], file: CaptionFile, reading: Reading) -> None:
    """Of an annotation's box, `document` need only say whether there is one."""
    findings = reading.findings
    try:
        images = {image["id"]: image for image in document["images"]}
        names = {number: str(image["file_name"]) for number, image in images.items()}
        if twin := next((one for one in document["images"] if one != images[one["id"]]), None):
            raise DamagedCoco(f"Several of its images have the id {twin['id']}. Give each its own.")
        sentences, labels, empty = _annotations(document, names)
        # Patchword's own export also lists the words that have no outline.
        own = {number: image["words"] for number, image in images.items() if "words" in image}
        if not file.is_meant and any(
            word.get("state") == "suggested" for words in own.values() for word in words
        ):
            raise UnreadableFile(HOLDS_SUGGESTIONS)
        words = {n: [cell_text(word["word"]) for word in words] for n, words in own.items()}
    except (KeyError, TypeError, AttributeError) as error:
        lacking = f": it lacks the field or id {error}" if isinstance(error, KeyError) else ""
        raise DamagedCoco(f"It is not a whole COCO file{lacking}.") from error

    matches = reading.names.match(names.values(), file.base)
    matches.keep_to({names[n] for n in names if sentences[n] or labels[n] or words.get(n)})
    if matches.missing and not matches.photos:
        raise NamesNoPhotos(none_in_folder(matches.missing))
    photos = {n: matches.photos[name] for n, name in names.items() if name in matches.photos}
    captions = [(photo, text) for number, photo in photos.items() for text in sentences[number]]
    described, style = to_words(captions, "sentences", reading, file.name)
    findings.add("tables", f"{file.name} (COCO captions as {style})", described)
    present, shapes = defaultdict[str, list[str]](list), CocoFile(file.path, reading.options)
    for number, photo in photos.items():
        present[photo] += [*words.get(number, ()), *filter(is_word, labels[number])]
        if labels[number] or words.get(number):
            findings.outline(photo, shapes.source(number))
        if number in empty:
            findings.empty.add(photo)
        site, event = (cell_text(images[number].get(key)) for key in ("location", "seq_id"))
        findings.place(photo, Origin(site, event), file.name)
    findings.add("tables", f"{file.name} (COCO instances)", present)
    # In Patchword's own export, an image with no words is one that nobody has decided on.
    findings.listed.update(() if own else photos.values())
    matches.report(file.name, findings)


def _annotations(
    document: dict[str, Any], names: dict[Any, str]
) -> tuple[_Texts, _Texts, set[Any]]:
    """Each image's sentences and labels, and the images that are said to show nothing."""
    categories = {one["id"]: cell_text(one["name"]) for one in document.get("categories") or ()}
    sentences, labels, empty = _Texts(list), _Texts(list), set()
    for annotation in document["annotations"]:
        if (number := annotation["image_id"]) not in names:
            raise KeyError(number)
        if "caption" in annotation:
            sentences[number].append(cell_text(annotation["caption"]).strip())
            continue
        for part in annotation.get("segments_info", [annotation]):
            label = cleaned(categories[part["category_id"]])
            # So COCO Camera Traps marks a blank frame. An empty parking space has a box.
            if label.lower() == "empty" and not part.get("bbox"):
                empty.add(number)
            else:
                labels[number].append(label)
    return sentences, labels, empty


class CocoFile:
    """Read whole at the first call for any outlines, and only once."""

    def __init__(self, path: Path, options: CaptionOptions) -> None:
        self._path, self._options = path, options

    def source(self, image_id: Any) -> ShapeSource:
        return shape_source(self._path, lambda photo: _shapes(self._images[image_id], photo))

    @cached_property
    def _images(self) -> dict[Any, dict[str, Any]]:
        document = json.loads(read_text(self._path, MAX_JSON_BYTES, self._options).content)
        names = {kind["id"]: kind["name"] for kind in document.get("categories") or ()}
        objects = defaultdict(list)
        for each in document["annotations"]:
            if "category_id" in each:
                objects[each["image_id"]].append((names[each["category_id"]], each))
        return {each["id"]: {**each, "objects": objects[each["id"]]} for each in document["images"]}


def _shapes(image: dict[str, Any], photo: Frame) -> Shapes:
    frame = drawn_on(image.get("height"), image.get("width"), photo)
    # COCO has no order, and a small thing is more often in front of a large one than behind it.
    for label, each in sorted(image["objects"], key=lambda pair: -float(pair[1].get("area") or 0)):
        if isinstance(drawn := each.get("segmentation"), dict):
            counts, (rows, columns) = drawn["counts"], drawn["size"]
            runs = _unpacked(counts) if isinstance(counts, str) else counts
            # They go down the columns.
            mask = mask_of_runs(runs, drawn_on(rows, columns, photo)[::-1]).T
            yield label, Area.of(mask), "drawn"
        elif drawn and any(drawn):
            rings = [np.array(ring, float).reshape(-1, 2) for ring in drawn]
            yield label, polygon_area(rings, frame), "drawn"
        elif each.get("bbox"):
            left, top, width, height = map(float, each["bbox"])
            yield label, box_area(left, top, left + width, top + height, frame), "box"


def _unpacked(text: str) -> list[int]:
    """The reverse of the COCO export's packing."""
    runs: list[int] = []
    value = shift = 0
    for group in (ord(sign) - ord("0") for sign in text):
        value, shift = value | (group & 31) << shift, shift + 5
        if not group & 32:
            value -= bool(group & 16) << shift
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


_INFO = {"description": "Model-labelled by Patchword, with its user's decisions applied"}


@dataclass(frozen=True)
class CocoImage:
    """A photo's records, still without their ids."""

    image: dict[str, object]
    annotations: list[dict[str, object]]


def coco_image(photo: ExportedPhoto, labels: Labels, file_name: str = "") -> CocoImage:
    image: dict[str, object] = {
        "file_name": file_name or photo.file,
        "width": photo.width,
        "height": photo.height,
    }
    annotations: list[dict[str, object]] = []
    for thing in photo.objects(split=False):
        runs = _runs(thing, photo.height, photo.width)
        annotations.append(
            {
                "category_id": labels.number(thing.word),
                "segmentation": {"size": [photo.height, photo.width], "counts": _packed(runs)},
                "area": int(runs[1::2].sum()),
                "bbox": [*thing.corner, *thing.inside.shape[::-1]],
                "iscrowd": 0,
                "score": rounded(thing.score),
            }
        )
    return CocoImage({**image, "words": word_records(photo)}, annotations)


def write_coco(
    stream: BinaryIO, images: Iterable[CocoImage], labels: Labels, scratch: Path
) -> None:
    """The annotations wait in a file in `scratch` until the list of images is complete."""
    categories = [{"id": labels.number(word), "name": word} for word in labels.words]
    stream.write(b'{"info": %b,\n"licenses": [],\n' % json_bytes(_INFO))
    stream.write(b'"categories": %b,\n"images": [' % json_bytes(categories))
    annotation_ids = itertools.count(1)
    with tempfile.TemporaryFile(dir=scratch) as waiting:
        for image_id, each in enumerate(images, 1):
            stream.write(_list_item(image_id, each.image))
            for annotation in each.annotations:
                waiting.write(_list_item(next(annotation_ids), {"image_id": image_id} | annotation))
        stream.write(b'\n],\n"annotations": [')
        waiting.seek(0)
        shutil.copyfileobj(waiting, stream)
    stream.write(b"\n]}\n")


def read_categories(path: Path) -> list[str]:
    """The words of a file that `write_coco` wrote, by id. Any other file has none."""
    with path.open("rb") as stream:
        *_, third_line = (stream.readline(MAX_TABLE_BYTES) for _ in range(3))
    try:
        categories = json.loads(b"{%b}" % third_line.rstrip().rstrip(b","))["categories"]
        return [str(category["name"]) for category in categories]
    except (ValueError, LookupError, TypeError):
        return []


def _list_item(number: int, record: dict[str, object]) -> bytes:
    return (b"\n" if number == 1 else b",\n") + json_bytes({"id": number} | record)


def _runs(thing: ExportedObject, height: int, width: int) -> Ints:
    """Lengths of alternating runs down the columns. The first is outside, and may be empty."""
    across, down = np.nonzero(np.diff(thing.inside.T, axis=1, prepend=False, append=False))
    places = (across + thing.corner[0]) * height + down + thing.corner[1]
    # A run that ends at the foot of one column may go on at the head of the next.
    changes, times = np.unique(places, return_counts=True)
    changes = changes[(times == 1) & (changes < height * width)]
    return np.asarray(np.diff(changes, prepend=0, append=height * width))


def _packed(runs: Ints) -> str:
    """COCO's text for run lengths: signed five-bit groups, lowest first, as characters from "0".

    From the fourth on, a run is given as its difference from the run two before.
    """
    differences = runs.copy()
    differences[3:] -= runs[1:-2]
    text = bytearray()
    for rest in differences.tolist():
        more = True
        while more:
            rest, group = divmod(rest, 32)
            more = rest != (-1 if group >= 16 else 0)
            text.append(ord("0") + group + 32 * more)
    return text.decode()
