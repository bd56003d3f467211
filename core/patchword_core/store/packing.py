"""Named arrays as bytes: never pickle."""

import io
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from patchword_core.arrays import Arrays
from patchword_core.errors import PatchwordError
from patchword_core.remedies import Remedy


class DamagedRecord(PatchwordError):
    def __init__(self) -> None:
        super().__init__("A record in the catalog is damaged. ", Remedy.RESTORE, ".")


def pack(arrays: Mapping[str, NDArray[Any]], *, compress: bool = True) -> bytes:
    """The arrays in the safetensors format. Uncompressed ones still get zlib's checksum."""
    plain = save({name: np.asarray(array, order="C") for name, array in arrays.items()})
    return zlib.compress(plain, level=int(compress))


def unpack(packed: bytes) -> Arrays:
    try:
        return load(zlib.decompress(packed))
    except (zlib.error, SafetensorError) as error:
        raise DamagedRecord from error


def has_array(packed: bytes, name: str) -> bool:
    """Whether `unpack` would give an array of this name. Only their list is decompressed."""
    try:
        stream = zlib.decompressobj()
        size = int.from_bytes(stream.decompress(packed, 8), "little")
        return f'"{name}"'.encode() in stream.decompress(stream.unconsumed_tail, size)
    except (zlib.error, OverflowError) as error:
        raise DamagedRecord from error


def pack_large(arrays: Mapping[str, Any]) -> bytes:
    """The arrays as NumPy's archive and a checksum. `pack` would hold Python's lock throughout."""
    np.savez(stream := io.BytesIO(), **arrays)
    stream.write(zlib.crc32(stream.getbuffer()).to_bytes(4))
    return stream.getvalue()


def unpack_large(packed: bytes) -> Arrays:
    if zlib.crc32(memoryview(packed)[:-4]).to_bytes(4) != packed[-4:]:
        raise DamagedRecord
    return dict(np.load(io.BytesIO(packed), allow_pickle=False))
