"""What the user is told of a write of keywords, or of its undoing."""

from dataclasses import dataclass

from patchword_core.records import Problem


@dataclass(frozen=True)
class KeywordChange:
    """Words of the photo `file` that go into, or come out of, `target`: a sidecar or the photo."""

    file: str
    target: str
    words: tuple[str, ...]
    creates: bool


@dataclass(frozen=True)
class KeywordReport:
    """`unchanged` counts the photos that need no change."""

    changes: tuple[KeywordChange, ...] = ()
    unchanged: int = 0
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
