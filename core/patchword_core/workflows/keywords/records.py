"""What the user is told of a write of keywords, or of its undoing."""

from dataclasses import dataclass

from patchword_core.records import Problem


@dataclass(frozen=True)
class KeywordChange:
    """Words of the photo `file` that go into, or come out of, `target`: a sidecar or the photo.

    `completes` is set where a sidecar of keywords only also gets the photo's other metadata.
    """

    file: str
    target: str
    words: tuple[str, ...]
    creates: bool
    completes: bool = False

    @property
    def contents(self) -> tuple[str, ...]:
        """What a preview lists."""
        return self.words + ("(the photo's own metadata)",) * self.completes


@dataclass(frozen=True)
class KeywordReport:
    """The changes to a folder's files, made or planned.

    `unchanged` counts the photos that need no change, `incomplete` the sidecars that are left
    hiding their photos' metadata, and `missing` the files that an undo could not find.
    """

    changes: tuple[KeywordChange, ...] = ()
    unchanged: int = 0
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    incomplete: int = 0
    missing: int = 0

    @property
    def keywords(self) -> int:
        """A word that goes into both a photo and its sidecar counts once."""
        return len({(change.file, word) for change in self.changes for word in change.words})

    @property
    def completed(self) -> int:
        return sum(change.completes for change in self.changes)
