"""Which words a model learns, and examples as a matrix over them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.errors import PatchwordError
from patchword_core.learning.holdout import enough_examples
from patchword_core.learning.scoring.metrics import UNKNOWN
from patchword_core.learning.words.omissions import Mention
from patchword_core.library.words import Settled, standing
from patchword_core.options import FEWEST_PHOTOS
from patchword_core.outlines.geometry.outline import Outline
from patchword_core.remedies import Remedy
from patchword_core.training.examples import Example
from patchword_core.vocabulary.renames import Renames, WordChoices
from patchword_core.vocabulary.spelling import MAX_VOCABULARY, word_key


class Wording:
    """The user's choices as training applies them, with one spelling for each name."""

    def __init__(self, choices: WordChoices, known: Iterable[str] = ()) -> None:
        self.renames = Renames.of(choices)
        self._left_out = set(map(word_key, choices.left_out))
        self._spellings = {word_key(word): word for word in known}

    @classmethod
    def of_all_kinds(cls, choices: WordChoices) -> "Wording":
        """The wording that keeps events, places and other words beside the subjects."""
        return cls(replace(choices, kinds={}, judged={}))

    def one(self, word: str) -> str | None:
        """The name under which a caption's word is learned, or None if it is not."""
        is_learned = self._keeps(word) and not self.renames.is_removed(word)
        return self._spelled(self.renames.name(word)) if is_learned else None

    def settled(self, example: Example) -> dict[str, bool]:
        """Whether the photo has each name of which anything is known."""
        return {self._spelled(one.word): one.accepted for one in self._settled(example).values()}

    def outlines(self, example: Example, outlines: Iterable[Outline]) -> list[Outline]:
        """Those of the example's outlines that hold, by name, less those of unwanted words."""
        kept = [one for one in outlines if one.word is None or self._keeps(one.word)]
        held = standing(kept, self._settled(example), self.renames)
        return [replace(one, word=one.word and self._spelled(one.word)) for one in held]

    def present(self, example: Example) -> list[str]:
        return [word for word, accepted in self.settled(example).items() if accepted]

    def _settled(self, example: Example) -> dict[str, Settled]:
        record = example.record
        caption = tuple(filter(self._keeps, record.caption))
        decisions = tuple(one for one in record.decisions if self._keeps(one.word))
        return record._replace(caption=caption, decisions=decisions).settled(self.renames)

    def _keeps(self, word: str) -> bool:
        return word_key(word) not in self._left_out and self.renames.suggests(
            self.renames.name(word)
        )

    def _spelled(self, name: str) -> str:
        return self._spellings.setdefault(word_key(name), name)


def choose_words(
    examples: Sequence[Example], wording: Wording, min_count: int
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The words to learn, commonest first, and the counts of those too rare."""
    present = [wording.present(example) for example in examples]
    if (photos := sum(map(bool, present))) < FEWEST_PHOTOS:
        raise PatchwordError(
            f"Too few examples to learn from: training needs at least {FEWEST_PHOTOS} different "
            f"readable photos with words, and found {photos}."
        )
    counts = Counter(word for words in present for word in words)
    ranked = sorted(counts, key=lambda word: (-counts[word], word_key(word)))
    words = tuple(word for word in ranked if counts[word] >= min_count)
    if not words:
        raise PatchwordError(
            f"Too few examples to learn from: no word is on {min_count} photos, so "
            "caption more photos or lower ",
            Remedy.MIN_COUNT,
            ".",
        )
    outlined = any(example.is_outlined for example in examples)
    if counts[words[-1]] == len(examples) and not outlined:
        raise PatchwordError(
            "Every photo has the same words, so there is nothing to tell apart; add captioned "
            "photos of other things."
        )
    if len(words) > MAX_VOCABULARY:
        raise PatchwordError(
            f"There are {len(words):,} words, past the limit of {MAX_VOCABULARY:,}; use ",
            Remedy.MIN_COUNT,
            f" {counts[words[MAX_VOCABULARY]] + 1}, or leave some out.",
        )
    return words, {word: counts[word] for word in ranked[len(words) :]}


def without_surplus(examples: Sequence[Example], wording: Wording) -> list[Example]:
    """The examples, with only a sample of those that one bulk decision made by the thousand."""
    spare = np.array([example.is_only_bulk_reviewed for example in examples], bool)
    reviewed = list(compress(examples, spare))
    words = list(dict.fromkeys(word for example in reviewed for word in wording.settled(example)))
    truth = truth_matrix(reviewed, wording, words)
    # A decision on a word that is not learned teaches nothing.
    teaching = np.flatnonzero((truth != UNKNOWN).any(axis=1))
    rows, counts = enough_examples(truth[teaching], np.ones(len(teaching), bool))
    sample = dict(zip(np.flatnonzero(spare)[teaching[rows]].tolist(), counts.tolist(), strict=True))
    return [
        replace(example, stands_for=sample[row]) if row in sample else example
        for row, example in enumerate(examples)
        if row in sample or not spare[row]
    ]


def truth_matrix(examples: Sequence[Example], wording: Wording, words: Sequence[str]) -> Ints:
    columns = {word: column for column, word in enumerate(words)}
    truth = np.zeros((len(examples), len(words)), np.int8)
    for row, example in zip(truth, examples, strict=True):
        if not example.complete:
            row[:] = UNKNOWN
        for word, accepted in wording.settled(example).items():
            if word in columns:
                row[columns[word]] = accepted
    return truth


def mention_matrix(
    examples: Sequence[Example], wording: Wording, words: Sequence[str], truth: Ints
) -> Ints:
    """The `Mention` of each cell of the examples' `truth`, which tells denials from silence."""
    mentions = np.where(truth == 1, np.int8(Mention.NAMED), np.int8(Mention.SILENT))
    for row, example in zip(mentions, examples, strict=True):
        record = example.record
        if not example.may_leave_out:
            row[:] = Mention.CHECKED
        elif record.decisions:
            undecided = replace(example, record=record._replace(decisions=()))
            written, settled = truth_matrix(
                [undecided, replace(example, complete=False)], wording, words
            )
            row[(settled == 1) & (written == 0)] = Mention.ADDED
            row[settled == 0] = Mention.CHECKED
    return mentions
