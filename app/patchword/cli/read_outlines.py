"""`patchword read-outlines`."""

from pathlib import Path
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import Folder
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores


def command(
    folder: Folder,
    source: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE", help="A COCO file, or a folder of labelme, VOC or mask files."
        ),
    ],
) -> None:
    """Make another program's shapes or masks your own outlines of the folder's photos."""
    from patchword_core.library import open_library
    from patchword_core.outlines.importing import import_outlines

    with terminal.progress_bar() as progress:
        read = import_outlines(open_library(Stores(), folder, progress), source, progress)
    terminal.say(f"Read new outlines for {counted(read.photos, 'photo')}.")
    if not read.photos and not read.problems:
        terminal.tell("Its shapes have been read before, or are an export that nobody has edited.")
    terminal.finish(read.problems)
