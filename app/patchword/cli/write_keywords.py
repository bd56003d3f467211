"""`patchword write-keywords`."""

from typing import TYPE_CHECKING, Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import Folder
from patchword_core.catalog.stores import Stores
from patchword_core.phrasing import counted
from patchword_core.workflows.output_options import KeywordOptions, SidecarStyle

if TYPE_CHECKING:
    from patchword_core.workflows.keywords import KeywordReport


def command(
    folder: Folder,
    style: Annotated[
        SidecarStyle,
        typer.Option(
            "--style",
            case_sensitive=False,
            help="How new sidecars are named: photo.jpg.xmp (darktable, digiKam) or photo.xmp.",
        ),
    ] = "darktable",
    suggested: Annotated[
        bool, typer.Option("--suggested", help="Write unreviewed suggestions too.")
    ] = False,
    embed: Annotated[
        bool,
        typer.Option("--embed", help="Write into the photos, as Lightroom needs. Uses ExifTool."),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the changes without making them.")
    ] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back what the folder's last write added.")
    ] = False,
) -> None:
    """Add accepted words to the photos' XMP sidecars, keeping all else in them."""
    from patchword_core.workflows import keywords

    stores = Stores()
    with terminal.progress_bar() as progress:
        if undo and dry_run:
            report = keywords.plan_undo(stores, folder)
        elif undo:
            report = keywords.undo_keywords(stores, folder, progress)
        else:
            act = keywords.plan_keywords if dry_run else keywords.write_keywords
            report = act(stores, folder, KeywordOptions(style, suggested, embed), progress=progress)
    if dry_run:
        for change in report.changes:
            terminal.say(f"{change.target}: {'-' if undo else '+'} {'; '.join(change.words)}")
    terminal.say(_summary(report, dry_run=dry_run, undo=undo))
    for note in report.notes:
        terminal.tell(note)
    if report.changes and not (dry_run or undo):
        terminal.tell("To take this back, add --undo.")
    terminal.finish(report.problems)


def _summary(report: "KeywordReport", *, dry_run: bool, undo: bool) -> str:
    words = counted(sum(len(change.words) for change in report.changes), "keyword")
    files = counted(len(report.changes), "file")
    if undo:
        summary = f"{'Would remove' if dry_run else 'Removed'} {words} from {files}."
    else:
        summary = f"{'Would add' if dry_run else 'Added'} {words} to {files}."
    if report.unchanged:
        summary += f" {counted(report.unchanged, 'photo')} needed no change."
    return summary
