"""How many edits of a photo are recognised, and how many other frames are taken for an edit.

    python tests/benchmarks/edits.py [--split test] [--photos 10] [--pairs 150] [--first-release]

`--photos` of each data set get every edit. `--pairs` is the most pairs of each kind of other frame.
The strict test is `difference`, which was all that release 0.2.0 had. `--first-release` compares
with signatures as 0.1.0 stored them. Tolerances were chosen with `--split train`.
"""

import argparse
import csv
import random
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
from data_sets import DATA
from PIL import Image, ImageEnhance, ImageFilter

from patchword_core.folder.edits import Edit, find_edit
from patchword_core.folder.signatures import difference, signature_of_image, signatures_turned_back
from patchword_core.images.loading import load_image
from patchword_core.store.catalog.images import NO_TURN, TURNS

SIDE = 256
LARGE = ("iphone_orient_6.heic", "heic_exif6_no_irot.heic", "hdr_10bit.avif")


def either_way(rng, least, most):
    return rng.uniform(least, most) ** rng.choice((-1, 1))


def enhance(kind, least, most):
    return lambda image, rng: kind(image).enhance(either_way(rng, least, most))


def tones(image, curve):
    return image.point([round(255 * curve(level / 255)) for level in range(256)] * 3)


def gamma(image, rng):
    power = either_way(rng, 1.1, 1.6)
    return tones(image, lambda level: level**power)


def s_curve(image, rng):
    strength = rng.uniform(0.03, 0.1)
    return tones(image, lambda level: level - strength * np.sin(2 * np.pi * level))


def white_balance(image, rng):
    gain = either_way(rng, 1.03, 1.15)
    return image.convert("RGB", (gain, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 / gain, 0))


def resize(image, scale):
    return image.resize([round(side * scale) for side in image.size], Image.Resampling.LANCZOS)


def crop(image, rng, least=0.6, most=0.95):
    width, height = (round(side * rng.uniform(least, most)) for side in image.size)
    left, top = rng.randint(0, image.width - width), rng.randint(0, image.height - height)
    return image.crop((left, top, left + width, top + height))


def develop(image, rng):
    for kind in rng.sample(["brightness", "contrast", "curve", "white balance", "saturation"], 3):
        image = EDITS[kind](image, rng)
    return resize(image, 0.75)


EDITS = {
    "saved again": lambda image, rng: image,
    "4% brighter": lambda image, rng: ImageEnhance.Brightness(image).enhance(1.04),
    "brightness": enhance(ImageEnhance.Brightness, 1.1, 1.4),
    "contrast": enhance(ImageEnhance.Contrast, 1.1, 1.4),
    "gamma": gamma,
    "curve": s_curve,
    "white balance": white_balance,
    "saturation": enhance(ImageEnhance.Color, 1.2, 1.6),
    "black-and-white": lambda image, rng: image.convert("L"),
    "sharpened": lambda image, rng: image.filter(ImageFilter.UnsharpMask(1.5, 80)),
    "denoised": lambda image, rng: image.filter(ImageFilter.MedianFilter(3)),
    "resized": lambda image, rng: resize(image, either_way(rng, 1.2, 2)),
    "resized to 160": lambda image, rng: resize(image, 160 / max(image.size)),
    "turned, brightness": enhance(ImageEnhance.Brightness, 1.04, 1.2),
    "three tone edits, resized": develop,
    "crop": crop,
    "crop, tight": lambda image, rng: crop(image, rng, 0.4, 0.6),
    "crop, resized": lambda image, rng: resize(crop(image, rng), either_way(rng, 1.2, 2)),
    "crop, widened again": crop,
    "turned, crop, gamma": lambda image, rng: gamma(crop(image, rng), rng),
}


def captions(name, split):
    with (DATA / name / split / "captions.csv").open(encoding="utf-8") as lines:
        return {DATA / name / split / row[0]: row[1] for row in list(csv.reader(lines))[1:]}


def edited(split, count, scratch):
    """Yields the kind of edit, the files before and after, and the right answer."""
    rng = random.Random(0)
    names = "msrc", "missouri", "nwpu", "everyday"
    paths = [path for name in names for path in rng.sample(sorted(captions(name, split)), count)]
    paths += [DATA / "files" / "images" / name for name in LARGE if split == "train"]
    for path in paths:
        original = Image.fromarray(load_image(path, 2000).pixels)
        original.save(scratch / "before.jpg", quality=95)
        for kind, edit in EDITS.items():
            turn = rng.choice(TURNS[1:]) if "turned" in kind else NO_TURN
            Image.fromarray(turn(np.asarray(edit(original, rng)))).save(
                scratch / "after.jpg", quality=rng.randint(80, 95)
            )
            files = scratch / "before.jpg", scratch / "after.jpg"
            yield kind, *files[:: -1 if "widened" in kind else 1], Edit(turn, "crop" in kind)


def other_frames(split, count):
    """Yields the kind of pair, two files that follow one another, and the right answer."""
    pairs = defaultdict(list)
    for name in ("missouri", "camvid", "msrc"):
        words = captions(name, split)
        for one, two in pairwise(sorted(words)):
            if name == "msrc":
                is_alike = one.name.split("_")[0] == two.name.split("_")[0]
            else:
                is_alike = one.parent == two.parent
            detail = ", with an animal" if words[one] or words[two] else ", both empty"
            if is_alike:
                pairs[name + (detail if name == "missouri" else "")].append((one, two))
    for kind, found in pairs.items():
        for pair in random.Random(0).sample(found, min(count, len(found))):
            yield kind, *pair, None


def report(title, cases, first_release):
    rows = defaultdict(list)
    for kind, before, after, truth in cases:
        earlier = signature_of_image(load_image(before, SIDE), SIDE)
        earlier = earlier._replace(detail=None) if first_release else earlier
        image = load_image(after, SIDE)
        turned = signatures_turned_back(image, earlier).values()
        strict = any(difference(earlier, now) <= 1 for now in turned)
        start = time.process_time()
        # Other frames get the looser test, as those of a burst would.
        edit = find_edit(earlier, image, same_time=truth is None)
        seconds = time.process_time() - start
        rows[kind].append((strict, bool(edit), edit not in (None, truth), seconds))
    print(f"\n| {title} | Pairs | Strict test | `find_edit` | Wrong answers | Median CPU ms |")
    print("|---|---|---|---|---|---|")
    for kind, results in rows.items():
        strict, found, wrong, seconds = np.array(results).T
        shares = f"{strict.mean():.1%} | {found.mean():.1%} | {wrong.sum():.0f}"
        print(f"| {kind} | {len(results)} | {shares} | {1000 * np.median(seconds):.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test")
    parser.add_argument("--photos", type=int, default=10)
    parser.add_argument("--pairs", type=int, default=150)
    parser.add_argument("--first-release", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        report("Edit", edited(options.split, options.photos, Path(scratch)), options.first_release)
    report("Other frame", other_frames(options.split, options.pairs), options.first_release)


if __name__ == "__main__":
    main()
