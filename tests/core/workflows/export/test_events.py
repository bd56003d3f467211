"""Independent events, against tables that were worked out by hand."""

import csv
import json
import shutil

import pytest
from PIL import Image

from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.clips import visit, write_clip
from support.exporting import export, outline
from support.painted import GREEN, RED, ObjectModel, annotate, paint

BOX = {"category": "1", "conf": 0.9, "bbox": [0.1, 0.1, 0.2, 0.2]}


def survey(folder, *frames):
    """Frames as (file, time, species), each with a caption beside it."""
    for number, (file, time, species) in enumerate(frames):
        exif = Image.Exif()
        if time:
            exif.get_ifd(0x8769)[0x9003] = f"2024:03:{time}"
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (120, 80), (20 * number, 90, 90)).save(folder / file, exif=exif)
        if species:
            (folder / file).with_suffix(".txt").write_text(species)
    return folder


def events(folder, *options):
    header, *rows = export(folder, "events", *options).read_text("utf-8").splitlines()
    assert header == "site,word,start,end,photos,count,state"
    return [row.replace("2024-03-", "") for row in rows]


def counts(folder, *options):
    return [(row[1], *row[-2:]) for row in csv.reader(events(folder, *options))]


def test_events_cross_midnight_and_keep_cameras_with_the_same_file_names_apart(tmp_path):
    folder = survey(
        tmp_path / "traps",
        ("north/100/IMG_0001.JPG", "01 23:40:00", "deer"),
        ("north/100/IMG_0002.JPG", "01 23:59:50", "deer\nfox"),
        # The pause counts from the last photo, and goes on into the camera's next folder.
        ("north/101/IMG_0001.JPG", "02 00:29:49", "deer"),
        # Exactly the gap later, which camtrapR counts as independent.
        ("north/101/IMG_0002.JPG", "02 00:59:49", "deer"),
        ("north/101/IMG_0003.JPG", "02 01:00:00", "fox"),
        ("south/100/IMG_0001.JPG", "01 23:50:00", "deer"),
        ("south/100/IMG_0002.JPG", "01 23:45:00", "deer"),
    )
    assert events(folder) == [
        "north,deer,01T23:40:00,02T00:29:49,3,,accepted",
        "north,fox,01T23:59:50,01T23:59:50,1,,accepted",
        "north,deer,02T00:59:49,02T00:59:49,1,,accepted",
        "north,fox,02T01:00:00,02T01:00:00,1,,accepted",
        "south,deer,01T23:45:00,01T23:50:00,2,,accepted",
    ]
    assert events(folder, "--gap", "61") == [
        "north,deer,01T23:40:00,02T00:59:49,4,,accepted",
        "north,fox,01T23:59:50,02T01:00:00,2,,accepted",
        "south,deer,01T23:45:00,01T23:50:00,2,,accepted",
    ]
    assert len(events(folder, "--gap", "0")) == 8


@pytest.mark.parametrize(("format", "gap"), [("events", "-1"), ("events", "nan"), ("csv", "5")])
def test_a_gap_that_makes_no_sense_is_refused(tmp_path, format, gap):
    folder = survey(tmp_path / "traps", ("a.jpg", "01 10:00:00", "deer"))
    assert not export(folder, format, "--gap", gap, code=1).exists()


def test_photos_with_no_time_have_a_row_and_are_named(tmp_path):
    frames = [("a/1.jpg", "01 10:00:00", "deer"), ("a/2.jpg", "", "deer"), ("a/3.jpg", "", "deer")]
    folder = survey(tmp_path / "traps", *frames)
    assert events(folder)[1:] == ["a,deer,,,2,,accepted"]
    said = run("export", folder, "--format", "events", "-o", tmp_path / "events.csv").err
    assert "No time is known for 2 photos: a/2.jpg" in said and "1 independent event." in said


def test_a_clip_lasts_as_long_as_it_runs(tmp_path):
    folder = survey(tmp_path / "traps", ("a/2.jpg", "01 10:01:10", "deer"))
    write_clip(folder / "a/1.mp4", visit(), rate=2, tags={"date": "2024-03-01 10:00:00"})
    (folder / "a/1.txt").write_text("deer")
    assert events(folder, "--gap", "1") == ["a,deer,01T10:00:00,01T10:01:10,2,,accepted"]
    assert events(folder, "--gap", "0.5")[0] == "a,deer,01T10:00:00,01T10:00:15,1,,accepted"


def test_a_label_file_gives_the_site_the_right_time_and_the_count(tmp_path):
    folder = survey(tmp_path / "traps", *((f"a/{n}.jpg", "01 10:00:00", "") for n in range(3)))
    images = [
        {"id": n, "file_name": f"a/{n}.jpg", "location": "ford", "datetime": f"2024-03-05 11:0{n}"}
        for n in range(3)
    ]
    annotations = [
        {"image_id": 0, "category_id": 1, "count": 2},
        {"image_id": 1, "category_id": 1, "count": 4},
        {"image_id": 2, "category_id": 0},
    ]
    categories = [{"id": 0, "name": "Blank"}, {"id": 1, "name": "boar"}]
    document = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "survey.json").write_text(json.dumps(document))
    assert events(folder) == ["ford,boar,05T11:00:00,05T11:01:00,2,4,accepted"]
    assert "2024-03-05T11:01:00" in export(folder, "csv").read_text("utf-8")
    run("words", folder, "--rename", "boar", "Sus scrofa")
    assert counts(folder) == [("Sus scrofa", "4", "accepted")]
    run("review", folder, "a/1.jpg", "--accept", "Sus scrofa", "--count", "3")
    assert counts(folder) == [("Sus scrofa", "3", "accepted")]


def test_a_models_count_never_passes_for_the_users(tmp_path):
    folder = paint(tmp_path / "traps/a/1.png", RED).parents[1]
    annotate(folder, ObjectModel(("fox", 0.9, (0, 0, 20, 20)), ("fox", 0.8, (30, 0, 20, 20))))
    assert counts(folder) == [("fox", "2", "suggested")]
    run("review", folder, "a/1.png", "--accept", "fox")
    assert counts(folder) == [("fox", "2", "suggested count")]
    assert counts(folder, "--accepted-only") == [("fox", "", "accepted")]
    outline(folder, "a/1.png", "fox")
    assert counts(folder) == [("fox", "3", "suggested count")]
    assert counts(folder, "--accepted-only") == [("fox", "1", "accepted")]


def test_a_detectors_boxes_are_exported_shown_beside_a_model_and_counted(tmp_path):
    folder = paint(tmp_path / "traps/a/1.png", GREEN).parents[1]
    detections = [BOX, BOX | {"bbox": [0.5, 0.5, 0.2, 0.2]}]
    document = {
        "images": [{"file": "a/1.png", "detections": detections}],
        "detection_categories": {"1": "animal"},
    }
    (folder / "found.json").write_text(json.dumps(document))
    assert len(json.loads(export(folder, "coco").read_text())["annotations"]) == 2
    view = annotate(folder).photo("a/1.png")
    assert (view.kind, [one.word for one in view.objects]) == ("trained", ["animal", "animal"])
    run("review", folder, "a/1.png", "--accept", "deer", "--reject", "animal", "--reject", "grass")
    assert counts(folder) == [("deer", "2", "suggested count")]


def test_the_users_number_is_undone_moved_and_carried_in_a_work_file(tmp_path, monkeypatch):
    others = ((f"a/{number}.jpg", "", "") for number in range(2, 9))
    folder = survey(tmp_path / "traps", ("a/1.jpg", "01 10:00:00", "deer"), *others)
    assert "5" in run("review", folder, "a/1.jpg", "--accept", "deer", "--count", "5").out
    library = open_library(Stores(), folder)
    change = library.decide(["a/1.jpg"], accept=["deer"], individuals=7)
    assert counts(folder) == [("deer", "7", "accepted")]
    library.undo(change)
    library.decide(["a/1.jpg"], accept=["deer"])
    folder = folder.rename(tmp_path / "moved")
    assert counts(folder) == [("deer", "5", "accepted")]
    assert counts(shutil.copytree(folder, tmp_path / "copy")) == counts(folder)

    run("save-work", folder, "-o", work := tmp_path / "traps.patchwork")
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "another computer"))
    (tmp_path / "events.csv").unlink()
    run("review", folder, "a/1.jpg", "--accept", "deer")
    assert run("load-work", folder, work).code == 0
    assert counts(folder) == [("deer", "5", "accepted")]
    run("review", folder, "a/1.jpg", "--accept", "deer", "--count", "2")
    assert "counted as 2 here, and 5 in the file" in run("load-work", folder, work).out
    assert counts(folder) == [("deer", "2", "accepted")]


@pytest.mark.parametrize("options", [["--count", "2"], ["--accept", "deer", "--count", "0"]])
def test_a_count_needs_one_word_and_a_number_above_zero(tmp_path, options):
    folder = survey(tmp_path / "traps", ("a.jpg", "", ""))
    assert run("review", folder, "a.jpg", *options).code == 2
