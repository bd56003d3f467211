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
