"""Caption files as text."""

import re
from dataclasses import dataclass
from pathlib import Path

import chardet

from patchword_core.errors import UnreadableFile
from patchword_core.formats.text.languages import windows_code_page
from patchword_core.limits import read_limited
from patchword_core.options import CaptionOptions
from patchword_core.remedies import Message, Remedy

# These show in the bytes. The one-byte code pages do not in a few words, so the language picks one.
_EVIDENT_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp932", "cp949", "gb18030",
)  # fmt: skip


@dataclass(frozen=True)
class Text:
    """`doubt` is set when the encoding is a guess, for the user to check."""

    content: str
    doubt: str | None


def read_text(path: Path, limit: int, options: CaptionOptions) -> Text:
    data = read_limited(path, limit)
    encoding = options.encoding
    candidates = (*_EVIDENT_ENCODINGS, windows_code_page(options.language))
    used = (
        encoding
        or chardet.detect(data, include_encodings=candidates, max_bytes=len(data) + 1)["encoding"]
    )
    if used is None:
        raise UnreadableFile("It does not hold text. If it should, name its ", Remedy.ENCODING, ".")
    try:
        content = data.decode(used).lstrip("\ufeff")
    except UnicodeError as error:
        raise UnreadableFile(
            f"It is not {used} text. Save it as UTF-8, or name its ", Remedy.ENCODING, "."
        ) from error
    if encoding or used.lower().startswith("utf") or content.isascii():
        return Text(content, None)
    example = _first_accented_word(content)
    return Text(
        content,
        Message(
            f"It is not UTF-8, and was read as {used}. If “{example}” looks wrong, save "
            "it as UTF-8 or name its ",
            Remedy.ENCODING,
            ", such as cp1250 (Central European) or cp1251 (Cyrillic).",
        ),
    )


def _first_accented_word(text: str) -> str:
    at = next(re.finditer(r"[^\x00-\x7f]", text)).start()
    before = re.split(r"\W", text[max(0, at - 20) : at])[-1]
    return before + re.split(r"[\s,;\"]", text[at : at + 20])[0]
