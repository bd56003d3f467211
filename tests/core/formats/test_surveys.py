"""Surveys: Camtrap DP, CoralNet, species tables, and the results of detectors."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from patchword_core.errors import UnreadableFile
from patchword_core.library import open_library
from patchword_core.predictions import detections
from patchword_core.progress import Progress
from patchword_core.store.catalog import results
from patchword_core.store.stores import Stores
from patchword_core.workflows.catalog import forget_suggested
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
    assert found.captioned == {FRAMES[0]: badger, FRAMES[1]: badger}
    assert (found.empty, found.problems) == ([FRAMES[2]], ())
    assert "Left out 1 photo that only a machine has classified" in found.notes[0]
    (outline,) = found.shapes[FRAMES[1]][0].outlines(12, 8)
    assert (outline.word, outline.kind, outline.area.box) == (badger[0], "box", (2, 6, 4, 3))
    assert words(package, word_columns=("behavior",)) == {FRAMES[0]: ["a", "b"]}
    assert words(package / "media", file=str(package / "datapackage.json"))["3.jpg"] == ["vehicle"]


def test_camtrap_gives_sites_and_events(package):
    sites, events = zip(*(photo.origin[:2] for photo in scan(package).photos), strict=True)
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


NIGHT = datetime(2024, 3, 13, 21, 7, tzinfo=UTC).timestamp()


def survey(folder, text, *names):
    return lay_out(folder, {"survey.csv": text}, *(names or ("a.jpg", "b.jpg")))


def test_camtrap_counts_deployments_and_times_reach_the_library(tmp_path):
    files = {
        "media.csv": "mediaID,deploymentID,filePath,timestamp\n"
        "m1,d1,a.jpg,2024-03-13T21:07:00+02:00\n",
        "observations.csv": "deploymentID,mediaID,observationType,scientificName,count\n"
        "d1,m1,animal,Sus scrofa,1\nd1,m1,animal,Sus scrofa,5\nd1,m1,animal,Lynx,\n",
    }
    lay_out(tmp_path, files, "a.jpg")
    for _ in ("read", "from the cache"):
        ((_, info, *_),) = open_library(Stores(), tmp_path).records()
        assert (info.origin.deployment, info.origin.time, info.captured) == ("d1", NIGHT, NIGHT)
        assert info.origin.counts == (("Sus scrofa", 6),)


@pytest.mark.parametrize(
    ("heading", "text", "is_empty"),
    [
        ("species", "Empty", True),
        ("common_name", "blank", True),
        ("Tierart", "leer", True),
        ("species", "false_trigger", True),
        ("keywords", "empty", False),
        ("label", "empty", False),
    ],
)
def test_empty_is_no_species_but_is_a_keyword(tmp_path, heading, text, is_empty):
    found = scan(survey(tmp_path, f"file,{heading},comment\na.jpg,fox\nb.jpg,{text},Windy day"))
    assert (found.empty, found.captioned.get("b.jpg")) == (
        (["b.jpg"], None) if is_empty else ([], (text,))
    )


def test_wildlife_insights_gives_one_species_a_row(tmp_path):
    text = (
        "deployment_id,filename,is_blank,identified_by,class,order,family,genus,species,"
        "common_name,timestamp,number_of_objects\n"
        "n,1.jpg,0,Jo,Mammalia,Carnivora,Felidae,Lynx,lynx,Eurasian Lynx,2024-03-13 21:07:00,2\n"
        "s,1.jpg,0,Jo,Mammalia,Lagomorpha,Leporidae,Lepus,timidus,,,1\n"
        "s,2.jpg,1,Jo,,,,,,,,0\n"
        "s,3.jpg,0,Computer vision,Aves,,,,,Bird,,1\n"
        "s,4.jpg,0,Computer vision,No CV Result,,,,,No CV Result,,1\n"
        "w,2.jpg,0,Jo,Aves,,,,,Bird,,1\n"
    )
    survey(tmp_path, text, "n/DCIM/1.jpg", *(f"s/{number}.jpg" for number in range(1, 5)))
    found = scan(tmp_path, blank_is_empty=True)
    assert found.captioned == {"n/DCIM/1.jpg": ("Eurasian Lynx",), "s/1.jpg": ("Lepus timidus",)}
    assert found.empty == scan(tmp_path).empty == ["s/2.jpg"]
    assert found.photos[0].origin == ("n", "", "n", NIGHT, (("Eurasian Lynx", 2),))
    assert "1 row that only computer vision" in found.notes[0]
    assert "w/2.jpg" in found.problems[0].reason
    assert words(tmp_path, file="survey.csv")["s/3.jpg"] == ["Bird"]
    assert words(tmp_path, word_columns=("family",))["s/1.jpg"] == ["Leporidae"]


def test_a_tables_counts_go_with_their_words(tmp_path):
    text = "file,Species 1,Count 1,Species 2,Count 2\na.jpg,deer,2.0,fox,1\nb.jpg,deer,3+\n"
    found = scan(survey(tmp_path, text))
    assert [one.origin and one.origin.counts for one in found.photos] == [
        (("deer", 2), ("fox", 1)),
        None,
    ]
    assert "“3+” in line 3" in found.notes[0]
    found = scan(survey(tmp_path, "file,deer,fox\na.jpg,3,0\nb.jpg,0,1"), word_columns=("2-",))
    assert [one.origin.counts for one in found.photos] == [(("deer", 3),), (("fox", 1),)]


@pytest.mark.parametrize(
    ("headings", "cells", "outcome"),
    [
        ("DateTimeOriginal", "2024:03:13 21:07:00", NIGHT),
        ("timestamp", "3/13/2024 9:07 PM", NIGHT),
        ("Date,Time", "13.03.24,21:07", NIGHT),
        ("Date,Time", "13-Mar-2024,21:07:00", NIGHT),
        ("date", "about 1950", None),
        ("timestamp", "01/02/2024 21:07", "the day may be first or second"),
        ("timestamp", "45364.88", "is not a day and a time"),
        ("timestamp", "2024-13-45 21:07", "is not a day and a time"),
    ],
)
def test_a_tables_times(tmp_path, headings, cells, outcome):
    found = scan(survey(tmp_path, f"file,species,{headings}\na.jpg,fox,{cells}"))
    if isinstance(outcome, str):
        assert found.photos[0].captured is None and outcome in found.notes[0]
    else:
        assert (found.photos[0].captured, found.notes) == (outcome, ())


BOX = {"category": "1", "label": "animal", "conf": 0.9, "bbox": [0.5, 0.25, 0.25, 0.5]}
FAINT = BOX | {"conf": 0.05}
LYNX, BLANK = "id;mammalia;carnivora;felidae;lynx;lynx;eurasian lynx", "id;;;;;;blank"
RESULTS = {
    "MegaDetector": {
        "images": [
            {"file": "a.jpg", "detections": [FAINT, BOX | {"classifications": [["7", 0.75]]}]},
            {"file": "b.jpg", "detections": [FAINT]},
            {"file": "c.jpg", "failure": "Failure image access", "detections": None},
        ],
        "detection_categories": {"1": "animal"},
        "classification_categories": {"7": "eurasian lynx"},
    },
    "SpeciesNet by photo": {
        "predictions": [
            {"filepath": "D:\\a.jpg", "detections": [BOX], "prediction": LYNX,
             "prediction_score": 0.75},
            {"filepath": "D:\\b.jpg", "detections": [BOX], "prediction": BLANK,
             "prediction_score": 0.99},
            {"filepath": "D:\\c.jpg", "failures": ["DETECTOR"]},
        ]
    },
    "SpeciesNet by box": {
        "predictions": [
            {"filepath": "a.jpg",
             "detections": [BOX | {"processed_classification": {"class": LYNX, "score": 0.75}}]},
            {"filepath": "b.jpg", "detections": []},
        ]
    },
}  # fmt: skip


def with_results(folder, document):
    return lay_out(folder, {"out.json": json.dumps(document)}, "a.jpg", "b.jpg", "c.jpg")


@pytest.mark.parametrize("program", RESULTS)
def test_a_detectors_results_are_captions_only_when_named(tmp_path, program):
    found = scan(with_results(tmp_path, RESULTS[program]))
    assert (found.captioned, found.empty, found.shapes) == ({}, [], {})
    assert "--captions" in found.no_captions_advice
    found = scan(tmp_path, file="out.json")
    assert (found.captioned, found.empty) == ({"a.jpg": ("eurasian lynx",)}, ["b.jpg"])
    assert found.shapes["a.jpg"][0].outlines(12, 8)[0].area.box == (2, 6, 4, 3)


@pytest.mark.parametrize("program", RESULTS)
def test_a_detectors_results_are_suggestions_with_boxes(tmp_path, program):
    library = open_library(Stores(), with_results(tmp_path, RESULTS[program]))
    lynx, blank, failed = library.views()
    assert [(one.word, one.score, one.state) for one in lynx.words] == [
        ("eurasian lynx", 0.75, "suggested")
    ]
    assert (blank.probably_empty, blank.empty, failed.kind) == (True, False, None)
    with library.stores.catalog.reading() as db:
        objects = results.load(db, library.recognise()[0]).unpack().objects
    assert [one.box for one in detections(objects, library.lexicon())] == [(6, 2, 3, 4)]
    assert forget_suggested(library) == 2
    lay_out(tmp_path, {}, "d.jpg")
    assert open_library(Stores(), tmp_path).photo("a.jpg").words == ()


def test_a_detectors_results_follow_their_file_and_keep_a_trained_models(tmp_path):
    library = open_library(Stores(), with_results(tmp_path, RESULTS["MegaDetector"]))
    photo = library.recognise()[0]
    with library.stores.catalog.writing() as db:
        own = replace(library.lexicon(), id="own", kind="trained", words=("bobcat",))
        packed, (_, short) = results.load(db, photo), results.shortlists(db, [photo])[photo]
        results.store(db, photo, results.add_lexicon(db, own), packed, short)
    with_results(tmp_path, RESULTS["MegaDetector"] | {"classification_categories": {"7": "cat"}})
    view = open_library(Stores(), tmp_path).photo("a.jpg")
    assert (view.kind, {one.word for one in view.words}) == ("trained", {"bobcat", "cat"})


def test_damaged_results_are_reported(tmp_path):
    notes, progress = [], Progress()
    progress.note = notes.append
    with_results(tmp_path, {"predictions": [{"filepath": "a.jpg", "detections": [{}]}]})
    assert open_library(Stores(), tmp_path, progress).photo("a.jpg").words == ()
    assert "it lacks 'category'" in notes[0]


def test_wildlife_insights_sequences_speak_for_their_frames(tmp_path):
    files = {
        "images_7.csv": "deployment_id,filename,sequence_id,genus,common_name,timestamp\n"
        + "".join(f"ridge,{n}.jpg,s{n // 2},,,2024-05-01 03:10:0{n}\n" for n in range(5)),
        "sequences.csv": "deployment_id,sequence_id,is_blank,identified_by,genus,species,"
        "common_name,group_size\nridge,s0,0,Ann,Meles,meles,Badger,2\nridge,s1,1,Ann,,,Blank\n"
        "ridge,s2,0,Computer vision,Sus,scrofa,Boar,1\n",
    }
    found = scan(lay_out(tmp_path, files, *(f"{n}.jpg" for n in range(5))))
    assert found.captioned == {"0.jpg": ("Badger",), "1.jpg": ("Badger",)}
    assert (found.empty, found.problems) == (["2.jpg", "3.jpg"], ())
    origin = found.photos[1].origin
    assert (origin.counts, origin.time % 60) == ((("Badger", 2),), 1)


def test_rows_that_no_person_has_verified_are_no_captions(tmp_path):
    table = "file,label,human_verified\na.jpg,deer,True\nb.jpg,boar,False\nc.jpg,empty,True\n"
    found = scan(lay_out(tmp_path, {"results.csv": table}, "a.jpg", "b.jpg", "c.jpg"))
    assert (found.captioned, found.empty) == ({"a.jpg": ("deer",)}, ["c.jpg"])


def test_open_images_ids_are_no_words(tmp_path):
    table = "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax\na,/m/0x1,1,0.2,0.5,0.5,1\n"
    found = scan(lay_out(tmp_path, {"boxes.csv": table}, "a.jpg"))
    assert not found.captioned and "class-descriptions.csv" in found.notes[0]
    write(tmp_path / "class-descriptions-boxable.csv", "/m/0x1,Otter\n")
    assert words(tmp_path) == {"a.jpg": ["Otter"]}


def test_a_box_of_zeros_is_an_empty_frame(tmp_path):
    table = "image_path,xmin,ymin,xmax,ymax,label\na.jpg,0,0,0,0,Tree\nb.jpg,1,1,5,5,Tree\n"
    found = scan(lay_out(tmp_path, {"boxes.csv": table}, "a.jpg", "b.jpg"))
    assert (found.captioned, found.empty) == ({"b.jpg": ("Tree",)}, ["a.jpg"])
