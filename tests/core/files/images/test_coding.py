import struct

import pytest
from PIL import Image

from patchword_core.files.images import load_image


@pytest.mark.parametrize(
    ("primaries", "transfer", "coded", "expected"),
    [
        # By BT.2408, a grey card is at 38% of either HDR signal. It is 13% of white: 100 in sRGB.
        (9, 16, (97, 97, 97), (100, 100, 100)),
        (9, 18, (97, 97, 97), (100, 100, 100)),
        (9, 16, (255, 255, 255), (255, 255, 255)),
        (12, 13, (187, 105, 62), (200, 100, 50)),
        (1, 13, (187, 105, 62), (187, 105, 62)),
    ],
)
def test_hdr_and_wide_gamut_avif_becomes_srgb(tmp_path, primaries, transfer, coded, expected):
    path = tmp_path / "a.avif"
    Image.new("RGB", (16, 16), coded).save(path, quality=100)
    head, box, rest = path.read_bytes().partition(b"colrnclx")
    path.write_bytes(head + box + struct.pack(">HH", primaries, transfer) + rest[4:])
    assert load_image(path, 16).pixels[8, 8].tolist() == pytest.approx(expected, abs=3)
