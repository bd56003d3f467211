"""`patchword save-work`, `load-work` and `read-outlines`, which move work in and out."""

from pathlib import Path
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import Folder, Jobs
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores


def save_work(
    folder: Folder,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Such as coast.patchwork.")
    ],
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Replace a file that has work which the folder lacks."),
    ] = False,
) -> None:
    """Save a folder's decisions, outlines, word changes, settings and model as one file."""
    from patchword_core.library import Library
    from patchword_core.workflows import work

    with terminal.progress_bar() as progress:
        saved = work.save_work(Library(Stores(), folder), output, progress, overwrite=overwrite)
    terminal.say(saved.summary)
    for note in saved.notes:
        terminal.tell(note)


def load_work(
    folder: Folder,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file made by `save-work`.")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Where the two disagree, take the file's side.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Report what would be loaded, and change nothing.")
    ] = False,
    no_annotate: Annotated[
        bool, typer.Option("--no-annotate", help="Do not annotate with the model that came.")
    ] = False,
    any_folder: Annotated[
        bool, typer.Option("--any-folder", help="Load it even if its photos are not here.")
    ] = False,
    jobs: Jobs = None,
) -> None:
    """Merge saved work with a folder's own. The photos are found by their content."""
    from patchword_core.library import Library
    from patchword_core.workflows import work

    stores = Stores()
    with terminal.progress_bar() as progress:
        library = Library(stores, folder)
        loaded = work.load_work(
            library,
            file,
            overwrite=overwrite,
            dry_run=dry_run,
            any_folder=any_folder,
            progress=progress,
        )
    terminal.say(f"{'Would load' if dry_run else 'Loaded'} {loaded.contents}.")
    if loaded.conflicts:
        side = "the file's side" if overwrite else "what is here (see --overwrite)"
        terminal.say(f"{counted(len(loaded.conflicts), 'conflict')}, settled for {side}:")
        for conflict in loaded.conflicts:
            terminal.say(f"  {conflict.file}: {conflict.reason}")
    if loaded.missing:
        terminal.say(f"{counted(len(loaded.missing), 'photo')} missing from the folder:")
        for name in loaded.missing:
            terminal.say(f"  {name}")
    if loaded.annotate_with and library.files and not (no_annotate or dry_run):
        from patchword_core.model.model import load_model
        from patchword_core.workflows.annotate import annotate_folder

        model = load_model(loaded.annotate_with)
        with terminal.progress_bar() as progress:
            run = annotate_folder(stores, folder, model, workers=jobs, progress=progress)
            annotated = sum(not photo.problem for photo in run)
        terminal.tell(f"Annotated {counted(annotated, 'photo')} with the model.")
        terminal.finish(library.problems())


def read_outlines(
    folder: Folder,
    source: Annotated[
        Path,
        typer.Argument(
            metavar="SOURCE", help="A COCO file, or a folder of labelme, VOC or mask files."
        ),
    ],
) -> None:
    """Make another program's shapes or masks your own outlines of the folder's photos."""
    from patchword_core.library import open_library
    from patchword_core.outlines.importing import import_outlines

    with terminal.progress_bar() as progress:
        read = import_outlines(open_library(Stores(), folder, progress), source, progress)
    terminal.say(f"Read new outlines for {counted(read.photos, 'photo')}.")
    if not read.photos and not read.problems:
        terminal.tell("Its shapes have been read before, or are an export that nobody has edited.")
    terminal.finish(read.problems)
