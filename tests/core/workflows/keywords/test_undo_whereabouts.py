"""Undo tells the photos that were written to from others that have their names."""

import gc
import shutil

import pytest
from PIL import ExifTags, Image

from patchword_core.places import Places
from support.cli import run
from support.exiftool import needs_exiftool
from support.folders import snapshot
from support.intake import xmp
from support.painted import BLUE, GREEN, RED

MORNING, EVENING = "2021:05:01 08:00:00", "2021:05:01 19:00:00"


def shoot(folder, colour, captured=None, keywords=()):
    exif = Image.Exif()
    if captured:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = captured
    folder.mkdir(exist_ok=True)
    packet = xmp(keywords).encode() if keywords else None
    Image.new("RGB", (60, 40), colour).save(folder / "1.jpg", exif=exif, xmp=packet)


def write(folder, *options):
    run("review", folder, "1.jpg", "--accept", "deer", "--accept", "snow")
    assert run("write-keywords", folder, *options).code == 0


def undo(folder):
    return run("write-keywords", folder, "--undo")


def keywords(folder):
    return set(run("scan", folder, "--json").records[0]["words"])


@needs_exiftool
@pytest.mark.parametrize(
    ("times", "own"), [((None, None), ["deer"]), ((MORNING, EVENING), ["deer", "snow"])]
)
def test_the_next_photo_in_an_inbox_keeps_its_own_keywords(tmp_path, times, own):
    inbox = tmp_path / "inbox"
    shoot(inbox, RED, times[0])
    write(inbox, "--embed")
    done = inbox.rename(tmp_path / "done")
    shoot(inbox, BLUE, times[1], own)
    before = snapshot(inbox)
    assert "cannot be found" in undo(inbox).err
    assert snapshot(inbox) == before
    assert "Removed 2 keywords" in undo(done).out
    assert keywords(done) == set()


def test_each_filling_of_an_inbox_is_undone_where_it_lies(tmp_path):
    inbox = tmp_path / "inbox"
    shoot(inbox, RED, MORNING)
    write(inbox)
    done = inbox.rename(tmp_path / "done")
    shoot(inbox, BLUE, EVENING)
    write(inbox)
    for folder in (done, inbox):
        assert undo(folder).code == 0
        assert list(snapshot(folder)) == ["1.jpg"]


def test_a_copy_of_the_folder_does_not_take_over_its_write(tmp_path):
    shoot(tmp_path / "photos", RED)
    write(tmp_path / "photos")
    assert "no write" in undo(shutil.copytree(tmp_path / "photos", tmp_path / "copy")).err
    assert "Removed 2 keywords" in undo(tmp_path / "photos").out


@needs_exiftool
@pytest.mark.parametrize(("captured", "left"), [(None, ["deer", "snow"]), (MORNING, ["deer"])])
def test_a_photo_that_was_retouched_where_it_lies_is_undone(tmp_path, captured, left):
    shoot(tmp_path / "photos", RED, captured)
    write(tmp_path / "photos", "--embed")
    shoot(tmp_path / "photos", GREEN, captured, [*left, "mine"])
    assert undo(tmp_path / "photos").code == 0
    assert keywords(tmp_path / "photos") == {"mine"}


def test_an_undo_in_the_wrong_folder_names_the_right_one(tmp_path):
    folder = tmp_path / "photos"
    shoot(folder, RED)
    write(folder)
    assert f"such as {folder}." in undo(tmp_path).err
    (folder / "1.jpg.xmp").write_text(xmp(["deer"]))
    assert f"{folder}, which is no longer there" in undo(folder.rename(tmp_path / "moved")).err


def test_no_folder_is_made_for_a_sidecar_whose_link_leads_to_an_absent_drive(tmp_path):
    shoot(tmp_path / "photos", RED)
    (tmp_path / "photos/1.jpg.xmp").symlink_to(tmp_path / "drive/1.xmp")
    run("review", tmp_path / "photos", "1.jpg", "--accept", "deer")
    assert "leads nowhere" in run("write-keywords", tmp_path / "photos").err
    assert not (tmp_path / "drive").exists()


def test_damage_inside_an_entry_of_the_journal_is_named(tmp_path):
    shoot(tmp_path / "photos", RED)
    write(tmp_path / "photos")
    gc.collect()
    journal = Places.of_user().data / "keyword-journal.sqlite"
    journal.write_bytes(journal.read_bytes().replace(b'["deer"', bytes(7)))
    assert "is damaged" in undo(tmp_path / "photos").err
    export = run("export", tmp_path / "photos", "--format", "csv", "-o", tmp_path / "words.csv")
    assert export.code == 1 and "is damaged" in export.err
