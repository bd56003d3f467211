import pytest
from PIL import ExifTags, Image

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.images.position import exif_position, xmp_position
from patchword_core.store.stores import Stores

SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="33,51.6S">
<exif:GPSLongitude>151,12,36E</exif:GPSLongitude></rdf:Description></rdf:RDF></x:xmpmeta>"""
GPS = {1: "N", 2: (52.0, 12.0, 0.0), 3: "W", 4: (1.0, 30.0, 0.0)}


def test_a_position_comes_from_the_sidecar_or_else_from_the_photo(tmp_path):
    exif, image = Image.Exif(), Image.new("RGB", (32, 32))
    exif[ExifTags.IFD.GPSInfo] = GPS
    image.save(tmp_path / "camera.jpg", exif=exif)
    image.save(tmp_path / "corrected.jpg", exif=exif)
    (tmp_path / "corrected.xmp").write_text(SIDECAR)
    image.save(tmp_path / "inside.jpg", xmp=SIDECAR.encode())
    image.save(tmp_path / "none.jpg")
    for only_changed in (False, True):
        photos = scan_folder(Stores(), tmp_path, only_changed=only_changed).photos
        sydney = (-33.86, 151.21)
        assert [photo.position for photo in photos] == [(52.2, -1.5), sydney, sydney, None]


@pytest.mark.parametrize(
    "damage", [{2: None}, {2: "north"}, {2: (95, 0, 0)}, {4: (float("nan"),)}, {2: (0,), 4: (0,)}]
)
def test_an_unsound_position_is_none(damage):
    assert exif_position(GPS | damage) is None


def test_half_a_position_is_none():
    assert xmp_position(b'exif:GPSLatitude="33,51.6S"') is None
