"""`patchword candidates` and `similar`, which rank photos by likeness."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import AsJson, Files, Folder, Jobs
from patchword.cli.paths import photos_named
from patchword_core.errors import PatchwordError
from patchword_core.options import FeatureKind
from patchword_core.progress import Progress
from patchword_core.records import rounded
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.matching import name_meant
from patchword_core.vocabulary.spelling import word_key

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


def candidates(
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
        _describe_new_photos(library, features, jobs, progress)
    found = library.candidates(word, limit)
    _print_ranked(found.ranked, as_json)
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


def similar(
    folder: Folder,
    files: Files,
    limit: Limit = 20,
    as_json: AsJson = False,
    features: Features = "deep",
    jobs: Jobs = None,
) -> None:
    """Print the photos that are most like some others. Needs no trained model."""
    from patchword_core.library import Library

    with terminal.progress_bar() as progress:
        library = Library(Stores(), folder)
        files = photos_named(library, files)
        library.recognise(progress)
        _describe_new_photos(library, features, jobs, progress)
    _print_ranked(library.similar(files, limit), as_json)
    terminal.finish([*library.contents.problems, *library.problems()])


def _describe_new_photos(
    library: "Library", features: FeatureKind, workers: int | None, progress: Progress
) -> None:
    if library.undescribed():
        from patchword_core.workflows.describing import describe_photos

        describe_photos(library, features, workers=workers, progress=progress)


def _print_ranked(ranked: Iterable[tuple[str, float]], as_json: bool) -> None:
    for file, score in ranked:
        if as_json:
            terminal.print_json({"file": file, "score": rounded(score)})
        else:
            terminal.say(file)
