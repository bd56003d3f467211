"""All of a photo's EXIF tags, from any kind of file."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from PIL import ExifTags, Image

from patchword_core.files.images.formats import is_raw
from patchword_core.files.images.loading import open_header
from patchword_core.files.images.opening import open_photo_file
from patchword_core.files.images.orientation import read_exif

_SEARCHED_BYTES = 1_000_000
# Canon's CR3 keeps each directory as a TIFF block of its own. Fujifilm's RAF has a JPEG's.
_BLOCK = re.compile(rb"(CMT[124]|Exif\0\0|\0TTW....)(?=II\*\0|MM\0\*)", re.DOTALL)


@dataclass(frozen=True)
class ExifDirectories:
    """Values by tag number, as Pillow gives them. `main` joins IFD0 and the Exif directory."""

    main: Mapping[int, Any] = field(default_factory=dict)
    gps: Mapping[int, Any] = field(default_factory=dict)

    @property
    def stars(self) -> int | None:
        return stars if isinstance(stars := self.main.get(ExifTags.Base.Rating), int) else None


def read_exif_tags(path: Path) -> ExifDirectories:
    with open_photo_file(path) as stream:
        if is_raw(path.name):
            return _from_raw(stream)
        image, _ = open_header(stream, path.name)
        return _directories(read_exif(image))


def _from_raw(stream: BinaryIO) -> ExifDirectories:
    start = stream.read(_SEARCHED_BYTES)
    if start[:4] in (b"II*\0", b"MM\0*"):
        stream.seek(0)
        exif = Image.Exif()
        with suppress(Exception):
            exif.load_from_fp(stream)
        return _directories(exif)
    # Olympus and Panasonic change only TIFF's magic number.
    if start[:4] in (b"IIRO", b"IIRS", b"IIU\0", b"MMOR"):
        return _from_block((b"II*\0" if start[:2] == b"II" else b"MM\0*") + start[4:])
    main: dict[int, Any] = {}
    gps: dict[int, Any] = {}
    for found in _BLOCK.finditer(start):
        block = _from_block(start[found.end() :])
        if found[1] == b"CMT4":
            gps = {**block.main, **gps}
        else:
            main, gps = {**block.main, **main}, {**block.gps, **gps}
    return ExifDirectories(main, gps)


def _from_block(data: bytes) -> ExifDirectories:
    exif = Image.Exif()
    with suppress(Exception):
        exif.load(data)
    return _directories(exif)


def _directories(exif: Image.Exif) -> ExifDirectories:
    """A damaged directory, which can raise anything, is one that no program shows."""
    main: dict[int, Any] = {}
    gps: dict[int, Any] = {}
    with suppress(Exception):
        main.update(exif)
        main.update(exif.get_ifd(ExifTags.IFD.Exif))
    with suppress(Exception):
        gps.update(exif.get_ifd(ExifTags.IFD.GPSInfo))
    return ExifDirectories(main, gps)
