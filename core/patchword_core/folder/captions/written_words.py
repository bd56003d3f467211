"""Which of a photo's words Patchword itself wrote, as keywords or in an export beside it.

Those are not a caption. The journal knows of this computer's writes, and a file's marks of any.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from patchword_core.digests import file_digest
from patchword_core.folder.companions import match_companions
from patchword_core.folder.listing import FolderContents, list_folder
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats.xmp.marks import KeywordMarks
from patchword_core.options import BySource, SourceKind
from patchword_core.progress import Progress
from patchword_core.store.catalog.words import chosen_words
from patchword_core.store.export_ledger import Companion, ExportLedger
from patchword_core.store.stores import Stores
from patchword_core.vocabulary.spelling import word_key

_KEYWORDS: tuple[SourceKind, ...] = ("sidecars", "embedded")
_EXPORTS: dict[SourceKind, str] = {"text": ".txt", "shapes": ".json"}


class FileKeyword(NamedTuple):
    """A keyword in a photo or its sidecar: its `text`, the word behind it, and its marks."""

    text: str
    word: str
    suggested: bool
    partial: bool


@dataclass(frozen=True)
class WrittenWords:
    """Keys of all the words written, and of the keywords that were only suggestions at the time.

    `exports` holds the accepted words of each source that is an unedited export. `partial` and
    `stands_for` are as in `KeywordMarks`, by key.
    """

    words: set[str] = field(default_factory=set)
    guesses: set[str] = field(default_factory=set)
    exports: dict[SourceKind, list[str]] = field(default_factory=dict)
    partial: set[str] = field(default_factory=set)
    stands_for: dict[str, str] = field(default_factory=dict)
    marked_as_renamed: list[str] = field(default_factory=list)

    def add(self, words: Iterable[str], guesses: Iterable[str] = ()) -> None:
        self.words.update(map(word_key, words))
        self.guesses.update(map(word_key, guesses))

    def keywords(self, by_source: BySource) -> Iterator[FileKeyword]:
        for text in (word for kind in _KEYWORDS for word in by_source.get(kind, ())):
            key = word_key(text)
            word = self.stands_for.get(key, text)
            yield FileKeyword(text, word, key in self.guesses, key in self.partial)

    def without_guesses(self, by_source: BySource) -> tuple[str, ...]:
        """Source by source, since a guess may well be in a real caption too."""
        own: list[str] = []
        for kind, words in by_source.items():
            if kind in _KEYWORDS and (self.guesses or self.stands_for):
                own += (one.word for one in self.keywords({kind: words}) if not one.suggested)
            else:
                own += self.exports.get(kind, words)
        return tuple(dict.fromkeys(own))


def read_written_words(
    stores: Stores,
    folder: Path,
    captions: Mapping[str, BySource],
    marks: Mapping[str, Sequence[str]],
    progress: Progress,
) -> defaultdict[str, WrittenWords]:
    search = _Search(stores, folder, captions, progress)
    search.add_keywords()
    search.add_marks(marks)
    search.add_exports()
    return search.found


def written_state(stores: Stores, folder: Path, renamed: Sequence[str]) -> object:
    """All that `read_written_words` depends on, besides the folder's own files and photos.

    `renamed` are the keys that it found `marked_as_renamed`.
    """
    writes = [
        (write, place, stores.journal.extent(write)) for write, place in stores.journal.writes()
    ]
    gone = [
        file
        for write, place, _ in writes
        if not place.is_relative_to(folder)
        for file in stores.journal.files(write)
        if not os.path.lexists(f"{place}/{file}")
    ]
    with stores.catalog.reading() as db:
        chosen = sorted(chosen_words(db).intersection(renamed))
    return writes, gone, chosen, stores.ledger.count_companions()


class _Search:
    def __init__(
        self, stores: Stores, folder: Path, captions: Mapping[str, BySource], progress: Progress
    ) -> None:
        self._folder, self._captions, self._progress = folder.resolve(), captions, progress
        self._stores = stores
        self.found: defaultdict[str, WrittenWords] = defaultdict(WrittenWords)

    def add_keywords(self) -> None:
        """By path, or by photo where the one that was written to is no longer at its path."""
        root = f"{self._folder.as_posix().rstrip('/')}/"
        moved: defaultdict[str, WrittenWords] = defaultdict(WrittenWords)
        for path, digest, words, guesses in self._stores.journal.written():
            file = path.removeprefix(root)
            if file in self._captions and not (guesses and self._is_elsewhere(digest, file)):
                self.found[file].add(words, guesses)
            elif digest and (path.startswith(root) or not os.path.lexists(path)):
                moved[digest].add(words, guesses)
        for file, digest in self._digests.items() if moved else ():
            # A copy that was made before the write is the same photo, but has none of the keywords.
            if digest in moved and any(kind in self._captions[file] for kind in _KEYWORDS):
                self.found[file].add(moved[digest].words, moved[digest].guesses)

    def add_marks(self, marks: Mapping[str, Sequence[str]]) -> None:
        for file, items in marks.items():
            read, found = KeywordMarks.read(items), self.found[file]
            found.add(read.suggested, read.suggested)
            found.guesses.difference_update(map(word_key, read.confirmed))
            found.partial.update(map(word_key, read.partial))
            for keyword, word in read.stands_for.items():
                found.marked_as_renamed.append(word_key(keyword))
                # Where the renames are not known, the keyword means just what it says.
                if word_key(keyword) in self._chosen:
                    found.stands_for[word_key(keyword)] = word

    def add_exports(self) -> None:
        """An exported file that someone has changed since is theirs, and all its words count."""
        ledger = self._stores.ledger
        for kind, suffix in _EXPORTS.items() if ledger.count_companions() else ():
            files = [file for file, by_source in self._captions.items() if kind in by_source]
            beside = match_companions(self._listing, suffix).of if files else {}
            for file in files:
                if export := self._export(ledger, file, beside.get(file, [])):
                    accepted = [word for word in export.words if word not in export.guesses]
                    self.found[file].exports[kind] = accepted
                    self.found[file].add(accepted)

    def _export(self, ledger: ExportLedger, file: str, beside: list[str]) -> Companion | None:
        self._progress.checkpoint()
        with suppress(OSError):
            paths, photo = [self._folder / name for name in beside], self._digests.get(file, "")
            exports = [ledger.companion(photo, path, file_digest(path)) for path in paths]
            if exports and all(exports):
                return exports[0]
        return None

    def _is_elsewhere(self, digest: str, file: str) -> bool:
        """Renumbering gives a photo's name to another."""
        return self._digests.get(file) != digest and digest in self._present

    @cached_property
    def _chosen(self) -> set[str]:
        with self._stores.catalog.reading() as db:
            return chosen_words(db)

    @cached_property
    def _present(self) -> set[str]:
        return set(self._digests.values())

    @cached_property
    def _digests(self) -> dict[str, str]:
        return Recogniser(self._stores.catalog, self._folder).digests(
            list(self._captions), self._progress
        )

    @cached_property
    def _listing(self) -> FolderContents:
        return list_folder(self._folder, self._progress)
