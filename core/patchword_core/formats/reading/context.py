"""What every reader of captions is given."""

from dataclasses import dataclass
from pathlib import Path

from patchword_core.folder.listing import FolderContents
from patchword_core.formats.reading.findings import Findings
from patchword_core.formats.reading.names import PhotoNames
from patchword_core.options import CaptionOptions
from patchword_core.progress import Progress


@dataclass(frozen=True)
class Reading:
    folder: Path
    listing: FolderContents
    names: PhotoNames
    options: CaptionOptions
    findings: Findings
    progress: Progress


@dataclass(frozen=True)
class CaptionFile:
    """A table that may hold captions, in the subfolder `base`.

    It `is_meant` if the user named it, or its name says captions. One that `may_wait` is not yet
    read if its words are in doubt.
    """

    path: Path
    name: str
    base: str
    is_meant: bool
    may_wait: bool = False


def says_captions(name: str) -> bool:
    """Whether a file's name says that it holds captions."""
    stem = Path(name).stem.lower()
    return stem in ("caption", "captions", "keywords", "tags", "labels", "metadata")
