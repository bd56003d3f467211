import errno
import os
import stat
import sys
import time
from pathlib import Path
from unittest import mock

import pytest

from patchword_core import files as atomic
from support.like_windows import hold_open, limit_paths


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


def test_a_file_that_is_open_for_a_moment_is_replaced_and_checked_each_time(tmp_path, monkeypatch):
    path, checks = tmp_path / "file", []
    hold_open(monkeypatch, path, times=2)
    with atomic.replacing(path, check=lambda: checks.append(1)) as stream:
        stream.write(b"new")
    assert path.read_bytes() == b"new" and len(checks) == 3


def test_a_file_that_stays_open_is_left_as_it_was(tmp_path, monkeypatch):
    (path := tmp_path / "file").write_bytes(b"old")
    path.chmod(stat.S_IRUSR)
    hold_open(monkeypatch, path)
    with pytest.raises(atomic.FileInUse, match="open in another program"), atomic.replacing(path):
        pass
    assert [one.read_bytes() for one in tmp_path.iterdir()] == [b"old"]


def test_a_long_path_is_written_and_too_long_a_name_is_that_files_fault(tmp_path, monkeypatch):
    limit_paths(monkeypatch)
    path = tmp_path / ("a" * 150) / ("b" * 150) / "file"
    with atomic.replacing(path) as stream:
        stream.write(b"whole")
    assert atomic.extended(path).read_bytes() == b"whole"
    too_long = path.with_name("c" * 256)
    with pytest.raises(atomic.UnwritableFile, match="too long"), atomic.replacing(too_long):
        pass


def test_the_extended_form_of_a_drive_and_of_a_share():
    assert atomic._extended_form(r"C:\a") == atomic._extended_form(r"\\?\C:\a") == r"\\?\C:\a"
    assert atomic._extended_form(r"\\nas\photos\a") == r"\\?\UNC\nas\photos\a"
