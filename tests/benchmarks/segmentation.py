"""Patchword's normalized cut beside scikit-image's, on MSRC's test photos.

    python tests/benchmarks/segmentation.py [--every 4]

Times include the superpixels. The ceiling gives each segment its commonest true word.
"""

import argparse
import time

import numpy as np
from data_sets import DATA
from PIL import Image
from threadpoolctl import threadpool_limits

from patchword_core.extraction.features.classic import gabor_texture
from patchword_core.extraction.recipes import RECIPES
from patchword_core.extraction.segmentation.pipeline import (
    cut_segments,
    skimage_segments,
    textured_segments,
)
from patchword_core.folder.listing import find_photos
from patchword_core.images.loading import load_image
from patchword_core.learning.scoring.metrics import pixel_scores
from patchword_core.outlines.geometry.upsampling import upsample_labels

CLASSES = 22


def best_confusion(segments, mask):
    cells = np.zeros((segments.max() + 1, CLASSES), int)
    np.add.at(cells, (segments[mask > 0], mask[mask > 0]), 1)
    return cells.T @ np.eye(CLASSES, dtype=int)[cells.argmax(axis=1)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=4, help="use every nth photo")
    files = find_photos(DATA / "msrc" / "test")[:: parser.parse_args().every]
    methods = {
        "Patchword": cut_segments,
        "Classic": lambda pixels, count: textured_segments(pixels, count, gabor_texture(pixels)),
        "scikit-image": skimage_segments,
    }
    results = {name: [] for name in methods}
    for file in files:
        image = load_image(DATA / "msrc" / "test" / file, RECIPES[2].max_side)
        mask = np.asarray(Image.open(DATA / "msrc" / "test-masks" / f"{file}.png"))
        for name, method in methods.items():
            start = time.process_time()
            segments = method(image.pixels, 10)
            seconds = time.process_time() - start
            full_size = upsample_labels(segments, image.width, image.height)
            results[name].append((seconds, segments.max() + 1, best_confusion(full_size, mask)))
    times = {}
    for name, rows in results.items():
        seconds, counts, confusions = zip(*rows, strict=True)
        times[name] = np.mean(seconds)
        pixels, classes = pixel_scores(sum(confusions))
        print(
            f"{name}: {1000 * times[name]:.0f} ms a photo, {np.mean(counts):.1f} segments "
            f"({min(counts)} to {max(counts)}), ceiling {pixels:.3f} pixel and {classes:.3f} class"
        )
    print(f"{times['scikit-image'] / times['Patchword']:.1f} times faster on {len(files)} photos")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
