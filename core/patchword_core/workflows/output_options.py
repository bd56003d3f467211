"""What the user can choose about exports and keywords. Light enough for a command's start-up."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from patchword_core.errors import PatchwordError

ExportFormat = Literal["csv", "jsonl", "coco", "labelme", "txt", "masks", "yolo", "cover", "counts"]
SidecarStyle = Literal["darktable", "lightroom"]


@dataclass(frozen=True)
class FormatInfo:
    """`suffix` is None for a format that fills a folder with a file for each photo."""

    title: str
    description: str
    suffix: str | None
    needs_regions: bool = False
    is_data_set: bool = False
    numbers_words: bool = False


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
        "COCO",
        "One file, with a mask for each object.",
        ".json",
        needs_regions=True,
        is_data_set=True,
        numbers_words=True,
    ),
    "labelme": FormatInfo(
        "labelme",
        "A file for each photo, with outlines that you can edit.",
        None,
        needs_regions=True,
        is_data_set=True,
    ),
    "txt": FormatInfo("Text files", "A file for each photo, with one word a line.", None),
    "masks": FormatInfo(
        "Masks (PNG)",
        "A full-size image for each photo, whose pixels are numbers of words.",
        None,
        needs_regions=True,
        is_data_set=True,
        numbers_words=True,
    ),
    "yolo": FormatInfo(
        "YOLO segmentation",
        "A polygon for each object, with the images and data.yaml, ready to train on.",
        None,
        needs_regions=True,
        is_data_set=True,
        numbers_words=True,
    ),
    "cover": FormatInfo(
        "Cover (CSV)",
        "Each word's share of every photo and subfolder, with zeros and the background.",
        ".csv",
        needs_regions=True,
    ),
    "counts": FormatInfo(
        "Counts (CSV)",
        "How many photos in every subfolder have each word, such as species by site.",
        ".csv",
    ),
}


@dataclass(frozen=True)
class DataSetOptions:
    """`images` is None for the format's own default. `validation` is the share to hold out.

    `labels` is a file with one word a line, which fixes the words' numbers.
    """

    finished_only: bool = False
    images: bool | None = None
    validation: float = 0.0
    labels: Path | None = None

    def check(self, format: ExportFormat) -> None:
        if not 0 <= self.validation < 1:
            raise PatchwordError(
                f"The validation share is {self.validation:g}, and must be from 0 to below 1. "
                "A fifth is 0.2."
            )
        if (self.images or self.validation) and not FORMATS[format].is_data_set:
            raise PatchwordError(
                f"A {format} export has no images and no validation photos. Those are for coco, "
                "labelme, masks and yolo."
            )
        if self.labels and not FORMATS[format].numbers_words:
            raise PatchwordError(
                f"A {format} export gives words no numbers. A list of labels is for coco, masks "
                "and yolo."
            )


@dataclass(frozen=True)
class KeywordOptions:
    """`style` names new sidecars: `photo.jpg.xmp` for darktable, `photo.xmp` for Lightroom.

    `complete` also adds the photos' metadata to sidecars that release 0.1.0 made without it.
    `sync` also takes out rejected and removed words, and applies renames.
    """

    style: SidecarStyle = "darktable"
    suggested: bool = False
    embed: bool = False
    complete: bool = False
    sync: bool = False
