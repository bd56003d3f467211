import struct
from datetime import UTC, datetime

import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from patchword_core.images.inspection import inspect_photo
from patchword_core.images.loading import load_image

TEXT, WHEN = "2019:06:14 04:31:02", datetime(2019, 6, 14, 4, 31, 2, tzinfo=UTC).timestamp()


def note(start, at, layout, *parts):
    return {Base.MakerNote: start.ljust(at, b"\0") + struct.pack(layout, *parts) + bytes(20)}


@pytest.mark.parametrize(
    ("first", "inner", "wanted"),
    [
        ({}, note(b"\x01\xf1\x03\0", 22, "<6H", 2, 31, 4, 6, 14, 2019), WHEN),
        ({}, note(b"\x01\xf1\x03\0", 22, ">6H", 2, 31, 4, 6, 14, 2019), WHEN),
        ({}, note(b"RECONYXUF\0", 59, "<5BH", 2, 31, 4, 14, 6, 2019), WHEN),
        ({}, note(b"RECONYXH2\0", 62, "<6H", 2, 31, 4, 14, 6, 2019), WHEN),
        ({}, {Base.MakerNote: b"RECONYXH2\0"}, None),
        ({Base.DateTimeOriginal: TEXT}, {}, WHEN),
        ({}, {Base.DateTimeOriginal: "2019-06-14 04:31:02"}, WHEN),
        ({}, {Base.DateTimeOriginal: "2019/ 6/14  4:31: 2"}, WHEN),
        ({}, {Base.DateTimeOriginal: "0000:00:00 00:00:00"}, None),
        ({Base.DateTime: TEXT}, {}, WHEN),
        ({Base.DateTime: TEXT, Base.Make: "Acorn", Base.Software: "Acorn Ver 1.02"}, {}, WHEN),
        ({Base.DateTime: "2024:01:01 00:00:00"}, {Base.DateTimeOriginal: TEXT}, WHEN),
        # An editor's time of saving is no capture time.
        ({Base.DateTime: TEXT, Base.Make: "EPSON", Base.Software: "GIMP 2.10"}, {}, None),
    ],
)
def test_a_time_outside_its_usual_tag(tmp_path, first, inner, wanted):
    exif = Image.Exif()
    exif.update(first)
    exif.get_ifd(IFD.Exif).update(inner)
    Image.new("RGB", (8, 8)).save(path := tmp_path / "a.jpg", exif=exif)
    assert inspect_photo(path).metadata.captured == load_image(path, 8).captured == wanted
