"""Objects learned from a few photos: F1, count error, mAP50 and the times.

    python tests/benchmarks/objects.py cells|apples|nwpu|everyday [--all] [--mosaic N] [--tune]

It trains with default options on the first ten photos of each word and their COCO file, or with
--all on the whole training folder, and scores the test folder. --tune scores other training photos
instead. --mosaic tiles N × N photos into each frame, and then takes ten frames at most. --again
times learning after one more photo. Times are CPU seconds.
"""

import argparse
import json
import time
from contextlib import redirect_stdout
from io import StringIO
from unittest import mock

from data_sets import DATA, home_of_its_own, linked
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from patchword_core.extraction.workers import OneThread
from patchword_core.images.loading import load_image
from patchword_core.library import open_library
from patchword_core.options import TrainOptions
from patchword_core.predictions import to_annotation
from patchword_core.progress import Progress, Step
from patchword_core.store.stores import Stores
from patchword_core.training.objects import Outlined
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.evaluate import evaluate_model
from patchword_core.workflows.learn_regions import learn_regions
from patchword_core.workflows.train import train_model

TILE = 400


def read(name, part):
    coco = json.loads((DATA / name / f"{part}-objects.json").read_text())
    return coco, sorted(coco["images"], key=lambda image: image["file_name"])


def first_ten(coco, images, by_word):
    if not by_word:
        return images[:10]
    shown = {(one["category_id"], one["image_id"]) for one in coco["annotations"]}
    ids = {
        image["id"]
        for word in coco["categories"]
        for image in [each for each in images if (word["id"], each["id"]) in shown][:10]
    }
    return [image for image in images if image["id"] in ids]


def make_folder(source, coco, images, folder, mosaic=1):
    """Fill a folder with some photos, or mosaics of them, and their COCO file."""
    folder.mkdir(exist_ok=True)
    ids = {image["id"] for image in images}
    annotations = [one for one in coco["annotations"] if one["image_id"] in ids]
    if mosaic > 1:
        images, annotations = tiled(source, images, annotations, folder, mosaic)
    else:
        new = (one["file_name"] for one in images if not (folder / one["file_name"]).exists())
        linked(source, new, folder)
    subset = {**coco, "images": images, "annotations": annotations}
    (folder / "objects.json").write_text(json.dumps(subset))
    return folder


def tiled(source, images, annotations, folder, across):
    frames, moved, side = [], [], across * TILE
    for number in range(len(images) // across**2):
        frame = Image.new("RGB", (side, side))
        for place, image in enumerate(images[number * across**2 :][: across**2]):
            left, top = TILE * (place % across), TILE * (place // across)
            frame.paste(Image.open(source / image["file_name"]).resize((TILE, TILE)), (left, top))
            x_scale, y_scale = TILE / image["width"], TILE / image["height"]
            for one in (each for each in annotations if each["image_id"] == image["id"]):
                x, y, width, height = one["bbox"]
                box = [left + x * x_scale, top + y * y_scale, width * x_scale, height * y_scale]
                moved.append({**one, "image_id": number, "bbox": box, "segmentation": []})
        frame.save(folder / f"{number}.jpg", quality=95)
        frames.append({"id": number, "file_name": f"{number}.jpg", "width": side, "height": side})
    return frames, moved


def coco_map50(folder, model):
    with redirect_stdout(StringIO()):
        truth = COCO(folder / "objects.json")
        images = {image["file_name"]: number for number, image in truth.imgs.items()}
        words = {word["name"]: number for number, word in truth.cats.items()}
        found = [
            {
                "image_id": images[photo.file],
                "category_id": words[one.word],
                "bbox": list(one.box),
                "score": one.score,
            }
            for photo in annotate_folder(Stores(), folder, model, workers=1)
            for one in to_annotation(photo.prediction(), model.lexicon).objects
        ]
        scoring = COCOeval(truth, truth.loadRes(found), "bbox")
        scoring.params.maxDets = [1, 10, 1000]
        scoring.evaluate()
        scoring.accumulate()
        scoring.summarize()
    return scoring.stats[1]


def timed(title, work):
    """Run `work(progress)`, and print the CPU time of its longer stages."""
    starts = [("", time.process_time())]

    def note(report):
        if isinstance(report, Step) and report.stage != starts[-1][0]:
            starts.append((report.stage, time.process_time()))

    result = work(Progress(note))
    ends = [start for _, start in starts[1:]] + [time.process_time()]
    stages = [(stage, end - start) for (stage, start), end in zip(starts, ends, strict=True)]
    longer = ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in stages if seconds > 0.5)
    print(f"{title}: {ends[-1] - starts[0][1]:.1f} s ({longer})", flush=True)
    return result


def print_share(model, photo):
    """Print the detector's time on one photo as a share of the backbone's."""
    stages, image = model.extractor.prepare(Stores().places, Progress()), load_image(photo, 256)
    seconds = []
    with OneThread().held():
        for _ in range(3):
            start, tokens = time.process_time(), stages.patches(image)["tokens"]
            middle, _ = time.process_time(), model.learned.detector.find(tokens)
            seconds.append((middle - start, time.process_time() - middle))
    backbone, detector = map(min, zip(*seconds, strict=True))
    print(f"Finding takes {1000 * detector:.0f} ms, or {detector / backbone:.0%} of the backbone's")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("name")
    parser.add_argument("--mosaic", type=int, default=1)
    for flag in ("--all", "--tune", "--again"):
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args()
    source, (coco, images) = DATA / args.name / "train", read(args.name, "train")
    chosen = images if args.all or args.mosaic > 1 else first_ten(coco, images, args.name == "nwpu")
    others = [image for image in images if image not in chosen]
    with home_of_its_own() as scratch:
        folder = make_folder(
            source,
            coco,
            chosen[: 10 * args.mosaic**2] if args.mosaic > 1 else chosen,
            scratch / "train",
            args.mosaic,
        )
        if args.tune:
            test = make_folder(source, coco, others[:: 1 + len(others) // 60], scratch / "test")
        else:
            test_set = DATA / args.name / "test", *read(args.name, "test")
            test = make_folder(*test_set, scratch / "test", args.mosaic)
        stores, options = Stores(), TrainOptions()
        model = timed(
            "Learning",
            lambda progress: (
                train_model(stores, [folder], options, workers=1, progress=progress).model
            ),
        )
        print(
            f"Detail {model.extractor.detail}, {model.extractor.tile_patch} pixels a tile's patch"
        )
        print("Held out:", model.lexicon.regions.objects.scores)
        found = timed(
            "Evaluating",
            lambda progress: evaluate_model(stores, test, model, workers=1, progress=progress),
        )
        print(f"{found.objects}\nmAP50 by pycocotools: {coco_map50(test, model):.3f}")
        print("Words:", found.quality.model)
        print_share(model, min(test.glob("*.jpg")))
        if args.all:
            with mock.patch.object(Outlined, "read", return_value=None):
                plain = train_model(stores, [folder], options, workers=1).model
            print("With no objects:", evaluate_model(stores, test, plain, workers=1).quality.model)
        if args.again:
            make_folder(source, coco, [*chosen, others[0]], folder)
            library = open_library(stores, folder)
            model = timed(
                "Learning again",
                lambda progress: learn_regions(library, model, workers=1, progress=progress),
            )
            print(evaluate_model(stores, test, model, workers=1).objects)


if __name__ == "__main__":
    main()
