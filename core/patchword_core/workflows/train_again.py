"""Training a model's successor on its own folders and on a reviewed one."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from patchword_core.arrays import Bools, Ints
from patchword_core.errors import PatchwordError
from patchword_core.folder.collections import open_folder, word_choices
from patchword_core.folder.listing import find_photos
from patchword_core.learning.scoring.quality import measure, with_naming_rates
from patchword_core.library.naming import NamedLexicon
from patchword_core.model.model import Model, load_model
from patchword_core.options import FEWEST_PHOTOS
from patchword_core.progress import Progress
from patchword_core.records import Quality
from patchword_core.store.catalog.training_folders import (
    is_missing,
    model_key,
    move_training_folder,
    training_folders,
)
from patchword_core.store.stores import Stores
from patchword_core.training.sources import TrainingFolder
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.train import Training, save_training, train_from

# With this many scenes for each photo, holding out single photos flattered a model very little.
_MOSTLY_SINGLE = 0.8


@dataclass(frozen=True)
class Retraining:
    """A model's successor. `before` and `after` score the same photos, each scene held out.

    `after` is the new model's own quality, unless the earlier one was not scored on all of its
    photos. `before` lists only the words that the earlier model knew. They are not
    `comparable` if they share too few photos, or if either did not hold out whole scenes.
    `lost` are the earlier model's words that the user still wants, and that this one lacks.
    """

    training: Training
    path: Path
    lost: tuple[str, ...]
    before: Quality
    after: Quality
    comparable: bool


def relocate(stores: Stores, missing: Path, found: Path) -> None:
    """Note where a training folder is now. Its caption options and word choices follow it."""
    if not find_photos(found):
        raise PatchwordError(f"There are no photos in {found}. Choose the folder “{missing.name}”.")
    open_folder(stores.catalog, found)
    with stores.catalog.writing(durable=True) as db:
        move_training_folder(db, missing, found.resolve())


def train_again(
    stores: Stores,
    model_path: Path,
    reviewed_folder: Path,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
    without: Collection[Path] = (),
) -> Retraining:
    """Train a successor, and save it beside the earlier model, which stays as it is.

    `without` are training folders to do without, such as ones that are missing.
    """
    earlier = load_model(model_path)
    with stores.catalog.reading() as db:
        folders = training_folders(db, model_key(earlier.lexicon.id))
    if not folders:
        raise PatchwordError(
            "This model was not trained here, so its training folders are not known. Train from "
            "a folder instead, and add both those folders and the reviewed one."
        )
    for folder in filter(is_missing, folders):
        if folder not in without:
            raise PatchwordError(f"The training folder {folder} cannot be found. Say where it is.")
    folders = {folder: guesses for folder, guesses in folders.items() if folder not in without}
    if not any(map(reviewed_folder.resolve().is_relative_to, folders)):
        folders[reviewed_folder.resolve()] = {}
    sources = [
        replace(TrainingFolder.remembered(stores, folder), guesses=guesses)
        for folder, guesses in folders.items()
    ]
    learned = earlier.learned
    since = word_choices(stores, reviewed_folder, *folders).by_word().values()
    choices = learned.choices.changed(since)
    training = train_from(
        stores, sources, learned.options, choices, workers, progress or Progress()
    )

    save_training(stores, training, path := successor_path(model_path))
    names = NamedLexicon(earlier.lexicon, choices).named.words
    kept, renames = set(map(word_key, training.model.words)), Renames.of(choices)
    kept |= {word_key(one.word) for one in training.kinds if one.kind != "subject"}
    kept |= {word_key(renames.name(word)) for word in (*choices.left_out, *choices.removed)}
    lost = tuple(name for name in names if word_key(name) not in kept and renames.suggests(name))
    return Retraining(training, path, lost, *_on_shared_photos(earlier, names, training))


def successor_path(path: Path) -> Path:
    """A free name beside a model: "birds (2)", and then "birds (3)"."""
    stem = re.sub(r"( \((\d+|outlines)\))+$", "", path.stem)
    candidates = (path.with_name(f"{stem} ({number}){path.suffix}") for number in count(2))
    return next(candidate for candidate in candidates if not candidate.exists())


def _on_shared_photos(
    earlier: Model, names: Sequence[str], training: Training
) -> tuple[Quality, Quality, bool]:
    quality, names = training.model.quality, names[: len(earlier.learned.lexicon.words)]
    shared = np.isin(training.scored, np.intersect1d(_scored(earlier), _scored(training.model)))
    if (training.ground_truth.truth[shared] == 1).any(axis=1).sum() < FEWEST_PHOTOS:
        return earlier.quality, quality, False
    before = _quality(earlier, names, training, shared)
    # A survey's own overall figures may be with whole sites held out, which `before` is not.
    after = (
        quality
        if shared.all() and not training.model.learned.animals
        else _quality(training.model, training.model.learned.lexicon.words, training, shared)
    )
    keys = set(map(word_key, names))
    known = tuple(word for word in before.words if word_key(word.word) in keys)
    in_bursts = (quality.scenes or 0) < _MOSTLY_SINGLE * quality.photos
    flattered = not earlier.quality.measured or (earlier.quality.scenes is None and in_bursts)
    return replace(before, words=known), after, quality.measured and not flattered


def _scored(model: Model) -> Ints:
    seen = model.learned.seen
    return seen.fingerprints[: len(seen.scores)]


def _quality(model: Model, names: Sequence[str], training: Training, shared: Bools) -> Quality:
    """A model's quality against today's truth and words. `names` are its CRF's words today.

    It scores 0 for a word that it lacks, and gives a merged word where it gives any of its parts.
    """
    today, seen = training.model.learned, model.learned.seen
    ground_truth = training.ground_truth.take(shared)
    held_out = seen.scores[np.searchsorted(seen.fingerprints, training.scored[shared])]
    scores = np.zeros(ground_truth.truth.shape, np.float32)
    thresholds = np.full(len(today.lexicon.words), 0.5)
    keys = np.array([word_key(name) for name in names])
    for column, word in enumerate(today.lexicon.words):
        if len(parts := np.flatnonzero(keys == word_key(word))):
            own = model.lexicon.thresholds[parts]
            # Each part's odds are shifted so that the first one's threshold serves for all.
            odds = logit(held_out[:, parts].astype(float)) - logit(own) + logit(own[0])
            scores[:, column], thresholds[column] = expit(odds.max(axis=1)), own[0]
    lexicon = replace(today.lexicon, thresholds=thresholds)
    quality = measure(lexicon, ground_truth, scores, np.ones(len(scores)), today.words_a_photo)
    rates = {word.word: word.naming_rate for word in today.quality.words}
    quality = with_naming_rates(quality, rates, today.quality.lower_bounds)
    return replace(quality, model_labelled=today.quality.model_labelled, empty=None)
