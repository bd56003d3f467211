"""What the user asks to see, and finding it."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import chain, compress, count, filterfalse

from patchword_core.arrays import Floats
from patchword_core.library import Candidates, Library, Offer, PhotoView, Phrases, Scope, Show
from patchword_core.library.search.browsing import Dates, Stars
from patchword_core.progress import Progress

STAR_CHOICES: dict[str, Stars] = {
    **{"★" * least + " or more" * (least < 5): (least, 5) for least in range(1, 6)},
    "No stars": (0, 0),
    "Not flagged as rejected": (0, 5),
    "Flagged as rejected": (-1, -1),
}
_SIMILAR_PHOTOS, _LARGEST_PAGE = 200, 60
# A page of stacks is filled from this many times as many photos.
_FRAMES_A_TILE = 20


@dataclass(frozen=True, eq=False)
class Like:
    """Photos to find similar ones for, or a `region` of one: its view, and a segment's id."""

    files: tuple[str, ...]
    region: tuple[PhotoView, int] | None = None
    # The region's vector, once a job has worked it out.
    vectors: list[Floats] = field(default_factory=list)


@dataclass(frozen=True)
class Filter:
    """Which photos to list.

    With `word` set, the listing is that word's undecided suggestions, best first. With `more` too,
    it is a page of the likeliest photos, suggested or not.
    """

    query: str = ""
    show: Show = "all"
    word: str | None = None
    more: bool = False
    like: Like | None = None
    subfolder: str = ""
    dates: Dates | None = None
    stars: Stars | None = None

    @property
    def paged(self) -> bool:
        return self.more and self.word is not None

    @property
    def awaits_review(self) -> bool:
        return self.show in ("unreviewed", "least-sure") and self.word is None

    @property
    def by_similarity(self) -> bool:
        return self.paged or self.like is not None


@dataclass(frozen=True)
class Result:
    """A listing's tiles, as `files`. One that stands for a stack has its frames in `stacks`.

    `opened` gives each frame of an opened stack all of that stack's frames. `shortage` says why a
    word has no suggestions, if that is for want of examples. An event or a place lists one `offer`.
    """

    filter: Filter
    files: list[str]
    unknown: tuple[str, ...] = ()
    scores: Mapping[str, float] = field(default_factory=dict)
    stacks: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    opened: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    candidates: Candidates | None = None
    scope: Scope = field(default_factory=Scope)
    shortage: str = ""
    offer: Offer | None = None
    # By a burst's first frame, the frame that is its tile.
    leads: Mapping[str, str] = field(default_factory=dict)

    @property
    def photo_count(self) -> int:
        return len(self.files) + sum(map(len, self.stacks.values())) - len(self.stacks)

    def first(self, tiles: int) -> "Result":
        files = self.files[:tiles]
        return replace(
            self, files=files, stacks={f: self.stacks[f] for f in files if f in self.stacks}
        )

    def at(self, spans: Sequence[range]) -> list[str]:
        """The tiles in these rows."""
        return list(chain.from_iterable(self.files[span.start : span.stop] for span in spans))

    def count_at(self, spans: Sequence[range]) -> int:
        """The number of photos that the tiles in these rows stand for."""
        stacks = list(filter(None, map(self.stacks.get, self.at(spans)))) if self.stacks else []
        return sum(map(len, spans)) + sum(map(len, stacks)) - len(stacks)

    def without(self, spans: Sequence[range]) -> "Result":
        """A copy without the tiles in these rows."""
        files, stacks = self.files.copy(), dict(self.stacks)
        for tile in self.at(spans) if stacks else ():
            stacks.pop(tile, None)
        for span in sorted(spans, key=lambda span: -span.start):
            del files[span.start : span.stop]
        return replace(self, files=files, stacks=stacks)

    def led_by(self, tiles: Sequence[str]) -> "Result":
        """A copy with those of `tiles` that it has moved to the front."""
        leaders = set(tiles)
        rest = list(filterfalse(leaders.__contains__, self.files))
        if len(tiles) + len(rest) != len(self.files):
            tiles = list(filterfalse(leaders.difference(self.files).__contains__, tiles))
        return replace(self, files=[*tiles, *rest])

    def frames(self, tiles: list[str]) -> list[str]:
        """The photos that the tiles stand for."""
        stacks = self.stacks
        return [one for tile in tiles for one in stacks.get(tile, (tile,))] if stacks else tiles

    def with_opened(self, frames: Set[str]) -> "Result":
        """A copy in which the stacks that hold any of `frames` are open, and the others folded."""
        if not (frames or self.opened):
            return self
        every = chain(self.stacks.values(), self.opened.values())
        return self._laid_out(filterfalse(frames.isdisjoint, every))

    def toggled(self, tile: str) -> "Result":
        """A copy with the tile's stack opened, or folded if it is open."""
        stack = self.opened.get(tile) or self.stacks.get(tile)
        return self._laid_out({*self.opened.values()} ^ {stack}) if stack else self

    def _tile(self, stack: tuple[str, ...]) -> str:
        return self.leads.get(stack[0], stack[0])

    def _laid_out(self, opened: Iterable[tuple[str, ...]]) -> "Result":
        wide = {self._tile(stack): stack for stack in opened}
        stacks = {**self.stacks, **{self._tile(stack): stack for stack in self.opened.values()}}
        for tile in wide:
            del stacks[tile]
        # Few rows change, and the many others are copied in runs.
        changing, placed, files, start = {*self.opened, *wide}, set(), [], 0
        for row in compress(count(), map(changing.__contains__, self.files)):
            files += self.files[start:row]
            tile, start = self._tile(self.opened.get(self.files[row], (self.files[row],))), row + 1
            if tile not in placed:
                placed.add(tile)
                files += wide.get(tile, (tile,))
        return replace(
            self,
            files=files + self.files[start:],
            stacks=stacks,
            opened={one: stack for stack in wide.values() for one in stack},
        )


def look_up(
    library: Library,
    wanted: Filter,
    scope: Scope,
    phrases: Callable[[Library], Phrases | None],
    progress: Progress,
) -> Result:
    if wanted.word is not None and wanted.more:
        limit = _LARGEST_PAGE * (_FRAMES_A_TILE if scope.stacked else 1)
        candidates = library.candidates(wanted.word, limit, scope)
        result = Result(wanted, [file for file, _ in candidates.ranked], candidates=candidates)
    elif wanted.word is not None and (offer := library.offer(wanted.word, scope)):
        result = Result(wanted, offer.files, offer=offer)
    elif wanted.word is not None:
        scores = library.suggestions(wanted.word)
        # Candidates are slow to rank, and most words that have run out lack no examples.
        may_lack = not scores and library.shortage(wanted.word, is_decided=False)
        shortage = library.candidates(wanted.word, 1).shortage if may_lack else ""
        result = Result(wanted, scores.files, scores=scores, shortage=shortage)
    elif wanted.like is not None:
        result = Result(wanted, _similar(library, wanted.like, scope, progress))
    else:
        found = library.search(wanted.query, wanted.show)
        if found.phrasable and (by_phrase := phrases(library)):
            found = library.search(wanted.query, wanted.show, by_phrase)
        result = Result(wanted, found.files, found.unknown)
    progress.checkpoint()
    return as_tiles(library, replace(result, scope=scope), progress)


def as_tiles(library: Library, result: Result, progress: Progress) -> Result:
    """The result with its files, which are photos, laid out as tiles."""
    wanted, scope = result.filter, result.scope
    tiles = library.tiles(
        result.files, scope, progress, whole=scope.bursts and wanted.awaits_review
    )
    leads = {frames[0]: tile for tile, frames in tiles.stacks.items() if frames[0] != tile}
    result = replace(result, files=tiles.files, stacks=tiles.stacks, leads=leads)
    return result.first(_LARGEST_PAGE) if wanted.paged else result


def _similar(library: Library, like: Like, scope: Scope, progress: Progress) -> list[str]:
    """The most similar photos, or none if the examples are unreadable or not described yet."""
    if not {*like.files} - {*library.undescribed(), *(one.file for one in library.problems())}:
        return []
    if like.region is None:
        return [file for file, _ in library.similar(like.files, _SIMILAR_PHOTOS, scope)]
    if not like.vectors:
        # It brings a neural network's runtime.
        from patchword_core.workflows.describing import region_vector

        like.vectors.append(region_vector(library, *like.region, progress))
    ranked = library.similar_to(like.vectors[0], _SIMILAR_PHOTOS, scope)
    return [file for file, _ in ranked if file not in like.files]
