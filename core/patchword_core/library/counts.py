"""Counts: how many of each subfolder's photos have each word, and each photo's objects."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np

from patchword_core.arrays import Bools
from patchword_core.figures import trust_in_counts
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.view import PhotoView
from patchword_core.outlines.geometry.outline import is_finished
from patchword_core.records import SpotCheck
from patchword_core.vocabulary.spelling import word_key


@dataclass
class Tally:
    """Numbers of photos: in all, still to review, that show nothing, and with each word."""

    photos: int = 0
    unreviewed: int = 0
    empty: int = 0
    words: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        self.photos += other.photos
        self.unreviewed += other.unreviewed
        self.empty += other.empty
        self.words.update(other.words)


@dataclass(frozen=True)
class FolderCounts:
    """One folder with its subfolders: what captions and decisions say, and what the model adds.

    The photos of `suggested` are those with nothing accepted, and its empty ones are only probably
    so. Its words and its `unreviewed` are those of all the photos.
    """

    name: str
    accepted: Tally = field(default_factory=Tally)
    suggested: Tally = field(default_factory=Tally)


@dataclass(frozen=True)
class Counts:
    """The counts of words by folder.

    The first of `folders` is the whole. `verdict` says how far to trust the suggested part.
    """

    words: tuple[str, ...]
    folders: list[FolderCounts]
    verdict: str


def known_rows(table: WordTable, accepted_only: bool) -> Bools:
    """The rows that a caption, the user or else a model says anything about."""
    if accepted_only:
        return table.having(accepted=True) | ~table.unreviewed
    return (
        table.having(accepted=True) | table.having(accepted=False) | table.annotated | table.empty
    )


def count_words(
    files: Sequence[str],
    table: WordTable,
    among: Bools,
    accepted_only: bool,
    check: SpotCheck | None,
) -> Counts:
    """The counts of the words in some rows. Photos that are not known are left out."""
    among, numbers = among & known_rows(table, accepted_only), dict[str, int]()
    folders = np.array(
        [numbers.setdefault(file.rpartition("/")[0], len(numbers)) for file in files], int
    )

    def by_folder(rows: Bools) -> list[int]:
        counts: list[int] = np.bincount(folders[rows & among], minlength=len(numbers)).tolist()
        return counts

    waiting = table.unreviewed
    is_accepted = table.having(accepted=True) | ~waiting
    sure = [
        Tally(photos, 0, empty)
        for photos, empty in zip(by_folder(is_accepted), by_folder(table.empty), strict=True)
    ]
    guessed = list(
        map(Tally, *map(by_folder, (~is_accepted, waiting, table.probably_empty & waiting)))
    )
    for tallies in (sure,) if accepted_only else (sure, guessed):
        rows, words = table.pairs(among, accepted=tallies is sure)
        pairs = Counter(zip(folders[rows].tolist(), words.tolist(), strict=True))
        for (number, word), photos in pairs.items():
            tallies[number].words[table.spellings[word]] = photos
    totals: dict[PurePosixPath, FolderCounts] = {}
    for name, accepted, suggested in zip(numbers, sure, guessed, strict=True):
        if not (accepted.photos or suggested.photos):
            continue
        for folder in (PurePosixPath(name), *PurePosixPath(name).parents):
            total = totals.setdefault(folder, FolderCounts(str(folder)))
            total.accepted.add(accepted)
            total.suggested.add(suggested)
    whole = totals.get(PurePosixPath(), FolderCounts(""))
    return Counts(
        tuple(sorted(whole.accepted.words + whole.suggested.words, key=word_key)),
        [totals[folder] for folder in sorted(totals)],
        trust_in_counts(whole.suggested.unreviewed, check),
    )


class ObjectCount(NamedTuple):
    """How many objects of a word a photo has.

    An "accepted" count is the user's and whole, and a "suggested" one rests on a model. A "partial"
    one is of what the user has outlined so far, or has a crowd beside it, so there may be more.
    """

    word: str
    objects: int
    state: Literal["accepted", "suggested", "partial"]


def count_objects(
    view: PhotoView,
    words: Iterable[str],
    accepted_only: bool = False,
    stated: Mapping[str, int] = MappingProxyType({}),
) -> Iterator[ObjectCount]:
    """The photo's count of each of the words. One of which nothing is known has none, and not 0.

    A number that someone has `stated` outweighs the objects.
    """
    found = Counter(
        word_key(one.word) for one in view.objects if not (accepted_only and one.is_guess)
    )
    detected = set() if accepted_only else set(map(word_key, view.detected_words))
    present = {word_key(one.word) for one in view.words if one.state == "accepted"}
    absent = set(map(word_key, view.rejected))
    crowded = {word_key(one.word or "") for one in view.drawn if one.crowd}
    for word in words:
        key = word_key(word)
        # A caption may give a finished photo a word that nobody has outlined.
        is_whole = is_finished(view.drawn, word) and (found[key] or key not in present)
        if word in stated:
            yield ObjectCount(word, stated[word], "accepted")
        elif key in crowded:
            yield ObjectCount(word, found[key], "partial")
        elif is_whole or view.empty or key in absent:
            yield ObjectCount(word, found[key], "accepted")
        elif key in detected and not view.finished:
            yield ObjectCount(word, found[key], "suggested")
        elif found[key] or key in present:
            yield ObjectCount(word, found[key], "partial")
