"""The lessons of a folder's words, which correct its stored predictions.

A word's lesson follows from its decisions and the photos' vectors alone, so undo takes it back, and
it is the same after a restart.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

import numpy as np

from patchword_core.arrays import Arrays, Bools, Floats, Ints
from patchword_core.learning.words.lessons import (
    USUAL,
    InverseCovariance,
    Lesson,
    corrected,
    fit_lesson,
)
from patchword_core.library.folder_vectors import FolderVectors
from patchword_core.library.index.row_items import NO_SOURCE, Items, RowItems, item_type
from patchword_core.library.index.rows import IndexRows
from patchword_core.library.index.word_numbers import NOT_ANNOTATED
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.words import LessonExample, LessonScores, PhotoWords
from patchword_core.predictions import adjusted
from patchword_core.store.vectors import NO_ROW
from patchword_core.vocabulary.spelling import word_key

# A word that the model lacks is suggested from this score, once this many photos have it.
_NEW_WORD_THRESHOLD, FEWEST_ACCEPTED = 0.35, 5
# Of each verdict, the latest.
_MOST_EXAMPLES = 500
# The index holds no score too low ever to be suggested. Such a word counts as this far, in
# log-odds, below its threshold.
_UNLISTED = 3.0
# A word that was suggested without training is trusted as if it had this many training photos.
_UNTRAINED_WORTH = 30
_COVARIANCE_PHOTOS = 1024
_SCORES_AT_ONCE = 1_000_000
_ROUNDING = 1e-4
_UNKNOWN_GROUNDS = -1
_CAPTIONED = LessonExample(accepted=True, made=-1.0)
# With the `offset` of its photo's lexicon, whose thresholds it goes by.
_EXAMPLE = item_type(offset="<i4", accepted="?", made="<f8", predicted="<f8", seen="?")
# So many lessons take about as long as reading every row.
_LESSONS_FOR_ALL_ROWS = 500


class _Shortlist(NamedTuple):
    """The corrected scores that the most generous setting would choose, as flat arrays."""

    rows: Ints
    words: Ints
    scores: Floats
    thresholds: Floats

    def where(self, kept: Bools) -> "_Shortlist":
        """The entries that are `kept`. This is quick where nearly all are."""
        return _Shortlist._make(array[kept] for array in self)


class Lessons:
    """A lesson for each subject that has a decision. Words go by their numbers in the index.

    A caption is an example only on a photo whose model lacks the word: others it has learned from.
    """

    def __init__(self, rows: IndexRows, count: int) -> None:
        self._rows = rows
        self._vectors = FolderVectors.none(count)
        self._sample: Ints = np.zeros(0, np.int64)
        self._inverse_covariance: InverseCovariance | None = None
        self._examples = RowItems(np.zeros(0, _EXAMPLE), count)
        self._by_word: dict[int, Lesson] = {}
        self._latest = NOT_ANNOTATED
        self._to_fit: set[int] = set()
        self._to_score: set[int] = set()
        self._stale = np.zeros(count, bool)
        self._grounds = np.full(count, _UNKNOWN_GROUNDS)
        self._shortlist = _Shortlist(*np.zeros((2, 0), np.int32), *np.zeros((2, 0), np.float32))
        self._fitted = 0

    def save(self) -> Arrays:
        """The lessons' part of a snapshot. Call it just after `tabulate`."""
        lessons = self._by_word.values()
        return {
            "examples": self._examples.to_bytes(),
            "grounds": self._grounds,
            "places": self._vectors.places,
            "kind": np.frombuffer((self._vectors.kind or "").encode(), np.uint8),
            "sample": self._sample,
            "latest": np.array(self._latest),
            "taught": np.array(list(self._by_word), int),
            "directions": np.array([one.direction for one in lessons], np.float32),
            "tallies": np.array([(one.trust, one.shown, one.denied) for one in lessons], float),
            **{f"listed {name}": array for name, array in self._shortlist._asdict().items()},
        }

    def restore(self, saved: Arrays, sources: Ints) -> None:
        """Restore a snapshot, as `IndexRows` does. Lessons that lost examples are fitted again."""
        kept = np.flatnonzero(sources != NO_SOURCE)
        new_rows = np.full(len(saved["places"]), NO_SOURCE, np.int32)
        new_rows[sources[kept]] = kept
        examples = saved["examples"].view(_EXAMPLE)
        self._to_fit.update(examples["word"][new_rows[examples["row"]] == NO_SOURCE].tolist())
        self._examples = RowItems.of_bytes(saved["examples"], _EXAMPLE, sources)
        self._grounds = np.where(sources == NO_SOURCE, _UNKNOWN_GROUNDS, saved["grounds"][sources])
        places = np.where(sources == NO_SOURCE, NO_ROW, saved["places"][sources])
        self._vectors = replace(self._vectors, kind=saved["kind"].tobytes().decode(), places=places)
        self._sample, self._latest = saved["sample"], int(saved["latest"])
        for word, direction, (trust, shown, denied) in zip(
            saved["taught"].tolist(), saved["directions"], saved["tallies"].tolist(), strict=True
        ):
            self._by_word[word] = Lesson(direction, trust, int(shown), int(denied))
        listed = _Shortlist._make(saved[f"listed {name}"] for name in _Shortlist._fields)
        listed = listed._replace(rows=new_rows.take(listed.rows))
        self._shortlist = listed.where(listed.rows != NO_SOURCE)
        # Of two copies of a photo, one takes over its scores.
        self._stale = (sources == NO_SOURCE) | (new_rows[sources] != np.arange(len(sources)))

    def work(self) -> int:
        """What the lessons have cost since this was last asked, as a number of rows read."""
        self._fit()
        fitted, self._fitted = self._fitted, 0
        return fitted * len(self._stale) // _LESSONS_FOR_ALL_ROWS

    def set(self, rows: Ints, found: Sequence[PhotoWords]) -> None:
        number, offsets = self._rows.numbers.number, self._rows.offsets[rows].tolist()
        grounds = list(map(_grounds, offsets, found))
        self._stale[rows] |= self._grounds[rows] != grounds
        self._grounds[rows] = grounds
        items = [
            (row, number(word), offset, *example)
            for row, offset, words in zip(rows.tolist(), offsets, found, strict=True)
            if words.settled or words.examples
            for word, example in _examples_in(words).items()
        ]
        self._to_fit.update(one[1] for one in {*self._examples.of(rows)[1].tolist()} ^ {*items})
        self._examples.replace(rows, np.array(items, _EXAMPLE))

    def knows(self, rows: Ints) -> Bools:
        """Which of the rows have been set, under the words' present numbers."""
        return np.asarray(self._grounds[rows] != _UNKNOWN_GROUNDS)

    def add_alike(self, rows: Ints, name: str, example: LessonExample, predicted: Floats) -> None:
        """Give rows that have no example the same one, each with its own `predicted` score."""
        word = self._rows.numbers.number(name)
        items = np.array([(0, word, 0, *example)], _EXAMPLE).repeat(len(rows))
        items["row"], items["offset"] = rows, self._rows.offsets[rows]
        items["predicted"] = predicted
        self._examples.replace(rows, items)
        self._to_fit.add(word)

    def rescore(self, rows: Bools) -> None:
        """Score these rows again when they are next set, since their words' numbers may change."""
        self._grounds[rows] = _UNKNOWN_GROUNDS

    def refit(self, words: Sequence[int]) -> Ints:
        """Fit the lessons of words whose meaning has changed again.

        Returns their examples' rows.
        """
        self._to_fit.update(words)
        return self._examples_of(words)["row"]

    def use(self, vectors: FolderVectors) -> None:
        earlier, self._vectors = self._vectors, vectors
        moved = earlier.places != vectors.places
        self._stale |= moved
        self._to_fit.update(self._examples.of(np.flatnonzero(moved))[1]["word"].tolist())
        sample = _covariance_sample(vectors.places[vectors.described])
        if earlier.kind != vectors.kind or not np.array_equal(sample, self._sample):
            self._sample, self._inverse_covariance = sample, None
            self._refit_all()

    def taught(self, rows: Sequence[int], found: Sequence[PhotoWords]) -> list[PhotoWords]:
        """`found`, which holds the words of `rows`, with the lessons laid over them."""
        self._fit()
        words, taught = sorted(self._by_word), list(found)
        at = np.flatnonzero(self._vectors.described[list(rows)])
        if words and len(at):
            names = tuple(self._rows.numbers.spellings[word] for word in words)
            columns = {word_key(name): column for column, name in enumerate(names)}
            described = np.array(rows)[at]
            scores = _sigmoid(self._odds(described, words, exact=True))
            thresholds, lines = self._thresholds(described, words)
            for number, own, line in zip(at.tolist(), scores, lines, strict=True):
                layer = LessonScores(names, columns, own, thresholds[line])
                taught[number] = found[number]._replace(taught=layer)
        return taught

    def scores(self, rows: Ints, words: Ints) -> Floats:
        """The score of each (row, word) as `taught` gives it, or NaN where no lesson applies."""
        self._fit()
        scores = np.full(len(rows), np.nan, np.float32)
        at = np.flatnonzero(np.isin(words, list(self._by_word)) & self._vectors.described[rows])
        if not len(at := at[np.argsort(rows[at], kind="stable")]):
            return scores
        rows, starts, lines = np.unique(rows[at], return_index=True, return_inverse=True)
        words, columns = np.unique(words[at], return_inverse=True)
        lessons = [self._by_word[word] for word in words.tolist()]
        directions = np.array([one.direction for one in lessons], float)
        vectors = self._vectors.at(rows).astype(float)
        # A row has a few of the words, so only those products are worked out.
        products = np.zeros((len(rows), len(words)), np.float32)
        products[lines, columns] = np.concatenate(
            [
                directions[its] @ vector
                for its, vector in zip(np.split(columns, starts[1:]), vectors, strict=True)
            ]
        )
        odds = corrected(lessons, self._predicted(rows, words.tolist()), products)
        scores[at] = _sigmoid(odds[lines, columns])
        return scores

    def tabulate(self, table: WordTable, generosity: float) -> WordTable:
        """`table` with each taught word's suggestions in place of the predicted ones."""
        self._update_shortlist()
        if not self._by_word:
            return table
        is_taught = self._rows.numbers.columns(list(self._by_word)) >= 0
        described = self._vectors.described.take(table.suggested_rows)
        kept = np.flatnonzero(~(is_taught.take(table.suggested_words) & described))
        listed = self._shortlist
        chosen = np.flatnonzero(listed.scores >= adjusted(listed.thresholds, generosity))
        return replace(
            table,
            suggested_rows=np.concatenate([table.suggested_rows[kept], listed.rows[chosen]]),
            suggested_words=np.concatenate([table.suggested_words[kept], listed.words[chosen]]),
            suggested_scores=np.concatenate([table.suggested_scores[kept], listed.scores[chosen]]),
        )

    def ranking(self, word: int) -> tuple[Ints, Floats, Floats]:
        """The described rows that could still have the word, their scores, and what orders them."""
        self._fit()
        rows = np.flatnonzero(self._vectors.described & ~self._rows.empty)
        rows = rows[~np.isin(rows, self._rows.settled_items([word])["row"])]
        odds, examples = self._predicted(rows, [word]), self._examples_of([word])
        if len(rows) and (lesson := self._by_word.get(word) or self._lesson(word, examples)):
            products = self._vectors.products(rows, lesson.direction[None])
            odds = corrected([lesson], odds, products)
        else:
            products = np.zeros_like(odds)
        if len(rows) and not products.any():
            # With nothing to learn from, the likeliest photos stand in for examples.
            likeliest = self._vectors.at(rows[np.argsort(-odds[:, 0], kind="stable")[:10]])
            products = self._vectors.products(rows, likeliest.mean(axis=0, keepdims=True))
        # Many photos share one predicted score, which a lesson may not be allowed to lower.
        return rows, _sigmoid(odds[:, 0]), odds[:, 0] + 1e-5 * products[:, 0].astype(float)

    def examples(self) -> Items:
        """Every word's examples, with the fields of a `LessonExample`."""
        return self._examples.all()

    def decisions(self, word: int) -> list[LessonExample]:
        examples = (LessonExample(*one[3:]) for one in self._examples_of([word]).tolist())
        return [one for one in examples if one != _CAPTIONED]

    def _examples_of(self, words: Sequence[int]) -> Items:
        return self._examples.having(self._rows.numbers.columns(words) >= 0)

    def _refit_all(self) -> None:
        self._to_fit.update(np.flatnonzero(np.bincount(self._examples.all()["word"])).tolist())

    def _fit(self) -> None:
        if self._latest != self._rows.latest_offset:
            self._latest = self._rows.latest_offset
            self._refit_all()
        if not self._to_fit:
            return
        numbers, examples = self._rows.numbers, self._examples_of(list(self._to_fit))
        examples = examples.take(np.argsort(examples["word"], kind="stable"))
        words, kinds = examples["word"].copy(), numbers.kinds()
        while self._to_fit:
            word = self._to_fit.pop()
            own = examples[slice(*words.searchsorted(np.array([word, word + 1], words.dtype)))]
            is_decided = (own["made"] != _CAPTIONED.made).any()
            wanted = is_decided and numbers.renames.suggests(numbers.spellings[word])
            lesson = self._lesson(word, own) if wanted and kinds[word] == "subject" else None
            if self._by_word.pop(word, None) or lesson:
                self._to_score.add(word)
            if lesson:
                self._by_word[word] = lesson
                self._fitted += 1

    def _lesson(self, word: int, examples: Items) -> Lesson | None:
        # Copies of a photo are one example.
        places, firsts = np.unique(self._vectors.places[examples["row"]], return_index=True)
        examples, places = examples.take(firsts[places != NO_ROW]), places[places != NO_ROW]
        latest = examples.take(np.lexsort([_scrambled(places), -examples["made"]]))
        yes, no = (latest[latest["accepted"] == v][:_MOST_EXAMPLES] for v in (True, False))
        trained_on = self._trained_on(word)
        if not len(yes) and (not len(no) or trained_on is None):
            return None
        if self._inverse_covariance is None:
            sample = self._sample[:: -(-len(self._sample) // _COVARIANCE_PHOTOS)]
            self._inverse_covariance = InverseCovariance.of(
                self._vectors.matrix[sample], len(self._sample)
            )
        chosen = np.concatenate([yes, no])
        scores = chosen["predicted"]
        thresholds, lines = self._rows.thresholds(chosen["row"], [word])
        return fit_lesson(
            self._inverse_covariance,
            self._vectors.at(chosen["row"]),
            chosen["accepted"],
            np.where(scores > 0, _log_odds(scores), _unlisted(thresholds)[lines, 0]),
            0 if trained_on is None else trained_on or _UNTRAINED_WORTH,
        )

    def _trained_on(self, word: int) -> int | None:
        """The word's training photos in the latest run's model, or None if that lacks it."""
        lexicon = self._rows.numbers.lexicons.get(self._latest)
        positions = lexicon and lexicon.positions.get(word_key(self._rows.numbers.spellings[word]))
        return int(lexicon.named.counts[positions].sum()) if lexicon and positions else None

    def _update_shortlist(self) -> None:
        """Score every row for the lessons that changed, and the rows that changed for the rest."""
        self._fit()
        if not (self._to_score or self._stale.any()):
            return
        changed = self._rows.numbers.columns(list(self._to_score)) >= 0
        listed, open_rows = self._shortlist, self._vectors.described & self._rows.open
        parts = [
            listed.where(~(changed.take(listed.words) | self._stale.take(listed.rows))),
            *self._choose(open_rows, sorted(self._by_word.keys() & self._to_score)),
            *self._choose(open_rows & self._stale, sorted(self._by_word.keys() - self._to_score)),
        ]
        self._shortlist = _Shortlist._make(map(np.concatenate, zip(*parts, strict=True)))
        self._to_score.clear()
        self._stale[:] = False

    def _choose(self, among: Bools, words: list[int]) -> Iterator[_Shortlist]:
        everyone = np.flatnonzero(among).astype(np.int32)
        step = _SCORES_AT_ONCE // max(len(words), 1)
        for start in range(0, len(everyone) if words else 0, step):
            rows = everyone[start : start + step]
            odds, (thresholds, lines) = self._odds(rows, words), self._thresholds(rows, words)
            odds[self._rows.settled(rows, words)] = -np.inf
            lowest = _log_odds(adjusted(thresholds, 1.0)) - _ROUNDING
            at, columns = np.divmod(np.flatnonzero(odds >= lowest[lines]), len(words))
            scores, numbers = _sigmoid(odds[at, columns]), np.array(words, np.int32)
            yield _Shortlist(rows[at], numbers[columns], scores, thresholds[lines[at], columns])

    def _odds(self, rows: Ints, words: list[int], *, exact: bool = False) -> Floats:
        """The corrected log-odds (rows, words).

        `exact` ones do not vary with the number of rows.
        """
        lessons = [self._by_word[word] for word in words]
        directions = np.array([one.direction for one in lessons], float if exact else np.float32)
        products = self._vectors.products(rows, directions)
        return corrected(lessons, self._predicted(rows, words), products)

    def _thresholds(self, rows: Ints, words: list[int]) -> tuple[Floats, Ints]:
        """The index's thresholds, with those of new words filled in."""
        table, lines = self._rows.thresholds(rows, words)
        ready = np.array([self._by_word[word].shown >= FEWEST_ACCEPTED for word in words])
        table[np.isnan(table) & ready] = _NEW_WORD_THRESHOLD
        return table, lines

    def _predicted(self, rows: Ints, words: list[int]) -> Floats:
        thresholds, lines = self._rows.thresholds(rows, words)
        odds = _unlisted(thresholds)[lines]
        at, columns, scores = self._rows.shortlisted(rows, words)
        odds[at, columns] = _log_odds(scores)
        return odds


def _grounds(offset: int, words: PhotoWords) -> int:
    """A checksum of all in a row that its corrected scores depend on, but for its decisions.

    A decision has its own word's lesson fitted again, which then scores every row.
    """
    captioned = [key for key, one in words.settled.items() if not one.decided]
    checksum = crc32(words.shortlist.entries, 2 * offset + (words.empty or words.done))
    return crc32(ascii(captioned).encode(), checksum) if captioned else checksum


def _examples_in(words: PhotoWords) -> dict[str, LessonExample]:
    known = words.lexicon.positions if words.lexicon else {}
    captioned = {
        one.word: _CAPTIONED
        for key, one in words.settled.items()
        if one.accepted and not one.decided and key not in known
    }
    return captioned | dict(words.examples)


def _covariance_sample(places: Ints) -> Ints:
    """The places of the earliest vectors. Their number grows by steps, so it seldom changes."""
    places, size = np.flatnonzero(np.bincount(places)), _COVARIANCE_PHOTOS
    while (larger := size + size // 4) <= len(places):
        size = larger
    return places[:size]


def _scrambled(places: Ints) -> Ints:
    """A hash of each place, so that the first few in its order are spread over all of them."""
    return places * 2654435761 % 2**32


def _unlisted(thresholds: Floats) -> Floats:
    return np.nan_to_num(_log_odds(thresholds) - _UNLISTED, copy=False, nan=USUAL)


def _log_odds(scores: Floats) -> Floats:
    scores = np.clip(scores, 1e-4, 1 - 1e-4)
    return np.asarray(np.log(scores / (1 - scores)))


def _sigmoid(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(odds, -30))))
