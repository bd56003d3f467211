"""An export that has been checked, and is ready to run."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from patchword_core.files import is_there
from patchword_core.formats.masks import Labels
from patchword_core.workflows.export.classes import Classes, number_classes
from patchword_core.workflows.export.coverage import Coverage
from patchword_core.workflows.export.layout import Layout
from patchword_core.workflows.export.request import Request
from patchword_core.workflows.export.sharing import Others


@dataclass(frozen=True, repr=False)
class ExportPlan:
    """What is asked for, the photos that it covers, their classes, and where their files go.

    `others` are the destination's files from other folders. `conflicts` are the files in the way
    that no earlier export wrote, and the `locked` ones could not be opened to tell.
    """

    request: Request
    coverage: Coverage
    classes: Classes
    layout: Layout
    others: Others
    conflicts: tuple[Path, ...] = ()
    locked: frozenset[Path] = frozenset()

    @cached_property
    def numbers(self) -> Labels:
        """The words' numbers: the user's list, or the destination's words and then new ones."""
        return number_classes(self)

    @cached_property
    def is_split(self) -> bool:
        """Whether photos are held out: these, or others that stay in the same data set."""
        request, others = self.request, self.others.paths
        if self.layout.validation:
            return True
        if not request.writer.has_part_folders:
            return (
                bool(others) and request.info.is_data_set and is_there(request.split_paths["val"])
            )
        if request.is_selection:
            return request.was_split()
        return any(path.is_relative_to(request.destination / "labels/val") for path in others)

    @property
    def part_paths(self) -> dict[str, Path]:
        """The COCO file or the list of photos of each part of a split. YOLO has folders instead."""
        has_lists = self.is_split and not self.request.writer.has_part_folders
        return self.request.split_paths if has_lists else {}
