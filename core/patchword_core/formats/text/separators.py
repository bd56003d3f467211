"""Cutting a cell or a file into keywords, and never inside one."""

import ast
import csv
import json
import re
from collections.abc import Sequence
from functools import cache

from patchword_core.phrasing import some
from patchword_core.remedies import Message, Remedy

_SEMICOLONS = ";；\n\t"
_COMMAS = ",，、"
# In "fox; owl" the semicolon surely separates. In the tags ";d" and "steins;gate" it does not.
_SPACED_SEMICOLON = re.compile(r"[^\s,;] *;(?:\s|$)")
_LEADING_SEMICOLON = re.compile(r"(?:^|,)[^\S\n]*[^\w\s,]*;")
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\d++(?:\.\d++)?)"""
_LIST = re.compile(rf"\[\s*(?:{_QUOTED}\s*(?:,\s*)?)*+\]")
_PYTHON_LIST = re.compile(r"""[^"']*'""")


def choose_separators(texts: Sequence[str]) -> str:
    """The characters between keywords, judged from a whole column or set of files.

    Where semicolons or lines do the separating, a comma is part of its keyword.
    """
    with_semicolons = with_commas = 0
    for text in texts:
        commas = sum(map(text.count, _COMMAS))
        semicolons = sum(map(text.count, _SEMICOLONS))
        if semicolons:
            semicolons -= len(_LEADING_SEMICOLON.findall(text))
        if semicolons and commas <= 2 * semicolons:
            with_semicolons += 1
        elif commas:
            with_commas += 1
    if with_commas > with_semicolons:
        return _SEMICOLONS + _COMMAS
    return _SEMICOLONS if with_semicolons or not _bars_separate(texts) else _SEMICOLONS + "|"


def separators_in(text: str, chosen: str) -> str:
    """The separators for one text: `chosen`, less a semicolon that seems to be part of a tag."""
    if ";" not in text or "," not in chosen or _SPACED_SEMICOLON.search(text):
        return chosen
    return chosen.replace(";", "") if "," in text or text.startswith(";") else chosen


def separator_doubt(texts: Sequence[str], separators: str) -> str | None:
    """A sentence for the user, where the texts could well have been cut another way."""
    bare = [text for text in texts if not set(text) & set(_SEMICOLONS) and not list_items(text)]
    with_commas = [text for text in bare if "," in text]
    if with_commas and "," not in separators:
        return kept_whole(with_commas[0])
    if with_commas and 2 * len(with_commas) <= len(texts):
        return Message(
            f"“{some(with_commas[:1])}” was cut at its commas. To keep it whole, use ",
            Remedy.SEPARATOR,
            ' ";".',
        )
    with_bars = [text for text in bare if "|" in text]
    if with_bars and separators == _SEMICOLONS and len(bare) == len(texts):
        return Message(
            f"“{some(with_bars[:1])}” is one hierarchy. To cut it, use ", Remedy.SEPARATOR, ' "|".'
        )
    return None


def kept_whole(text: str) -> str:
    return Message(f"“{some([text])}” is one keyword. To cut it, use ", Remedy.SEPARATOR, ' ",;".')


def split_keywords(text: str, separators: str) -> list[str]:
    if (pieces := list_items(text)) is None:
        pieces = _cut(text, separators)
    return [word for piece in pieces if (word := piece.strip())]


def list_items(text: str) -> list[str] | None:
    """The items of a list as JSON or pandas writes it into a cell."""
    if not _LIST.fullmatch(text):
        return None
    try:
        items = ast.literal_eval(text) if _PYTHON_LIST.match(text) else json.loads(text)
    except (ValueError, SyntaxError):
        return None
    return [str(item) for item in items]


def _cut(text: str, separators: str) -> list[str]:
    if '"' not in text:
        return _any_of(separators).split(text)
    # Quotes around a whole keyword protect the separators in it.
    cut = re.escape(separators)
    pieces = re.findall(rf' *+("(?:[^"]|"")*+") *(?=[{cut}]|$)|([^{cut}]+)', text)
    return [next(csv.reader([quoted]))[0] if quoted else bare for quoted, bare in pieces]


@cache
def _any_of(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{re.escape(characters)}]")


def _bars_separate(texts: Sequence[str]) -> bool:
    """Whether bars separate keywords. In a hierarchy, `Birds|Tern`, no first part comes later."""
    lists = [[part.strip() for part in text.split("|")] for text in texts if "|" in text]
    firsts = {parts[0] for parts in lists}
    return any(part in firsts for parts in lists for part in parts[1:])
