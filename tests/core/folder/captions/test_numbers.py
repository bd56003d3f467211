"""A keyword stays one word when a spreadsheet, JSON or ExifTool makes a number of it."""

import json
import subprocess

import pytest

from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.exiftool import needs_exiftool
from support.intake import photos, tagged_jpeg, words, write, xmp
from support.made_up import words_of
from support.painted import PatchModel, annotate


@pytest.fixture
def folder(tmp_path):
    return photos(tmp_path / "photos", "a.jpg", "b.jpg")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("captions.csv", "file,Tag 1,Tag 2\na.jpg,fox,1950.0\nb.jpg,1950,"),
        ("captions.csv", "file,keywords\na.jpg,fox; 1950.0\nb.jpg,1950"),
        ("captions.csv", "file,keywords\na.jpg,\"[1950.0, 'fox']\"\nb.jpg,[1950]"),
        (
            "captions.json",
            json.dumps({"a.jpg": {"tags": ["fox", 1950.0]}, "b.jpg": {"tags": [1950.0]}}),
        ),
    ],
)
def test_a_year_that_became_a_float_is_the_year(folder, name, text):
    write(folder / name, text)
    assert "2 words" in run("scan", folder).out
    assert {file: set(its) for file, its in words(folder).items()} == {
        "a.jpg": {"fox", "1950"},
        "b.jpg": {"1950"},
    }


def test_keywords_that_only_look_like_numbers_stay_as_spelled(folder):
    spelled = ["2.0", "2", "007", "7", "1.10", "1950.5", "0950.0"]
    write(folder / "captions.csv", f"file,keywords\na.jpg,{'; '.join(spelled)}\nb.jpg,1950.0")
    write(folder / "b.jpg.xmp", xmp(["1950.0"]))
    assert words(folder) == {"a.jpg": spelled, "b.jpg": ["1950.0"]}


def test_a_spelling_that_a_decision_refers_to_is_kept(folder):
    open_library(Stores(), folder).decide(["a.jpg"], reject=["1950.0"])
    write(folder / "captions.csv", "file,keywords\na.jpg,1950.0\nb.jpg,1950.0")
    assert [words_of(view) for view in open_library(Stores(), folder).views()] == [[], ["1950.0"]]


def test_a_spelling_that_a_model_suggests_is_kept(folder):
    annotate(folder, PatchModel(("1950.0", "grass", "boat")))
    write(folder / "captions.csv", "file,keywords\na.jpg,1950.0\nb.jpg,1960.0")
    assert words(folder) == {"a.jpg": ["1950.0"], "b.jpg": ["1960"]}


def test_counts_that_became_floats_are_counts(folder):
    write(folder / "captions.csv", "file,deer,boar\na.jpg,3.0,\nb.jpg,,2.0")
    assert words(folder, word_columns=("2-",)) == {"a.jpg": ["deer"], "b.jpg": ["boar"]}


@needs_exiftool
def test_exiftools_json_agrees_with_the_photo(tmp_path):
    spelled = ["1950.0", "2.0", "1.10", "1e5", "007", "1960"]
    tagged_jpeg(tmp_path / "a.jpg", xmp(spelled))
    listing = subprocess.check_output(["exiftool", "-json", "a.jpg"], cwd=tmp_path, text=True)
    write(tmp_path / "listing.json", listing)
    assert words(tmp_path) == {"a.jpg": spelled}


def test_work_in_another_folder_does_not_change_a_tables_words(folder, tmp_path):
    write(folder / "captions.csv", "file,keywords\na.jpg,1950.0\nb.jpg,1950")
    run("review", photos(tmp_path / "other", "c.jpg"), "c.jpg", "--accept", "1950.0")
    assert run("search", folder, "1950").out.split() == ["a.jpg", "b.jpg"]
    assert words(folder) == {"a.jpg": ["1950"], "b.jpg": ["1950"]}
