"""`patchword scan`."""

from typing import Annotated

import typer

from patchword.cli import terminal
from patchword.cli.options import AsJson, Folder, with_caption_options
from patchword_core.options import CaptionOptions
from patchword_core.phrasing import counted
from patchword_core.store.stores import Stores

_COMMONEST = 20


@with_caption_options
def scan(
    folder: Folder,
    as_json: AsJson = False,
    download: Annotated[
        bool, typer.Option("--download", help="First fetch the photos that are only online.")
    ] = False,
    *,
    captions: CaptionOptions,
) -> None:
    """Show what training would read: the photos, their words, and any problems."""
    from patchword_core.folder import listing, placeholders
    from patchword_core.folder.captions.scan import scan_folder
    from patchword_core.workflows.recommend import recommend_for_scan

    stores = Stores()
    with terminal.progress_bar() as progress:
        online = listing.list_folder(folder, progress).online if download else []
        not_fetched = placeholders.download(folder, online, progress) if online else []
        scan = scan_folder(stores, folder, captions, progress)
        advised = recommend_for_scan(stores, scan, captions.language, progress)

    empty = set(scan.empty)
    for photo in scan.photos:
        # Words that could not be read must not pass for no words.
        problem = photo.problem or (None if photo.words else photo.caption_problem)
        if as_json:
            size = {"width": photo.width, "height": photo.height}
            record = {"file": photo.file, **size, "words": photo.words, "problem": problem}
            terminal.print_json(
                record | ({"empty": photo.file in empty} if scan.blank_is_empty or empty else {})
            )
        else:
            words = f"(problem: {problem})" if problem else "; ".join(photo.words)
            nothing = "(empty)" if photo.file in empty else "(no caption)"
            terminal.say(f"{photo.file}: {words or nothing}")

    counts = scan.word_counts()
    summary = [
        f"{counted(len(scan.all_shots), 'photo')}, {len(scan.captioned):,} with captions, "
        f"{counted(len(counts), 'word')}.",
        *(f"From {source}." for source in scan.sources),
    ]
    if empty:
        summary.append(f"Taken as empty: {counted(len(empty), 'photo')} listed with no words.")
    if pairs := sum(photo.twin_of is not None for photo in scan.photos):
        summary.append(f"{counted(pairs, 'RAW+JPEG pair')}: each counts once.")
    if counts:
        commonest = (f"{word} ({photos:,})" for word, photos in counts.most_common(_COMMONEST))
        summary.append(f"Commonest words: {', '.join(commonest)}.")
    elif scan.unread:
        summary.append("No captions could be read.")
    else:
        summary.append(f"No captions were found. {scan.no_captions_advice}")
    if advised:
        flags = f"--features {advised.features} --detail {advised.detail}"
        summary.append(f"Recommended: {flags}. {advised.reason}")
    (terminal.tell if as_json else terminal.say)("\n".join(summary))
    for note in (*scan.notes, *scan.blank_advice):
        terminal.tell(note)
    terminal.finish([*not_fetched, *scan.problems])
