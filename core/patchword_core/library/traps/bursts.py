"""A camera trap's bursts: which frames make one, and what a decision on it means for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from patchword_core.arrays import Floats, Ints
from patchword_core.images.formats import is_clip
from patchword_core.learning.context.occasions import numbered
from patchword_core.library.folder_files import FolderFiles
from patchword_core.library.index.word_table import WordTable
from patchword_core.library.traps.sightings import Sighting
from patchword_core.library.view import PhotoView
from patchword_core.library.words import ReviewedWord
from patchword_core.predictions import probably_empty
from patchword_core.store.database import chunks

# Left, top, right and bottom, as shares of the frame.
Box = tuple[float, float, float, float]
# Wildlife Insights, too, makes a sequence of the photos that are within a minute of each other.
_PAUSE_SECONDS = 60


@dataclass(frozen=True)
class Burst:
    """A tile's frames in order. Its `lead` is the frame that shows the animal best.

    `words` are the lead's subjects, and `accepted` has each frame's. The `vacant` frames are marked
    as empty, or look so beside the others. `boxes` go around each frame's animals. Those of a clip
    are of the frame at `frame_time`. `counts` has the frame with the most, for each word.
    """

    lead: str
    frames: tuple[str, ...]
    words: tuple[ReviewedWord, ...]
    accepted: Mapping[str, tuple[str, ...]]
    vacant: frozenset[str]
    looks_empty: bool
    boxes: Mapping[str, Box]
    frame_time: float | None
    counts: Mapping[str, Sighting]

    @property
    def is_empty(self) -> bool:
        return len(self.vacant) == len(self.frames)

    def with_vacant(self, corrections: Mapping[str, bool]) -> "Burst":
        """A copy in which some frames are vacant, or are not, as the user says."""
        vacant = (file for file in self.frames if corrections.get(file, file in self.vacant))
        return replace(self, vacant=frozenset(vacant))

    def as_species(self, word: str) -> dict[str, tuple[str, ...]]:
        """Each frame's words if the burst is of this species. Some frame must then show it."""
        vacant = () if self.is_empty else self.vacant
        return {file: () if file in vacant else (word,) for file in self.frames}

    def as_shown(self) -> dict[str, tuple[str, ...]]:
        """Each frame's words if the burst is accepted. With no species to give, there are none."""
        words = tuple(one.word for one in self.words)
        if not (words or self.looks_empty or self.is_empty):
            return {}
        return {
            file: () if file in self.vacant else self._with_own(file, words) for file in self.frames
        }

    def _with_own(self, file: str, words: tuple[str, ...]) -> tuple[str, ...]:
        """A frame keeps the words that it has, and only a frame with none takes all the lead's."""
        if not (own := self.accepted[file]):
            return words
        return (*own, *(one.word for one in self.words if one.state == "suggested"))


def read_burst(
    lead: str, views: Sequence[PhotoView], presence: Floats, sightings: Sequence[Sighting]
) -> Burst:
    """The burst of these frames, given the chance that each shows anything."""
    by_file = {view.file: view for view in views}
    subjects = {
        view.file: tuple(one for one in view.words if view.renames.suggests(one.word))
        for view in views
    }
    accepted = {
        file: tuple(one.word for one in words if one.state == "accepted")
        for file, words in subjects.items()
    }
    is_marked = np.array([view.empty for view in views])
    is_seen = ~is_marked & (list(map(bool, accepted.values())) | ~probably_empty(presence))
    # An animal that is seen before and after a frame has seldom left it.
    is_during = np.maximum.accumulate(is_seen) & np.maximum.accumulate(is_seen[::-1])[::-1]
    is_vacant = is_marked | (~is_during & is_seen.any())
    counted = sorted(
        (one for one in sightings if one.individuals and one.file in by_file),
        key=lambda one: (not one.is_count_guessed, one.individuals),
    )
    return Burst(
        lead,
        tuple(by_file),
        subjects[lead],
        accepted,
        frozenset(file for file, vacant in zip(by_file, is_vacant, strict=True) if vacant),
        not is_seen.any(),
        {view.file: box for view in views if (box := _around_animals(view))},
        by_file[lead].frame_time,
        {one.word: one for one in counted},
    )


def clearness(table: WordTable) -> Floats:
    """How well each row would stand for its burst. Giving a burst its species changes no order."""
    return np.asarray(table.presence + 2.0 * table.having(accepted=True) - 2.0 * table.empty)


def find_bursts(folder: FolderFiles, alike: Ints, most_frames: int) -> Ints:
    """Each row's burst, by a number. A clip is one by itself.

    A burst lies within one subfolder, site and label file's sequence. There it is the frames that
    follow each other closely or, of those with no time, the ones with the same number in `alike`.
    """
    rows, times = np.arange(len(folder.files)), folder.capture_times()
    origins = [one.origin for some in chunks(rows.tolist()) for one in folder.headers.at(some)]
    places = numbered(
        file if is_clip(file) else (file.rpartition("/")[0], its and (its.deployment, its.event))
        for file, its in zip(folder.files, origins, strict=True)
    )
    is_sequence = np.array([bool(its and its.event) for its in origins], bool)
    looks = np.where(np.isnan(times), np.where(is_sequence, -1, alike), -2)
    order = np.lexsort((rows, times, looks, places))
    is_parted = np.diff(times[order]) > _PAUSE_SECONDS
    is_parted |= (np.diff(places[order]) != 0) | (np.diff(looks[order]) != 0)
    firsts = np.maximum.accumulate(rows * np.r_[True, is_parted])
    bursts = np.empty_like(rows)
    bursts[order] = rows - (rows - firsts) % most_frames
    return bursts


def around(boxes: Sequence[Box]) -> Box | None:
    """The smallest box that holds all these, if there are any."""
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _around_animals(view: PhotoView) -> Box | None:
    """The box around the user's objects, or else around the model's, whatever it calls them."""
    boxes = []
    for one in () if view.empty else [o for o in view.objects if not o.is_guess] or view.found:
        (left, top, width, height), (rows, columns) = one.box, one.frame
        boxes.append((left / columns, top / rows, (left + width) / columns, (top + height) / rows))
    return around(boxes)
