"""`patchword cache`."""

import re
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword_core.store.stores import Stores

_POWERS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}


def command(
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


def _bytes(typed: str) -> int:
    size = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?(?:([kmgt])(i?)b?|b)|0", typed.strip().lower())
    if size is None:
        raise typer.BadParameter(
            "give a size with its unit, such as 500MB or 20GB.", param_hint="--limit"
        )
    number, prefix, binary = size.groups("")
    return int(float(number or 0) * (1024 if binary else 1000) ** _POWERS[prefix])
