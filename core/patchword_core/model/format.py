"""What a model consists of, and how that is laid out in its file.

The names here are the stored format: the array "link/weights" is the field `weights` of `Link`.
Renaming a field needs a new version in `model_file.py`, and a migration. Versions 2 and 3 only
added parts and figures, all of them optional.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, TypeVar

import numpy as np

from patchword_core.arrays import Arrays, Floats, Ints
from patchword_core.errors import PatchwordError
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.extraction.recipes import RECIPES
from patchword_core.learning.animals.finder import Finder
from patchword_core.learning.animals.naming import Animals, Naming
from patchword_core.learning.animals.presence import Judge
from patchword_core.learning.familiarity import Familiarity
from patchword_core.learning.objects.detector import Calibration, Detector, Member, Taught
from patchword_core.learning.objects.proposer import Proposer
from patchword_core.learning.objects.refiner import Refiner
from patchword_core.learning.patches.classifier import Network, PatchClassifier, PatchExamples
from patchword_core.learning.patches.points import LabelledPoints
from patchword_core.learning.patches.prototypes import Prototypes
from patchword_core.learning.patches.regions import RegionModel
from patchword_core.learning.projection import Projection
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.segments.concepts import Concepts
from patchword_core.learning.segments.mlboost import MLBoost
from patchword_core.learning.segments.naming import Namer
from patchword_core.learning.words.calibration import Coupling, Link
from patchword_core.learning.words.fitting import Presence
from patchword_core.learning.words.hints import Hints
from patchword_core.learning.words.kernel_ridge import KernelRidge
from patchword_core.learning.words.logistic import Logistic
from patchword_core.learning.words.omissions import Omissions
from patchword_core.learning.words.pooling import Pooling
from patchword_core.learning.words.segment_scorer import SegmentScorer
from patchword_core.learning.words.tree_crf import TreeCRF
from patchword_core.model.model_file import Header
from patchword_core.model.stored_lexicon import StoredWords
from patchword_core.options import TrainOptions
from patchword_core.predictions import Lexicon
from patchword_core.records import FEWEST_SCENES, Quality
from patchword_core.vocabulary.renames import WordChoices
from patchword_core.vocabulary.spelling import word_key

Part = TypeVar("Part")
_OMISSION_ARRAYS = "rates", "shifts", "backdrops"


@dataclass(frozen=True, eq=False)
class Seen:
    """The training photos' fingerprints in order, and the first ones' held-out scores."""

    fingerprints: Ints
    scores: Floats


@dataclass(frozen=True, eq=False)
class Learned:
    """All that a model consists of. `Model` predicts with it."""

    extractor: FeatureExtractor
    options: TrainOptions
    choices: WordChoices
    lexicon: Lexicon
    quality: Quality
    vector_scaling: Scaling
    blob_scaling: Scaling
    crf: TreeCRF
    namer: Namer
    seen: Seen
    hints: Hints | None
    presence: Presence | None
    pooling: Pooling | None
    photo_familiarity: Familiarity | None
    regions: RegionModel = field(default_factory=RegionModel)
    detector: Detector | None = None
    omissions: Omissions | None = None
    # With omissions: the `vector_digests` of the photos in `seen`.
    seen_vectors: Ints | None = None
    # With animals, the CRF and `vector_scaling` are for the vectors of crops.
    animals: Animals | None = None

    @property
    def words_a_photo(self) -> float:
        return float(self.lexicon.counts.sum() / len(self.seen.fingerprints))


class _StoredModel(StoredWords, kw_only=True):
    """The whole header. `crf` and `mlboost` are those estimators' parameters."""

    features: FeatureExtractor
    options: TrainOptions
    quality: Quality
    crf: dict[str, Any]
    mlboost: dict[str, Any]
    sharpness: float
    presence: tuple[float, ...] = ()
    deference: float | None = None
    places_given: bool = False
    small_things: bool | None = None


def fingerprint(digest: str) -> int:
    """The number by which a model knows a training photo, given its file's digest."""
    return int.from_bytes(hashlib.sha256(digest.encode()).digest()[:7])


def vector_digests(vectors: Floats) -> Ints:
    """The numbers by which a model knows training photos (N, D) when it has only their features."""
    return np.array([fingerprint(row.astype(np.float16).tobytes().hex()) for row in vectors])


def identified(learned: Learned) -> Learned:
    """The model with an id that changes whenever its predictions could."""
    header, arrays = to_stored(learned)
    digest = hashlib.sha256(json.dumps({**header, "id": None}, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(np.ascontiguousarray(arrays[name]).tobytes())
    return replace(learned, lexicon=replace(learned.lexicon, id=digest.hexdigest()[:32]))


def needed_choices(learned: Learned) -> WordChoices:
    """The choices that bear on the model's own words. The others are private to the folder."""
    choices = learned.choices
    known = set(map(word_key, (*learned.lexicon.words, *learned.regions.added_words)))
    return WordChoices(
        tuple(word for word in choices.left_out if word_key(word) in known),
        {word: name for word, name in choices.renamed.items() if word_key(name) in known},
    )


def to_stored(learned: Learned) -> tuple[Header, Arrays]:
    crf, namer, booster = learned.crf, learned.namer, learned.namer.booster
    choices = needed_choices(learned)
    header: Header = {
        "id": learned.lexicon.id,
        "words": learned.lexicon.words,
        "features": asdict(learned.extractor),
        "options": asdict(learned.options),
        "choices": {"left_out": choices.left_out, "renamed": dict(choices.renamed)},
        "quality": asdict(learned.quality),
        "crf": crf.get_params(),
        "mlboost": booster.get_params(),
        "sharpness": namer.sharpness,
        "places_given": namer.places_given,
        "small_things": learned.regions.small_things,
        "added_words": learned.regions.added_words,
        "region_quality": asdict(learned.regions.quality),
    }
    parts: dict[str, Any] = {
        "vector_scaling": learned.vector_scaling,
        "blob_scaling": learned.blob_scaling,
        "scorer": crf.scorer_,
        **dict(zip(("link", "coupling"), crf.calibration_ or (), strict=False)),
        "projection": booster.projection_,
        **{f"round{number}": concepts for number, concepts in enumerate(booster.rounds_)},
        "familiarity": namer.familiarity,
        "segment_network": namer.network,
        "seen": learned.seen,
        "hints": learned.hints,
        "pooling": learned.pooling,
        "photo_familiarity": learned.photo_familiarity,
    }
    if presence := learned.presence:
        parts["presence"] = presence.scorer
        header["presence"] = presence.offset, presence.slope
    arrays = {
        "counts": learned.lexicon.counts,
        "thresholds": crf.thresholds_,
        "edges": crf.edges_,
        "strengths": crf.strengths_,
        "round_weights": booster.round_weights_,
        "pseudolosses": booster.pseudolosses_,
    }
    if learned.lexicon.held_out.size:
        arrays["held_out"] = learned.lexicon.held_out
    if (omissions := learned.omissions) and learned.seen_vectors is not None:
        parts |= {"segment_scorer": omissions.scorer, "segment_link": omissions.link}
        arrays |= {name: getattr(omissions, name) for name in _OMISSION_ARRAYS}
        arrays["seen_vectors"] = learned.seen_vectors
    if examples := learned.regions.examples:
        # The file keeps the names that release 0.2.0 gave these two.
        parts |= {"specimens": examples.prototypes, "marks": examples.points}
        arrays |= {"placed": examples.placed, "ubiquitous": examples.ubiquitous}
    if classifier := learned.regions.classifier:
        parts["network"], arrays["classes"] = classifier.network, classifier.classes
        header["deference"] = classifier.deference
    if detector := learned.detector:
        parts |= {
            "objects": detector.taught,
            "object_scaling": detector.scaling,
            "object_calibration": detector.calibration,
        }
        arrays["members_know"] = np.array([member.knows for member in detector.members])
        for number, member in enumerate(detector.members):
            parts |= {f"proposer{number}": member.proposer, f"refiner{number}": member.refiner}
    if animals := learned.animals:
        parts |= {f"animal_{name}": part for name, part in vars(animals).items()}
    for name, part in parts.items():
        for each in () if part is None else fields(part):
            arrays[f"{name}/{each.name}"] = np.asarray(getattr(part, each.name))
    return header, arrays


def from_stored(header: Header, arrays: Arrays) -> Learned:
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("an array holds a value that is not a number")
    recipe = RECIPES.get(header["features"]["recipe"])
    if recipe is None or header["features"]["features"] not in recipe.blocks:
        raise PatchwordError("This model's features need a newer Patchword; upgrade to use it.")
    stored = _StoredModel.of(header)
    booster = MLBoost(**stored.mlboost)
    booster.projection_ = _part(Projection, "projection", arrays)
    booster.round_weights_, booster.pseudolosses_ = arrays["round_weights"], arrays["pseudolosses"]
    booster.rounds_ = [
        _part(Concepts, f"round{number}", arrays) for number in range(len(booster.round_weights_))
    ]
    scorer = _optional_part(KernelRidge, "presence", arrays)
    return Learned(
        extractor=stored.features,
        options=stored.options,
        choices=WordChoices(stored.choices.left_out, stored.choices.renamed),
        lexicon=stored.lexicon(arrays),
        quality=_upgraded(stored.quality),
        vector_scaling=_part(Scaling, "vector_scaling", arrays),
        blob_scaling=_part(Scaling, "blob_scaling", arrays),
        crf=_crf(stored, arrays),
        namer=Namer(
            booster,
            stored.sharpness,
            _part(Familiarity, "familiarity", arrays),
            _optional_part(Network, "segment_network", arrays),
            stored.places_given,
        ),
        seen=_part(Seen, "seen", arrays),
        hints=_part(Hints, "hints", arrays) if stored.features.features == "best" else None,
        presence=Presence(scorer, *stored.presence) if scorer else None,
        pooling=_optional_part(Pooling, "pooling", arrays),
        photo_familiarity=_optional_part(Familiarity, "photo_familiarity", arrays),
        regions=_regions(stored, arrays),
        detector=_detector(arrays),
        omissions=_omissions(arrays),
        seen_vectors=arrays.get("seen_vectors"),
        animals=_animals(arrays),
    )


def _crf(stored: _StoredModel, arrays: Arrays) -> TreeCRF:
    crf = TreeCRF(**stored.crf)
    crf.classes_ = np.tile([0, 1], (len(stored.words), 1))
    crf.n_features_in_ = len(arrays["vector_scaling/centre"])
    crf.edges_, crf.strengths_ = arrays["edges"], arrays["strengths"]
    crf.thresholds_ = arrays["thresholds"]
    if crf.form == "paper":
        crf.scorer_, crf.calibration_ = _part(Logistic, "scorer", arrays), None
    else:
        crf.scorer_ = _part(KernelRidge, "scorer", arrays)
        crf.calibration_ = _part(Link, "link", arrays), _part(Coupling, "coupling", arrays)
    return crf


def _omissions(arrays: Arrays) -> Omissions | None:
    if not (scorer := _optional_part(SegmentScorer, "segment_scorer", arrays)):
        return None
    rates, shifts, backdrops = (arrays[name] for name in _OMISSION_ARRAYS)
    return Omissions(rates, shifts, backdrops, scorer, _part(Link, "segment_link", arrays))


def _regions(stored: _StoredModel, arrays: Arrays) -> RegionModel:
    quality, examples, classifier = stored.region_quality, None, None
    # Release 0.2.0 treated everything on a background as small.
    small = quality.background if stored.small_things is None else stored.small_things
    if prototypes := _optional_part(Prototypes, "specimens", arrays):
        points = _part(LabelledPoints, "marks", arrays)
        examples = PatchExamples(prototypes, points, arrays["placed"], arrays["ubiquitous"], small)
    if network := _optional_part(Network, "network", arrays):
        if stored.deference is None:
            raise ValueError("the patch classifier has no deference")
        classifier = PatchClassifier(network, arrays["classes"], stored.deference, small)
    return RegionModel(quality, stored.added_words, examples, classifier, small)


def _detector(arrays: Arrays) -> Detector | None:
    if not (taught := _optional_part(Taught, "objects", arrays)):
        return None
    members = tuple(
        Member(
            _part(Proposer, f"proposer{n}", arrays), _part(Refiner, f"refiner{n}", arrays), knows
        )
        for n, knows in enumerate(arrays["members_know"])
    )
    calibration = _part(Calibration, "object_calibration", arrays)
    return Detector(taught, _part(Scaling, "object_scaling", arrays), members, calibration)


def _animals(arrays: Arrays) -> Animals | None:
    if not (finder := _optional_part(Finder, "animal_finder", arrays)):
        return None
    return Animals(
        finder, _part(Judge, "animal_judge", arrays), _part(Naming, "animal_naming", arrays)
    )


def _upgraded(quality: Quality) -> Quality:
    """The quality with `measurable` filled in for version 1, which counted no scenes."""
    words = (
        replace(word, measurable=word.examples >= FEWEST_SCENES) if word.scenes is None else word
        for word in quality.words
    )
    return replace(quality, words=tuple(words))


def _optional_part(kind: type[Part], name: str, arrays: Arrays) -> Part | None:
    return _part(kind, name, arrays) if any(key.startswith(f"{name}/") for key in arrays) else None


def _part(kind: type[Part], name: str, arrays: Arrays) -> Part:
    values = {field.name: arrays[f"{name}/{field.name}"] for field in fields(kind)}  # type: ignore[arg-type]
    return kind(**{key: array if array.ndim else array.item() for key, array in values.items()})
