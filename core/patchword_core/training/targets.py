"""Which words a model learns, and examples as a matrix over them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.errors import PatchwordError
from patchword_core.learning.metrics import UNKNOWN
from patchword_core.model.options import WordChoices
from patchword_core.training.examples import Example
from patchword_core.vocabulary.spelling import MAX_VOCABULARY, word_key

FEWEST_PHOTOS = 5


class Wording:
    """Applies the user's renames and omissions, and gives each word one spelling."""

    def __init__(self, choices: WordChoices, known: Iterable[str] = ()) -> None:
        self._changes = choices.by_key()
        self._spellings = {word_key(word): word for word in (*choices.renamed.values(), *known)}
        self.one = cache(self._one)

    def __call__(self, words: Iterable[str]) -> list[str]:
        return [word for word in dict.fromkeys(map(self.one, words)) if word]

    def present(self, example: Example) -> list[str]:
        """The user reviews words under their new names, so rejections come after renaming."""
        rejected = set(map(word_key, example.rejected))
        return [
            word for word in self(example.words) if not rejected or word_key(word) not in rejected
        ]

    def _one(self, word: str) -> str | None:
        changed = self._changes.get(word_key(word), word)
        return self._spellings.setdefault(word_key(changed), changed) if changed else None


def choose_vocabulary(
    examples: Sequence[Example], wording: Wording, min_count: int
) -> tuple[tuple[str, ...], dict[str, int]]:
    """The words to learn, commonest first, and the counts of those too rare."""
    given = [wording.present(example) for example in examples]
    if (photos := sum(map(bool, given))) < FEWEST_PHOTOS:
        raise PatchwordError(
            f"Too few examples to learn from: training needs at least {FEWEST_PHOTOS} different "
            f"readable photos with words, and found {photos}."
        )
    counts = Counter(word for words in given for word in words)
    ranked = sorted(counts, key=lambda word: (-counts[word], word_key(word)))
    words = tuple(word for word in ranked if counts[word] >= min_count)
    if not words:
        raise PatchwordError(
            f"Too few examples to learn from: no word is on {min_count} photos, so caption more "
            "photos or lower --min-count."
        )
    if counts[words[-1]] == len(examples):
        raise PatchwordError(
            "Every photo has the same words, so there is nothing to tell apart; add captioned "
            "photos of other things."
        )
    if len(words) > MAX_VOCABULARY:
        raise PatchwordError(
            f"There are {len(words):,} words, past the limit of {MAX_VOCABULARY:,}; use "
            f"--min-count {counts[words[MAX_VOCABULARY]] + 1}, or leave some out."
        )
    return words, {word: counts[word] for word in ranked[len(words) :]}


def truth_matrix(examples: Sequence[Example], wording: Wording, words: Sequence[str]) -> Ints:
    columns = {word: column for column, word in enumerate(words)}
    truth = np.zeros((len(examples), len(words)), np.int8)
    for row, example in zip(truth, examples, strict=True):
        if not example.complete:
            row[:] = UNKNOWN
        for state, given in ((0, wording(example.rejected)), (1, wording.present(example))):
            row[[columns[word] for word in given if word in columns]] = state
    return truth
