import gc
import sqlite3
from contextlib import closing

from support.cli import run
from support.released import V1


def test_a_damaged_catalog_of_the_first_release_keeps_its_decisions(data, photos):
    with closing(sqlite3.connect(data / "catalog.sqlite")) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'files'").fetchone()
        (word,) = db.execute("SELECT word FROM word_decisions WHERE accepted").fetchone()
    spoilt = bytearray((V1 / "catalog.sqlite").read_bytes())
    spoilt[page * 4096 - 512 : page * 4096] = bytes(512)
    expected = run("search", photos, word).out
    gc.collect()
    for copy in data.glob("backups/*"):
        copy.unlink()
    (data / "catalog.sqlite").write_bytes(spoilt)
    assert "is damaged" in run("search", photos, word).err
    assert "all your decisions" in run("catalog", "--restore").out
    assert run("search", photos, word).out == expected != ""
