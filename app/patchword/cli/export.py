"""`patchword export`."""

from pathlib import Path
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import Folder
from patchword_core.workflows.output_options import FORMATS, ExportFormat


def command(
    folder: Folder,
    format: Annotated[
        ExportFormat, typer.Option("--format", case_sensitive=False, help="What to write.")
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A file for csv, jsonl and coco; a folder for labelme, txt and masks.",
        ),
    ],
    accepted_only: Annotated[
        bool, typer.Option("--accepted-only", help="Leave out unreviewed suggestions.")
    ] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that are not an earlier export.")
    ] = False,
) -> None:
    """Write the folder's words and regions, with your decisions applied, for other programs."""
    from patchword_core.workflows.export import plan_export, run_export

    with terminal.progress_bar() as progress:
        plan = plan_export(folder, format, output, accepted_only=accepted_only, progress=progress)
        exported = run_export(plan, overwrite=overwrite, progress=progress)
    terminal.say(f"Exported {terminal.plural(exported.photos, 'photo')} to {output}.")
    if exported.passed_over:
        lack = "accepted words" if accepted_only else "results"
        lack = "regions" if FORMATS[format].needs_regions else lack
        terminal.tell(f"Left out {terminal.plural(exported.passed_over, 'photo')} with no {lack}.")
    among_photos = plan.destination.is_relative_to(plan.library.folder)
    if among_photos and format in ("txt", "labelme") and not accepted_only:
        terminal.tell(
            "These files lie among the photos, so they can be read as captions from now on, "
            "suggestions included. Move them before you train on this folder."
        )
    terminal.finish(exported.problems)
