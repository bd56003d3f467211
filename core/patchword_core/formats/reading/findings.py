"""What the readers of captions hand back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from patchword_core.errors import UnreadableFile
from patchword_core.options import SourceKind
from patchword_core.outlines.geometry.outline import ShapeSource
from patchword_core.phrasing import counted, some
from patchword_core.records import Problem
from patchword_core.remedies import Message, Remedy

# Follows the reason why a model's guesses were left out.
LEARN_ANYWAY = Message("To learn from them all the same, name the file with ", Remedy.CAPTIONS, ".")


@dataclass(frozen=True)
class CaptionSource:
    """Where words came from, and for how many photos."""

    kind: SourceKind
    name: str
    photos: int

    def __str__(self) -> str:
        return f"{self.name}: {counted(self.photos, 'photo')}"


class Origin(NamedTuple):
    """Where and when a label file says that a photo was taken, and how many animals it counts.

    Photos of one `site` or `event` are kept together when a model is tested. A `deployment` is one
    camera's stay at the site, or the site where the file knows no such thing. `time` is in seconds
    by the camera's clock. `counts` go by word, as the file spells it.
    """

    site: str = ""
    event: str = ""
    deployment: str = ""
    time: float | None = None
    counts: tuple[tuple[str, int], ...] = ()

    @classmethod
    def from_json(cls, values: Sequence[Any]) -> "Origin":
        return cls._make([*values[:-1], tuple(map(tuple, values[-1]))])


@dataclass
class Findings:
    """Everything that a folder's caption files say, and what went wrong in reading them.

    `words` go by photo and source. `spoiled` says why a photo's captions could not be used.

    `listed` holds the photos that a caption file names, with words or without. `shapes` says where
    each photo's outlines can be read. `empty` photos are said to show nothing. `descriptions` are
    (photo, text) by source, and wait for all the keywords. `passed_over` has the files for each
    reason. `locked` files could not be read just now, and are to be tried again. The words of
    `partial` photos come from an export whose guesses were left out. `detector_files` hold
    suggestions, and no captions.
    """

    words: dict[str, dict[SourceKind, list[str]]] = field(default_factory=dict)
    sources: list[CaptionSource] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    spoiled: dict[str, str] = field(default_factory=dict)
    listed: set[str] = field(default_factory=set)
    empty: set[str] = field(default_factory=set)
    origins: dict[str, Origin] = field(default_factory=dict)
    descriptions: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    shapes: dict[str, list[ShapeSource]] = field(default_factory=dict)
    locked: set[str] = field(default_factory=set)
    partial: set[str] = field(default_factory=set)
    detector_files: list[str] = field(default_factory=list)

    def add(self, kind: SourceKind, name: str, words: dict[str, list[str]]) -> None:
        captioned = [photo for photo in words if words[photo]]
        for photo in captioned:
            self.give(photo, kind, words[photo])
        if captioned:
            self.sources.append(CaptionSource(kind, name, len(captioned)))

    def give(self, photo: str, kind: SourceKind, words: list[str]) -> None:
        self.words.setdefault(photo, {}).setdefault(kind, []).extend(words)

    def outline(self, photo: str, source: ShapeSource) -> None:
        self.shapes.setdefault(photo, []).append(source)

    def place(self, photo: str, origin: Origin, file: str) -> None:
        """Record a photo's origin, over what earlier files said. Each numbers its own events."""
        if origin.event:
            origin = origin._replace(event=f"{file}:{origin.site}:{origin.event}")
        if earlier := self.origins.get(photo):
            origin = Origin._make(new or old for new, old in zip(origin, earlier, strict=True))
        if any(origin):
            self.origins[photo] = origin

    def note(self, source: str, note: str | None, *more: str) -> None:
        if note:
            self.notes.append(Message(f"{source}: ", note, *more))

    def note_alike(self, notes: Sequence[tuple[str, str]]) -> None:
        """Note the first (file, note), and say how many more files it applies to."""
        for file, note in notes[:1]:
            more = f" The same goes for {counted(len(notes) - 1, 'more file')}." * bool(notes[1:])
            self.note(file, note, more)

    def pass_over(self, file: str, reason: str | UnreadableFile) -> None:
        self.passed_over.setdefault(str(reason), []).append(file)
        self.note_if_locked(file, reason)

    def passed_over_notes(self) -> list[str]:
        """A note for each reason. A lone file is named in full, as the advice may be to type it."""
        notes: list[str] = []
        for reason, files in self.passed_over.items():
            subject = f"{some(files)} were" if files[1:] else f"{files[0]} was"
            notes.append(Message(f"{subject} passed over. ", reason))
        return notes

    def fail(self, file: str, reason: str | UnreadableFile, photos: Sequence[str] = ()) -> None:
        self.problems.append(Problem(file, str(reason)))
        self.spoiled |= dict.fromkeys(photos, Message(f"{file}: ", reason))
        self.note_if_locked(file, reason)

    def note_if_locked(self, file: str, reason: str | UnreadableFile) -> None:
        if isinstance(reason, UnreadableFile) and reason.is_transient:
            self.locked.add(file)
