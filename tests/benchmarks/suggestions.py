"""How good and how fast suggestions are, and how closely the graphs follow `transformers`.

    python tests/benchmarks/suggestions.py [corel] [msrc] [speed] [agreement] [--peer PYTHON]

Suggestions are made on copies of the photos that have no captions. --photos takes a sample for a
quick look. --home names a PATCHWORD_HOME whose cache corel and msrc may reuse.
"""

import argparse
import os
import random
import shutil
import tempfile
import time
from pathlib import Path

import joblib
import numpy as np
from data_sets import DATA, captions_in
from PIL import Image
from transformers_peer import add_peer_option, ask_peer

from patchword_core.extraction.backbones.siglip import Siglip, TextTower
from patchword_core.learning.scoring import metrics
from patchword_core.options import TrainOptions
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from patchword_core.workflows.evaluate import evaluate_model
from patchword_core.workflows.suggest import prepare_suggester
from patchword_core.workflows.train import train_model


def uncaptioned_copy(source, scratch, most):
    paths = sorted(source.glob("*.jpg"))
    random.Random(0).shuffle(paths)
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for path in paths[:most]:
        shutil.copyfile(path, folder / path.name)
    return folder


def suggest_on(data_set, part, scratch, options):
    """The copy and its scores, given only the data set's words."""
    words = sorted(set().union(*captions_in(DATA / data_set / "train").values()))
    folder = uncaptioned_copy(DATA / data_set / part, scratch, options.photos)
    suggester = prepare_suggester(Stores(), folder, words, workers=options.cores)
    results = list(annotate_folder(Stores(), folder, suggester, workers=options.cores))
    captions = captions_in(DATA / data_set / part)
    truth = np.array([[word in captions[photo.file] for word in words] for photo in results])
    scores = np.array([photo.prediction().scores for photo in results])
    chosen = suggester.lexicon.choose(scores)
    found = metrics.word_scores(truth.astype(np.int8), chosen, scores)
    print(
        f"{data_set}/{part}, {len(results)} photos, {len(words)} words: "
        f"mAP {found.mean_average_precision:.3f}, F1 {found.f1:.3f}, "
        f"micro-F1 {found.micro_f1:.3f}, {chosen.sum(axis=1).mean():.1f} words a photo, "
        f"calibration error {metrics.calibration_error(truth, scores):.3f}"
    )
    return folder


def corel(scratch, options):
    suggest_on("corel5k", "test", scratch, options)


def msrc(scratch, options):
    folder = suggest_on("msrc", "train", scratch, options)
    model = train_model(
        Stores(), [folder], TrainOptions(from_suggestions=True), workers=options.cores
    ).model
    masks = DATA / "msrc" / "test-masks"
    pixels = evaluate_model(
        Stores(), DATA / "msrc" / "test", model, masks=masks, workers=options.cores
    ).pixels
    print(
        f"msrc/test, trained from those suggestions: pixel accuracy {pixels.pixel_accuracy:.3f}, "
        f"class accuracy {pixels.class_accuracy:.3f}"
    )


def speed(scratch, options):
    """Patchword's time includes starting its workers and storing the results."""
    os.environ["PATCHWORD_HOME"] = tempfile.mkdtemp(dir=scratch)
    folder = uncaptioned_copy(DATA / "msrc" / "test", scratch, options.photos)
    start = time.perf_counter()
    suggester = prepare_suggester(Stores(), folder, workers=options.cores)
    ready = time.perf_counter()
    done = sum(
        not photo.problem
        for photo in annotate_folder(Stores(), folder, suggester, workers=options.cores)
    )
    ours = done / (time.perf_counter() - ready)
    theirs = ask_peer(options.peer, "suggest", folder=folder, cores=options.cores)
    print(
        f"{done} photos on {options.cores} cores: {ours:.2f} a second, against {theirs:.2f} in "
        f"transformers: {ours / theirs:.2f}×. The first run's set-up took {ready - start:.0f} s"
    )


def agreement(scratch, options):
    paths = sorted((DATA / "msrc" / "train").glob("*.jpg"))[::40][: options.photos]
    texts = ["a photo of sky.", "A heron at low tide, Zürich", "two children on a red sledge"]
    images, phrases = map(np.array, ask_peer(options.peer, "vectors", paths=paths, texts=texts))
    for int8 in (False, True):
        siglip = Siglip.load(Places.of_user(), int8=int8)
        tower = TextTower(Places.of_user(), siglip.weights, int8)
        tower.open(Progress())
        seen = [siglip.views(np.asarray(Image.open(path)))[0] for path in paths]
        read = [tower.vector(text) for text in texts]
        print(
            f"Least cosine with transformers, {'int8' if int8 else 'float'}: "
            f"images {(images * seen).sum(axis=1).min():.5f}, "
            f"texts {(phrases * read).sum(axis=1).min():.5f}"
        )


def main():
    parts = {part.__name__: part for part in (corel, msrc, speed, agreement)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--photos", type=int)
    parser.add_argument("--cores", type=int, default=joblib.cpu_count())
    parser.add_argument("--home")
    add_peer_option(parser)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts or parts:
            os.environ["PATCHWORD_HOME"] = options.home or scratch
            parts[name](scratch, options)


if __name__ == "__main__":
    main()
