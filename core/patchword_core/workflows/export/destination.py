"""An export's destination: writing its files, and clearing away those that are out of date."""

import errno
import hashlib
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import file_digest, is_same_file, make_folder, replacing, sync_folder
from patchword_core.formats import coco
from patchword_core.formats.guesses import Guesses, add_guesses, read_guesses, settle_guesses
from patchword_core.images.formats import PHOTO_SUFFIXES, suffix_of
from patchword_core.images.inspection import inspect_photo
from patchword_core.images.stripping import without_metadata
from patchword_core.phrasing import counted
from patchword_core.records import Problem
from patchword_core.store.catalog.images import digests_held, first_digest
from patchword_core.store.database import Connection
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.plan import PARTS, ExportPlan

# What is wrong with one name, and not with the whole disk.
_BAD_NAME = {errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EISDIR}
# Most of a small file's time is the wait for the disk, which files that wait together share.
_WRITING_THREADS = 16


class Destination:
    """Writes an export's files, each after it is noted in the ledger as Patchword's own."""

    def __init__(self, plan: ExportPlan) -> None:
        self._plan, self._ledger = plan, plan.library.stores.ledger
        # The paths that this export has written, by a key that ignores letter case.
        self._written = defaultdict[str, list[str]](list)
        self._guesses: defaultdict[Path, dict[str, Guesses | None]] = defaultdict(dict)
        self._recorded = cache(read_guesses)
        self._kept = "copy" if plan.is_one_file else "copy and labels"

    def save(self, contents: Mapping[Path, bytes], files: Mapping[Path, str]) -> dict[Path, str]:
        """Write the `contents`, some of which are for the photos in `files`.

        Returns the paths that cannot be a name here, each with the reason.
        """
        digests = {path: hashlib.sha256(data).hexdigest() for path, data in contents.items()}
        self._ledger.record(digests)
        self.claim({path: files.get(path, "") for path in contents})
        with ThreadPoolExecutor(_WRITING_THREADS) as pool:
            reasons = dict(zip(contents, pool.map(_write, contents.items()), strict=True))
        for path, why in reasons.items():
            if why is None:
                self._note_written(path)
        return {path: why for path, why in reasons.items() if why is not None}

    def claim(self, files: Mapping[Path, str]) -> None:
        """Note that the paths are this export's, and which photo each is for."""
        digests = self._plan.library.digests(list(filter(None, files.values())))
        self._ledger.claim({p: digests.get(file) for p, file in files.items()}, self._plan.export)

    def note(self, path: Path) -> None:
        """Enter a file in the ledger that was too large for `save`, and has just been written."""
        self._ledger.record({path: file_digest(path)})
        self.claim({path: ""})
        self._note_written(path)

    def announce(self, guesses: Mapping[Path, Guesses | None]) -> None:
        """Record the guesses of files that are about to be written."""
        new = defaultdict[Path, dict[str, Guesses]](dict)
        for path, its in guesses.items():
            folder, name = self._place_in_record(path)
            # A damaged record stops the export before it is added to.
            self._recorded(folder)
            self._guesses[folder][name] = its
            if its:
                new[folder][name] = its
        for folder, some in new.items():
            add_guesses(folder, some)

    def set_aside_replaced(self) -> Iterator[str]:
        """Move to `gone` the files of photos whose names others have taken, as on a reused card."""
        plan, library = self._plan, self._plan.library
        if not (plan.has_images and self._written_for):
            return
        photos = list(filter(None, library.recognise()))
        with library.stores.catalog.reading() as db:
            held = digests_held(db, photos)
            replaced = [
                file
                for file in plan.files
                for copy in {plan.image_for(file, part) for part in PARTS}
                if (digest := self._photo_in(db, copy)) and digest not in held
            ]
        paths = {path for file in library.digests(replaced) for path in plan.possible_paths(file)}
        taken = [path for path in sorted(paths - plan.others) if self._is_stale(str(path))]
        for path in taken:
            self._set_aside(path)
        if copies := sum(map(self._is_copy, taken)):
            yield (
                f"Moved the {self._kept} of {counted(copies, 'photo')} that another has taken "
                f"the place of to {plan.gone_folder}."
            )

    def damaged_photos(self, known: Collection[str]) -> list[Problem]:
        """The photos, besides the `known` ones, that have stale files and cannot be read."""
        problems = []
        for file in sorted({*self._owners.values()}.difference(known)):
            try:
                inspect_photo(self._plan.library.path(file), check_pixels=True)
            except UnreadableFile as error:
                problems.append(Problem(file, str(error)))
        return problems

    def clear_up(self, unreadable: Collection[str]) -> Iterator[str]:
        """Clear away what earlier exports of these photos wrote and this one did not, if unchanged.

        The files of `unreadable` photos stay. Yields a note of each thing that was done.
        """
        plan = self._plan
        stale = [path for path in self._stale if self._owners.get(path) not in unreadable]
        orphans = [path for path in stale if path not in self._owners]
        copies = [path for path in orphans if self._is_copy(path)]
        kept = set(orphans if copies else ()).difference(plan.split_paths.values())
        for path in stale:
            if path in kept:
                self._set_aside(path)
            else:
                path.unlink(missing_ok=True)
            if not plan.is_one_file:
                folder, name = self._place_in_record(path)
                self._guesses[folder][name] = None
        for folder, written in self._guesses.items():
            settle_guesses(folder, written)
        if removed := len(stale) - len(kept):
            yield f"Removed {counted(removed, 'file')} left over from an earlier export."
        if copies:
            yield (
                f"Moved the {self._kept} of {counted(len(copies), 'photo')} that the folder no "
                f"longer has to {plan.gone_folder}."
            )
        if plan.has_images and not plan.options.keep_metadata:
            yield from self._strip_gone()

    @cached_property
    def _written_for(self) -> dict[Path, str | None]:
        return self._ledger.photos_of(self._plan.library.folder)

    def _photo_in(self, db: Connection, copy: Path) -> str | None:
        """The digest of the photo that an earlier export copied to the path, if that is known."""
        if copy not in self._written_for or not os.path.isfile(copy):  # noqa: PTH113 - as below
            return None
        # Release 0.2.0 copied most photos byte for byte.
        return self._written_for[copy] or first_digest(db, file_digest(copy))

    def _place_in_record(self, path: Path) -> tuple[Path, str]:
        """The folder whose record has a file's guesses, and its name there."""
        folder = self._plan.destination if self._plan.writer.labels_file else path.parent
        return folder, path.relative_to(folder).as_posix()

    @cached_property
    def _stale(self) -> list[Path]:
        """The unchanged files that an earlier export wrote, and that this one has not."""
        plan = self._plan
        # One file is written whole each time, and may share its images with other such files.
        files = () if plan.is_one_file else plan.files
        earlier = {str(path) for f in files for path in plan.possible_paths(f) - plan.others}
        # The photos of a subfolder that cannot be read just now are not gone.
        if not (plan.library.contents.problems or (plan.is_selection and not plan.is_one_file)):
            earlier.update(self._ledger.written_by(plan.export))
        # The lists are written last, once it is known which files are left.
        earlier.difference_update(map(str, plan.part_paths.values()), *self._written.values())
        stale = list(map(Path, filter(self._is_stale, sorted(earlier))))
        shared = self._listed_by_others() if stale and plan.is_one_file else ()
        return [path for path in stale if path not in shared]

    def _listed_by_others(self) -> set[Path]:
        """The copies that the COCO files beside this one list."""
        plan = self._plan
        beside = {*plan.destination.parent.glob("*.json")} - {*plan.split_paths.values()}
        return {plan.image_folder / name for path in beside for name in coco.file_names(path)}

    @cached_property
    def _owners(self) -> dict[Path, str]:
        """The photo of each stale file, if the folder still has it under that name."""
        plan, stale = self._plan, set(self._stale)
        files = plan.library.files if stale else ()
        return {path: file for file in files for path in stale & plan.possible_paths(file)}

    def _is_stale(self, name: str) -> bool:
        if not os.path.isfile(name):  # noqa: PTH113 - Path raises on too long a name
            return False
        # Where letter case does not count, an old name can lead to a file that was just written.
        path, labels = Path(name), self._plan.options.labels
        kept = [*self._written.get(word_key(name), ()), *filter(None, [labels])]
        if any(is_same_file(path, Path(other)) for other in kept):
            return False
        return self._ledger.knows(path, file_digest(path))

    def _note_written(self, path: Path) -> None:
        self._written[word_key(str(path))].append(str(path))

    def _is_copy(self, path: Path) -> bool:
        is_image = suffix_of(path.name) in PHOTO_SUFFIXES
        return is_image and path.is_relative_to(self._plan.image_folder)

    def _set_aside(self, path: Path) -> None:
        plan = self._plan
        top = plan.image_folder if self._is_copy(path) else plan.destination
        target = plan.gone_folder / path.relative_to(top)
        if target.exists():
            # A copy and its labels must keep one stem.
            digest = self._written_for.get(path) or file_digest(path)
            target = target.with_stem(f"{target.stem}-{digest[:8]}")
        if not plan.is_one_file:
            folder, name = self._place_in_record(path)
            self.announce({target: self._recorded(folder).get(name)})
        make_folder(target.parent)
        path.replace(target)
        sync_folder(target.parent)

    def _strip_gone(self) -> Iterator[str]:
        """Take the metadata out of the copies in `gone`, and keep it in a private place."""
        private, stripped = self._ledger.path.with_name("gone"), 0
        found = filter(Path.is_file, self._plan.gone_folder.rglob("*"))
        digests = {p: file_digest(p) for p in found if suffix_of(p.name) in PHOTO_SUFFIXES}
        exported = self._ledger.exported(list(digests.values())) if digests else ()
        for path, digest in digests.items():
            with suppress(UnreadableFile):
                bare = without_metadata(path) if digest in exported else None
                if bare and bare != (whole := path.read_bytes()):
                    for target, data in (private / digest[:16] / path.name, whole), (path, bare):
                        with replacing(target) as stream:
                            stream.write(data)
                    stripped += 1
        if stripped:
            yield (
                f"Took the metadata out of {counted(stripped, 'photo')} in "
                f"{self._plan.gone_folder}. The whole files are in {private}."
            )


def _write(file: tuple[Path, bytes]) -> str | None:
    """Write one file, and return what is wrong with its name, if anything."""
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
