"""What the user can say about their captions. Light enough for a command's start-up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, Self

SourceKind = Literal["tables", "text", "shapes", "sidecars", "embedded", "descriptions", "folders"]
BySource = Mapping[SourceKind, Sequence[str]]
Style = Literal["auto", "keywords", "sentences"]


@dataclass(frozen=True)
class CaptionOptions:
    """The defaults find everything without being told.

    `file` names the only caption file to read. `sources` narrows what is looked for.
    `separator` is what stands between the keywords in one cell or line. With
    `blank_is_empty`, a photo that is listed with no words shows none; otherwise it is unknown.
    `masks` is a folder of the photos' masks, which only training reads.
    """

    file: str | None = None
    sources: tuple[SourceKind, ...] = ()
    folder_names: bool = False
    style: Style = "auto"
    language: str = "en"
    file_column: str | None = None
    word_columns: tuple[str, ...] = ()
    separator: str | None = None
    encoding: str | None = None
    blank_is_empty: bool = False
    masks: str | None = None

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """The reverse of `dataclasses.asdict` and a trip through JSON."""
        known = {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
        for name in known.keys() & {"sources", "word_columns"}:
            known[name] = tuple(known[name])
        return cls(**known)

    def reads(self, kind: SourceKind) -> bool:
        if kind == "folders":
            return self.folder_names or kind in self.sources
        return kind in self.sources if self.sources else self.file is None
