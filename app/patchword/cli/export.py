"""`patchword export`."""

from pathlib import Path
from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import Folder
from patchword_core.options import GAP_MINUTES, DataSetOptions, ExportFormat
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores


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
            help="A file for jsonl, coco and the tables; a folder for the other formats.",
        ),
    ],
    accepted_only: Annotated[
        bool, typer.Option("--accepted-only", help="Leave out a model's words and regions.")
    ] = False,
    finished_only: Annotated[
        bool, typer.Option("--finished-only", help="Only the photos that are marked finished.")
    ] = False,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", metavar="FILE", help="Only this photo. May be repeated."),
    ] = None,
    images: Annotated[
        bool | None,
        typer.Option(
            "--images/--no-images",
            help="Put upright copies of the photos alongside. The default for YOLO only.",
        ),
    ] = None,
    keep_metadata: Annotated[
        bool,
        typer.Option(
            "--keep-metadata", help="Leave GPS positions, names and other metadata in the copies."
        ),
    ] = False,
    validation: Annotated[
        float | None,
        typer.Option(
            "--validation",
            metavar="SHARE",
            help="Hold out this share, in whole bursts. The default is 0.2 for YOLO, and else 0.",
        ),
    ] = None,
    labels: Annotated[
        Path | None,
        typer.Option(
            "--labels", metavar="FILE", help="One word a line: the classes, and their numbers."
        ),
    ] = None,
    gap: Annotated[
        float,
        typer.Option(
            "--gap", metavar="MINUTES", help="For events: a pause this long begins a new one."
        ),
    ] = GAP_MINUTES,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files that are not an earlier export.")
    ] = False,
) -> None:
    """Write the folder's words and regions, with your decisions applied, for other programs."""
    from patchword_core.workflows.export import plan_export, run_export

    with terminal.progress_bar() as progress:
        plan = plan_export(
            Stores(),
            folder,
            format,
            output,
            files=only,
            accepted_only=accepted_only,
            options=DataSetOptions(finished_only, images, validation, labels, keep_metadata, gap),
            progress=progress,
        )
        exported = run_export(plan, overwrite=overwrite, progress=progress)
    terminal.say(f"Exported {counted(exported.photos, 'photo')} to {output}.")
    for note in filter(None, (exported.left_out, exported.trust)):
        terminal.tell(note)
    terminal.finish(exported.problems)
