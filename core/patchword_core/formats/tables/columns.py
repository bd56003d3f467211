"""Choosing the columns of a table that hold the words."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.names import looks_like_photo
from patchword_core.formats.tables.layout import LacksColumn, Table, column_called
from patchword_core.phrasing import some
from patchword_core.remedies import Message, Remedy

_MARKS = {
    **dict.fromkeys(("true", "yes", "y", "x", "✓", "✔", "wahr", "ja", "vrai", "oui"), True),
    **dict.fromkeys(("false", "no", "n", "falsch", "nein", "faux", "non"), False),
}
# What R, pandas, databases and Excel write for nothing.
BLANKS = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "null", "\\N", "-", "–", "—"})
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/TZ+%-]*")
_MANY_FLAGS = 3


class UnclearColumns(UnreadableFile):
    """Several columns might hold the words."""


@dataclass(frozen=True)
class WordColumns:
    """`texts` hold keywords or sentences, and each of `flags` says whether its heading applies.

    `fallbacks` are read for photos that got no word from those. `unread` might have held words.
    `is_guess` is set when no heading vouches for the choice. `lacking` were asked for in vain.
    """

    texts: list[int] = field(default_factory=list)
    flags: list[int] = field(default_factory=list)
    fallbacks: list[int] = field(default_factory=list)
    unread: list[int] = field(default_factory=list)
    is_guess: bool = False
    lacking: list[str] = field(default_factory=list)


def choose_columns(table: Table, wanted: tuple[str, ...]) -> WordColumns:
    values = {}
    for column in range(table.width):
        blanks = {""} if table.role(column) == "word" else BLANKS | {""}
        if column != table.file_column and (held := set(table.cells(column)) - blanks):
            values[column] = held
    flags = [c for c in values if table.heading(c) and _are_flags(values[c])]
    if wanted:
        found = {name: _columns_called(table, name) for name in wanted}
        lacking = [name for name in wanted if not found[name]]
        if not (chosen := [column for columns in found.values() for column in columns]):
            raise LacksColumn(no_such_column(lacking[0], table.titles))
        # One column of numbers may be of classes. Several are counts of what heads them.
        counts = {c for c in chosen if c in flags or _are_counts(table, c, values.get(c, set()))}
        flags += counts if len(counts) > 1 else ()
        flags = [c for c in chosen if c in flags and table.role(c) != "word"]
        return WordColumns([c for c in chosen if c not in flags], flags, lacking=lacking)
    # Among many 0/1 columns, "text" or "state" is one more word.
    if sum(table.role(c) is None for c in flags) < _MANY_FLAGS:
        flags = [c for c in flags if table.role(c) is None]
    return _by_heading(table, values, flags)


def _by_heading(table: Table, values: dict[int, set[str]], flags: list[int]) -> WordColumns:
    others = sorted(values.keys() - set(flags))
    numbers = {c for c in others if all(map(_NUMBER_OR_DATE.fullmatch, values[c]))}
    keywords = [c for c in others if table.role(c) in ("word", "keywords")]
    sentences = [c for c in others if table.role(c) == "sentences"]
    unknown = [
        c
        for c in others
        if table.role(c) is None
        and (table.heading(c) or not table.header)
        and not all(map(looks_like_photo, values[c]))
    ]
    texts = [c for c in unknown if c not in numbers]
    if keywords:
        # A class number beside the class name is not a word.
        named = [c for c in keywords if c not in numbers] or keywords
        return WordColumns(named, fallbacks=sentences, unread=flags + texts)
    if len(flags) >= (_MANY_FLAGS if sentences else 1):
        _refuse_stray_values(table, unknown)
        if len(flags) > 1 or not texts:
            # A few such columns among as many others are rather "public" and "favourite".
            is_guess = len(flags) == 1 or len(flags) <= len(others)
            return WordColumns([], flags, sentences, unread=unknown, is_guess=is_guess)
    is_headed = any(table.role(c) in ("word", "keywords", "sentences") for c in range(table.width))
    if is_headed or not values:
        return WordColumns(sentences, unread=flags + texts)
    if texts and not table.header:
        # A number is a keyword, such as a year, unless every row has one there.
        return WordColumns([c for c in unknown if c in texts or not all(table.cells(c))])
    if len(texts) == 1 and not flags:
        return WordColumns(texts, is_guess=True)
    raise UnclearColumns(_why_unclear(table, list(values)))


@lru_cache(maxsize=1024)
def flag_value(text: str) -> bool | None:
    """What a cell of a 0/1 column says; None if it is no such mark. Some tables use -1 for no."""
    try:
        return {1.0: True, 0.0: False, -1.0: False}.get(float(text.replace(",", ".")))
    except ValueError:
        return _MARKS.get(text.lower())


def _are_flags(values: set[str]) -> bool:
    return all(flag_value(value) is not None for value in values)


def _are_counts(table: Table, column: int, values: set[str]) -> bool:
    has_none = not {"", "0"}.isdisjoint(table.cells(column))
    is_named = bool(table.heading(column)) and table.role(column) is None
    are_years = all(len(value) == 4 for value in values - {"0"})
    return is_named and has_none and all(map(str.isdecimal, values)) and not are_years


def _refuse_stray_values(table: Table, columns: list[int]) -> None:
    """Leaving out a 0/1 column for one slip of the finger would lose its word."""
    for column in columns:
        cells = table.cells(column)
        marks = [text for text in cells if text and text not in BLANKS]
        strays = [text for text in marks if flag_value(text) is None]
        if 2 * len(strays) < len(marks):
            raise UnreadableFile(
                f"Line {table.lines[cells.index(strays[0])]:,} has “{strays[0]}” under "
                f"{table.title(column)}, which otherwise holds 0 or 1. Correct it, or "
                "choose the columns with ",
                Remedy.WORD_COLUMN,
                ".",
            )


def _columns_called(table: Table, name: str) -> list[int]:
    if (column := column_called(table.header, name, table.width)) is not None:
        return [column]
    if span := re.fullmatch(r"([1-9]\d*)-(\d*)", name):
        last = min(table.width, int(span[2] or table.width))
        return [c for c in range(int(span[1]) - 1, last) if c != table.file_column]
    return []


def no_words_from(titles: list[str]) -> str:
    said = f"No words were taken from {some(titles, 6)}. "
    return Message(said, Remedy.WORD_COLUMN, " chooses the columns.")


def no_such_column(name: str, titles: list[str]) -> str:
    return Message(
        f"It has no column “{name}”, which ",
        Remedy.WORD_COLUMN,
        f" asks for. It has {some(titles, 12)}.",
    )


def _why_unclear(table: Table, columns: list[int]) -> str:
    if not table.header:
        return Message(
            "It has no header row, and only numbers beside the photos' names. Add a "
            "header, or give the number of the column that holds the words with ",
            Remedy.WORD_COLUMN,
            ".",
        )
    return Message(
        "It is not clear which column holds the words: "
        f"{some(list(map(table.title, columns)), 8)}. Choose with ",
        Remedy.WORD_COLUMN,
        ", or head that column “keywords”.",
    )
