"""A number for each photo that changes with whatever the catalog says about its words.

It follows the content, and not serials alone, which a restored catalog hands out a second time.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any
from zlib import crc32

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.store.database import Connection, select_among

# All that `library.words.read_words` reads. The first column is the photo.
_NUMBERS = (
    "SELECT photo, serial, lexicon, doubt, sampled FROM shortlists WHERE",
    "SELECT photo, made FROM empty_photos WHERE",
    "SELECT photo, step FROM removals WHERE",
    "SELECT photo FROM shown_outlines WHERE kind = 'rest' AND",
)
# These end in bytes, whose own hash differs from one process to the next.
_TEXTS = (
    "SELECT photo, accepted, made, how IS 'file', CAST(spelling AS BLOB) "
    "FROM decisions CROSS JOIN words ON words.id = word WHERE",
    "SELECT photo, CAST(model AS BLOB) FROM done_photos WHERE",
)
# Reading a range of photos costs this much less, for each, than picking them out.
_SPARSE = 2
_BATCH = 500


def checksums(db: Connection, photos: Ints) -> Ints:
    """Each photo's checksum, in the order of `photos`."""
    wanted, places = np.unique(photos, return_inverse=True)
    sums, known = wanted.astype(np.int64), wanted[wanted > 0].tolist()
    for query in (*_NUMBERS, *_TEXTS) if known else ():
        rows = _select(db, query, known)
        while batch := list(islice(rows, _BATCH)):
            owners = np.array([row[0] for row in batch])
            facts = [(row[:-1], crc32(row[-1])) for row in batch] if query in _TEXTS else batch
            at = wanted.searchsorted(owners)
            np.add.at(sums, at, np.array(list(map(hash, facts))) * (wanted[at] == owners))
    return sums[places]


def _select(db: Connection, query: str, photos: list[int]) -> Iterator[Any]:
    if photos[-1] - photos[0] < _SPARSE * len(photos):
        return db.execute(f"{query} photo BETWEEN ? AND ?", (photos[0], photos[-1]))
    return select_among(db, query + " photo IN ({})", photos)
