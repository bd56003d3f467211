"""Gathering from the catalog what some photos' views, or their lessons for a model, need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from patchword_core.arrays import Bools
from patchword_core.catalog import decisions, photos, results
from patchword_core.catalog.database import Connection
from patchword_core.catalog.photos import FileRecord
from patchword_core.library.folder_files import NOT_KNOWN, FolderFiles
from patchword_core.library.view import (
    PhotoView,
    Stored,
    build_view,
    rejected_words,
    standing,
)
from patchword_core.library.words import ReviewedWord, rescored, settle


@dataclass(frozen=True, eq=False)
class SegmentDecision:
    mask: Bools
    word: str


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one photo can teach a model. Nobody has confirmed the `suggested` words."""

    accepted: tuple[str, ...]
    rejected: tuple[str, ...]
    segments: tuple[SegmentDecision, ...]
    suggested: tuple[str, ...]


def read_views(roll: FolderFiles, files: Sequence[str], generosity: float) -> Iterator[PhotoView]:
    """Read together, because the CRF takes hardly longer for many photos than for one."""
    roll.rows(files)
    keys = [roll.recogniser.key(file) for file in files]
    with roll.catalog.reading() as db:
        records = photos.files_at(db, keys)
        stored = [_read(db, roll, f, records.get(key)) for f, key in zip(files, keys, strict=True)]
    unsettled = [
        (photo, photo.vocabulary, vars(photo.prediction), fixed)
        for photo in stored
        if photo.prediction and photo.vocabulary and (fixed := photo.vocabulary.fixed(photo.given))
    ]
    for photo, scores in rescored(unsettled):
        assert photo.prediction is not None
        photo.prediction = replace(photo.prediction, scores=scores)
    return (build_view(photo, generosity) for photo in stored)


def read_evidence(
    roll: FolderFiles, files: Sequence[str], summaries: Sequence[Sequence[ReviewedWord]]
) -> Iterator[tuple[str, Evidence]]:
    numbers = roll.photos[roll.rows(files)].tolist()
    with roll.catalog.reading() as db:
        verdicts, regions = decisions.verdicts_of(db, numbers), decisions.regions_of(db, numbers)
    for file, photo, words in zip(files, numbers, summaries, strict=True):
        given = settle((), verdicts[photo], None)
        named = standing(regions[photo], given)
        if words or given or named:
            evidence = Evidence(
                accepted=tuple(word.word for word in words if word.state == "accepted"),
                rejected=rejected_words(given),
                segments=tuple(SegmentDecision(region.mask, region.word) for region in named),
                suggested=tuple(word.word for word in words if word.state == "suggested"),
            )
            yield file, evidence


def _read(db: Connection, roll: FolderFiles, file: str, record: FileRecord | None) -> Stored:
    carried = roll.carried(file)
    photo = (record.readable_photo if record else None) or NOT_KNOWN
    size, prediction, vocabulary = carried.size, None, None
    if found := results.load(db, photo):
        vocabulary, prediction = roll.vocabulary(db, found[0]), found[1].unpack()
        size = prediction.width, prediction.height
    elif photo:
        size = photos.look_of(db, photo)[:2]
    return Stored(
        file=file,
        size=size,
        problem=record.problem if record else carried.problem,
        prediction=prediction,
        vocabulary=vocabulary,
        given=settle(carried.words, decisions.verdicts_of(db, [photo])[photo], vocabulary),
        regions=decisions.regions_of(db, [photo])[photo],
    )
