"""Camtrap DP and CoralNet."""

import json

import pytest

from patchword_core.errors import UnreadableFile
from support.intake import scan, words, write
from support.label_files import EXPORTS, lay_out

FRAMES = [f"media/{number}.jpg" for number in range(6)]
MEDIA = "mediaID,deploymentID,timestamp,filePath,fileName,fileMediatype\n" + "".join(
    f"m{n},d1,2024-05-01T05:0{n}:00+02:00,https://cams.example/m{n}/file,{n}.jpg,image/jpeg\n"
    for n in range(6)
)
OBSERVATIONS = (
    "deploymentID,mediaID,eventID,eventStart,eventEnd,observationLevel,observationType,"
    "scientificName,classificationMethod,bboxX,bboxY,bboxWidth,bboxHeight,behavior\n"
    "d1,,e1,2024-05-01T03:00:00Z,2024-05-01T03:02:00Z,event,animal,Meles meles,human,,,,,a|b\n"
    "d1,m1,e1,,,media,animal,Meles meles,human,0.5,0.25,0.25,0.5\n"
    "d1,m2,e1,,,media,blank,NA,human\n"
    "d1,m0,e1,,,media,animal,Felis,machine\n"
    "d1,m3,e2,,,media,vehicle,,machine\n"
    "d1,m4,e3,,,media,animal,,human\nd1,m4,e3,,,media,blank,,human\n"
    "d1,m5,e4,,,media,unclassified\n"
    "d2,,e5,2024-05-01T03:00:00Z,2024-05-01T04:00:00Z,event,animal,Sus scrofa\n"
)


@pytest.fixture
def package(tmp_path):
    resources = [{"name": n, "path": f"data/{n}.csv"} for n in ("deployments", "observations")]
    files = {
        "datapackage.json": json.dumps({"resources": resources}),
        "data/media.csv": MEDIA + "m9,d1,2024-05-01T03:01:00Z,media/9.mp4,9.mp4,video/mp4\n",
        "data/observations.csv": OBSERVATIONS,
        "data/deployments.csv": "deploymentID,locationID,latitude,longitude,deploymentStart\n"
        "d1,hedge,0,0,2024\n",
    }
    return lay_out(tmp_path, files, *FRAMES)


def test_camtrap_events_frames_blanks_and_machines(package):
    found = scan(package)
    badger = ("Meles meles",)
    assert found.captioned == {FRAMES[0]: badger, FRAMES[1]: badger, FRAMES[3]: ("vehicle",)}
    assert (found.empty, found.problems) == ([FRAMES[2]], ())
    assert [note.split(": ")[1] for note in found.notes] == [
        "Only a machine has classified 1 photo."
    ]
    (outline,) = found.shapes[FRAMES[1]][0].outlines(12, 8)
    assert (outline.word, outline.kind, outline.area.box) == (badger[0], "box", (2, 6, 4, 3))
    assert words(package, word_columns=("behavior",)) == {FRAMES[0]: ["a", "b"]}
    assert words(package / "media", file=str(package / "datapackage.json"))["3.jpg"] == ["vehicle"]


def test_camtrap_gives_sites_and_events(package):
    sites, events = zip(*(photo.origin for photo in scan(package).photos), strict=True)
    assert set(sites) == {"hedge"}
    assert [events.index(event) for event in events] == [0, 0, 0, 3, 4, 5]


def test_camtrap_times_that_a_spreadsheet_changed_are_refused(package):
    write(package / "data/media.csv", MEDIA.replace("2024-05-01T05:00:00+02:00", "01/05/24 05:00"))
    assert "“01/05/24 05:00” is not a time" in scan(package).problems[0].reason
    (package / "data/observations.csv").unlink()
    assert words(package) == {}
    assert "has no observations table" in scan(package).problems[0].reason


def test_camtrap_before_1_0_and_file_names_that_repeat(tmp_path):
    files = {
        "media.csv": "mediaID,deploymentID,sequenceID,filePath,fileName\n"
        "m1,d1,s1,gs://x/1,a.jpg\nm2,d2,s2,gs://x/2,a.jpg\nm3,d2,s2,gs://x/3,b.jpg\n"
        "m4,d3,s3,gs://x/4,b.jpg\n",
        "observations.csv": "deploymentID,sequenceID,observationType,scientificName\n"
        "d1,s1,animal,Lynx\nd2,s2,animal,Lepus\n",
    }
    lay_out(tmp_path, files, "d1/a.jpg", "d2/a.jpg", "b.jpg")
    assert words(tmp_path) == {"d1/a.jpg": ["Lynx"], "d2/a.jpg": ["Lepus"]}


def test_a_coralnet_point_without_a_place_keeps_its_word(tmp_path):
    text = "Name,Row,Column,Label\na.jpg,,2,goat\na.jpg,3,4,hen"
    found = scan(lay_out(tmp_path, {"points.csv": text}, "a.jpg"))
    assert found.captioned == {"a.jpg": ("goat", "hen")}
    assert [one.word for one in found.shapes["a.jpg"][0].outlines(12, 8)] == ["hen"]


def test_coralnet_points_sites_and_other_tables(tmp_path):
    cover = "Image ID,Image name,Annotation status,Points,goat,Sand\n1,b.jpg,Confirmed,1,1,0\n"
    found = scan(lay_out(tmp_path, EXPORTS["CoralNet"] | {"percent_covers.csv": cover}))
    assert found.captioned["pen/b.jpg"] == ("chèvre",)
    assert found.photos[1].origin.site == "Outer"
    assert found.unread[0].startswith("percent_covers.csv was passed over")
    (source,) = found.shapes["pen/a 1.jpg"]
    assert [one.area.box[:2] for one in source.outlines(12, 8)] == [(1, 2), (3, 4)]
    with pytest.raises(UnreadableFile, match="row 3 and column 4 lies outside"):
        source.outlines(3, 2)
