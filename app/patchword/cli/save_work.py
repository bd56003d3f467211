"""`patchword save-work`."""

from pathlib import Path
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import Folder
from patchword_core.store.stores import Stores


def command(
    folder: Folder,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Such as coast.patchwork.")
    ],
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Replace a file that has work which the folder lacks."),
    ] = False,
) -> None:
    """Save a folder's decisions, outlines, word changes, settings and model as one file."""
    from patchword_core.library import Library
    from patchword_core.workflows.work import save_work

    with terminal.progress_bar() as progress:
        saved = save_work(Library(Stores(), folder), output, progress, overwrite=overwrite)
    terminal.say(saved.summary)
    for note in saved.notes:
        terminal.tell(note)
