"""Whether the quality that training reports holds on photos from elsewhere.

    python tests/benchmarks/scenes.py [traps] [flat] [coin] [copies]

traps: the Missouri camera traps, whose test sites are new. flat: the same with the training photos
in one folder, and again under shuffled names. coin: 24 MSRC photos
with four near-copies each, labelled heads and tails by turns. copies: all of MSRC's training photos
with four near-copies each.
"""

import csv
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from data_sets import DATA, captions_in
from PIL import Image, ImageEnhance

from patchword_core.figures import cautions, findings
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.evaluate import evaluate_model
from patchword_core.workflows.train import train_model

TRAPS, MSRC = DATA / "missouri", DATA / "msrc"


def report(name, train, test=None):
    model = train_model(Stores(), [train], TrainOptions()).model
    print(
        f"\n{name}: block weights {model.learned.vector_scaling.block_lengths}, pools {model.pools}"
    )
    show("reported", model.quality)
    print(*(f"    {line}" for line in cautions(model.quality)), sep="\n")
    if test:
        show("test", evaluate_model(Stores(), test, model).quality)


def show(name, quality):
    scores, (low, high) = quality.model, quality.f1_range
    print(
        f"  {name}: F1 {scores.f1:.3f} ({low:.2f} to {high:.2f}), "
        f"mAP {scores.mean_average_precision:.3f}, {quality.photos} photos"
        f" in {quality.scenes} scenes",
        *(f"    {line}" for line in findings(quality)),
        sep="\n",
        flush=True,
    )


def write_captions(folder, captions):
    with (folder / "captions.csv").open("w", newline="") as stream:
        rows = [(file, "; ".join(words)) for file, words in captions.items()]
        csv.writer(stream).writerows([("file_name", "keywords"), *rows])


def flattened(folder, shuffled):
    folder.mkdir()
    original, captions = captions_in(TRAPS / "train"), {}
    numbers = np.random.default_rng(0).permutation(len(original))
    for number, (file, words) in zip(numbers, original.items(), strict=True):
        name = f"{number:04}.jpg" if shuffled else Path(file).name
        shutil.copy(TRAPS / "train" / file, folder / name)
        captions[name] = words
    write_captions(folder, captions)
    return folder


def with_copies(folder, original):
    """Each copy is cropped, lightened or darkened, and saved again. Names give nothing away."""
    folder.mkdir()
    rng, captions = np.random.default_rng(0), {}
    names = (f"{number:04}.jpg" for number in rng.permutation(5 * len(original)))
    for file, words in original.items():
        shutil.copy(MSRC / "train" / file, folder / (name := next(names)))
        captions[name] = words
        with Image.open(MSRC / "train" / file) as photo:
            for _ in range(4):
                margins = rng.uniform(0, 0.05, 4) * [1, 1, -1, -1] + [0, 0, 1, 1]
                copy = photo.crop(tuple(margins * (photo.size * 2)))
                copy = ImageEnhance.Brightness(copy).enhance(rng.uniform(0.9, 1.1))
                copy.save(folder / (name := next(names)), quality=int(rng.integers(70, 95)))
                captions[name] = words
    write_captions(folder, captions)
    return folder


def main(wanted, scratch):
    if "traps" in wanted:
        report("Camera traps", TRAPS / "train", TRAPS / "test")
    if "flat" in wanted:
        report("In one folder", flattened(scratch / "flat", False), TRAPS / "test")
        report("With shuffled names", flattened(scratch / "shuffled", True), TRAPS / "test")
    if "coin" in wanted:
        files = list(captions_in(MSRC / "train"))[::14]
        tossed = {file: [("heads", "tails")[turn % 2]] for turn, file in enumerate(files)}
        report("Heads and tails", with_copies(scratch / "coin", tossed))
    if "copies" in wanted:
        report("MSRC", MSRC / "train", MSRC / "test")
        copied = with_copies(scratch / "copies", captions_in(MSRC / "train"))
        report("MSRC with near-copies", copied, MSRC / "test")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1:] or ["traps", "flat", "coin", "copies"], Path(scratch))
