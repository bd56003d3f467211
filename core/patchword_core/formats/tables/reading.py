"""Words from a table: one row a photo, one row a caption, or a 0/1 column for each word."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.names import looks_like_photo, several_names
from patchword_core.formats.reading.reader import Reading
from patchword_core.formats.tables.grids import Grid, plain, unnumbered
from patchword_core.formats.tables.layout import (
    BLANKS,
    Doubtful,
    FindPhotos,
    Table,
    UnclearColumns,
    WordColumns,
    as_count,
    cell,
    choose_columns,
    column_called,
    find_table,
    flag_value,
    no_such_column,
    no_words_from,
    refuse_undivided,
    too_many_cells,
)
from patchword_core.formats.tables.surveys import Survey, is_taxonomy, means_empty, with_one_species
from patchword_core.formats.text.wording import Hint, to_words
from patchword_core.options import CaptionOptions
from patchword_core.phrasing import counted, some
from patchword_core.remedies import Message, Remedy

HOLDS_SUGGESTIONS = Message(
    "It is an export that holds unreviewed suggestions. To learn from it all "
    "the same, name it with ",
    Remedy.CAPTIONS,
    ".",
)
# These are as often about the shoot, or the file, as about what a photo shows.
_REMARKS = re.compile(r"comment|desc|beschr|omschrijving")
_JSON_OBJECT = re.compile(r"""\[? ?\{\s*["'][^"']*["']\s*:""")
_STATE = re.compile("accepted|suggested")
_SINGULAR_HEADINGS = frozenset({"keyword", "tag", "label", "class", "category", "species", "term"})


@dataclass(frozen=True)
class CaptionFile:
    """A table that may hold captions, in the subfolder `base`.

    It `is_meant` if the user named it, or its name says captions. One that `may_wait` is not yet
    read if its words are in doubt.
    """

    path: Path
    name: str
    base: str
    is_meant: bool
    may_wait: bool = False


def photo_finder(file: CaptionFile, reading: Reading) -> FindPhotos:
    def find(text: str) -> list[str]:
        if (photos := reading.names.candidates(text, file.base)) or "." not in text:
            return photos
        found = (reading.names.candidates(name, file.base) for name in _photos_in(text))
        return next(filter(None, found), [])

    return find


def _photos_in(text: str) -> list[str]:
    """The names in a cell that lists several photos; else none."""
    names = several_names(text) if text.count(".") > 1 else []
    return names if names[1:] and all(map(looks_like_photo, names)) else []


def read_grid(grid: Grid, file: CaptionFile, reading: Reading) -> None:
    findings = reading.findings
    find = photo_finder(file, reading)
    whole = find_table(grid, find, reading.options.file_column)
    if reading.options.file is None and "suggested" in _states(whole):
        findings.pass_over(file.name, HOLDS_SUGGESTIONS)
        return
    table, names, strays = _split_off_strays(_with_a_row_a_photo(whole), find)
    matches = reading.names.match(names, file.base)
    photos = [matches.photos.get(name) for name in names]
    if is_taxonomy(table) and not reading.options.word_columns:
        table = with_one_species(table)
    columns = _trusted_columns(table, file, reading.options, photos)
    if table.header:
        table = _with_overflow_joined(table, columns)
    elif len(columns.texts) > 1:
        table, columns = _as_one_column(table, columns)

    label = file.name if grid.sheet is None else f"{file.name}, sheet “{grid.sheet}”"
    survey = Survey(table, columns, findings, label)
    for photo, origin in survey.origins(photos).items():
        findings.place(photo, origin, label)
    photos = survey.without_guesses(photos, is_named=reading.options.file is not None)
    findings.empty.update(filter(None, (photos[row] for row in survey.empty_rows())))
    words, ways = _words(table, columns, survey.species, photos, reading, label)
    findings.add("tables", f"{label} ({'; '.join(ways)})", words)
    # In Patchword's own export, a blank is a photo that nobody has decided on.
    if not _states(table):
        findings.listed.update(filter(None, photos))
    matches.report(file.name, findings)
    if unread := [table.title(column) for column in columns.unread if column not in survey.read]:
        findings.note(label, no_words_from(unread))
    for name in columns.lacking:
        findings.note(label, no_such_column(name, table.titles))
    if others := _other_photo_columns(table, find):
        findings.note(
            label,
            f"The photos under {some(others)} get no words. To give them their row's, list them "
            f"under {table.title(table.file_column)}, with semicolons between.",
        )
    if strays:
        rows = counted(len(strays), "row")
        findings.note(label, f"Passed over {rows} with no photo's name: {some(strays)}.")


def _trusted_columns(
    table: Table, file: CaptionFile, options: CaptionOptions, photos: list[str | None]
) -> WordColumns:
    wanted = options.word_columns
    try:
        columns = choose_columns(table, wanted)
    except UnclearColumns as error:
        raise Doubtful(photos, error) if file.may_wait else error from None
    if columns.is_guess and not file.is_meant:
        raise UnreadableFile(
            "No heading says that it holds captions. To read it, name it with ",
            Remedy.CAPTIONS,
            ".",
        )
    are_remarks = all(_REMARKS.search(plain(table.heading(column))) for column in columns.texts)
    is_doubtful = columns.is_guess or (columns.texts and are_remarks)
    if file.may_wait and is_doubtful and not wanted:
        titles = some([table.title(column) for column in columns.texts + columns.flags])
        advice = f"To add those of {titles}, choose that with "
        raise Doubtful(photos, Message(advice, Remedy.WORD_COLUMN, "."))
    is_found_metadata = options.file is None and file.path.stem.lower() == "metadata"
    if is_found_metadata and columns.is_guess and columns.flags and columns.unread:
        titles = some([table.title(column) for column in columns.flags])
        raise UnreadableFile(
            f"It is not clear whether the marks under {titles} stand for words. Choose the "
            "columns with ",
            Remedy.WORD_COLUMN,
            ".",
        )
    _refuse_json(table, columns)
    return columns


def _refuse_json(table: Table, columns: WordColumns) -> None:
    for column in columns.texts:
        for line, text in zip(table.lines, table.cells(column), strict=True):
            if "{" in text[:3] and _JSON_OBJECT.match(text):
                raise UnreadableFile(
                    f"Line {line:,} has JSON under {table.title(column)}, and not words. Put the "
                    "words there as a list, or choose another column with ",
                    Remedy.WORD_COLUMN,
                    ".",
                )


def _with_a_row_a_photo(table: Table) -> Table:
    """The table with each row that lists several photos repeated for each of them."""
    rows, lines, at = [], [], table.file_column
    twins = [
        n for n, one in enumerate(table.header) if n != at and one and one == table.heading(at)
    ]
    if not twins and not any(map(_photos_in, table.cells(at))):
        return table
    for line, row in zip(table.lines, table.rows, strict=True):
        names = _photos_in(cell(row, at)) or [cell(row, at)]
        names += filter(looks_like_photo, (cell(row, twin) for twin in twins))
        rows += [[*row[:at], name, *row[at + 1 :]] for name in names] if names[1:] else [row]
        lines += [line] * len(names)
    return replace(table, rows=rows, lines=lines)


def _other_photo_columns(table: Table, find: FindPhotos) -> list[str]:
    """The other columns of photos that are headed like the table's own, such as "File 2"."""
    own = table.heading(table.file_column)
    alike = (c for c in table.headed(unnumbered(own)) if table.heading(c) != own)
    return [table.title(column) for column in alike if any(map(find, table.cells(column)))]


def _words(
    table: Table,
    columns: WordColumns,
    species: list[int],
    photos: list[str | None],
    reading: Reading,
    label: str,
) -> tuple[dict[str, list[str]], list[str]]:
    """Each photo's words, and a phrase for each way in which they were read."""
    words: defaultdict[str, list[str]] = defaultdict(list)
    ways: defaultdict[str, list[str]] = defaultdict(list)

    def read(column: int, wanted: list[str | None]) -> None:
        hint = _hint(table, column, photos)
        cells = table.cells(column)
        blanks = set(filter(means_empty, set(cells))) if column in species else set()
        blanks |= {""} if hint == "word" else {"", *BLANKS}
        captions = [
            (photo, text)
            for photo, text in zip(wanted, cells, strict=True)
            if photo and text not in blanks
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
        yes = {
            one
            for one in set(marks)
            if flag_value(one) or (as_count(one).isdecimal() and float(one))
        }
        for photo in compress(photos, map(yes.__contains__, marks)):
            if photo:
                words[photo].append(table.heading(column))
    empty = reading.findings.empty
    wordless = [None if photo and (words[photo] or photo in empty) else photo for photo in photos]
    for column in columns.fallbacks:
        read(column, wordless)
    phrases = [f"{some(titles)} as {style}" for style, titles in ways.items()]
    if columns.flags:
        phrases.insert(0, f"{counted(len(columns.flags), 'column')} of 0 and 1")
    return words, phrases


def _hint(table: Table, column: int, photos: list[str | None]) -> Hint:
    role = table.role(column)
    heading = plain(table.heading(column))
    if heading == "commonname" and table.headed("genus"):
        return "word"
    if role == "keywords" and unnumbered(heading) in _SINGULAR_HEADINGS:
        # With a column or a row for each keyword, a comma is part of the keyword.
        named = [photo for photo in photos if photo]
        is_one_each = heading[-1].isdigit() or len(set(named)) < 0.8 * len(named)
        if is_one_each and not any(";" in text or text[:1] == "[" for text in table.cells(column)):
            return "word"
    return role if role in ("word", "keywords", "sentences") else "unknown"


def _split_off_strays(table: Table, find: FindPhotos) -> tuple[Table, list[str], list[str]]:
    """The rows about photos, their photos' names, and a phrase for each other row, as a total."""
    names = table.names(find)
    has_extensions = any(map(looks_like_photo, names))
    strays = {}
    for number, name in enumerate(names):
        if not (name and find(name)):
            line, row = table.lines[number], table.rows[number]
            refuse_undivided(line, name, find)
            is_total = name.lower().startswith(("total", "sum"))
            if not looks_like_photo(name) and (has_extensions or is_total or not name):
                strays[number] = f"line {line:,} (“{name or next(filter(None, row))}”)"
    kept = [number not in strays for number in range(len(names))]
    table = replace(table, rows=[*compress(table.rows, kept)], lines=[*compress(table.lines, kept)])
    return table, [*compress(names, kept)], [*strays.values()]


def _with_overflow_joined(table: Table, columns: WordColumns) -> Table:
    """The table with any cells past its header joined to the last, as in `a.jpg,sky,sea`."""
    last = len(table.header) - 1
    if table.width <= last + 1 or max(columns.texts, default=0) > last:
        return table
    if last not in columns.texts + columns.fallbacks:
        number = next(n for n, row in enumerate(table.rows) if len(row) > last + 1)
        raise too_many_cells(table.lines[number])
    joint = ", " if table.delimiter == "," else "; "
    rows = [[*row[:last], joint.join(row[last:])] for row in table.rows]
    return replace(table, rows=rows)


def _as_one_column(table: Table, columns: WordColumns) -> tuple[Table, WordColumns]:
    """A table with no header, with the cells after each name joined into a list or a sentence."""
    rows = []
    for row in table.rows:
        cells = [text for column in columns.texts if (text := cell(row, column))]
        is_typed = table.delimiter == "," and not any("," in text for text in cells)
        rows.append([row[table.file_column], (", " if is_typed else "; ").join(cells)])
    return replace(table, rows=rows, file_column=0), WordColumns([1])


def _states(table: Table) -> set[str]:
    """The review states in Patchword's own export. Anyone else's column "state" gives none."""
    column = column_called(table.header, "state", table.width)
    cells = set() if column is None else set(table.cells(column))
    return {state for text in cells for state in _STATE.findall(text.lower())}
