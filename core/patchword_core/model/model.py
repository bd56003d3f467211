"""A trained model: the CRF chooses a photo's words, and MLBoost names its segments."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from patchword_core.arrays import Arrays, Bools, Floats, Ints
from patchword_core.errors import UnreadableFile
from patchword_core.extraction.extractor import PaintingExtractor
from patchword_core.extraction.frames import describe_clip
from patchword_core.images.formats import is_clip
from patchword_core.images.loading import LoadedImage, from_memory, load_image
from patchword_core.learning.objects.detector import Found
from patchword_core.learning.patches.regions import paint
from patchword_core.learning.segments.naming import support
from patchword_core.learning.words.inference import marginals, node_potentials
from patchword_core.learning.words.pooling import Frames
from patchword_core.learning.words.tree_crf import potentials
from patchword_core.model.animals import Words, name_animals, with_animals
from patchword_core.model.clips import predict_photos
from patchword_core.model.format import Learned, from_stored, to_stored, vector_digests
from patchword_core.model.model_file import read_model_file, reporting_damage, write_model_file
from patchword_core.model.objects import with_objects
from patchword_core.model.stored_lexicon import with_regions
from patchword_core.places import Places
from patchword_core.predictions import (
    Prediction,
    check_generosity,
    given_presence,
    to_annotation,
)
from patchword_core.progress import Progress
from patchword_core.records import Annotation, Quality

ImageLike = str | os.PathLike[str] | Image.Image | NDArray[Any]


class Model:
    """A model from `train` or `load_model`. Public: `words`, `quality`, `annotate` and `save`."""

    def __init__(self, learned: Learned) -> None:
        self.learned = learned
        regions = learned.regions
        self.lexicon = with_regions(learned.lexicon, regions.added_words, regions.quality)
        self.extractor = learned.extractor
        if regions.classifier or learned.detector or learned.animals:
            self.extractor = PaintingExtractor(
                **vars(learned.extractor),
                classifier=regions.classifier,
                detector=learned.detector,
                finder=learned.animals.finder if learned.animals else None,
                model_id=self.lexicon.id,
            )
        self._unplaced = np.flatnonzero(np.isin(self.words, regions.quality.unplaced))
        digests = () if learned.seen_vectors is None else learned.seen_vectors.tolist()
        self._held_out = dict(zip(digests, learned.seen.scores, strict=False))

    @property
    def words(self) -> tuple[str, ...]:
        """The vocabulary, commonest first."""
        return self.lexicon.words

    @property
    def quality(self) -> Quality:
        """Figures on the training photos, each scored by classifiers that saw none of its scene."""
        return self.learned.quality

    def annotate(self, image: ImageLike, *, generosity: float = 0.0) -> Annotation:
        """Annotate a photo's or a clip's file, a Pillow image or an array.

        `generosity` runs from -1 (fewer, surer words) to 1 (more words).
        """
        check_generosity(generosity)
        describe = self.extractor.prepare(Places.of_user(), Progress())
        features = _describe(image, self.extractor.max_side, describe)
        (prediction,) = predict_photos(self.predict, [features], [0])
        return to_annotation(prediction, self.lexicon, generosity)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file. An earlier file there stays whole until the new one is complete."""
        write_model_file(Path(path).resolve(), *to_stored(self.learned))

    @property
    def pools(self) -> bool:
        """Whether the frames of a burst inform each other."""
        return bool(self.learned.pooling or self.learned.animals)

    def predict(
        self, features: Sequence[Arrays], runs: Sequence[int] | None = None
    ) -> list[Prediction]:
        """Each photo's prediction. Photos with one number in `runs` are frames of one burst."""
        learned = self.learned
        hints = learned.hints([photo["views"] for photo in features]) if learned.hints else None
        unit_vectors = np.array([self.extractor.unit_vector(photo) for photo in features])
        bursts = np.arange(len(features)) if runs is None else np.array(runs)
        blobs = [learned.blob_scaling(photo["blobs"]) for photo in features]
        everyone, animals = np.ones(len(features), np.float32), None
        if learned.animals:
            words, animals = name_animals(learned, learned.animals, features, bursts, hints)
        else:
            words = self._name_frames(features, unit_vectors, bursts, blobs, hints)
        scores, node, edge, presence = words
        scores = given_presence(scores, presence).astype(np.float32)
        familiar = (
            learned.photo_familiarity(unit_vectors) if learned.photo_familiarity else everyone
        )
        supports = support(scores, learned.lexicon.thresholds)
        given = scores * learned.lexicon.choose(scores)
        given[:, self._unplaced] = 0
        named = learned.namer.name(blobs, supports, given)
        boosted = [
            Prediction(
                width=int(photo["size"][0]),
                height=int(photo["size"][1]),
                scores=scores[row],
                node_potentials=node[row],
                edge_potentials=edge[row],
                segment_map=photo["segment_map"],
                distributions=named[row].distributions,
                segment_words=named[row].words,
                background=named[row].background,
                presence=float(presence[row]),
                familiar=bool(familiar[row]),
            )
            for row, photo in enumerate(features)
        ]
        if learned.extractor.detail == "tiles":
            # One vector for a large frame says little of any one small thing in it.
            supports = np.ones_like(supports)
        predictions = [
            learned.regions.applied(one, photo, its, self._unplaced)
            for one, photo, its in zip(boosted, features, supports, strict=True)
        ]
        if animals:
            pairs = zip(predictions, animals, strict=True)
            predictions = [with_animals(one, its, learned.lexicon) for one, its in pairs]
        return list(map(self._with_objects, predictions, features))

    def scaled_vectors(self, features: Sequence[Arrays]) -> Floats:
        """What the CRF of whole photos reads."""
        return self.learned.vector_scaling(np.array([photo["vector"] for photo in features]))

    def _name_frames(
        self,
        features: Sequence[Arrays],
        unit_vectors: Floats,
        bursts: Ints,
        blobs: Sequence[Floats],
        hints: Floats | None,
    ) -> Words:
        """The words of whole photos."""
        learned, vectors = self.learned, self.scaled_vectors(features)
        node, edge = (part.astype(np.float32) for part in potentials(learned.crf, vectors, hints))
        presence = np.ones(len(vectors), np.float32)
        if learned.presence:
            presence = learned.presence(vectors)
        if learned.pooling:
            frames = Frames.of(unit_vectors, bursts)
            (node, edge), presence = learned.pooling((node, edge), presence, frames)
        scores = marginals(learned.lexicon.edges, node, edge)
        if learned.omissions:
            scores = learned.omissions(scores, blobs, hints)
            self._restore_held_out(scores, features, learned.omissions.rates < 1)
            node = node_potentials(learned.lexicon.edges, scores, edge).astype(np.float32)
        return Words(scores, node, edge, presence)

    def _with_objects(self, prediction: Prediction, features: Arrays) -> Prediction:
        if (detector := self.learned.detector) is None:
            return prediction
        found, known = Found.among(features), len(self.learned.lexicon.words)
        return with_objects(prediction, found, detector, self.lexicon.thresholds, known)

    def _restore_held_out(self, scores: Floats, features: Sequence[Arrays], words: Bools) -> None:
        """Raise training photos' `scores` for the `words` to those that they had when held out.

        The classifiers have learned each of them by heart, as lacking what its caption leaves out.
        That silence still counts for something, so a word must have been likelier than not.
        """
        digests = vector_digests(np.array([photo["vector"] for photo in features]))
        for row, digest in zip(scores, digests.tolist(), strict=True):
            if (held_out := self._held_out.get(digest)) is not None:
                np.maximum(row, held_out, out=row, where=words & (held_out >= 0.5))


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a model file. A damaged, foreign or newer one raises `PatchwordError`."""
    header, arrays = read_model_file(Path(path))
    with reporting_damage(Path(path)):
        model = Model(from_stored(header, arrays))
        _check_parts(model)
    return model


def read_image(image: ImageLike, max_side: int) -> LoadedImage:
    if not isinstance(image, str | os.PathLike):
        return from_memory(image, max_side)
    with _naming(image):
        return load_image(Path(image), max_side)


def _describe(image: ImageLike, side: int, describe: Callable[[LoadedImage], Arrays]) -> Arrays:
    if isinstance(image, str | os.PathLike) and is_clip(Path(image).name):
        with _naming(image):
            return describe_clip(Path(image), side, describe)[1]
    return describe(read_image(image, side))


@contextmanager
def _naming(file: object) -> Iterator[None]:
    try:
        yield
    except UnreadableFile as error:
        raise UnreadableFile(f"{file}: {error}") from error


def _check_parts(model: Model) -> None:
    """Predict a blank photo, so that parts that do not fit fail now, and not within a folder."""
    photo: Arrays = {
        "size": np.ones(2, int),
        "segment_map": np.zeros((1, 1), np.uint8),
        "blobs": model.learned.blob_scaling.centre[None],
        "vector": np.zeros(sum(size for size, _ in model.extractor.vector_blocks)),
    }
    if model.learned.hints:
        photo["views"] = model.learned.hints.directions[[0, 0]]
    if classifier := model.learned.regions.classifier:
        grid, pixels = np.ones((1, 1, len(classifier.network.first))), np.zeros((4, 4, 3), np.uint8)
        photo |= paint(classifier, grid, photo["segment_map"], pixels).as_features()
    if detector := model.learned.detector:
        photo |= detector.find(detector.scaling.centre[None, None]).as_features()
    if animals := model.learned.animals:
        token = model.learned.vector_scaling.centre
        tokens, blank = token[None, None], np.zeros((16, 16, 3), np.uint8)
        photo |= animals.finder.find(tokens, blank, lambda *_: (token, tokens)).as_features()
    with np.errstate(divide="raise", invalid="raise"):
        to_annotation(model.predict([photo], [0])[0], model.lexicon)
