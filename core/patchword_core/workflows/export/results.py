"""The photos of an export, with decisions applied, as the formats take them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from patchword_core.arrays import Ints
from patchword_core.errors import UnreadableFile
from patchword_core.formats.writing.photo import ExportedPhoto, ExportedWord
from patchword_core.images.loading import load_image
from patchword_core.library import PhotoView
from patchword_core.progress import Progress
from patchword_core.records import Problem
from patchword_core.region_quality import RegionQuality
from patchword_core.vocabulary.spelling import word_key
from patchword_core.workflows.export.plan import ExportPlan


class Results:
    """The plan's photos, counted as they are taken."""

    def __init__(self, plan: ExportPlan, progress: Progress) -> None:
        self._plan, self._progress = plan, progress
        self.count = 0
        self.qualities: set[RegionQuality] = set()
        self.problems: list[Problem] = []
        self.unlisted: set[str] = set()
        self.region_words: set[str] = set()
        self._listed = None if plan.labels is None else set(map(word_key, plan.labels))

    def __iter__(self) -> Iterator[ExportedPhoto | Problem]:
        for view in self.views():
            yield _exported(view, self._plan) if view.problem is None else self.problems[-1]

    def views(self, files: Sequence[str] | None = None) -> Iterator[PhotoView]:
        """Those to export, and those with a problem."""
        plan, files = self._plan, self._plan.files if files is None else files
        self._progress.stage("Exporting", len(files), "photos")
        for view in plan.library.views(files, self._progress):
            if view.problem is not None:
                self.problems.append(Problem(view.file, view.problem))
                yield view
            elif plan.covers(view):
                self.count += 1
                if view.kind == "trained" and view.has_guesses:
                    self.qualities.add(view.region_quality)
                yield view

    def photos(self, files: Sequence[str] | None = None) -> Iterator[ExportedPhoto]:
        for view in self.views(files):
            if view.problem is None:
                photo = _exported(view, self._plan)
                if self._listed is not None:
                    lacking = {w for w in photo.region_words if word_key(w) not in self._listed}
                    self.unlisted |= lacking
                    kept = (
                        replace(s, word=None) if s.word in lacking else s for s in photo.segments
                    )
                    photo = replace(photo, segments=tuple(kept))
                self.region_words.update(photo.region_words)
                yield photo

    def fail(self, problem: Problem) -> None:
        """Take back a photo that was counted, but could not be written."""
        self.count -= 1
        self.problems.append(problem)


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
    if plan.format == "csv" and not plan.accepted_only:
        listed = {each.word for each in words}
        words += tuple(
            ExportedWord(word, view.score(word), "suggested region", share)
            for word, share in view.shares.items()
            if word not in listed
        )
    # Working the segments out would be most of the cost of the formats that do not show them.
    segments = () if plan.format in ("csv", "txt") else view.segments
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
