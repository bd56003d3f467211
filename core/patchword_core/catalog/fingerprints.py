"""A number for each photo that changes with whatever the catalog says about its words.

It follows the content, and not serials alone, which a restored catalog hands out a second time.
"""

from zlib import crc32

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.catalog.database import Connection, select_among

# All that `library.words.read_words` reads: a photo, some numbers, and last some bytes.
_FACTS = (
    "SELECT photo, serial, lexicon, doubt, sampled, x'' FROM shortlists WHERE",
    "SELECT photo, accepted, made, CAST(spelling AS BLOB) "
    "FROM decisions CROSS JOIN words ON words.id = word WHERE",
    "SELECT photo, made, x'' FROM empty_photos WHERE",
    "SELECT photo, CAST(model AS BLOB) FROM done_photos WHERE",
    "SELECT photo, x'01' FROM outlines WHERE kind = 'rest' AND",
)
# Reading a range of photos costs this much less, for each, than picking them out.
_SPARSE = 2


def fingerprints(db: Connection, photos: Ints) -> Ints:
    """In the order of `photos`. The hash of numbers is the same in every process."""
    wanted, places = np.unique(photos, return_inverse=True)
    sums, known = wanted.astype(np.int64), wanted[wanted > 0].tolist()
    for query in _FACTS if known else ():
        if known[-1] - known[0] < _SPARSE * len(known):
            rows = db.execute(f"{query} photo BETWEEN ? AND ?", (known[0], known[-1]))
        else:
            rows = select_among(db, query + " photo IN ({})", known)  # type: ignore[assignment]
        pairs = ((row[0], hash((row[:-1], crc32(row[-1])))) for row in rows)
        owners, hashes = np.fromiter(pairs, np.dtype((np.int64, 2))).T
        at = wanted.searchsorted(owners)
        np.add.at(sums, at, hashes * (wanted[at] == owners))
    return sums[places]
