"""The photos that have come since the user last finished, and what each of them waits for."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index.word_index import WordIndex
from patchword_core.library.index.word_table import WordTable
from patchword_core.store.catalog import photos

# For each word, some photos.
FilesByWord = dict[str, list[str]]


@dataclass(frozen=True)
class Inbox:
    """The state of some new `photos`.

    No model has looked at the `unseen` ones, and the `wordless` ones got no word from it.
    """

    photos: int
    unseen: int
    wordless: int
    sure: FilesByWord
    doubtful: FilesByWord


def read_inbox(folder: FolderFiles, index: WordIndex, table: WordTable, among: Bools) -> Inbox:
    new = folder.new() & among
    readable = new & folder.readable()
    rows, words, scores = table.suggested(readable)
    sure = index.are_sure(rows, words)
    worded = table.having(accepted=True) | table.having(accepted=False) | table.empty
    return Inbox(
        int(new.sum()),
        int((readable & ~table.annotated).sum()),
        int((readable & table.annotated & ~worded).sum()),
        *(by_word(folder, table, rows[own], words[own], scores[own]) for own in (sure, ~sure)),
    )


def by_word(
    folder: FolderFiles, table: WordTable, rows: Ints, words: Ints, scores: Floats
) -> FilesByWord:
    """Some suggestions by word: the word with the most first, and its best photo first."""
    order, found = np.lexsort((rows, -scores, words, -np.bincount(words)[words])), defaultdict(list)
    for word, file in zip(words[order].tolist(), folder.named(rows[order]), strict=True):
        found[table.spellings[word]].append(file)
    return dict(found)


def finish(folder: FolderFiles, rows: Bools) -> None:
    """Take some rows out of the inbox. Photos that come from now on go into it."""
    done = folder.photos[rows & folder.new()].tolist()
    with folder.catalog.writing(durable=True) as db:
        photos.finish_with(db, folder.place(db), done)


def written_rows(folder: FolderFiles, table: WordTable, among: Bools) -> Bools:
    """The rows that a write of keywords finishes with.

    A photo that nobody has looked at stays new. So do all, if none of them had a word to write.
    """
    if not (among & folder.new() & table.settled).any():
        return np.zeros_like(among)
    waits = folder.readable() & ~(table.annotated | table.settled)
    return np.asarray(among & ~waits)
