"""`patchword cache` and `catalog`, which look after what Patchword stores."""

import re
from pathlib import Path
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores

_POWERS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}


def cache(
    limit: Annotated[
        str | None,
        typer.Option(
            "--limit", metavar="SIZE", help="Keep it under a size, such as 500MB or 20GB."
        ),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Empty it.")] = False,
) -> None:
    """Show, limit or clear the cache of features and thumbnails. Decisions are never in it."""
    from rich.filesize import decimal

    from patchword_core.workflows.cache import cache_usage, set_cache_limit

    stores = Stores()
    size = None if limit is None else _bytes(limit)
    if clear:
        stores.cache.clear()
        terminal.say("The cache is empty.")
        if size is None:
            return
    if size is not None:
        set_cache_limit(stores, size)
    usage = cache_usage(stores)
    terminal.say(f"{usage.path}: {decimal(usage.size)} of at most {decimal(usage.limit)}")
    if usage.kinds:
        rows = [
            (kind, f"{count:,}", f"{used / 1e6:,.1f}")
            for kind, (count, used) in usage.kinds.items()
        ]
        terminal.print_table(("Holds", "Entries", "MB"), rows)


def catalog(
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
    from patchword_core.workflows.catalog import check_catalog, forget_deleted, restore_catalog

    stores = Stores()
    if restore:
        terminal.say(restore_catalog(stores))
    if deleted is not None:
        with terminal.progress_bar() as progress:
            count = forget_deleted(stores, deleted, progress)
        terminal.say(f"Cleared the predictions of {counted(count, 'deleted photo')}.")
    elif not restore:
        terminal.say(check_catalog(stores))


def _bytes(typed: str) -> int:
    size = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?(?:([kmgt])(i?)b?|b)|0", typed.strip().lower())
    if size is None:
        raise typer.BadParameter(
            "give a size with its unit, such as 500MB or 20GB.", param_hint="--limit"
        )
    number, prefix, binary = size.groups("")
    return int(float(number or 0) * (1024 if binary else 1000) ** _POWERS[prefix])
