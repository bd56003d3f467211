"""What the readers of captions hand back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from patchword_core.files.captions.options import SourceKind
from patchword_core.outlines import ShapeSource
from patchword_core.phrasing import counted
from patchword_core.records import Problem
from patchword_core.remedies import Message


@dataclass(frozen=True)
class CaptionSource:
    """Where words came from, and for how many photos."""

    kind: SourceKind
    name: str
    photos: int

    def __str__(self) -> str:
        return f"{self.name}: {counted(self.photos, 'photo')}"


@dataclass
class Findings:
    """`words` go by photo and source. `spoiled` says why a photo's captions could not be used.

    `listed` holds the photos that a caption file names, with words or without. `shapes`
    says where each photo's outlines can be read.
    """

    words: dict[str, dict[SourceKind, list[str]]] = field(default_factory=dict)
    sources: list[CaptionSource] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    spoiled: dict[str, str] = field(default_factory=dict)
    listed: set[str] = field(default_factory=set)
    shapes: dict[str, list[ShapeSource]] = field(default_factory=dict)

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

    def fail(self, file: str, reason: str, photos: Sequence[str] = ()) -> None:
        problem = Problem(file, reason)
        self.problems.append(problem)
        self.spoiled |= dict.fromkeys(photos, Message(f"{file}: ", reason))
