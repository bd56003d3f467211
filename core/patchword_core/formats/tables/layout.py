"""Finding a table's header, the column that names the photos, and those that hold the words."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.names import looks_like_photo
from patchword_core.formats.tables.grids import (
    Grid,
    NamesNoPhotos,
    Role,
    plain,
    role_of,
    unnumbered,
)
from patchword_core.phrasing import some
from patchword_core.remedies import Message, Remedy

FindPhotos = Callable[[str], list[str]]
_SAMPLE_ROWS = 300
MOST_TITLE_ROWS = 50
_MARKS = {
    **dict.fromkeys(("true", "yes", "y", "x", "✓", "✔", "wahr", "ja", "vrai", "oui"), True),
    **dict.fromkeys(("false", "no", "n", "falsch", "nein", "faux", "non"), False),
}
# What R, pandas, databases and Excel write for nothing.
BLANKS = frozenset({"NA", "N/A", "n/a", "#N/A", "NaN", "NULL", "null", "\\N", "-", "–", "—"})
_NUMBER_OR_DATE = re.compile(r"[-+]?\d[\d\s.,:/TZ+%-]*")
_MANY_FLAGS = 3
# Headings, the most telling first.
DEPLOYMENTS = "deploymentid deployment station stationid trapid"
SITES = f"{DEPLOYMENTS} site siteid sitename"


class LacksColumn(UnreadableFile):
    """The table has no column that an option asks for. The option may be meant for another."""


class Doubtful(UnreadableFile):
    """No heading vouches for the table's words, so it waits to see if its `photos` get others."""

    def __init__(self, photos: Collection[str | None], advice: str | Exception) -> None:
        super().__init__("Its photos have words from a clearer source. ", advice)
        self.photos = photos


def none_in_folder(named: list[str]) -> str:
    if not named:
        return "No column of it holds the names of the folder's photos."
    return f"None of the photos that it names is in the folder: {some(named)}."


def too_many_cells(line: int) -> UnreadableFile:
    return UnreadableFile(
        f"Line {line:,} has more cells than the header. Put quotes around a cell that holds the "
        "separator, or give every column a heading."
    )


def undivided(what: str) -> UnreadableFile:
    return UnreadableFile(
        f"{what} is not divided into columns. Use one separator throughout, with no quotes around "
        "a whole line."
    )


@dataclass(frozen=True)
class Table:
    """A table's rows under its header, which is empty if it has none."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    file_column: int
    delimiter: str | None

    @cached_property
    def width(self) -> int:
        return max(map(len, [self.header, *self.rows]))

    def heading(self, column: int) -> str:
        return cell(self.header, column)

    def role(self, column: int) -> Role | None:
        return role_of(self.heading(column))

    def title(self, column: int) -> str:
        return f"“{self.heading(column)}”" if self.heading(column) else f"column {column + 1}"

    @property
    def titles(self) -> list[str]:
        return [self.title(column) for column in range(self.width)]

    def cells(self, column: int) -> list[str]:
        return [row[column] if column < len(row) else "" for row in self.rows]

    def headed(self, headings: str) -> list[int]:
        """The columns with these `plain` headings, numbered or not, in the order of `headings`."""
        own = list(map(unnumbered, self.header))
        return [c for wanted in headings.split() for c, one in enumerate(own) if one == wanted]

    def names(self, find: FindPhotos) -> list[str]:
        """Each row's photo. A folder in a column of its own is put in front."""
        names = self.cells(self.file_column)
        folder = next((c for c in range(self.width) if self.role(c) == "folder"), None)
        if folder is None:
            sites = self.headed(SITES)
            return _at_sites(names, self.cells(sites[0]), find) if sites else names
        return [
            f"{where}/{name}" if name and where and find(f"{where}/{name}") else name
            for where, name in zip(self.cells(folder), names, strict=True)
        ]


def _at_sites(names: list[str], sites: list[str], find: FindPhotos) -> list[str]:
    """The names, with those that several cameras use told apart by a folder named as the site."""
    uses = Counter(name for name, site in set(zip(names, sites, strict=True)) if site)

    def at_site(name: str, site: str) -> str:
        if not (name and site) or (uses[name] == 1 and len(find(name)) < 2):
            return name
        folder = f"{site}/"
        within = [one for one in find(name) if folder in one and f"/{folder}" in f"/{one}"]
        return within[0] if len(within) == 1 else folder + name

    return list(map(at_site, names, sites))


def cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def find_table(grid: Grid, find: FindPhotos, file_column: str | None) -> Table:
    column = _chosen_column(grid, file_column) if file_column else _best_column(grid, find)
    return Table(*grid.split_at(_header_row(grid, column, find)), column, grid.delimiter)


def refuse_undivided(line: int, text: str, find: FindPhotos) -> None:
    """Raise if a cell that names no photo is really a whole row."""
    if any(find(text.partition(mark)[0]) for mark in ",;\t" if mark in text):
        raise undivided(f"Line {line:,}")


def column_called(header: list[str], wanted: str, width: int) -> int | None:
    """The index of the column with this heading, or with this number counted from 1."""
    headings = [plain(heading) for heading in header]
    if plain(wanted) in headings:
        return headings.index(plain(wanted))
    return int(wanted) - 1 if wanted.isdecimal() and 1 <= int(wanted) <= width else None


class UnclearColumns(UnreadableFile):
    """Several columns might hold the words."""


@dataclass(frozen=True)
class WordColumns:
    """The columns to take words from.

    `texts` hold keywords or sentences, and each of `flags` says whether its heading applies.
    Those that are `counts` also say how many times.

    `fallbacks` are read for photos that got no word from those. `unread` might have held words.
    `is_guess` is set when no heading vouches for the choice. `lacking` were asked for in vain.
    """

    texts: list[int] = field(default_factory=list)
    flags: list[int] = field(default_factory=list)
    fallbacks: list[int] = field(default_factory=list)
    unread: list[int] = field(default_factory=list)
    is_guess: bool = False
    lacking: list[str] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)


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
        texts = [c for c in chosen if c not in flags]
        # Marks of 0 and 1 alone may say no more than that a word applies.
        numbers = [c for c in flags if not _are_flags(values.get(c, set()))]
        return WordColumns(texts, flags, lacking=lacking, counts=flags if numbers else [])
    # Among many 0/1 columns, "text" or "state" is one more word.
    if sum(table.role(c) is None for c in flags) < _MANY_FLAGS:
        flags = [c for c in flags if table.role(c) is None]
    return _by_heading(table, values, flags)


@lru_cache(maxsize=1024)
def flag_value(text: str) -> bool | None:
    """What a cell of a 0/1 column says; None if it is no such mark. Some tables use -1 for no."""
    try:
        return {1.0: True, 0.0: False, -1.0: False}.get(float(text.replace(",", ".")))
    except ValueError:
        return _MARKS.get(text.lower())


def as_count(text: str) -> str:
    """A cell of a column of counts. Where that has gaps, pandas writes 3 as `3.0`."""
    return text.removesuffix(".0")


def no_words_from(titles: list[str]) -> str:
    said = f"No words were taken from {some(titles, 6)}. "
    return Message(said, Remedy.WORD_COLUMN, " chooses the columns.")


def no_such_column(name: str, titles: list[str]) -> str:
    has = f" asks for. It has {some(titles, 12)}."
    return Message(f"It has no column “{name}”, which ", Remedy.WORD_COLUMN, has)


def _chosen_column(grid: Grid, wanted: str) -> int:
    for row in grid.rows[:MOST_TITLE_ROWS]:
        if len(row) > 1 and (column := column_called(row, wanted, len(row))) is not None:
            return column
    raise LacksColumn(f"It has no column “{wanted}”, which ", Remedy.FILE_COLUMN, " asks for.")


def _best_column(grid: Grid, find: FindPhotos) -> int:
    spread = grid.rows[:: max(1, len(grid.rows) // _SAMPLE_ROWS)]
    found = _photos_by_column(spread, find)
    if not found:
        # The folder may hold only a few of the table's photos.
        likely = {c for row in spread for c, text in enumerate(row) if looks_like_photo(text)}
        width = max(likely, default=0) + 1
        found = _photos_by_column([row[:width] for row in grid.rows], find)
    if not found:
        for line, row in zip(grid.lines, grid.rows[:_SAMPLE_ROWS], strict=False):
            refuse_undivided(line, row[0], find)
        named = [text for row in grid.rows for text in row[:width] if looks_like_photo(text)]
        raise NamesNoPhotos(none_in_folder(list(dict.fromkeys(named))))
    top = grid.rows[:MOST_TITLE_ROWS]

    def merit(column: int) -> tuple[bool, bool, int]:
        # Row numbers can match photos called 1.jpg, 2.jpg and so on.
        return (
            any(looks_like_photo(cell(row, column)) for row in spread),
            any(role_of(cell(row, column)) == "file" for row in top if len(row) > 1),
            len(set(found[column].values())),
        )

    best, *rest = sorted(found, key=merit, reverse=True)
    for other in rest:
        shared = found[best].keys() & found[other].keys()
        differ = any(set(found[best][row]).isdisjoint(found[other][row]) for row in shared)
        share_heading = any(
            role_of(cell(row, best)) == "file" and cell(row, best) == cell(row, other)
            for row in top
        )
        if differ and merit(other) == merit(best) and not share_heading:
            raise UnreadableFile(
                f"Columns {best + 1} and {other + 1} both name photos. Say which one the "
                "words describe with ",
                Remedy.FILE_COLUMN,
                ".",
            )
    return best


def _photos_by_column(
    rows: list[list[str]], find: FindPhotos
) -> dict[int, dict[int, tuple[str, ...]]]:
    """For each column that names photos, the photos that each row could mean."""
    found: dict[int, dict[int, tuple[str, ...]]] = {}
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            if photos := find(text):
                found.setdefault(column, {})[number] = tuple(photos)
    return found


def _header_row(grid: Grid, column: int, find: FindPhotos) -> int | None:
    """The header's row: of those above the first photo, the most like a header, or the last."""
    likeness = {}
    for number, row in enumerate(grid.rows[:MOST_TITLE_ROWS]):
        name = cell(row, column)
        if looks_like_photo(name) or (find(name) and role_of(name) != "file"):
            break
        if len(row) > 1:
            roles = [role_of(text) for text in row]
            known = sum(role not in (None, "bookkeeping") for role in roles)
            likeness[number] = (min(known, 2), role_of(name) == "file", len(row), number)
    return max(likeness, key=likeness.__getitem__, default=None)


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
        # A class number beside the class name is not a word. A year under "Tag 2" is.
        series = {c: unnumbered(table.heading(c)) for c in keywords}
        with_text = {series[c] for c in keywords if c not in numbers}
        named = [c for c in keywords if series[c] in with_text] or keywords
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
    if not table.header:
        raise UnclearColumns(
            "It has no header row, and only numbers beside the photos' names. Add a "
            "header, or give the number of the column that holds the words with ",
            Remedy.WORD_COLUMN,
            ".",
        )
    titles = some(list(map(table.title, values)), 8)
    raise UnclearColumns(
        f"It is not clear which column holds the words: {titles}. Choose with ",
        Remedy.WORD_COLUMN,
        ", or head that column “keywords”.",
    )


def _are_flags(values: set[str]) -> bool:
    return all(flag_value(value) is not None for value in values)


def _are_counts(table: Table, column: int, values: set[str]) -> bool:
    has_none = not {"", "0", "0.0"}.isdisjoint(table.cells(column))
    is_named = bool(table.heading(column)) and table.role(column) is None
    values = {as_count(value) for value in values}
    are_years = all(len(value) == 4 for value in values - {"0"})
    return is_named and has_none and all(map(str.isdecimal, values)) and not are_years


def _refuse_stray_values(table: Table, columns: list[int]) -> None:
    """Raise for a 0/1 column with a few other values, whose word would otherwise be lost."""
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
