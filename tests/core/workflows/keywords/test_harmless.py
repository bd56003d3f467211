"""A write keeps all that a file had, reaches every list, and is undone wherever the file went."""

import os
import shutil
import sys

import pytest
from PIL import ExifTags, Image

from patchword_core.formats.xmp.keyword_lists import FLAT, PATHS, WINDOWS
from patchword_core.formats.xmp.writing import Packet
from patchword_core.library import Library, open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.exiftool import exiftool_tags, needs_exiftool
from support.folders import snapshot
from support.intake import dng, iptc, tagged_jpeg, xmp
from support.made_up import words_of
from support.managers import exiftool, first_releases_sidecar
from support.painted import BLUE, GREEN, RED, annotate, paint

Tag = ExifTags.Base
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file attributes")
WAYS = pytest.mark.parametrize(
    "way", [(), pytest.param(("--embed",), marks=needs_exiftool)], ids=["sidecars", "embedded"]
)


def write(folder, *options, code=0):
    result = run("write-keywords", folder, *options)
    assert result.code == code, result.err
    return result


def accept(folder, *words):
    library = Library(Stores(), folder)
    library.decide(library.files, accept=words)


def packet(path):
    return Packet(path.read_bytes())


def states(folder, state):
    return {view.file: words_of(view, state) for view in open_library(Stores(), folder).views()}


def with_property(text, *keywords):
    spaces = 'xmlns:m="http://ns.microsoft.com/photo/1.0/" xmlns:x2="http://ns.adobe.com/xap/1.0/"'
    description = f"<rdf:Description {spaces}>{text}</rdf:Description>"
    return xmp(keywords).replace("</rdf:RDF>", f"{description}</rdf:RDF>")


def test_a_new_sidecar_gets_the_photos_metadata_without_exiftool(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    exif = {Tag.Artist: "Ada; Bo", Tag.Copyright: "Ström\x07".encode(), Tag.DateTime: "0000:00:00"}
    exif[Tag.GPSInfo] = {1: "S", 2: (33.0, 59.0, 60.0), 3: "E", 4: (18.0, 30.0, 0.0)}
    exif[Tag.ExifOffset] = {Tag.UserComment: b"UNICODE\0" + "Łódź ferry".encode("utf-16-be")}
    own = with_property("<x2:Rating>4</x2:Rating>", "harbour")
    tagged_jpeg(tmp_path / "a.jpg", own, iptc(b"jetty", caption="Café".encode("latin-1")), exif)
    Library(Stores(), tmp_path).decide(["a.jpg"], accept=["gull"], reject=["jetty"])
    write(tmp_path)
    sidecar = packet(tmp_path / "a.jpg.xmp")
    expected = {
        "xmp:Rating": "4",
        "exif:UserComment": "Łódź ferry",
        "dc:creator": "Ada; Bo",
        "dc:description": "Café",
        "dc:rights": "Ström",
        "exif:GPSLatitude": "34,0.00000000S",
        "exif:GPSLongitude": "18,30.00000000E",
        "xmp:ModifyDate": "",
    }
    assert {name: sidecar.text(name) for name in expected} == expected
    # Left out, even a rejected keyword would be erased from the photo by digiKam.
    assert sidecar.lists()[FLAT] == sidecar.lists()[PATHS] == ["harbour", "jetty", "gull"]


@pytest.mark.parametrize(
    ("own", "day_in_iptc", "expected", "zone"),
    [
        ("", b"", "2019-07-04T18:30:05", "+09:00"),
        ("", b"19500000", "", "+09:00"),
        ("2019-07-04", b"", "2019-07-04T18:30:05", "+09:00"),
        ("2019-07-04T18:30:05.25-04:00", b"", "2019-07-04T18:30:05.25", "-04:00"),
        ("1950-06", b"", "1950-06", None),
    ],
)
def test_no_date_in_a_new_sidecar_makes_digikam_move_the_capture_time(
    tmp_path, own, day_in_iptc, expected, zone
):
    exif = {Tag.DateTimeOriginal: "2019:07:04 18:30:05", Tag.OffsetTimeOriginal: "+09:00"}
    date = f'<p:DateCreated xmlns:p="http://ns.adobe.com/photoshop/1.0/">{own}</p:DateCreated>'
    records = b"\x1c\x02\x37\0\x08" + day_in_iptc if day_in_iptc else None
    tagged_jpeg(tmp_path / "a.jpg", with_property(date), records, {Tag.ExifOffset: exif})
    accept(tmp_path, "gull")
    write(tmp_path)
    sidecar = packet(tmp_path / "a.jpg.xmp")
    assert sidecar.text("photoshop:DateCreated") == expected
    assert sidecar.text("exif:DateTimeOriginal") == (f"2019-07-04T18:30:05{zone}" if zone else "")


def test_a_pairs_sidecar_hides_nothing_of_either_photo(tmp_path):
    dng(tmp_path / "a.NEF", packet=with_property("<x2:Rating>4</x2:Rating>"))
    tagged_jpeg(
        tmp_path / "a.jpg", with_property("<x2:Rating>2</x2:Rating><x2:Label>Red</x2:Label>")
    )
    Library(Stores(), tmp_path).decide(["a.jpg"], accept=["gull"])
    write(tmp_path, "--style", "lightroom")
    sidecar = packet(tmp_path / "a.xmp")
    assert (sidecar.text("xmp:Rating"), sidecar.text("xmp:Label")) == ("4", "Red")


def test_a_photo_whose_xmp_is_damaged_gets_no_sidecar_to_hide_it(tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", with_property("<x2:Label>R&D</x2:Label>"))
    accept(tmp_path, "gull")
    assert "own XMP cannot be read" in write(tmp_path, code=3).err
    assert set(snapshot(tmp_path)) == {"a.jpg"}


def test_sidecars_of_the_first_release_are_completed_by_any_write(tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", with_property("<x2:Rating>4</x2:Rating>", "harbour"))
    paint(tmp_path / "bare.jpg", RED)
    shutil.copy(tmp_path / "a.jpg", tmp_path / "theirs.jpg")
    for name in ("a.jpg.xmp", "bare.jpg.xmp"):
        first_releases_sidecar(tmp_path / name, ["harbour", "gull"])
    (tmp_path / "theirs.jpg.xmp").write_text(xmp(["gull"]))
    before = snapshot(tmp_path)
    assert "Would complete 1 sidecar" in write(tmp_path, "--dry-run").out
    assert snapshot(tmp_path) == before
    write(tmp_path)
    assert {name for name, data in snapshot(tmp_path).items() if data != before[name]} == {
        "a.jpg.xmp"
    }
    sidecar = packet(tmp_path / "a.jpg.xmp")
    assert (sidecar.text("xmp:Rating"), sidecar.lists()[FLAT]) == ("4", ["harbour", "gull"])
    assert "Completed" not in write(tmp_path).out
    write(tmp_path, "--undo")
    assert snapshot(tmp_path) == before


def test_the_journal_points_to_other_folders_with_such_sidecars(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for folder in (old, new):
        folder.mkdir()
        tagged_jpeg(folder / "a.jpg", with_property("<x2:Rating>4</x2:Rating>"))
    accept(old, "gull")
    write(old)
    first_releases_sidecar(old / "a.jpg.xmp", ["gull"])
    with Stores().journal.writing() as db:
        db.execute("UPDATE entries SET new_words = NULL")
    assert str(old) in write(new, "--dry-run").err
    write(old, "--complete-sidecars")
    assert str(old) not in write(new, "--dry-run").err


def test_undo_leaves_the_photos_own_keywords_in_a_sidecar_edited_since(tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", xmp(["harbour"]))
    accept(tmp_path, "gull")
    write(tmp_path)
    path = tmp_path / "a.jpg.xmp"
    path.write_bytes(path.read_bytes() + b"\n")
    write(tmp_path, "--undo")
    assert set(map(tuple, packet(path).lists().values())) == {("harbour",)}


def test_a_sidecars_first_keyword_does_not_hide_the_photos(tmp_path):
    tagged_jpeg(tmp_path / "a.jpg", xmp(["harbour"]))
    (tmp_path / "a.xmp").write_text(
        with_property("<x2:Rating>4</x2:Rating>").replace("digiKam:T", "dc:t")
    )
    accept(tmp_path, "gull")
    write(tmp_path)
    assert packet(tmp_path / "a.xmp").lists()[FLAT] == ["harbour", "gull"]


def test_a_word_that_only_some_lists_have_goes_into_the_others(tmp_path):
    paint(tmp_path / "a.jpg", RED)
    windows = "<m:LastKeywordXMP><rdf:Bag><rdf:li>harbour</rdf:li></rdf:Bag></m:LastKeywordXMP>"
    (tmp_path / "a.xmp").write_text(with_property(windows, "harbour", "gull"))
    accept(tmp_path, "gull")
    assert "Added 1 keyword" in write(tmp_path).out
    assert packet(tmp_path / "a.xmp").lists()[WINDOWS] == ["harbour", "gull"]
    assert "Added 0" in write(tmp_path).out


@needs_exiftool
def test_embedding_and_its_undoing_reach_every_list_and_the_sidecar(tmp_path):
    category = '<Category Assigned="1">harbour</Category>'
    old = {
        "XMP-dc:Subject": ["harbour"],
        "XMP-digiKam:TagsList": ["harbour"],
        "XMP-microsoft:LastKeywordXMP": ["harbour"],
        "XMP-mediapro:CatalogSets": ["harbour"],
        "XMP-acdsee:Categories": f"<Categories>{category}</Categories>",
        "XMP-pdf:Keywords": "harbour",
        "IPTC:Keywords": "harbour",
        "IFD0:XPKeywords": "harbour",
    }
    photo = paint(tmp_path / "a.jpg", RED)
    exiftool(photo, *(f"-{tag}={''.join(value)}" for tag, value in old.items()))
    (tmp_path / "a.xmp").write_text(xmp(["harbour"]))
    words = ["true", "False", "007", "Birds|Łyska"]
    accept(tmp_path, *words)
    assert "Added 4 keywords to 2 files" in write(tmp_path, "--embed").out
    (tags,) = exiftool_tags(photo)
    assert all("Łyska" in str(tags[tag]) and "007" in str(tags[tag]) for tag in old)
    assert set(packet(tmp_path / "a.xmp").lists()[PATHS]) == {"harbour", *words}
    write(tmp_path, "--undo")
    (tags,) = exiftool_tags(photo)
    assert {tag: tags[tag] for tag in old} == old
    assert "XMP-lr:HierarchicalSubject" not in tags


@needs_exiftool
def test_the_preview_names_the_words_that_other_programs_spoil(tmp_path):
    windows = {Tag.XPKeywords: "pier\0".encode("utf-16-le")}
    tagged_jpeg(tmp_path / "a.jpg", None, iptc("café".encode("latin-1")), windows)
    long = "é" * 40
    accept(tmp_path, "Portland, Maine", "AC/DC", "a;b", long, "東京", "plain")
    notes = write(tmp_path, "--embed", "--dry-run").err.splitlines()
    for cause, word in {
        "darktable": "Portland, Maine",
        "digiKam": "AC/DC",
        "Windows": "a;b",
        "64 bytes": long,
        "only one alphabet": "東京",
    }.items():
        assert [note for note in notes if cause in note and note.endswith(f": “{word}”.")], cause
    write(tmp_path, "--embed")
    assert {"café", "é" * 32} <= set(exiftool_tags(tmp_path / "a.jpg")[0]["IPTC:Keywords"])
    assert len(run("scan", tmp_path, "--json").records[0]["words"]) == 8


@needs_linux
@WAYS
def test_a_file_keeps_its_owner_and_attributes_and_a_photo_its_date(tmp_path, way):
    photo, sidecar = paint(tmp_path / "a.jpg", RED), tmp_path / "a.xmp"
    sidecar.write_text(xmp(["harbour"]))
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    for path in (photo, sidecar):
        try:
            os.setxattr(path, "user.xdg.tags", b"best")
        except OSError:
            pytest.skip("this file system has no extended attributes")
        os.chown(path, *owner)
        path.chmod(0o640)
        os.utime(path, ns=(10**18, 10**18 + 5))
    accept(tmp_path, "gull")
    for options in (way, ("--undo",)):
        before = snapshot(tmp_path)
        write(tmp_path, *options)
        assert snapshot(tmp_path) != before
        for path in (photo, sidecar):
            status = path.stat()
            assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (*owner, 0o640)
            assert os.getxattr(path, "user.xdg.tags") == b"best"
        assert photo.stat().st_mtime_ns == 10**18 + 5 < sidecar.stat().st_mtime_ns


@needs_linux
@needs_exiftool
def test_a_photo_that_would_lose_a_link_or_its_owner_is_left(tmp_path, monkeypatch):
    folder = tmp_path / "photos"
    os.link(paint(folder / "linked.jpg", RED), tmp_path / "backup.jpg")
    reasons = ["linked.jpg: It has another name (a hard link)"]
    if os.geteuid() == 0:

        def refuse(*_):
            raise PermissionError(1, "Operation not permitted")

        os.chown(paint(folder / "theirs.jpg", BLUE), 1234, 1234)
        monkeypatch.setattr(os, "fchown", refuse)
        reasons.append("theirs.jpg: Its owner could not be kept")
    accept(folder, "gull")
    before = snapshot(folder)
    errors = write(folder, "--embed", code=3).err
    assert all(reason in errors for reason in reasons)
    assert snapshot(folder) == before
    assert "no write" in write(folder, "--undo").err


@pytest.fixture
def folder(tmp_path):
    """A fox in the grass and a boat are suggested."""
    paint(tmp_path / "photos/day/1.jpg", GREEN, RED)
    paint(tmp_path / "photos/day/2.jpg", BLUE)
    annotate(tmp_path / "photos")
    return tmp_path / "photos"


def rename(folder, old, new):
    for path in list(folder.glob(f"{old}*")):
        path.rename(folder / path.relative_to(folder).as_posix().replace(old, new))


def keywords(folder):
    return {word for record in run("scan", folder, "--json").records for word in record["words"]}


@WAYS
def test_decisions_and_undo_follow_a_photo_that_is_renamed_after_a_write(folder, way):
    Library(Stores(), folder).decide(["day/1.jpg"], reject=["fox"])
    write(folder, "--suggested", *way)
    rename(folder, "day/1", "day/meadow")
    (folder / "day").rename(folder / "trip")
    assert list(open_library(Stores(), folder).photo("trip/meadow.jpg").rejected) == ["fox"]
    assert states(folder, "suggested") == {"trip/meadow.jpg": ["grass"], "trip/2.jpg": ["boat"]}
    assert "Removed 2 keywords from 2 files" in write(folder, "--undo").out
    assert keywords(folder) == set()
    rename(folder, "trip/meadow", "trip/field")
    assert list(open_library(Stores(), folder).photo("trip/field.jpg").rejected) == ["fox"]


@WAYS
def test_photos_that_swap_names_keep_their_guesses_and_are_undone(folder, way):
    write(folder, "--suggested", *way)
    for old, new in (("1", "3"), ("2", "1"), ("3", "2")):
        rename(folder, f"day/{old}", f"day/{new}")
    assert not any(states(folder, "accepted").values())
    write(folder, "--undo")
    assert keywords(folder) == set()


@WAYS
def test_undo_waits_for_files_that_are_away(folder, way):
    write(folder, "--suggested", *way)
    away = (folder / "day").rename(folder.parent / "unplugged")
    result = write(folder, "--undo", code=3)
    assert "cannot be found" in result.err and "no change" not in result.out
    away.rename(folder / "day")
    assert not any(states(folder, "accepted").values())
    write(folder, "--undo")
    assert keywords(folder) == set()


def test_giving_up_on_missing_files_frees_the_write_before_and_keeps_guesses(folder):
    Library(Stores(), folder).decide(["day/2.jpg"], accept=["gull"])
    write(folder)
    write(folder, "--suggested")
    rename(folder, "day/1", "../1")
    assert "--skip-missing" in write(folder, "--undo", code=3).err
    write(folder, "--undo", code=3)
    assert keywords(folder) == {"gull"}
    assert "Gave up on 1 missing file" in write(folder, "--undo", "--skip-missing").err
    write(folder, "--undo")
    assert keywords(folder) == set()
    rename(folder.parent, "1", "photos/day/1")
    assert states(folder, "accepted")["day/1.jpg"] == []


def test_a_guess_that_a_manager_copied_into_the_photo_outlives_undo_as_a_guess(folder):
    write(folder, "--suggested")
    Image.new("RGB", (120, 80), BLUE).save(
        folder / "day/2.jpg", quality=95, xmp=xmp(["boat"]).encode()
    )
    assert "day/2.jpg" in write(folder, "--undo").err
    assert keywords(folder) == {"boat"}
    assert states(folder, "accepted")["day/2.jpg"] == []
