"""Training's time and memory after one word was accepted in bulk, at two sizes.

    python tests/benchmarks/bulk_review.py [--photos 100000]

The folder also has 500 captioned photos, with 50 words. `train` runs as it does for a user, from
the files and the catalog to the saved model. Only the backbone is left out: features are made up,
in the deep ones' shapes. `TreeCRF.fit` then gets as many rows. Each runs in a process of its own,
on one thread.
"""

import argparse
import io
import os
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from measuring import in_own_process, peak_megabytes
from PIL import Image
from threadpoolctl import threadpool_limits
from training_scale import DESCRIBER

from patchword_core import TreeCRF
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.library import Library
from patchword_core.options import TrainOptions
from patchword_core.store.stores import Stores
from patchword_core.training import sources
from patchword_core.training.patch_reading import PatchReader
from patchword_core.workflows.train import save_training, train_model

CAPTIONED, WORDS = 500, 50
LOOKS = np.random.default_rng(0).standard_normal((WORDS, 384), np.float32)


def shown(number):
    """A photo's words. Those after the captioned ones all show word 0."""
    words = np.random.default_rng(number).choice(WORDS, 4, replace=False)
    return words if number < CAPTIONED else np.r_[0, words[1:]]


def features(number):
    rng = np.random.default_rng([number, 1])
    blobs = (LOOKS[shown(number).repeat(4)] + 2 * rng.standard_normal((16, 384), np.float32)) / 44
    vector = np.r_[blobs[::2].mean(axis=0), blobs[1::2].mean(axis=0), rng.random(125)]
    return {
        "vector": vector.astype(np.float16),
        "blobs": blobs.astype(np.float16),
        "segment_map": np.arange(16).reshape(4, 4),
    }


def make_folder(folder, count):
    rng = np.random.default_rng(0)
    # Numbers this far apart are no burst.
    files = [f"{100 * number}.jpg" for number in range(CAPTIONED + count)]
    folder.mkdir()
    for file in files:
        jpeg = io.BytesIO()
        Image.fromarray(rng.integers(0, 256, (24, 32, 3), "u1")).save(jpeg, "JPEG")
        (folder / file).write_bytes(jpeg.getvalue())
    rows = [f"{files[n]},{';'.join(f'word{w}' for w in shown(n))}\n" for n in range(CAPTIONED)]
    (folder / "captions.csv").write_text("file_name,keywords\n" + "".join(rows))
    library = Library(Stores(), folder)
    library.decide(files[CAPTIONED:], accept=["word0"])
    for file in files[:CAPTIONED]:
        library.identify(file)


def train(folder):
    threadpool_limits(1)
    start, stores = time.process_time(), Stores()

    def extract(stores, folder, files, *_, **__):
        library = Library(stores, folder)
        photos = dict(zip(library.files, library.recognise(), strict=True))
        for file in files:
            made_up = features(int(Path(file).stem) // 100)
            yield SimpleNamespace(file=file, digest=file, photo=photos[file], features=made_up)

    with (
        patch.object(sources, "extract", extract),
        patch.object(FeatureExtractor, "for_training", return_value=DESCRIBER),
        patch.object(PatchReader, "prototypes", return_value=None),
    ):
        training = train_model(stores, [folder], TrainOptions())
    save_training(stores, training, folder.with_name("model.patchword"))
    return time.process_time() - start, peak_megabytes()


def fit(count):
    threadpool_limits(1)
    X = np.empty((CAPTIONED + count, 893), np.float32)
    Y = np.full((len(X), WORDS), -1, np.int8)
    Y[:CAPTIONED], Y[CAPTIONED:, 0] = 0, 1
    for number in range(len(X)):
        X[number] = features(number)["vector"]
    for number in range(CAPTIONED):
        Y[number, shown(number)] = 1
    start = time.process_time()
    TreeCRF().fit(X, Y)
    return time.process_time() - start, peak_megabytes()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=100_000)
    photos = parser.parse_args().photos
    for count in (photos // 10, photos):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["PATCHWORD_HOME"] = str(Path(scratch, "home"))
            in_own_process(make_folder, folder := Path(scratch, "photos"), count)
            for work, argument in ((train, folder), (fit, count)):
                seconds, peak = in_own_process(work, argument)
                name = f"{work.__name__}, {count:,} acceptances"
                print(f"{name}: {seconds:.0f} s of CPU, {peak / 1000:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
