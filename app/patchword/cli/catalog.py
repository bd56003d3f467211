"""`patchword catalog`."""

from pathlib import Path
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores


def command(
    restore: Annotated[
        bool, typer.Option("--restore", help="Rebuild a damaged one, with its last good copy.")
    ] = False,
    deleted: Annotated[
        Path | None,
        typer.Option(
            "--clear-deleted",
            metavar="FOLDER",
            help="Clear the predictions of photos that were deleted from FOLDER.",
        ),
    ] = None,
) -> None:
    """Check or restore the catalog, which holds your decisions. Lists its dated copies."""
    from patchword_core.workflows.catalog import check_catalog, restore_catalog

    stores = Stores()
    if restore:
        terminal.say(restore_catalog(stores))
    if deleted is not None:
        from patchword_core.workflows.catalog import forget_deleted

        with terminal.progress_bar() as progress:
            count = forget_deleted(stores, deleted, progress)
        terminal.say(f"Cleared the predictions of {counted(count, 'deleted photo')}.")
    elif not restore:
        terminal.say(check_catalog(stores))
