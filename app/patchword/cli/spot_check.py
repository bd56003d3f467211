"""`patchword spot-check`."""

from dataclasses import asdict
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import AsJson, Folder
from patchword_core.figures import SPOT_CHECK_SIZE, spot_check_result
from patchword_core.store.stores import Stores


def command(
    folder: Folder,
    draw: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help=f"Add N photos to the sample. The first run draws {SPOT_CHECK_SIZE}.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the suggestions in this folder, from your review of a random sample."""
    from patchword_core.library import open_library

    with terminal.progress_bar() as progress:
        library = open_library(Stores(), folder, progress)
        if draw or not library.summary().spot_check:
            library.draw_sample(draw or SPOT_CHECK_SIZE)
        check, waiting = library.summary().spot_check, library.search("", "spot-check").files
    assert check is not None
    if as_json:
        terminal.print_json({**asdict(check), "waiting": waiting})
        return
    for file in waiting:
        terminal.say(file)
    terminal.tell(spot_check_result(check))
    if waiting:
        terminal.tell("Review the listed photos in the window or with `patchword review`.")
