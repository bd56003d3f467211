"""Caption files as text."""

import re
from dataclasses import dataclass
from pathlib import Path

import chardet

from patchword_core.errors import UnreadableFile
from patchword_core.files.limits import read_limited

# Unicode, and the code pages in which Excel and Notepad save. A few words cannot tell cp1250
# from the far commoner cp1252, so it has to be named.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030",
)  # fmt: skip


@dataclass(frozen=True)
class Text:
    """`doubt` is set when the encoding is a guess, for the user to check."""

    content: str
    doubt: str | None


def read_text(path: Path, limit: int, encoding: str | None) -> Text:
    return decode(read_limited(path, limit), encoding)


def decode(data: bytes, encoding: str | None) -> Text:
    used = (
        encoding
        or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    )
    if used is None:
        raise UnreadableFile("It does not hold text. If it should, name its --encoding.")
    try:
        content = data.decode(used).lstrip("\ufeff")
    except UnicodeError as error:
        raise UnreadableFile(
            f"It is not {used} text. Save it as UTF-8, or name its --encoding."
        ) from error
    if encoding or used.lower().startswith("utf") or content.isascii():
        return Text(content, None)
    example = re.findall(r"\w{0,20}[^\x00-\x7f]\w{0,20}", content)[0]
    return Text(
        content,
        f"It is not UTF-8, and was read as {used}. If “{example}” looks wrong, save it as UTF-8 "
        "or name its --encoding, such as cp1250 for Central European text.",
    )
