import errno
import os
import stat
import sys
import time
from pathlib import Path
from unittest import mock

import pytest

from patchword_core import files as atomic


def test_a_killed_writers_file_is_removed_and_a_living_ones_is_not(tmp_path, monkeypatch):
    with atomic.replacing(tmp_path / "slow") as slow:
        slow.write(b"whole")
        for name in (".patchword-0123456789ab.tmp", ".patchword-notes.tmp"):
            (tmp_path / name).write_bytes(b"half")
        tomorrow = time.time() + 86_400
        monkeypatch.setattr(time, "time", lambda: tomorrow)
        atomic._remove_abandoned.cache_clear()
        with atomic.replacing(tmp_path / "quick"):
            pass
    assert {path.name for path in tmp_path.iterdir()} == {"slow", "quick", ".patchword-notes.tmp"}


def test_a_file_that_another_thread_has_just_begun_is_not_even_opened(tmp_path):
    (tmp_path / ".patchword-0123456789ab.tmp").touch()
    with mock.patch.object(Path, "open") as opening:
        atomic._remove_abandoned(tmp_path)
    opening.assert_not_called()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot sync a folder")
def test_a_file_is_synced_before_its_rename_and_its_folders_after(tmp_path, monkeypatch):
    path, synced = tmp_path / "new/file", []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.fstat(fd).st_ino, path.exists())))
    with atomic.replacing(path) as stream:
        stream.write(b"whole")
    inodes = [one.stat().st_ino for one in (tmp_path, path, path.parent)]
    assert synced == list(zip(inodes, [False, False, True], strict=True))


def test_macos_is_asked_to_empty_the_drives_cache(tmp_path, monkeypatch):
    fcntl, asked = pytest.importorskip("fcntl"), []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda fd, what: asked.append((os.fstat(fd).st_ino, what)))
    with atomic.replacing(tmp_path / "file") as stream:
        stream.write(b"whole")
    assert asked == [(one.stat().st_ino, 51) for one in (tmp_path / "file", tmp_path)]


def test_a_folder_that_cannot_be_synced_still_gets_its_file(tmp_path, monkeypatch):
    def refuse_folders(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", refuse_folders)
    with atomic.replacing(tmp_path / "file") as stream:
        stream.write(b"whole")
    assert (tmp_path / "file").read_bytes() == b"whole"
