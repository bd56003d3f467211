"""How far the work on a folder has come, in counts of photos."""

from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.folder_vectors import FolderVectors
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.spot_check import read_spot_check
from patchword_core.records import SpotCheck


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
    problems = list(folder.problems())
    return Summary(
        photos=len(folder.files),
        annotated=int(table.annotated.sum()),
        unreviewed=int(table.unreviewed.sum() - table.unreviewed[problems].sum()),
        problems=len(problems),
        empty=int(table.empty.sum()),
        probably_empty=int(table.probably_empty.sum()),
        unfamiliar=int((~table.familiar).sum()),
        spot_check=read_spot_check(folder, table, generosity),
        undescribed=len(undescribed_rows(folder, vectors)),
        dated=int(np.isfinite(folder.capture_times()).sum()),
        rated=int(np.count_nonzero(folder.headers.stars)),
        finished=int(folder.finished().sum()),
        new=int(folder.new().sum()),
    )


def undescribed_rows(folder: FolderFiles, vectors: FolderVectors) -> Ints:
    rows = ~vectors.described
    rows[list(folder.problems())] = False
    return np.flatnonzero(rows)
