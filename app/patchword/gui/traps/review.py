"""Review by burst: what the tiles in view hold, and the decisions that take a whole one."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from PySide6.QtCore import QObject, Signal

from patchword.gui.commands.definitions import SPECIES_KEYS
from patchword.gui.jobs.job import Job
from patchword.gui.library.listing import Listing
from patchword.gui.review.decisions import Decisions, Outcome
from patchword.gui.state.folder import OpenFolder
from patchword_core.library import Change, Library
from patchword_core.library.traps.bursts import Burst
from patchword_core.phrasing import counted
from patchword_core.vocabulary.keys import key_names, with_keys_for
from patchword_core.vocabulary.spelling import word_key

_Words = Mapping[str, Sequence[str]]


class BurstReview(QObject):
    """The bursts in view and the current one, read in the background, and each key's species.

    It is `active` while a survey's tiles are whole bursts. The user may say which of a burst's
    frames are vacant before deciding on it.
    """

    changed = Signal()
    keys_changed = Signal()

    def __init__(self, folder: OpenFolder, listing: Listing, decisions: Decisions) -> None:
        super().__init__(folder)
        self.keys: dict[str, str] = {}
        self._folder, self._listing, self._decisions = folder, listing, decisions
        self._bursts: dict[str, Burst] = {}
        self._corrections: dict[str, bool] = {}
        self._wanted: list[str] = []
        self._reading, self._keying = Job(self), Job(self)
        # Reads the few bursts that the next key may act on. Keys wait for it.
        self.catching_up = Job(self)
        folder.switched.connect(self._start_over)
        for signal in (folder.updated, listing.listed):
            signal.connect(self._read)
            signal.connect(self._read_keys)
        listing.current_changed.connect(self._read_if_lacking)
        decisions.saved.connect(self._read_decided)

    @property
    def active(self) -> bool:
        return self._listing.shown.scope.bursts

    @property
    def current(self) -> Burst | None:
        return self.burst(self._listing.current or "")

    def burst(self, tile: str) -> Burst | None:
        """The tile's burst with the user's corrections, once it has been read."""
        found = self._bursts.get(tile)
        is_listed = found and self.active and found.frames == self._frames(tile)
        return found.with_vacant(self._corrections) if found and is_listed else None

    def want(self, tiles: list[str]) -> None:
        earlier, self._wanted = self._wanted, tiles
        if tiles and tiles != earlier:
            self._read()

    def occupied(self, files: list[str]) -> list[str]:
        """The files less the vacant ones, unless that would leave none."""
        bursts = filter(None, map(self.burst, self._bursts))
        vacant = {file for burst in bursts for file in burst.vacant}
        return [file for file in files if file not in vacant] or files

    def correct(self, frames: Iterable[str], *, vacant: bool) -> None:
        """Say whether frames of the current burst are vacant. A decided one is saved at once."""
        self._corrections |= dict.fromkeys(frames, vacant)
        burst = self.current
        if burst and burst.words and all(one.state == "accepted" for one in burst.words):
            self._decide([burst.lead], "Correct the frames of", Burst.as_shown)
        self.changed.emit()

    def give(self, tiles: Sequence[str], word: str) -> None:
        self._decide(
            tiles, f"“{self._folder.short(word)}” for", lambda burst: burst.as_species(word)
        )

    def accept(self, tiles: Sequence[str]) -> None:
        self._decide(tiles, "Accept", Burst.as_shown)

    def _decide(self, tiles: Sequence[str], action: str, words: Callable[[Burst], _Words]) -> None:
        # What is accepted is what the user saw, though lessons may have moved on since.
        seen = {tile: self.burst(tile) for tile in tiles}
        unseen = {tile: self._frames(tile) for tile in tiles if seen[tile] is None}

        def make(library: Library) -> Change:
            bursts = [*filter(None, seen.values()), *library.bursts(unseen)]
            damaged = {problem.file for problem in library.problems()}
            wanted = (pair for burst in bursts for pair in words(burst).items())
            return library.give_species({file: own for file, own in wanted if file not in damaged})

        for tile, burst in seen.items():
            if burst is not None:
                self._bursts[tile] = burst
                for file in burst.frames:
                    self._corrections.pop(file, None)
        if tiles:
            self._decisions.record(f"{action} {counted(len(tiles), 'burst')}", make)

    def _frames(self, tile: str) -> tuple[str, ...]:
        return self._listing.shown.stacks.get(tile, (tile,))

    def _start_over(self) -> None:
        self._reading.drop()
        self._keying.drop()
        self.catching_up.drop()
        self.keys, self._bursts, self._corrections, self._wanted = {}, {}, {}, []
        self.keys_changed.emit()

    def _read_if_lacking(self) -> None:
        if self.current is None and self._listing.current:
            self._catch_up([self._listing.current])
        self.changed.emit()

    def _read_decided(self, outcome: Outcome) -> None:
        self._reading.drop()
        files = set(outcome.files)
        self._catch_up(tile for tile in self._bursts if files.intersection(self._frames(tile)))

    def _catch_up(self, some: Iterable[str]) -> None:
        if self.active and self._folder.surveyed and (library := self._folder.library):
            tiles = {tile: self._frames(tile) for tile in some}
            self.catching_up.add(
                lambda _: library.bursts(tiles),
                lambda new: self._take([*self._bursts.values(), *new]),
            )

    def _read(self) -> None:
        library, current = self._folder.library, self._listing.current
        if library and self.active and self._folder.surveyed:
            tiles = {tile: self._frames(tile) for tile in filter(None, (current, *self._wanted))}
            self._reading.run_next(lambda _: library.bursts(tiles), self._take_in_view)
        elif self._bursts:
            self._reading.drop()
            self._take([])

    def _take_in_view(self, bursts: list[Burst]) -> None:
        # The user may have moved on meanwhile.
        current = self._bursts.get(self._listing.current or "")
        self._take([current, *bursts] if current else bursts)

    def _take(self, bursts: list[Burst]) -> None:
        if (read := {burst.lead: burst for burst in bursts}) != self._bursts:
            self._bursts = read
            self.changed.emit()

    def _read_keys(self) -> None:
        if self.active and (library := self._folder.library):
            self._keying.run_next(lambda _: _species_by_key(library), self._take_keys)

    def _take_keys(self, keys: dict[str, str]) -> None:
        if keys != self.keys:
            self.keys = keys
            self.keys_changed.emit()


def _species_by_key(library: Library) -> dict[str, str]:
    """Each key's word. A new word takes the next free key, the commonest first, and keeps it."""
    renames, lexicon, kept = library.renames(), library.lexicon(), library.read_settings().word_keys
    photos = {one.word: one.accepted for one in library.word_counts() if one.accepted}
    if lexicon and lexicon.kind == "trained":
        photos |= dict(zip(lexicon.words, lexicon.counts.tolist(), strict=True))
    species = {word_key(word): word for word in library.vocabulary() if renames.suggests(word)}
    ranked = sorted(photos, key=lambda word: (-photos[word], word_key(word)))

    def is_species(name: str) -> bool:
        return word_key(name) in species

    names = key_names(kept, renames, is_species)
    words = with_keys_for(filter(is_species, ranked), kept, names, renames, len(SPECIES_KEYS))
    if words != kept:
        library.remember(word_keys=words)
    pairs = zip(SPECIES_KEYS, key_names(words, renames, is_species), strict=False)
    return {key: species[word_key(name)] for key, name in pairs if name}
