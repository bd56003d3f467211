"""A folder that an export fills, and in which it leaves nothing out of date."""

import errno
import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from patchword_core.atomic import replacing
from patchword_core.catalog.export_ledger import Export
from patchword_core.digests import file_digest
from patchword_core.errors import PatchwordError
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.plan import PARTS, ExportPlan

# What is wrong with one name, and not with the whole disk.
_BAD_NAME = {errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EISDIR}


class Destination:
    """Writes an export's files, each after it is noted in the ledger as Patchword's own."""

    def __init__(self, plan: ExportPlan) -> None:
        self._plan, self._ledger = plan, plan.library.stores.ledger
        self._export = Export(plan.library.folder, plan.format, plan.destination)
        self._written: defaultdict[str, list[Path]] = defaultdict(list)

    def save(self, contents: Mapping[Path, bytes]) -> dict[Path, str]:
        """Returns the paths that cannot be a file's name here, each with the reason."""
        digests = {path: hashlib.sha256(data).hexdigest() for path, data in contents.items()}
        self._ledger.record(digests, self._export)
        refused = {}
        for path, data in contents.items():
            try:
                with replacing(path) as stream:
                    stream.write(data)
                self._written[word_key(str(path))].append(path)
            except PatchwordError as error:
                cause = error.__cause__
                if not isinstance(cause, OSError) or cause.errno not in _BAD_NAME:
                    raise
                refused[path] = f"Its {path.suffix} file cannot be written: {cause.strerror}."
        return refused

    def note(self, path: Path) -> None:
        """A file that was too large to hand to `save`, and has just been written."""
        self._ledger.record({path: file_digest(path)}, self._export)
        self._written[word_key(str(path))].append(path)

    def remove_stale(self) -> int:
        """Delete what earlier exports of these photos wrote and this one did not, if unchanged."""
        plan = self._plan
        earlier = {path for f in plan.files for part in PARTS for path in plan.paths_of(f, part)}
        if plan.format == "coco":
            # It is written whole each time, and may share its images with other COCO files.
            earlier = set(self._ledger.written_by(self._export))
        # The photos of a subfolder that cannot be read just now are not gone.
        elif not (plan.is_selection or plan.library.contents.problems):
            earlier.update(self._ledger.written_by(self._export))
        if plan.options.labels:
            earlier.discard(plan.options.labels.resolve())
        stale = list(filter(self._is_stale, earlier))
        for path in stale:
            path.unlink(missing_ok=True)
        return len(stale)

    def _is_stale(self, path: Path) -> bool:
        if not os.path.isfile(path):  # noqa: PTH113 - Path raises on too long a name
            return False
        # Where letter case does not count, an old name can lead to a file that was just written.
        if any(map(path.samefile, self._written[word_key(str(path))])):
            return False
        return self._ledger.knows(path, file_digest(path))
