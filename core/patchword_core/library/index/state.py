"""The index at one moment, and its snapshot in the cache.

Nothing in a snapshot is taken on trust. A row is used only for a file that has the very same
checksum now, and the rest are read afresh.
"""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any, Self
from zlib import crc32

import numpy as np

from patchword_core.arrays import Arrays, Ints
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index.lessons import Lessons
from patchword_core.library.index.relabelling import relabelling
from patchword_core.library.index.row_items import NO_SOURCE
from patchword_core.library.index.rows import IndexRows
from patchword_core.library.index.word_numbers import WordNumbers
from patchword_core.library.naming import NamedLexicon, Naming
from patchword_core.library.words import read_words
from patchword_core.store.catalog import results
from patchword_core.store.catalog.words import decided_words
from patchword_core.store.database import Connection, select_among
from patchword_core.vocabulary.renames import WordChoice, WordChoices

# A checksum covers all that `library.words.read_words` reads. The first column is the photo.
_NUMBERS = (
    "SELECT photo, serial, lexicon, doubt, sampled FROM shortlists WHERE",
    "SELECT photo, made FROM empty_photos WHERE",
    "SELECT photo, step, synced FROM removals WHERE",
    "SELECT photo FROM shown_outlines WHERE kind = 'rest' AND",
)
# These end in bytes, whose own hash differs from one process to the next.
_TEXTS = (
    "SELECT photo, accepted, made, how IS 'file', how IS 'unseen', CAST(spelling AS BLOB) "
    "FROM decisions CROSS JOIN words ON words.id = word WHERE",
    "SELECT photo, CAST(model AS BLOB) FROM done_photos WHERE",
)
# Reading a range of photos costs this much less, for each, than picking them out.
_SPARSE = 2
_BATCH = 500


class IndexState:
    """A folder's rows and lessons under one `naming`. The `unread` rows are out of date."""

    def __init__(self, count: int, naming: Naming) -> None:
        self.naming = naming
        self.rows = IndexRows(count, WordNumbers(naming.renames))
        self.lessons = Lessons(self.rows, count)
        self.unread = np.ones(count, bool)
        self._checksums = np.zeros(count, np.int64)

    def read(self, db: Connection, folder: FolderFiles, rows: Ints) -> int:
        """Bring some rows up to date, and return how many of them had to be read for that."""
        photos, headers = folder.photos[rows], folder.headers
        checksums = _photo_checksums(db, photos) + headers.checksums[rows]
        followed = self._follow_guess(db, folder, rows, checksums - self._checksums[rows])
        if len(rest := np.setdiff1d(rows, followed, assume_unique=True)):
            found = read_words(db, folder.photos[rest].tolist(), headers.at(rest), self.naming)
            self.rows.set(rest, found)
            self.lessons.set(rest, found)
        self._checksums[rows], self.unread[rows] = checksums, False
        return len(rest)

    def _follow_guess(self, db: Connection, folder: FolderFiles, rows: Ints, gains: Ints) -> Ints:
        """Follow a word that was accepted unseen in many rows, by reading only the first of them.

        The `gains` of their checksums tell which have had nothing but that same decision. Returns
        the rows that now need no reading.
        """
        bare = self.rows.bare(rows) & self.lessons.knows(rows)
        rows, gains = rows[bare], gains[bare]
        photos = folder.photos[rows].tolist()
        query = f"{_TEXTS[0]} how = 'unseen' AND accepted AND photo = ?"
        if not (photos and (decided := db.execute(query, photos[:1]).fetchone())):
            return rows[:0]
        same = gains == [_text_hash((photo, *decided[1:])) for photo in photos]
        same &= self.rows.offsets[rows] == self.rows.offsets[rows[0]]
        (first,) = read_words(db, photos[:1], folder.headers.at(rows[:1]), self.naming)
        if not (same[0] and first.settled and first.lexicon and first.scores is None):
            return rows[:0]
        ((key, guess),) = first.settled.items()
        # A merged word has several scores, of which the index keeps one.
        if len(first.lexicon.positions.get(key, ())) != 1:
            return rows[:0]
        rows, scores = self.rows.accept_listed(rows[same], guess)
        self.lessons.add_alike(rows, guess.word, first.examples[guess.word], scores)
        return rows

    def rename(self, db: Connection, naming: Naming, folder: FolderFiles) -> bool:
        """Follow a change of words, if it can be. Only merges and removals leave rows unread."""
        words = {*folder.headers.words, *decided_words(db, folder.place(db).collection)}
        plan, numbers = relabelling(db, self.naming, naming, words), self.rows.numbers
        if plan is None:
            return False
        if earlier := list(map(numbers.number, plan.reread)):
            self.unread[self.rows.rows_with(earlier)] = True
            self.unread[self.lessons.refit(earlier)] = True
            self.lessons.rescore(self.unread)
        kinds = numbers.kinds()
        self.rows.respell(numbers.relabel(plan, naming.renames))
        self.lessons.refit([at for at, kind in enumerate(kinds) if kind != numbers.kinds()[at]])
        self.lessons.refit(list(map(numbers.number, plan.arriving)))
        self.naming = naming
        return True

    def save(self) -> Arrays:
        """The snapshot, as arrays. No row may be unread."""
        numbers = {lexicon: number for number, lexicon in self.naming.lexicons().items()}
        about = {
            "choices": list(self.naming.choices.by_word().values()),
            "lexicons": [
                [numbers[one], *_traits(one)] for one in self.rows.numbers.lexicons.values()
            ],
            "words": self.rows.numbers.save(),
        }
        own = {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)}
        return own | {"checksums": self._checksums} | self.rows.save() | self.lessons.save()

    @classmethod
    def restored(cls, db: Connection, saved: Arrays, folder: FolderFiles) -> Self | None:
        """The state in a snapshot, or None if it has other models or words have come back."""
        about, now = json.loads(saved["about"].tobytes()), folder.naming(db)
        choices = WordChoices.of(map(WordChoice._make, about["choices"]))
        naming = Naming(choices) if choices.differences(now.choices) else now
        lexicons = []
        for numbers, *traits in about["lexicons"]:
            number = tuple(numbers)
            if not results.has_lexicon(db, number) or _traits(naming.lexicon(db, number)) != traits:
                return None
            lexicons.append(naming.lexicon(db, number))
        state = cls(len(folder.files), naming)
        state._checksums = _photo_checksums(db, folder.photos) + folder.headers.checksums
        sources = _sources(saved["checksums"], state._checksums)
        state.unread = sources == NO_SOURCE
        state.rows.numbers.restore(about["words"], lexicons)
        state.rows.restore(saved, sources)
        state.lessons.restore(saved, sources)
        # Or else every model that the folder ever had would stay in its snapshots.
        if len(state.rows.used_offsets()) < len(lexicons):
            return None
        return state if naming is now or state.rename(db, now, folder) else None


def _traits(lexicon: NamedLexicon) -> list[object]:
    return [lexicon.named.id, dict(lexicon.trained_with)]


def _sources(saved: Ints, now: Ints) -> Ints:
    """For each checksum now, a saved row that has it: its own if it can be, or NO_SOURCE."""
    order = np.argsort(saved)
    nearest = order[saved.searchsorted(now, sorter=order).clip(max=len(saved) - 1)]
    own = np.arange(len(now)).clip(max=len(saved) - 1)
    return np.where(saved[own] == now, own, np.where(saved[nearest] == now, nearest, NO_SOURCE))


def _photo_checksums(db: Connection, photos: Ints) -> Ints:
    """A number for each photo that changes with whatever the catalog says about its words.

    It follows the content, and not serials alone, which a restored catalog hands out a second time.
    """
    wanted, places = np.unique(photos, return_inverse=True)
    sums, known = wanted.astype(np.int64), wanted[wanted > 0].tolist()
    for query in (*_NUMBERS, *_TEXTS) if known else ():
        rows = _select(db, query, known)
        while batch := list(islice(rows, _BATCH)):
            owners = np.array([row[0] for row in batch])
            hashes = list(map(_text_hash if query in _TEXTS else hash, batch))
            at = wanted.searchsorted(owners)
            np.add.at(sums, at, np.array(hashes) * (wanted[at] == owners))
    return sums[places]


def _text_hash(row: tuple[Any, ...]) -> int:
    return hash((row[:-1], crc32(row[-1])))


def _select(db: Connection, query: str, photos: list[int]) -> Iterator[Any]:
    if photos[-1] - photos[0] < _SPARSE * len(photos):
        return db.execute(f"{query} photo BETWEEN ? AND ?", (photos[0], photos[-1]))
    return select_among(db, query + " photo IN ({})", photos)
