"""COCO instances: one run-length mask for each outlined object, and for each word of a model's."""

import itertools
import json
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.files.exports.masks import Labels
from patchword_core.files.exports.photo import ExportedObject, ExportedPhoto, json_bytes
from patchword_core.files.exports.tables import word_records
from patchword_core.files.limits import MAX_TABLE_BYTES
from patchword_core.records import rounded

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
