"""Finding the sidecars of release 0.1.0, which hold only keywords and so hide all else."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from patchword_core.errors import UnreadableFile
from patchword_core.formats.xmp.sidecar_file import SidecarFile
from patchword_core.progress import Progress
from patchword_core.store.keyword_journal import KeywordJournal

_SIDECARS_TRIED = 20


def incomplete_sidecars(
    folder: Path, sidecars: Mapping[str, Sequence[str]], code_page: str, progress: Progress
) -> list[str]:
    """The incomplete ones among `sidecars`, told by content so that moved ones are found too."""
    found = []
    for sidecar, photos in sidecars.items():
        progress.checkpoint()
        if _is_incomplete(folder / sidecar, [folder / photo for photo in photos], code_page):
            found.append(sidecar)
    return found


def other_folders_to_complete(journal: KeywordJournal, folder: Path, code_page: str) -> list[Path]:
    """The folders outside this one where the journal knows of such sidecars."""
    found = (
        place
        for write, place in journal.writes()
        if not place.is_relative_to(folder)
        and any(
            _is_incomplete(place / sidecar, [place / photo], code_page)
            for sidecar, photo in journal.unseeded_sidecars(write, _SIDECARS_TRIED)
        )
    )
    return list(dict.fromkeys(found))


def _is_incomplete(sidecar: Path, photos: Sequence[Path], code_page: str) -> bool:
    with suppress(UnreadableFile):
        return SidecarFile(sidecar, photos, code_page).complete()
    return False
