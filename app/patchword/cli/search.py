"""`patchword search`."""

from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated

import typer
from typer.core import TyperCommand

from patchword.cli import terminal
from patchword.cli.options import Folder
from patchword_core.errors import PatchwordError
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.matching import existing

if TYPE_CHECKING:
    from patchword_core.library import Show


class Parser(TyperCommand):
    """Reads `-water` as part of the query, so this command must never gain a one-letter option."""

    ignore_unknown_options = True


def search(
    folder: Folder,
    query: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="QUERY",
            help="Words, names or years to have, and -words to lack: tiger OR lion 2021 -water",
        ),
    ] = None,
    probably_empty: Annotated[
        bool, typer.Option("--probably-empty", help="List the photos that seem to show nothing.")
    ] = False,
) -> None:
    """Print the photos that match, best first, with your decisions applied."""
    query = query or []
    show: Show = "probably-empty" if probably_empty else "all"
    if not query and not probably_empty:
        raise typer.BadParameter("give a QUERY, or --probably-empty.")
    if mistyped := [part for part in query if part.startswith("--")]:
        raise typer.BadParameter(f"there is no option {mistyped[0]}.")
    from patchword_core.library import open_library

    with terminal.progress_bar() as progress:
        library = open_library(Stores(), folder, progress)
        vocabulary = library.vocabulary()
        found = library.search(" ".join(query), show)
        if not vocabulary and (found.unknown or not query):
            raise PatchwordError(
                f"No photo in {folder} has any words yet. Run `patchword annotate` or "
                "`patchword suggest` on it first."
            )
        unknown = found.unknown
        if found.phrasable:
            from patchword_core.workflows.suggest.phrases import phrase_search

            found = library.search(" ".join(query), show, phrase_search(library, progress))
    for problem in library.contents.problems:
        terminal.tell(f"{problem.file} was not searched. {problem.reason}")
    for note in library.contents.online_notes():
        terminal.tell(note)
    # A phrase that finds nothing may be a mistyped word.
    for term in found.unknown if found.files else unknown:
        close = get_close_matches(term, vocabulary, n=1)
        hint = f" Did you mean “{close[0]}”?" if close else ""
        if hint or found.unknown:
            terminal.tell(f"“{term}” is not a word in this folder.{hint}")
    terminal.tell_shortages(
        library, existing(" ".join(query), vocabulary) if library.lexicon() else ()
    )
    if found.files:
        terminal.say("\n".join(found.files))
    elif not found.unknown:
        terminal.tell("No photo matches.")
