"""What release 0.3.0 wrote tells guesses from a person's labels, on a computer with no home.

In its exports, north/1.jpg has the user's words and shapes, and north/3.jpg only a model's.
"""

import shutil

import pytest

from patchword_core.library import open_library
from patchword_core.outlines.importing import follow_outline_files
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from support.cli import run
from support.made_up import words_of
from support.released import V3


@pytest.fixture
def exported(tmp_path):
    return shutil.copytree(V3 / "exported", tmp_path / "exported")


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(V3 / "photos" / "reserve", tmp_path / "copy")


def accepted(folder, file):
    return set(words_of(open_library(Stores(), folder).photo(file), "accepted"))


@pytest.mark.parametrize("format", ["coco", "labelme", "yolo", "yolo-boxes"])
def test_guessed_shapes_are_no_labels(exported, format):
    library = open_library(Stores(), exported / format)
    follow_outline_files(library, Progress())
    own, guessed = library.views()
    assert [one.word for one in own.objects] == ["Animals|fox"] * 2
    assert not (guessed.drawn or words_of(guessed, "accepted"))


def test_guessed_masks_are_no_labels(exported, copy):
    assert run("read-outlines", copy, exported / "masks").code == 0
    outlines = open_library(Stores(), copy).outlines()
    assert {one.word for one in outlines["north/1.jpg"]} >= {"Animals|fox", "reeds"}
    assert not any(one.word for one in outlines.get("north/3.jpg", ()))


def test_guessed_words_are_no_captions_while_their_record_is_there(copy):
    shutil.copytree(V3 / "exported" / "txt", copy, dirs_exist_ok=True)
    assert "reeds" in accepted(copy, "north/1.jpg")
    assert not accepted(copy, "north/3.jpg")
    (copy / "north" / "patchword.guesses").unlink()
    assert "Animals|fox" in accepted(copy, "north/3.jpg")


def test_a_sidecar_marks_its_guesses_and_the_old_keywords_inside_its_photo(copy):
    sidecar = copy / "south" / "1.jpg.xmp"
    assert b"suggested:jay" in sidecar.read_bytes()
    assert accepted(copy, "south/1.jpg") == {"Łódź marsh"}
    sidecar.unlink()
    assert accepted(copy, "south/1.jpg") == {"Łódź marsh", "Anna Secret", "gull"}
