"""Taking the results of MegaDetector and SpeciesNet into the catalog, as suggestions."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from patchword_core.errors import UnreadableFile
from patchword_core.folder.captions.file_cache import reader_version
from patchword_core.folder.stamps import version_of
from patchword_core.formats.detections import LIKELY_BOX, Detected, Detections, read_detections
from patchword_core.formats.reading.label_file import LabelFile, refusing_faults
from patchword_core.formats.reading.names import PhotoNames
from patchword_core.library.folder_files import FolderFiles
from patchword_core.options import CaptionOptions
from patchword_core.predictions import DETECTED, NO_OBJECTS, Lexicon, Objects, Prediction
from patchword_core.progress import Progress
from patchword_core.remedies import Message
from patchword_core.store.cache import Cache
from patchword_core.store.catalog import images, results
from patchword_core.store.database import chunks
from patchword_core.vocabulary.spelling import cleaned

_Found = Mapping[str, Sequence[Detected]]
_KINDS = frozenset({"animal", "person", "human", "vehicle"})
_BATCH = 64


def take_in_detections(
    cache: Cache, folder: FolderFiles, files: Sequence[str], progress: Progress
) -> None:
    """Store what the `files` found, in the place of the general suggestions for those photos.

    A photo gets them once for each version of the files, so that clearing or replacing the
    suggestions lasts. A stopped run goes on where it was.
    """
    root = folder.recogniser.folder
    with folder.catalog.reading() as db:
        collection = folder.place(db).collection
    identity = _digest(reader_version(), [(name, version_of(root / name)) for name in files])
    key, listing = f"detections:{_digest(identity, root, collection)}", _digest(folder.files)
    listed_then, *done = cache.rows(key) or [None]
    if listed_then == listing:
        return
    found = _read(root, files, folder, progress)
    every = [one for some in found.values() for one in some]
    words = tuple(sorted({one.word for one in every}))
    # The files' own thresholds have been applied, so every score must pass.
    threshold = 0.99 * min([LIKELY_BOX, *(one.score for one in every)])
    lexicon = Lexicon(
        DETECTED + _digest(identity, words),
        "suggested",
        words,
        counts=np.zeros(len(words), np.int64),
        thresholds=np.full(len(words), threshold),
        edges=np.empty((0, 2), np.int64),
        strengths=np.empty(0),
    )
    if words:
        new = sorted(found.keys() - done)
        _store(folder, {file: found[file] for file in new}, lexicon, progress)
    cache.put_rows(key, [listing, *found])


def _read(root: Path, files: Sequence[str], folder: FolderFiles, progress: Progress) -> _Found:
    """Each photo's results. Of two files, the one that names more species counts."""
    names, read = PhotoNames(root, folder.files, folder.contents.unlisted), []
    for name in files:
        file = LabelFile(root / name, name, CaptionOptions(), limit=Detections.limit)
        try:
            with refusing_faults(Detections.name):
                found = read_detections(file)
        except UnreadableFile as error:
            progress.note(Message(f"The suggestions in {name} are left out. ", error))
            continue
        photos = names.match(found, file.base).photos
        if lost := len(found) - len(photos):
            progress.note(f"{name}: {lost:,} of its names fit no photo here, or several.")
        read.append(
            {
                photo: [
                    one._replace(word=word) for one in found[key] if (word := cleaned(one.word))
                ]
                for key, photo in photos.items()
            }
        )
    read.sort(key=lambda found: len({one.word for some in found.values() for one in some} - _KINDS))
    return {photo: some for found in read for photo, some in found.items()}


def _store(folder: FolderFiles, found: _Found, lexicon: Lexicon, progress: Progress) -> None:
    progress.stage("Reading a detector's results", len(found), "photos")
    for files in chunks(list(found), _BATCH):
        photos = {}
        for file in files:
            # The library lists a photo that cannot be read among its problems.
            with suppress(UnreadableFile):
                photos[folder.recogniser.identify(file)] = found[file]
            progress.advance()
        with folder.catalog.writing() as db:
            number = results.add_lexicon(db, lexicon)
            for photo in photos.keys() - results.predicted_with(db, number, list(photos)):
                width, height = images.signature_of(db, photo)[:2]
                one = _prediction(photos[photo], lexicon.words, width, height)
                short = results.shortlist(one.scores, lexicon)._replace(presence=one.presence)
                results.store(db, photo, number, results.PackedPrediction.of(one), short)


def _prediction(
    found: Sequence[Detected], words: tuple[str, ...], width: int, height: int
) -> Prediction:
    scores = np.zeros(len(words), np.float32)
    for one in reversed(found):
        scores[words.index(one.word)] = one.score
    # A score of exactly 0 or 1 would be that of a word which a person has settled.
    scores = scores.clip(1e-6, 1 - 1e-6)
    objects = NO_OBJECTS
    if boxed := [one for one in found if one.box]:
        corner, size = np.hsplit(np.array([one.box for one in boxed]), 2)
        start, end = (np.rint(at.clip(0, 1) * (width, height)) for at in (corner, corner + size))
        objects = Objects(
            np.array([words.index(one.word) for one in boxed], np.int32),
            np.array([one.score for one in boxed], np.float32),
            np.hstack([start, np.maximum(end - start, 1)]).astype(np.int32),
            np.ones((len(boxed), 1, 1), bool),
        )
    return Prediction(
        width=width,
        height=height,
        scores=scores,
        node_potentials=np.log(scores) - np.log1p(-scores),
        edge_potentials=np.empty(0),
        segment_map=np.empty((0, 0), np.int32),
        distributions=np.empty((0, len(words))),
        segment_words=np.empty(0, np.int32),
        presence=float(bool(found)),
        objects=objects,
    )


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
