"""Scoring a model on a folder's captions and masks.

The photos that taught the model, and their near copies, are left out. `trained_on` counts them.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np

from patchword_core.arrays import Arrays, Bools, Floats
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.extraction.clues import whole_runs
from patchword_core.extraction.extracting import Extracted, extract
from patchword_core.folder.captions.scan import scan_folder
from patchword_core.folder.collections import word_choices
from patchword_core.formats.masks import MaskFolder
from patchword_core.learning.familiarity import near_copies
from patchword_core.learning.patches.regions import RegionModel
from patchword_core.learning.scoring import metrics
from patchword_core.learning.scoring.quality import GroundTruth, measure, with_naming_rates
from patchword_core.learning.words.kernel_ridge import KernelRidge
from patchword_core.library import open_library
from patchword_core.model.clips import predict_photos
from patchword_core.model.format import fingerprint
from patchword_core.model.model import Model
from patchword_core.object_quality import ObjectScores
from patchword_core.options import CaptionOptions
from patchword_core.predictions import Prediction, probably_empty
from patchword_core.progress import Progress
from patchword_core.records import Problem, Quality
from patchword_core.store.stores import Stores
from patchword_core.training.examples import Example
from patchword_core.training.groups import group_examples
from patchword_core.training.mask_scoring import MaskScorer, PixelScores
from patchword_core.training.object_scoring import ObjectScorer
from patchword_core.training.targets import Wording, truth_matrix
from patchword_core.vocabulary.renames import Renames, WordChoices
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.annotate import require_photos

_BATCH = 32


class NothingCaptioned(PatchwordError):
    """The folder's words cannot be scored. Its masks still can, and so can its `empty` files."""

    def __init__(self, empty: Sequence[str], *message: str) -> None:
        super().__init__(*message)
        self.empty = empty


@dataclass(frozen=True)
class EmptyEvaluation:
    """A model on `photos` that all show nothing. `words` counts its false alarms by word.

    `given_a_word` and `found`, as probably empty, are shares of the photos.
    """

    photos: int
    given_a_word: float
    found: float
    words: dict[str, int]
    trained_on: int
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class MaskEvaluation:
    """A model's figures on masks."""

    pixels: PixelScores
    trained_on: int
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class Evaluation:
    """A model's figures on captions. `top_n` is MLBoost's own."""

    quality: Quality
    top_n: float
    baseline_top_n: float
    calibration_error: float
    pixels: PixelScores | None
    unknown_words: tuple[str, ...]
    trained_on: int
    problems: tuple[Problem, ...]
    objects: ObjectScores | None = None


def evaluate_folder(
    stores: Stores,
    folder: Path,
    model: Model,
    masks: Path | None,
    captions: CaptionOptions,
    workers: int | None,
    progress: Progress,
) -> Evaluation | MaskEvaluation | EmptyEvaluation:
    """Evaluate a model by a folder's captions, or else its masks, or else its empty photos."""
    try:
        return evaluate_model(stores, folder, model, masks, captions, workers, progress)
    except NothingCaptioned as wordless:
        runner = _Runner(stores, folder, model, workers, progress)
        if masks is not None:
            return _on_masks(runner, MaskFolder(masks))
        if not wordless.empty:
            raise
        return _on_empty(runner, wordless.empty)


def evaluate_model(
    stores: Stores,
    folder: Path,
    model: Model,
    masks: Path | None = None,
    captions: CaptionOptions | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Evaluate a model by a folder's captions. It stores no predictions and reads no decisions."""
    progress = progress or Progress()
    choices = word_choices(stores, folder)
    wording, renames = _wording(model, choices), Renames.of(choices)
    mask_folder = None if masks is None else MaskFolder(masks)
    scan = scan_folder(stores, folder, captions, progress, check_pixels=False)
    library = open_library(stores, folder, progress, captions or CaptionOptions())
    records = {file: record for file, _, record, _ in library.records() if file in scan.shots}
    # Only subjects are scored, and a caption that has none says nothing of them.
    captioned = {
        file: subjects
        for file, record in records.items()
        if (subjects := [word for word in record.caption if renames.is_subject(renames.name(word))])
    }
    if not captioned:
        raise NothingCaptioned(
            scan.empty, f"No captions were found in {folder}. ", scan.no_captions_advice
        )
    used = {name for words in captioned.values() for word in words if (name := wording.one(word))}
    if used.isdisjoint(model.words):
        raise NothingCaptioned(
            scan.empty, f"No caption in {folder} has a word that this model knows."
        )

    for advice in (*scan.notes, *scan.blank_advice):
        progress.note(advice)
    listed = {**captioned, **dict.fromkeys(scan.empty, ())}
    files = [file for file in scan.shots if file in listed]
    runner, problems, rows = _Runner(stores, folder, model, workers, progress), [*scan.problems], []
    object_scorer = ObjectScorer(model, scan, wording)
    for item, prediction, votes in runner.for_words().run(files, problems):
        try:
            object_scorer.add(item.file, prediction)
        except UnreadableFile as error:
            problems.append(Problem(item.file, str(error)))
        vector = model.extractor.unit_vector(item.features or {})
        found = prediction.scores, votes, prediction.presence
        rows.append((item.file, item.photo, vector, *found))

    examples = [
        Example(
            folder,
            file,
            records[file]._replace(decisions=(), emptied=None),
            origin=scan.shots[file][0].origin,
        )
        for file, *_ in rows
    ]
    truth = truth_matrix(examples, wording, model.words)
    unseen = [not renames.is_subject(renames.name(word)) for word in model.words]
    truth[:, unseen] = metrics.UNKNOWN
    present = truth == 1
    if not present.any():
        raise PatchwordError(f"No photo in {folder} with one of this model's words can be read.")
    _, numbers, *columns = zip(*rows, strict=True)
    vectors, scores, votes, presence = map(np.array, columns)
    groups = group_examples(
        stores.catalog, examples, numbers, vectors, present, model.words, "auto", progress
    ).groups
    empty = np.array([example.is_empty for example in examples])
    ground_truth = GroundTruth(truth, empty, groups, np.ones(len(truth)))
    frequency = np.broadcast_to(model.lexicon.counts * 1.0, truth.shape)
    on_masks = _on_masks(runner, mask_folder) if mask_folder else None
    problems += on_masks.problems if on_masks else ()
    quality = measure(model.lexicon, ground_truth, scores, presence, model.learned.words_a_photo)
    # Label files are complete. Captions may leave out what the training captions did.
    if not scan.shapes:
        rates = {word.word: word.naming_rate for word in model.quality.words}
        quality = with_naming_rates(quality, rates, model.quality.lower_bounds)
    return Evaluation(
        quality=quality,
        top_n=float(metrics.top_n_scores(present, votes).mean()),
        baseline_top_n=float(metrics.top_n_scores(present, frequency).mean()),
        calibration_error=metrics.calibration_error(present, scores),
        pixels=on_masks.pixels if on_masks else None,
        unknown_words=tuple(sorted(used.difference(model.words))),
        trained_on=len(runner.trained_on),
        problems=tuple(dict.fromkeys(problems)),
        objects=object_scorer.scores(),
    )


def evaluate_masks(
    stores: Stores,
    folder: Path,
    model: Model,
    masks: Path,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> MaskEvaluation:
    """Evaluate the regions alone, on every photo that has a mask. It needs no captions."""
    runner = _Runner(stores, folder, model, workers, progress or Progress())
    return _on_masks(runner, MaskFolder(masks))


@dataclass(frozen=True)
class _Runner:
    """Runs a model on a folder's files, and stores no predictions.

    It passes over the files that the model was `trained_on`, and collects them there.
    """

    stores: Stores
    folder: Path
    model: Model
    workers: int | None
    progress: Progress
    trained_on: set[str] = field(default_factory=set)

    def for_words(self) -> "_Runner":
        """A runner that skips painting, which is slow and changes no word of the CRF's."""
        learned = self.model.learned
        if learned.regions.added_words or learned.detector:
            return self
        return replace(self, model=Model(replace(learned, regions=RegionModel())))

    def run(
        self, files: Sequence[str], problems: list[Problem]
    ) -> Iterator[tuple[Extracted, Prediction, Floats]]:
        """Each new, readable photo with its prediction, and MLBoost's own scores for it."""
        stores, learned, extractor = self.stores, self.model.learned, self.model.extractor
        stream = extract(
            stores, self.folder, files, extractor, workers=self.workers, progress=self.progress
        )
        any_new = False
        with closing(stream):
            for batch, runs in whole_runs(stores.catalog, stream, extractor, _BATCH):
                problems += [Problem(item.file, item.problem) for item in batch if item.problem]
                read = [item for item in batch if item.features]
                if features := [item.features for item in read if item.features]:
                    bags = [learned.blob_scaling(photo["blobs"]) for photo in features]
                    votes = learned.namer.photo_scores(bags)
                    votes = np.pad(votes, ((0, 0), (0, len(learned.regions.added_words))))
                    predictions = predict_photos(self.model.predict, features, runs)
                    results = zip(read, predictions, votes, strict=True)
                    taught = self._taught(read, features)
                    self.trained_on.update(item.file for item in compress(read, taught))
                    any_new |= not taught.all()
                    yield from compress(results, ~taught)
        if self.trained_on and not any_new:
            raise PatchwordError(
                f"The model learned from these photos in {self.folder}, or from copies of them, so "
                "they cannot test it. Evaluate it on others, or see its own held-out quality."
            )

    def _taught(self, photos: Sequence[Extracted], features: Sequence[Arrays]) -> Bools:
        """Which photos taught the model its words or regions, or are near copies of such."""
        learned = self.model.learned
        fingerprints = [fingerprint(str(item.digest)) for item in photos]
        taught = np.isin(fingerprints, learned.seen.fingerprints)
        if examples := learned.regions.examples:
            taught |= np.isin(fingerprints, examples.points.photos)
        if learned.detector:
            taught |= np.isin(fingerprints, learned.detector.taught.photos)
        if learned.animals and learned.photo_familiarity:
            # Its CRF keeps whole bursts' animals, which no one frame is a copy of.
            vectors = np.array([learned.extractor.unit_vector(photo) for photo in features])
            taught |= near_copies(vectors, learned.photo_familiarity.exemplars)
        elif isinstance(scorer := learned.crf.scorer_, KernelRidge):
            vectors = self.model.scaled_vectors(features)
            taught |= near_copies(vectors - scorer.centre, scorer.landmarks)
        return taught


def _on_empty(runner: _Runner, files: Sequence[str]) -> EmptyEvaluation:
    folder, model, problems = runner.folder, runner.model, list[Problem]()
    results = runner.for_words().run(files, problems)
    rows = [(one.scores, one.presence) for _, one, _ in results]
    if not rows:
        raise PatchwordError(f"No empty photo in {folder} can be read. ", problems[0].reason)
    scores, presence = map(np.array, zip(*rows, strict=True))
    chosen = model.lexicon.choose(scores)
    worded, counts = chosen.any(axis=1), chosen.sum(axis=0).tolist()
    return EmptyEvaluation(
        photos=len(rows),
        given_a_word=float(worded.mean()),
        found=float((probably_empty(presence) & ~worded).mean()),
        words={word: count for word, count in zip(model.words, counts, strict=True) if count},
        trained_on=len(runner.trained_on),
        problems=tuple(problems),
    )


def _wording(model: Model, folder_choices: WordChoices) -> Wording:
    """The model's wording, with the folder's merges of other words into the model's."""
    known, choices = set(map(word_key, model.words)), model.learned.choices
    merged = {
        word: name
        for word, name in folder_choices.renamed.items()
        if word_key(name) in known and word_key(word) not in known
    }
    return Wording(replace(choices, renamed={**choices.renamed, **merged}), model.words)


def _on_masks(runner: _Runner, masks: MaskFolder) -> MaskEvaluation:
    folder, model = runner.folder, runner.model
    scorer = MaskScorer(masks, model.words, _wording(model, word_choices(runner.stores, folder)))
    paths, scored = masks.find(require_photos(folder)), 0
    problems: list[Problem] = []
    for item, prediction, _ in runner.run(list(paths), problems):
        try:
            scorer.add(folder / item.file, paths[item.file], prediction)
            scored += 1
        except UnreadableFile as error:
            problems.append(Problem(item.file, str(error)))
    if not scored:
        raise PatchwordError(masks.nothing_usable(), f" {problems[0].file}: ", problems[0].reason)
    return MaskEvaluation(scorer.scores(), len(runner.trained_on), tuple(problems))
