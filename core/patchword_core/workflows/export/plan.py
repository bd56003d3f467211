"""Which photos an export takes, and where each of its files goes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import is_same_file
from patchword_core.formats.masks import Labels
from patchword_core.formats.writing import image_suffix
from patchword_core.images.formats import without_suffix
from patchword_core.library import Library, PhotoView
from patchword_core.options import FORMATS, DataSetOptions, ExportFormat
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.writers import WRITERS, Writer

PARTS = ("train", "val")


@dataclass(frozen=True)
class ExportPlan:
    """An export that is ready to run.

    `conflicts` are the files in its way that no earlier export wrote. `labels` are the words of the
    options' list, and `validation` the files that are held out. What is written for the photos
    `named_in_full` keeps the photo's suffix in its name, as it does for photos that share a name.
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
    named_in_full: frozenset[str] = field(default=frozenset(), repr=False)

    @property
    def writer(self) -> Writer:
        return WRITERS[self.format]

    @property
    def is_one_file(self) -> bool:
        return self.writer.write is not None

    @property
    def photos(self) -> int:
        """How many photos will be looked at. Those without results are then passed over."""
        return len(self.files)

    @property
    def has_images(self) -> bool:
        """Whether photos are copied. By default they are where labels are found by way of them."""
        return self.writer.has_part_folders if self.options.images is None else self.options.images

    @property
    def needs(self) -> str:
        """What a photo must have to be exported."""
        if self.options.finished_only:
            return "finished outlines"
        info = FORMATS[self.format]
        is_strict = self.accepted_only and (info.is_data_set or not info.needs_regions)
        return "accepted " * is_strict + ("regions" if info.needs_regions else "words")

    def covers(self, view: PhotoView) -> bool:
        """Whether a photo is exported. One that nobody has looked at is unknown, and is not."""
        info, accepted = FORMATS[self.format], {w.word for w in view.words if w.state == "accepted"}
        is_whole = view.finished or view.empty
        if view.problem is not None or (self.options.finished_only and not is_whole):
            return False
        if info.is_data_set and not is_whole and (self.accepted_only or view.kind != "trained"):
            # A mask of zeros would tell a training script that nothing is there.
            return any(word in accepted for word in view.shares)
        if self.writer.counts_empty_photos and view.empty:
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
        return self.destination / self.writer.photo_file.format(
            name=self.listed_name(file), stem=self._stem(file), part=part or self.part_of(file)
        )

    def listed_name(self, file: str) -> str:
        """The name that a photo's mask and lists go by: that of its copy, if there is one."""
        by_copy = self.has_images and self.writer.keeps_image_names
        return self.image_name(file) if by_copy else file

    def image_name(self, file: str) -> str:
        """The name of the photo's copy, below the folder of images."""
        suffix = image_suffix(file)
        keeps_name = file.endswith(suffix) and self.writer.keeps_image_names
        return file if keeps_name else self._stem(file) + suffix

    def image_for(self, file: str, part: str = "") -> Path:
        below = (part or self.part_of(file)) * self.writer.has_part_folders
        return self.image_folder.joinpath(below, self.image_name(file))

    @cached_property
    def image_folder(self) -> Path:
        return self._top / self.writer.image_folder

    @property
    def gone_folder(self) -> Path:
        """The folder for the copies of photos that have gone, which may be the last there are."""
        return self._top / "gone"

    def paths_of(self, file: str, part: str = "") -> list[Path]:
        """All the files that are written for one photo."""
        own = [] if self.is_one_file else [self.path_for(file, part)]
        return [*own, self.image_for(file, part)] if self.has_images else own

    @property
    def labels_path(self) -> Path | None:
        """The file that names the numbers, unless that is the user's list itself."""
        path, given = self.destination / self.writer.labels_file, self.options.labels
        is_given = given is not None and is_same_file(path, given)
        return path if self.writer.labels_file and not is_given else None

    @cached_property
    def numbers(self) -> Labels:
        """The words' numbers: the user's list, or the destination's words and then new ones."""
        if self.labels is not None:
            return Labels((), fixed=self.labels)
        return Labels(self.library.vocabulary(), fixed=self.earlier_words())

    def earlier_words(self) -> list[str]:
        """The words that the destination numbers already. Once given, a number stays."""
        # Also a list that was edited or moved: the files beside it still go by its lines.
        path, read = self.destination / self.writer.labels_file, self.writer.read_labels
        try:
            return read(path) if read and path.is_file() else []
        except UnreadableFile as error:
            raise PatchwordError(f"The numbers in {path} cannot be kept. {error}") from error

    @property
    def part_paths(self) -> dict[str, Path]:
        """The COCO file or the list of photos of each part of a split. YOLO has folders instead."""
        if not self.validation or self.writer.has_part_folders:
            return {}
        if self.is_one_file:
            held_out = self.destination.with_stem(f"{self.destination.stem}-val")
            return dict(zip(PARTS, (self.destination, held_out), strict=True))
        return {part: self.destination / f"{part}.txt" for part in PARTS}

    @property
    def _top(self) -> Path:
        return self.destination.parent if self.is_one_file else self.destination

    def _stem(self, file: str) -> str:
        stem = without_suffix(file)
        is_unique = self._name_counts[word_key(stem)] == 1
        return stem if is_unique and file not in self.named_in_full else file

    @cached_property
    def _name_counts(self) -> Counter[str]:
        files = self.library.files
        return Counter(map(word_key, (*files, *map(without_suffix, files))))
