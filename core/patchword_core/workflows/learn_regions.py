"""Teaching a model a folder's outlines and answers: its regions and objects, but not its CRF."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patchword_core.arrays import Bools
from patchword_core.errors import PatchwordError
from patchword_core.folder.recogniser import Recogniser
from patchword_core.learning.objects.detector import Detector
from patchword_core.learning.patches.points import LabelledPoints
from patchword_core.library import Library
from patchword_core.model.format import fingerprint, identified
from patchword_core.model.model import Model
from patchword_core.options import TrainOptions
from patchword_core.outlines.label_files import with_shapes_taken_in
from patchword_core.progress import Progress
from patchword_core.store.catalog.training_folders import (
    model_key,
    set_training_folders,
    training_folders,
)
from patchword_core.training.examples import Example
from patchword_core.training.objects import Outlined, with_objects
from patchword_core.training.patch_reading import (
    Numbering,
    PatchReader,
    Sampled,
    at_most_enough,
    sample_of,
)
from patchword_core.training.regions import with_patch_classifier
from patchword_core.training.sources import SourceReader, TrainingFolder
from patchword_core.training.targets import Wording
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.train import remember_folders, train_model


def learn_regions(
    library: Library,
    model: Model | None,
    *,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """A model like `model`, whose regions and objects follow the folder's outlines as they stand.

    It has the same CRF, and still knows what other folders and files taught it. With no `model`,
    one is trained on the folder.
    """
    progress = progress or Progress()
    if model is None:
        training = train_model(
            library.stores, [library.folder], TrainOptions(), workers=workers, progress=progress
        )
        remember_folders(library.stores, training)
        return training.model
    learned, examples = model.learned, model.learned.regions.examples
    renames = library.renames()
    left_out = {word_key(renames.name(word)) for word in library.word_choices().left_out}
    left_out -= set(map(word_key, library.names_of(model.lexicon)))

    def is_learned(name: str | None) -> bool:
        return name is None or (renames.suggests(name) and word_key(name) not in left_out)

    outlined = [
        Example(library.folder, file, outlines=wanted)
        for file, outlines in library.outlines().items()
        if (wanted := tuple(one for one in outlines if is_learned(one.word)))
    ]
    kept, scenes = [], {}
    if examples:
        earlier = examples.points
        kept = [earlier.take(~_in_catalog(library, earlier))]
        scenes = dict(zip(earlier.photos.tolist(), earlier.scenes.tolist(), strict=True))
    before, detector = library.names_of(model.lexicon), learned.detector
    # A word that masks or other folders taught stays an object, even if they are out of reach.
    lasting = {*detector.taught.words} & {*kept[0].words} if detector and kept else set()
    objects = _objects(library, model, [before[word] for word in lasting], progress)
    if not (outlined or objects or (examples and len(kept[0]) < len(examples.points))):
        raise PatchwordError(
            "There is nothing to learn from yet. Name or outline some regions, or check them."
        )
    reader = PatchReader(library.stores, learned.extractor, workers, progress, scenes)
    numbering = Numbering(before)
    others = len(np.unique(kept[0].photos)) if kept else 0
    points = reader.points(
        at_most_enough(outlined), lambda photo: list(photo.outlines), numbering, others
    )
    prototypes = (
        examples.prototypes if examples else sample_folder(library, model, reader).prototypes
    )
    words = [*model.words, *numbering.words[len(model.words) :]]
    regional = with_patch_classifier(
        replace(learned, detector=None), prototypes, [*kept, *points], words, progress
    )
    names = library.names_of(Model(regional).lexicon)
    detector = _renumbered(detector, before, names)
    if detector and not objects and len(lasting) == len(detector.taught.words):
        quality = replace(regional.regions.quality, objects=learned.regions.quality.objects)
        regions = replace(regional.regions, quality=quality)
        regional = identified(replace(regional, regions=regions, detector=detector))
    successor = Model(with_objects(regional, objects, reader, names, detector))
    with library.stores.catalog.writing() as db:
        if folders := training_folders(db, model_key(model.lexicon.id)):
            folders.setdefault(library.folder, {})
            set_training_folders(db, model_key(successor.lexicon.id), folders)
    return successor


def _objects(
    library: Library, model: Model, also: Sequence[str], progress: Progress
) -> Outlined | None:
    """The objects that the user and label files give, here and where the model learned its own."""
    if model.extractor.features == "classic":
        return None
    stores, folders = library.stores, [library.folder]
    if model.learned.detector:
        with stores.catalog.reading() as db:
            earlier = training_folders(db, model_key(model.lexicon.id))
        folders += [one for one in earlier if one.is_dir() and not one.samefile(library.folder)]
    reading = SourceReader(stores, len(folders) > 1, progress.silent())
    for folder in folders:
        reading.add(TrainingFolder.remembered(stores, folder), from_suggestions=False)
    photos = at_most_enough([one for one in reading.examples if one.is_outlined])
    wording = Wording(library.word_choices(), library.names_of(model.lexicon))
    return Outlined.read(photos, wording, progress, also)


def _renumbered(
    detector: Detector | None, before: Sequence[str], now: Sequence[str]
) -> Detector | None:
    """The detector with its words numbered by their names `now`."""
    if detector is None:
        return None
    numbering = Numbering(now)
    words = np.array([numbering(before[word]) for word in detector.taught.words])
    return replace(detector, taught=replace(detector.taught, words=words))


def _in_catalog(library: Library, points: LabelledPoints) -> Bools:
    """Which points the folder's outlines replace: its own, and those of shapes taken in since."""
    photos = set(points.photos.tolist())
    found = {file: fingerprint(each) for file, each in library.digests(library.files).items()}
    here = {file: photo for file, photo in found.items() if photo in photos}
    taken_in = with_shapes_taken_in(Recogniser(library.stores.catalog, library.folder), list(here))
    decided = points.decided & np.isin(points.photos, list(here.values()))
    return decided | np.isin(points.photos, [here[file] for file in taken_in])


def sample_folder(library: Library, model: Model, reader: PatchReader) -> Sampled:
    """Prototypes from the folder's photos, by their accepted words or else their suggested ones."""
    columns = {word_key(name): n for n, name in enumerate(library.names_of(model.learned.lexicon))}
    summaries = dict(zip(library.files, library.summaries(library.files), strict=True))
    known = {
        file: [word for word in words if word_key(word.word) in columns]
        for file, words in summaries.items()
    }
    captioned = [file for file, words in known.items() if any(w.in_caption for w in words)]
    if 2 * len(captioned) >= sum(map(bool, known.values())):
        known = {file: [w for w in known[file] if w.state == "accepted"] for file in captioned}
    files: Sequence[str] = [file for file, words in known.items() if words]
    present = np.zeros((len(files), len(model.learned.lexicon.words)), bool)
    for row, file in zip(present, files, strict=True):
        row[[columns[word_key(word.word)] for word in known[file]]] = True
    photos = [Example(library.folder, file) for file in files]
    rows = sample_of(photos, present, model.extractor.detail) if files else []
    if sampled := reader.prototypes(model.learned, [photos[row] for row in rows], present[rows]):
        return sampled
    raise PatchwordError(
        f"No photo in {library.folder} has any of this model's words yet. Annotate it first."
    )
