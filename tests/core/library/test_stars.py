import pytest

from patchword_core.images.metadata import xmp_stars
from patchword_core.library import Scope, open_library
from patchword_core.store.stores import Stores
from support.intake import dng, tagged_jpeg

EXIF_RATING = 0x4746


def packet(attributes="", elements=""):
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:old='http://ns.adobe.com/xap/1.0/'
 xmlns:MicrosoftPhoto="http://ns.microsoft.com/photo/1.0/" {attributes}>{elements}
</rdf:Description></rdf:RDF></x:xmpmeta>"""


@pytest.mark.parametrize(
    ("attributes", "elements", "stars"),
    [
        ('xmp:Rating="3"', "", 3),
        ("", "<old:Rating> 4.0 </old:Rating>", 4),
        ("xmp:Rating='-1'", "", -1),
        ('MicrosoftPhoto:Rating="1" xmp:Rating="5"', "", 5),
        ('xmp:Rating="2" xmpDM:pick="-1"', "", -1),
        ('xmp:Rating="2" xmpDM:pick="1" digiKam:PickLabel="3"', "", 2),
        ('xmp:Rating="2"', "<digiKam:PickLabel>1</digiKam:PickLabel>", -1),
        ('xmp:Rating="50"', "<exif:ISOSpeedRatings>4</exif:ISOSpeedRatings>", None),
    ],
)
def test_each_programs_spelling_of_a_rating(attributes, elements, stars):
    assert xmp_stars(packet(attributes, elements).encode()) == stars


def test_stars_are_read_searched_and_followed_when_a_sidecar_changes(tmp_path):
    folder = tmp_path / "photos"
    folder.mkdir()
    tagged_jpeg(folder / "camera.jpg", exif={EXIF_RATING: 2})
    tagged_jpeg(folder / "inside.jpg", packet('xmp:Rating="4"'), exif={EXIF_RATING: 1})
    tagged_jpeg(folder / "pair.jpg", packet('xmp:Rating="0"'))
    dng(folder / "pair.dng", packet=packet('xmp:Rating="-1"'))
    tagged_jpeg(folder / "plain.jpg")
    library = open_library(Stores(), folder)
    assert list(map(library.stars, library.files)) == [2, 4, -1, 0]
    assert library.summary().rated == 3
    assert library.tiles(library.files, Scope(stars=(0, 2))).files == ["camera.jpg", "plain.jpg"]
    for query, files in {
        "stars:2": ["camera.jpg", "inside.jpg"],
        "camera stars:2": ["camera.jpg"],
        "stars:0 OR stars:-1": ["pair.jpg", "plain.jpg"],
        "-stars:1 -stars:-1": ["plain.jpg"],
    }.items():
        assert library.search(query).files == files

    (folder / "inside.jpg.xmp").write_text(packet('xmp:Rating="0"'), encoding="utf-8")
    library = open_library(Stores(), folder)
    assert list(map(library.stars, library.files)) == [2, 0, -1, 0]
