"""What the user has asked to export, and the places that follow from that alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from patchword_core.files import file_digest, is_same_file, matching, patiently
from patchword_core.library import Library
from patchword_core.options import FORMATS, DataSetOptions, ExportFormat, FormatInfo
from patchword_core.store.export_ledger import Export, ExportLedger
from patchword_core.workflows.export.writers import WRITERS, Writer

PARTS = ("train", "val")


def digest_in_destination(path: Path) -> str:
    """A file's digest, though another program may have it open. Raises `FileInUse`."""
    return patiently(lambda: file_digest(path), path)


@dataclass(frozen=True)
class Request:
    """Some `files` to export: a selection, or all. `labels` are the words of the options' list."""

    library: Library = field(repr=False)
    format: ExportFormat
    destination: Path
    files: Sequence[str] = field(repr=False)
    is_selection: bool
    accepted_only: bool
    options: DataSetOptions
    labels: tuple[str, ...] | None

    @cached_property
    def info(self) -> FormatInfo:
        return FORMATS[self.format]

    @cached_property
    def writer(self) -> Writer:
        return WRITERS[self.format]

    @property
    def export(self) -> Export:
        return Export(self.library.folder, self.format, self.destination)

    @property
    def ledger(self) -> ExportLedger:
        return self.library.stores.ledger

    @property
    def out_of_reach(self) -> list[str]:
        """The photos and subfolders that are online only or cannot be listed. They are not gone."""
        contents = self.library.contents
        return [*contents.online, *(each.file for each in contents.problems)]

    @property
    def is_one_file(self) -> bool:
        return self.writer.write is not None

    @property
    def has_images(self) -> bool:
        """Whether photos are copied. By default they are where labels are found by way of them."""
        return self.writer.has_part_folders if self.options.images is None else self.options.images

    @cached_property
    def image_folder(self) -> Path:
        return self._top / self.writer.image_folder

    @property
    def gone_folder(self) -> Path:
        """The folder for the copies of photos that have gone, which may be the last there are."""
        return self._top / "gone"

    @property
    def labels_path(self) -> Path | None:
        """The file that names the numbers, unless that is the user's list itself."""
        path, given = self.destination / self.writer.labels_file, self.options.labels
        is_given = given is not None and is_same_file(path, given)
        return path if self.writer.labels_file and not is_given else None

    @property
    def split_paths(self) -> dict[str, Path]:
        """The COCO file or the list of photos that each part of a split would have."""
        if self.is_one_file:
            held_out = self.destination.with_stem(f"{self.destination.stem}-val")
            return dict(zip(PARTS, (self.destination, held_out), strict=True))
        return {part: self.destination / f"{part}.txt" for part in PARTS}

    def was_split(self) -> bool:
        """Whether the destination already has YOLO labels that are held out."""
        return any(matching(self.destination / "labels/val", "**/*.txt"))

    def is_as_exported(self, path: Path) -> bool:
        """Whether a file holds just what an export wrote there. Raises `FileInUse`."""
        return self.ledger.knows(path, digest_in_destination(path))

    @property
    def _top(self) -> Path:
        return self.destination.parent if self.is_one_file else self.destination
