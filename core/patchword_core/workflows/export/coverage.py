"""Which photos an export takes, and what it takes of each."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from patchword_core.library import PhotoView
from patchword_core.records import Problem
from patchword_core.workflows.export.request import Request


@dataclass(frozen=True, repr=False)
class Coverage:
    """The rules for a request's photos.

    `problems` are about outlines that could not be read. `stated` has the numbers that people have
    given, by file and word. `unplaced` photos have a word with no region, and `unfinished` ones
    are finished for some of the classes only.
    """

    request: Request
    problems: Mapping[str, Problem]
    stated: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    unplaced: frozenset[str] = frozenset()
    unfinished: frozenset[str] = frozenset()

    @property
    def needs(self) -> str:
        """What a photo must have to be exported."""
        request = self.request
        if request.options.finished_only:
            return "finished outlines"
        kind = "regions" if request.info.needs_regions else "words"
        kind = "objects" if request.writer.only_objects else kind
        return "accepted " * request.accepted_only + kind

    def covers(self, view: PhotoView) -> bool:
        """Whether a photo is exported. One that nobody has looked at is unknown, and is not."""
        request = self.request
        info, writer, accepted_only = request.info, request.writer, request.accepted_only
        if view.problem is not None or view.file in self.problems or view.file in self.unplaced:
            return False
        is_whole = self.is_finished(view)
        if request.options.finished_only and not is_whole:
            return False
        if view.file in self.stated:
            return True
        if not writer.shows_crowds and any(each.crowd for each in view.drawn):
            # With only a crowd, its file would say that nothing is there.
            return bool(self.words_shown(view))
        if info.needs_regions and is_whole:
            return bool(view.width)
        if writer.only_objects:
            return bool(self.words_shown(view) or (view.detected_words and not accepted_only))
        if info.is_data_set and (accepted_only or view.kind != "trained"):
            if writer.shows_objects and self.words_shown(view):
                return True
            # A mask of zeros would tell a training script that nothing is there.
            return any(view.outlines[segment].word for segment in view.renamed)
        if info.needs_regions:
            return bool(view.renamed) if accepted_only else view.segment_map.size > 0
        if writer.counts_empty_photos and view.empty:
            return True
        if accepted_only:
            return view.reviewed or any(each.state == "accepted" for each in view.words)
        return bool(view.kind or view.words)

    def is_finished(self, view: PhotoView) -> bool:
        """Whether all that a photo shows of the classes is outlined."""
        if view.empty or not view.drawn or view.finished:
            return view.empty or view.finished
        has_classes = self.request.info.numbers_words or self.request.writer.only_objects
        return has_classes and bool(view.finished_words) and view.file not in self.unfinished

    def stuff(self, view: PhotoView) -> dict[int, str]:
        """The names of the segments that are regions, in a format that keeps objects apart."""
        names = enumerate(() if self.request.writer.only_objects else view.names)
        return {at: name for at, name in names if name and self._is_stuff(view, at, name)}

    def words_shown(self, view: PhotoView) -> set[str]:
        """The words of the regions and objects that are exported of a photo."""
        writer, accepted_only = self.request.writer, self.request.accepted_only
        if not (writer.shows_objects or writer.only_objects):
            own = {word for segment in view.renamed if (word := view.outlines[segment].word)}
            return own if accepted_only else set(filter(None, view.names))
        words = {one.word for one in view.objects if not (accepted_only and one.is_guess)}
        crowds = (each.word for each in view.drawn if each.crowd and writer.shows_crowds)
        return words.union(filter(None, crowds), self.stuff(view).values())

    def _is_stuff(self, view: PhotoView, segment: int, word: str) -> bool:
        if (own := view.outlines.get(segment)) and not own.denied:
            return own.kind == "segment"
        return not self.request.accepted_only and word not in view.detected_words
