"""All that the commands print. Results go to standard output, the rest to standard error."""

import errno
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TextIO

import typer

from patchword_core.errors import PatchwordError
from patchword_core.phrasing import counted
from patchword_core.progress import Progress

if TYPE_CHECKING:
    from patchword.cli.progress_display import ProgressDisplay
    from patchword_core.library import Library
    from patchword_core.records import Problem

DONE, FAILED, SOME_UNREADABLE = 0, 1, 3

# A caption or a file name must not be able to steer the terminal.
_VISIBLE = {
    code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"
}
_displays: list["ProgressDisplay"] = []


class OutputClosed(Exception):
    """Raised when the reader of standard output has closed it, as `head` does."""


def say(text: str) -> None:
    with _writing_results():
        _print(text.translate(_VISIBLE), sys.stdout)


def tell(text: str) -> None:
    _print(text.translate(_VISIBLE), sys.stderr)


def print_json(record: Mapping[str, object]) -> None:
    # PowerShell decodes a program's output in an old code page, which leaves only ASCII whole.
    line = json.dumps(record, ensure_ascii=sys.platform == "win32")
    # The bytes of a file name that is not Unicode become JSON escapes.
    line = line.encode(errors="backslashreplace").decode()
    with _writing_results():
        _print(line, sys.stdout)


def flush() -> None:
    # A reader that has gone must not hide a failure or a Ctrl+C.
    with suppress(OutputClosed), _writing_results():
        sys.stdout.flush()


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len

    body = [[str(cell).translate(_VISIBLE) for cell in row] for row in rows]
    columns = []
    for header, *cells in zip(headers, *body, strict=True):
        width = max(map(cell_len, (header, *cells)))
        numeric = all(not cell.strip("0123456789.,%+-– ") for cell in cells)
        padded = [(cell, " " * (width - cell_len(cell))) for cell in (header, *cells)]
        columns.append([gap + cell if numeric else cell + gap for cell, gap in padded])
    for line in zip(*columns, strict=True):
        say("  ".join(line).rstrip())


def tell_shortages(library: "Library", words: Iterable[str]) -> None:
    """Say which of the words have too few examples."""
    for word in words:
        if shortage := library.shortage(word):
            tell(f"{shortage} `patchword candidates FOLDER WORD` finds more.")


def finish(problems: Sequence["Problem"]) -> None:
    """List the files that could not be used, and exit with 3 if there are any."""
    if problems:
        flush()
        tell(f"{counted(len(problems), 'file')} could not be used:")
        for problem in problems:
            tell(f"  {problem.file}: {problem.reason}")
        raise typer.Exit(SOME_UNREADABLE)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    from patchword.cli.progress_display import ProgressDisplay

    display = ProgressDisplay(tell)
    _displays.append(display)
    try:
        yield Progress(display.show)
    finally:
        _displays.pop().hide()


def _print(line: str, stream: TextIO) -> None:
    if _displays and stream.isatty():
        _displays[-1].hide()
    print(line, file=stream)


@contextmanager
def _writing_results() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # Python flushes once more on its way out, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # Windows calls a closed pipe an invalid argument.
        if error.errno in (errno.EPIPE, errno.EINVAL):
            raise OutputClosed from error
        raise PatchwordError(f"Could not write the output: {error.strerror}.") from error
