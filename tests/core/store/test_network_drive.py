"""A data folder on a network share."""

import sqlite3
import sys
from contextlib import closing
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from patchword_core.errors import PatchwordError
from patchword_core.library import open_library
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store import backups, database
from patchword_core.store.drives import is_on_network
from patchword_core.store.stores import Stores
from patchword_core.workflows.work import save_work
from support.painted import RED, paint


def decide(folder, word):
    """Accept a word, and give the photo's words and the kind of the catalog's journal."""
    paint(folder / "a.jpg", RED)
    with closing(Stores()) as stores:
        library = open_library(stores, folder)
        library.decide(["a.jpg"], [word])
        with stores.catalog.reading() as db:
            (mode,) = db.execute("PRAGMA journal_mode").fetchone()
        return sorted(one.word for one in library.photo("a.jpg").words), mode


def test_the_write_ahead_log_is_used_only_on_a_local_drive(tmp_path, monkeypatch):
    assert decide(tmp_path, "gull") == (["gull"], "wal")
    with monkeypatch.context() as patch:
        patch.setattr(database, "is_on_network", lambda _: True)
        assert decide(tmp_path, "pier") == (["gull", "pier"], "delete")
    assert decide(tmp_path, "seal") == (["gull", "pier", "seal"], "wal")


def test_a_new_catalog_on_a_share_is_synced_in_full(monkeypatch):
    monkeypatch.setattr(database, "is_on_network", lambda _: True)
    full, extra = 2, 3
    for durable, level in ((False, full), (True, extra)):
        with Stores().catalog.writing(durable=durable) as db:
            assert db.execute("PRAGMA synchronous").fetchone() == (level,)


def test_a_decision_need_not_wait_for_the_work_to_be_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "is_on_network", lambda _: True)
    monkeypatch.setattr(database, "_PATIENCE_SECONDS", 0)
    decide(tmp_path, "gull")
    library, numbers = open_library(Stores(), tmp_path), count()
    progress = Progress(lambda _: library.decide(["a.jpg"], [f"word {next(numbers)}"]))
    assert save_work(library, tmp_path / "all.patchwork", progress).photos == 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has drives, and no mount points")
def test_the_nearest_mount_point_decides(monkeypatch):
    kinds = {"/": "ext4", "/users": "nfs4", "/users/ann/disk": "ext4"}
    mounts = [SimpleNamespace(mountpoint=point, fstype=kind) for point, kind in kinds.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    assert is_on_network(Path("/users/ann/catalog.sqlite"))
    assert not is_on_network(Path("/users/ann/disk/catalog.sqlite"))
    assert not is_on_network(Path("/users2/catalog.sqlite"))


def test_a_backup_is_read_by_a_path_that_begins_like_a_shares(tmp_path):
    decide(tmp_path, "gull")
    backups.back_up_if_due(Places.of_user())
    (copy,) = backups.copies(Places.of_user())
    shared = Path(f"//?/{copy}" if sys.platform == "win32" else f"/{copy}")
    assert backups.WorkState.of_copy(shared).serial


def test_a_backup_that_cannot_be_read_is_reported(tmp_path, monkeypatch):
    def refuse(_):
        raise sqlite3.OperationalError("unable to open database file")

    decide(tmp_path, "gull")
    monkeypatch.setattr(backups, "open_copy", refuse)
    with pytest.raises(PatchwordError, match="cannot be read"):
        backups.back_up_if_due(Places.of_user())
