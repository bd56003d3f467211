"""What the user is told of a write of keywords, or of its undoing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from patchword_core.phrasing import counted, listed
from patchword_core.records import Problem


@dataclass(frozen=True)
class Outdated:
    """Keywords that a file should no longer have, each with its new name, or None if it goes."""

    names: Mapping[str, str | None] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def removed(self) -> list[str]:
        return [word for word, name in self.names.items() if name is None]

    @property
    def renamed(self) -> dict[str, str]:
        return {word: name for word, name in self.names.items() if name is not None}

    def staying(self, keywords: Sequence[str]) -> list[str]:
        return [word for word in keywords if word not in self.names]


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
    outdated: Outdated = field(default_factory=Outdated)

    @property
    def contents(self) -> tuple[str, ...]:
        """What a preview lists as added."""
        if not (self.words or self.completes or self.outdated):
            return ("(which keywords have been reviewed)",)
        return self.words + ("(the photo's own metadata)",) * self.completes

    def described(self, *, undone: bool = False) -> str:
        """The change in one line, such as `+ tern; gull   - kelp   Bycicle → Bicycle`."""
        way = -1 if undone else 1
        renames = [" → ".join(pair[::way]) for pair in self.outdated.renamed.items()]
        signs, lists = ["+ ", "- "][::way], (self.contents, self.outdated.removed, renames)
        parts = zip([*signs, ""], lists, strict=True)
        return "   ".join(sign + "; ".join(words) for sign, words in parts if words)


@dataclass(frozen=True)
class KeywordReport:
    """The changes to a folder's files, made or planned.

    `unchanged` counts the photos that need no change, and `missing` the files that an undo could
    not find. `left` counts the outdated keywords that stay because the write is no sync.
    """

    changes: tuple[KeywordChange, ...] = ()
    unchanged: int = 0
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    missing: int = 0
    left: int = 0

    @property
    def keywords(self) -> int:
        """The number of words added. One that goes into several files of a photo counts once."""
        return len({(change.file, word) for change in self.changes for word in change.words})

    @property
    def completed(self) -> int:
        return sum(change.completes for change in self.changes)

    @property
    def removed(self) -> int:
        return len({(one.file, word) for one in self.changes for word in one.outdated.removed})

    @property
    def renamed(self) -> int:
        return len({(one.file, word) for one in self.changes for word in one.outdated.renamed})

    @property
    def only_marked(self) -> int:
        """The number of files in which nothing changes but the marks on their keywords."""
        return sum(not (one.words or one.completes or one.outdated) for one in self.changes)

    def summary(self, *, planned: bool, undone: bool = False) -> str:
        """A sentence on a sync or its undoing: `Removed 2 keywords and renamed 1 keyword`."""
        added, removed = (self.removed, self.keywords) if undone else (self.keywords, self.removed)
        verbs = ("add", "remove", "rename") if planned else ("added", "removed", "renamed")
        counts = zip(verbs, (added, removed, self.renamed), strict=True)
        text = listed([f"{verb} {counted(count, 'keyword')}" for verb, count in counts if count])
        return f"{'would ' * planned}{text}".capitalize()
