import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from patchword_core.errors import UnreadableFile
from patchword_core.images.loading import load_image
from patchword_core.images.stripping import without_metadata
from support.photo_edits import scene

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def private_photo(path, orientation=1, **options):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.Artist], exif[ExifTags.Base.Orientation] = "secret", orientation
    text.add_text("Author", "secret")
    hidden = {"exif": exif, "pnginfo": text, "xmp": b"<x>secret</x>", "comment": b"secret"}
    scene(0, (90, 60)).save(path, icc_profile=PROFILE, **hidden, **options)
    path.write_bytes(path.read_bytes() + b"a secret film")
    return path


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", {}),
        ("a.jpg", {"progressive": True}),
        ("a.jpg", {"restart_marker_blocks": 2}),
        ("a.png", {}),
    ],
)
def test_only_the_pixels_their_profile_and_their_turn_stay(tmp_path, name, options, orientation):
    path = private_photo(tmp_path / name, orientation, **options)
    (copy := tmp_path / f"copy of {name}").write_bytes(stripped := without_metadata(path))
    assert b"secret" not in stripped
    assert Image.open(io.BytesIO(stripped)).info["icc_profile"] == PROFILE
    assert np.array_equal(load_image(copy, 90).pixels, load_image(path, 90).pixels)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, name):
    path = private_photo(tmp_path / name)
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(UnreadableFile, match="truncated"):
        without_metadata(path)


def test_other_formats_are_not_stripped(tmp_path):
    assert without_metadata(private_photo(tmp_path / "a.webp")) is None
