"""What the user can choose about exports and keywords. Light enough for a command's start-up."""

from dataclasses import dataclass
from typing import Literal

ExportFormat = Literal["csv", "jsonl", "coco", "labelme", "txt", "masks", "cover"]
SidecarStyle = Literal["darktable", "lightroom"]


@dataclass(frozen=True)
class FormatInfo:
    """`suffix` is None for a format that fills a folder with a file for each photo."""

    title: str
    description: str
    suffix: str | None
    needs_regions: bool = False


FORMATS: dict[ExportFormat, FormatInfo] = {
    "csv": FormatInfo(
        "Spreadsheet (CSV)",
        "A row for each word of each photo, with its score, state and share of the photo.",
        ".csv",
    ),
    "jsonl": FormatInfo(
        "JSON lines", "A line for each photo, with its words and regions.", ".jsonl"
    ),
    "coco": FormatInfo(
        "COCO", "One file, with a mask for each word of each photo.", ".json", needs_regions=True
    ),
    "labelme": FormatInfo(
        "labelme",
        "A file for each photo, with outlines that you can edit.",
        None,
        needs_regions=True,
    ),
    "txt": FormatInfo("Text files", "A file for each photo, with one word a line.", None),
    "masks": FormatInfo(
        "Masks (PNG)",
        "A full-size picture for each photo, whose pixels are numbers of words.",
        None,
        needs_regions=True,
    ),
    "cover": FormatInfo(
        "Cover (CSV)",
        "Each word's share of every photo and subfolder, with zeros and the background.",
        ".csv",
        needs_regions=True,
    ),
}


@dataclass(frozen=True)
class KeywordOptions:
    """`style` names new sidecars: `photo.jpg.xmp` for darktable, `photo.xmp` for Lightroom.

    `complete` also adds the photos' metadata to sidecars that release 0.1.0 made without it.
    """

    style: SidecarStyle = "darktable"
    suggested: bool = False
    embed: bool = False
    complete: bool = False
