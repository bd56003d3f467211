"""Round trips through the real darktable, and through ExifTool's MWG rules."""

import re
import shutil

import pytest
from PIL import Image

from patchword_core.library import Library
from patchword_core.store.stores import Stores
from support.cli import run
from support.exiftool import exiftool_tags, needs_exiftool
from support.intake import scan
from support.managers import (
    OWNERS_WORK,
    exiftool,
    first_releases_sidecar,
    import_in_darktable,
    mwg_tags,
    needs_darktable,
    owned_photos,
)
from support.painted import BLUE, paint

pytestmark = needs_exiftool
WORDS = ["gull", "Birds|Łyska"]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    owned_photos(folder)
    return folder


@pytest.fixture(scope="module")
def as_imported(originals, tmp_path_factory):
    """The originals once darktable has given them sidecars, and what it saw in each."""
    root = tmp_path_factory.mktemp("imported")
    folder = shutil.copytree(originals, root / "photos")
    seen = import_in_darktable(folder, root / "darktable", write_sidecars=True)
    assert {facts["stars"] for facts in seen.values()} == {4}
    assert {facts["place"] for facts in seen.values()} == {(43.6575, -70.25)}
    assert (seen["xmp.jpg"]["title"], seen["xmp.jpg"]["caption"]) == ("The pier", "Low tide")
    return folder, seen


def write(source, folder, *options):
    if source != folder:
        shutil.copytree(source, folder)
    library = Library(Stores(), folder)
    library.decide(library.files, accept=WORDS)
    result = run("write-keywords", folder, *options)
    assert result.code == 0, result.err
    return folder


@needs_darktable
@pytest.mark.parametrize("options", [(), ("--embed",)], ids=["sidecars", "embedded"])
@pytest.mark.parametrize("beside", ["nothing", "darktable's sidecars"])
def test_darktable_sees_the_words_and_all_that_it_saw_before(
    originals, as_imported, tmp_path, options, beside
):
    imported, before = as_imported
    folder = write(originals if beside == "nothing" else imported, tmp_path / "photos", *options)
    for name, facts in import_in_darktable(folder, tmp_path / "darktable").items():
        expected = dict(before[name])
        # darktable also makes a flat tag of each IPTC keyword.
        flat = {"Łyska"} if options and name == "iptc.jpg" else set()
        wanted = expected.pop("keywords") | set(WORDS)
        assert wanted <= facts["keywords"] <= {"harbour", *WORDS, *flat}
        # Without XMP, darktable takes IPTC's caption writer for the creator.
        if name == "iptc.jpg":
            assert facts["creator"] in (expected.pop("creator"), "Ada Ström")
        assert {fact: facts.get(fact) for fact in expected} == expected, name


@needs_darktable
def test_completing_a_sidecar_of_the_first_release_brings_the_stars_back(originals, tmp_path):
    folder = shutil.copytree(originals, tmp_path / "photos")
    first_releases_sidecar(folder / "xmp.jpg.xmp", ["gull"])
    hidden = import_in_darktable(folder, tmp_path / "first")["xmp.jpg"]
    assert hidden["stars"] != 4 and "title" not in hidden
    assert run("write-keywords", folder, "--complete-sidecars").code == 0
    seen = import_in_darktable(folder, tmp_path / "second")["xmp.jpg"]
    assert (seen["stars"], seen["title"], seen["keywords"]) == (4, "The pier", {"harbour", "gull"})


@needs_darktable
def test_darktable_does_not_apply_its_edits_twice_to_a_photo_that_it_exported(tmp_path):
    def export(folder, home):
        import_in_darktable(folder, tmp_path / home, write_sidecars=home == "first")
        with Image.open(tmp_path / home / "a.jpg") as image:
            return image.size

    sidecar = paint(tmp_path / "raws/a.jpg", BLUE).with_name("a.jpg.xmp")
    assert export(sidecar.parent, "first") == (120, 80)
    # The edit is a quarter turn.
    sidecar.write_text(sidecar.read_text().replace('params="ffffffff"', 'params="05000000"'))
    assert export(sidecar.parent, "turned") == (80, 120)
    (folder := tmp_path / "exports").mkdir()
    assert (
        b"darktable:history"
        in shutil.copy(tmp_path / "turned/a.jpg", folder / "a.jpg").read_bytes()
    )
    assert export(write(folder, folder), "again") == (80, 120)


@needs_darktable
def test_a_keyword_removed_in_darktable_stays_removed(as_imported, tmp_path):
    folder = shutil.copytree(as_imported[0], tmp_path / "photos")
    for sidecar in folder.glob("*.xmp"):
        lists = r"(?s)<(dc:subject|lr:hierarchicalSubject)>.*?</\1>"
        sidecar.write_bytes(re.sub(lists.encode(), b"", sidecar.read_bytes()))
    found = scan(folder, sources=("sidecars", "embedded"))
    # darktable never imported the Windows keyword, so nobody can have removed it there.
    assert found.captioned == {"exif.jpg": ("harbour",)}
    assert [note for note in found.notes if "2 photos" in note and "count as removed" in note]
    write(folder, folder)
    assert not [path for path in folder.glob("*.xmp") if b"harbour" in path.read_bytes()]


def test_a_new_sidecar_shows_an_mwg_reader_what_the_photo_does(originals, tmp_path):
    folder = write(originals, tmp_path / "photos")
    photos = [folder / f"{kind}.jpg" for kind in OWNERS_WORK]
    sidecars = mwg_tags(*(f"{photo}.xmp" for photo in photos))
    for photo, sidecar in zip(mwg_tags(*photos), sidecars, strict=True):
        assert sidecar.pop("Keywords") == ["harbour", "Łyska", "gull"]
        if isinstance(photo["Creator"], list):
            photo["Creator"] = "; ".join(photo["Creator"])
        # Only the photo can say which way up its pixels are.
        for tag in photo.keys() - {"Keywords", "Orientation", "DateTimeOriginal"}:
            assert sidecar.get(tag) == photo[tag], tag
        assert sidecar["DateTimeOriginal"].startswith("2019:07:04 18:30:05")
        assert (sidecar["Rating"], sidecar["Title"]) == (4, "The pier")
        assert (sidecar["Description"], sidecar["Copyright"]) == ("Low tide", "© Ada Ström")
        assert sidecar["GPSPosition"] == "43.6575 -70.25"


def test_an_mwg_reader_sees_embedded_words_whatever_the_iptc_digest(originals, tmp_path):
    folder = shutil.copytree(originals, tmp_path / "photos")
    newer = ["-XMP:Subject=harbour", "-XMP:City=Bath"]
    for name, digest in (("fresh.jpg", "new"), ("stale.jpg", "0" * 32)):
        exiftool(shutil.copy(folder / "iptc.jpg", folder / name), *newer, f"-IPTCDigest={digest}")
    photos = sorted(folder.iterdir())
    before = mwg_tags(*photos)
    assert {tags.get("City") for tags in before} == {None, "Bath", "Portland"}
    write(folder, folder, "--embed")
    for old, new in zip(before, mwg_tags(*photos), strict=True):
        assert new == {**old, "Rating": 4, "Keywords": ["harbour", "Łyska", "gull"]}
    assert exiftool_tags(folder / "exif.jpg")[0]["IFD0:XPKeywords"] == "harbour;Łyska;gull"
    assert run("write-keywords", folder, "--undo").code == 0
    assert mwg_tags(*photos) == [{**old, "Rating": 4} for old in before]
