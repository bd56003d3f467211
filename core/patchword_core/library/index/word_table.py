"""Which photos have which words at one moment, as flat arrays."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.predictions import Lexicon, probably_empty
from patchword_core.vocabulary.hierarchy import branches
from patchword_core.vocabulary.kinds import Kind
from patchword_core.vocabulary.spelling import word_key

ABSENT = -1.0


@dataclass(frozen=True)
class WordCount:
    word: str
    photos: int
    accepted: int
    suggested: int


@dataclass(frozen=True, eq=False)
class WordTable:
    """Pairs of a row and a word's number. The arrays from `annotated` on go by row."""

    spellings: Mapping[int, str]
    kinds: Sequence[Kind]
    suggested_rows: Ints
    suggested_words: Ints
    suggested_scores: Floats
    accepted_rows: Ints
    accepted_words: Ints
    annotated: Bools
    settled: Bools
    # Equal for rows with the same accepted and rejected words, that are both empty or both not.
    verdicts: Ints
    doubt: Floats
    empty: Bools
    presence: Floats
    familiar: Bools
    sampled: Bools
    lexicon: Lexicon | None

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word_key(word): number for number, word in self.spellings.items()}

    @cached_property
    def terms(self) -> dict[str, list[int]]:
        """The words that each search term finds: a nested word answers to each of its branches."""
        terms = defaultdict(list)
        for key, number in self.numbers.items():
            for term in {key, *branches(key)}:
                terms[term].append(number)
        return dict(terms)

    @cached_property
    def unreviewed(self) -> Bools:
        waiting = ~self.settled
        waiting[self.suggested_rows] = True
        return waiting

    @cached_property
    def probably_empty(self) -> Bools:
        """The rows that look empty to the model, and that have no word and no such mark yet."""
        rows = probably_empty(self.presence) & ~self.empty
        rows[self.suggested_rows] = rows[self.accepted_rows] = False
        return rows

    def having(self, *, accepted: bool) -> Bools:
        """The rows that have an accepted word, or those that have a suggested one."""
        rows = self.accepted_rows if accepted else self.suggested_rows
        return np.bincount(rows, minlength=len(self.empty)) > 0

    def pairs(self, among: Bools, *, accepted: bool) -> tuple[Ints, Ints]:
        """The rows and numbers of the accepted words, or of the suggested ones, in some rows."""
        rows = self.accepted_rows if accepted else self.suggested_rows
        words = self.accepted_words if accepted else self.suggested_words
        return rows[among[rows]], words[among[rows]]

    def suggested(self, among: Bools) -> tuple[Ints, Ints, Floats]:
        """The rows, words and scores of the suggestions in some rows."""
        hits = among[self.suggested_rows]
        return self.suggested_rows[hits], self.suggested_words[hits], self.suggested_scores[hits]

    def within(self, among: Bools) -> "WordTable":
        """The table with only the words of some rows."""
        if among.all():
            return self
        rows, words, scores = self.suggested(among)
        table = replace(self, suggested_rows=rows, suggested_words=words, suggested_scores=scores)
        rows, words = self.pairs(among, accepted=True)
        return replace(table, accepted_rows=rows, accepted_words=words)

    def suggestions(self, word: int) -> tuple[Ints, Floats]:
        hits = self.suggested_words == word
        return self.suggested_rows[hits], self.suggested_scores[hits]

    def scores(self, words: list[int]) -> Floats:
        """Each row's best score among the words: 1 where one is accepted, else perhaps ABSENT."""
        best = np.full(len(self.annotated), ABSENT)
        hits = np.flatnonzero(np.isin(self.suggested_words, words, kind="sort"))
        np.maximum.at(best, self.suggested_rows[hits], self.suggested_scores[hits].astype(float))
        best[self.accepted_rows[np.isin(self.accepted_words, words)]] = 1.0
        return best

    def counts(self) -> list[WordCount]:
        size = max(self.spellings, default=-1) + 1
        accepted = np.bincount(self.accepted_words, minlength=size).tolist()
        suggested = np.bincount(self.suggested_words, minlength=size).tolist()
        counts = [
            WordCount(word, accepted[n] + suggested[n], accepted[n], suggested[n])
            for n, word in self.spellings.items()
            if accepted[n] or suggested[n]
        ]
        return sorted(counts, key=lambda count: (-count.photos, word_key(count.word)))
