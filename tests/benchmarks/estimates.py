"""The wizard's times beside real runs, in CPU seconds with one worker and an empty cache.

    python tests/benchmarks/estimates.py DATA [--features F] [--detail D] [--every N] [--masks]

It trains on every Nth photo of the training folder, and annotates some of the test folder's.
`--enlarge WIDTH` saves the photos larger first. Set OMP_NUM_THREADS=1.
"""

import argparse
import csv
import os
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from data_sets import DATA
from PIL import Image

from patchword_core.options import CaptionOptions, TrainOptions, default_min_count
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.times import MORE_PHOTOS
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.estimate import Estimator
from patchword_core.workflows.survey import survey_folder
from patchword_core.workflows.train import train_model


def copy_some(source, target, rows, width):
    with (source / "captions.csv").open(newline="") as table:
        header, *lines = csv.reader(table)
    files = set(list(dict.fromkeys(line[0] for line in lines))[rows])
    for file in files:
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        if width:
            with Image.open(source / file) as photo:
                photo.resize((width, width * 3 // 4)).save(target / file, quality=92)
        else:
            shutil.copy(source / file, target / file)
    with (target / "captions.csv").open("w", newline="") as table:
        csv.writer(table).writerows([header, *(line for line in lines if line[0] in files)])
    return target


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def compare(title, estimate, real):
    print(f"{title}: estimated {estimate:.1f} s, took {real:.1f} s, {estimate / real - 1:+.0%}")


def scaled_times(estimator, options, words):
    """What a machine that has the weights would show if it could not run them."""
    with patch.object(estimator, "_ready_features", lambda: ["classic"]):
        return estimator.times(options, words, 1, Progress())[options.features, options.detail]


def main(given, scratch):
    os.environ["PATCHWORD_HOME"] = str(scratch / "home")
    stores, root = Stores(), DATA / given.data
    folder = copy_some(
        root / "train", scratch / "train", slice(0, None, given.every), given.enlarge
    )
    new = copy_some(root / "test", scratch / "new", slice(given.more), given.enlarge)
    masks = str(root / "train-masks") if given.masks else None
    captions = CaptionOptions(blank_is_empty=True, masks=masks)
    options = TrainOptions(given.features, detail=given.detail)
    survey = survey_folder(stores, folder, captions, Progress())
    least = default_min_count(len(survey.examples))
    words = sum(count >= least for count in survey.scan.word_counts().values())
    estimator = Estimator(stores, [survey])

    def estimate():
        return estimator.times(options, words, 1, Progress())[given.features, given.detail]

    times, measuring = timed(estimate)
    kind = "measured" if times.measured else "scaled"
    print(
        f"{len(survey.photos)} photos, {words} words. The estimate ({kind}) took {measuring:.1f} s."
    )
    scaled = scaled_times(estimator, options, words)
    training, seconds = timed(lambda: train_model(stores, [folder], options, workers=1))
    compare("Training", times.training, seconds)
    compare("  scaled", scaled.training, seconds)
    quality = training.model.quality.model
    print(f"Held out: F1 {quality.f1:.3f}, mAP {quality.mean_average_precision:.3f}")
    again = estimate().training
    compare("Cached", again, timed(lambda: train_model(stores, [folder], options, workers=1))[1])
    done, seconds = timed(lambda: list(annotate_folder(stores, new, training.model, workers=1)))
    compare("A thousand more", times.annotating, seconds * MORE_PHOTOS / len(done))
    compare("  scaled", scaled.annotating, seconds * MORE_PHOTOS / len(done))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--features", default="deep")
    parser.add_argument("--detail", default="normal")
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--more", type=int, default=40)
    parser.add_argument("--enlarge", type=int)
    parser.add_argument("--masks", action="store_true")
    with TemporaryDirectory() as temporary:
        main(parser.parse_args(), Path(temporary))
