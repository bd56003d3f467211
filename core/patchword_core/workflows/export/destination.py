"""A folder that an export fills, and in which it leaves nothing out of date."""

import errno
import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from patchword_core.atomic import replacing
from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError
from patchword_core.images.formats import PHOTO_SUFFIXES, suffix_of
from patchword_core.store.export_ledger import Export
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.plan import PARTS, ExportPlan

# What is wrong with one name, and not with the whole disk.
_BAD_NAME = {errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EISDIR}
# Most of a small file's time is the wait for the disk, which files that wait together share.
_WRITERS = 16


class Destination:
    """Writes an export's files, each after it is noted in the ledger as Patchword's own."""

    def __init__(self, plan: ExportPlan) -> None:
        self._plan, self._ledger = plan, plan.library.stores.ledger
        self._export = Export(plan.library.folder, plan.format, plan.destination)
        self._written: set[str] = set()

    def save(self, contents: Mapping[Path, bytes]) -> dict[Path, str]:
        """Returns the paths that cannot be a file's name here, each with the reason."""
        digests = {path: hashlib.sha256(data).hexdigest() for path, data in contents.items()}
        self._ledger.record(digests, self._export)
        with ThreadPoolExecutor(_WRITERS) as pool:
            reasons = dict(zip(contents, pool.map(_write, contents.items()), strict=True))
        self._written.update(str(path) for path, why in reasons.items() if why is None)
        return {path: why for path, why in reasons.items() if why is not None}

    def note(self, path: Path) -> None:
        """A file that was too large to hand to `save`, and has just been written."""
        self._ledger.record({path: file_digest(path)}, self._export)
        self._written.add(str(path))

    def remove_stale(self) -> tuple[int, int]:
        """Clear away what earlier exports of these photos wrote and this one did not, if unchanged.

        Returns how many files were deleted, and how many copies of photos were set aside.
        """
        stale = list(map(Path, filter(self._is_stale, self._earlier())))
        orphans = self._orphans(stale)
        for path in stale:
            if path in orphans:
                self._set_aside(path)
            else:
                path.unlink(missing_ok=True)
        return len(stale) - len(orphans), len(orphans)

    def _earlier(self) -> set[str]:
        """The paths that an earlier export may have written, and that this one has not."""
        plan, parts = self._plan, PARTS if self._plan.format == "yolo" else PARTS[:1]
        # A COCO file is written whole each time, and may share its images with other COCO files.
        files = () if plan.format == "coco" else plan.files
        earlier = {str(path) for f in files for part in parts for path in plan.paths_of(f, part)}
        # The photos of a subfolder that cannot be read just now are not gone.
        if plan.format == "coco" or not (plan.is_selection or plan.library.contents.problems):
            earlier.update(self._ledger.written_by(self._export))
        if plan.options.labels:
            earlier.discard(str(plan.options.labels.resolve()))
        return earlier - self._written

    def _is_stale(self, name: str) -> bool:
        if not os.path.isfile(name):  # noqa: PTH113 - Path raises on too long a name
            return False
        # Where letter case does not count, an old name can lead to a file that was just written.
        path = Path(name)
        if any(map(path.samefile, self._written_by_key.get(word_key(name), ()))):
            return False
        return self._ledger.knows(path, file_digest(path))

    @cached_property
    def _written_by_key(self) -> dict[str, list[str]]:
        by_key = defaultdict(list)
        for name in self._written:
            by_key[word_key(name)].append(name)
        return by_key

    def _orphans(self, stale: list[Path]) -> set[Path]:
        """The copies whose photos the folder no longer has under that name."""
        plan = self._plan
        copies = {
            path
            for path in stale
            if path.is_relative_to(plan.image_folder) and suffix_of(path.name) in PHOTO_SUFFIXES
        }
        files = plan.library.files if copies else ()
        return copies.difference(plan.image_for(file, part) for file in files for part in PARTS)

    def _set_aside(self, copy: Path) -> None:
        target = self._plan.gone_folder / copy.relative_to(self._plan.image_folder)
        if target.exists():
            target = target.with_stem(f"{target.stem}-{file_digest(copy)[:8]}")
        target.parent.mkdir(parents=True, exist_ok=True)
        copy.replace(target)


def _write(file: tuple[Path, bytes]) -> str | None:
    """Returns what is wrong with its name, if anything."""
    path, data = file
    try:
        with replacing(path) as stream:
            stream.write(data)
    except PatchwordError as error:
        cause = error.__cause__
        if not isinstance(cause, OSError) or cause.errno not in _BAD_NAME:
            raise
        return f"Its {path.suffix} file cannot be written: {cause.strerror}."
    return None
