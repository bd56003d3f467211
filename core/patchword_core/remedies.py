"""Messages that name a remedy, which each front end puts in its own terms."""

from collections.abc import Mapping
from enum import Enum
from typing import Self


class Remedy(Enum):
    """A setting or an action that a message points to. Its value is the commands' wording."""

    CAPTIONS = "--captions"
    ENCODING = "--encoding"
    FILE_COLUMN = "--file-column"
    WORD_COLUMN = "--word-column"
    SEPARATOR = "--separator"
    KEYWORDS = "--caption-style keywords"
    SENTENCES = "--caption-style sentences"
    BLANK_IS_EMPTY = "add --blank-is-empty"
    MIN_COUNT = "--min-count"
    KIND = "`patchword words --kind`"
    GROUP_OTHERWISE = "--group-by auto or --group-by folder"
    CLASSIC = "--features classic"
    FROM_SUGGESTIONS = "add --from-suggestions"
    SUGGEST = "`patchword suggest`"
    TRAIN = "`patchword train`"
    CLEAR_CACHE = "Run `patchword cache --clear`"
    SYNC = "add --sync"
    EMBED = "add --embed"
    ANY_FOLDER = "add --any-folder"
    REPLACE_WORK = "add --overwrite"
    DOWNLOAD = "run `patchword scan FOLDER --download`"
    RESTORE = "Run `patchword catalog --restore`"


class Message(str):
    """The text of an error, a note or a problem, joined from text, remedies and errors.

    It reads as the commands print it. Build on one with `Message("Before. ", message)`: an
    f-string would keep the text and lose the remedies.
    """

    parts: tuple[str | Remedy, ...]

    def __new__(cls, *pieces: str | Remedy | Exception) -> Self:
        parts: list[str | Remedy] = []
        for piece in pieces:
            part = piece if isinstance(piece, Remedy) else str(piece)
            parts += part.parts if isinstance(part, Message) else [part]
        message = super().__new__(cls, _joined(parts, {}))
        message.parts = tuple(parts)
        return message

    def __str__(self) -> str:
        # So `str(error)` keeps the remedies too.
        return self

    def worded(self, terms: Mapping[Remedy, str]) -> str:
        """The text in another front end's terms, for the remedies that it offers."""
        return _joined(list(self.parts), terms)


def _joined(parts: list[str | Remedy], terms: Mapping[Remedy, str]) -> str:
    return "".join(terms.get(p, p.value) if isinstance(p, Remedy) else p for p in parts)
