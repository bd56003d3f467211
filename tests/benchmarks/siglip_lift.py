"""What `--features best` adds to `--features deep` on Corel-5k, above all for rare words.

    python tests/benchmarks/siglip_lift.py [--photos 4500]

Both models learn from the same training photos. SigLIP's vectors come from the cache that
`suggest` fills, and are joined to the cached deep features.
"""

import argparse
import random
from dataclasses import replace

import numpy as np
from data_sets import DATA, described, describer_for, truth_of, vocabulary

from patchword_core.catalog.stores import Stores
from patchword_core.files.folders import find_photos
from patchword_core.learning.scoring.metrics import word_scores
from patchword_core.model.options import TrainOptions
from patchword_core.model.recipes import with_views
from patchword_core.model.siglip_vectors import PhotoVectors
from patchword_core.photos.extraction import extract
from patchword_core.places import Places
from patchword_core.pretrained.siglip import Siglip
from patchword_core.progress import Progress
from patchword_core.training.fitting import fit_model
from patchword_core.vocabulary.renames import WordChoices

RARE = 10


def with_siglip(part, photos):
    files = [photo.example.file for photo in photos]
    results = extract(Stores(), DATA / part, files, PhotoVectors(Siglip.load(Places.of_user())))
    return [
        replace(photo, **with_views({"vector": photo.vector}, result.features["views"]))
        for photo, result in zip(photos, results, strict=True)
    ]


def report(features, train, test):
    words, options = vocabulary(train), TrainOptions(features, rounds=1)
    model, *_ = fit_model(
        Stores(), train, words, describer_for(features), options, WordChoices(), Progress()
    )
    blank = {"size": (1, 1), "segment_map": None}
    arrays = [{**blank, "vector": p.vector, "blobs": p.blobs, "views": p.views} for p in test]
    scores = np.array([prediction.scores for prediction in model.predict(arrays)])
    truth, chosen = truth_of(test, words), model.lexicon.choose(scores)
    rare = model.lexicon.counts <= RARE
    for name, among in (("all", rare | True), (f"at most {RARE} examples", rare)):
        found = word_scores(truth[:, among], chosen[:, among], scores[:, among])
        print(
            f"{features}, {among.sum()} words ({name}): F1 {found.f1:.3f}, "
            f"mAP {found.mean_average_precision:.3f}, micro-F1 {found.micro_f1:.3f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=4500)
    files = find_photos(DATA / "corel5k" / "train")
    random.Random(0).shuffle(files)
    wanted = set(files[: parser.parse_args().photos])
    train = [photo for photo in described("corel5k/train", "deep") if photo.example.file in wanted]
    test = described("corel5k/test", "deep")
    report("deep", train, test)
    report("best", with_siglip("corel5k/train", train), with_siglip("corel5k/test", test))


if __name__ == "__main__":
    main()
