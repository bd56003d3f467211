"""The records of an IPTC (IIM) block."""

from typing import Literal, TypeAlias

# Each data set's values, by its record number and its own.
Records: TypeAlias = dict[tuple[int, int], list[bytes]]

KEYWORD, CAPTION = (2, 25), (2, 120)
KEYWORD_BYTES = 64
_CHARACTER_SET, _UTF8 = (1, 90), b"\x1b%G"
# Previews and other data that is not text have the numbers from here on.
_FIRST_BINARY = 200


def read_records(data: bytes) -> Records:
    records: Records = {}
    position = 0
    while position + 5 <= len(data) and data[position] == 0x1C:
        key = (data[position + 1], data[position + 2])
        length = int.from_bytes(data[position + 3 : position + 5])
        position += 5
        if length & 0x8000:  # the length of the length
            end = position + (length & 0x7FFF)
            length, position = int.from_bytes(data[position:end]), end
        records.setdefault(key, []).append(data[position : position + length])
        position += length
    return records


def encoding_of(records: Records) -> Literal["ascii", "utf-8", "cp1252"]:
    """The encoding that new text must share. With "ascii", any can still be declared."""
    if records.get(_CHARACTER_SET) == [_UTF8]:
        return "utf-8"
    text = b" ".join(
        value
        for (record, number), values in records.items()
        if record == 2 and 0 < number < _FIRST_BINARY
        for value in values
    )
    if text.isascii():
        return "ascii"
    return "utf-8" if text.decode(errors="ignore").encode() == text else "cp1252"


def cut_keyword(word: str) -> str:
    """As many whole characters as a keyword may have."""
    return word.encode()[:KEYWORD_BYTES].decode(errors="ignore").strip()
