"""`patchword catalog`."""

from typing import Annotated

import typer

from patchword.cli import terminal
from patchword_core.catalog.stores import Stores


def command(
    restore: Annotated[
        bool, typer.Option("--restore", help="Rebuild a damaged one, with its last good copy.")
    ] = False,
) -> None:
    """Check or restore the catalog, which holds your decisions. Lists its dated copies."""
    from patchword_core.workflows.catalog import check_catalog, restore_catalog

    terminal.say((restore_catalog if restore else check_catalog)(Stores()))
