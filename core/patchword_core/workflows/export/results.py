"""A plan's photos as the writers take them, a few at a time."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.errors import UnreadableFile
from patchword_core.formats.writing import (
    ExportedPhoto,
    ExportedShape,
    ExportedWord,
    LabelData,
    upright_image,
)
from patchword_core.images.formats import without_suffix
from patchword_core.images.loading import load_image
from patchword_core.library import PhotoView
from patchword_core.object_quality import ObjectQuality
from patchword_core.outlines.geometry.overlay import OutlineOverlay
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.region_quality import RegionQuality, verdict_on
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.destination import Destination
from patchword_core.workflows.export.plan import ExportPlan
from patchword_core.workflows.export.writers import Rendered

_Result = TypeVar("_Result")
# Each holds one full-size mask.
_WORKERS = min(4, os.cpu_count() or 1)
# A worker's task ends with the photo that reaches either.
_BATCH, _BATCH_PIXELS = 64, 4_000_000


class Results:
    """The plan's photos, counted on the way.

    A writer sets `trust` if its figures do not rest on the model's regions.
    """

    def __init__(self, plan: ExportPlan, destination: Destination, progress: Progress) -> None:
        self.plan, self.destination, self.progress = plan, destination, progress
        self.request = request = plan.request
        self.count = self.crowds = 0
        self.trust = None if request.writer.reads_outlines else ""
        self.problems = list(plan.coverage.problems.values())
        self.unlisted: set[str] = set()
        self.notes: list[str] = []
        self._object_qualities: set[ObjectQuality] = set()
        self._qualities: set[RegionQuality] = set()
        self._listed = None if request.labels is None else set(map(word_key, request.labels))

    def views(self, files: Sequence[str]) -> Iterator[PhotoView]:
        """The views of the photos to export, and of those with a problem."""
        request = self.request
        self.progress.stage("Exporting", len(files), "photos")
        for view in request.library.brief_views(files, self.progress, request.writer.shows_scores):
            if view.problem is not None:
                self.problems.append(Problem(view.file, view.problem))
                yield view
            elif self.plan.coverage.covers(view):
                self.count += 1
                if view.kind == "trained" and view.has_guesses and not request.accepted_only:
                    self._note_guesses(view)
                self.crowds += sum(each.crowd for each in view.drawn)
                yield view

    def known(self, files: Sequence[str]) -> list[str]:
        """The photos to export, for a format that needs only the index and no views."""
        library, wanted = self.request.library, set(files)
        self.problems += (each for each in library.problems() if each.file in wanted)
        wanted.difference_update(each.file for each in self.problems)
        if self.request.options.finished_only:
            wanted &= {*library.search("", "finished").files, *library.search("", "empty").files}
        known = [file for file in library.known(self.request.accepted_only) if file in wanted]
        self.count += len(known)
        return known

    @property
    def verdict(self) -> str:
        """How far the model's objects and regions in the export can be trusted."""
        verdicts = [each.verdict for each in self._object_qualities]
        if len(verdicts) > 1:
            verdicts = ["The objects come from several models. Annotate again for one figure."]
        return " ".join(filter(None, (*verdicts, verdict_on(self._qualities))))

    def words(self, view: PhotoView) -> list[ExportedWord]:
        """A photo's words, each with the part of the photo that it names if that is known."""
        if self.request.accepted_only:
            accepted = (one for one in view.words if one.state == "accepted")
            return [
                ExportedWord(w.word, w.score, w.state, _own_share(view, w.word)) for w in accepted
            ]
        share = view.share if view.segment_map.size else lambda _: None
        return [ExportedWord(w.word, w.score, w.state, share(w.word)) for w in view.words]

    def photos_and_problems(self, files: Sequence[str]) -> Iterator[ExportedPhoto | Problem]:
        for view in self.views(files):
            yield self._exported(view) if view.problem is None else self.problems[-1]

    def rendered(
        self, render: Callable[[ExportedPhoto], Callable[[], _Result]], files: Sequence[str]
    ) -> Generator[list[tuple[ExportedPhoto, _Result]], None, None]:
        """Batches of photos, each with the result of the task that `render` gives for it.

        Their images are copied if wanted. A photo that cannot be copied is left out altogether.
        """
        # Slow to import, and tables do without it.
        from patchword_core.extraction.workers import in_order

        request, batches = self.request, deque[list[ExportedPhoto]]()

        def tasks() -> Iterator[Callable[[], list[tuple[bytes, _Result] | Problem]]]:
            for batch in self._batches(files):
                batches.append(batch)
                yield partial(_carry_out, [(p.file, self._copier(p), render(p)) for p in batch])

        # Words alone are put into text more quickly than they are sent to a worker.
        workers = _WORKERS if request.has_images or request.writer.reads_outlines else 1
        with closing(in_order(tasks(), workers)) as results:
            for outcomes in results:
                copies, made = Rendered(), {}
                for photo, outcome in zip(batches.popleft(), outcomes, strict=True):
                    if isinstance(outcome, Problem):
                        self._fail(outcome)
                    else:
                        copy, made[photo] = outcome
                        copies.append((photo, LabelData(copy)))
                if request.has_images:
                    copies = self.save(copies, self.plan.layout.image_for)
                yield [(photo, made[photo]) for photo, _ in copies]

    def save(self, batch: Rendered, path_of: Callable[[str], Path]) -> Rendered:
        """Write each photo's file, and return those that could be written."""
        files = {path_of(photo.file): (photo, made) for photo, made in batch}
        refused = self.destination.save(
            {path: (photo.file, made) for path, (photo, made) in files.items()}
        )
        for path, error in refused.items():
            why = f"Its {path.suffix} file cannot be written: {error.reason}."
            self._fail(Problem(files.pop(path)[0].file, why))
        return list(files.values())

    def left_alone(self) -> Callable[[str], bool]:
        """A test of whether a name in the destination is of a photo that this export must keep.

        Those are the photos of other folders, and those that cannot be read just now.
        """
        library, top, layout = self.request.library, self.request.destination, self.plan.layout
        files = set(library.files).intersection(each.file for each in self.problems)
        names = {name for f in files for name in (layout.listed_name(f), layout.image_name(f))}
        inside = (path for path in self.plan.others.paths if path.is_relative_to(top))
        names.update(path.relative_to(top).as_posix() for path in inside)
        # A copy may have another suffix than its photo.
        stems = set(map(without_suffix, library.contents.online))
        unlisted = tuple(f"{each.file}/" for each in library.contents.problems)
        return lambda name: (
            name in names or without_suffix(name) in stems or f"{name}/".startswith(unlisted)
        )

    def _note_guesses(self, view: PhotoView) -> None:
        writer, objects = self.request.writer, view.region_quality.objects
        if objects and (writer.shows_objects or writer.only_objects):
            self._object_qualities.add(objects)
            if view.renamed.issuperset(self.plan.coverage.stuff(view)):
                return
        if not writer.only_objects:
            self._qualities.add(view.region_quality)

    def _exported(self, view: PhotoView) -> ExportedPhoto:
        assert view.width is not None and view.height is not None
        request, coverage, own = self.request, self.plan.coverage, view.renamed
        names, segments = view.names, view.segments if request.writer.shows_segments else ()
        if request.accepted_only:
            # Accepting a word accepts none of the regions that a model gave it.
            names = tuple(name if at in own else None for at, name in enumerate(names))
            segments = tuple(
                s if s.id in own else replace(s, word=None, labels=()) for s in segments
            )
        if request.writer.only_objects or not request.writer.reads_outlines:
            names = ()
        is_finished, shows_objects = coverage.is_finished(view), request.writer.shows_objects
        path = request.library.path(view.file) if view.follows_edges and not view.finished else None
        photo = ExportedPhoto(
            view.file,
            view.width,
            view.height,
            self.words(view),
            segments,
            partial(_map_at, view.overlay, path),
            objects=tuple(_objects(view, request.accepted_only)) if shows_objects else (),
            names=names,
            scores=view.name_scores if request.writer.shows_scores else (),
            areas=view.areas.tolist() if request.writer.shows_scores else (),
            stuff=coverage.stuff(view) if shows_objects else (),
            guessed={at for at, name in enumerate(names) if name and at not in own},
            is_settled=is_finished or view.done,
            is_finished=is_finished,
            captured=view.captured,
        )
        return photo if self._listed is None else self._only_listed(photo, self._listed)

    def _only_listed(self, photo: ExportedPhoto, keys: set[str]) -> ExportedPhoto:
        """The photo without the regions whose words the user's list lacks."""
        lacking = {word for word in photo.region_words if word_key(word) not in keys}
        self.unlisted |= lacking
        names = tuple(None if name in lacking else name for name in photo.names)
        objects = tuple(each for each in photo.objects if each.word not in lacking)
        return replace(photo, names=names, objects=objects)

    def _batches(self, files: Sequence[str]) -> Iterator[list[ExportedPhoto]]:
        batch, pixels = [], 0
        for view in self.views(files):
            if view.problem is None:
                batch.append(photo := self._exported(view))
                pixels += photo.width * photo.height
            if len(batch) == _BATCH or pixels >= _BATCH_PIXELS:
                yield batch
                batch, pixels = [], 0
        if batch:
            yield batch

    def _copier(self, photo: ExportedPhoto) -> Callable[[], bytes]:
        """The task that makes the photo's copy, which is empty if none is wanted."""
        request, side = self.request, max(photo.width, photo.height)
        if not request.has_images:
            return bytes
        path = request.library.path(photo.file)
        return partial(upright_image, path, side, request.options.keep_metadata)

    def _fail(self, problem: Problem) -> None:
        """Take back a photo that was counted, but could not be written."""
        self.count -= 1
        self.problems.append(problem)


def _carry_out(
    tasks: Sequence[tuple[str, Callable[[], bytes], Callable[[], _Result]]],
) -> list[tuple[bytes, _Result] | Problem]:
    """Each file's copy and labels, or why it has none. This may run in another process."""
    outcomes: list[tuple[bytes, _Result] | Problem] = []
    for file, copy, render in tasks:
        try:
            outcomes.append((copy(), render()))
        except UnreadableFile as error:
            outcomes.append(Problem(file, str(error)))
    return outcomes


def _objects(view: PhotoView, accepted_only: bool) -> Iterator[ExportedShape]:
    for one in view.objects:
        if not (accepted_only and one.is_guess):
            yield ExportedShape(one.word, one.score, one.source, one.area, one.is_box)
    for each in view.drawn:
        if each.crowd and each.word and view.height and view.width:
            area = each.area.on((view.height, view.width))
            yield ExportedShape(each.word, 1.0, each.source, area, each.kind == "box", True)


def _own_share(view: PhotoView, word: str) -> float | None:
    """The part of the photo that the user has named with a word, or None if that is unknown."""
    areas = [view.segments[s].area for s in view.renamed if view.outlines[s].word == word]
    return sum(areas) if areas or view.finished else None


def _map_at(
    overlay: OutlineOverlay, photo: Path | None, shape: tuple[int, int], values: Ints
) -> Ints:
    """Each segment's value on a grid. The borders follow the edges in `photo`, if given."""
    prediction, pixels = overlay.prediction, None
    if not prediction.segment_map.size:
        return np.zeros(shape, np.uint8)
    if photo and shape[0] > len(prediction.segment_map):
        # The regions are known even if the photo cannot be read just now.
        with suppress(UnreadableFile):
            pixels = load_image(photo, max(shape), prediction.frame_time).pixels
    return overlay.map_at(shape, values, pixels)
