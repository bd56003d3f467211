"""Load every data-set export with the real Ultralytics, pycocotools and supervision.

    python tests/data_set_readers.py PYTHON

PYTHON is the interpreter of another environment, which has those three. A folder with awkward names
is exported with a second that repeats them, and each reader must find every photo and object.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

NAMES = [
    "top.jpg",
    "images/a.jpg",
    "site/images/a.jpg",
    "site/images/images/deep.png",
    "site/labels/a.jpg",
    "site__images/a.jpg",
    "train/a.jpg",
    "val/a.jpg",
    "with space/v1.2/a.b.jpg",
    "[brackets] & co/A.JPG",
    "Récif 珊瑚/é.jpeg",
    "same/name.jpg",
    "same/name.png",
    "converted/a.bmp",
    "converted/b.webp",
    f"{'long ' * 30}folder/{'name' * 30}.jpg",
]
# Each photo has a fox and an owl, as squares of these sides.
SIDES = {"fox": 20, "owl": 30}
PHOTOS = 2 * len(NAMES)


def export_all(top):
    import numpy as np
    from PIL import Image

    from patchword_core.library import open_library
    from patchword_core.outlines.editing.edits import Editing
    from patchword_core.store.stores import Stores
    from support.cli import run

    random, square = np.random.default_rng(0), np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    for folder in (top / "first", top / "second"):
        for name in NAMES:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            scene = Image.fromarray(random.integers(0, 256, (6, 8, 3), np.uint8))
            scene.resize((128, 96)).save(folder / name)
        library = open_library(Stores(), folder)
        for file in library.files:
            for word, side in SIDES.items():
                Editing(library, file).add_polygon(word, square * side + 2 * side)
        for format in ("yolo", "yolo-boxes", "coco", "masks", "labelme"):
            out = top / "images" / format / ("x.json" if format == "coco" else "")
            options = "--format", format, "--images", "--validation", "0.25", "-o", out
            result = run("export", folder, *options)
            assert result.code == 0, result.err


def ultralytics_photos(out, task):
    from ultralytics.data.dataset import YOLODataset
    from ultralytics.data.utils import check_det_dataset

    data = check_det_dataset(str(out / "data.yaml"), autodownload=False)
    for part in ("train", "val"):
        for each in YOLODataset(data[part], data=data, task=task, augment=False).labels:
            boxes = each["bboxes"][:, 2:] * each["shape"][::-1]
            names = [data["names"][int(number)] for number in each["cls"].ravel()]
            yield list(zip(names, boxes.prod(axis=1), strict=True))


def pycocotools_photos(out):
    from pycocotools.coco import COCO

    for name in ("x.json", "x-val.json"):
        coco = COCO(out / "coco" / name)
        assert coco.getCatIds(supNms=["none"]) == []
        for number, image in coco.imgs.items():
            assert (out / "coco/images" / image["file_name"]).is_file()
            objects = coco.imgToAnns[number]
            yield [(coco.cats[o["category_id"]]["name"], coco.annToMask(o).sum()) for o in objects]


def supervision_photos(data_sets):
    for data_set in data_sets:
        for _, image, found in data_set:
            assert image.shape == (96, 128, 3)
            names = [data_set.classes[number] for number in found.class_id]
            yield list(zip(names, found.area, strict=True))


def mask_photos(out):
    """None of the three reads a folder of masks, so this goes by its lists."""
    import numpy as np
    from PIL import Image

    names = (out / "masks/labels.txt").read_text("utf-8").splitlines()
    for part in ("train", "val"):
        for file in (out / f"masks/{part}.txt").read_text("utf-8").splitlines():
            assert (out / "masks/images" / file).is_file()
            counts = np.bincount(np.ravel(Image.open(out / f"masks/{file}.png")))
            yield list(zip(names, counts[1:], strict=True))


def labelme_photos(out):
    import numpy as np

    for path in (out / "labelme").rglob("*.json"):
        document = json.loads(path.read_bytes())
        assert (path.parent / document["imagePath"]).is_file()
        yield [(s["label"], np.ptp(s["points"], axis=0).prod()) for s in document["shapes"]]


def load_all(out):
    from supervision import DetectionDataset

    yolo, coco = out / "yolo", out / "coco"

    def from_yolo(top, force_masks):
        for part in ("train", "val"):
            folders = f"{top}/images/{part}", f"{top}/labels/{part}"
            yield DetectionDataset.from_yolo(*folders, f"{top}/data.yaml", force_masks=force_masks)

    from_coco = (
        DetectionDataset.from_coco(f"{coco}/images", f"{coco}/{name}", force_masks=True)
        for name in ("x.json", "x-val.json")
    )
    readers = {
        "Ultralytics, yolo": ultralytics_photos(yolo, "segment"),
        "Ultralytics, yolo-boxes": ultralytics_photos(out / "yolo-boxes", "detect"),
        "supervision, yolo": supervision_photos(from_yolo(yolo, True)),
        "supervision, yolo-boxes": supervision_photos(from_yolo(out / "yolo-boxes", False)),
        "pycocotools, coco": pycocotools_photos(out),
        "supervision, coco": supervision_photos(from_coco),
        "Pillow, masks": mask_photos(out),
        "json, labelme": labelme_photos(out),
    }
    whole = {name: sum(map(is_whole, photos)) for name, photos in readers.items()}
    for name, count in whole.items():
        print(f"{name}: {count} of {PHOTOS} photos whole")
    return set(whole.values()) == {PHOTOS}


def is_whole(objects):
    has_all = sorted(word for word, _ in objects) == sorted(SIDES)
    return has_all and all(abs(area / SIDES[word] ** 2 - 1) < 0.11 for word, area in objects)


if __name__ == "__main__":
    if sys.argv[1] == "--load":
        sys.exit(not load_all(Path(sys.argv[2])))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {
            "PATCHWORD_HOME": scratch,
            "YOLO_CONFIG_DIR": scratch,
            "YOLO_OFFLINE": "1",
            "YOLO_AUTOINSTALL": "0",
        }
        export_all(Path(scratch))
        # Ultralytics downloads this font unless it finds it.
        (Path(scratch) / "Ultralytics").mkdir()
        (Path(scratch) / "Ultralytics/Arial.ttf").touch()
        command = [sys.argv[1], __file__, "--load", f"{scratch}/images"]
        sys.exit(subprocess.run(command, check=False).returncode)
