"""What the user can choose about captions, training and output. Light enough for start-up."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from patchword_core.errors import PatchwordError

SourceKind = Literal["tables", "text", "shapes", "sidecars", "embedded", "descriptions", "folders"]
BySource = Mapping[SourceKind, Sequence[str]]
Style = Literal["auto", "keywords", "sentences"]


@dataclass(frozen=True)
class CaptionOptions:
    """Where a folder's captions are, and how to read them.

    The defaults find everything without being told. `file` names the only caption file to read.
    `sources` narrows what is looked for. `separator` is what stands between the keywords in one
    cell or line. With `blank_is_empty`, a photo that is listed with no words shows none; otherwise
    it is unknown. `masks` is a folder of the photos' masks, which only training reads.
    """

    file: str | None = None
    sources: tuple[SourceKind, ...] = ()
    folder_names: bool = False
    style: Style = "auto"
    language: str = "en"
    file_column: str | None = None
    word_columns: tuple[str, ...] = ()
    separator: str | None = None
    encoding: str | None = None
    blank_is_empty: bool = False
    masks: str | None = None

    def reads(self, kind: SourceKind) -> bool:
        if kind == "folders":
            return self.folder_names or kind in self.sources
        return kind in self.sources if self.sources else self.file is None


FeatureKind = Literal["deep", "classic", "best"]
Segmenter = Literal["ncut", "skimage"]
Form = Literal["default", "paper"]
Vote = Literal["sum", "rank"]
EdgeMeasure = Literal["cooccurrence", "mutual-information"]
GroupBy = Literal["auto", "none", "folder", "day"]
Background = Literal["auto", "yes", "no"]
Detail = Literal["normal", "fine", "tiles"]
Graph = Literal["tree", "dense"]

MAX_SEGMENTS = 64
MAX_CONCEPTS = 2000
MAX_ROUNDS = 100
# Training refuses fewer photos with words.
FEWEST_PHOTOS = 5


@dataclass(frozen=True)
class TrainOptions:
    """The options of training.

    None means "follow the data". `from_suggestions` lets unreviewed guesses be captions.
    """

    features: FeatureKind = "deep"
    min_count: int | None = None
    seed: int = 0
    segments: int | None = None
    segmenter: Segmenter = "ncut"
    boosting: Form = "default"
    concepts: int | None = None
    rounds: int | None = None
    vote: Vote | None = None
    crf: Form = "default"
    edge_measure: EdgeMeasure = "cooccurrence"
    graph: Graph = "tree"
    from_suggestions: bool = False
    group_by: GroupBy = "auto"
    background: Background = "auto"
    detail: Detail | None = None

    def __post_init__(self) -> None:
        for name, kind in (
            ("features", FeatureKind),
            ("segmenter", Segmenter),
            ("group_by", GroupBy),
            ("background", Background),
            ("detail", Detail),
        ):
            value = getattr(self, name)
            if value not in get_args(kind) and (name, value) != ("detail", None):
                raise PatchwordError(f"Choose {' or '.join(get_args(kind))}, not {value!r}.")
        if self.segments is not None and not 1 <= self.segments <= MAX_SEGMENTS:
            raise PatchwordError(f"The segment count must be from 1 to {MAX_SEGMENTS}.")
        if self.seed < 0 or (self.min_count is not None and self.min_count < 1):
            raise PatchwordError("The seed must be 0 or more, and the minimum count 1 or more.")


def default_segments(features: FeatureKind) -> int:
    return 10 if features == "classic" else 16


def may_look_at_animals(given: TrainOptions) -> bool:
    """Whether the user's options allow it. It needs a backbone, scenes and calibrated scores."""
    is_fitted = given.crf == "default" and given.group_by != "none"
    return is_fitted and given.features != "classic" and given.detail != "tiles"


def default_min_count(photos: int) -> int:
    """The fewest examples from which a word is learned unless the user says otherwise."""
    return 2 if photos < 100 else 3 if photos < 20_000 else 5


ExportFormat = Literal[
    "csv",
    "jsonl",
    "coco",
    "labelme",
    "txt",
    "masks",
    "yolo",
    "yolo-boxes",
    "cover",
    "counts",
    "objects",
    "events",
]
SidecarStyle = Literal["darktable", "lightroom"]


@dataclass(frozen=True)
class FormatInfo:
    """What the user is told of an export format, and what it needs.

    `suffix` is None for a format that fills a folder with a file for each photo.
    """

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
        "One file, with a box, a mask and a score for each object.",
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
    "yolo-boxes": FormatInfo(
        "YOLO detection",
        "A box for each object, with the images and data.yaml, ready to train on.",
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
    "objects": FormatInfo(
        "Object counts (CSV)",
        "How many objects of each word every photo has, with its time and site.",
        ".csv",
        needs_regions=True,
    ),
    "events": FormatInfo(
        "Independent events (CSV)",
        "A row for each visit of a word to a site, with the greatest number seen at once.",
        ".csv",
    ),
}


# Ultralytics always validates, and with no photos held out would do so on those it trained on.
YOLO_VALIDATION = 0.2
# The pause that parts two independent events in most camera-trap studies.
GAP_MINUTES = 30.0


@dataclass(frozen=True)
class DataSetOptions:
    """The options of an export, most of which are for a data set.

    `validation` is the share to hold out. It and `images` are None for the format's own default.
    `labels` is a file with one word a line, which fixes the words' numbers. With `keep_metadata`,
    copies of photos keep their EXIF, IPTC and XMP. `gap_minutes` parts independent events.
    """

    finished_only: bool = False
    images: bool | None = None
    validation: float | None = None
    labels: Path | None = None
    keep_metadata: bool = False
    gap_minutes: float = GAP_MINUTES

    def check(self, format: ExportFormat) -> None:
        if not 0 <= self.gap_minutes < math.inf:
            raise PatchwordError(f"The gap is {self.gap_minutes:g}, and must be 0 minutes or more.")
        if self.gap_minutes != GAP_MINUTES and format != "events":
            raise PatchwordError(f"A {format} export has no gap. That is for events.")
        if self.validation and not 0 <= self.validation < 1:
            raise PatchwordError(
                f"The validation share is {self.validation:g}, and must be from 0 to below 1. "
                "A fifth is 0.2."
            )
        if (self.images or self.validation) and not FORMATS[format].is_data_set:
            raise PatchwordError(
                f"A {format} export has no images and no validation photos. Those are for coco, "
                "labelme, masks, yolo and yolo-boxes."
            )
        if self.labels and not FORMATS[format].numbers_words:
            raise PatchwordError(
                f"A {format} export gives words no numbers. A list of labels is for coco, masks, "
                "yolo and yolo-boxes."
            )


@dataclass(frozen=True)
class KeywordOptions:
    """The options of a write of keywords.

    `style` names new sidecars: `photo.jpg.xmp` for darktable, `photo.xmp` for Lightroom. `sync`
    also takes out rejected and removed words, and applies renames.
    """

    style: SidecarStyle = "darktable"
    suggested: bool = False
    embed: bool = False
    sync: bool = False
