"""Training a model from folders: their captions, and the user's decisions on their photos."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryFile

from patchword_core.arrays import Ints
from patchword_core.catalog.stores import Stores
from patchword_core.catalog.training_folders import Guesses, model_key, set_training_folders
from patchword_core.errors import PatchwordError
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.files.model_file import may_replace
from patchword_core.learning.scoring.quality import GroundTruth
from patchword_core.model.describer import Describer
from patchword_core.model.model import Model
from patchword_core.model.options import TrainOptions, default_min_count
from patchword_core.photos.extraction import extract
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.remedies import Message, Remedy
from patchword_core.scanning.scan import scan_folder
from patchword_core.training.examples import Example, read_examples, read_guesses
from patchword_core.training.fitting import Described, fit_model
from patchword_core.training.outlined import with_file_outlines
from patchword_core.training.patch_reading import PatchReader, at_most_enough, scenes_by_fingerprint
from patchword_core.training.regions import captioned_sample, with_regions
from patchword_core.training.targets import FEWEST_PHOTOS, Wording, choose_words
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.workflows.word_choices import follow_moves, remember_word_choices, word_choices


@dataclass(frozen=True)
class TrainingFolder:
    """A folder to learn from. `guesses` is None until its suggestions have been read."""

    folder: Path
    captions: CaptionOptions
    guesses: Guesses | None = None

    @classmethod
    def remembered(cls, stores: Stores, folder: Path) -> "TrainingFolder":
        return cls(folder, stores.settings.caption_options(folder) or CaptionOptions())


@dataclass(frozen=True)
class Training:
    """A new model. `rare_words` had too few examples to be learned.

    Its quality rests on the photos with the fingerprints in `scored`, and on their `ground_truth`.
    """

    model: Model
    problems: tuple[Problem, ...]
    rare_words: Mapping[str, int]
    sources: tuple[TrainingFolder, ...] = field(repr=False)
    scored: Ints = field(repr=False)
    ground_truth: GroundTruth = field(repr=False)


def train_model(
    stores: Stores,
    folders: Sequence[Path],
    options: TrainOptions,
    *,
    captions: CaptionOptions | None = None,
    choices: WordChoices | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Training:
    """`captions` and `choices` default to those remembered. Given choices are remembered."""
    follow_moves(stores, *folders)
    if choices is not None:
        remember_word_choices(stores, folders[0], choices)
    choices = word_choices(stores, *folders)
    sources = [
        TrainingFolder(folder, captions) if captions else TrainingFolder.remembered(stores, folder)
        for folder in folders
    ]
    return train_from(stores, sources, options, choices, workers, progress or Progress())


def train_from(
    stores: Stores,
    sources: Sequence[TrainingFolder],
    options: TrainOptions,
    choices: WordChoices,
    workers: int | None,
    progress: Progress,
) -> Training:
    reading = _Reading(stores, len(sources) > 1, progress)
    sources = tuple(reading.add(source, options.from_suggestions) for source in sources)
    examples = _with_enough_captions([one for one in reading.examples if one.has_words_to_teach])
    if not examples:
        raise PatchwordError(reading.why_nothing(sources, options.from_suggestions))
    min_count = options.min_count or default_min_count(sum(not one.is_empty for one in examples))
    # Refuse before the long part, where the captions alone show that training cannot work.
    words, _ = choose_words(examples, Wording(choices), min_count)
    sample = captioned_sample(examples, Wording(choices, words), words, options.detail)
    outlined = at_most_enough([one for one in reading.examples if one.is_outlined])

    describer = Describer.for_training(stores.places, options, progress)
    photos = reading.describe(examples, describer, workers, [*sample, *outlined])
    words, rare = choose_words([photo.example for photo in photos], Wording(choices), min_count)
    fitted = fit_model(stores, photos, words, describer, options, choices, progress)
    learned = fitted.model.learned
    scenes = scenes_by_fingerprint(learned.seen.fingerprints.tolist(), fitted.groups.tolist())
    reader = PatchReader(stores, describer, workers, progress, scenes)
    model = Model(with_regions(learned, photos, sample, outlined, reader))
    for folder, problem in reader.problems:
        reading.complain(folder, problem.file, problem.reason)
    return Training(
        model, tuple(reading.problems), rare, sources, fitted.scored, fitted.ground_truth
    )


def check_destination(path: Path) -> None:
    """Refuse now, not after an hour, a place that cannot or must not take the model."""
    try:
        if path.exists() and (path.is_dir() or not may_replace(path)):
            raise PatchwordError(
                f"{path} exists and is not a Patchword model; choose another name."
            )
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise PatchwordError(f"Could not write {path}: {error.strerror}.") from error


def save_training(stores: Stores, training: Training, path: Path) -> None:
    training.model.save(path)
    remember_folders(stores, training)
    stores.settings.remember_model(path)


def remember_folders(stores: Stores, training: Training) -> None:
    """So that Train again, the window, search and export see the captions that training saw."""
    for source in training.sources:
        stores.settings.remember_caption_options(source.folder, source.captions)
    folders = {source.folder.resolve(): source.guesses or {} for source in training.sources}
    with stores.catalog.writing() as db:
        set_training_folders(db, model_key(training.model.lexicon.id), folders)


class _Reading:
    """Collects examples and problems from one folder after another."""

    def __init__(self, stores: Stores, several: bool, progress: Progress) -> None:
        self._stores, self._several, self._progress = stores, several, progress
        self._any_words, self._advice = False, ""
        self.examples: list[Example] = []
        self.problems: list[Problem] = []

    def add(self, source: TrainingFolder, from_suggestions: bool) -> TrainingFolder:
        """Returns the source with the guesses that were taken as its captions."""
        scan = scan_folder(
            self._stores, source.folder, source.captions, self._progress, check_pixels=False
        )
        for note in (
            *(f"From {found}." for found in scan.sources),
            *scan.notes,
            *scan.blank_advice,
        ):
            self._progress.note(note)
        for problem in scan.problems:
            self.complain(source.folder, problem.file, problem.reason)
        self._any_words |= bool(scan.captioned)
        self._advice = scan.no_captions_advice
        if from_suggestions and source.guesses is None:
            guesses = read_guesses(self._stores, source.folder, scan, self._progress)
            source = replace(source, guesses=guesses)
        examples = read_examples(
            self._stores, source.folder, scan, source.guesses or {}, self._progress
        )
        self.examples += with_file_outlines(
            self._stores, source.folder, scan, source.captions, examples, self._progress
        )
        return source

    def describe(
        self,
        examples: Sequence[Example],
        describer: Describer,
        workers: int | None,
        keep_patches: Sequence[Example],
    ) -> list[Described]:
        """Files with the same pixels become one example, whatever their metadata."""
        photos: dict[bytes, Described] = {}
        for folder, group in groupby(examples, lambda example: example.folder):
            by_file = {example.file: example for example in group}
            stream = extract(
                self._stores,
                folder,
                list(by_file),
                describer,
                workers=workers,
                progress=self._progress,
                keep_patches={one.file for one in keep_patches if one.folder == folder},
            )
            with closing(stream):
                for item in stream:
                    if item.features is None or item.digest is None or item.photo is None:
                        self.complain(folder, item.file, str(item.problem))
                        continue
                    example, features = by_file[item.file], item.features
                    pixels = sha256(features["vector"].tobytes() + features["blobs"].tobytes())
                    if copy := photos.get(pixels.digest()):
                        example = _merged(copy.example, example)
                    photo = Described.of(example, item.digest, item.photo, features)
                    if copy and copy.fingerprint < photo.fingerprint:
                        photo = replace(photo, fingerprint=copy.fingerprint, number=copy.number)
                    photos[pixels.digest()] = photo
        return list(photos.values())

    def why_nothing(self, sources: Sequence[TrainingFolder], from_suggestions: bool) -> str:
        where = ", ".join(str(source.folder) for source in sources)
        if from_suggestions:
            return Message(
                f"No words have been suggested for {where}; run ", Remedy.SUGGEST, " on it first."
            )
        if self._any_words:
            return Message(
                f"The only words in {where} are unreviewed suggestions that Patchword "
                "wrote; review them, or ",
                Remedy.FROM_SUGGESTIONS,
                ".",
            )
        if self.problems:
            first = self.problems[0]
            return Message(
                f"No readable photo in {where} has a caption. {first.file}: ", first.reason
            )
        return Message(f"No captions were found in {where}. ", self._advice)

    def complain(self, folder: Path, file: str, reason: str) -> None:
        self.problems.append(Problem(f"{folder.name}/{file}" if self._several else file, reason))


def _with_enough_captions(examples: list[Example]) -> list[Example]:
    """With hardly any captions to supply negatives, accepted words have to serve as captions."""
    if sum(example.complete and not example.is_empty for example in examples) >= FEWEST_PHOTOS:
        return examples
    return [replace(example, complete=True) if example.words else example for example in examples]


def _merged(first: Example, second: Example) -> Example:
    if first.model_labelled != second.model_labelled:
        captioned = second if first.model_labelled else first
        if captioned.complete:
            return captioned
    return replace(
        first,
        caption=tuple(dict.fromkeys(first.caption + second.caption)),
        decisions=tuple(dict.fromkeys(first.decisions + second.decisions)),
        outlines=tuple(dict.fromkeys(first.outlines + second.outlines)),
        outline_files=first.outline_files + second.outline_files,
        blank=first.blank or second.blank,
        marked=first.marked or second.marked,
        complete=first.complete or second.complete,
        model_labelled=first.model_labelled or second.model_labelled,
    )
