"""What the commands that find photos share: options, describing new photos, and printing."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from patchword.cli import terminal
from patchword_core.options import FeatureKind
from patchword_core.progress import Progress
from patchword_core.records import rounded

if TYPE_CHECKING:
    from patchword_core.library import Library

Limit = Annotated[int, typer.Option("--limit", min=1, metavar="N", help="How many photos.")]
Features = Annotated[
    FeatureKind,
    typer.Option(
        help="How to look at a folder that nothing has looked at yet. deep downloads 88 MB once, "
        "and classic nothing."
    ),
]


def describe_new_photos(
    library: "Library", features: FeatureKind, workers: int | None, progress: Progress
) -> None:
    if library.undescribed():
        from patchword_core.workflows.describing import describe_photos

        describe_photos(library, features, workers=workers, progress=progress)


def tell_shortages(library: "Library", words: Iterable[str]) -> None:
    for word in words:
        if shortage := library.shortage(word):
            terminal.tell(f"{shortage} `patchword candidates FOLDER WORD` finds more.")


def print_ranked(ranked: Iterable[tuple[str, float]], as_json: bool) -> None:
    for file, score in ranked:
        if as_json:
            terminal.print_json({"file": file, "score": rounded(score)})
        else:
            terminal.say(file)
