"""`patchword review` and `spot-check`, which record decisions and measure by them."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import AsJson, Files, Folder
from patchword.cli.paths import photos_named
from patchword_core.figures import SPOT_CHECK_SIZE, spot_check_result
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.hierarchy import checked_name
from patchword_core.vocabulary.matching import name_meant, near_matches, quoted
from patchword_core.vocabulary.spelling import missing_words, word_key

if TYPE_CHECKING:
    from patchword_core.library import PhotoView

Words = list[str] | None


def review(
    folder: Folder,
    file: Files,
    accept: Annotated[
        Words, typer.Option("--accept", metavar="WORD", help="Confirm or add a word.")
    ] = None,
    reject: Annotated[
        Words, typer.Option("--reject", metavar="WORD", help="Mark a word as wrong.")
    ] = None,
    clear: Annotated[
        Words, typer.Option("--clear", metavar="WORD", help="Take a decision back.")
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(
            "--count", metavar="N", min=1, help="How many of the accepted word are seen at once."
        ),
    ] = None,
    empty: Annotated[
        bool | None,
        typer.Option("--empty/--not-empty", help="Say that nothing is there, or take that back."),
    ] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Take words as typed, even beside a nested one.")
    ] = False,
) -> None:
    """Record decisions on photos' words, and show their words. Each option may be repeated.

    Several photos are decided together or not at all.
    """
    if empty and accept:
        raise typer.BadParameter("a photo cannot be --empty and --accept a word.")
    if count and len(accept or ()) != 1:
        raise typer.BadParameter("--count needs one --accept WORD, to say what is counted.")
    from patchword_core.library import Library

    with terminal.progress_bar() as progress:
        library = Library(Stores(), folder)
        files = photos_named(library, file)
        library.read_captions(progress=progress)
        rejected = (word for view in library.views(files) for word in view.rejected)
        known, renames = [*library.vocabulary(), *rejected], library.renames()

        def name(typed: str) -> str:
            if not exact:
                return name_meant(typed, known, renames)
            # A caption may hold what could not be typed as a new word, such as the tag ":|".
            return checked_name(typed) if missing_words([typed], known) else typed

        accepted, refused, cleared = (list(map(name, one or ())) for one in (accept, reject, clear))
        library.decide(files, accepted, refused, cleared, individuals=count)
        for word in (*accepted, *refused):
            if word not in known and (near := near_matches(word, known)) and not exact:
                terminal.tell(f"“{word}” is a new word. Did you mean {quoted(near)}?")
        if empty is not None:
            library.mark_empty(files, empty)
        library.tell_notices(progress)
    sightings = library.sightings(files, accepted_only=True)
    counts = {(one.file, word_key(one.word)): one.individuals for one in sightings}
    for view in library.views(files):
        if len(files) > 1:
            terminal.say(view.file if view.file == files[0] else f"\n{view.file}")
        _print_words(view)
        for word in (one.word for one in view.words):
            if number := counts.get((view.file, word_key(word))):
                terminal.say(f"Count of {word}: {number:,}")
    terminal.tell_shortages(library, accepted)


def spot_check(
    folder: Folder,
    draw: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help=f"Add N photos to the sample. The first run draws {SPOT_CHECK_SIZE}.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the suggestions in this folder, from your review of a random sample."""
    from patchword_core.library import open_library

    with terminal.progress_bar() as progress:
        library = open_library(Stores(), folder, progress)
        if draw or not library.summary().spot_check:
            library.draw_sample(draw or SPOT_CHECK_SIZE)
        check, waiting = library.summary().spot_check, library.search("", "spot-check").files
    assert check is not None
    if as_json:
        terminal.print_json({**asdict(check), "waiting": waiting})
        return
    for file in waiting:
        terminal.say(file)
    terminal.tell(spot_check_result(check))
    if waiting:
        terminal.tell("Review the listed photos in the window or with `patchword review`.")


def _print_words(view: "PhotoView") -> None:
    rows: list[tuple[str, ...]] = [
        (word.word, word.state, f"{word.score:.2f}") for word in view.words
    ]
    rows += [(word, "rejected", "") for word in view.rejected]
    if rows:
        terminal.print_table(("Word", "State", "Score"), rows)
    if view.empty:
        terminal.say(f"{view.file} shows nothing.")
    elif not rows:
        terminal.tell(f"{view.file} has no words yet.")
