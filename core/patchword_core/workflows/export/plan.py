"""Which photos an export takes, and where each of its files goes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from patchword_core.files import is_same_file
from patchword_core.formats.guesses import fingerprint
from patchword_core.formats.masks import Labels
from patchword_core.formats.writing import image_suffix
from patchword_core.formats.yolo import FOLDER_MARK
from patchword_core.images.formats import without_suffix
from patchword_core.library import Library, PhotoView
from patchword_core.options import FORMATS, DataSetOptions, ExportFormat
from patchword_core.records import Problem
from patchword_core.store.export_ledger import Export
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.classes import number_classes
from patchword_core.workflows.export.writers import WRITERS, Writer

PARTS = ("train", "val")
# In bytes. File systems allow 255, and a suffix is still to come.
_LONGEST_NAME = 240


@dataclass(frozen=True)
class ExportPlan:
    """An export that is ready to run.

    `conflicts` are the files in its way that no earlier export wrote. `labels` are the words of the
    options' list, and `validation` the files that are held out. What is written for the photos
    `named_in_full` keeps the photo's suffix in its name, as it does for photos that share a name.

    `classes` are the words of the exported regions, and `placed` those of any region. `unplaced`
    photos have a word with no region. `problems` are about outlines that could not be read.
    `others` are the destination's files from other folders. `prefixes` keep a photo's name apart
    from theirs, and the `nested` photos keep their subfolders where the format has none.
    `outdated` has the files of each of their photos that has a new class and no region of it.
    The `unfinished` photos are finished for some of the classes only.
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
    classes: frozenset[str] = frozenset()
    placed: frozenset[str] = frozenset()
    unplaced: frozenset[str] = field(default=frozenset(), repr=False)
    problems: Mapping[str, Problem] = field(default_factory=dict)
    others: frozenset[Path] = field(default=frozenset(), repr=False)
    unfinished: frozenset[str] = field(default=frozenset(), repr=False)
    outdated: Sequence[Sequence[Path]] = field(default=(), repr=False)
    prefixes: Mapping[str, str] = field(default_factory=dict, repr=False)
    nested: frozenset[str] = field(default=frozenset(), repr=False)

    @property
    def export(self) -> Export:
        return Export(self.library.folder, self.format, self.destination)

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
        kind = "regions" if FORMATS[self.format].needs_regions else "words"
        return "accepted " * self.accepted_only + ("objects" if self.writer.only_objects else kind)

    def stuff(self, view: PhotoView) -> list[int]:
        """The segments that are exported as regions, in a format that keeps objects apart."""
        return [
            each.id
            for each in (() if self.writer.only_objects else view.segments)
            if each.word and self._is_stuff(view, each.id, each.word)
        ]

    def _is_stuff(self, view: PhotoView, segment: int, word: str) -> bool:
        if (own := view.outlines.get(segment)) and not own.denied:
            return own.kind == "segment"
        return not self.accepted_only and word not in view.detected_words

    def words_shown(self, view: PhotoView) -> set[str]:
        """The words of the regions and objects that are exported of a photo."""
        if not (self.writer.shows_objects or self.writer.only_objects):
            own = {word for segment in view.renamed if (word := view.outlines[segment].word)}
            return own if self.accepted_only else set(view.shares)
        words = {one.word for one in view.objects if not (self.accepted_only and one.is_guess)}
        crowds = (each.word for each in view.drawn if each.crowd and self.writer.shows_crowds)
        shown = (view.segments[segment].word for segment in self.stuff(view))
        return words.union(filter(None, (*crowds, *shown)))

    def is_finished(self, view: PhotoView) -> bool:
        """Whether all that a photo shows of the classes is outlined."""
        by_word = bool(view.finished_words) and view.file not in self.unfinished
        return (
            view.finished
            or view.empty
            or (by_word and (FORMATS[self.format].numbers_words or self.writer.only_objects))
        )

    def covers(self, view: PhotoView) -> bool:
        """Whether a photo is exported. One that nobody has looked at is unknown, and is not."""
        info, accepted = FORMATS[self.format], {w.word for w in view.words if w.state == "accepted"}
        is_whole = self.is_finished(view)
        if view.problem is not None or view.file in self.problems or view.file in self.unplaced:
            return False
        if self.options.finished_only and not is_whole:
            return False
        if not self.writer.shows_crowds and any(each.crowd for each in view.drawn):
            # With only a crowd, its file would say that nothing is there.
            return bool(self.words_shown(view))
        if info.needs_regions and is_whole:
            return bool(view.width)
        if self.writer.only_objects:
            return bool(self.words_shown(view) or (view.detected_words and not self.accepted_only))
        if info.is_data_set and (self.accepted_only or view.kind != "trained"):
            if self.writer.shows_objects and self.words_shown(view):
                return True
            # A mask of zeros would tell a training script that nothing is there.
            return any(view.outlines[segment].word for segment in view.renamed)
        if info.needs_regions:
            return bool(view.renamed) if self.accepted_only else view.segment_map.size > 0
        if self.writer.counts_empty_photos and view.empty:
            return True
        return (
            view.reviewed or bool(accepted) if self.accepted_only else bool(view.kind or view.words)
        )

    def part_of(self, file: str) -> str:
        return PARTS[file in self.validation]

    def path_for(self, file: str, part: str = "") -> Path:
        """The file for one photo. In a format of one file, the ledger's name for its entry."""
        return self.destination / self.writer.photo_file.format(
            name=self.listed_name(file), stem=self._stem(file), part=part or self.part_of(file)
        )

    def listed_name(self, file: str) -> str:
        """The name that a photo's mask and lists go by: that of its copy, if there is one."""
        by_copy = self.has_images and self.writer.keeps_image_names
        return self.image_name(file) if by_copy else self.prefixes.get(file, "") + file

    def image_name(self, file: str) -> str:
        """The name of the photo's copy, below the folder of images."""
        suffix = image_suffix(file)
        keeps_name = file.endswith(suffix) and self.writer.keeps_image_names
        return self.prefixes.get(file, "") + file if keeps_name else self._stem(file) + suffix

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

    def possible_paths(self, file: str) -> set[Path]:
        """Where an earlier export may have put a photo's files, whatever its options were."""
        parts = PARTS if self.writer.has_part_folders else PARTS[:1]
        return {path for plan in self._layouts for p in parts for path in plan.paths_of(file, p)}

    @cached_property
    def _layouts(self) -> list["ExportPlan"]:
        if not FORMATS[self.format].is_data_set:
            return [self]
        copied, bare = (replace(self, options=DataSetOptions(images=i)) for i in (True, False))
        nested = replace(copied, nested=frozenset(self.library.files))
        return [copied, nested if self.writer.has_part_folders else bare]

    @property
    def labels_path(self) -> Path | None:
        """The file that names the numbers, unless that is the user's list itself."""
        path, given = self.destination / self.writer.labels_file, self.options.labels
        is_given = given is not None and is_same_file(path, given)
        return path if self.writer.labels_file and not is_given else None

    @cached_property
    def numbers(self) -> Labels:
        """The words' numbers: the user's list, or the destination's words and then new ones."""
        return number_classes(self)

    @cached_property
    def is_split(self) -> bool:
        """Whether photos are held out: these, or others that stay in the same data set."""
        if self.is_selection and self.writer.has_part_folders and not self.validation:
            return self.was_split()
        if self.validation or not self.others:
            return bool(self.validation)
        if not self.writer.has_part_folders:
            return FORMATS[self.format].is_data_set and self.split_paths["val"].exists()
        return any(path.is_relative_to(self.destination / "labels/val") for path in self.others)

    def was_split(self) -> bool:
        """Whether the destination already has YOLO labels that are held out."""
        return any((self.destination / "labels/val").rglob("*.txt"))

    @property
    def part_paths(self) -> dict[str, Path]:
        """The COCO file or the list of photos of each part of a split. YOLO has folders instead."""
        return self.split_paths if self.is_split and not self.writer.has_part_folders else {}

    @property
    def split_paths(self) -> dict[str, Path]:
        if self.is_one_file:
            held_out = self.destination.with_stem(f"{self.destination.stem}-val")
            return dict(zip(PARTS, (self.destination, held_out), strict=True))
        return {part: self.destination / f"{part}.txt" for part in PARTS}

    @property
    def _top(self) -> Path:
        return self.destination.parent if self.is_one_file else self.destination

    def _stem(self, file: str) -> str:
        stem = self.prefixes.get(file, "") + self._unique_stem(file)
        if not (self.writer.has_part_folders and self.has_images) or file in self.nested:
            return stem
        # supervision passes over subfolders, and Ultralytics is misled by one called "images".
        flat = stem.replace("/", FOLDER_MARK)
        if flat == stem:
            return stem
        own = word_key(self._unique_stem(file).replace("/", FOLDER_MARK))
        if self._flat_counts[own] > 1 or len(flat.encode()) > _LONGEST_NAME:
            return f"{fingerprint(stem)}-{stem.rpartition('/')[2][-50:]}"
        return flat

    def _unique_stem(self, file: str) -> str:
        stem = without_suffix(file)
        is_unique = self._name_counts[word_key(stem)] == 1
        return stem if is_unique and file not in self.named_in_full else file

    @cached_property
    def _flat_counts(self) -> Counter[str]:
        stems = map(self._unique_stem, self.library.files)
        return Counter(word_key(stem.replace("/", FOLDER_MARK)) for stem in stems)

    @cached_property
    def _name_counts(self) -> Counter[str]:
        files = self.library.files
        return Counter(map(word_key, (*files, *map(without_suffix, files))))
