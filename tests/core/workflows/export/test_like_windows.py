"""Files that another program has open, and names and paths that are too long for Windows."""

import shutil

import pytest

from patchword_core.files import extended
from patchword_core.formats.guesses import read_guesses
from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.exporting import export, outline
from support.folders import snapshot
from support.like_windows import hold_open, limit_paths
from support.painted import BLACK, BLUE, GREEN, RED, annotate, paint


@pytest.fixture
def folder(tmp_path):
    paint(tmp_path / "photos/fox.jpg", GREEN, RED)
    paint(tmp_path / "photos/sea.jpg", BLACK, BLUE)
    return annotate(tmp_path / "photos").folder


@pytest.mark.parametrize("readable", [True, False])
def test_an_open_file_costs_only_its_photo_and_keeps_its_guesses(folder, monkeypatch, readable):
    out = export(folder, "yolo")
    before, guesses = snapshot(out), read_guesses(out)
    for file in ("fox.jpg", "sea.jpg"):
        outline(folder, file, "kite")
    with monkeypatch.context() as patch:
        hold_open(patch, out / "labels/train/fox.txt", readable=readable)
        result = run("export", folder, "--format", "yolo", "-o", out)
    assert result.code == 3 and "Exported 1 photo" in result.out
    assert "fox.jpg" in result.err and "open in another program" in result.err
    changed = {name for name, data in snapshot(out).items() if data != before[name]}
    assert changed == {"labels/train/sea.txt", "data.yaml", "patchword.guesses"}
    assert read_guesses(out)["labels/train/fox.txt"] == guesses["labels/train/fox.txt"]


def test_an_open_leftover_is_listed_and_goes_the_next_time(folder, monkeypatch):
    out = export(folder, "txt")
    (folder / "sea.jpg").unlink()
    with monkeypatch.context() as patch:
        hold_open(patch, out / "sea.txt")
        result = run("export", folder, "--format", "txt", "-o", out)
    assert result.code == 3 and "sea.txt" in result.err and "sea.txt" in read_guesses(out)
    assert not (export(folder, "txt") / "sea.txt").exists()


@pytest.mark.parametrize("readable", [True, False])
def test_an_open_table_is_a_plain_error(folder, monkeypatch, readable):
    hold_open(monkeypatch, out := export(folder, "csv"), readable=readable)
    result = run("export", folder, "--format", "csv", "-o", out)
    assert result.code == 1 and "open in another program" in result.err


def test_an_open_sidecar_is_listed_and_leaves_nothing_to_undo(folder, monkeypatch):
    hold_open(monkeypatch, folder / "fox.jpg.xmp")
    result = run("write-keywords", folder, "--suggested")
    assert result.code == 3 and "open in another program" in result.err
    assert [path.name for path in folder.glob("*.xmp")] == ["sea.jpg.xmp"]
    assert Stores().journal.files(Stores().journal.writes()[0][0]) == ["sea.jpg"]


def test_too_long_a_name_is_listed_although_it_is_reported_as_missing(folder, monkeypatch):
    name = "a" * 251 + ".jpg"
    shutil.copy(folder / "fox.jpg", extended(folder / name))
    outline(folder, name, "fox")
    limit_paths(monkeypatch)
    result = run("export", folder, "--format", "masks", "-o", folder.parent / "out")
    assert result.code == 3 and "Exported 2 photos" in result.out and "too long" in result.err


@pytest.mark.parametrize("format", ["yolo", "coco", "masks"])
def test_an_export_to_a_long_path_is_made_and_made_again(folder, monkeypatch, format):
    limit_paths(monkeypatch)
    top = folder.parent / ("a" * 130) / ("b" * 130)
    export(folder, format, "--images", to=top / "out")
    (folder / "sea.jpg").unlink()
    export(folder, format, "--images", to=top / "out")
    copies = sorted(path.relative_to(extended(top)).parts for path in extended(top).rglob("*.jpg"))
    assert [("gone" in parts, parts[-1]) for parts in copies] == [
        (True, "sea.jpg"),
        (False, "fox.jpg"),
    ]


def test_keywords_reach_a_photo_at_a_long_path_and_are_undone(folder, monkeypatch):
    limit_paths(monkeypatch)
    file = f"{'a' * 130}/{'b' * 130}/gull.jpg"
    paint(extended(folder / file), RED)
    open_library(Stores(), folder).decide([file], accept=["gull"])
    assert run("write-keywords", folder).code == 0
    assert b"gull" in extended(folder / f"{file}.xmp").read_bytes()
    assert run("write-keywords", folder, "--undo").code == 0
    assert not extended(folder / f"{file}.xmp").exists()
