"""What `candidates` and `similar` share: their options, and how they print photos."""

from collections.abc import Iterable
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword_core.model.options import FeatureKind
from patchword_core.records import rounded

Limit = Annotated[int, typer.Option("--limit", min=1, metavar="N", help="How many photos.")]
Features = Annotated[
    FeatureKind,
    typer.Option(
        help="How to look at a folder that nothing has looked at yet. deep downloads 88 MB once, "
        "and classic nothing."
    ),
]


def print_ranked(ranked: Iterable[tuple[str, float]], as_json: bool) -> None:
    for file, score in ranked:
        if as_json:
            terminal.print_json({"file": file, "score": rounded(score)})
        else:
            terminal.say(file)
