"""Keywords inside photos and in their sidecars."""

import io
import struct
from xml.sax.saxutils import quoteattr

import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from patchword_core.formats.xmp.parsing import parse_xml
from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.formats.xmp.reading import read_keywords
from patchword_core.formats.xmp.seeding import seeded_packet
from support.intake import (
    dng,
    iptc,
    photos,
    photoshop_resource,
    png_chunk,
    scan,
    tagged_jpeg,
    words,
    write,
    xmp,
)

Tag = ExifTags.Base


def packet_words(packet):
    return read_keywords(parse_xml(packet.encode())).words()


def test_hierarchy_flat_and_iptc_make_three_words(tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", xmp(["Tern", "dusk"], ["Birds|Tern"]), iptc(b"jetty", b"Tern"))
    assert words(tmp_path) == {"a.jpg": ["Birds|Tern", "dusk", "jetty"]}


@pytest.mark.parametrize(
    ("packet", "expected"),
    [
        (xmp(["Places", "Portland, Maine", "Docks", "red_fox", "2019", "R&D"],
             ["Places|Portland, Maine|Docks"]),
         ["Places|Portland, Maine|Docks", "red_fox", "2019", "R&D"]),
        (xmp(["Tern"], tags=["Birds/Tern"]), ["Birds|Tern"]),
        (xmp(["AC/DC"], ["Bands|AC/DC"], ["Bands/AC/DC"]), ["Bands|AC/DC"]),
        (xmp(["b/w"], tags=["b/w"]), ["b/w"]),
        (xmp(["Folk", "changed", "cr2", "darktable", "format"],
             ["darktable|changed", "darktable|format|cr2"]), ["Folk"]),
        (xmp(["Folk", "darktable", "exported", "format", "nef"]), ["Folk"]),
        (xmp(["changed", "format"]), ["changed", "format"]),
        (xmp(["se<!-- -->a"]).replace("&lt;", "<").replace("&gt;", ">"), ["sea"]),
        (xmp(["sea"]).replace("dc:", "ns1:").replace("xmlns:dc", "xmlns:ns1"), ["sea"]),
        (xmp().replace("<rdf:Description>", '<rdf:Description dc:subject="sea">', 1), ["sea"]),
    ],
)  # fmt: skip
def test_packets(packet, expected):
    assert packet_words(packet) == expected


@given(
    st.text(st.characters(exclude_categories=("Cs", "Cc", "Cn")), min_size=1)
    .map(str.strip)
    .filter(bool)
)
def test_any_keyword_in_a_packet_is_read_exactly(word):
    assert packet_words(xmp([word])) == [word]


@pytest.mark.parametrize("suffix", ["jpg", "webp", "avif", "tif", "heic", "dng"])
def test_xmp_in_each_format(tmp_path, suffix):
    packet = xmp(["Łódź", "桜"])
    data = packet.encode() + b"\0"
    if suffix == "dng":
        dng(tmp_path / "a.dng", packet=packet)
    elif suffix == "heic":
        pillow_heif.from_pillow(Image.new("RGB", (8, 8))).save(tmp_path / "a.heic", xmp=data)
    else:
        Image.new("RGB", (8, 8)).save(tmp_path / f"a.{suffix}", xmp=data, tiffinfo={700: data})
    assert words(tmp_path) == {f"a.{suffix}": ["Łódź", "桜"]}


def test_png_text_after_the_pixels(tmp_path):
    records = photoshop_resource(iptc("forêt".encode("latin-1")))
    late = png_chunk(b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0" + xmp(["桜"]).encode())
    late += png_chunk(b"tEXt", b"Raw profile type iptc\0\niptc\n  9\n" + records.hex().encode())
    Image.new("RGB", (8, 8)).save(stream := io.BytesIO(), "PNG")
    (tmp_path / "a.png").write_bytes(stream.getvalue()[:-12] + late + stream.getvalue()[-12:])
    assert words(tmp_path) == {"a.png": ["桜", "forêt"]}


def test_keywords_in_a_jpegs_extended_packet(tmp_path):
    packet, extra = xmp(["sea"]).encode(), b""
    for start in (100, 0):
        piece = packet[start:] if start else packet[:100]
        body = b"http://ns.adobe.com/xmp/extension/\0" + b"0" * 32
        body += struct.pack(">II", len(packet), start) + piece
        extra += b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", extra=extra)
    assert words(tmp_path) == {"a.jpg": ["sea"]}


def test_iptc_in_either_encoding_and_windows_keywords(tmp_path):
    exif = {Tag.XPKeywords: "東京; snow tree\0".encode("utf-16-le")}
    tagged_jpeg(tmp_path / "a.jpg", None, iptc("Łódź".encode(), "café".encode("latin-1")), exif)
    assert words(tmp_path) == {"a.jpg": ["Łódź", "café", "東京", "snow tree"]}


def test_spoiled_copies_in_iptc_are_not_more_words(tmp_path):
    long = "long keyword " * 6 + "end"
    copies = iptc(long.encode()[:64], "VÃ½let".encode(), b"??")
    tagged_jpeg(tmp_path / "a.jpg", xmp([long, "Výlet", "東京"]), copies)
    assert words(tmp_path) == {"a.jpg": [long, "Výlet", "東京"]}


def test_descriptions_serve_photos_without_keywords(tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", xmp(description="Boats at dusk"))
    tagged_jpeg(tmp_path / "b.jpg", records=iptc(caption=b"Frosty trees"))
    tagged_jpeg(tmp_path / "c.jpg", exif={Tag.ImageDescription: "Two cafés".encode()})
    tagged_jpeg(tmp_path / "d.jpg", xmp(["gull"], description="Boats at dusk"))
    expected = {"a.jpg": ["boat", "dusk"], "b.jpg": ["frosty", "tree"], "c.jpg": ["café"]}
    assert words(tmp_path) == expected | {"d.jpg": ["gull"]}
    assert words(tmp_path, sources=("embedded",)) == {"d.jpg": ["gull"]}
    assert words(tmp_path, sources=("descriptions",))["d.jpg"] == ["boat", "dusk"]


@pytest.mark.parametrize(
    "text",
    ["SAMSUNG", "OLYMPUS DIGITAL CAMERA  ", "SONY DSC", "Acme", "DC0003M", "default",
     "DCIM\\100GOPRO\\GOPR0001.JPG", "Created with GIMP",
     "ACME", "OTHER DIGITAL GAME CAMERA", "Other Trail Camera", "Type=N, Mode=P, DE=None",
     "Acme M-9 game camera", "M2E6L0-0R350B362",
     "ACME RANGER X2", "ACME CAMERA PICTURES", "IMG_1234.JPG", "Processed with MOLDIV",
     "<KENOX S1 / Acme S1>", "Scanned by VueScan", "Scanned with Epson Perfection V600",
     "Temp: 21C Battery: 90", "Exif_JPEG_420", '{"shape": [8, 12]}'],
)  # fmt: skip
def test_what_cameras_write_is_no_caption(tmp_path, text):
    tagged_jpeg(tmp_path / "a.jpg", exif={Tag.ImageDescription: text, Tag.Make: "Acme"})
    assert words(tmp_path) == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Girl with a digital camera", ["girl", "digital", "camera"]),
        ("acme", ["acme"]),
        ("Game", ["game"]),
        ("Scanned by VueScan. Two boats", ["scan", "VueScan", "boat"]),
        ("Species: fox", ["species", "fox"]),
        ("Deer: 3, Boar: 1", ["deer", "Boar"]),
        ("<3 my dog", ["dog"]),
        ('<p>Two <a href="/x">boats</a> at dusk &amp; gulls</p>&nbsp;', ["boat", "dusk", "gull"]),
    ],
)
def test_what_people_write_about_cameras_is_a_caption(tmp_path, text, expected):
    tagged_jpeg(tmp_path / "a.jpg", exif={Tag.ImageDescription: text, Tag.Make: "Acme"})
    assert words(tmp_path) == {"a.jpg": expected}


@pytest.mark.parametrize(
    ("keywords", "comment", "packet", "expected"),
    [
        ("N", "0.9.1", None, []),
        ("v01.02.0300;1.3.0;single", "Type=N, Mode=P, DE=None", None, []),
        ("N;seal;2019", "0.9.1", None, ["seal", "2019"]),
        ("N", "0.9.1", xmp(["N"]), ["N"]),
        ("A;single", "", None, ["A", "single"]),
        *((word, "", None, [word]) for word in ("山水", "海", "ねこ", "おかあさん", "海A", "臺灣")),
    ],
)
def test_a_cameras_mode_is_no_keyword(tmp_path, keywords, comment, packet, expected):
    texts = {Tag.XPKeywords: keywords, Tag.XPComment: comment}
    exif = {tag: f"{text}\0".encode("utf-16-le") for tag, text in texts.items()}
    tagged_jpeg(tmp_path / "a.jpg", packet, exif=exif | {Tag.Make: "Acme"})
    assert words(tmp_path).get("a.jpg", []) == expected


def test_a_cameras_text_stays_out_of_a_new_sidecar(tmp_path):
    exif = {
        Tag.Make: "Acme",
        Tag.ImageDescription: "ACME TRAIL CAMERA",
        Tag.XPTitle: b"Capture 12\0\0",
        Tag.XPComment: b"A1 B0 | Exposure: 120 mS | Waxing moon\0",
        Tag.XPKeywords: b"red fox;snow\0",
        Tag.XPAuthor: "山田\0".encode("utf-16-le"),
    }
    tagged_jpeg(tmp_path / "a.jpg", exif=exif)
    packet = seeded_packet([PhotoMetadata(tmp_path / "a.jpg", "cp1252")])
    names = "dc:title", "dc:description", "exif:UserComment", "dc:creator"
    assert list(map(packet.text, names)) == ["", "", "", "山田"]
    assert packet.lists()["dc:subject"] == words(tmp_path)["a.jpg"] == ["red fox", "snow"]
    assert words(tmp_path, sources=("descriptions",)) == {}


def test_sidecars_of_either_name_join_the_photos_own_keywords(tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", records=iptc(b"Tern", b"jetty"))
    write(tmp_path / "a.jpg.xmp", xmp(paths=["Birds|Tern"]))
    write(tmp_path / "a.XMP", xmp(["dusk"]), "utf-16")
    assert words(tmp_path) == {"a.jpg": ["Birds|Tern", "dusk", "jetty"]}


def test_photos_of_one_name_keep_their_own_sidecars(tmp_path):
    photos(tmp_path, "north/0001.jpg", "south/0001.jpg")
    write(tmp_path / "north/0001.xmp", xmp(["fox"]))
    write(tmp_path / "south/0001.jpg.xmp", xmp(["boat"]))
    assert words(tmp_path) == {"north/0001.jpg": ["fox"], "south/0001.jpg": ["boat"]}


def test_a_clash_on_one_sidecar_is_reported_and_gives_no_words(tmp_path):
    dng(tmp_path / "pier.NEF")
    dng(tmp_path / "pier.CR2")
    write(tmp_path / "pier.xmp", xmp(["gull"]))
    assert words(tmp_path) == {}
    reasons = {problem.file: problem.reason for problem in scan(tmp_path).problems}
    assert "pier.CR2 or pier.NEF" in reasons["pier.xmp"]


def test_a_raw_and_jpeg_pair_is_one_photo_in_training(tmp_path):
    dng(tmp_path / "pier.dng", packet=xmp(["raw"]))
    photos(tmp_path, "pier.JPG")
    write(tmp_path / "pier.xmp", xmp(["gull"]))
    found = scan(tmp_path)
    assert [photo.twin_of for photo in found.photos] == [None, "pier.JPG"]
    assert list(found.captioned.items()) == [("pier.JPG", ("gull", "raw"))]
    (tmp_path / "pier.JPG").write_bytes(b"")
    found = scan(tmp_path)
    assert not found.shots
    assert [problem.file for problem in found.problems] == ["pier.JPG"]


def test_malformed_xmp_is_reported_and_the_photo_keeps_its_other_words(tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", records=iptc(b"jetty"))
    write(tmp_path / "a.xmp", xmp(["gull"])[:-9])
    tagged_jpeg(tmp_path / "b.jpg", xmp(["gull"]).replace("gull", "R&D"), iptc(b"pier"))
    assert words(tmp_path) == {"a.jpg": ["jetty"], "b.jpg": ["pier"]}
    problems = scan(tmp_path).problems
    assert {p.file for p in problems if "not well-formed" in p.reason} == {"a.xmp", "b.jpg"}


@pytest.mark.parametrize(
    ("packet", "stored", "expected"),
    [
        (None, [b"barge,lock gate"], ["barge", "lock gate"]),
        (None, [b"heron, reed"], ["heron", "reed"]),
        (None, [b"Kahn, Kanal, Reiher"], ["Kahn", "Kanal", "Reiher"]),
        (None, [b"Portland, Maine; quay"], ["Portland, Maine", "quay"]),
        (None, [b"Portland, Maine"], ["Portland, Maine"]),
        (None, [b"1,000 Islands", b"red, dark"], ["1,000 Islands", "red, dark"]),
        (xmp(["Heron", "Reed bed"]), [b"Heron, Reed b"], ["Heron", "Reed bed"]),
        (xmp(["a,b"]), [b"a,b"], ["a,b"]),
    ],
)
def test_a_list_joined_into_one_iptc_keyword(tmp_path, packet, stored, expected):
    tagged_jpeg(tmp_path / "a.jpg", packet, iptc(*stored))
    assert words(tmp_path) == {"a.jpg": expected}


def test_acdsees_categories_count_unless_they_are_digikams_copy(tmp_path):
    tree = '<Categories><Category Assigned="0">Birds<Category Assigned="1">Tern</Category>'
    fields = (
        '<rdf:Description xmlns:acdsee="http://ns.acdsee.com/iptc/1.0/" acdsee:keywords="dusk" '
        f"acdsee:categories={quoteattr(tree + '</Category></Categories>')}/></rdf:RDF>"
    )
    tagged_jpeg(tmp_path / "a.jpg", xmp(["Tern", "quay"]).replace("</rdf:RDF>", fields))
    tagged_jpeg(tmp_path / "b.jpg", xmp(tags=["quay"]).replace("</rdf:RDF>", fields))
    assert words(tmp_path) == {"a.jpg": ["Birds|Tern", "quay", "dusk"], "b.jpg": ["quay"]}


def test_a_phones_code_for_its_mode_is_no_caption(tmp_path):
    for text in ("rhdr", "_cuva", "sdr_HDRB", "smart", "fox"):
        tagged_jpeg(tmp_path / f"{text}.jpg", exif={Tag.ImageDescription: text, Tag.Make: "HUAWEI"})
    assert words(tmp_path) == {"fox.jpg": ["fox"]}
