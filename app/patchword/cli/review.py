"""`patchword review`."""

from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import Folder
from patchword_core.catalog.stores import Stores

Words = list[str] | None


def command(
    folder: Folder,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A photo, relative to FOLDER.")],
    accept: Annotated[
        Words, typer.Option("--accept", metavar="WORD", help="Confirm or add a word.")
    ] = None,
    reject: Annotated[
        Words, typer.Option("--reject", metavar="WORD", help="Mark a word as wrong.")
    ] = None,
    clear: Annotated[
        Words, typer.Option("--clear", metavar="WORD", help="Take a decision back.")
    ] = None,
    empty: Annotated[
        bool | None,
        typer.Option("--empty/--not-empty", help="Say that nothing is there, or take that back."),
    ] = None,
) -> None:
    """Record decisions on a photo's words, and show its words. Each option may be repeated."""
    if empty and accept:
        raise typer.BadParameter("a photo cannot be --empty and --accept a word.")
    from patchword_core.library import Library

    with terminal.progress_bar() as progress:
        library = Library(Stores(), folder)
        file = library.find(file)
        library.decide([file], accept or (), reject or (), clear or ())
        library.read_captions(progress=progress)
        if empty is not None:
            library.mark_empty([file], empty)
    view = library.photo(file)
    rows: list[tuple[str, ...]] = [
        (word.word, word.state, f"{word.score:.2f}") for word in view.words
    ]
    rows += [(word, "rejected", "") for word in view.rejected]
    if rows:
        terminal.print_table(("Word", "State", "Score"), rows)
    if view.empty:
        terminal.say(f"{file} shows nothing.")
    elif not rows:
        terminal.tell(f"{file} has no words yet.")
