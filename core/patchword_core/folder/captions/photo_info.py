"""What is known of a photo without decoding it: its caption, size, time, position and stars."""

from typing import NamedTuple

from patchword_core.folder.captions.written_words import FileKeyword
from patchword_core.formats.reading.findings import Origin
from patchword_core.images.position import Position


class PhotoInfo(NamedTuple):
    """One photo's facts. A RAW+JPEG pair has the words of both files, and the JPEG's `problem`."""

    # Without the unreviewed suggestions that Patchword itself wrote.
    caption: tuple[str, ...] = ()
    size: tuple[int, int] | None = None
    problem: str | None = None
    captured: float | None = None
    # Its caption says that it shows nothing.
    empty: bool = False
    keywords: tuple[FileKeyword, ...] = ()
    # The files that hold its shapes: within the folder, or else in full.
    shape_files: tuple[str, ...] = ()
    # The keys of the words that Patchword wrote into its files or exported beside it.
    written: tuple[str, ...] = ()
    # The words of `caption` that come from an unfinished review, and so rule no other word out.
    partial: tuple[str, ...] = ()
    origin: Origin | None = None
    position: Position | None = None
    stars: int = 0

    @property
    def time(self) -> float | None:
        """When it was taken. A label file may correct the camera's clock, which gave `captured`."""
        return (self.origin and self.origin.time) or self.captured

    def site(self, file: str) -> str:
        """The deployment that a label file gives, or else the file's outermost subfolder, or ""."""
        subfolder = file.rpartition("/")[0].partition("/")[0]
        return (self.origin and self.origin.deployment) or subfolder
