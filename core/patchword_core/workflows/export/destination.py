"""An export's destination: writing its files, and clearing away those that are out of date."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

from patchword_core.errors import UnreadableFile
from patchword_core.files import (
    FileInUse,
    UnwritableFile,
    delete_file,
    extended,
    folded,
    is_file,
    is_same_file,
    is_there,
    make_folder,
    matching,
    patiently,
    replacing,
    sync_folder,
)
from patchword_core.formats import coco
from patchword_core.formats.guesses import Guesses, add_guesses, read_guesses, settle_guesses
from patchword_core.formats.writing import LabelData
from patchword_core.images.formats import PHOTO_SUFFIXES, suffix_of
from patchword_core.images.inspection import inspect_photo
from patchword_core.images.stripping import without_metadata
from patchword_core.phrasing import counted
from patchword_core.records import Problem
from patchword_core.store.catalog.images import digests_held, first_digest
from patchword_core.store.database import Connection
from patchword_core.workflows.export.plan import ExportPlan
from patchword_core.workflows.export.request import PARTS, digest_in_destination

# Most of a small file's time is the wait for the disk, which files that wait together share.
_WRITING_THREADS = 16


class Destination:
    """Writes an export's files, each after it is noted in the ledger as Patchword's own.

    `problems` are the files of earlier exports that could not be cleared away.
    """

    def __init__(self, plan: ExportPlan) -> None:
        self._plan, self._request, self._layout = plan, plan.request, plan.layout
        self._ledger, self._library = plan.request.ledger, plan.request.library
        self._is_new = not is_there(plan.request.destination)
        self._threads = ThreadPoolExecutor(_WRITING_THREADS)
        # The paths that this export has written, by a key that ignores letter case.
        self._written = defaultdict[str, list[str]](list)
        self._guesses: defaultdict[Path, dict[str, Guesses | None]] = defaultdict(dict)
        self._recorded = cache(read_guesses)
        self._kept = "copy" if plan.request.is_one_file else "copy and labels"
        self.problems: list[Problem] = []

    def close(self) -> None:
        self._threads.shutdown()

    def save(self, files: Mapping[Path, tuple[str, LabelData]]) -> dict[Path, UnwritableFile]:
        """Write some files, each for a photo or for "". Returns those that were refused."""
        data = {path: made.data for path, (_, made) in files.items()}
        self._announce({path: made.guesses for path, (_, made) in files.items()})
        self._ledger.record({path: hashlib.sha256(its).hexdigest() for path, its in data.items()})
        self.claim({path: photo for path, (photo, _) in files.items()})
        errors = self._threads.map(self._write, data, data.values())
        refused = {path: error for path, error in zip(data, errors, strict=True) if error}
        for folder in {path.parent for path in data}:
            sync_folder(folder)
        # What is there still has the guesses that it had.
        self._announce({path: self._earlier_guesses(path) for path in refused})
        for path in data.keys() - refused.keys():
            self._note_written(path)
        return refused

    def claim(self, files: Mapping[Path, str]) -> None:
        """Note that the paths are this export's, and which photo each is for."""
        photos = {path: self._digests.get(file) if file else None for path, file in files.items()}
        self._ledger.claim(photos, self._request.export)

    def note(self, path: Path) -> None:
        """Enter a file in the ledger that was too large for `save`, and has just been written."""
        self._ledger.record({path: digest_in_destination(path)})
        self.claim({path: ""})
        self._note_written(path)

    def take_out_outdated(self) -> Iterator[str]:
        outdated = self._plan.others.outdated
        # One file is written anew without them.
        for path in () if self._request.is_one_file else chain(*outdated):
            with self._listing_failure(path):
                delete_file(path)
        if outdated:
            yield (
                f"Took {counted(len(outdated), 'photo')} of other folders out of the data set, "
                "for having a new class's word and no region of it."
            )

    def set_aside_replaced(self) -> Iterator[str]:
        """Move to `gone` the files of photos whose names others have taken, as on a reused card."""
        request, layout, library = self._request, self._layout, self._library
        if not (request.has_images and self._written_for):
            return
        photos = library.photos().tolist()
        with library.stores.catalog.reading() as db:
            held = digests_held(db, photos)
            replaced = [
                file
                for file in request.files
                for copy in {layout.image_for(file, part) for part in PARTS}
                if (digest := self._photo_in(db, copy)) and digest not in held
            ]
        paths = {path for file in library.digests(replaced) for path in layout.possible_paths(file)}
        # One that is in use stops the export, which would replace what may be the last copy.
        taken = list(
            filter(self._is_stale, filter(is_file, sorted(paths - self._plan.others.paths)))
        )
        for path in taken:
            self._set_aside(path)
        if copies := sum(map(self._is_copy, taken)):
            yield (
                f"Moved the {self._kept} of {counted(copies, 'photo')} that another has taken "
                f"the place of to {request.gone_folder}."
            )

    def damaged_photos(self, known: Collection[str]) -> list[Problem]:
        """The photos, besides the `known` ones, that have stale files and cannot be read."""
        problems = []
        for file in sorted({*self._owners.values()}.difference(known)):
            try:
                inspect_photo(self._library.path(file), check_pixels=True)
            except UnreadableFile as error:
                problems.append(Problem(file, str(error)))
        return problems

    def clear_up(self, unreadable: Collection[str]) -> Iterator[str]:
        """Clear away what earlier exports of these photos wrote and this one did not, if unchanged.

        The files of `unreadable` photos stay. Yields a note of each thing that was done.
        """
        request, removed = self._request, 0
        stale = [path for path in self._stale if self._owners.get(path) not in unreadable]
        orphans = [path for path in stale if path not in self._owners]
        copies = [path for path in orphans if self._is_copy(path)]
        kept = set(orphans if copies else ()).difference(request.split_paths.values())
        for path in stale:
            with self._listing_failure(path):
                if path in kept:
                    self._set_aside(path)
                else:
                    delete_file(path)
                    removed += 1
                self._announce({path: None})
        for folder, written in self._guesses.items():
            settle_guesses(folder, written)
        if removed:
            yield f"Removed {counted(removed, 'file')} left over from an earlier export."
        if copies:
            yield (
                f"Moved the {self._kept} of {counted(len(copies), 'photo')} that the folder no "
                f"longer has to {request.gone_folder}."
            )
        if request.has_images and not request.options.keep_metadata:
            yield from self._strip_gone()

    def _write(self, path: Path, data: bytes) -> UnwritableFile | None:
        if path in self._plan.locked:
            return FileInUse(path)
        try:
            with replacing(path, syncs_folder=False) as stream:
                stream.write(data)
        except UnwritableFile as error:
            return error
        return None

    @contextmanager
    def _listing_failure(self, path: Path) -> Iterator[None]:
        try:
            yield
        except FileInUse as error:
            why = f"It is left over from an earlier export, and stays as it is: {error.reason}."
            self.problems.append(Problem(str(path), why))

    def _announce(self, guesses: Mapping[Path, Guesses | None]) -> None:
        """Record the guesses of files that are about to be written."""
        new = defaultdict[Path, dict[str, Guesses]](dict)
        for path, its in guesses.items():
            if place := self._place_in_record(path):
                folder, name = place
                # A damaged record stops the export before it is added to.
                self._recorded(folder)
                self._guesses[folder][name] = its
                if its:
                    new[folder][name] = its
        for folder, some in new.items():
            add_guesses(folder, some)

    def _earlier_guesses(self, path: Path) -> Guesses | None:
        place = self._place_in_record(path)
        return self._recorded(place[0]).get(place[1]) if place else None

    def _place_in_record(self, path: Path) -> tuple[Path, str] | None:
        """The folder whose record has a label file's guesses, and its name there."""
        request = self._request
        if request.is_one_file:
            return None
        folder = request.destination if request.writer.labels_file else path.parent
        return folder, "/".join(path.parts[len(folder.parts) :])

    @cached_property
    def _digests(self) -> dict[str, str]:
        return self._library.digests(self._request.files)

    @cached_property
    def _written_for(self) -> dict[Path, str | None]:
        return self._ledger.photos_of(self._library.folder)

    def _photo_in(self, db: Connection, copy: Path) -> str | None:
        """The digest of the photo that an earlier export copied to the path, if that is known."""
        if copy not in self._written_for or not is_file(copy):
            return None
        # Release 0.2.0 copied most photos byte for byte.
        return self._written_for[copy] or first_digest(db, digest_in_destination(copy))

    @cached_property
    def _stale(self) -> list[Path]:
        """The unchanged files that an earlier export wrote, and that this one has not."""
        request, others = self._request, self._plan.others.paths
        # One file is written whole each time, and may share its images with other such files.
        files = () if request.is_one_file or self._is_new else request.files
        earlier = {str(path) for f in files for path in self._layout.possible_paths(f) - others}
        is_part = request.is_selection and not request.is_one_file
        if not (request.out_of_reach or is_part):
            earlier.update(self._ledger.written_by(request.export))
        # The lists are written last, once it is known which files are left.
        earlier.difference_update(map(str, self._plan.part_paths.values()), *self._written.values())
        stale = []
        for path in set(map(Path, filter(is_file, earlier))) - self._plan.locked:
            with self._listing_failure(path):
                stale += [path] * self._is_stale(path)
        shared = self._listed_by_others() if stale and request.is_one_file else ()
        return sorted(path for path in stale if path not in shared)

    def _listed_by_others(self) -> set[Path]:
        """The copies that the COCO files beside this one list."""
        request = self._request
        beside = {*matching(request.destination.parent, "*.json")} - {*request.split_paths.values()}
        return {request.image_folder / name for path in beside for name in coco.file_names(path)}

    @cached_property
    def _owners(self) -> dict[Path, str]:
        """The photo of each stale file, if the folder still has it under that name."""
        stale = set(self._stale)
        files = self._library.files if stale else ()
        return {path: file for file in files for path in stale & self._layout.possible_paths(file)}

    def _is_stale(self, path: Path) -> bool:
        # Where letter case does not count, an old name can lead to a file that was just written.
        kept = [*self._written.get(folded(str(path)), ()), self._request.options.labels]
        if any(is_same_file(path, Path(other)) for other in kept if other):
            return False
        return self._request.is_as_exported(path)

    def _note_written(self, path: Path) -> None:
        self._written[folded(str(path))].append(str(path))

    def _is_copy(self, path: Path) -> bool:
        is_image = suffix_of(path.name) in PHOTO_SUFFIXES
        return is_image and path.is_relative_to(self._request.image_folder)

    def _set_aside(self, path: Path) -> None:
        request = self._request
        top = request.image_folder if self._is_copy(path) else request.destination
        target = request.gone_folder / path.relative_to(top)
        if is_there(target):
            # A copy and its labels must keep one stem.
            digest = self._written_for.get(path) or digest_in_destination(path)
            target = target.with_stem(f"{target.stem}-{digest[:8]}")
        self._announce({target: self._earlier_guesses(path)})
        make_folder(target.parent)
        patiently(lambda: extended(path).replace(extended(target)), path)
        sync_folder(target.parent)

    def _strip_gone(self) -> Iterator[str]:
        """Take the metadata out of the copies in `gone`, and keep it in a private place."""
        gone, private, stripped = self._request.gone_folder, self._ledger.path.with_name("gone"), 0
        digests = {}
        for path in filter(is_file, matching(gone, "**/*")):
            with self._listing_failure(path):
                if suffix_of(path.name) in PHOTO_SUFFIXES:
                    digests[path] = digest_in_destination(path)
        exported = self._ledger.exported(list(digests.values())) if digests else ()
        for path, digest in digests.items():
            with suppress(UnreadableFile), self._listing_failure(path):
                bare = without_metadata(path) if digest in exported else None
                if bare and bare != (whole := extended(path).read_bytes()):
                    for target, data in (private / digest[:16] / path.name, whole), (path, bare):
                        with replacing(target) as stream:
                            stream.write(data)
                    stripped += 1
        if stripped:
            yield (
                f"Took the metadata out of {counted(stripped, 'photo')} in {gone}. "
                f"The whole files are in {private}."
            )
