"""Train on a data set's training folder with the default settings, and score its test folder.

    python tests/benchmarks/accuracy.py {corel5k,msrc,flickr8k} [--features {classic,best}]

Corel-5k keeps all 260 words (--min-count 1). MSRC also scores the segments against its masks.
"""

import argparse

import numpy as np
from data_sets import DATA
from PIL import Image

from patchword_core.extraction.extracting import extract
from patchword_core.folder.listing import find_photos
from patchword_core.options import TrainOptions
from patchword_core.outlines.geometry.upsampling import upsample_labels
from patchword_core.store.stores import Stores
from patchword_core.workflows.evaluate import evaluate_model
from patchword_core.workflows.train import train_model


def predictions(model, folder, most=None):
    files = find_photos(folder)
    for item in extract(
        Stores(), folder, files[:: len(files) // (most or len(files))], model.extractor
    ):
        yield item.file, model.predict([item.features])[0]


def segment_areas(model, folder, most=None):
    """Shares of the area: unlabelled, and named with a word that its photo was not given."""
    rows = []
    for _, prediction in predictions(model, folder, most):
        areas = np.bincount(prediction.segment_map.ravel()) / prediction.segment_map.size
        named = prediction.segment_words >= 0
        chosen = model.lexicon.choose(prediction.scores)[prediction.segment_words]
        rows.append((areas[~named].sum(), areas[named & ~chosen].sum()))
    return np.mean(rows, axis=0)


def segment_reliability(model, folder, masks):
    """For each band of a segment's best score: pixels, their summed score, and those right."""
    values = {word: line for line, word in enumerate((masks / "labels.txt").read_text().split(), 1)}
    bands = np.zeros((5, 3))
    for file, prediction in predictions(model, folder):
        mask = np.asarray(Image.open(masks / f"{file}.png"))
        segments = upsample_labels(prediction.segment_map, prediction.width, prediction.height)
        for index, distribution in enumerate(prediction.distributions):
            true, score = mask[(segments == index) & (mask > 0)], distribution.max()
            right = (true == values[model.words[distribution.argmax()]]).sum()
            bands[min(int(score * 5), 4)] += len(true), score * len(true), right
    return bands


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=["corel5k", "msrc", "flickr8k"])
    parser.add_argument("--features", default="deep")
    arguments = parser.parse_args()
    root = DATA / arguments.data
    min_count = 1 if arguments.data == "corel5k" else None
    options = TrainOptions(features=arguments.features, min_count=min_count)
    model = train_model(Stores(), [root / "train"], options).model
    masks = root / "test-masks" if arguments.data == "msrc" else None
    evaluation = evaluate_model(Stores(), root / "test", model, masks=masks)

    print(f"{len(model.words)} words; commonest: {', '.join(model.words[:10])}")
    for name, scores in (
        ("held out in training", model.quality.model),
        ("test", evaluation.quality.model),
        ("word frequency", evaluation.quality.baseline),
    ):
        print(f"{name}:", *(f"{key} {value:.3f}" for key, value in vars(scores).items()))
    print(f"top-n {evaluation.top_n:.3f}, calibration error {evaluation.calibration_error:.3f}")
    unlabelled, contradicting = segment_areas(model, root / "test")
    print(f"area unlabelled {unlabelled:.3f}, named with an unchosen word {contradicting:.3f}")
    if masks:
        print(evaluation.pixels)
        bands = segment_reliability(model, root / "test", masks)
        for pixels, shown, right in bands[bands[:, 0] > 0]:
            share = pixels / bands[:, 0].sum()
            print(f"shown {shown / pixels:.2f}, right {right / pixels:.2f}, on {share:.0%}")
        foreign, _ = segment_areas(model, DATA / "corel5k" / "test", most=100)
        print(f"area unlabelled on Corel photos {foreign:.3f}")


if __name__ == "__main__":
    main()
