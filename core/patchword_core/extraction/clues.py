"""What file names and the catalog say about which photos belong together."""

import re
from collections.abc import Generator, Iterator, Sequence
from itertools import islice

import numpy as np

from patchword_core.arrays import Floats, Pixels
from patchword_core.extraction.extracting import Extracted, Extractor
from patchword_core.extraction.extractor import finds_animals
from patchword_core.folder.signatures import miniature_of
from patchword_core.learning.scenes.grouping import Clues, find_runs
from patchword_core.store.catalog.images import capture_times, signature_of
from patchword_core.store.database import Database

# The last number in a file's own name, before its extension.
_NUMBERED = re.compile(r"(.*?)([0-9]{1,15})([^0-9/]*)\.[^./]*", re.DOTALL)


def read_clues(
    catalog: Database, files: Sequence[str], photos: Sequence[int], vectors: Floats
) -> Clues:
    """The clues for `files`, which have forward slashes and are the catalog's `photos`."""
    with catalog.reading() as db:
        times = capture_times(db, photos)
    known: dict[tuple[str, ...], int] = {}
    series, numbers = np.zeros((2, len(files)), np.int64)
    for row, file in enumerate(files):
        match = _NUMBERED.fullmatch(file)
        series[row] = known.setdefault(match.group(1, 3) if match else (file,), len(known))
        numbers[row] = int(match[2]) if match else 0
    moments = np.array([times.get(photo, np.nan) for photo in photos])
    return Clues(vectors, read_miniatures(catalog, photos), moments, series, numbers)


def read_miniatures(catalog: Database, photos: Sequence[int]) -> Pixels:
    with catalog.reading() as db:
        return np.array([miniature_of(signature_of(db, photo)) for photo in photos])


def whole_runs(
    catalog: Database, stream: Iterator[Extracted], extractor: Extractor, size: int
) -> Generator[tuple[list[Extracted], list[int]], None, None]:
    """Batches of about `size` that split no run of frames, with each readable item's run."""
    waiting: list[Extracted] = []
    while True:
        more = list(islice(stream, size))
        waiting += more
        read = [(n, one, one.features) for n, one in enumerate(waiting) if one.features]
        runs: list[int] = []
        if read:
            files, photos = zip(*((one.file, one.photo or 0) for _, one, _ in read), strict=True)
            vectors = np.array([extractor.unit_vector(features) for *_, features in read])
            clues = read_clues(catalog, files, photos, vectors)
            runs = find_runs(clues, finds_animals(extractor)).tolist()
        if not more:
            yield waiting, runs
            return
        # The last run may go on.
        whole = runs.index(runs[-1]) if runs else 0
        end = read[whole][0] if runs else len(waiting)
        yield waiting[:end], runs[:whole]
        waiting = waiting[end:]
