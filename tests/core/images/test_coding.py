import struct

import pytest
from PIL import Image

from patchword_core.images.loading import load_image


@pytest.mark.parametrize(
    ("primaries", "transfer", "coded", "expected"),
    [
        # By BT.2408, white is at 58% of a PQ signal and 75% of HLG. It leaves room for highlights.
        (9, 16, (148, 148, 148), (231, 231, 231)),
        (9, 18, (191, 191, 191), (231, 231, 231)),
        # A quarter of a PQ signal is 5.2 nits.
        (9, 16, (64, 64, 64), (44, 44, 44)),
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
