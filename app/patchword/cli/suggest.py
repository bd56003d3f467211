"""`patchword suggest`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.annotations import annotate_and_print
from patchword.cli.options import AllScores, AsJson, Folder, Generosity, Jobs
from patchword_core.errors import PatchwordError
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores

Words = Annotated[
    str | None,
    typer.Option(
        "--words",
        metavar='"A,B,C"',
        help="Words or phrases to look for, best in English. Default: about 300 everyday ones.",
    ),
]
Download = Annotated[
    bool,
    typer.Option("--download", help="Download the pretrained model, if needed, without asking."),
]
Clear = Annotated[
    bool,
    typer.Option("--clear", help="Clear these suggestions. A trained model's are kept."),
]


def command(
    folder: Folder,
    words: Words = None,
    as_json: AsJson = False,
    all_scores: AllScores = False,
    generosity: Generosity = None,
    download: Download = False,
    jobs: Jobs = None,
    clear: Clear = False,
) -> None:
    """Suggest words for photos that have no captions and no trained model."""
    from patchword_core.workflows.suggest import parse_words, prepare_suggester

    stores = Stores()
    if clear:
        _clear(stores, folder)
        return
    wanted = None if words is None else parse_words(words)
    if not download:
        _ask_before_downloading(stores, folder)
    with terminal.progress_bar() as progress:
        suggester = prepare_suggester(stores, folder, wanted, workers=jobs, progress=progress)
        problems = annotate_and_print(
            stores,
            folder,
            suggester,
            generosity,
            jobs,
            progress,
            as_json=as_json,
            all_scores=all_scores,
            naming=suggester.named,
        )
    terminal.finish(problems)


def _clear(stores: Stores, folder: Path) -> None:
    from patchword_core.library import Library
    from patchword_core.workflows.catalog import forget_suggested

    with terminal.progress_bar() as progress:
        count = forget_suggested(Library(stores, folder), progress)
    terminal.say(f"Cleared the general suggestions for {counted(count, 'photo')}.")


def _ask_before_downloading(stores: Stores, folder: Path) -> None:
    from patchword_core.workflows.annotate import require_photos
    from patchword_core.workflows.downloads import WEIGHTS_VARIABLE, needed_for_suggestions

    if (needed := needed_for_suggestions(stores)) is None:
        return
    require_photos(folder)  # A mistyped folder is not worth a download.
    need = f"Suggestions need {needed.title} ({needed.repository}), a {needed.size_text} download."
    someone_can_answer = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
    if not (someone_can_answer and typer.confirm(f"{need} Fetch it now?", err=True)):
        raise PatchwordError(
            f"{need} Add --download to fetch it, or name a folder that holds its files in "
            f"{WEIGHTS_VARIABLE}."
        )
