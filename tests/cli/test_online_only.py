"""Photos that OneDrive or iCloud keeps online are counted, and not opened until the user asks."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from patchword_core.folder import placeholders
from patchword_core.folder.listing import list_folder
from patchword_core.model import lazy_model
from support.cli import run
from support.painted import BLUE, GREEN, RED, PatchModel, annotate, paint

# The files that are online. As with the real ones, opening a file brings it down.
ONLINE = set()


def fetch(event, arguments):
    if ONLINE and event == "open" and isinstance(arguments[0], str | Path):
        ONLINE.discard(Path(arguments[0]).name)


sys.addaudithook(fetch)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lazy_model, "LazyModel", lambda _: PatchModel())
    monkeypatch.setattr(placeholders, "is_placeholder", lambda entry: entry.name in ONLINE)
    folder = tmp_path / "photos"
    paint(folder / "pier.jpg", GREEN, RED)
    paint(folder / "far.jpg", BLUE)
    (folder / "far.txt").write_text("seal")
    (folder / "captions.csv").write_text("file,keywords\npier.jpg,gull\nfar.jpg,dusk\n")
    yield folder
    ONLINE.clear()


@pytest.mark.parametrize(
    "command",
    [
        ("scan",),
        ("search", "gull"),
        ("annotate", "-m", "model.patchword", "--jobs", 1),
        ("export", "--format", "csv", "-o", "words.csv"),
        ("write-keywords",),
        ("save-work", "-o", "photos.patchwork"),
    ],
    ids=lambda command: command[0],
)
def test_no_command_downloads_a_photo_or_its_sidecar(folder, command):
    ONLINE.update({"far.jpg", "far.txt"})
    result = run(command[0], folder, *command[1:])
    assert result.code == 0, result.err
    assert {"far.jpg", "far.txt"} == ONLINE
    if command[0] != "save-work":
        assert "1 online-only photo, such as far.jpg" in result.out + result.err


def test_they_are_downloaded_when_asked_for(folder):
    ONLINE.add("far.jpg")
    records = run("scan", folder, "--json", "--download").records
    assert {one["file"]: sorted(one["words"]) for one in records} == {
        "far.jpg": ["dusk", "seal"],
        "pier.jpg": ["gull"],
    }


def test_the_work_on_a_photo_outlasts_its_going_online(folder, tmp_path, monkeypatch):
    annotate(folder)
    run("review", folder, "far.jpg", "--accept", "otter")
    ONLINE.add("far.jpg")
    assert run("search", folder, "otter").out == ""
    assert run("save-work", folder, "-o", "photos.patchwork").code == 0
    assert {"far.jpg"} == ONLINE
    ONLINE.clear()
    assert run("search", folder, "otter").out == "far.jpg\n"
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "other"))
    assert run("load-work", folder, "photos.patchwork").code == 0
    assert run("search", folder, "otter").out == "far.jpg\n"


def test_the_rest_of_a_shot_waits_with_its_picture(folder):
    for name in ("far.CR2", "far.mov", "far.xmp", "pier.CR2", "pier.xmp", ".old.jpg.icloud"):
        (folder / name).touch()
    ONLINE.update({"far.jpg", "pier.CR2"})
    contents = list_folder(folder)
    assert contents.online == ["far.CR2", "far.jpg", "far.mov", "old.jpg", "pier.CR2"]
    assert (contents.photos, contents.others) == (["pier.jpg"], ["captions.csv", "pier.xmp"])


def test_the_marks_are_those_that_windows_and_macos_document():
    archive, pinned, recalled, hidden, dataless = 0x20, 0x80000, 0x400000, 0x8000, 0x40000000
    assert placeholders.is_marked(SimpleNamespace(st_file_attributes=archive | recalled))
    assert not placeholders.is_marked(SimpleNamespace(st_file_attributes=archive | pinned))
    assert placeholders.is_marked(SimpleNamespace(st_flags=dataless))
    assert not placeholders.is_marked(SimpleNamespace(st_flags=hidden))
