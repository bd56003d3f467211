"""Old keywords that a sync leaves inside a photo count on no computer."""

import itertools
import shutil

import pytest

from patchword_core.formats.xmp.photo_metadata import PhotoMetadata
from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.exiftool import needs_exiftool
from support.folders import snapshot
from support.intake import dng, iptc, tagged_jpeg, words, write, xmp
from support.made_up import words_of
from support.managers import exiftool, import_in_darktable, needs_darktable

OLD = ["Bycicle", "Anna Secret", "gull", "pier"]
NEW = {"Bicycle", "pier"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos").mkdir()
    tagged_jpeg(tmp_path / "photos/a.jpg", xmp(OLD), iptc(*map(str.encode, OLD)))
    return tmp_path / "photos"


@pytest.fixture
def elsewhere(folder, tmp_path, monkeypatch):
    """The words of the photo in a copy of the folder, on a computer that has never seen it."""
    numbers = itertools.count()

    def read():
        place = tmp_path / f"computer{next(numbers)}"
        with monkeypatch.context() as patch:
            patch.setenv("PATCHWORD_HOME", str(place / "home"))
            return here(shutil.copytree(folder, place / "photos"))

    return read


def here(folder):
    (view,) = open_library(Stores(), folder).views()
    return set(words_of(view))


def tidy(folder):
    assert run("words", folder, "--rename", "Bycicle", "Bicycle").code == 0
    assert run("words", folder, "--remove", "Anna Secret").code == 0
    assert run("review", folder, "a.jpg", "--reject", "gull").code == 0


def sync(folder, *options):
    result = run("write-keywords", folder, "--sync", *options)
    assert result.code == 0, result.err
    return result


@pytest.mark.parametrize(
    "beside",
    [None, [], OLD, ["pier"], sorted(NEW)],
    ids=["no sidecar", "a bare one", "a full one", "a partial one", "one synced by 0.2.0"],
)
def test_a_sync_reaches_another_computer_and_undo_restores_the_files(folder, elsewhere, beside):
    if beside is not None:
        write(folder / "a.jpg.xmp", xmp(beside))
    tidy(folder)
    before, photo = snapshot(folder), (folder / "a.jpg").read_bytes()
    sync(folder)
    assert elsewhere() == here(folder) == NEW
    assert (folder / "a.jpg").read_bytes() == photo
    assert "secret" not in (folder / "a.jpg.xmp").read_text().lower()
    synced = snapshot(folder)
    sync(folder)
    assert snapshot(folder) == synced
    assert run("write-keywords", folder, "--undo").code == 0
    assert snapshot(folder) == before
    assert (elsewhere(), here(folder)) == ({*OLD, *(beside or ())}, NEW)


def test_a_photos_only_keyword_does_not_come_back_with_a_later_write(folder, elsewhere):
    tagged_jpeg(folder / "a.jpg", xmp(["gull"]))
    run("review", folder, "a.jpg", "--reject", "gull")
    sync(folder)
    assert elsewhere() == set()
    run("review", folder, "a.jpg", "--accept", "tern")
    run("write-keywords", folder)
    assert elsewhere() == {"tern"}
    run("review", folder, "a.jpg", "--accept", "gull")
    run("write-keywords", folder)
    assert elsewhere() == {"tern", "gull"}


def test_the_levels_of_a_removed_hierarchy_go_with_it(folder, elsewhere):
    tagged_jpeg(folder / "a.jpg", None, iptc(b"People", b"Anna", b"pier"))
    write(folder / "a.jpg.xmp", xmp(["Anna"], ["People|Anna"]))
    run("words", folder, "--remove", "People|Anna")
    sync(folder)
    assert elsewhere() == {"pier"}


def test_a_sync_on_another_computer_keeps_the_marks(folder, elsewhere, tmp_path, monkeypatch):
    tidy(folder)
    sync(folder)
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "other"))
    run("review", folder, "a.jpg", "--reject", "pier")
    sync(folder)
    assert elsewhere() == {"Bicycle"}


@pytest.mark.parametrize("style", ["darktable", "lightroom"])
def test_both_files_of_a_pair_lose_their_old_keywords(folder, elsewhere, style):
    dng(folder / "a.dng", packet=xmp(["Bycicle", "gull", "raw only"]))
    tidy(folder)
    run("words", folder, "--remove", "raw only")
    sync(folder, "--style", style)
    assert elsewhere() == NEW


def test_a_photo_that_can_have_no_sidecar_is_reported(folder):
    shutil.copyfile(folder / "a.jpg", folder / "a.jpeg")
    tidy(folder)
    assert run("write-keywords", folder, "--sync", "--style", "lightroom").code == 3


@needs_exiftool
def test_what_another_program_adds_later_counts(folder, elsewhere):
    tidy(folder)
    sync(folder)
    exiftool(folder / "a.jpg", "-XMP-dc:Subject+=dusk")
    exiftool(folder / "a.jpg.xmp", "-XMP-dc:Subject+=Anna Secret")
    assert elsewhere() == here(folder) == NEW | {"dusk", "Anna Secret"}


@needs_exiftool
def test_undo_takes_the_marks_from_a_sidecar_that_was_rewritten(folder, elsewhere):
    tidy(folder)
    sync(folder)
    exiftool(folder / "a.jpg.xmp", "-XMP:Rating=3")
    assert elsewhere() == NEW
    run("write-keywords", folder, "--undo")
    assert elsewhere() == set(OLD)


@needs_darktable
def test_the_marks_outlast_darktable(folder, elsewhere, tmp_path):
    # darktable makes a tag of each IPTC keyword, whatever the sidecar says.
    tagged_jpeg(folder / "a.jpg", xmp(OLD))
    tidy(folder)
    sync(folder)
    import_in_darktable(folder, tmp_path / "darktable", write_sidecars=True)
    assert "darktable:" in (folder / "a.jpg.xmp").read_text()
    assert elsewhere() == NEW


@needs_exiftool
@pytest.mark.parametrize("inside", [OLD, ["gull"]])
def test_embedding_later_cleans_the_photo_and_drops_the_marks(folder, elsewhere, inside):
    tagged_jpeg(folder / "a.jpg", xmp(inside))
    run("review", folder, "a.jpg", "--reject", "gull")
    sync(folder)
    left = elsewhere()
    sync(folder, "--embed")
    assert set(PhotoMetadata(folder / "a.jpg", "cp1252").words()) == left
    exiftool(folder / "a.jpg", "-XMP-dc:Subject+=gull")
    assert elsewhere() == left | {"gull"}


@needs_exiftool
def test_what_a_heic_file_cannot_lose_does_not_count(shared_data, tmp_path):
    shutil.copyfile(shared_data / "files/images/heic_grey_meta.heic", tmp_path / "a.heic")
    before = set(words(tmp_path)["a.heic"])
    run("words", tmp_path, "--remove", "HvK")
    sync(tmp_path, "--embed")
    assert set(words(tmp_path)["a.heic"]) == before - {"HvK"}
    run("write-keywords", tmp_path, "--undo")
    assert set(words(tmp_path)["a.heic"]) == before


@needs_exiftool
def test_another_computer_can_take_the_marked_keywords_out(folder, tmp_path, monkeypatch):
    tidy(folder)
    run("write-keywords", folder, "--sync")
    before = here(folder)
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "another home"))
    assert run("write-keywords", folder, "--sync", "--embed").code == 0
    photo = (folder / "a.jpg").read_bytes()
    assert b"Anna" not in photo and b"Bycicle" not in photo and b"pier" in photo
    assert here(folder) == before


def test_a_word_that_is_accepted_again_is_no_longer_marked(folder):
    run("words", folder, "--remove", "Anna Secret")
    run("write-keywords", folder, "--sync")
    run("review", folder, "a.jpg", "--accept", "Anna Secret")
    assert "still inside" not in run("write-keywords", folder, "--sync").err
    assert "outdated:" not in (folder / "a.jpg.xmp").read_text("utf-8")
