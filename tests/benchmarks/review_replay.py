"""A replayed review on Corel-5k: start from 300 captions, review, train again, score on test.

    python tests/benchmarks/review_replay.py [--rounds 3] [--photos 150]

The true words answer: right suggestions are accepted, wrong ones rejected, and missing ones added.
Everything goes through the library and "Train again", on links to a pool of 1,500 training photos.
"""

import argparse
import csv
import os
import random
import tempfile
from pathlib import Path

from data_sets import DATA

from patchword_core.catalog.stores import Stores
from patchword_core.library import open_library
from patchword_core.model.options import TrainOptions
from patchword_core.scanning.scan import scan_folder
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.evaluate import evaluate_model
from patchword_core.workflows.train import save_training, train_model
from patchword_core.workflows.train_again import train_again

COREL = DATA / "corel5k"
CAPTIONED, POOL = 300, 1500


def lay_out(folder, photos, captioned):
    folder.mkdir()
    for photo in photos:
        (folder / photo.file).symlink_to(COREL / "train" / photo.file)
    if captioned:
        with (folder / "captions.csv").open("w", newline="") as stream:
            rows = [(photo.file, "; ".join(photo.words)) for photo in photos]
            csv.writer(stream).writerows([("file_name", "keywords"), *rows])
    return folder


def held_out_map(model, words):
    """Over a fixed list of words; one that the model lacks scores 0."""
    learned = {
        w.word: w.average_precision
        for w in evaluate_model(Stores(), COREL / "test", model).quality.words
    }
    return sum(learned.get(word, 0) for word in words) / len(words)


def replay(order, root, photos, arguments):
    answers = {photo.file: photo.words for photo in photos}
    start = lay_out(root / "start", photos[:CAPTIONED], captioned=True)
    pool = lay_out(root / "pool", photos[CAPTIONED : CAPTIONED + POOL], captioned=False)
    training, path = (
        train_model(Stores(), [start], TrainOptions(rounds=1)),
        root / "model.patchword",
    )
    save_training(Stores(), training, path)
    first_words, all_words = (
        training.model.words,
        list(scan_folder(Stores(), COREL / "test").word_counts()),
    )
    reviewed = set()
    for number in range(arguments.rounds + 1):
        scores = [held_out_map(training.model, words) for words in (first_words, all_words)]
        print(f"{order}, {len(reviewed)} reviewed: mAP {scores[0]:.3f} on the first", end=" ")
        print(f"{len(first_words)} words, {scores[1]:.3f} on all", flush=True)
        if number == arguments.rounds:
            return
        list(annotate_folder(Stores(), pool, training.model))
        library = open_library(Stores(), pool)
        queue = library.search("", show="least-sure").files
        if order == "random":
            queue = random.Random(number).sample(library.files, len(library.files))
        for file in [file for file in queue if file not in reviewed][: arguments.photos]:
            shown = [word.word for word in library.photo(file).words]
            wrong = [word for word in shown if word not in answers[file]]
            library.decide([file], accept=answers[file], reject=wrong)
            reviewed.add(file)
        retraining = train_again(Stores(), path, pool)
        training, path = retraining.training, retraining.path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--photos", type=int, default=150, help="reviewed in each round")
    arguments = parser.parse_args()
    photos = [
        p for p in scan_folder(Stores(), COREL / "train", check_pixels=False).photos if p.words
    ]
    random.Random(0).shuffle(photos)
    cache = Path(os.environ["PATCHWORD_HOME"]) / "cache"
    cache.mkdir(parents=True, exist_ok=True)
    for order in ("least sure first", "random"):
        with tempfile.TemporaryDirectory() as root:
            # Each replay has its own decisions, and shares the features.
            (Path(root) / "cache").symlink_to(cache)
            os.environ["PATCHWORD_HOME"] = root
            replay(order, Path(root), photos, arguments)


if __name__ == "__main__":
    main()
