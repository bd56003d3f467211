"""Which of a photo's words Patchword itself wrote, as keywords or in an export beside it.

Those are not a caption. The journal knows of this computer's writes, and a file's marks of any.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from patchword_core.files import file_digest
from patchword_core.folder.companions import match_companions
from patchword_core.folder.listing import FolderContents
from patchword_core.folder.recogniser import Recogniser
from patchword_core.formats.xmp.marks import KeywordMarks
from patchword_core.options import BySource, SourceKind
from patchword_core.progress import Progress
from patchword_core.store.catalog.words import chosen_words, stored_decimals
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
    """What Patchword wrote for one file.

    `words` are the keys of all of it, and `guesses` of what was only suggested at the time.
    `exports` holds the accepted words of each source that is an unedited export. `partial` and
    `stands_for` are as in `KeywordMarks`, by key.
    """

    words: set[str] = field(default_factory=set)
    guesses: set[str] = field(default_factory=set)
    exports: dict[SourceKind, list[str]] = field(default_factory=dict)
    partial: set[str] = field(default_factory=set)
    stands_for: dict[str, str] = field(default_factory=dict)
    marked_as_renamed: list[str] = field(default_factory=list)

    @classmethod
    def pooled(cls, several: Sequence["WrittenWords"]) -> "WrittenWords":
        """What was written for any of these files. An export stays with its own file."""
        pooled = cls()
        for one in several:
            pooled.add(one.words, one.guesses)
            pooled.partial.update(one.partial)
            pooled.stands_for.update(one.stands_for)
        return pooled

    def add(self, words: Iterable[str], guesses: Iterable[str] = ()) -> None:
        self.words.update(map(word_key, words))
        self.guesses.update(map(word_key, guesses))

    def keywords(self, by_source: BySource) -> Iterator[FileKeyword]:
        for text in (word for kind in _KEYWORDS for word in by_source.get(kind, ())):
            key = word_key(text)
            word = self.stands_for.get(key, text)
            yield FileKeyword(text, word, key in self.guesses, key in self.partial)

    def without_guesses(self, by_source: BySource) -> tuple[str, ...]:
        """The words less the guesses, source by source: a guess may be in a real caption too."""
        own: list[str] = []
        for kind, words in by_source.items():
            if kind in _KEYWORDS and (self.guesses or self.stands_for):
                own += (one.word for one in self.keywords({kind: words}) if not one.suggested)
            else:
                own += self.exports.get(kind, words)
        return tuple(dict.fromkeys(own))


def written_state(stores: Stores, folder: Path, renamed: Sequence[str]) -> object:
    """All that captions and written words depend on, besides the folder's own files and photos.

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
        chosen = sorted(chosen_words(db, folder).intersection(renamed))
        decimals = sorted(stored_decimals(db, folder))
    return writes, gone, chosen, decimals, stores.ledger.count_companions()


class WrittenSearch:
    """Looks in the journal, the marks and the list of exports for what was written.

    Afterwards, `linked` are the files whose answer depends on other files or bears on theirs, and
    `locked` those whose export could not be opened.
    """

    def __init__(
        self,
        stores: Stores,
        folder: Path,
        captions: Mapping[str, BySource],
        progress: Progress,
        listing: FolderContents,
    ) -> None:
        self._folder, self._captions, self._progress = folder.resolve(), captions, progress
        self._stores, self._listing = stores, listing
        self.found: defaultdict[str, WrittenWords] = defaultdict(WrittenWords)
        self.linked: set[str] = set()
        self.locked: set[str] = set()

    def run(self, marks: Mapping[str, Sequence[str]]) -> defaultdict[str, WrittenWords]:
        self._add_keywords()
        self._add_marks(marks)
        self._add_exports()
        return self.found

    def _add_keywords(self) -> None:
        """Add the journal's words by path, or by photo where that is no longer at its path."""
        root = f"{self._folder.as_posix().rstrip('/')}/"
        for path, digest, words, guesses in self._stores.journal.written():
            file = path.removeprefix(root)
            if file in self._captions and not (guesses and self._is_elsewhere(digest, file)):
                self.found[file].add(words, guesses)
            elif digest and (path.startswith(root) or not os.path.lexists(path)):
                self.linked.add(file)
                for other in self._files_by_digest.get(digest, ()):
                    if os.path.lexists(path):
                        self.linked.add(other)
                    # A copy from before the write is the same photo, but has none of the keywords.
                    if any(kind in self._captions[other] for kind in _KEYWORDS):
                        self.found[other].add(words, guesses)

    def _add_marks(self, marks: Mapping[str, Sequence[str]]) -> None:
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

    def _add_exports(self) -> None:
        """Add the unedited exports. One that someone has changed is theirs, with all its words."""
        ledger = self._stores.ledger
        for kind, suffix in _EXPORTS.items() if ledger.count_companions() else ():
            files = [file for file, by_source in self._captions.items() if kind in by_source]
            if not files:
                continue
            beside = match_companions(self._listing, suffix).of
            for file in files:
                if export := self._export(ledger, file, beside.get(file, [])):
                    accepted = [word for word in export.words if word not in export.guesses]
                    self.found[file].exports[kind] = accepted
                    self.found[file].add(accepted)

    def _export(self, ledger: ExportLedger, file: str, beside: list[str]) -> Companion | None:
        self._progress.checkpoint()
        paths, photo = [self._folder / name for name in beside], self._digests.get(file, "")
        try:
            exports = [ledger.companion(photo, path, file_digest(path)) for path in paths]
        except OSError:
            self.locked.add(file)
            return None
        return exports[0] if exports and all(exports) else None

    def _is_elsewhere(self, digest: str, file: str) -> bool:
        """Whether the photo now has another name and another has this one, as after renumbering."""
        return self._digests.get(file) != digest and digest in self._files_by_digest

    @cached_property
    def _chosen(self) -> set[str]:
        with self._stores.catalog.reading() as db:
            return chosen_words(db, self._folder)

    @cached_property
    def _files_by_digest(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for file, digest in self._digests.items():
            files[digest].append(file)
        return files

    @cached_property
    def _digests(self) -> dict[str, str]:
        return Recogniser(self._stores.catalog, self._folder).digests(
            list(self._captions), self._progress
        )
