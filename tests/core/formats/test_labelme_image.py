import base64
import io

import numpy as np
import pytest
from PIL import Image

from patchword_core.formats.labelme import image_data
from patchword_core.images.loading import load_image

TURNED_IN_XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><a tiff:Orientation="6"/></x:xmpmeta>'


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return exif


@pytest.mark.parametrize(
    ("name", "mode", "options", "needs_copy"),
    [
        ("a.jpg", "RGB", {}, False),
        ("a.jpg", "RGB", {"exif": turned()}, False),
        ("a.png", "P", {}, False),
        ("a.tif", "RGB", {}, False),
        ("a.jpg", "RGB", {"xmp": TURNED_IN_XMP}, True),
        ("a.jpg", "CMYK", {}, True),
        ("a.png", "I;16", {}, True),
        ("a.gif", "P", {}, True),
        ("a.avif", "RGB", {"exif": turned()}, True),
    ],
)
def test_a_photo_that_labelme_cannot_show_goes_with_the_file(
    tmp_path, name, mode, options, needs_copy
):
    path = tmp_path / name
    Image.linear_gradient("L").resize((60, 40)).convert(mode).save(path, **options)
    data = image_data(path, 60)
    assert (data is not None) == needs_copy
    if needs_copy:
        copy = np.array(Image.open(io.BytesIO(base64.b64decode(data))), int)
        assert abs(copy - load_image(path, 60).pixels).mean() < 2
