"""Ranking a folder's photos by their vectors: for a word, or by similarity to other photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.errors import PatchwordError
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.folder_vectors import FolderVectors
from patchword_core.library.index.lessons import FEWEST_ACCEPTED
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.words import LessonExample
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key

# A search has run dry when at most one in this many of the latest decisions accepts the word.
# After a spell of 20, one later candidate in eleven was still right; after 50, one in fifty.
_SPELL = 50

Ranked = list[tuple[str, float]]


@dataclass(frozen=True)
class Candidates:
    """Undecided photos with their scores for a word, best first, and its `latest` verdicts.

    `shortage` says so if the word has too few examples.
    """

    ranked: Ranked
    latest: Sequence[bool]
    shortage: str = ""

    @property
    def dry(self) -> bool:
        return len(self.latest) >= max(_SPELL * sum(self.latest), _SPELL)

    @property
    def outlook(self) -> str:
        """How the search is going, in a sentence."""
        if all(self.latest):
            return self.shortage or "Each decision improves the next page."
        tally = f"accepted {sum(self.latest) or 'none'} of the last {len(self.latest):,}."
        return f"Running dry: you {tally}" if self.dry else f"{self.shortage} You {tally}".strip()


def shortage(table: WordTable, renames: Renames, word: str, *, is_decided: bool = True) -> str:
    """A sentence that says that a word has too few examples to be learned, or else "".

    A word that no model has is learned only once it `is_decided` for some photo.
    """
    key, lexicon = word_key(word), table.lexicon
    if key not in table.numbers or not renames.suggests(word):
        return ""
    counts = zip(lexicon.words, lexicon.counts.tolist(), strict=True) if lexicon else ()
    trained_on = [count for name, count in counts if word_key(name) == key]
    # A general suggestion has no training photos, and needs none.
    if 0 in trained_on:
        return ""
    examples = max(int((table.accepted_words == table.numbers[key]).sum()), sum(trained_on))
    if examples < FEWEST_ACCEPTED:
        return f"“{word}” has too few examples: {examples} of the {FEWEST_ACCEPTED} that it needs."
    return "" if trained_on or is_decided else f"“{word}” has not been learned yet."


def latest_verdicts(decisions: Sequence[LessonExample]) -> list[bool]:
    """Whether each of the latest decisions accepted the word. A step is never split."""
    since = min(nlargest(_SPELL, (one.made for one in decisions)), default=0)
    return [one.accepted for one in decisions if one.made >= since]


def best(
    files: Sequence[str], rows: Ints, scores: Floats, merits: Floats, among: Bools, limit: int
) -> Ranked:
    """The `limit` of `rows` with the highest merit. `among` goes by the folder's rows."""
    kept = np.flatnonzero(among[rows])
    if len(kept) > limit:
        kept = kept[merits[kept] >= np.partition(merits[kept], -limit)[-limit]]
    kept = kept[np.argsort(-merits[kept], kind="stable")[:limit]]
    return list(zip((files[row] for row in rows[kept]), scores[kept].tolist(), strict=True))


def like_files(
    folder: FolderFiles, vectors: FolderVectors, files: Sequence[str], among: Bools, limit: int
) -> Ranked:
    rows, others = np.array(folder.rows(files)), among.copy()
    others[rows] = False
    vectors = vectors.of_subjects
    if not len(described := rows[vectors.described[rows]]):
        why = folder.problems().get(rows[0], "")
        raise PatchwordError(f"Patchword has not looked at {files[0]}. {why}".strip())
    sample = described[:: 1 + len(described) // 1000]
    return most_like(folder.files, vectors, vectors.at(sample), others, limit)


def most_like(
    files: Sequence[str], vectors: FolderVectors, examples: Floats, among: Bools, limit: int
) -> Ranked:
    """The photos of highest mean cosine with the unit vectors `examples`, clipped to 0 to 1."""
    rows = np.flatnonzero(vectors.described)
    likeness = vectors.products(rows, examples.mean(axis=0, keepdims=True))[:, 0]
    return best(files, rows, likeness.clip(0, 1), likeness, among, limit)
