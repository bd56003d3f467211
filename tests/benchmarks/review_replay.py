"""A replayed review on Corel-5k: start from 300 captions, review, train again, score on test.

    python tests/benchmarks/review_replay.py [--rounds 3] [--photos 150] [--live-only]

The true words answer: right suggestions are accepted, wrong ones rejected, and missing ones added.
Everything goes through the library and "Train again", on links to a pool of 1,500 training photos.
A last replay keeps the first model. It scores the test photos as the open folder shows them, with
no training run, beside what Train again makes of the same decisions.
"""

import argparse
import csv
import random

import numpy as np
from data_sets import DATA, captions_in, home_of_its_own, linked

from patchword_core.extraction.extracting import extract
from patchword_core.folder.captions.scan import scan_folder
from patchword_core.learning.scoring.metrics import average_precisions
from patchword_core.library import open_library
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.evaluate import evaluate_model
from patchword_core.workflows.train import save_training, train_model
from patchword_core.workflows.train_again import train_again

COREL = DATA / "corel5k"
CAPTIONED, POOL = 300, 1500


def lay_out(folder, photos, captioned):
    linked(COREL / "train", [photo.file for photo in photos], folder)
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


def begin(root, photos):
    """The pool, and the first model's training and path."""
    start = lay_out(root / "start", photos[:CAPTIONED], captioned=True)
    pool = lay_out(root / "pool", photos[CAPTIONED : CAPTIONED + POOL], captioned=False)
    training, path = (
        train_model(Stores(), [start], TrainOptions(rounds=1, background="no")),
        root / "model.patchword",
    )
    save_training(Stores(), training, path)
    return pool, training, path


def answer(library, file, words):
    shown = [word.word for word in library.photo(file).words]
    library.decide([file], accept=words, reject=[word for word in shown if word not in words])


def replay(order, root, photos, arguments):
    answers = {photo.file: photo.words for photo in photos}
    pool, training, path = begin(root, photos)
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
            answer(library, file, answers[file])
            reviewed.add(file)
        retraining = train_again(Stores(), path, pool)
        training, path = retraining.training, retraining.path


def replay_live(root, photos, arguments):
    pool, training, path = begin(root, photos)
    tests = captions_in(COREL / "test")
    linked(COREL / "test", tests, pool / "test")
    list(annotate_folder(Stores(), pool, training.model))
    library = open_library(Stores(), pool)
    words = sorted({word for own in tests.values() for word in own})
    truth = np.array([[word in own for word in words] for own in tests.values()], np.int8)
    first = np.isin(words, training.model.words)

    def maps(scores):
        """On the first model's words, and on all. A word with no scores counts as 0."""
        matrix = np.array([[own.get(word, 0.0) for word in words] for own in scores])
        precisions = average_precisions(truth, matrix, np.ones(len(truth))) * matrix.any(axis=0)
        return np.array([precisions[first].mean(), precisions.mean()])

    def shown():
        return maps(view.scores for view in library.views([f"test/{file}" for file in tests]))

    before = shown()
    print(f"live, 0 reviewed: mAP {before[0]:.3f} on the first words, {before[1]:.3f} on all")
    for count, photo in enumerate(photos[CAPTIONED:][: arguments.rounds * arguments.photos], 1):
        answer(library, photo.file, photo.words)
        if count % arguments.photos == 0:
            model = train_again(Stores(), path, pool).training.model
            features = extract(Stores(), COREL / "test", list(tests), model.extractor)
            predictions = model.predict([one.features for one in features])
            again = maps(dict(zip(model.words, one.scores, strict=True)) for one in predictions)
            for title, old, live, new in zip(("first", "all"), before, shown(), again, strict=True):
                print(f"live, {count} reviewed, {title} words: mAP {live:.3f}, and", end=" ")
                print(
                    f"{new:.3f} trained again: {(live - old) / (new - old):.0%} of its gain",
                    flush=True,
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--photos", type=int, default=150, help="reviewed in each round")
    parser.add_argument("--live-only", action="store_true", help="only the last replay")
    arguments = parser.parse_args()
    photos = [
        p for p in scan_folder(Stores(), COREL / "train", check_pixels=False).photos if p.words
    ]
    random.Random(0).shuffle(photos)
    for order in () if arguments.live_only else ("least sure first", "random"):
        with home_of_its_own() as root:
            replay(order, root, photos, arguments)
    with home_of_its_own() as root:
        replay_live(root, photos, arguments)


if __name__ == "__main__":
    main()
