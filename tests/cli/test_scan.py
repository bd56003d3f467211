import json
import os
import subprocess

import pytest

from patchword_core.errors import Cancelled
from patchword_core.folder.captions.scan import scan_folder
from patchword_core.progress import Progress, Step
from patchword_core.store.stores import Stores
from support.cli import PATCHWORD, run
from support.intake import dng, noise, photos, write


def test_records_and_the_source(tmp_path):
    photos(tmp_path, "a/b.jpg", "c.jpg")
    write(tmp_path / "captions.csv", "file,keywords\na/b.jpg,dusk; Birds|Tern")
    result = run("scan", tmp_path, "--json")
    size = {"width": 12, "height": 8}
    assert result.code == 0
    assert result.records == [
        {"file": "a/b.jpg", **size, "words": ["dusk", "Birds|Tern"], "problem": None},
        {"file": "c.jpg", **size, "words": [], "problem": None},
    ]
    assert "From captions.csv (“keywords” as keywords): 1 photo." in result.err
    assert "a/b.jpg: dusk; Birds|Tern\nc.jpg: (no caption)\n" in run("scan", tmp_path).out


def test_eight_good_photos_one_cut_in_half_and_one_empty(tmp_path):
    photos(tmp_path, *(f"{number}.jpg" for number in range(8)))
    noise(600, 400).save(half := tmp_path / "half.jpg")
    half.write_bytes(half.read_bytes()[: half.stat().st_size // 2])
    write(tmp_path / "zero.jpg", "")
    result = run("scan", tmp_path, "--json")
    assert result.code == 3
    assert [record["problem"] for record in result.records][:8] == [None] * 8
    assert "half.jpg: The image is truncated" in result.err
    assert "zero.jpg: The file is empty" in result.err
    quick = scan_folder(Stores(), tmp_path, check_pixels=False)
    assert [problem.file for problem in quick.problems] == ["zero.jpg"]


def test_an_empty_folder_no_captions_and_a_missing_photo_each_get_a_sentence(tmp_path):
    result = run("scan", tmp_path)
    assert (result.code, "There are no photos in" in result.err) == (1, True)
    result = run("scan", photos(tmp_path, "a.jpg"))
    assert (result.code, "No captions were found" in result.out) == (0, True)
    write(tmp_path / "captions.csv", "file,tags\na.jpg,sky\ngone.jpg,sea\ngone.jpg,sun")
    result = run("scan", tmp_path)
    assert (result.code, result.err.count("gone.jpg")) == (3, 1)


def test_the_options_reach_the_scan(tmp_path):
    photos(tmp_path, "pets/a.jpg")
    # Without the option, German would be read as cp1252.
    write(tmp_path / "captions.csv", "x,y,z\na.jpg,In Łódź zwei Hunde,Ann", "cp1250")
    options = "--word-column y --file-column x --caption-style sentences --language de"
    options += " --encoding cp1250 --source tables --folder-names --json"
    words = run("scan", tmp_path, *options.split()).records[0]["words"]
    assert words[-2:] == ["Hund", "pets"]
    assert "Łódź" in words
    assert run("scan", tmp_path, "--source", "guess").code == 2


def test_exact_text_in_the_c_locale(tmp_path):
    folder = photos(tmp_path / "Récif 珊瑚", "a.jpg", "é.jpg")
    write(folder / "a.txt", "Łódź; “curly”", "utf-8-sig")
    write(folder / "captions.csv", "file,tags\né.jpg,桜")
    output = subprocess.check_output(
        [*PATCHWORD, "scan", folder, "--json"], env=os.environ | {"LC_ALL": "C"}
    )
    assert [json.loads(line)["words"] for line in output.splitlines()] == [
        ["Łódź", "“curly”"],
        ["桜"],
    ]


def test_a_scan_can_be_cancelled(tmp_path):
    photos(tmp_path, *(f"{number}.jpg" for number in range(40)))

    def cancel_once_started(report):
        if isinstance(report, Step) and report.done:
            progress.cancel()

    progress = Progress(cancel_once_started)
    with pytest.raises(Cancelled):
        scan_folder(Stores(), tmp_path, progress=progress)


def test_a_raw_and_jpeg_pair_counts_once(tmp_path):
    dng(photos(tmp_path, "pier.jpg") / "pier.NEF")
    write(tmp_path / "pier.NEF.txt", "gull")
    assert "1 photo, 1 with captions" in run("scan", tmp_path).out
