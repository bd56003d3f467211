import time
from pathlib import Path
from unittest import mock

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
