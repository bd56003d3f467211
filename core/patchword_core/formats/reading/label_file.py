"""Reading a label file: its start, by which its format is known, and its contents."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from lxml import etree

from patchword_core.errors import UnreadableFile
from patchword_core.formats.tables.grids import (
    DELIMITERS,
    grid_divided_at,
    parse_json,
    plain,
    role_of,
)
from patchword_core.formats.tables.layout import BLANKS, MOST_TITLE_ROWS, too_many_cells, undivided
from patchword_core.formats.text.decoding import read_text, start_text
from patchword_core.formats.xmp.parsing import parse_xml
from patchword_core.options import CaptionOptions

TEXT_TABLES = (".csv", ".tsv", ".tab")
_HEAD_BYTES = 65_536
_XML_ROOT = re.compile(r"(?:[^<]++|<!--.*?-->|<\?|<!(?!--))*+<(\w+)", re.DOTALL)
_CELLS = re.compile(f"[{DELIMITERS}]")

# Whether a row's cells, each made `plain`, are the header of a format.
IsHeader = Callable[[set[str]], bool]


@dataclass(frozen=True)
class Records:
    """A table under its header, with the line on which each row starts."""

    header: list[str]
    rows: list[list[str]]
    lines: list[int]

    @cached_property
    def headings(self) -> list[str]:
        return [plain(heading) for heading in self.header]

    @cached_property
    def titles(self) -> dict[str, str]:
        """Each heading as it is spelled, by its plain form."""
        return dict(zip(self.headings, self.header, strict=True))

    def __iter__(self) -> Iterator[dict[str, str]]:
        """Each row by plain heading, without its blank cells. Columns of one heading are joined."""
        for line, row in zip(self.lines, self.rows, strict=True):
            if len(row) > len(self.header):
                raise too_many_cells(line)
            cells: dict[str, str] = {}
            for heading, text in zip(self.headings, row, strict=False):
                if text and text not in BLANKS and cells.setdefault(heading, text) != text:
                    cells[heading] += f"; {text}"
            yield cells

    def by_title(self) -> list[dict[str, str]]:
        return [{self.titles[heading]: text for heading, text in row.items()} for row in self]


@dataclass
class LabelFile:
    """A file that may hold labels. `name` is its path within the folder.

    It `is_named` if the user pointed to it. `limit` is set by the reader that takes it, and `doubt`
    when its reading was a guess.
    """

    path: Path
    name: str
    options: CaptionOptions
    is_named: bool = False
    limit: int = 0
    doubt: str | None = None

    @property
    def base(self) -> str:
        return self.name.rpartition("/")[0]

    @cached_property
    def head(self) -> str:
        """The file's start, in lower case. Its ASCII is right, whatever the encoding."""
        try:
            with self.path.open("rb", buffering=0) as stream:
                data = stream.read(_HEAD_BYTES)
        except OSError as error:
            raise UnreadableFile(f"The file cannot be opened: {error.strerror}.") from error
        return start_text(data).lower()

    @property
    def is_longer_than_head(self) -> bool:
        return self.path.stat().st_size > _HEAD_BYTES

    def has_keys(self, *keys: str) -> bool:
        """Whether the start has all of these JSON keys, given in lower case."""
        return all(re.search(rf'"{key}"\s*:', self.head) for key in keys)

    @property
    def xml_root(self) -> str | None:
        found = _XML_ROOT.match(self.head)
        return found[1] if found else None

    def has_header(self, is_header: IsHeader) -> bool:
        return any(is_header(cells) for _, cells in self._first_lines)

    @cached_property
    def _first_lines(self) -> list[tuple[str, set[str]]]:
        lines = [line for line in self.head.splitlines() if line.strip(DELIMITERS + ' "')]
        return [(line, set(map(plain, _CELLS.split(line)))) for line in lines[:MOST_TITLE_ROWS]]

    def text(self) -> str:
        text = read_text(self.path, self.limit, self.options)
        self.doubt = text.doubt
        return text.content

    def json(self) -> Any:
        return parse_json(self.text(), whole=True)

    def xml(self) -> etree._Element:
        # An editor that saves in another encoding leaves the declaration as it was.
        return parse_xml(re.sub(r"\A\s*<\?xml[^>]*>", "", self.text()).encode()).getroot()

    def records(self, is_header: IsHeader) -> Records:
        line = next(line for line, cells in self._first_lines if is_header(cells))
        grid = grid_divided_at(self.text(), max(DELIMITERS, key=line.count))
        tops = enumerate(grid.rows[:MOST_TITLE_ROWS])
        top = next((number for number, row in tops if is_header(set(map(plain, row)))), None)
        if top is None:
            raise undivided("Its header")
        return Records(*grid.split_at(top))


@contextmanager
def refusing_faults(program: str) -> Iterator[None]:
    """Raise `UnreadableFile` for what a missing or wrong field of a program's file raises."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        lacking = f": it lacks {error}" if isinstance(error, KeyError) else ""
        raise UnreadableFile(f"It is not a whole {program} file{lacking}.") from error
    except MemoryError as error:
        raise UnreadableFile("The file is too large for the memory that is free.") from error


def promises_keywords(cells: set[str]) -> bool:
    """Whether a header has a column that any table's words would be taken from."""
    return any(role_of(heading) in ("word", "keywords") for heading in cells)


def as_list(value: Any) -> list[Any]:
    """A JSON value as a list, since a lone value often stands where there could be several."""
    return value if isinstance(value, list) else [] if value is None else [value]
