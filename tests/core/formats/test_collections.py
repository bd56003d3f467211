"""Google Takeout, ExifTool's JSON, Tropy and Omeka."""

import json

import pytest

from support.intake import scan, words, write, xmp
from support.label_files import lay_out, table, takeout

LONG = "A_very_long_name_that_a_scanner_gave_to_this_one_photo"


@pytest.mark.parametrize(
    ("file", "title", "expected"),
    [
        ("a.jpg.json", "a.jpg", ["a-edited.jpg", "a.jpg"]),
        ("a.json", "a.jpg", ["a-edited.jpg", "a.jpg"]),
        ("a.jpg(1).json", "a.jpg", ["a(1).jpg"]),
        ("a.jpg.supplemental-me(1).json", "a.jpg", ["a(1).jpg"]),
        ("a(1).jpg.s.json", "a(1).jpg", ["a(1).jpg"]),
        ("it_s.jpg.supplemental-metadata.json", "it's.jpg", ["it_s.jpg"]),
        (f"{LONG[:46]}.json", f"{LONG}.jpg", [f"{LONG[:47]}.jpg"]),
        ("film.mkv.json", "film.mkv", []),
    ],
)
def test_takeout_names(tmp_path, file, title, expected):
    names = ("a.jpg", "a(1).jpg", "a-edited.jpg", "it_s.jpg", f"{LONG[:47]}.jpg")
    album = {"title": "Trip", "description": "All the boats", "access": "protected"}
    files = {f"Trip/{file}": takeout(title, "A gull"), "Trip/Metadaten.json": json.dumps(album)}
    found = scan(lay_out(tmp_path, files, "Other/a.jpg", *(f"Trip/{name}" for name in names)))
    assert found.captioned == {f"Trip/{name}": ("gull",) for name in expected}
    assert found.problems == () and bool(found.unread) != bool(expected)


def test_a_takeout_album_may_be_spread_over_archives(tmp_path):
    files = {f"1/Trip/{name}.json": takeout(name, "A gull") for name in ("a.jpg", "b.jpg")}
    lay_out(tmp_path, files, "2/Trip/a.jpg", "2/Home/b.jpg")
    assert words(tmp_path) == {"2/Trip/a.jpg": ["gull"]}


def test_a_takeout_description_yields_to_keywords(tmp_path):
    files = {"a.jpg.json": takeout("a.jpg", "A gull"), "a.xmp": xmp(["tern"])}
    assert words(lay_out(tmp_path, files, "a.jpg")) == {"a.jpg": ["tern"]}


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"XMP-dc:Subject": ["Tern", 2019], "XMP-lr:HierarchicalSubject": "Birds|Tern"},
         ["Birds|Tern", "2019"]),
        ({"XMP": {"Subject": "Portland, Maine"}, "IPTC": {"Keywords": "Portland, Maine"}},
         ["Portland, Maine"]),
        ({"Keywords": {"desc": "Keywords", "val": "heron,reed"}}, ["heron", "reed"]),
        ({"XPKeywords": "heron;reed", "Category": "NEW", "Comment": "v2"}, ["heron", "reed"]),
        ({"Subject": "Výlet", "Keywords": "VÃ½let"}, ["Výlet"]),
        ({"Caption-Abstract": "Boats at dusk"}, ["boat", "dusk"]),
        ({"ImageDescription": "OLYMPUS DIGITAL CAMERA"}, None),
    ],
)  # fmt: skip
def test_exiftools_ways_to_print_tags(tmp_path, tags, expected):
    lay_out(tmp_path, {"metadata.json": json.dumps([{"SourceFile": "a.jpg", **tags}])}, "a.jpg")
    assert words(tmp_path).get("a.jpg") == expected


@pytest.mark.parametrize("source", ["tables", "sidecars"])
def test_exiftools_listing_is_both_a_table_and_keywords(tmp_path, source):
    listing = json.dumps([{"SourceFile": "a.jpg", "Keywords": ["heron", "reed"]}])
    lay_out(tmp_path, {"metadata.json": listing}, "a.jpg")
    assert words(tmp_path, sources=(source,)) == {"a.jpg": ["heron", "reed"]}


def test_each_photo_of_a_tropy_item_gets_its_tags(tmp_path):
    tropy, dc = "https://tropy.org/v1/tropy#", "http://purl.org/dc/elements/1.1/"
    photo = (f"{tropy}path", f"{tropy}note")
    text = table(
        (f"{dc}subject", f"{dc}description", f"{tropy}tag", *photo, *photo),
        (
            "Portland, Maine; Ships",
            "",
            "quay",
            "/x/box1/1.jpg",
            "Front",
            "/x/b.jpg",
            "",
            "/x/c.jpg",
        ),
        ("", "Two boats.", "", "/x/box2/1.jpg"),
    )
    lay_out(tmp_path, {"export.csv": text}, "box1/1.jpg", "box2/1.jpg", "back/b.jpg", "c.jpg")
    names = "back/b.jpg", "box1/1.jpg", "c.jpg"
    item = {name: ["quay", "Portland, Maine", "Ships"] for name in names}
    assert words(tmp_path) == item | {"box2/1.jpg": ["boat"]}
    assert len({photo.origin for photo in scan(tmp_path).photos if photo.file in item}) == 1


def test_omeka_s_finds_photos_by_their_stored_or_their_own_names(tmp_path):
    media = json.dumps({"o:source": "fête.jpg"}) + ";" + json.dumps({"o:source": "b.jpg"})
    text = table(
        ("o:id", "dcterms:subject", "dcterms:relation", "media:link", "media:full"),
        (1, "Portland, Maine;Ships", "c.jpg", "9f1.jpg;9f2.jpg;", media, "{}"),
        (2, "Trams | Streets", "", "9f3.jpg;", "", "{}"),
    )
    lay_out(tmp_path, {"export.csv": text}, "fête.jpg", "b.jpg", "c.jpg", "9f3.jpg")
    item = {name: ["Portland, Maine", "Ships"] for name in ("b.jpg", "fête.jpg")}
    assert words(tmp_path) == item | {"9f3.jpg": ["Trams", "Streets"]}
    write(tmp_path / "export.csv", "dcterms:subject,dcterms:subject,file,file\nA,B,b.jpg,c.jpg")
    assert words(tmp_path) == {"b.jpg": ["A", "B"], "c.jpg": ["A", "B"]}
    write(tmp_path / "export.csv", "Dublin Core:Title,tags,file\nA,ship,quay,b.jpg")
    assert "Line 2 has more cells" in scan(tmp_path).problems[0].reason


def test_exiftools_joined_lists_and_added_columns_are_named_with_the_option(tmp_path):
    record = {"SourceFile": "a.jpg", "Subject": "heron, reed", "Keywords": "heron, reed"}
    files = {"all.json": json.dumps([record]), "all.csv": "SourceFile,Subject,Species\nb.jpg,x,owl"}
    notes = " ".join(scan(lay_out(tmp_path, files, "a.jpg", "b.jpg")).notes)
    assert "--separator" in notes and "“Species”. --word-column" in notes
    followed = words(tmp_path, separator=",;", word_columns=("Species",))
    assert followed == {"a.jpg": ["heron", "reed"], "b.jpg": ["owl"]}
