"""Finding a folder's photos by their words, file names or years, best first."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, TypeAlias

import numpy as np

from patchword_core.arrays import Bools, Floats, Ints
from patchword_core.files import folded
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index.word_table import ABSENT, WordTable
from patchword_core.library.search.browsing import with_stars
from patchword_core.library.search.query import Term, as_names, as_phrases, parse
from patchword_core.vocabulary.hierarchy import branches, leaf, lineage
from patchword_core.vocabulary.renames import Renames
from patchword_core.vocabulary.spelling import word_key

Show: TypeAlias = Literal[
    "all",
    "new",
    "unreviewed",
    "least-sure",
    "problems",
    "probably-empty",
    "empty",
    "spot-check",
    "finished",
    "unfinished",
]
# The files that match a phrase which is no word of the folder, with scores from 0 to 1.
Phrases: TypeAlias = Callable[[str], Mapping[str, float]]

_YEAR = re.compile(r"(18|19|20)[0-9]{2}")
# "stars:3" finds three or more, "stars:0" none, and "stars:-1" the rejected photos.
_STARS = {f"stars:{n}": (n, 5 if n > 0 else n) for n in range(-1, 6)}


@dataclass(frozen=True)
class Found:
    """The files that a search found.

    `unknown` holds the terms that are no word of this folder, nor a name or a year in it.
    `phrasable` says that phrase search could add to the result.
    """

    files: list[str]
    unknown: tuple[str, ...]
    phrasable: bool = False


class RankedFiles(Mapping[str, float]):
    """Scores by file, with the `files` best first. A dict of a large archive is slow to fill."""

    def __init__(self, folder: FolderFiles, rows: Ints, scores: Floats) -> None:
        self._folder, self._scores = folder, np.full(len(folder.files), np.nan)
        self._scores[rows] = scores
        rows = np.sort(rows)
        self.files = folder.named(rows[np.argsort(-self._scores[rows], kind="stable")])

    def __getitem__(self, file: str) -> float:
        if file not in self._folder or np.isnan(
            score := self._scores[self._folder.rows([file])[0]]
        ):
            raise KeyError(file)
        return float(score)

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)


class FileNames:
    """A folder's paths as one text, which is quicker to search than each in turn."""

    def __init__(self, files: Sequence[str]) -> None:
        self._files = files

    def matching(self, text: str, times: Floats) -> Bools:
        """Which files have `text` in their path as whole words or numbers, or as their year."""
        text = folded(text.replace("\\", "/")).strip()
        if _YEAR.fullmatch(text):
            start, end = (np.datetime64(str(int(text) + n), "s").astype(float) for n in (0, 1))
            # IMG_2021.jpg is no photo of 2021, but an undated "Fair 2021.jpg" may be.
            dated = (start <= times) & (times < end) | self._holding(text, r"(?=[^\0]*/)")
            return dated if dated.any() else self._holding(text)
        return self._holding(text)

    def _holding(self, text: str, ahead: str = "") -> Bools:
        found = np.zeros(len(self._files), bool)
        if text and "\0" not in text:
            paths, ends = self._text
            # The text comes first in the pattern, so that it is looked for as a plain string.
            before = f"(?<!{_continuing(text[0])}.{{{len(text)}}})"
            pattern = f"{re.escape(text)}{before}(?!{_continuing(text[-1])}){ahead}"
            starts = [match.start() for match in re.finditer(pattern, paths, re.DOTALL)]
            found[ends.searchsorted(starts)] = True
        return found

    @cached_property
    def _text(self) -> tuple[str, Ints]:
        paths = [folded(file) for file in self._files]
        return "\0".join(paths), np.cumsum([len(path) + 1 for path in paths]) - 1


def search(
    folder: FolderFiles,
    table: WordTable,
    renames: Renames,
    names: FileNames,
    query: str,
    show: Show,
    phrases: Phrases | None,
) -> Found:
    """The photos that match a query, best first.

    A photo needs every term or an alternative to it. It ranks by the product of their scores. A
    term that is no word may be a name or a year and, unless it has a digit, a phrase.
    """
    known = {term: list[int]() for term in _STARS} | _terms(table, renames)
    named = cache(lambda text: names.matching(text, folder.capture_times()))
    terms = [
        part
        for term in parse(query, known)
        for part in _resolved(term, known, lambda text: bool(named(text).any()))
    ]
    unknown, phrasable = [], False
    needed: list[Floats] = []
    for term in terms if phrases is None else as_phrases(terms, known):
        if words := known.get(word_key(term.text)):
            scores = table.scores(words)
        elif stars := _STARS.get(word_key(term.text)):
            scores = np.where(with_stars(folder.headers.stars, stars), 1.0, ABSENT)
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


def _terms(table: WordTable, renames: Renames) -> dict[str, list[int]]:
    """The words that each term finds, by their present and their former names.

    A name or a parent that is in use means only what it does now, so a word that was moved out of
    `Animals` is not found by it.
    """
    terms = dict(table.terms)
    in_use = {above for key in table.numbers for above in lineage(key)}
    for number, name in table.spellings.items():
        for former in set(map(word_key, renames.words(name))) - {word_key(name)}:
            for term in {former, *branches(former)} - in_use:
                if leaf(term) == leaf(former) or term not in table.terms:
                    terms[term] = [*terms.get(term, ()), number]
    return terms


def _resolved(term: Term, known: Container[str], is_name: Callable[[str], bool]) -> list[Term]:
    return [term] if word_key(term.text) in known else as_names(term, is_name) or [term]


def _listed(folder: FolderFiles, table: WordTable, show: Show) -> Bools:
    if show in ("finished", "unfinished"):
        return np.equal(folder.finished(), show == "finished")
    if show == "new":
        return folder.new()
    problems = ~folder.readable()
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


def _continuing(sign: str) -> str:
    """What would make `sign` the middle of a word or number. Chinese and Japanese have no gaps."""
    if sign.isdigit():
        return r"\d"
    spaced = sign.isalpha() and unicodedata.east_asian_width(sign) != "W"
    return r"[^\W\d_]" if spaced else r"[^\s\S]"
