"""From described examples to a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from patchword_core.arrays import Arrays, Bools, Floats, Ints
from patchword_core.extraction.extractor import FeatureExtractor
from patchword_core.learning.animals.finder import ANIMAL_PREFIX, Candidates, Finder
from patchword_core.learning.animals.naming import fit_animals
from patchword_core.learning.familiarity import Familiarity
from patchword_core.learning.holdout import Holdout
from patchword_core.learning.patches.regions import RegionModel
from patchword_core.learning.scaling import Scaling
from patchword_core.learning.scoring.metrics import word_scores
from patchword_core.learning.scoring.quality import GroundTruth, with_naming_rates
from patchword_core.learning.segments.mlboost import MLBoost
from patchword_core.learning.segments.naming import fit_namer, support
from patchword_core.learning.segments.subjects import find_subjects
from patchword_core.learning.words.fitting import WordExamples, fit_words
from patchword_core.learning.words.hints import Hints
from patchword_core.learning.words.tree_crf import TreeCRF
from patchword_core.model.format import Learned, Seen, fingerprint, identified, vector_digests
from patchword_core.model.model import Model
from patchword_core.options import TrainOptions
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.predictions import Lexicon
from patchword_core.progress import Progress
from patchword_core.region_quality import RegionQuality
from patchword_core.store.stores import Stores
from patchword_core.training.evaluation_set import EvaluationSet
from patchword_core.training.examples import Example
from patchword_core.training.groups import TrainingGroups, group_examples
from patchword_core.training.targets import Wording, mention_matrix, truth_matrix
from patchword_core.vocabulary.renames import WordChoices

# A model keeps this many held-out scores, for comparing it with its successor.
_REMEMBERED_SCORES = 2_000_000


@dataclass(frozen=True, eq=False, slots=True)
class Described:
    """What learning needs of one photo, whose `number` is the catalog's.

    `named` holds the blobs of segments that the user named, and `areas` and `edges` each segment's
    shares of the photo and of the frame's edge. `candidates` may be animals.
    """

    example: Example
    fingerprint: int
    number: int
    vector: Floats
    blobs: Floats
    named: tuple[tuple[Floats, Outline], ...] = ()
    views: Floats | None = None
    areas: Floats = field(default_factory=lambda: np.ones(1))
    edges: Floats = field(default_factory=lambda: np.ones(1))
    candidates: Candidates | None = None

    @classmethod
    def of(cls, example: Example, digest: str, number: int, features: Arrays) -> "Described":
        named = tuple(_named_blobs(example, features))
        vector, blobs, views = features["vector"], features["blobs"], features.get("views")
        cut = features["segment_map"]
        areas = np.bincount(cut.ravel()) / cut.size
        rim = np.concatenate([cut[0], cut[-1], cut[:, 0], cut[:, -1]])
        edges = np.bincount(rim, minlength=len(areas)) / len(rim)
        found = Candidates.among(features) if f"{ANIMAL_PREFIX}looks" in features else None
        return cls(
            example, fingerprint(digest), number, vector, blobs, named, views, areas, edges, found
        )


class Survey(NamedTuple):
    """Photos from fixed cameras, in the order of `grouped`, and a finder of their animals."""

    photos: Sequence[Described]
    grouped: TrainingGroups
    finder: Finder


class Fitted(NamedTuple):
    """A model, and the fingerprints and ground truth of the photos that its quality rests on.

    The rest is about all its `photos`, in the order of `Seen`. Those that are `shown` have a word.
    `merit` is the sum of their held-out F1 and mAP.
    """

    model: Model
    scored: Ints
    ground_truth: GroundTruth
    photos: Sequence[Described]
    shown: Bools
    grouped: TrainingGroups
    holdout: Holdout
    merit: float


def fit_model(
    stores: Stores,
    photos: Sequence[Described],
    words: tuple[str, ...],
    extractor: FeatureExtractor,
    options: TrainOptions,
    choices: WordChoices,
    progress: Progress,
    survey: Survey | None = None,
) -> Fitted:
    """A model of whole photos or, if they are those of a `survey`, of their animals."""
    # In this order, renaming files or reordering folders matters only through the groups.
    photos = sorted(photos, key=lambda photo: photo.fingerprint)
    wording = Wording(choices, words)
    examples = [photo.example for photo in photos]
    truth = truth_matrix(examples, wording, words)
    unit_vectors = np.array([extractor.unit_vector({"vector": photo.vector}) for photo in photos])
    if survey:
        grouped = survey.grouped
    else:
        numbers, by = [photo.number for photo in photos], options.group_by
        grouped = group_examples(
            stores.catalog, examples, numbers, unit_vectors, truth == 1, words, by, progress
        )
    evaluation_set = EvaluationSet.of(examples, wording, words, grouped)
    holdout = replace(
        Holdout.of(truth, grouped.groups, grouped.bursts), sites=evaluation_set.site_labels
    )
    classic = extractor.features == "classic"

    vectors = np.array([photo.vector for photo in photos])
    vector_scaling = Scaling.fit(vectors, classic, extractor.vector_blocks)
    crf = TreeCRF(
        form=options.crf,
        edge_measure=options.edge_measure,
        graph=options.graph,
        random_state=options.seed,
    )
    views = [photo.views for photo in photos if photo.views is not None]
    hints = Hints.fit(_word_directions(stores, words, progress), views) if views else None
    hinted = hints(views) if hints else None
    empty = np.array([example.is_empty for example in examples])
    # Unweighted, a sample of the rejections would make a word look commoner than it is.
    stand_for = np.array([example.stands_for for example in examples], np.float32)
    weighted = replace(holdout, weights=holdout.weights * stand_for)
    blob_scaling = Scaling.fit(np.vstack([photo.blobs for photo in photos[:2000]]), classic)
    bags = [blob_scaling(photo.blobs).astype(photo.blobs.dtype) for photo in photos]
    mentions = mention_matrix(examples, wording, words, truth)
    word_examples = WordExamples(
        vectors, hinted, truth, empty, grouped.frames, weighted, mentions, bags
    )
    if survey:
        candidates = [photo.candidates for photo in photos if photo.candidates]
        fitted, animals = fit_animals(crf, survey.finder, candidates, word_examples, progress)
    else:
        fitted, animals = fit_words(crf, vector_scaling, word_examples, progress), None
    scores = fitted.held_out[0].scores

    booster = MLBoost(
        form=options.boosting,
        n_concepts=options.concepts,
        n_rounds=options.rounds,
        vote=options.vote,
        random_state=options.seed,
    )
    named = [
        (blob_scaling(blob), words.index(held.word))
        for photo in photos
        for blob, outline in photo.named
        for held in wording.outlines(photo.example, [outline])
        if held.word in words
    ]
    supports = support(scores, crf.thresholds_)
    subjects = find_subjects(
        bags,
        [photo.areas for photo in photos],
        [photo.edges for photo in photos],
        truth == 1,
        (supports == 1) & (fitted.rates < 1),
        np.isin(np.arange(len(words)), fitted.omissions.backdrops if fitted.omissions else ()),
        holdout.groups,
        options.background,
        options.seed,
    )
    namer = fit_namer(booster, bags, truth, holdout, supports, named, subjects, progress)

    progress.stage("Measuring quality")
    counts = (truth == 1).sum(axis=0)
    tree = crf.edges_, crf.strengths_
    lexicon = Lexicon("", "trained", words, counts, crf.thresholds_, *tree, choices.renamed)
    fingerprints = np.array([photo.fingerprint for photo in photos], np.int64)
    words_a_photo = counts.sum() / len(photos)
    quality = evaluation_set.quality(lexicon, fitted.held_out, words_a_photo, bool(survey))
    if omissions := fitted.omissions:
        rates = dict(zip(words, fitted.rates.tolist(), strict=True))
        quality = with_naming_rates(quality, rates, omissions.lower_bounds)
    learned = Learned(
        extractor=extractor,
        options=options,
        choices=choices,
        lexicon=replace(lexicon, held_out=evaluation_set.tally(fitted.held_out, bool(survey))),
        quality=replace(
            quality,
            model_labelled=any(one.model_labelled for one in examples),
            group_by=options.group_by,
            accepted_in_bulk=evaluation_set.accepted_in_bulk,
        ),
        vector_scaling=fitted.scaling,
        blob_scaling=blob_scaling,
        crf=crf,
        namer=namer,
        hints=hints,
        seen=Seen(fingerprints, scores[: _REMEMBERED_SCORES // len(words)].astype(np.float16)),
        presence=fitted.presence,
        pooling=fitted.pooling,
        omissions=fitted.omissions,
        seen_vectors=vector_digests(vectors) if fitted.omissions else None,
        photo_familiarity=Familiarity.of_photos(
            unit_vectors, holdout, np.random.default_rng(options.seed)
        ),
        regions=RegionModel(
            RegionQuality(bool(subjects or animals)),
            small_things=bool(subjects and subjects.are_small and not animals),
        ),
        animals=animals,
    )
    held_out = word_scores(holdout.fair(truth), lexicon.choose(scores), scores, holdout.weights)
    return Fitted(
        Model(identified(learned)),
        fingerprints[evaluation_set.rows],
        evaluation_set.ground_truth,
        photos,
        (truth == 1).any(axis=1),
        grouped,
        holdout,
        held_out.f1 + held_out.mean_average_precision,
    )


def _word_directions(stores: Stores, words: Sequence[str], progress: Progress) -> Floats:
    """The words' SigLIP vectors. The model keeps them, so the text tower runs only here."""
    from patchword_core.extraction.backbones.siglip import Siglip
    from patchword_core.extraction.siglip_vectors import WordVectors

    # The tower reads only short texts with a letter or digit in them.
    readable = [word[-60:] if any(map(str.isalnum, word[-60:])) else "something" for word in words]
    vectors = WordVectors(stores, Siglip.load(stores.places, progress).weights)
    return vectors.rule_for(readable, progress).directions


def _named_blobs(example: Example, features: Arrays) -> Iterator[tuple[Floats, Outline]]:
    """The blobs of the segments that lie mostly within one of the user's outlines of a word."""
    segment_map = features["segment_map"]
    areas = np.bincount(segment_map.ravel())
    for outline in example.outlines:
        if outline.word and not outline.denied and outline.kind in ("segment", "drawn"):
            window, inside = outline.area.window(segment_map.shape)
            covered = np.bincount(segment_map[window][inside], minlength=len(areas))
            for blob in features["blobs"][covered > areas / 2]:
                yield blob, outline
