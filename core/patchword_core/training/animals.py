"""Teaching a model to look at the animal, where cameras are fixed and that proves better."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import compress

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.extraction.clues import read_miniatures
from patchword_core.extraction.extractor import FeatureExtractor, PaintingExtractor
from patchword_core.learning.animals.finder import Finder
from patchword_core.learning.animals.movement import has_fixed_cameras, views_of
from patchword_core.learning.animals.teaching import (
    Frame,
    fit_finder,
    sample_of_views,
    with_movement,
)
from patchword_core.learning.partitions import renumbered
from patchword_core.training.examples import Example
from patchword_core.training.fitting import Described, Fitted, Survey
from patchword_core.training.objects import Outlined
from patchword_core.training.patch_reading import PatchReader
from patchword_core.training.sources import SourceReader

_FOLDS = 4
_FEWEST_FRAMES = 10
# Frames with more boxes than this show a colony or a crowd, which is a detector's work.
_MOST_BOXES = 4


def comparison(whole: Fitted, of_animals: Fitted) -> str:
    """A sentence on which of the two models is kept."""
    if of_animals.merit >= whole.merit:
        return "The cameras are fixed, so this model finds the animal in a frame and names that."
    return "The cameras are fixed, but whole frames were named better than what moves in them."


def read_survey(
    whole: Fitted, objects: Outlined | None, reader: PatchReader, reading: SourceReader
) -> Survey | None:
    """The photos of a model of `whole` frames, with the animals that may be in each.

    None unless they are from fixed cameras, which is told without decoding any. The extractor of
    the `reader` is the one that finds animals.
    """
    photos, grouped, progress = whole.photos, whole.grouped, reader.progress
    views = views_of(grouped.bursts, grouped.groups)
    if objects and np.median([len(truth.words) for truth in objects.truths]) > _MOST_BOXES:
        return None
    miniatures = read_miniatures(reader.stores.catalog, [photo.number for photo in photos])
    if not has_fixed_cameras(miniatures, views):
        return None
    rng = np.random.default_rng(whole.model.learned.options.seed)
    rows, frames = _frames(whole, views, objects, reader, rng)
    folds = _folds(whole.holdout.groups, whole.shown)
    without = [
        [frame for frame, its in zip(frames, folds[rows], strict=True) if its != fold]
        for fold in range(folds.max() + 1)
    ]
    if min(sum(frame.shows_where for frame in some) for some in without) < _FEWEST_FRAMES:
        return None

    progress.stage("Learning what an animal looks like")
    finder, *held_out = (fit_finder(some, rng, progress) for some in (frames, *without))
    found: dict[tuple[str, str], Described] = {}
    for fold, its_finder in enumerate(held_out):
        examples = sorted((one.example for one in compress(photos, folds == fold)), key=_path)
        extractor = _finding(reader.extractor, its_finder)
        described = reading.describe(examples, extractor, reader.workers, ())
        found |= {_path(one.example): one for one in described}
    if len(found) < len(photos):
        # A file has changed or gone since it was first read.
        return None
    again = (found[_path(photo.example)] for photo in photos)
    pairs = zip(again, photos, strict=True)
    closer = [replace(new, fingerprint=old.fingerprint) for new, old in pairs]
    by_visit = replace(grouped, frames=replace(grouped.frames, runs=grouped.visits))
    return Survey(closer, by_visit, finder)


def _frames(
    whole: Fitted,
    views: Ints,
    objects: Outlined | None,
    reader: PatchReader,
    rng: np.random.Generator,
) -> tuple[Ints, list[Frame]]:
    """A sample of the photos that are known to be empty or not: their rows, and their frames."""
    examples = [photo.example for photo in whole.photos]
    boxes = dict(_boxes(objects, whole.model.words)) if objects else {}
    known = np.flatnonzero(whole.shown | [one.is_empty for one in examples])
    boxed = np.array([_path(examples[row]) in boxes for row in known])
    sample = known[sample_of_views(renumbered(views[known]), boxed, rng)]
    sample = np.array(sorted(sample, key=lambda row: _path(examples[row])))
    grids = reader.grids([examples[row] for row in sample], "Looking at what moves")
    rows, none = sample[[grid.row for grid in grids]], np.zeros((0, 4))
    frames = [
        Frame(grid.tokens, examples[row].is_empty, boxes.get(_path(examples[row]), none))
        for row, grid in zip(rows, grids, strict=True)
    ]
    return rows, with_movement(frames, views[rows])


def _boxes(objects: Outlined, words: Sequence[str]) -> Iterator[tuple[tuple[str, str], Floats]]:
    """The boxes of the model's words, for each photo that has any."""
    is_learned = np.isin(objects.words, words)
    for photo, truth in zip(objects.photos, objects.truths, strict=True):
        if len(boxes := truth.boxes[is_learned[truth.words]]):
            yield _path(photo), boxes


def _folds(groups: Ints, shown: Bools) -> Ints:
    """Each row's fold. Groups are dealt out in order of their frames with an animal."""
    ranks = np.argsort(np.argsort(-np.bincount(groups, shown), kind="stable"))
    return np.asarray(ranks[groups] % _FOLDS)


def _finding(extractor: FeatureExtractor, finder: Finder) -> PaintingExtractor:
    name = sha256(np.append(finder.weights, finder.offset).tobytes()).hexdigest()[:32]
    return PaintingExtractor(**vars(extractor), finder=finder, model_id=name)


def _path(example: Example) -> tuple[str, str]:
    return str(example.folder), example.file
