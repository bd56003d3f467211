"""Ranking a folder's photos by their looks: for a word, or beside other photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.library.folder_vectors import FolderVectors

# A search has run dry when this many decisions in a row found no more than so many.
_SPELL, _DRY_FINDS = 20, 1

Ranked = list[tuple[str, float]]


@dataclass(frozen=True)
class Candidates:
    """Undecided photos with their chances of showing a word, best first, and its verdicts."""

    ranked: Ranked
    verdicts: Sequence[bool]

    @property
    def dry(self) -> bool:
        return len(self.verdicts) > _SPELL and sum(self.verdicts[-_SPELL:]) <= _DRY_FINDS

    @property
    def outlook(self) -> str:
        """How the search is going, in a sentence."""
        lately = self.verdicts[-_SPELL:]
        if self.dry:
            return f"Running dry: you accepted {sum(lately) or 'none'} of the last {_SPELL}."
        if all(lately):
            return "Each decision improves the next page."
        return f"You accepted {sum(lately)} of the last {len(lately)}."


def best(
    files: Sequence[str], rows: Ints, scores: Floats, merits: Floats, among: Bools, limit: int
) -> Ranked:
    """The `limit` of `rows` with the highest merit. `among` goes by the folder's rows."""
    kept = np.flatnonzero(among[rows])
    if len(kept) > limit:
        kept = kept[merits[kept] >= np.partition(merits[kept], -limit)[-limit]]
    kept = kept[np.argsort(-merits[kept], kind="stable")[:limit]]
    return list(zip((files[row] for row in rows[kept]), scores[kept].tolist(), strict=True))


def most_like(
    files: Sequence[str], vectors: FolderVectors, examples: Floats, among: Bools, limit: int
) -> Ranked:
    """By the mean cosine with the unit vectors `examples`, held within 0 and 1."""
    rows = np.flatnonzero(vectors.described)
    likeness = vectors.products(rows, examples.mean(axis=0, keepdims=True))[:, 0]
    return best(files, rows, likeness.clip(0, 1), likeness, among, limit)
