"""Carrying out an export, a few photos at a time, and leaving nothing out of date behind."""

import errno
import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.files import file_digest, is_same_file, replacing
from patchword_core.formats.writing import ExportedPhoto, ExportedWord, upright_image
from patchword_core.images.formats import PHOTO_SUFFIXES, suffix_of
from patchword_core.images.loading import load_image
from patchword_core.library import PhotoView
from patchword_core.options import FORMATS
from patchword_core.outlines.geometry.outline import word_or_background
from patchword_core.phrasing import counted
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.region_quality import RegionQuality, verdict_on
from patchword_core.store.export_ledger import Companion, Export
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.plan import PARTS, ExportPlan
from patchword_core.workflows.export.writers import Rendered

# What is wrong with one name, and not with the whole disk.
_BAD_NAME = {errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.EISDIR}
# Most of a small file's time is the wait for the disk, which files that wait together share.
_WRITING_THREADS = 16
_Result = TypeVar("_Result")
# Scaling and compressing release the interpreter. Each thread holds one full-size mask.
_THREADS = min(4, os.cpu_count() or 1)
_BATCH, _BYTES_HELD = 32, 50_000_000
# A smaller photo's time goes to Python itself, where threads only get in each other's way.
_SMALL_PIXELS = 250_000
_WORDS_NAMED = 8


@dataclass(frozen=True)
class Exported:
    """What an export wrote. `left_out` tells of what was passed over or removed, if any.

    `trust` says how far the regions or the counts can be trusted, for a format that has them.
    """

    photos: int
    left_out: str
    destination: Path
    problems: tuple[Problem, ...]
    trust: str = ""


class _Destination:
    """Writes an export's files, each after it is noted in the ledger as Patchword's own."""

    def __init__(self, plan: ExportPlan) -> None:
        self._plan, self._ledger = plan, plan.library.stores.ledger
        self._export = Export(plan.library.folder, plan.format, plan.destination)
        self._written: set[str] = set()

    def save(self, contents: Mapping[Path, bytes]) -> dict[Path, str]:
        """Write the files. Returns the paths that cannot be a name here, each with the reason."""
        digests = {path: hashlib.sha256(data).hexdigest() for path, data in contents.items()}
        self._ledger.record(digests, self._export)
        with ThreadPoolExecutor(_WRITING_THREADS) as pool:
            reasons = dict(zip(contents, pool.map(_write, contents.items()), strict=True))
        self._written.update(str(path) for path, why in reasons.items() if why is None)
        return {path: why for path, why in reasons.items() if why is not None}

    def note(self, path: Path) -> None:
        """Enter a file in the ledger that was too large for `save`, and has just been written."""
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
        plan, parts = self._plan, PARTS if self._plan.writer.has_part_folders else PARTS[:1]
        # One file is written whole each time, and may share its images with other such files.
        files = () if plan.is_one_file else plan.files
        earlier = {str(path) for f in files for part in parts for path in plan.paths_of(f, part)}
        # The photos of a subfolder that cannot be read just now are not gone.
        if plan.is_one_file or not (plan.is_selection or plan.library.contents.problems):
            earlier.update(self._ledger.written_by(self._export))
        return earlier - self._written

    def _is_stale(self, name: str) -> bool:
        if not os.path.isfile(name):  # noqa: PTH113 - Path raises on too long a name
            return False
        # Where letter case does not count, an old name can lead to a file that was just written.
        path, labels = Path(name), self._plan.options.labels
        kept = [*self._written_by_key.get(word_key(name), ()), *filter(None, [labels])]
        if any(is_same_file(path, Path(other)) for other in kept):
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


class Results:
    """The plan's photos as the writers take them, counted on the way.

    A writer sets `trust` if its figures do not rest on the model's regions.
    """

    def __init__(self, plan: ExportPlan, destination: _Destination, progress: Progress) -> None:
        self.plan, self._destination, self._progress = plan, destination, progress
        self.count = 0
        self.trust = None if plan.writer.reads_outlines else ""
        self.qualities: set[RegionQuality] = set()
        self.problems: list[Problem] = []
        self.unlisted: set[str] = set()
        self.region_words: set[str] = set()
        self._listed = None if plan.labels is None else set(map(word_key, plan.labels))

    def views(self, files: Sequence[str]) -> Iterator[PhotoView]:
        """The views of the photos to export, and of those with a problem."""
        self._progress.stage("Exporting", len(files), "photos")
        for view in self.plan.library.views(files, self._progress):
            if view.problem is not None:
                self.problems.append(Problem(view.file, view.problem))
                yield view
            elif self.plan.covers(view):
                self.count += 1
                if view.kind == "trained" and view.has_guesses:
                    self.qualities.add(view.region_quality)
                yield view

    def photos_and_problems(self, files: Sequence[str]) -> Iterator[ExportedPhoto | Problem]:
        for view in self.views(files):
            yield _exported(view, self.plan) if view.problem is None else self.problems[-1]

    def photos(self, files: Sequence[str]) -> Iterator[ExportedPhoto]:
        """The photos to export, without the regions whose words the user's list lacks."""
        for photo in self.photos_and_problems(files):
            if isinstance(photo, Problem):
                continue
            if self._listed is not None:
                lacking = {w for w in photo.region_words if word_key(w) not in self._listed}
                self.unlisted |= lacking
                kept = (replace(s, word=None) if s.word in lacking else s for s in photo.segments)
                photo = replace(photo, segments=tuple(kept))
            self.region_words.update(photo.region_words)
            yield photo

    def rendered(
        self, render: Callable[[ExportedPhoto], _Result], files: Sequence[str]
    ) -> Iterator[list[tuple[ExportedPhoto, _Result]]]:
        """Batches of photos, each with what `render` makes of it. Copies their images if wanted."""

        def attempt(photo: ExportedPhoto) -> tuple[ExportedPhoto, _Result | Problem]:
            try:
                return photo, render(photo)
            except UnreadableFile as error:
                return photo, Problem(photo.file, str(error))

        photos = self._copied(self.photos(files)) if self.plan.has_images else self.photos(files)
        with ThreadPoolExecutor(_THREADS) as pool:
            while batch := list(islice(photos, _BATCH)):
                is_large = any(photo.width * photo.height > _SMALL_PIXELS for photo in batch)
                made = list((pool.map if is_large else map)(attempt, batch))
                self._fail(*(one for _, one in made if isinstance(one, Problem)))
                yield [(photo, one) for photo, one in made if not isinstance(one, Problem)]

    def save(self, batch: Rendered, path_of: Callable[[str], Path]) -> Rendered:
        """Write each photo's file, and return those that could be written."""
        files = {path_of(photo.file): (photo, data) for photo, data in batch}
        refused = self._destination.save({path: data for path, (_, data) in files.items()})
        for path, why in refused.items():
            self._fail(Problem(files.pop(path)[0].file, why))
        return list(files.values())

    def _copied(self, photos: Iterable[ExportedPhoto]) -> Iterator[ExportedPhoto]:
        """Copy each photo's image. A photo that cannot be copied is left out altogether."""
        plan, batch = self.plan, Rendered()
        for photo in photos:
            try:
                side = max(photo.width, photo.height)
                batch.append((photo, upright_image(plan.library.path(photo.file), side)))
            except UnreadableFile as error:
                self._fail(Problem(photo.file, str(error)))
            if len(batch) == _BATCH or sum(len(image) for _, image in batch) > _BYTES_HELD:
                yield from (photo for photo, _ in self.save(batch, plan.image_for))
                batch = []
        yield from (photo for photo, _ in self.save(batch, plan.image_for))

    def _fail(self, *problems: Problem) -> None:
        """Take back photos that were counted, but could not be written."""
        self.count -= len(problems)
        self.problems += problems


def run_export(
    plan: ExportPlan, *, overwrite: bool = False, progress: Progress | None = None
) -> Exported:
    if plan.conflicts and not overwrite:
        first, *more = plan.conflicts
        raise PatchwordError(
            f"{first}{f' and {len(more):,} more' if more else ''} would be replaced, and may be "
            "your own work. Export elsewhere, or allow it with --overwrite."
        )
    # A plan may be run twice, and the copy reads the destination's numbers afresh.
    plan = replace(plan)
    destination = _Destination(plan)
    results = Results(plan, destination, progress or Progress())
    numbers = plan.numbers if FORMATS[plan.format].numbers_words else None
    if numbers and plan.labels_path and plan.writer.write_labels:
        text = plan.writer.write_labels(numbers, bool(plan.validation))
        _save_or_stop(destination, plan.labels_path, text)
    if plan.writer.write:
        for part, path in (plan.part_paths or {"train": plan.destination}).items():
            files = [file for file in plan.files if plan.part_of(file) == part]
            with replacing(path) as stream:
                plan.writer.write(results, files, stream, path)
            destination.note(path)
    else:
        _fill_folder(plan, results, destination)
    removed, set_aside = destination.remove_stale()
    passed_over = plan.photos - results.count - len(results.problems)
    notes = [f"Left out {counted(passed_over, 'photo')} with no {plan.needs}."] * bool(passed_over)
    if removed:
        notes.append(f"Removed {counted(removed, 'file')} left over from an earlier export.")
    if set_aside:
        notes.append(
            f"Moved the copy of {counted(set_aside, 'photo')} that the folder no longer has to "
            f"{plan.gone_folder}."
        )
    notes += _data_set_notes(plan, results)
    problems = results.problems
    if not plan.is_selection:
        contents = plan.library.contents
        notes, problems = notes + contents.notes, contents.problems + problems
    trust = verdict_on(results.qualities) if results.trust is None else results.trust
    return Exported(results.count, " ".join(notes), plan.destination, tuple(problems), trust)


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


def _data_set_notes(plan: ExportPlan, results: Results) -> Iterator[str]:
    if plan.validation:
        yield f"Held out {counted(len(plan.validation), 'photo')} for validation, in whole bursts."
    elif plan.writer.has_part_folders:
        yield "No photos are held out, so data.yaml validates on the training photos."
    if results.unlisted:
        words = sorted(results.unlisted, key=word_key)
        named = ", ".join(words[:_WORDS_NAMED]) + ", …" * (len(words) > _WORDS_NAMED)
        yield f"Left out {counted(len(words), 'word')} that the list of labels lacks: {named}."
    if FORMATS[plan.format].is_data_set:
        for word in sorted(filterfalse(word_or_background, results.region_words)):
            yield (
                f"Patchword reads the label “{word}” back as none of the words. To keep it as a "
                "word, rename it and export again."
            )


def _fill_folder(plan: ExportPlan, results: Results, destination: _Destination) -> None:
    writer, written = plan.writer, list[str]()
    assert writer.render is not None
    for batch in results.rendered(partial(writer.render, plan), plan.files):
        if writer.is_caption_beside_photo and is_same_file(plan.destination, plan.library.folder):
            plan.library.stores.ledger.record_companions(_companions(plan, batch))
        saved = results.save(batch, plan.path_for)
        if writer.after_saving:
            writer.after_saving(plan, saved)
        written += (photo.file for photo, _ in saved)
    for part, path in plan.part_paths.items():
        listed = "".join(f"{plan.listed_name(f)}\n" for f in written if plan.part_of(f) == part)
        _save_or_stop(destination, path, os.fsencode(listed))


def _save_or_stop(destination: _Destination, path: Path, data: bytes) -> None:
    for reason in destination.save({path: data}).values():
        raise PatchwordError(f"Could not export to {path.parent}. {reason}")


def _companions(plan: ExportPlan, batch: Rendered) -> Iterator[Companion]:
    """The ledger's records of files beside their photos, so that guesses read back as guesses."""
    digests = plan.library.digests([photo.file for photo, _ in batch])
    for photo, data in batch:
        if digest := digests.get(photo.file):
            words = list(dict.fromkeys([*(each.word for each in photo.words), *photo.region_words]))
            accepted = {each.word for each in photo.words if each.state == "accepted"}
            guesses = [word for word in words if word not in accepted]
            yield Companion(digest, hashlib.sha256(data).hexdigest(), words, guesses)


def _exported(view: PhotoView, plan: ExportPlan) -> ExportedPhoto:
    assert view.width is not None and view.height is not None
    is_segmented = view.segment_map.size > 0
    words = tuple(
        ExportedWord(
            each.word, each.score, each.state, view.share(each.word) if is_segmented else None
        )
        for each in view.words
        if each.state == "accepted" or not plan.accepted_only
    )
    if plan.writer.lists_suggested_regions and not plan.accepted_only:
        listed = {each.word for each in words}
        words += tuple(
            ExportedWord(word, view.score(word), "suggested region", share)
            for word, share in view.shares.items()
            if word not in listed
        )
    segments = view.segments if plan.writer.shows_segments else ()
    if plan.accepted_only:
        accepted = {each.word for each in words}
        segments = tuple(s if s.word in accepted else replace(s, word=None) for s in segments)
    map_at = partial(_map_at, view, plan.library.path(view.file))
    drawn = {segment for segment in view.renamed if view.outlines[segment].kind != "segment"}
    return ExportedPhoto(view.file, view.width, view.height, words, segments, map_at, drawn)


def _map_at(view: PhotoView, path: Path, shape: tuple[int, int], values: Ints) -> Ints:
    if not view.segment_map.size:
        return np.zeros(shape, np.uint8)
    pixels = None
    if view.follows_edges and not view.finished and shape[0] > len(view.segment_map):
        # The regions are known even if the photo cannot be read just now.
        with suppress(UnreadableFile):
            pixels = load_image(path, max(shape)).pixels
    return view.map_at(shape, values, pixels)
