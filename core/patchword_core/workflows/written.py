"""Which of a photo's words Patchword itself wrote, as keywords or in an export beside it.

Those are not a caption.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from patchword_core.catalog.export_ledger import ExportLedger
from patchword_core.catalog.keyword_journal import KeywordJournal
from patchword_core.catalog.schema import Catalog
from patchword_core.digests import file_digest
from patchword_core.errors import UnreadableFile
from patchword_core.files.captions.embedded import embedded_keywords
from patchword_core.files.companions import match_companions, match_sidecars
from patchword_core.files.folders import Listing, list_folder
from patchword_core.progress import Progress
from patchword_core.words import word_key
from patchword_core.workflows.identity import Recogniser


@dataclass(frozen=True)
class Written:
    """Word keys: all that were written, and those that were only suggestions at the time."""

    words: set[str] = field(default_factory=set)
    guesses: set[str] = field(default_factory=set)

    def add(self, words: Iterable[str], guesses: Iterable[str]) -> None:
        self.words.update(map(word_key, words))
        self.guesses.update(map(word_key, guesses))


def read_written(folder: Path, files: Sequence[str], progress: Progress) -> dict[str, Written]:
    search = _Search(folder, files, progress)
    search.add_keywords()
    search.add_exports()
    return dict(search.found)


class _Search:
    def __init__(self, folder: Path, files: Sequence[str], progress: Progress) -> None:
        self._folder, self._files, self._progress = folder, files, progress
        self.found: defaultdict[str, Written] = defaultdict(Written)

    def add_keywords(self) -> None:
        """By path, or by picture where the file that was written to is no longer at its path."""
        root = f"{self._folder.resolve().as_posix().rstrip('/')}/"
        here = set(self._files)
        moved: defaultdict[str, Written] = defaultdict(Written)
        with closing(KeywordJournal()) as journal:
            for path, picture, words, guesses in journal.written():
                if path.startswith(root) and path.removeprefix(root) in here:
                    self.found[path.removeprefix(root)].add(words, guesses)
                elif picture and not os.path.lexists(path):
                    moved[picture].add(words, guesses)
        if not moved:
            return
        sidecars = match_sidecars(self._listing).of
        for file, picture in self._pictures.items():
            # A copy that was made before the write has the picture, but none of the keywords.
            if picture in moved and (file in sidecars or _has_keywords(self._folder / file)):
                self.found[file].add(moved[picture].words, moved[picture].guesses)

    def add_exports(self) -> None:
        """An exported file that someone has changed since is theirs, and all its words count."""
        with closing(ExportLedger()) as ledger:
            exported = ledger.companions(self._pictures.values()) if ledger.has_companions() else {}
        for suffix in (".txt", ".json") if exported else ():
            for file, beside in match_companions(self._listing, suffix).of.items():
                self._progress.checkpoint()
                if companions := exported.get(self._pictures.get(file, "")):
                    with suppress(OSError):
                        digests = {file_digest(self._folder / name) for name in beside}
                        for companion in companions:
                            if companion.digest in digests:
                                self.found[file].add(companion.words, companion.guesses)

    @cached_property
    def _pictures(self) -> dict[str, str]:
        return Recogniser(Catalog(), self._folder).pictures(self._files, self._progress)

    @cached_property
    def _listing(self) -> Listing:
        return list_folder(self._folder, self._progress)


def _has_keywords(photo: Path) -> bool:
    with suppress(UnreadableFile):
        return bool(embedded_keywords(photo).words())
    return False
