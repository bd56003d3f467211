"""A write or an undo that is killed, runs out of disk or meets another loses nothing."""

import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from patchword_core.formats.xmp.keyword_lists import FLAT
from patchword_core.formats.xmp.writing import EMPTY_PACKET, Packet
from patchword_core.library import Library
from patchword_core.store.stores import Stores
from patchword_core.workflows.keywords import KeywordOptions, undo_keywords, write_keywords
from support.cli import run
from support.exiftool import needs_exiftool
from support.folders import snapshot
from support.painted import RED, paint

# Dies with no cleaning up, just before or just after the second file is renamed into place.
DYING = """
import os, pathlib, sys
from patchword.cli.main import main
moment, rename, renamed = sys.argv[1], pathlib.Path.replace, []
def replace(source, target):
    renamed.extend([target] if source.suffix == ".tmp" and "photos" in source.parts else [])
    if len(renamed) == 2 and moment == "before":
        os._exit(9)
    result = rename(source, target)
    if len(renamed) == 2:
        os._exit(9)
    return result
pathlib.Path.replace = replace
main(sys.argv[2:])
"""


@pytest.fixture
def folder(tmp_path):
    packet = Packet(EMPTY_PACKET)
    packet.add({FLAT: ["harbour"]})
    folder = tmp_path / "photos"
    for number in range(4):
        paint(folder / f"{number}.jpg", RED, size=(20 + number, 20))
        if number:
            (folder / f"{number}.xmp").write_bytes(packet.to_bytes())
    library = Library(Stores(), folder)
    library.decide(library.files, accept=["gull"])
    return folder


def visible(folder):
    return {name: data for name, data in snapshot(folder).items() if not name.startswith(".")}


def die(moment, *arguments):
    command = [sys.executable, "-c", DYING, moment, "write-keywords", *arguments]
    assert subprocess.run(command, capture_output=True, timeout=120, check=False).returncode == 9


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_killed_write_can_be_undone(folder, moment):
    before = visible(folder)
    die(moment, folder)
    assert visible(folder) != before
    assert len(undo_keywords(Stores(), folder).changes) == (1 if moment == "before" else 2)
    assert visible(folder) == before


@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_killed_undo_can_be_finished(folder, moment):
    before = visible(folder)
    write_keywords(Stores(), folder, KeywordOptions())
    die(moment, folder, "--undo")
    undo_keywords(Stores(), folder)
    assert visible(folder) == before


@needs_exiftool
def test_a_killed_embedding_can_be_undone(folder):
    die("after", folder, "--embed")
    assert len(undo_keywords(Stores(), folder).changes) == 2
    assert not any(b"gull" in data for data in visible(folder).values())


def test_a_full_disk_changes_nothing_and_leaves_nothing_to_undo(folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = snapshot(folder)
    # The full disk is the photos', and not the journal's.
    Stores().journal.close()
    monkeypatch.setattr(os, "fsync", full)
    result = run("write-keywords", folder)
    assert result.code == 3 and "No space" in result.err
    assert snapshot(folder) == before
    assert "no write" in run("write-keywords", folder, "--undo").err


def test_two_writes_at_once_add_each_word_once(folder):
    before = snapshot(folder)
    with ThreadPoolExecutor(2) as pool:
        reports = list(
            pool.map(write_keywords, [Stores(), Stores()], [folder] * 2, [KeywordOptions()] * 2)
        )
    assert sorted(len(report.changes) for report in reports) == [0, 4]
    undo_keywords(Stores(), folder)
    assert snapshot(folder) == before
