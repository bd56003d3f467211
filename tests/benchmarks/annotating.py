"""Annotating 12-megapixel JPEGs, beside a `transformers` and scikit-learn script.

    python tests/benchmarks/annotating.py [--photos 100] [--model MODEL] [--peer PYTHON]

Patchword gives words and named segments, and stores them; the script gives only words. The photos
are MSRC's, enlarged, with grain added. Without --model, one is first trained on MSRC. Patchword's
time includes starting its workers.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import joblib
import numpy as np
from data_sets import DATA
from PIL import Image
from transformers_peer import add_peer_option, ask_peer

from patchword_core.catalog.stores import Stores
from patchword_core.model.model import load_model
from patchword_core.model.options import TrainOptions
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.train import train_model

MSRC = DATA / "msrc"


def enlarge(paths, folder):
    folder.mkdir()
    grain = np.random.default_rng(0).integers(0, 9, (3000, 4000, 1), np.uint8)
    for path in paths:
        with Image.open(path) as small:
            smooth = np.asarray(small.resize((4000, 3000), Image.Resampling.BILINEAR))
        Image.fromarray(np.minimum(smooth, 246) + grain).save(folder / path.name, quality=92)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=100)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--cores", type=int, default=joblib.cpu_count())
    add_peer_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PATCHWORD_HOME"] = scratch
        folder = Path(scratch) / "photos"
        enlarge(sorted((MSRC / "test").glob("*.jpg"))[: options.photos], folder)
        if options.model:
            model = load_model(options.model)
        else:
            model = train_model(Stores(), [MSRC / "train"], TrainOptions()).model
        model.describer.prepare(Places.of_user(), Progress())

        start = time.perf_counter()
        done = sum(
            not photo.problem
            for photo in annotate_folder(Stores(), folder, model, workers=options.cores)
        )
        ours = done / (time.perf_counter() - start)
        words = len(model.lexicon.words)
        plain, draft = ask_peer(
            options.peer, "annotate", folder=folder, cores=options.cores, words=words
        )
    print(f"{done} photos, {words} words, {options.cores} cores")
    print(f"  {'Patchword':48}{ours:6.2f} photos a second")
    for name, rate in {"The script": plain, "The script, with JPEG draft decoding": draft}.items():
        print(f"  {name:48}{rate:6.2f} photos a second; Patchword is {ours / rate:.2f}× that")


if __name__ == "__main__":
    main()
