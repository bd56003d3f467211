"""`patchword export` and `write-keywords`, which write words for other programs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import Folder
from patchword_core.options import (
    GAP_MINUTES,
    DataSetOptions,
    ExportFormat,
    KeywordOptions,
    SidecarStyle,
)
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores

if TYPE_CHECKING:
    from patchword_core.workflows.keywords import KeywordReport


def export(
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
        list[Path] | None,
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
            files=[path.as_posix() for path in only] if only else None,
            accepted_only=accepted_only,
            options=DataSetOptions(finished_only, images, validation, labels, keep_metadata, gap),
            progress=progress,
        )
        exported = run_export(plan, overwrite=overwrite, progress=progress)
    terminal.say(f"Exported {counted(exported.photos, 'photo')} to {output}.")
    for note in filter(None, (exported.left_out, exported.trust)):
        terminal.tell(note)
    terminal.finish(exported.problems)


def write_keywords(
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
    sync: Annotated[
        bool,
        typer.Option("--sync", help="Also take out rejected and removed words, and apply renames."),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the changes without making them.")
    ] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back what the folder's last write changed.")
    ] = False,
    skip_missing: Annotated[
        bool,
        typer.Option("--skip-missing", help="With --undo: give up on files that are gone."),
    ] = False,
    _complete: Annotated[
        bool, typer.Option("--complete-sidecars", help="Not needed: every write does this.")
    ] = False,
    encoding: Annotated[
        str | None,
        typer.Option(
            "--encoding",
            metavar="NAME",
            help="The code page of the photos' IPTC text, such as cp1251. It is remembered.",
        ),
    ] = None,
) -> None:
    """Add accepted words to the photos' XMP sidecars, keeping all else in them."""
    from patchword_core.workflows import keywords

    if skip_missing and not undo:
        raise typer.BadParameter("It goes with --undo.", param_hint="--skip-missing")
    stores = Stores()
    if encoding is not None:
        keywords.remember_encoding(stores, folder, encoding)
    with terminal.progress_bar() as progress:
        if undo and dry_run:
            report = keywords.plan_undo(stores, folder)
        elif undo:
            report = keywords.undo_keywords(stores, folder, progress, skip_missing=skip_missing)
        else:
            act = keywords.plan_keywords if dry_run else keywords.write_keywords
            options = KeywordOptions(style, suggested, embed, sync=sync)
            report = act(stores, folder, options, progress=progress)
    if dry_run:
        for change in report.changes:
            terminal.say(f"{change.target}: {change.described(undone=undo)}")
    terminal.say(_summary(report, dry_run=dry_run, undo=undo))
    for note in report.notes:
        terminal.tell(note)
    if report.missing:
        terminal.tell("If the missing files are gone for good, add --skip-missing.")
    if report.changes and not (dry_run or undo):
        terminal.tell("To take this back, add --undo.")
    terminal.finish(report.problems)


def _summary(report: "KeywordReport", *, dry_run: bool, undo: bool) -> str:
    words = counted(report.keywords, "keyword")
    changed = (undo or bool(change.words or change.outdated) for change in report.changes)
    files = counted(sum(changed), "file")
    if report.removed or report.renamed:
        summary = f"{report.summary(planned=dry_run, undone=undo)} in {files}."
    elif undo:
        summary = f"{'Would remove' if dry_run else 'Removed'} {words} from {files}."
    else:
        summary = f"{'Would add' if dry_run else 'Added'} {words} to {files}."
    if report.only_marked and not undo:
        noted = "Would note" if dry_run else "Noted"
        summary += f" {noted} in {counted(report.only_marked, 'file')} what has been reviewed."
    if report.completed:
        sidecars = counted(report.completed, "sidecar")
        summary += f" {'Would complete' if dry_run else 'Completed'} {sidecars}."
    if report.unchanged:
        summary += f" {counted(report.unchanged, 'photo')} needed no change."
    return summary
