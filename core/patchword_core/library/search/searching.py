"""Finding a folder's photos by their words, best first."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

import numpy as np

from patchword_core.arrays import Bools, Floats
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index.word_table import ABSENT, WordTable
from patchword_core.library.search.file_names import FileNames
from patchword_core.library.search.query import Term, as_names, as_phrases, parse
from patchword_core.vocabulary.spelling import word_key

Show: TypeAlias = Literal[
    "all", "unreviewed", "least-sure", "problems", "probably-empty", "empty", "spot-check"
]
# The files that match a phrase which is no word of the folder, with scores from 0 to 1.
Phrases: TypeAlias = Callable[[str], Mapping[str, float]]


@dataclass(frozen=True)
class Found:
    """`unknown` holds the terms that are no word of this folder, nor a name or a year in it.

    `phrasable` says that phrase search could add to the result.
    """

    files: list[str]
    unknown: tuple[str, ...]
    phrasable: bool = False


def search(
    folder: FolderFiles,
    table: WordTable,
    names: FileNames,
    query: str,
    show: Show,
    phrases: Phrases | None,
) -> Found:
    """A photo needs every term or an alternative to it. It ranks by the product of their scores.

    A term that is no word may be a name or a year and, unless it has a digit, a phrase.
    """
    named = cache(lambda text: names.matching(text, folder.capture_times()))
    terms = [
        part
        for term in parse(query, table.terms)
        for part in _resolved(term, table, lambda text: bool(named(text).any()))
    ]
    unknown, phrasable = [], False
    needed: list[Floats] = []
    for term in terms if phrases is None else as_phrases(terms, table.terms):
        if words := table.terms.get(word_key(term.text)):
            scores = table.scores(words)
        else:
            by_name = named(term.text)
            is_phrase = not (by_name.any() and any(map(str.isdigit, term.text)))
            scores = _by_row(folder, phrases(term.text) if phrases and is_phrase else {})
            scores[by_name] = 1.0
            phrasable |= is_phrase
            if not (phrases or by_name.any()):
                unknown.append(term.text)
        if term.excluded:
            scores = np.where(scores == ABSENT, 1.0, ABSENT)
        needed.append(np.maximum(needed.pop(), scores) if term.alternative else scores)
    matching = np.ones(len(folder.files), bool)
    rank: Floats = np.ones(len(folder.files))
    for scores in needed:
        matching &= scores != ABSENT
        rank *= scores
    if show != "all":
        matching &= _listed(folder, table, show)
    rows = np.flatnonzero(matching)
    if show in ("unreviewed", "spot-check"):
        # Reviewing a spread of photos teaches a model more than neighbours or the least sure do.
        rows = rows[np.argsort(np.random.default_rng(0).random(len(matching))[rows])]
    rank = {"least-sure": table.doubt, "probably-empty": -table.presence}.get(show, rank)
    order = np.argsort(-rank[rows], kind="stable")
    return Found(folder.named(rows[order]), tuple(unknown), phrasable)


def _resolved(term: Term, table: WordTable, is_name: Callable[[str], bool]) -> list[Term]:
    return [term] if word_key(term.text) in table.terms else as_names(term, is_name) or [term]


def _listed(folder: FolderFiles, table: WordTable, show: Show) -> Bools:
    problems = np.zeros(len(folder.files), bool)
    problems[list(folder.problems())] = True
    waiting = table.unreviewed & ~problems
    return {
        "problems": problems,
        "unreviewed": waiting,
        "least-sure": waiting & table.annotated,
        "probably-empty": table.probably_empty,
        "empty": table.empty,
        "spot-check": waiting & table.sampled,
    }[show]


def _by_row(folder: FolderFiles, matches: Mapping[str, float]) -> Floats:
    scores = np.full(len(folder.files), ABSENT)
    here = [file for file in matches if file in folder]
    scores[folder.rows(here)] = [matches[file] for file in here]
    return scores
