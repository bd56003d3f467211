"""Regions on a data set's test masks, after each way of teaching them.

    python tests/benchmarks/regions.py captions nwpu [--background yes] [--detail fine]
    python tests/benchmarks/regions.py questions nwpu [--detail fine]
    python tests/benchmarks/regions.py masks {nwpu,camvid} --detail fine
    python tests/benchmarks/regions.py mosaics nwpu
    python tests/benchmarks/regions.py relearn nwpu --detail fine
    python tests/benchmarks/regions.py large nwpu

A question is answered yes if the word covers a quarter of the square in at least half of its six
patches. nwpu's masks are those of each word's first ten photos, and camvid's of every tenth frame.
The models with tiles see those photos alone.
"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from data_sets import DATA, captions_in
from measuring import in_own_process, peak_megabytes
from PIL import Image

from patchword_core import load_model
from patchword_core.folder.listing import find_photos
from patchword_core.formats.masks import MaskFolder
from patchword_core.library import open_library
from patchword_core.options import CaptionOptions, TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.check_regions import RegionCheck
from patchword_core.workflows.evaluate import evaluate_masks
from patchword_core.workflows.learn_regions import learn_regions
from patchword_core.workflows.train import train_model

Image.MAX_IMAGE_PIXELS = None


def few_masks(root, scratch):
    captions = captions_in(root / "train")
    files = list(captions)[::10]
    if root.name == "nwpu":
        words = {word for caption in captions.values() for word in caption}
        files = {f for word in words for f in [f for f in captions if word in captions[f]][:10]}
    for name in ("labels.txt", *(f"{file}.png" for file in files)):
        (scratch / "masks" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / "train-masks" / name, scratch / "masks" / name)
    return str(scratch / "masks")


def trained(folder, options, masks=None):
    captions = CaptionOptions(masks=masks)
    model = train_model(Stores(), [folder], options, captions=captions).model
    print(*model.lexicon.regions.notes, sep="\n")
    return model


def report(title, model, folder, masks):
    scores = evaluate_masks(Stores(), folder, model, masks).pixels
    print(
        f"{title}: mean IoU {scores.mean_iou:.3f}, pixel accuracy {scores.pixel_accuracy:.3f}, "
        f"class accuracy {scores.class_accuracy:.3f}, background named {scores.background_named}"
    )
    print("  ", *(f"{each.word} {each.iou:.2f}" for each in scores.regions), flush=True)


def answer_questions(library, model, masks):
    check, asked = RegionCheck(library, model), 0
    while question := check.next_question():
        value, covered = masks.labels.index(question.word), []
        for file, area in zip(question.files, question.areas, strict=True):
            mask = np.asarray(Image.open(masks.folder / f"{file}.png"))
            covered.append((mask[area.mask(mask.shape)] == value).mean() >= 0.25)
        check.answer(question, [bool(np.mean(covered) >= 0.5)] * len(covered))
        asked += 1
    print(f"Answered {asked} questions about {len(check.words)} words.")


def write_mosaics(root, scratch):
    """Frames keep their scale, so each is cropped or padded to 1,000 × 600. Padding is unknown."""
    files = find_photos(root / "test")
    files = [files[n] for n in np.random.default_rng(0).permutation(len(files))]
    for kind in ("frames", "mosaics"):
        for folder in (kind, f"{kind}-masks"):
            (scratch / folder).mkdir()
        shutil.copyfile(root / "test-masks/labels.txt", scratch / f"{kind}-masks/labels.txt")
    for number in range(len(files) // 16):
        photo, mask = Image.new("RGB", (4000, 2400)), Image.new("L", (4000, 2400))
        for place, file in enumerate(files[16 * number :][:16]):
            frame, own = (
                Image.open(root / "test" / file),
                Image.open(root / "test-masks" / f"{file}.png"),
            )
            box, corner = (
                (0, 0, min(frame.width, 1000), min(frame.height, 600)),
                (place % 4 * 1000, place // 4 * 600),
            )
            frame.crop(box).save(scratch / "frames" / file, quality=95)
            own.crop(box).save(scratch / "frames-masks" / f"{file}.png")
            photo.paste(frame.crop(box), corner)
            mask.paste(own.crop(box), corner)
        photo.save(scratch / "mosaics" / f"{number}.jpg", quality=95)
        mask.save(scratch / "mosaics-masks" / f"{number}.jpg.png")


def annotate_alone(model, photo):
    model, start = load_model(model), time.process_time()
    segments = len(model.annotate(photo).segments)
    return time.process_time() - start, peak_megabytes(), segments


def write_large(root, side, path):
    photo, files = Image.new("RGB", (side, side)), find_photos(root / "test")
    for number, corner in enumerate(np.ndindex(side // 750 + 1, side // 500 + 1)):
        frame = Image.open(root / "test" / files[number % len(files)])
        photo.paste(frame, (corner[0] * 750, corner[1] * 500))
    photo.save(path, quality=90)


def time_large_frames(root, model, scratch):
    model.save(scratch / "model.patchword")
    for side in (5000, 10_000):
        in_own_process(write_large, root, side, scratch / "large.jpg")
        seconds, peak, segments = in_own_process(
            annotate_alone, scratch / "model.patchword", scratch / "large.jpg"
        )
        print(
            f"{side**2 // 10**6} MP: {seconds:.0f} CPU seconds, {peak:.0f} MB, {segments} segments"
        )


def time_relearning(library, model, masks, outlined):
    """The masks become the user's own outlines, and one more photo's are added."""

    def outline(files):
        values = {file: np.asarray(Image.open(masks.folder / f"{file}.png")) for file in files}
        return library.change_outlines({file: masks.outlines(values[file]) for file in files})

    for files in (outlined[:9], outlined[9:10], outlined[10:-1], outlined[-1:]):
        outline(files)
        start, used = time.perf_counter(), time.process_time()
        model = learn_regions(library, model, workers=1)
        if len(files) == 1:
            print(
                f"With {model.lexicon.regions.outlined} outlined photos: "
                f"{time.perf_counter() - start:.1f} s, {time.process_time() - used:.1f} s of CPU"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "way", choices=["captions", "questions", "masks", "mosaics", "relearn", "large"]
    )
    parser.add_argument("data", choices=["nwpu", "camvid", "msrc"])
    parser.add_argument("--background", default="auto")
    parser.add_argument("--detail", default="normal")
    arguments = parser.parse_args()
    root, way = DATA / arguments.data, arguments.way
    detail = "tiles" if way in ("mosaics", "large") else arguments.detail
    options = TrainOptions(background=arguments.background, detail=detail)
    with tempfile.TemporaryDirectory() as name:
        # The cache is shared, and the decisions are this run's own.
        scratch, cache = Path(name), Stores().places.cache
        cache.mkdir(parents=True, exist_ok=True)
        (scratch / "home").mkdir()
        (scratch / "home" / "cache").symlink_to(cache, target_is_directory=True)
        os.environ["PATCHWORD_HOME"] = str(scratch / "home")
        run(way, root, options, scratch)


def run(way, root, options, scratch):
    has_masks = way in ("masks", "mosaics", "large")
    folder, few = root / "train", few_masks(root, scratch) if has_masks else None
    if options.detail == "tiles":
        folder = scratch / "outlined"
        folder.mkdir()
        for mask in Path(few).glob("*.png"):
            shutil.copyfile(root / "train" / mask.stem, folder / mask.stem)
    model = trained(folder, options, few)
    masks = MaskFolder(root / "train-masks")
    if way == "questions":
        library = open_library(Stores(), root / "train")
        answer_questions(library, model, masks)
        model = learn_regions(library, model)
    if way == "relearn":
        library = open_library(Stores(), root / "train")
        outlined = MaskFolder(Path(few_masks(root, scratch))).find(library.files)
        time_relearning(library, model, masks, list(outlined))
    elif way == "large":
        time_large_frames(root, model, scratch)
    elif way == "mosaics":
        write_mosaics(root, scratch)
        for kind in ("frames", "mosaics"):
            report(kind, model, scratch / kind, scratch / f"{kind}-masks")
    else:
        report(way, model, root / "test", root / "test-masks")


if __name__ == "__main__":
    main()
