"""How far the work on a folder has come, in counts of photos, and its spot check.

That is a random sample to review, which tells how well a model does in this very folder.
"""

from dataclasses import dataclass

import numpy as np

from patchword_core.errors import PatchwordError
from patchword_core.learning.scoring.ranges import ratio_range
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.folder_vectors import FolderVectors
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.words import PhotoWords, read_words
from patchword_core.records import Estimate, SpotCheck
from patchword_core.store.catalog import results
from patchword_core.vocabulary.spelling import word_key


@dataclass(frozen=True)
class Summary:
    """Counts of a folder's photos. `problems` are the photos that cannot be read.

    `unfamiliar` ones are unlike their model's training photos. `undescribed` ones have no vector.
    `finished` ones are outlined all over, and `dated` ones have a capture time. `new` ones have
    come since the user last finished.
    """

    photos: int
    annotated: int
    unreviewed: int
    problems: int
    empty: int = 0
    probably_empty: int = 0
    unfamiliar: int = 0
    spot_check: SpotCheck | None = None
    undescribed: int = 0
    finished: int = 0
    dated: int = 0
    # Those with stars, or a photo manager's mark of rejection.
    rated: int = 0
    new: int = 0


def summarise(
    folder: FolderFiles, table: WordTable, vectors: FolderVectors, generosity: float
) -> Summary:
    readable = folder.readable()
    return Summary(
        photos=len(folder.files),
        annotated=int(table.annotated.sum()),
        unreviewed=int((table.unreviewed & readable).sum()),
        problems=int((~readable).sum()),
        empty=int(table.empty.sum()),
        probably_empty=int(table.probably_empty.sum()),
        unfamiliar=int((~table.familiar).sum()),
        spot_check=read_spot_check(folder, table, generosity),
        undescribed=int((readable & ~vectors.described).sum()),
        dated=int(np.isfinite(folder.capture_times()).sum()),
        rated=int(np.count_nonzero(folder.headers.stars)),
        finished=int(folder.finished().sum()),
        new=int(folder.new().sum()),
    )


def draw_sample(folder: FolderFiles, table: WordTable, size: int) -> None:
    """Add photos that nobody has decided on. Another model's predictions end the check."""
    rows = np.flatnonzero(table.annotated & ~table.settled & ~table.sampled)
    if not len(rows):
        raise PatchwordError(
            "No photo is left to draw. A spot check needs photos that are annotated, and that "
            "have neither a caption nor a decision."
        )
    drawn = np.random.default_rng().permutation(folder.photos[rows])[:size]
    with folder.catalog.writing(durable=True) as db:
        results.set_sampled(db, drawn.tolist())


def read_spot_check(folder: FolderFiles, table: WordTable, generosity: float) -> SpotCheck | None:
    """The figures of the folder's spot check: first suggestions against the words now."""
    if not table.sampled.any():
        return None
    rows = np.flatnonzero(table.sampled)
    checked = rows[~table.unreviewed[rows]]
    photos = folder.photos[checked].tolist()
    with folder.catalog.reading() as db:
        first = results.shortlists(db, photos)
        now = read_words(db, photos, folder.headers.at(checked), folder.naming(db))
    counts = np.zeros((3, len(photos)))
    for column, (photo, words) in enumerate(zip(photos, now, strict=True)):
        known = words.lexicon.positions if words.lexicon else {}
        unreviewed = PhotoWords({}, words.lexicon, first[photo][1])
        suggested = {word_key(one.word) for one in unreviewed.shown(generosity)}
        true = {key for key, one in words.settled.items() if one.accepted and key in known}
        counts[:, column] = len(suggested & true), len(suggested), len(true)
    precision, recall = (
        Estimate(float(counts[0].sum() / wholes.sum()), ratio_range(counts[0], wholes))
        if wholes.any()
        else None
        for wholes in counts[1:]
    )
    return SpotCheck(len(rows), len(checked), precision, recall)
