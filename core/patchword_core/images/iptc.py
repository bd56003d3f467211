"""The records of an IPTC (IIM) block."""

from typing import TypeAlias

# Each data set's values, by its record number and its own.
Records: TypeAlias = dict[tuple[int, int], list[bytes]]

KEYWORD, CAPTION = (2, 25), (2, 120)
KEYWORD_BYTES = 64
_CHARACTER_SET, _UTF8 = (1, 90), b"\x1b%G"
# Previews and other data that is not text have the numbers from here on.
_FIRST_BINARY = 200


def read_records(data: bytes) -> Records:
    """The data sets of a block, as far as it is sound."""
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


def declares_utf8(records: Records) -> bool:
    return records.get(_CHARACTER_SET) == [_UTF8]


def text_values(records: Records) -> list[bytes]:
    """The values of all the data sets that hold text."""
    return [
        value
        for (record, number), values in records.items()
        if record == 2 and 0 < number < _FIRST_BINARY
        for value in values
    ]


def cut_keyword(word: str) -> str:
    """The word, cut to as many whole characters as IPTC allows a keyword."""
    return word.encode()[:KEYWORD_BYTES].decode(errors="ignore").strip()
