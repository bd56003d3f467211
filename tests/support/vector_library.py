"""Libraries whose photos have given vectors, written straight into the catalog."""

import numpy as np
from PIL import Image

from patchword_core.library import Library, open_library
from patchword_core.predictions import Lexicon, Prediction
from patchword_core.store.catalog import images, results
from patchword_core.store.stores import Stores


def lexicon_of(words, threshold=0.3, trained_on=10):
    count = len(words)
    thresholds, no_edges = np.full(count, threshold), np.zeros((0, 2), int)
    return Lexicon(
        "given",
        "trained",
        tuple(words),
        np.full(count, trained_on),
        thresholds,
        no_edges,
        np.zeros(0),
    )


def store_scores(db, photo, number, lexicon, scores):
    """A prediction with no segments. `number` is the lexicon's in the catalog."""
    nothing, scores = np.zeros(0, int), np.asarray(scores, np.float32)
    no_segments = np.zeros((0, 0), int), np.zeros((0, len(scores))), nothing
    prediction = Prediction(8, 8, scores, np.log(scores / (1 - scores)), nothing, *no_segments)
    packed = results.PackedPrediction.of(prediction)
    results.store(db, photo, number, packed, results.shortlist(scores, lexicon))


def library_of(folder, vectors, scores=None, times=None):
    """`vectors` and `times` go by file. `scores` has each word's score for every file, in order."""
    stores = Stores()
    for seed, file in enumerate(vectors):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(seed).integers(0, 256, (8, 8, 3), "u1")
        Image.fromarray(noise).save(folder / file)
    identify = Library(stores, folder)._files.recogniser.identify
    numbers = {file: identify(file) for file in vectors}
    unit = {numbers[file]: vector / np.linalg.norm(vector) for file, vector in vectors.items()}
    stores.vectors("given").add(unit)
    with stores.catalog.writing() as db:
        images.set_capture_times(db, {numbers[file]: at for file, at in (times or {}).items()})
        if scores:
            lexicon = lexicon_of(scores)
            number = results.add_lexicon(db, lexicon)
            for photo, own in zip(numbers.values(), np.array([*scores.values()]).T, strict=True):
                store_scores(db, photo, number, lexicon, own)
    return open_library(stores, folder)
