"""No command leaves part of a folder out without saying so."""

import errno
import os
import sys

import pytest

from patchword_core.model import lazy_model
from support.cli import run
from support.folders import snapshot
from support.painted import BLUE, GREEN, RED, PatchModel, annotate, paint

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs links and byte names")
COMMANDS = {
    "scan": (),
    "annotate": ("-m", "model.patchword", "--jobs", 1),
    "export": ("--format", "csv", "-o", "words.csv"),
    "write-keywords": ("--suggested",),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lazy_model, "LazyModel", lambda _: PatchModel())
    folder = tmp_path / "photos"
    paint(folder / "pier.jpg", GREEN, RED)
    (folder / "pier.txt").write_text("gull")
    annotate(folder)
    return folder


@pytest.mark.parametrize("command", COMMANDS)
def test_folders_that_cannot_be_listed_are_problems(folder, command, monkeypatch):
    def scandir(path, real=os.scandir):
        # Permissions would not stop root.
        if str(path).endswith("locked"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path)

    paint(folder / "locked/a.jpg", BLUE)
    paint(folder / os.fsdecode(b"caf\xe9/b.jpg"), BLUE)
    (folder / "archive").symlink_to(folder.parent / "unplugged")
    monkeypatch.setattr(os, "scandir", scandir)
    result = run(command, folder, *COMMANDS[command])
    assert result.code == 3
    assert "locked: The folder cannot be opened: Permission denied" in result.err
    assert "caf?: The name is not valid Unicode" in result.err
    assert "archive: The link leads nowhere" in result.err
    assert "locked was not searched" in run("search", folder, "fox").err


@pytest.mark.parametrize("command", COMMANDS)
def test_another_programs_library_is_passed_over_with_a_note(folder, command):
    library = folder / "Photos Library.photoslibrary"
    paint(library / "originals/0/a.jpg", BLUE)
    (folder / "shortcut").symlink_to(library / "originals")
    before = snapshot(library)
    result = run(command, folder, *COMMANDS[command])
    assert result.code == 0
    assert "Photos Library.photoslibrary is another program's library" in result.out + result.err
    assert [record["file"] for record in run("scan", folder, "--json").records] == ["pier.jpg"]
    assert snapshot(library) == before


def test_a_library_that_is_asked_for_is_read_but_never_written_to(folder):
    library = folder.parent / "Trips.aplibrary"
    paint(library / "Masters/a.jpg", BLUE)
    before = snapshot(library)
    assert annotate(library).files == ("Masters/a.jpg",)
    result = run("write-keywords", library / "Masters", "--suggested")
    assert result.code == 1 and "another program's library" in result.err
    assert snapshot(library) == before


@pytest.mark.parametrize("command", COMMANDS)
def test_a_folder_with_nothing_else_in_it_names_the_cause(folder, command):
    (empty := folder.parent / "empty").mkdir()
    (empty / "archive").symlink_to(folder.parent / "unplugged")
    result = run(command, empty, *COMMANDS[command])
    assert result.code != 0 and "archive: The link leads nowhere" in result.err
