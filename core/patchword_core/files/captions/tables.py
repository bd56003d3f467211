"""Words from a table: one row a photo, one row a caption, or a 0/1 column for each word."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import compress

from patchword_core.errors import UnreadableFile
from patchword_core.files.captions.columns import BLANKS, WordColumns, choose_columns, flag_value
from patchword_core.files.captions.grids import Grid
from patchword_core.files.captions.headings import plain
from patchword_core.files.captions.layout import (
    FindPhotos,
    Table,
    cell,
    find_table,
    refuse_undivided,
)
from patchword_core.files.captions.names import looks_like_photo
from patchword_core.files.captions.reading import CaptionFile, Reading
from patchword_core.files.captions.wording import Hint, to_words
from patchword_core.phrasing import counted, some
from patchword_core.remedies import Message, Remedy

HOLDS_SUGGESTIONS = Message(
    "It is an export that holds unreviewed suggestions. To learn from it all "
    "the same, name it with ",
    Remedy.CAPTIONS,
    ".",
)
_SINGULAR_HEADINGS = frozenset({"keyword", "tag", "label", "class", "category", "species", "term"})


def photo_finder(file: CaptionFile, reading: Reading) -> FindPhotos:
    return partial(reading.names.candidates, base=file.base)


def read_grid(grid: Grid, file: CaptionFile, reading: Reading) -> None:
    findings = reading.findings
    find = photo_finder(file, reading)
    whole = find_table(grid, find, reading.options.file_column)
    if not file.is_meant and _holds_suggestions(whole):
        raise UnreadableFile(HOLDS_SUGGESTIONS)
    table, strays = _split_off_strays(whole, find)
    columns = choose_columns(table, reading.options.word_columns)
    if columns.is_guess and not file.is_meant:
        raise UnreadableFile(
            "No heading says that it holds captions. To read it, name it with ",
            Remedy.CAPTIONS,
            ".",
        )
    if table.header:
        table = _with_overflow_joined(table, columns)
    elif len(columns.texts) > 1:
        table, columns = _as_one_column(table, columns)
    names = table.names(find)
    matches = reading.names.match(names, file.base)
    photos = [matches.photos.get(name) for name in names]

    label = file.name if grid.sheet is None else f"{file.name}, sheet “{grid.sheet}”"
    words, ways = _words(table, columns, photos, reading, label)
    findings.add("tables", f"{label} ({'; '.join(ways)})", words)
    # In Patchword's own export, a blank is a photo that nobody has decided on.
    if "state" not in table.header:
        findings.listed.update(filter(None, photos))
    matches.report(file.name, findings)
    if columns.unread:
        titles = some([table.title(column) for column in columns.unread], 6)
        findings.notes.append(
            Message(
                f"{label}: No words were taken from {titles}. ",
                Remedy.WORD_COLUMN,
                " chooses the columns.",
            )
        )
    if strays:
        findings.notes.append(
            f"{label}: Passed over {counted(len(strays), 'row')} with no photo's name: "
            f"{some(strays)}."
        )


def _words(
    table: Table, columns: WordColumns, photos: list[str | None], reading: Reading, label: str
) -> tuple[dict[str, list[str]], list[str]]:
    """Each photo's words, and a phrase for each way in which they were read."""
    words: defaultdict[str, list[str]] = defaultdict(list)
    ways: defaultdict[str, list[str]] = defaultdict(list)

    def read(column: int, wanted: list[str | None]) -> None:
        hint = _hint(table, column, photos)
        captions = [
            (photo, text)
            for photo, text in zip(wanted, table.cells(column), strict=True)
            if photo and text and (hint == "word" or text not in BLANKS)
        ]
        if captions:
            found, style = to_words(captions, hint, reading, label)
            ways[style].append(table.title(column))
            for photo, more in found.items():
                words[photo] += more

    for column in columns.texts:
        read(column, photos)
    for column in columns.flags:
        marks = table.cells(column)
        yes = set(filter(flag_value, set(marks)))
        for photo in compress(photos, map(yes.__contains__, marks)):
            if photo:
                words[photo].append(table.heading(column))
    wordless = [None if photo and words[photo] else photo for photo in photos]
    for column in columns.fallbacks:
        read(column, wordless)
    phrases = [f"{some(titles)} as {style}" for style, titles in ways.items()]
    if columns.flags:
        phrases.insert(0, f"{counted(len(columns.flags), 'column')} of 0 and 1")
    return words, phrases


def _hint(table: Table, column: int, photos: list[str | None]) -> Hint:
    role = table.role(column)
    heading = plain(table.heading(column))
    if role == "keywords" and heading.rstrip("0123456789") in _SINGULAR_HEADINGS:
        # With a column or a row for each keyword, a comma is part of the keyword.
        named = [photo for photo in photos if photo]
        is_one_each = heading[-1].isdigit() or len(set(named)) < 0.8 * len(named)
        if is_one_each and not any(";" in text or text[:1] == "[" for text in table.cells(column)):
            return "word"
    if role in ("word", "keywords", "sentences"):
        return role
    return "unknown"


def _split_off_strays(table: Table, find: FindPhotos) -> tuple[Table, list[str]]:
    """The rows about photos, and a phrase for each other row, such as a total or a footnote."""
    names = table.names(find)
    has_extensions = any(map(looks_like_photo, names))
    rows, lines, strays = [], [], []
    for line, name, row in zip(table.lines, names, table.rows, strict=True):
        is_found = bool(name and find(name))
        if not is_found:
            refuse_undivided(line, name, find)
        is_total = name.lower().startswith(("total", "sum"))
        if is_found or looks_like_photo(name) or (name and not has_extensions and not is_total):
            rows.append(row)
            lines.append(line)
        else:
            strays.append(f"line {line:,} (“{name or next(filter(None, row))}”)")
    return replace(table, rows=rows, lines=lines), strays


def _with_overflow_joined(table: Table, columns: WordColumns) -> Table:
    """Typed without quotes, `a.jpg,sky,sea` runs past the header's last column."""
    last = len(table.header) - 1
    if table.width <= last + 1 or max(columns.texts, default=0) > last:
        return table
    if last not in columns.texts + columns.fallbacks:
        number = next(n for n, row in enumerate(table.rows) if len(row) > last + 1)
        raise UnreadableFile(
            f"Line {table.lines[number]:,} has more cells than the header. Put quotes around a "
            "cell that holds the separator, or give every column a heading."
        )
    joint = ", " if table.delimiter == "," else "; "
    rows = [[*row[:last], joint.join(row[last:])] for row in table.rows]
    return replace(table, rows=rows)


def _as_one_column(table: Table, columns: WordColumns) -> tuple[Table, WordColumns]:
    """With no header, the cells after a name are one list, or one sentence with commas in it."""
    rows = []
    for row in table.rows:
        cells = [text for column in columns.texts if (text := cell(row, column))]
        is_typed = table.delimiter == "," and not any("," in text for text in cells)
        rows.append([row[table.file_column], (", " if is_typed else "; ").join(cells)])
    return replace(table, rows=rows, file_column=0), WordColumns([1])


def _holds_suggestions(table: Table) -> bool:
    return "state" in table.header and any(
        "suggested" in state for state in table.cells(table.header.index("state"))
    )
