"""Reading a search such as `tiger OR lion grass -water "polar bear"`."""

import re
from collections.abc import Callable, Container, Iterator
from itertools import accumulate, groupby
from typing import NamedTuple

from patchword_core.vocabulary.spelling import word_key

_TOKEN = re.compile(r'(-?)(?:"((?:[^"]|"")*)"?|[“„]([^”“]*)[”“]?|(\S+))')
_MOST_TOKENS_IN_A_WORD = 12


class Term(NamedTuple):
    """One term of a search. An `alternative` follows OR: it can stand in for the term before it."""

    text: str
    excluded: bool
    quoted: bool
    alternative: bool = False


_OR = Term("OR", excluded=False, quoted=False)


class _Token(NamedTuple):
    """A term by itself, and where it stands in the query, with its minus and quotes."""

    term: Term
    start: int
    end: int


def quote(word: str) -> str:
    """The word as one search term."""
    return word if re.fullmatch(r"\w[\w|'-]*", word) else in_quotes(word)


def in_quotes(word: str) -> str:
    """A term that never joins its neighbours."""
    return '"' + word.replace('"', '""') + '"'


def parse(query: str, known: Container[str]) -> list[Term]:
    """The query's terms.

    Bare tokens join into the longest word whose key is `known`, or into one unknown phrase.
    """
    tokens = list(_tokens(query))
    terms: list[Term] = []
    while tokens:
        term, used = _longest_word(query, tokens, known)
        del tokens[:used]
        # Where "or" is one of the folder's words, as in French, it stays one.
        if term == _OR and terms and tokens and "or" not in known:
            term, used = _longest_word(query, tokens, known)
            del tokens[:used]
            term = term._replace(alternative=True)
        if terms and _continues_phrase(terms[-1], term, known):
            terms[-1] = terms[-1]._replace(text=f"{terms[-1].text} {term.text}")
        else:
            terms.append(term)
    return terms


def as_names(term: Term, is_name: Callable[[str], bool]) -> list[Term]:
    """An unknown phrase as the longest names that it consists of: `2021 Farm`. Else no terms."""
    parts = [term.text] if term.quoted else term.text.split()
    names: list[Term] = []
    while parts:
        lengths = range(min(len(parts), _MOST_TOKENS_IN_A_WORD), 0, -1)
        texts = ((used, " ".join(parts[:used]).rstrip(",")) for used in lengths)
        used, text = next((pair for pair in texts if is_name(pair[1])), (0, ""))
        if not used:
            return []
        del parts[:used]
        names.append(Term(text, False, True) if names else term._replace(text=text, quoted=True))
    return names


def as_phrases(terms: list[Term], known: Container[str]) -> list[Term]:
    """The terms, with each bare run that is not all words as one phrase: `red car on a beach`."""
    joined: list[Term] = []
    sides = accumulate(term.alternative for term in terms)
    for (bare, _), group in groupby(terms, lambda t: (not (t.quoted or t.excluded), next(sides))):
        run = list(group)
        if bare and any(word_key(term.text) not in known for term in run):
            run = [run[0]._replace(text=" ".join(term.text for term in run))]
        joined += run
    return joined


def _tokens(query: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(query):
        minus, straight, curly, bare = match.groups("")
        text = bare or curly or straight.replace('""', '"')
        if text.strip("-," if bare else " "):
            yield _Token(Term(text, bool(minus), not bare), *match.span())


def _longest_word(query: str, tokens: list[_Token], known: Container[str]) -> tuple[Term, int]:
    """The longest known word that starts the tokens, and how many of them it takes.

    It is matched as typed, since a word may hold quotes or a dash of its own: `say "hi"`, `Rome -
    Forum`.
    """
    first, start, _ = tokens[0]
    best = first if first.quoted else first._replace(text=first.text.rstrip(",")), 1
    for used, token in enumerate(tokens[:_MOST_TOKENS_IN_A_WORD], start=1):
        text = " ".join(query[start + first.excluded : token.end].split())
        for spelling in (text.rstrip(","), text) if used > 1 or not first.quoted else ():
            if word_key(spelling) in known:
                best = first._replace(text=spelling), used
    return best


def _continues_phrase(last: Term, term: Term, known: Container[str]) -> bool:
    if last.quoted or term.quoted or term.excluded or term.alternative:
        return False
    return word_key(last.text) not in known and word_key(term.text) not in known
