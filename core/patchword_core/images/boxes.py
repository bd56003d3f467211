"""The boxes that HEIC, AVIF, MP4 and MOV files are made of (ISO/IEC 14496-12)."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO


def boxes(stream: BinaryIO) -> Iterator[tuple[bytes, int, int]]:
    """Each outermost box's type, start and end, for as long as their lengths make sense."""
    start, size = 0, stream.seek(0, io.SEEK_END)
    while start + 16 <= size:
        stream.seek(start)
        length, kind, long_length = struct.unpack(">I4sQ", stream.read(16))
        if (length := long_length if length == 1 else length) < 8:
            return
        yield kind, start, start + length
        start += length
