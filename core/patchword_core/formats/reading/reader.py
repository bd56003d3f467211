"""What a reader of one program's files must do, and what it hands back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import ClassVar, Literal

from patchword_core.errors import UnreadableFile
from patchword_core.folder.companions import clash_reason, match_companions
from patchword_core.formats.reading.context import Reading
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.tables.columns import no_such_column
from patchword_core.formats.tables.layout import column_called
from patchword_core.images.formats import suffix_of
from patchword_core.limits import MAX_TABLE_BYTES
from patchword_core.options import SourceKind
from patchword_core.outlines.geometry.outline import ShapeSource


@dataclass(frozen=True, slots=True)
class Entry:
    """What a file says of one photo.

    `names` are what the photo may be called, the most exact first. A reader that has found it,
    or a RAW+JPEG pair, gives `photos`. `lists` are keywords that are still joined, by heading.
    The `description` serves if there are no words.

    Without words, an `empty` photo shows nothing, and a `listed` one is as a table's blank row.
    Photos of one `site` or `event` are kept together when a model is tested.
    """

    names: Sequence[str] = ()
    words: Sequence[str] = ()
    photos: Sequence[str] = ()
    lists: Mapping[str, str] | None = None
    description: str = ""
    blank: Literal["unknown", "listed", "empty"] = "unknown"
    site: str = ""
    event: str = ""
    shapes: ShapeSource | None = None


class PassedOver(UnreadableFile):
    """The file is sound, and is left out. Files with the same reason share one note."""


class Reader(ABC):
    """One program's files, for the length of one scan. `limit` is the most bytes in a file."""

    name: ClassVar[str]
    kind: ClassVar[SourceKind] = "tables"
    suffixes: ClassVar[tuple[str, ...]]
    limit: ClassVar[int] = MAX_TABLE_BYTES

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self._companions = cache(partial(match_companions, reading.listing))
        self._owners = cache(lambda suffix: self._companions(suffix).owners())

    @abstractmethod
    def recognises(self, file: LabelFile) -> bool:
        """By the marks at its start, so that a damaged or oversized file is still known."""

    @abstractmethod
    def read(self, file: LabelFile) -> Iterable[Entry]:
        """Raises `UnreadableFile`, or whatever a missing or mistyped field raises."""

    def is_wanted(self, file: LabelFile) -> bool:
        """Whether the user's choice of sources takes the file in."""
        return file.options.reads(self.kind)

    def photos_beside(self, file: LabelFile) -> list[str]:
        """The photos in its folder that the file is named after."""
        suffix = suffix_of(file.name)
        clash = self._companions(suffix).clashes.get(file.name)
        return clash or self._owners(suffix).get(file.name, [])

    def owners(self, file: LabelFile) -> list[str]:
        """The same, if they are one photo or a RAW+JPEG pair."""
        photos = self.photos_beside(file)
        if file.name in self._companions(suffix_of(file.name)).clashes:
            raise UnreadableFile(clash_reason(file.name, photos))
        return photos

    def chosen_columns(self, file: LabelFile, header: list[str]) -> list[str]:
        """The headings that the user has chosen. One that is not there may be another file's."""
        names = file.options.word_columns
        columns = {name: column_called(header, name, len(header)) for name in names}
        chosen = [header[column] for column in columns.values() if column is not None]
        for name in (name for name in names if columns[name] is None):
            lacking = no_such_column(name, [f"“{heading}”" for heading in dict.fromkeys(header)])
            if file.is_named and not chosen:
                raise UnreadableFile(lacking)
            self.note(file, lacking, "" if chosen else " Its usual columns were read.")
        return chosen

    def note(self, file: LabelFile, note: str | None, *more: str) -> None:
        self.reading.findings.note(file.name, note, *more)
