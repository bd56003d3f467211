"""Where each photo's files go in an export."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from patchword_core.formats.guesses import fingerprint
from patchword_core.formats.writing import image_suffix
from patchword_core.formats.yolo import FOLDER_MARK
from patchword_core.images.formats import without_suffix
from patchword_core.options import DataSetOptions
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.request import PARTS, Request

# In bytes. File systems allow 255, and a suffix is still to come.
_LONGEST_NAME = 240


@dataclass(frozen=True, repr=False)
class Layout:
    """The names of an export's files.

    What is written for the photos `named_in_full` keeps the photo's suffix in its name, as it does
    for photos that share a name. `prefixes` keep a photo's name apart from other folders', and the
    `nested` photos keep their subfolders where the format has none. `validation` is held out.
    """

    request: Request
    named_in_full: frozenset[str] = frozenset()
    prefixes: Mapping[str, str] = field(default_factory=dict)
    nested: frozenset[str] = frozenset()
    validation: frozenset[str] = frozenset()

    def part_of(self, file: str) -> str:
        return PARTS[file in self.validation]

    def path_for(self, file: str, part: str = "") -> Path:
        """The file for one photo. In a format of one file, the ledger's name for its entry."""
        pattern, part = self.request.writer.photo_file, part or self.part_of(file)
        name = self.listed_name(file) if "{name}" in pattern else self._stem(file)
        return self.request.destination / pattern.format(name=name, stem=name, part=part)

    def listed_name(self, file: str) -> str:
        """The name that a photo's mask and lists go by: that of its copy, if there is one."""
        by_copy = self.request.has_images and self.request.writer.keeps_image_names
        return self.image_name(file) if by_copy else self.prefixes.get(file, "") + file

    def image_name(self, file: str) -> str:
        """The name of the photo's copy, below the folder of images."""
        suffix = image_suffix(file)
        keeps_name = file.endswith(suffix) and self.request.writer.keeps_image_names
        return self.prefixes.get(file, "") + file if keeps_name else self._stem(file) + suffix

    def image_for(self, file: str, part: str = "") -> Path:
        below = f"{part or self.part_of(file)}/" * self.request.writer.has_part_folders
        return self.request.image_folder / (below + self.image_name(file))

    def paths_of(self, file: str) -> list[Path]:
        """All the files that are written for one photo, on either side of a split."""
        paths = []
        for part in PARTS if self.request.writer.has_part_folders else PARTS[:1]:
            paths += [] if self.request.is_one_file else [self.path_for(file, part)]
            paths += [self.image_for(file, part)] if self.request.has_images else []
        return paths

    def possible_paths(self, file: str) -> set[Path]:
        """Where an earlier export may have put a photo's files, whatever its options were."""
        return {path for layout in self.alternatives for path in layout.paths_of(file)}

    @cached_property
    def alternatives(self) -> list["Layout"]:
        """The layouts that other options, or release 0.2.0, would give."""
        request = self.request
        if not request.info.is_data_set:
            return [self]
        copied, bare = (
            replace(self, request=replace(request, options=DataSetOptions(images=images)))
            for images in (True, False)
        )
        nested = replace(copied, nested=frozenset(request.library.files))
        return [copied, nested if request.writer.has_part_folders else bare]

    def _stem(self, file: str) -> str:
        stem = self.prefixes.get(file, "") + self._unique_stems[file]
        is_flat = self.request.writer.has_part_folders and self.request.has_images
        if not is_flat or file in self.nested or "/" not in stem:
            return stem
        # supervision passes over subfolders, and Ultralytics is misled by one called "images".
        flat = stem.replace("/", FOLDER_MARK)
        if file in self._alike_when_flat or len(flat.encode()) > _LONGEST_NAME:
            return f"{fingerprint(stem)}-{stem.rpartition('/')[2][-50:]}"
        return flat

    @cached_property
    def _unique_stems(self) -> dict[str, str]:
        """Each photo's name, without its suffix unless that is needed."""
        stems = {file: without_suffix(file) for file in self.request.library.files}
        keys = list(map(word_key, stems.values()))
        counts = Counter([*keys, *map(word_key, stems)])
        return {
            file: stem if counts[key] == 1 and file not in self.named_in_full else file
            for (file, stem), key in zip(stems.items(), keys, strict=True)
        }

    @cached_property
    def _alike_when_flat(self) -> set[str]:
        stems = self._unique_stems.items()
        keys = {file: word_key(stem.replace("/", FOLDER_MARK)) for file, stem in stems}
        counts = Counter(keys.values())
        return {file for file, key in keys.items() if counts[key] > 1}
