"""COCO's captions, instances and panoptic files, and COCO Camera Traps: reading and writing."""

import itertools
import json
import operator
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from patchword_core.errors import UnreadableFile
from patchword_core.files import extended
from patchword_core.formats.guesses import fingerprints
from patchword_core.formats.masks import Labels
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.reader import (
    Blank,
    Entry,
    PassedOver,
    Reader,
    Shapes,
    classes_among,
    drawn_on,
    mask_of_runs,
    shape_source,
)
from patchword_core.formats.tables.grids import cell_text, parse_json
from patchword_core.formats.tables.layout import none_in_folder
from patchword_core.formats.tables.reading import HOLDS_SUGGESTIONS
from patchword_core.formats.tables.surveys import clock_time, count_in, means_empty
from patchword_core.formats.tables.writing import word_records
from patchword_core.formats.text.decoding import read_text
from patchword_core.formats.writing import ExportedPhoto, json_bytes
from patchword_core.limits import MAX_JSON_BYTES, MAX_TABLE_BYTES
from patchword_core.options import CaptionOptions
from patchword_core.outlines.geometry.areas import (
    SAME_OBJECT,
    Frame,
    box_area,
    box_ious,
    polygon_area,
)
from patchword_core.outlines.geometry.outline import Area, label_of
from patchword_core.records import rounded
from patchword_core.vocabulary.spelling import cleaned, word_key

# By an image's id.
_Texts = defaultdict[Any, list[str]]
_Images = dict[Any, dict[str, Any]]
_LISTS = re.compile(r'"(?:images|annotations)"\s*:')
# As long as a temporary file's name, which may be what takes its path past Windows' limit.
_SCRATCH_NAME = "tmp12345678"
_INFO = {
    "description": "Model-labelled by Patchword, with its user's decisions applied",
    "guesses": "An annotation with `guess` and a word that is `suggested` are unreviewed",
}


class Coco(Reader):
    name, suffixes, limit = "COCO", (".json",), MAX_JSON_BYTES
    # The last file that was recognised, until it is read.
    _document: Any = None

    def recognises(self, file: LabelFile) -> bool:
        """Whether the file has COCO's two lists. A large one is parsed, as they may come late."""
        is_marked = file.has_keys("images") or file.has_keys("annotations")
        if not file.head.lstrip().startswith("{") or not (is_marked or file.is_longer_than_head):
            return False
        file.limit, self._document = self.limit, None
        if not _LISTS.search(text := file.text()):
            return False
        try:
            document = parse_json(text)
        except UnreadableFile:
            return '"file_name"' in text
        if is_coco := "images" in document and "annotations" in document:
            self._document = document
        return is_coco

    def is_wanted(self, file: LabelFile) -> bool:
        return file.options.file is None and super().is_wanted(file)

    def read(self, file: LabelFile) -> list[Entry]:
        document, self._document = self._document or file.json(), None
        # Without its shapes, which the first parse leaves out, a guess cannot be recognised.
        if any("guess" in each for each in document["annotations"]):
            document = file.json()
        images = {image["id"]: image for image in document["images"]}
        if twin := next((one for one in document["images"] if one != images[one["id"]]), None):
            raise UnreadableFile(
                f"Several of its images have the id {twin['id']}. Give each its own."
            )
        names = {number: str(image["file_name"]) for number, image in images.items()}
        sentences, labels, empty = _annotations(document, names)
        # Patchword's own export also lists the words that have no outline.
        own = {number: image["words"] for number, image in images.items() if "words" in image}
        unsure = {n for n in own if any(word.get("state") == "suggested" for word in own[n])}
        # Up to release 0.2.0, nothing marked an annotation as a guess.
        if unsure and "guesses" not in (document.get("info") or ()) and not file.is_named:
            raise PassedOver(HOLDS_SUGGESTIONS)
        accepted = {
            number: [label_of(cell_text(w["word"])) for w in words if w.get("state") != "suggested"]
            for number, words in own.items()
        }
        # A data set's folder often has the files of splits whose photos are elsewhere.
        labelled = [names[n] for n in names if sentences[n] or labels[n] or own.get(n)]
        find = self.reading.names.candidates
        if labelled and not any(find(name, file.base) for name in names.values()):
            raise PassedOver(none_in_folder(labelled))
        # In Patchword's own export, an image with no words is one that nobody has decided on.
        wordless: Blank = "unknown" if own else "listed"
        objects = cache(partial(_objects_by_image, file.path, file.options))
        classes = classes_among(cell_text(one["name"]) for one in document.get("categories") or ())
        finished, counts = _finished(document, images), _counts(document)
        return [
            Entry(
                [names[number]],
                [*accepted.get(number, ()), *labels[number]],
                sentences=sentences[number],
                blank="empty" if number in empty else wordless,
                site=cell_text(image.get("location")),
                event=cell_text(image.get("seq_id")),
                time=clock_time(cell_text(image.get("datetime"))),
                counts=counts.get(number),
                shapes=shape_source(
                    file.path,
                    partial(_shapes, objects, number),
                    classes if number in finished else (),
                )
                if labels[number] or own.get(number) or number in finished
                else None,
                is_partial=number in unsure,
            )
            for number, image in images.items()
        ]


class CocoImage(NamedTuple):
    """A photo's records for an export, still without their ids."""

    image: dict[str, object]
    annotations: list[dict[str, object]]


def coco_image(photo: ExportedPhoto, labels: Labels, file_name: str = "") -> CocoImage:
    image: dict[str, object] = {
        "file_name": file_name or photo.file,
        "width": photo.width,
        "height": photo.height,
    }
    annotations: list[dict[str, object]] = []
    for thing in (*photo.objects, *photo.regions()):
        number, box = labels.number(thing.word), thing.area.box_on(thing.area.shape)
        annotation: dict[str, object] = {"category_id": number, "segmentation": []}
        if thing.is_box:
            annotation["area"] = _short(box[2] * box[3])
        else:
            runs = _runs(thing.area)
            annotation["segmentation"] = {"size": thing.area.shape, "counts": _packed(runs)}
            annotation["area"] = sum(runs[1::2])
        annotation |= {
            "bbox": list(map(_short, box)),
            "iscrowd": int(thing.is_crowd),
            "score": rounded(thing.score),
            "source": thing.source,
        }
        if thing.is_guess:
            annotation["guess"] = _fingerprints(annotation, labels.words[number - 1])
        annotations.append(annotation)
    return CocoImage(
        {**image, "words": word_records(photo), "finished": photo.is_finished}, annotations
    )


def write_coco(
    stream: BinaryIO,
    images: Iterable[CocoImage],
    labels: Labels,
    parents: Mapping[str, str],
    scratch: Path,
) -> None:
    """Write a COCO file. The annotations wait in `scratch` until all the images are listed.

    `parents` has the supercategories, by the keys of their words.
    """
    categories = [
        {"id": number, "name": word, "supercategory": parents.get(word_key(word), "")}
        for number, word in enumerate(labels.words, 1)
    ]
    stream.write(b'{"info": %b,\n"licenses": [],\n' % json_bytes(_INFO))
    stream.write(b'"categories": %b,\n"images": [' % json_bytes(categories))
    annotation_ids = itertools.count(1)
    with tempfile.TemporaryFile(dir=extended(scratch / _SCRATCH_NAME).parent) as waiting:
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
    with extended(path).open("rb") as stream:
        *_, third_line = (stream.readline(MAX_TABLE_BYTES) for _ in range(3))
    try:
        categories = json.loads(b"{%b}" % third_line.rstrip().rstrip(b","))["categories"]
        return [str(category["name"]) for category in categories]
    except (ValueError, LookupError, TypeError):
        return []


def supercategories(path: Path) -> dict[str, str]:
    """The supercategories in a COCO file, by the keys of their words. Any other file has none."""
    try:
        categories = parse_json(read_text(path, MAX_JSON_BYTES, CaptionOptions()).content)[
            "categories"
        ]
        return {
            word_key(cleaned(cell_text(each["name"]))): cell_text(each["supercategory"])
            for each in categories
            if each.get("supercategory")
        }
    except (UnreadableFile, LookupError, TypeError, AttributeError):
        return {}


def file_names(path: Path) -> list[str]:
    """The names of a COCO file's images. Any other file has none."""
    try:
        return [
            str(image["file_name"]) for image in json.loads(extended(path).read_bytes())["images"]
        ]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def read_images(path: Path) -> list[CocoImage]:
    """The records of a file that `write_coco` wrote, to be written again."""
    document = json.loads(extended(path).read_bytes())
    images = {image.pop("id"): CocoImage(image, []) for image in document["images"]}
    for annotation in document["annotations"]:
        del annotation["id"]
        images[annotation.pop("image_id")].annotations.append(annotation)
    return list(images.values())


def _fingerprints(annotation: dict[str, Any], name: str) -> list[str]:
    """What an annotation is known by. Renaming or renumbering its category reviews nothing."""
    shape = annotation.get("segmentation"), [*map(float, annotation.get("bbox") or ())]
    return fingerprints((annotation["category_id"], name), *shape)


def _is_guess(annotation: dict[str, Any], name: str) -> bool:
    marked = annotation.get("guess")
    return isinstance(marked, list) and any(f in marked for f in _fingerprints(annotation, name))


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
            if means_empty(label) and not part.get("bbox"):
                empty.add(number)
            elif not _is_guess(part, label):
                labels[number].append(label)
    return sentences, labels, empty


def _counts(document: dict[str, Any]) -> dict[Any, Counter[str]]:
    """The numbers that COCO Camera Traps gives each image's labels."""
    categories = {one["id"]: cell_text(one["name"]) for one in document.get("categories") or ()}
    counts: defaultdict[Any, Counter[str]] = defaultdict(Counter)
    for each in document["annotations"]:
        if "category_id" in each and (count := count_in(cell_text(each.get("count")))):
            counts[each["image_id"]][categories[each["category_id"]]] += count
    return counts


def _finished(document: dict[str, Any], images: _Images) -> set[Any]:
    """The images all of whose objects the file has. Patchword's own export says which they are."""
    shaped, unshaped = set[Any](), set[Any]()
    for each in document["annotations"]:
        # The first parse leaves out segmentations, and an annotation with one has an area.
        has_shape = "category_id" in each and (each.get("bbox") or each.get("area"))
        (shaped if has_shape else unshaped).add(each["image_id"])
    if any("words" in image for image in images.values()):
        return {number for number, image in images.items() if image.get("finished") is True}
    # LVIS names the classes that an image has more of than are outlined.
    unshaped |= {n for n, image in images.items() if image.get("not_exhaustive_category_ids")}
    return images.keys() - unshaped if shaped else set()


def _objects_by_image(path: Path, options: CaptionOptions) -> _Images:
    """Each image's record, with its (label, annotation) pairs as `objects`."""
    document = json.loads(read_text(path, MAX_JSON_BYTES, options).content)
    names = {kind["id"]: kind["name"] for kind in document.get("categories") or ()}
    objects = defaultdict(list)
    for each in document["annotations"]:
        if "category_id" in each and not _is_guess(each, names[each["category_id"]]):
            objects[each["image_id"]].append((names[each["category_id"]], each))
    return {each["id"]: {**each, "objects": objects[each["id"]]} for each in document["images"]}


def _shapes(images: Callable[[], _Images], image_id: Any, photo: Frame) -> Shapes:
    image = images()[image_id]
    frame = drawn_on(image.get("height"), image.get("width"), photo)
    # COCO has no order, and a small thing is more often in front of a large one than behind it.
    for label, each in sorted(image["objects"], key=lambda pair: -float(pair[1].get("area") or 0)):
        drawn, is_crowd = each.get("segmentation"), each.get("iscrowd") in (1, "1")
        box = _box(each["bbox"], frame) if each.get("bbox") else None
        if isinstance(drawn, dict):
            counts, (rows, columns) = drawn["counts"], drawn["size"]
            runs = _unpacked(counts) if isinstance(counts, str) else counts
            # They go down the columns.
            mask = mask_of_runs(runs, drawn_on(rows, columns, photo)[::-1]).T
            yield label, _with_box(Area.of(mask), box), "drawn", is_crowd
        elif drawn and any(drawn):
            # Some programs write a lone polygon bare, as numbers or as pairs of them.
            is_bare = all(not isinstance(each, list) or len(each) == 2 for each in drawn)
            rings = [
                np.array(ring, float).reshape(-1, 2) for ring in ([drawn] if is_bare else drawn)
            ]
            if area := polygon_area(rings, frame):
                yield label, _with_box(area, box), "drawn", is_crowd
            elif box is not None:
                yield label, box, "box", is_crowd
        elif box is not None:
            yield label, box, "box", is_crowd


def _box(bbox: list[Any], frame: Frame) -> Area:
    left, top, width, height = map(float, bbox[:4])
    return box_area(left, top, left + width, top + height, frame)


def _with_box(area: Area, box: Area | None) -> Area:
    """The area with the box that the file gives it, unless that is of some other shape."""
    if not box or box.shape != area.shape:
        return area
    iou = box_ious(*(np.array(each.box_on(area.shape)) for each in (area, box))).item()
    return replace(area, bounds=box.bounds) if iou >= SAME_OBJECT else area


def _unpacked(text: str) -> list[int]:
    """The run lengths in COCO's text for them. The reverse of `_packed`."""
    runs: list[int] = []
    value = shift = 0
    for group in (ord(sign) - ord("0") for sign in text):
        value, shift = value | (group & 31) << shift, shift + 5
        if not group & 32:
            value -= bool(group & 16) << shift
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def _list_item(number: int, record: dict[str, object]) -> bytes:
    return (b"\n" if number == 1 else b",\n") + json_bytes({"id": number} | record)


def _short(value: float) -> float:
    """A number of pixels to two decimals, or with none if it is whole."""
    return int(value) if (value := round(value, 2)) == int(value) else value


def _runs(area: Area) -> list[int]:
    """Lengths of alternating runs down the columns. The first is outside, and may be empty."""
    (height, width), (top, left, rows, columns) = area.shape, area.box
    # The box's columns end to end. A gap between them keeps their runs apart, unless they are
    # the photo's whole height: a run then goes on from the foot of one to the head of the next.
    step = min(rows + 1, height)
    line = np.zeros(1 + columns * step + 1, bool)
    line[1:-1].reshape(columns, step)[:, :rows] = area.window(area.shape)[1].T
    across, down = np.divmod((line[1:] != line[:-1]).nonzero()[0], step)
    changes = [0, *((across + left) * height + down + top).tolist()]
    if changes[-1] < height * width:
        changes.append(height * width)
    return [end - start for start, end in itertools.pairwise(changes)]


def _packed(runs: list[int]) -> str:
    """COCO's text for run lengths: signed five-bit groups, lowest first, as characters from "0".

    From the fourth on, a run is given as its difference from the run two before.
    """
    differences = [*runs[:3], *map(operator.sub, runs[3:], runs[1:])]
    return "".join(map(_groups, differences))


@lru_cache(maxsize=4096)
def _groups(value: int) -> str:
    rest, group = divmod(value, 32)
    is_last = rest == (-1 if group >= 16 else 0)
    return chr(ord("0") + group) if is_last else chr(ord("0") + group + 32) + _groups(rest)
