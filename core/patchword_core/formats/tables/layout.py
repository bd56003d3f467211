"""Finding a table's header and the column that names the photos."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.names import looks_like_photo
from patchword_core.formats.tables.grids import Grid
from patchword_core.formats.tables.headings import Role, plain, role_of
from patchword_core.phrasing import some
from patchword_core.remedies import Remedy

FindPhotos = Callable[[str], list[str]]
_SAMPLE_ROWS = 300
MOST_TITLE_ROWS = 50


class NamesNoPhotos(UnreadableFile):
    """The table is about something else, or about another folder."""


class LacksColumn(UnreadableFile):
    """The table has no column that an option asks for. The option may be meant for another."""


class Doubtful(UnreadableFile):
    """No heading vouches for the table's words, so it waits to see if its `photos` get others."""

    photos: Collection[str | None] = ()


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
    """`header` is empty when there is none."""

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

    def names(self, find: FindPhotos) -> list[str]:
        """Each row's photo. A folder in a column of its own is put in front."""
        names = self.cells(self.file_column)
        folder = next((c for c in range(self.width) if self.role(c) == "folder"), None)
        if folder is None:
            return names
        return [
            f"{where}/{name}" if name and where and find(f"{where}/{name}") else name
            for where, name in zip(self.cells(folder), names, strict=True)
        ]


def cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def find_table(grid: Grid, find: FindPhotos, file_column: str | None) -> Table:
    column = _chosen_column(grid, file_column) if file_column else _best_column(grid, find)
    return Table(*grid.split_at(_header_row(grid, column, find)), column, grid.delimiter)


def refuse_undivided(line: int, text: str, find: FindPhotos) -> None:
    """For a cell that names no photo, in case it is really a whole row."""
    if any(find(text.partition(mark)[0]) for mark in ",;\t" if mark in text):
        raise undivided(f"Line {line:,}")


def column_called(header: list[str], wanted: str, width: int) -> int | None:
    """By heading, or by number counted from 1."""
    headings = [plain(heading) for heading in header]
    if plain(wanted) in headings:
        return headings.index(plain(wanted))
    return int(wanted) - 1 if wanted.isdecimal() and 1 <= int(wanted) <= width else None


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
        for column in range(len(row)):
            if photos := find(cell(row, column)):
                found.setdefault(column, {})[number] = tuple(photos)
    return found


def _header_row(grid: Grid, column: int, find: FindPhotos) -> int | None:
    """Of the rows above the first photo, the one most like a header; else the last."""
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
