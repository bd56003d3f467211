"""The events and places that a folder's photos are offered, by their times, positions and folders.

Like a lesson, an offer follows from the accepted words alone, so nothing about it is stored.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from patchword_core.arrays import Bools, Ints
from patchword_core.learning.context.occasions import Context, numbered
from patchword_core.learning.context.offers import Offers, Reason, offer
from patchword_core.learning.context.variety import MOST_PHOTOS, ONE_THING, least_cosine
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.folder_vectors import FolderVectors
from patchword_core.library.index.rows import IndexRows
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.words import PhotoWords, ReviewedWord

# For each reason: a score that ranks it, a note beside the word, and a sentence about a group.
_REASONS = {
    Reason.OCCASION: (0.95, "same outing", "Taken on {day}, among photos that have this word."),
    Reason.POSITION: (0.9, "same place", "Taken at the same place as photos that have this word."),
    Reason.BETWEEN: (0.8, "same trip", "Taken on {day}, between photos that have this word."),
    Reason.DAY: (0.7, "same day", "Taken on {day}, the same day as photos that have this word."),
    Reason.FOLDER: (0.6, "same folder", "In “{folder}”, whose keyworded photos have this word."),
}
_SCORES = np.array([_REASONS[reason][0] for reason in Reason], np.float32)
# A new word is judged from this many decisions, if it is on this share of its occasions' photos.
_FEWEST_OF_AN_OUTING, _WHOLE = 12, 0.8
_NO_OFFERS = Offers(*np.zeros((3, 0), np.int32))


@dataclass(frozen=True)
class Offer:
    """The photos of one day, place or folder that are offered a word. `more` such groups wait."""

    files: list[str]
    reason: str
    more: int


class FolderOffers:
    """A folder's offers, sorted by row. They are found again only when their grounds change."""

    def __init__(self, folder: FolderFiles) -> None:
        self._folder, self._edition = folder, -1
        self._context: Context | None = None
        self._nested: Bools = np.zeros(0, bool)
        self._by_kind: dict[str, tuple[Ints, list[Offers]]] = {}
        self._offers = _NO_OFFERS
        self._spellings: Sequence[str] = ()

    def outings(self, rows: IndexRows, vectors: FolderVectors) -> set[int]:
        """The new words that the user has given to whole outings, whatever their photos show.

        Until a training judges them they count as events, so that no lesson spreads them.
        """
        kinds = rows.numbers.known_kinds()
        items = rows.settled_items([word for word, kind in enumerate(kinds) if kind is None])
        items = items[items["accepted"] & vectors.described[items["row"]]]
        counts = np.bincount(items["word"][items["decided"]])
        found, described = set(), np.flatnonzero(vectors.described)
        for word in np.flatnonzero(counts >= _FEWEST_OF_AN_OUTING).tolist():
            context, own = self._current_context(), np.sort(items["row"][items["word"] == word])
            counted = np.bincount(context.occasions[own])
            there = np.bincount(context.occasions)[np.flatnonzero(counted)].sum()
            if context.dated[own].all() and _WHOLE * there <= len(own) < len(described):
                rest = np.setdiff1d(described, own, assume_unique=True)
                centre = vectors.at(rest[:: 1 + len(rest) // MOST_PHOTOS]).mean(axis=0)
                fullest = own[context.occasions[own] == counted.argmax()]
                looks = vectors.at(fullest[:: 1 + len(fullest) // MOST_PHOTOS])
                if least_cosine(looks, centre, np.zeros((len(looks), 0), bool)) < ONE_THING:
                    found.add(word)
        return found

    def follow(self, rows: IndexRows) -> None:
        """Bring the offers up to date with the index."""
        numbers, parts = rows.numbers, [_NO_OFFERS]
        kinds = np.array(numbers.kinds(), str)
        settled = rows.settled_items(np.flatnonzero(np.isin(kinds, ("event", "place"))).tolist())
        self._offers, self._spellings = _NO_OFFERS, numbers.spellings
        accepted = settled[settled["accepted"]]
        if not len(accepted):
            return
        context = self._current_context()
        pairs = np.sort(accepted["row"].astype(np.int64) * len(kinds) + accepted["word"])
        pairs = np.array(np.divmod(pairs, len(kinds)))
        for kind in ("event", "place"):
            own = pairs[:, (kinds == kind)[pairs[1]]]
            if kind not in self._by_kind or not np.array_equal(own, self._by_kind[kind][0]):
                captioned = self._folder.headers.checksums != 0
                found = offer(
                    context, own[0], own[1], captioned, self._nested, are_places=kind == "place"
                )
                self._by_kind[kind] = own, found
            parts += self._by_kind[kind][1]
        offers = Offers._make(map(np.concatenate, zip(*parts, strict=True)))
        rejected = settled[~settled["accepted"]]
        is_wanted = ~np.array(list(map(numbers.renames.is_never_suggested, numbers.spellings)))
        is_open = rows.open & self._folder.readable()
        is_rejected = np.isin(
            offers.rows.astype(np.int64) * len(kinds) + offers.words,
            rejected["row"].astype(np.int64) * len(kinds) + rejected["word"],
        )
        offers = offers.where(is_open[offers.rows] & is_wanted[offers.words] & ~is_rejected)
        self._offers = offers.where(np.argsort(offers.rows, kind="stable"))

    def lay_over(self, rows: Sequence[int], found: Sequence[PhotoWords]) -> list[PhotoWords]:
        """`found`, which holds the words of `rows`, with their offers."""
        offers = self._offers
        starts, ends = (offers.rows.searchsorted(rows, side) for side in ("left", "right"))
        return [
            words._replace(offered=tuple(map(self._word, range(start, end))))
            if end > start
            else words
            for words, start, end in zip(found, starts, ends, strict=True)
        ]

    def tabulate(self, table: WordTable) -> WordTable:
        """`table` with the offers among its suggestions."""
        rows, words, reasons = self._offers
        if not len(rows):
            return table
        return replace(
            table,
            suggested_rows=np.concatenate([table.suggested_rows, rows]),
            suggested_words=np.concatenate([table.suggested_words, words]),
            suggested_scores=np.concatenate([table.suggested_scores, _SCORES[reasons]]),
        )

    def first(self, word: int, among: Bools) -> Offer | None:
        """The word's surest group of photos `among` some rows, and of those the earliest."""
        rows, _, reasons = self._offers.where(
            (self._offers.words == word) & among[self._offers.rows]
        )
        if not len(rows):
            return None
        context = self._current_context()
        groups = np.select(
            [reasons == Reason.POSITION, reasons == Reason.FOLDER],
            [0, context.folders[rows]],
            context.days[rows],
        )
        each, numbers = np.unique([reasons, groups], axis=1, return_inverse=True)
        rows = rows[numbers.ravel() == 0]
        files = self._folder.named(rows)
        day, folder = np.datetime64(int(context.days[rows[0]]), "D"), files[0].rpartition("/")[0]
        reason = _REASONS[each[0, 0]][2].format(day=day, folder=folder)
        return Offer(files, reason, each.shape[1] - 1)

    def _word(self, at: int) -> ReviewedWord:
        score, note, _ = _REASONS[self._offers.reasons[at]]
        name = self._spellings[self._offers.words[at]]
        return ReviewedWord(name, score, "suggested", "model", reason=note)

    def _current_context(self) -> Context:
        folder = self._folder
        if self._context is None:
            names = [file.rpartition("/")[0] for file in folder.files]
            folders, self._nested = numbered(names), np.fromiter(map(bool, names), bool)
        else:
            folders = self._context.folders
        if self._context is None or self._edition != folder.edition:
            self._edition, self._by_kind = folder.edition, {}
            self._context = Context(folder.capture_times(), folder.headers.positions, folders)
        return self._context
