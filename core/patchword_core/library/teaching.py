"""The layer that a folder's decisions lay over its stored predictions.

Nothing here is stored. A word's lesson follows from its decisions and the photos' vectors, so undo
takes it back, and it is the same after a restart.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.learning.words.lessons import USUAL, Background, Lesson, corrected, fit_lesson
from patchword_core.library.folder_vectors import FolderVectors
from patchword_core.library.index_rows import IndexRows
from patchword_core.library.word_table import WordTable
from patchword_core.library.words import LessonExample, PhotoWords, Taught
from patchword_core.predictions import eased
from patchword_core.vocabulary.spelling import word_key

# A word that the model lacks is suggested from this score, once this many photos have it.
_NEW_WORD_THRESHOLD, _FEWEST_ACCEPTED = 0.35, 5
# Of each verdict, the latest.
_MOST_EXAMPLES = 500
# The index holds no score too low ever to be suggested. Such a word counts as this far, in
# log-odds, below its threshold.
_UNLISTED = 3.0
# A word that was suggested without training is trusted as if it had this many training photos.
_UNTRAINED_WORTH = 30
_BACKGROUND_PHOTOS = 1024
_SCORES_AT_ONCE = 2_000_000
_ROUNDING = 1e-4
_CAPTIONED = LessonExample(accepted=True, made=-1.0)


class _Listed(NamedTuple):
    """The taught scores that the most generous setting would choose, as flat arrays."""

    rows: Ints
    words: Ints
    scores: Floats
    thresholds: Floats

    def where(self, kept: Bools) -> "_Listed":
        places = np.flatnonzero(kept)
        return _Listed._make(array.take(places) for array in self)


class Teacher:
    """Keeps a lesson for each word that has a decision. Words go by their numbers in the index.

    A caption is an example only on a photo whose model lacks the word: others it has learned from.
    """

    def __init__(self, rows: IndexRows, count: int) -> None:
        self._rows = rows
        self._vectors = FolderVectors.none(count)
        self._sample: Ints = np.zeros(0, np.int64)
        self._background: Background | None = None
        self._decided: defaultdict[int, dict[int, LessonExample]] = defaultdict(dict)
        self._captioned: defaultdict[int, set[int]] = defaultdict(set)
        self._examples: dict[int, dict[int, LessonExample]] = {}
        self._lessons: dict[int, Lesson] = {}
        self._to_fit: set[int] = set()
        self._to_list: set[int] = set()
        self._stale = np.zeros(count, bool)
        self._listed = _Listed(*np.zeros((2, 0), np.int32), *np.zeros((2, 0), np.float32))

    def set(self, row: int, words: PhotoWords) -> None:
        self._stale[row] = True
        if not (words.settled or words.examples or row in self._examples):
            return
        known = words.lexicon.positions if words.lexicon else {}
        captioned = {
            one.word: _CAPTIONED
            for key, one in words.settled.items()
            if one.accepted and not one.decided and key not in known
        }
        number = self._rows.number
        new = {number(word): one for word, one in (*captioned.items(), *words.examples.items())}
        old = self._examples.pop(row, {})
        if new:
            self._examples[row] = new
        for word in {word for word, _ in old.items() ^ new.items()}:
            self._decided[word].pop(row, None)
            self._captioned[word].discard(row)
            if new.get(word) is _CAPTIONED:
                self._captioned[word].add(row)
            elif word in new:
                self._decided[word][row] = new[word]
            self._to_fit.add(word)

    def refit(self, words: Sequence[int]) -> list[int]:
        """For when the words have come to mean something else. Returns their examples' rows."""
        self._to_fit.update(words)
        return [row for word in words for row in self._decided[word]]

    def use(self, vectors: FolderVectors) -> None:
        earlier, self._vectors = self._vectors, vectors
        moved = earlier.places != vectors.places
        self._stale |= moved
        for row in np.flatnonzero(moved).tolist():
            self._to_fit.update(self._examples.get(row, ()))
        sample = _steady_sample(vectors.places[vectors.described])
        if earlier.kind != vectors.kind or not np.array_equal(sample, self._sample):
            self._sample, self._background = sample, None
            self._to_fit.update(self._decided)

    def taught(self, rows: Sequence[int], found: Sequence[PhotoWords]) -> list[PhotoWords]:
        """`found`, which holds the words of `rows`, with the lessons laid over them."""
        self._fit()
        words, taught = sorted(self._lessons), list(found)
        at = np.flatnonzero(self._vectors.described[list(rows)])
        if words and len(at):
            names = tuple(map(self._rows.spelling, words))
            columns = {word_key(name): column for column, name in enumerate(names)}
            described = np.array(rows)[at]
            scores = _chances(self._odds(described, words, exact=True))
            bars, lines = self._thresholds(described, words)
            for number, own, line in zip(at.tolist(), scores, lines, strict=True):
                layer = Taught(names, columns, own, bars[line])
                taught[number] = found[number]._replace(taught=layer)
        return taught

    def tabulate(self, table: WordTable, generosity: float) -> WordTable:
        """`table` with each taught word's suggestions in place of the predicted ones."""
        self._list()
        if not self._lessons:
            return table
        is_taught = np.zeros(self._rows.word_count, bool)
        is_taught[list(self._lessons)] = True
        described = self._vectors.described.take(table.suggested_rows)
        kept = np.flatnonzero(~(is_taught.take(table.suggested_words) & described))
        chosen = self._listed.where(
            self._listed.scores >= eased(self._listed.thresholds, generosity)
        )
        return replace(
            table,
            suggested_rows=np.concatenate([table.suggested_rows[kept], chosen.rows]),
            suggested_words=np.concatenate([table.suggested_words[kept], chosen.words]),
            suggested_scores=np.concatenate([table.suggested_scores[kept], chosen.scores]),
        )

    def ranking(self, word: int) -> tuple[Ints, Floats, Floats]:
        """The described rows that could still have the word, their scores, and what orders them."""
        self._fit()
        rows = np.flatnonzero(self._vectors.described & ~self._rows.empty)
        rows = rows[~np.isin(rows, self._rows.settled_rows(word))]
        odds = self._predicted(rows, [word])
        if len(rows) and (lesson := self._lessons.get(word) or self._lesson(word)):
            products = self._vectors.products(rows, lesson.direction[None])
            odds = corrected([lesson], odds, products)
        else:
            products = np.zeros_like(odds)
        if len(rows) and not products.any():
            # With nothing to learn from, the likeliest photos stand in for examples.
            likeliest = self._vectors.at(rows[np.argsort(-odds[:, 0], kind="stable")[:10]])
            products = self._vectors.products(rows, likeliest.mean(axis=0, keepdims=True))
        # Many photos share one predicted score, which a lesson may not be allowed to lower.
        return rows, _chances(odds[:, 0]), odds[:, 0] + 1e-5 * products[:, 0].astype(float)

    def decisions(self, word: int) -> list[LessonExample]:
        return list(self._decided[word].values())

    def _fit(self) -> None:
        while self._to_fit:
            word = self._to_fit.pop()
            wanted = self._decided[word] and self._rows.renames.suggests(self._rows.spelling(word))
            lesson = self._lesson(word) if wanted else None
            if self._lessons.pop(word, None) or lesson:
                self._to_list.add(word)
            if lesson:
                self._lessons[word] = lesson

    def _lesson(self, word: int) -> Lesson | None:
        examples = dict.fromkeys(self._captioned[word], _CAPTIONED) | self._decided[word]
        # Copies of a photo are one example.
        places = self._vectors.places
        rows = {places[row]: row for row in sorted(examples) if self._vectors.described[row]}
        latest = sorted(rows.values(), key=lambda row: (-examples[row].made, _scattered(row)))
        yes, no = ([row for row in latest if examples[row].accepted == v] for v in (True, False))
        chosen = np.array(yes[:_MOST_EXAMPLES] + no[:_MOST_EXAMPLES], int)
        trained_on = self._rows.trained_on(word)
        if not len(chosen) or (not yes and trained_on is None):
            return None
        if self._background is None:
            sample = self._sample[:: -(-len(self._sample) // _BACKGROUND_PHOTOS)]
            self._background = Background.of(self._vectors.matrix[sample], len(self._sample))
        scores = np.array([examples[row].predicted for row in chosen.tolist()])
        thresholds, lines = self._rows.thresholds(chosen, [word])
        return fit_lesson(
            self._background,
            self._vectors.at(chosen),
            np.arange(len(chosen)) < min(len(yes), _MOST_EXAMPLES),
            np.where(scores > 0, _log_odds(scores), _unlisted(thresholds)[lines, 0]),
            0 if trained_on is None else trained_on or _UNTRAINED_WORTH,
        )

    def _list(self) -> None:
        """Score every row for the lessons that changed, and the rows that changed for the rest."""
        self._fit()
        changed = np.zeros(self._rows.word_count, bool)
        changed[list(self._to_list)] = True
        listed, open_rows = self._listed, self._vectors.described & self._rows.open
        parts = [
            listed.where(~(changed.take(listed.words) | self._stale.take(listed.rows))),
            *self._choose(open_rows, sorted(self._lessons.keys() & self._to_list)),
            *self._choose(open_rows & self._stale, sorted(self._lessons.keys() - self._to_list)),
        ]
        self._listed = _Listed._make(map(np.concatenate, zip(*parts, strict=True)))
        self._to_list.clear()
        self._stale[:] = False

    def _choose(self, among: Bools, words: list[int]) -> Iterator[_Listed]:
        everyone = np.flatnonzero(among).astype(np.int32)
        step = _SCORES_AT_ONCE // max(len(words), 1)
        for start in range(0, len(everyone) if words else 0, step):
            rows = everyone[start : start + step]
            odds, (bars, lines) = self._odds(rows, words), self._thresholds(rows, words)
            odds[self._rows.settled(rows, words)] = -np.inf
            lowest = _log_odds(eased(bars, 1.0)) - _ROUNDING
            at, columns = np.divmod(np.flatnonzero(odds >= lowest[lines]), len(words))
            scores, numbers = _chances(odds[at, columns]), np.array(words, np.int32)
            yield _Listed(rows[at], numbers[columns], scores, bars[lines[at], columns])

    def _odds(self, rows: Ints, words: list[int], *, exact: bool = False) -> Floats:
        """Log-odds, shaped (rows, words). `exact` ones do not vary with the number of rows."""
        lessons = [self._lessons[word] for word in words]
        directions = np.array([one.direction for one in lessons], float if exact else np.float32)
        products = self._vectors.products(rows, directions)
        return corrected(lessons, self._predicted(rows, words), products)

    def _thresholds(self, rows: Ints, words: list[int]) -> tuple[Floats, Ints]:
        """As the index's, with those of new words filled in."""
        table, lines = self._rows.thresholds(rows, words)
        ready = np.array([self._lessons[word].shown >= _FEWEST_ACCEPTED for word in words])
        table[np.isnan(table) & ready] = _NEW_WORD_THRESHOLD
        return table, lines

    def _predicted(self, rows: Ints, words: list[int]) -> Floats:
        thresholds, lines = self._rows.thresholds(rows, words)
        odds = _unlisted(thresholds)[lines]
        at, columns, scores = self._rows.shortlisted(rows, words)
        odds[at, columns] = _log_odds(scores)
        return odds


def _steady_sample(places: Ints) -> Ints:
    """The earliest described, in a number that grows by steps, so that a run seldom changes it."""
    places, size = np.unique(places), _BACKGROUND_PHOTOS
    while (larger := size + size // 4) <= len(places):
        size = larger
    return places[:size]


def _scattered(row: int) -> int:
    """An order in which the first few of a large selection are spread across it."""
    return row * 2654435761 % 2**32


def _unlisted(thresholds: Floats) -> Floats:
    return np.nan_to_num(_log_odds(thresholds) - _UNLISTED, copy=False, nan=USUAL)


def _log_odds(scores: Floats) -> Floats:
    scores = np.clip(scores, 1e-4, 1 - 1e-4)
    return np.asarray(np.log(scores / (1 - scores)))


def _chances(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(odds, -30))))
