"""Turning bytes into text: caption files, and the IPTC and EXIF fields inside photos.

Unicode shows in the bytes, and is taken as such whatever the options say. A one-byte code page
does not show in a few words, so the user's encoding or language picks it.
"""

import codecs
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import chardet

from patchword_core.errors import PatchwordError, UnreadableFile
from patchword_core.formats.text.languages import language_code, windows_code_page
from patchword_core.limits import read_limited
from patchword_core.options import CaptionOptions
from patchword_core.remedies import Message, Remedy

_UTF8 = ("ascii", "utf-8")
_UNICODE = (*_UTF8, "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# These show in a whole file, though not in one keyword.
_EAST_ASIAN = ("cp932", "cp949", "gb18030")


@dataclass(frozen=True)
class Text:
    """A file's text. `doubt` is a note for the user, set when the encoding is a guess."""

    content: str
    doubt: str | None


def read_text(path: Path, limit: int, options: CaptionOptions) -> Text:
    """The text of a file of at most `limit` bytes. Raises `UnreadableFile`."""
    data = read_limited(path, limit)
    used = (
        _evident_encoding(data, _UNICODE)
        or options.encoding
        or _detect(data, _EAST_ASIAN, windows_code_page(options.language))
    )
    if not used:
        raise UnreadableFile("It does not hold text. If it should, name its ", Remedy.ENCODING, ".")
    try:
        content = data.decode(used).lstrip("\ufeff")
    except UnicodeError as error:
        raise UnreadableFile(
            f"It is not {used} text. Save it as UTF-8, or name its ", Remedy.ENCODING, "."
        ) from error
    if options.encoding or used.startswith("utf") or content.isascii():
        return Text(content, None)
    return Text(content, encoding_doubt("It", content, used))


def start_text(data: bytes) -> str:
    """The first bytes of a file as text whose ASCII is right, whatever the encoding."""
    return data.decode(_evident_encoding(data, _UNICODE) or "ascii", "replace").lstrip("\ufeff")


@lru_cache(maxsize=4096)
def field_text(data: bytes, code_page: str) -> str:
    """The text of an IPTC or EXIF field, whose marker of the encoding is too often wrong to heed.

    A letter that the field's length has cut in two is dropped.
    """
    data = data.partition(b"\0")[0]
    return data.decode(field_encoding(data, code_page), "ignore").strip()


def field_encoding(data: bytes, code_page: str) -> str:
    """The encoding of an IPTC or EXIF field: "ascii", "utf-8" or `code_page`."""
    return _evident_encoding(data, _UTF8) or code_page


def field_code_page(options: CaptionOptions) -> str:
    """The encoding of the IPTC and EXIF fields that are not UTF-8.

    A Unicode encoding in the options is meant for the caption files, and says nothing of these.
    """
    try:
        b"text".decode(options.encoding or "utf-8", "ignore")
    except LookupError as error:
        raise PatchwordError(
            f"“{options.encoding}” is not an encoding. Try utf-8, utf-16, cp1252 or cp1250."
        ) from error
    named = codecs.lookup(options.encoding or "utf-8").name
    return windows_code_page(language_code(options.language)) if named.startswith("utf") else named


def encoding_doubt(subject: str, text: str, encoding: str) -> str:
    """A note that asks the user to check the first word of `text` that is not ASCII."""
    at = next(re.finditer(r"[^\x00-\x7f]", text)).start()
    example = re.split(r"\W", text[max(0, at - 20) : at])[-1]
    example += re.split(r"[\s,;\"]", text[at : at + 20])[0]
    return Message(
        f"{subject} is not UTF-8, and was read as {encoding}. If “{example}” looks wrong, save "
        "it as UTF-8 or name its ",
        Remedy.ENCODING,
        ", such as cp1250 (Central European) or cp1251 (Cyrillic).",
    )


# A short file is asked about twice in a row: as its start, and whole.
@lru_cache(maxsize=1)
def _evident_encoding(data: bytes, candidates: tuple[str, ...]) -> str | None:
    """The candidate that the bytes are in, if any. Latin-1 stands in for every code page."""
    found = _detect(data, candidates, "latin-1")
    return found if found in candidates else None


def _detect(data: bytes, candidates: tuple[str, ...], code_page: str) -> str | None:
    """The candidate that the bytes are in, or else the code page. None if they are no text."""
    return chardet.detect(
        data,
        include_encodings=(*candidates, code_page),
        no_match_encoding=code_page,
        max_bytes=len(data) + 1,
        compat_names=False,
    )["encoding"]
