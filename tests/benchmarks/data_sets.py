"""The public data sets, as the learning benchmarks need them. Features go through the cache."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from patchword_core.extraction.extracting import extract
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.folder.captions.scan import scan_folder
from patchword_core.library import open_library
from patchword_core.options import TrainOptions
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.training.examples import read_examples
from patchword_core.training.fitting import Described
from patchword_core.training.targets import Wording, choose_words, truth_matrix
from patchword_core.vocabulary.renames import WordChoices

DATA = Path(__file__).parents[3] / "shared" / "data"
PLOTS = Path(__file__).parents[2] / "docs" / "images"

# Benchmarks share one cache, and keep out of the user's own catalog.
os.environ.setdefault("PATCHWORD_HOME", str(Path(tempfile.gettempdir()) / "patchword-benchmarks"))


@contextmanager
def home_of_its_own():
    """An empty catalog that shares the cached features. Yields a folder for scratch files."""
    shared = os.environ["PATCHWORD_HOME"]
    (cache := Path(shared, "cache")).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as root:
        Path(root, "cache").symlink_to(cache)
        os.environ["PATCHWORD_HOME"] = root
        try:
            yield Path(root)
        finally:
            os.environ["PATCHWORD_HOME"] = shared


def linked(source, files, folder):
    """`folder`, filled with links to some photos and not to their captions."""
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).symlink_to(source / file)
    return folder


def captions_in(folder):
    return {
        photo.file: photo.words
        for photo in scan_folder(Stores(), folder, check_pixels=False).photos
    }


def extractor_for(features):
    return FeatureExtractor.for_training(
        Places.of_user(), TrainOptions(features=features), Progress()
    )


def described(part, features):
    """The captioned photos of a folder such as "corel5k/train"."""
    folder = DATA / part
    scan = scan_folder(Stores(), folder, check_pixels=False)
    examples = read_examples(open_library(Stores(), folder), scan, {})
    results = extract(
        Stores(), folder, [example.file for example in examples], extractor_for(features)
    )
    return [
        Described.of(example, result.digest, result.photo, result.features)
        for example, result in zip(examples, results, strict=True)
    ]


def vocabulary(photos):
    """Every word, commonest first."""
    return choose_words([photo.example for photo in photos], Wording(WordChoices()), 1)[0]


def truth_of(photos, words):
    return truth_matrix([photo.example for photo in photos], Wording(WordChoices(), words), words)


def vectors_of(photos):
    return np.array([photo.vector for photo in photos], np.float32)


def save_plot(figure, name):
    figure.tight_layout()
    figure.savefig(PLOTS / name, dpi=100)
    print(f"Wrote docs/images/{name}")
