"""Scoring a model on a captioned folder."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from patchword_core.arrays import Floats
from patchword_core.catalog.stores import Stores
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files.captions.options import CaptionOptions
from patchword_core.learning import metrics
from patchword_core.learning.quality import measure
from patchword_core.model.format import fingerprint
from patchword_core.model.model import Model
from patchword_core.photos.extraction import extract
from patchword_core.predictions import Prediction
from patchword_core.progress import Progress
from patchword_core.records import Problem, Quality
from patchword_core.scanning.scan import NO_CAPTIONS_ADVICE, scan_folder
from patchword_core.training.examples import Example, read_captions
from patchword_core.training.mask_scoring import MaskScorer, PixelScores
from patchword_core.training.targets import Wording, truth_matrix

_BATCH = 32


@dataclass(frozen=True)
class Evaluation:
    """`top_n` is MLBoost's own score. `trained_on` counts the photos that the model had seen."""

    quality: Quality
    top_n: float
    baseline_top_n: float
    calibration_error: float
    pixels: PixelScores | None
    unknown_words: tuple[str, ...]
    trained_on: int
    problems: tuple[Problem, ...]


def evaluate_model(
    stores: Stores,
    folder: Path,
    model: Model,
    *,
    masks: Path | None = None,
    captions: CaptionOptions | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Neither stores predictions nor reads decisions."""
    progress = progress or Progress()
    wording = Wording(model.learned.choices, model.words)
    scorer = None if masks is None else MaskScorer(masks, model.words, wording)
    scan = scan_folder(stores, folder, captions, progress, check_pixels=False)
    captioned = read_captions(stores, folder, scan, progress)
    if not captioned:
        raise PatchwordError(f"No captions were found in {folder}. {NO_CAPTIONS_ADVICE}")
    used = {name for words in captioned.values() for word in words if (name := wording.one(word))}
    if used.isdisjoint(model.words):
        raise PatchwordError(f"No caption in {folder} has a word that this model knows.")

    problems, examples, fingerprints, score_rows, vote_rows = list(scan.problems), [], [], [], []
    for file, digest, prediction, votes in _run(
        stores, folder, list(captioned), model, workers, progress, problems
    ):
        examples.append(Example(folder, file, captioned[file]))
        fingerprints.append(fingerprint(digest))
        score_rows.append(prediction.scores)
        vote_rows.append(votes)
        try:
            if scorer:
                scorer.add(file, prediction)
        except UnreadableFile as error:
            problems.append(Problem(file, str(error)))

    truth, scores = truth_matrix(examples, wording, model.words), np.array(score_rows)
    present = truth == 1
    if not present.any():
        raise PatchwordError(f"No photo in {folder} with one of this model's words can be read.")
    frequency = np.broadcast_to(model.lexicon.counts * 1.0, truth.shape)
    return Evaluation(
        quality=measure(model.lexicon, truth, scores, model.learned.words_a_photo, False),
        top_n=float(metrics.top_n_scores(present, np.array(vote_rows)).mean()),
        baseline_top_n=float(metrics.top_n_scores(present, frequency).mean()),
        calibration_error=metrics.calibration_error(present, scores),
        pixels=scorer.scores() if scorer else None,
        unknown_words=tuple(sorted(used.difference(model.words))),
        trained_on=int(np.isin(fingerprints, model.learned.seen.fingerprints).sum()),
        problems=tuple(problems),
    )


def _run(
    stores: Stores,
    folder: Path,
    files: Sequence[str],
    model: Model,
    workers: int | None,
    progress: Progress,
    problems: list[Problem],
) -> Iterator[tuple[str, str, Prediction, Floats]]:
    """Each readable photo's file, digest and prediction, and MLBoost's own scores for it."""
    learned = model.learned
    with closing(
        extract(stores, folder, files, model.describer, workers=workers, progress=progress)
    ) as stream:
        while batch := list(islice(stream, _BATCH)):
            problems += [Problem(item.file, item.problem) for item in batch if item.problem]
            read = [item for item in batch if item.features]
            if features := [item.features for item in read if item.features]:
                bags = [learned.blob_scaling(photo["blobs"]) for photo in features]
                votes = learned.namer.booster.predict_proba(bags)
                for item, prediction, vote in zip(
                    read, model.predict(features), votes, strict=True
                ):
                    yield item.file, str(item.digest), prediction, vote
