"""Training a model from folders: their captions, and the user's decisions on their photos."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryFile

from patchword_core.arrays import Ints
from patchword_core.errors import PatchwordError
from patchword_core.extraction.detail import Scale
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.folder.collections import (
    real_folder,
    remember_captions,
    remember_settings,
    remember_word_choices,
    word_choices,
)
from patchword_core.learning.scoring.quality import GroundTruth
from patchword_core.model.format import Learned, identified, needed_choices
from patchword_core.model.model import Model
from patchword_core.model.model_file import may_replace
from patchword_core.options import (
    FEWEST_PHOTOS,
    CaptionOptions,
    TrainOptions,
    default_min_count,
    may_look_at_animals,
)
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.store.catalog.training_folders import model_key, set_training_folders
from patchword_core.store.stores import Stores
from patchword_core.training.animals import comparison, read_survey
from patchword_core.training.examples import Example
from patchword_core.training.fitting import Described, fit_model
from patchword_core.training.kinds import (
    WordKind,
    about_subjects,
    remember_kinds,
    require_subjects,
    tell_kinds,
)
from patchword_core.training.objects import Outlined, with_objects
from patchword_core.training.patch_reading import PatchReader, at_most_enough, scenes_by_fingerprint
from patchword_core.training.regions import captioned_sample, with_regions
from patchword_core.training.sources import SourceReader, TrainingFolder
from patchword_core.training.targets import Wording, choose_words, without_surplus
from patchword_core.vocabulary.renames import Renames, WordChoices
from patchword_core.vocabulary.spelling import word_key


@dataclass(frozen=True)
class Training:
    """A new model. `rare_words` had too few examples to be learned.

    Of the words in `kinds`, it has learned only the subjects.
    Its quality rests on the photos with the fingerprints in `scored`, and on their `ground_truth`.
    Learning took so many `seconds`, once the photos had been looked at.
    """

    model: Model
    problems: tuple[Problem, ...]
    rare_words: Mapping[str, int]
    kinds: Sequence[WordKind] = field(repr=False)
    sources: tuple[TrainingFolder, ...] = field(repr=False)
    scored: Ints = field(repr=False)
    ground_truth: GroundTruth = field(repr=False)
    seconds: float = field(repr=False)

    @property
    def kept_spellings(self) -> str:
        """A sentence on the renamed spellings that the model's file holds, if there are any."""
        renamed = self.model.learned.choices.renamed.items()
        kept = [word for word, name in renamed if word_key(word) != word_key(name)]
        if not kept:
            return ""
        return (
            "The model's file holds the earlier spellings that your captions or decisions still "
            f"use, to know those words in other folders: {', '.join(kept)}."
        )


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
    """Train a model. `captions` and `choices` default to the remembered. Given choices are kept."""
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
    reading = SourceReader(stores, len(sources) > 1, progress)
    sources = tuple(reading.add(source, options.from_suggestions) for source in sources)
    known = [one for one in reading.examples if one.has_words_to_teach]
    examples = _with_enough_captions(without_surplus(known, Wording(choices)))
    if not examples:
        raise PatchwordError(reading.why_nothing(sources, options.from_suggestions))
    if surplus := len(known) - len(examples):
        progress.note(
            f"Passed over {counted(surplus, 'photo')} reviewed in bulk, which would add nothing: "
            "their words have enough examples, or are not learned."
        )
    min_count = options.min_count or default_min_count(sum(not one.is_empty for one in examples))
    # Refuse before the long part, where the captions alone show that training cannot work.
    words, _ = choose_words(examples, Wording.of_all_kinds(choices), min_count)
    outlined = at_most_enough([one for one in reading.examples if one.is_outlined])
    objects = Outlined.read(outlined, Wording(choices, words), progress)
    scale = objects.scale if objects and options.features != "classic" else Scale("normal")
    detail = options.detail or scale.detail
    sample = captioned_sample(examples, Wording(choices, words), words, detail)

    given, options = options, replace(options, detail=detail)
    extractor = FeatureExtractor.for_training(stores.places, options, progress, scale.tile_patch)
    photos = reading.describe(examples, extractor, workers, [*sample, *outlined])
    start = time.monotonic()
    kinds = tell_kinds(photos, extractor, reading.positions, choices)
    choices = remember_kinds(stores, reading.examples, kinds, choices)
    require_subjects(kinds)
    photos = _of_subjects(photos, Renames.of(choices))
    examples = [photo.example for photo in photos]
    words, rare = choose_words(examples, Wording(choices), min_count)
    if any(one.kind != "subject" for one in kinds):
        sample = captioned_sample(examples, Wording(choices, words), words, detail)
    fitted = fit_model(stores, photos, words, extractor, options, choices, progress)
    fingerprints = [photo.fingerprint for photo in fitted.photos]
    scenes = scenes_by_fingerprint(fingerprints, fitted.grouped.groups.tolist())
    reader = PatchReader(stores, extractor, workers, progress, scenes)
    if may_look_at_animals(given):
        closer = replace(reader, extractor=extractor.for_animals(given.detail))
        if survey := read_survey(fitted, objects, closer, reading):
            of_animals = fit_model(
                stores, survey.photos, words, closer.extractor, options, choices, progress, survey
            )
            progress.note(comparison(fitted, of_animals))
            if of_animals.merit >= fitted.merit:
                # The finder has learned from the outlines, and gives the objects and regions.
                if objects and {*objects.words, *objects.stuff} <= {*words}:
                    outlined = []
                fitted, reader, objects = of_animals, closer, None
    learned = with_regions(fitted.model.learned, photos, sample, outlined, reader)
    learned = with_objects(learned, objects, reader)
    # Training again chooses the detail again, unless the user did.
    learned = replace(learned, options=given)
    model = Model(_with_spellings_in_use(learned, reading.examples, Wording(choices)))
    for folder, problem in reader.problems:
        reading.complain(folder, problem.file, problem.reason)
    problems, seconds = tuple(reading.problems), time.monotonic() - start
    return Training(
        model, problems, rare, kinds, sources, fitted.scored, fitted.ground_truth, seconds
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
    """Note a model's folders: how they were read, so that all else reads alike, and how far."""
    for source in training.sources:
        remember_captions(stores, source.folder, source.captions)
        remember_settings(
            stores,
            source.folder,
            learned_step=source.step,
            outlines_step=source.step,
            learned_photos=source.known,
            seconds_to_learn=training.seconds,
        )
    folders = {real_folder(source.folder): source.guesses or {} for source in training.sources}
    with stores.catalog.writing() as db:
        set_training_folders(db, model_key(training.model.lexicon.id), folders)


def _with_spellings_in_use(
    learned: Learned, examples: Sequence[Example], wording: Wording
) -> Learned:
    """The model with only the renames by which its photos' words became its own."""
    used = {word_key(word) for example in examples for word in example.spellings}
    needed = needed_choices(learned)
    renamed = {
        word: name
        for word, name in needed.renamed.items()
        if word_key(word) in used and wording.one(word)
    }
    lexicon = replace(learned.lexicon, renamed=renamed)
    return identified(replace(learned, choices=replace(needed, renamed=renamed), lexicon=lexicon))


def _of_subjects(photos: Sequence[Described], renames: Renames) -> list[Described]:
    """The photos that say something about subjects."""
    said = {photo: one for photo in photos if (one := about_subjects(photo.example, renames))}
    examples = _with_enough_captions(list(said.values()))
    return [replace(photo, example=one) for photo, one in zip(said, examples, strict=True)]


def _with_enough_captions(examples: list[Example]) -> list[Example]:
    """The examples, with accepted words as captions if too few captions supply negatives."""
    if sum(example.complete and not example.is_empty for example in examples) >= FEWEST_PHOTOS:
        return examples
    return [replace(example, complete=True) if example.words else example for example in examples]
