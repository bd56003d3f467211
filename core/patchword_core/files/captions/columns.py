"""Choosing the columns of a table that hold the words."""

import re
from dataclasses import dataclass, field

from patchword_core.errors import UnreadableFile
from patchword_core.files.captions.findings import some
from patchword_core.files.captions.layout import Table, column_called
from patchword_core.files.captions.names import looks_like_photo

YES = frozenset(
    {"1", "1.0", "1,0", "1.00", "true", "yes", "y", "x", "✓", "✔", "wahr", "vrai", "ja"}
)
_NO = frozenset({
    "", "0", "0.0", "0,0", "0.00", "-1", "false", "no", "n", "-", "falsch", "faux", "nein",
})  # fmt: skip
_FLAGS = YES | _NO
# What R, pandas, databases and Excel write for nothing.
BLANKS = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "null", "\\N", "-", "–", "—"})
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/TZ+%-]*")
_FLAGS_THAT_OUTWEIGH_SENTENCES = 3


@dataclass(frozen=True)
class WordColumns:
    """`texts` hold keywords or sentences, and each of `flags` says whether its heading applies.

    `fallbacks` are read for photos that got no word from those. `unread` might have held words.
    """

    texts: list[int] = field(default_factory=list)
    flags: list[int] = field(default_factory=list)
    fallbacks: list[int] = field(default_factory=list)
    unread: list[int] = field(default_factory=list)


def choose_columns(table: Table, wanted: tuple[str, ...]) -> WordColumns:
    values = {
        column: held
        for column in range(table.width)
        if column != table.file_column and (held := set(table.cells(column)) - BLANKS - {""})
    }
    flags = [c for c in values if table.heading(c) and _are_flags(values[c])]
    if wanted:
        chosen = [column for name in wanted for column in _columns_called(table, name)]
        return WordColumns([c for c in chosen if c not in flags], [c for c in chosen if c in flags])

    numbers = {c for c in values if all(map(_NUMBER_OR_DATE.fullmatch, values[c]))}
    flags = [c for c in flags if table.role(c) != "bookkeeping"]
    others = [c for c in values if c not in flags and not all(map(looks_like_photo, values[c]))]
    keywords = [c for c in others if table.role(c) in ("word", "keywords")]
    sentences = [c for c in others if table.role(c) == "sentences"]
    unknown = [
        c for c in others if table.role(c) is None and (table.heading(c) or not table.header)
    ]
    unknown_texts = [c for c in unknown if c not in numbers]
    if keywords:
        # A class number beside the class name is not a word.
        named = [c for c in keywords if c not in numbers] or keywords
        return WordColumns(named, fallbacks=sentences, unread=flags + unknown_texts)
    if len(flags) >= (_FLAGS_THAT_OUTWEIGH_SENTENCES if sentences else 1):
        _refuse_stray_values(table, unknown)
        if len(flags) > 1 or not unknown_texts:
            return WordColumns(flags=flags, fallbacks=sentences, unread=unknown)
    if sentences:
        return WordColumns(sentences, unread=flags + unknown_texts)
    if unknown_texts and not flags and (len(unknown_texts) == 1 or not table.header):
        return WordColumns(unknown_texts)
    if not values:
        return WordColumns()
    raise UnreadableFile(_why_unclear(table, list(values)))


def _are_flags(values: set[str]) -> bool:
    return all(value.lower() in _FLAGS for value in values)


def _refuse_stray_values(table: Table, columns: list[int]) -> None:
    """Leaving out a 0/1 column for one slip of the finger would lose its word."""
    for column in columns:
        cells = table.cells(column)
        marks = [text for text in cells if text and text not in BLANKS]
        strays = [text for text in marks if text.lower() not in _FLAGS]
        if 2 * len(strays) < len(marks):
            raise UnreadableFile(
                f"Line {table.lines[cells.index(strays[0])]:,} has “{strays[0]}” under "
                f"{table.title(column)}, which otherwise holds 0 or 1. Correct it, or choose the "
                "columns with --word-column."
            )


def _columns_called(table: Table, name: str) -> list[int]:
    if (column := column_called(table.header, name, table.width)) is not None:
        return [column]
    if span := re.fullmatch(r"([1-9]\d*)-(\d*)", name):
        last = min(table.width, int(span[2] or table.width))
        if columns := [c for c in range(int(span[1]) - 1, last) if c != table.file_column]:
            return columns
    titles = [table.title(column) for column in range(table.width)]
    raise UnreadableFile(
        f"It has no column “{name}”, which --word-column asks for. It has {some(titles, 12)}."
    )


def _why_unclear(table: Table, columns: list[int]) -> str:
    if not table.header:
        return (
            "It has no header row, and only numbers beside the photos' names. Add a header, or "
            "give the number of the column that holds the words with --word-column."
        )
    return (
        f"It is not clear which column holds the words: {some(list(map(table.title, columns)), 8)}."
        " Choose with --word-column, or head that column “keywords”."
    )
