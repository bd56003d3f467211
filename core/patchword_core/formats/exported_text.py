"""A `txt` export that holds a model's guesses, read without them."""

from collections.abc import Iterator
from functools import cache

from patchword_core.errors import UnreadableFile
from patchword_core.formats.guesses import read_guesses
from patchword_core.formats.reading.label_file import LabelFile
from patchword_core.formats.reading.reader import Entry, Reader, Reading
from patchword_core.formats.text.separators import split_keywords
from patchword_core.images.formats import without_suffix
from patchword_core.limits import MAX_TEXT_BYTES
from patchword_core.vocabulary.spelling import missing_words


class ExportedText(Reader):
    name, kind, suffixes, limit = "Patchword text", "text", (".txt",), MAX_TEXT_BYTES

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading)
        self._guesses_in = cache(read_guesses)

    def recognises(self, file: LabelFile) -> bool:
        """Whether a guess is left in the file. Without any, it is a caption like any other."""
        try:
            guesses = self._guesses_in(file.path.parent).get(file.path.name)
        except UnreadableFile:
            return True
        if guesses is None:
            return False
        file.limit = self.limit
        words = _words(file)
        return missing_words(words, guesses.words) != missing_words(words) or not (
            words or guesses.words
        )

    def read(self, file: LabelFile) -> Iterator[Entry]:
        guesses = self._guesses_in(file.path.parent)[file.path.name]
        own = missing_words(_words(file), guesses.words)
        yield Entry([without_suffix(file.name)], own, self.owners(file), is_partial=True)


def _words(file: LabelFile) -> list[str]:
    return [word for line in file.text().splitlines() for word in split_keywords(line, ";")]
