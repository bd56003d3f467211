"""Regions from captions that name only the subject.

    python tests/benchmarks/subjects.py msrc [--backdrops 0.25] [--features classic] [--sheet FILE]
    python tests/benchmarks/subjects.py everyday [--features best] [--sheet FILE]

MSRC's six backdrops stay in the given share of the training captions, and count as background
where that is 0. `--held-out` scores everyday on every third training photo, and not on the test.
"""

import argparse
import csv
import json
import time
from collections import defaultdict

import numpy as np
from data_sets import DATA, captions_in, home_of_its_own, linked
from PIL import Image, ImageDraw

from patchword_core.extraction.extracting import extract
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.evaluate import evaluate_masks
from patchword_core.workflows.train import train_model

BACKDROPS = ("grass", "sky", "tree", "road", "water", "building")
COLOURS = ("red", "dodgerblue", "yellow", "magenta", "cyan", "orange", "lime", "white")
TILE = 240, 170


def trained(source, captions, features, scratch):
    captions = {file: words for file, words in captions.items() if words}
    folder = linked(source, captions, scratch / "train")
    with (folder / "captions.csv").open("w", newline="") as file:
        rows = [(name, ";".join(words)) for name, words in captions.items()]
        csv.writer(file).writerows([("file", "words"), *rows])
    model = train_model(Stores(), [folder], TrainOptions(features=features), workers=1).model
    regions = model.learned.regions
    print(f"Background: {regions.quality.background}. Patches: {bool(regions.classifier)}.")
    return model


def predictions(model, folder, files):
    start = time.process_time()
    items = extract(Stores(), folder, files, model.extractor, workers=1)
    found = model.predict([item.features for item in items])
    print(f"Annotated in {1000 * (time.process_time() - start) / len(files):.1f} ms a photo.")
    return dict(zip(files, found, strict=True))


def msrc(arguments, scratch):
    root, rng = DATA / "msrc", np.random.default_rng(0)
    captions = {
        file: [
            word for word in words if word not in BACKDROPS or rng.random() < arguments.backdrops
        ]
        for file, words in captions_in(root / "train").items()
    }
    model = trained(root / "train", captions, arguments.features, scratch)
    labels = (root / "test-masks/labels.txt").read_text().split()
    masks = linked(
        root / "test-masks",
        [f"{file}.png" for file in captions_in(root / "test")],
        scratch / "masks",
    )
    if not arguments.backdrops:
        labels = ["background" if label in BACKDROPS else label for label in labels]
    (masks / "labels.txt").write_text("\n".join(labels))
    scores = evaluate_masks(Stores(), root / "test", model, masks, workers=1).pixels
    ious = {each.word: each.iou for each in scores.regions}
    print(*(f"{word} {iou:.2f}" for word, iou in ious.items()))
    for kind, words in (
        ("subjects", {*labels} - {*BACKDROPS, "background"}),
        ("backdrops", BACKDROPS),
    ):
        print(f"IoU of {kind}: {np.mean([ious.get(word, 0) for word in words]):.3f}")
    print(f"Background named: {scores.background_named}. Pixels: {scores.pixel_accuracy:.3f}")
    return model, root / "test", list(captions_in(root / "test"))


def everyday(arguments, scratch):
    root, part = DATA / "everyday", "train" if arguments.held_out else "test"
    captions, files = captions_in(root / "train"), list(captions_in(root / part))
    if arguments.held_out:
        files = files[::3]
        captions = {file: words for file, words in captions.items() if file not in files}
    model = trained(root / "train", captions, arguments.features, scratch)
    boxes, overlaps = boxes_in(root / f"{part}-objects.json"), []
    for file, found in predictions(model, root / part, files).items():
        names = found.segment_words[found.segment_map]
        for word in np.flatnonzero(model.lexicon.choose(found.scores)):
            true = np.zeros(names.shape, bool)
            for box in boxes[file, model.words[word]]:
                x, y, width, height = np.rint(box * names.shape[1] / found.width).astype(int)
                true[y : y + height + 1, x : x + width + 1] = True
            if true.any():
                overlaps.append([((names == word) & true).sum(), (names == word).sum(), true.sum()])
    shared, named, true = np.array(overlaps).T
    print(
        f"Of {len(named)} rightly given words, {np.mean(named == 0):.1%} have no region. "
        f"Mean IoU with their boxes: {np.mean(shared / (named + true - shared)):.3f}. "
        f"Regions that lie mostly in a box: {np.mean(2 * shared > named):.0%}."
    )
    return model, root / part, files


def boxes_in(path):
    coco, boxes = json.loads(path.read_text()), defaultdict(list)
    files = {image["id"]: image["file_name"] for image in coco["images"]}
    words = {category["id"]: category["name"] for category in coco["categories"]}
    for each in coco["annotations"]:
        boxes[files[each["image_id"]], words[each["category_id"]]].append(np.array(each["bbox"]))
    return boxes


def write_sheet(model, folder, files, path):
    """Fifty photos, with each word's region in a colour and the background dimmed."""
    files = [files[number * len(files) // 50] for number in range(50)]
    sheet = Image.new("RGB", (7 * TILE[0], 8 * TILE[1]))
    for number, (file, found) in enumerate(predictions(model, folder, files).items()):
        photo = Image.open(folder / file).convert("RGB").resize(TILE)
        tile, names = photo.point(lambda value: value * 0.6), found.segment_words[found.segment_map]
        words = list(zip(np.unique(names[names >= 0]), COLOURS, strict=False))
        for word, colour in words:
            tinted = Image.blend(photo, Image.new("RGB", TILE, colour), 0.4)
            tile.paste(tinted, mask=Image.fromarray(names == word).resize(TILE))
        for line, (word, colour) in enumerate(words):
            ImageDraw.Draw(tile).text(
                (3, 14 * line),
                model.words[word],
                colour,
                font_size=13,
                stroke_width=2,
                stroke_fill=0,
            )
        sheet.paste(tile, (number % 7 * TILE[0], number // 7 * TILE[1]))
    sheet.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=["msrc", "everyday"])
    parser.add_argument("--backdrops", type=float, default=0)
    parser.add_argument("--features", default="deep")
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--sheet")
    arguments = parser.parse_args()
    with home_of_its_own() as scratch:
        shown = {"msrc": msrc, "everyday": everyday}[arguments.data](arguments, scratch)
        if arguments.sheet:
            write_sheet(*shown, arguments.sheet)


if __name__ == "__main__":
    main()
