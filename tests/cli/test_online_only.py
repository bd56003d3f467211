"""Photos that OneDrive or iCloud keeps online are counted, and not opened until the user asks."""

import os
import shutil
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


def go_online(path):
    """Free a file's space, which moves its change time."""
    status = path.stat()
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    ONLINE.add(path.name)


@pytest.mark.parametrize("leaves_stub", [False, True])
def test_a_copy_neither_downloads_the_original_nor_takes_its_work(folder, leaves_stub):
    run("review", folder, "far.jpg", "--accept", "otter")
    shutil.copy(folder / "far.jpg", folder / "copy.jpg")
    stub = folder / ".far.jpg.icloud"
    (folder / "far.jpg").rename(stub) if leaves_stub else go_online(folder / "far.jpg")
    assert run("search", folder, "otter").out == ""
    assert run("review", folder, "copy.jpg", "--accept", "spare").code == 0
    stub.rename(folder / "far.jpg") if leaves_stub else ONLINE.remove("far.jpg")
    assert run("search", folder, "otter").out == "far.jpg\n"


def test_a_copied_folder_brings_its_work_though_some_of_it_is_online(folder, tmp_path):
    paint(folder / "near.jpg", RED)
    run("review", folder, "far.jpg", "pier.jpg", "--accept", "otter")
    copy = shutil.copytree(folder, tmp_path / "cloud")
    go_online(copy / "far.jpg")
    assert run("search", copy, "otter").out == "pier.jpg\n"
    ONLINE.remove("far.jpg")
    assert run("search", copy, "otter").out == "far.jpg\npier.jpg\n"


def test_a_removed_word_does_not_come_back_with_a_download(folder):
    (folder / "pier.txt").write_text("seal")
    ONLINE.add("far.jpg")
    assert run("words", folder, "--remove", "seal").code == 0
    ONLINE.clear()
    assert run("search", folder, "seal").out == ""


def test_work_is_saved_again_with_the_words_of_online_photos(folder, tmp_path, monkeypatch):
    run("review", folder, "far.jpg", "--accept", "otter")
    run("words", folder, "--rename", "otter", "lutra")
    ONLINE.add("far.jpg")
    for _ in range(2):
        assert run("save-work", folder, "-o", "photos.patchwork").code == 0
    ONLINE.remove("far.jpg")
    monkeypatch.setenv("PATCHWORD_HOME", str(tmp_path / "other"))
    run("load-work", folder, "photos.patchwork")
    assert run("search", folder, "lutra").out == "far.jpg\n"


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
