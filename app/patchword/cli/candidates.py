"""`patchword candidates`."""

from difflib import get_close_matches
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import AsJson, Folder, Jobs
from patchword.cli.ranked import Features, Limit, describe_new_photos, print_ranked
from patchword_core.errors import PatchwordError
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.matching import name_meant
from patchword_core.vocabulary.spelling import word_key


def command(
    folder: Folder,
    word: Annotated[str, typer.Argument(metavar="WORD", help="A word that a photo or model has.")],
    limit: Limit = 20,
    as_json: AsJson = False,
    features: Features = "deep",
    jobs: Jobs = None,
) -> None:
    """Print the undecided photos that are likeliest to show a word. Needs no trained model."""
    from patchword_core.library import open_library

    with terminal.progress_bar() as progress:
        library = open_library(Stores(), folder, progress)
        vocabulary = library.vocabulary()
        word = name_meant(word, vocabulary, library.renames())
        if word_key(word) not in map(word_key, vocabulary):
            close = get_close_matches(word, vocabulary, n=1)
            hint = f"Did you mean “{close[0]}”? If not, give" if close else "Give"
            raise PatchwordError(
                f"No photo in {folder} has the word “{word}”. {hint} it to one first, with "
                "`patchword review FOLDER FILE --accept WORD`."
            )
        describe_new_photos(library, features, jobs, progress)
    found = library.candidates(word, limit)
    print_ranked(found.ranked, as_json)
    if not found.ranked:
        terminal.tell(f"Every photo has been decided for “{word}”.")
    elif found.dry:
        terminal.tell(found.outlook)
    elif found.shortage:
        terminal.tell(
            f"{found.shortage} Give it to the right ones of these, with "
            "`patchword review FOLDER FILE --accept WORD`."
        )
    terminal.finish([*library.contents.problems, *library.problems()])
