"""Which photos an export takes, and where each of its files goes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from patchword_core.formats.masks import LABELS_FILE
from patchword_core.formats.writing.images import image_suffix
from patchword_core.formats.yolo import DATA_FILE
from patchword_core.images.formats import without_suffix
from patchword_core.library import Library, PhotoView
from patchword_core.options import FORMATS, DataSetOptions, ExportFormat
from patchword_core.vocabulary.spelling import word_key

PARTS = ("train", "val")


@dataclass(frozen=True)
class ExportPlan:
    """`conflicts` are the files in the way that are not an earlier export's, left untouched.

    `labels` are the words of the options' list, and `validation` the files that are held out.
    """

    library: Library = field(repr=False)
    format: ExportFormat
    destination: Path
    files: Sequence[str] = field(repr=False)
    is_selection: bool
    accepted_only: bool
    options: DataSetOptions
    labels: tuple[str, ...] | None = None
    validation: frozenset[str] = field(default=frozenset(), repr=False)
    conflicts: tuple[Path, ...] = ()

    @property
    def photos(self) -> int:
        """How many will be looked at. Those without results are then passed over."""
        return len(self.files)

    @property
    def has_images(self) -> bool:
        """YOLO finds a label file only by way of its image."""
        return self.format == "yolo" if self.options.images is None else self.options.images

    @property
    def needs(self) -> str:
        """What a photo must have to be exported."""
        if self.options.finished_only:
            return "finished outlines"
        info = FORMATS[self.format]
        is_strict = self.accepted_only and (info.is_data_set or not info.needs_regions)
        return "accepted " * is_strict + ("regions" if info.needs_regions else "words")

    def covers(self, view: PhotoView) -> bool:
        """A photo that nobody has looked at is unknown, so it is not given as having no words."""
        info, accepted = FORMATS[self.format], {w.word for w in view.words if w.state == "accepted"}
        is_whole = view.finished or view.empty
        if view.problem is not None or (self.options.finished_only and not is_whole):
            return False
        if info.is_data_set and not is_whole and (self.accepted_only or view.kind != "trained"):
            # A mask of zeros would tell a training script that nothing is there.
            return any(word in accepted for word in view.shares)
        if self.format == "counts" and view.empty:
            return True
        if info.needs_regions:
            return view.segment_map.size > 0 or (
                info.is_data_set and view.empty and bool(view.width)
            )
        return (
            view.reviewed or bool(accepted) if self.accepted_only else bool(view.kind or view.words)
        )

    def part_of(self, file: str) -> str:
        return PARTS[file in self.validation]

    def path_for(self, file: str, part: str = "") -> Path:
        """The file for one photo, in a format that fills a folder."""
        if self.format == "masks":
            return self.destination / f"{self.listed_name(file)}.png"
        if self.format == "yolo":
            return self.destination / f"labels/{part or self.part_of(file)}/{self._stem(file)}.txt"
        return self.destination / f"{self._stem(file)}{'.txt' if self.format == 'txt' else '.json'}"

    def listed_name(self, file: str) -> str:
        """A mask goes by its photo's copy, if there is one, so that a script can pair them."""
        return self.image_name(file) if self.format == "masks" and self.has_images else file

    def image_name(self, file: str) -> str:
        """That of the photo's copy, below the folder of images."""
        suffix = image_suffix(file)
        keeps_name = file.endswith(suffix) and self.format in ("coco", "masks")
        return file if keeps_name else self._stem(file) + suffix

    def image_for(self, file: str, part: str = "") -> Path:
        below = (part or self.part_of(file)) * (self.format == "yolo")
        return self.image_folder.joinpath(below, self.image_name(file))

    @cached_property
    def image_folder(self) -> Path:
        return self.destination if self.format == "labelme" else self._top / "images"

    @property
    def gone_folder(self) -> Path:
        """For the copies of photos that have gone, which may be the last that there are."""
        return self._top / "gone"

    def paths_of(self, file: str, part: str = "") -> list[Path]:
        """All the files that are written for one photo."""
        own = [self.path_for(file, part)] if FORMATS[self.format].suffix is None else []
        return [*own, self.image_for(file, part)] if self.has_images else own

    @property
    def labels_path(self) -> Path | None:
        """The file that names the numbers, unless that is the user's list itself."""
        name = {"masks": LABELS_FILE, "yolo": DATA_FILE}.get(self.format)
        given = self.options.labels and self.options.labels.resolve()
        return self.destination / name if name and self.destination / name != given else None

    @property
    def part_paths(self) -> dict[str, Path]:
        """With a split, each part's COCO file or its list of photos. YOLO has folders for them."""
        if not self.validation or self.format == "yolo":
            return {}
        if self.format == "coco":
            held_out = self.destination.with_stem(f"{self.destination.stem}-val")
            return dict(zip(PARTS, (self.destination, held_out), strict=True))
        return {part: self.destination / f"{part}.txt" for part in PARTS}

    @property
    def _top(self) -> Path:
        return self.destination.parent if self.format == "coco" else self.destination

    def _stem(self, file: str) -> str:
        stem = without_suffix(file)
        return stem if self._name_counts[word_key(stem)] == 1 else file

    @cached_property
    def _name_counts(self) -> Counter[str]:
        files = self.library.files
        return Counter(map(word_key, (*files, *map(without_suffix, files))))
