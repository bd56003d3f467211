"""What int8 costs DINOv2 in accuracy, and what it gains in speed.

    python tests/benchmarks/precision.py [--photos 335]

Accuracy is the cross-validated mAP of a ridge regression on MSRC's training captions, from each
photo's class token and mean patch token. Times are one core's.
"""

import argparse
import os
import random
import tempfile
import time

import numpy as np
from data_sets import DATA, captions_in
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import MultiLabelBinarizer, normalize

from patchword_core.extraction.backbones.dinov2 import Dinov2
from patchword_core.images.loading import load_image
from patchword_core.learning.scoring.metrics import average_precisions
from patchword_core.places import Places


def describe(model, photos):
    model.tokens(photos[0])
    start = time.process_time()
    tokens = [model.tokens(photo) for photo in photos]
    seconds = (time.process_time() - start) / len(photos)
    whole, pooled = zip(*((token, grid.mean(axis=(0, 1))) for token, grid in tokens), strict=True)
    return np.hstack([normalize(whole), normalize(pooled)]) / np.sqrt(2), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int)
    most = parser.parse_args().photos
    folder = DATA / "msrc" / "train"
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PATCHWORD_HOME"] = scratch
        captions = captions_in(folder)
        files = random.Random(0).sample(sorted(captions), len(captions))[:most]
        truth = MultiLabelBinarizer().fit_transform([captions[file] for file in files])
        photos = [load_image(folder / file, 256).pixels for file in files]
        runs = {
            name: describe(Dinov2.load(Places.of_user(), int8=name == "int8"), photos)
            for name in ("float", "int8")
        }
    for name, (vectors, seconds) in runs.items():
        scores = cross_val_predict(RidgeCV(), vectors, truth, cv=5)
        cosine = (vectors * runs["float"][0]).sum(axis=1).mean()
        print(
            f"{name:6}mAP {average_precisions(truth, scores).mean():.3f}, cosine with float "
            f"{cosine:.4f}, {seconds * 1000:.0f} ms a photo, {runs['float'][1] / seconds:.2f}×"
        )


if __name__ == "__main__":
    main()
