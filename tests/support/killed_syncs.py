"""Killing a sync of keywords while it changes files, and checking all that it leaves."""

import subprocess
import sys
import time

from patchword_core.library import open_library
from patchword_core.store.stores import Stores
from support.cli import run
from support.folders import snapshot
from support.intake import words, write, xmp
from support.managers import exiftool
from support.painted import RED, paint

OLD, NEW = {"Bycicle", "cats", "cat", "misc", "gull"}, {"Bicycle", "cat", "gull"}
# Says when it first notes a change, so that the kill falls among the writes and not the imports.
_LAUNCHER = """
from patchword.cli.main import main
from patchword_core.store.keyword_journal import KeywordJournal
note = KeywordJournal.note
KeywordJournal.note = lambda *arguments: (print(flush=True), note(*arguments))
main()
"""


def kill_syncs(folder, kills, rng, photos):
    """Half the photos have keywords inside, and half in sidecars. Yields the changed files' count.

    After each kill every file is wholly old or wholly new, and one undo makes them all old.
    """
    for number in range(photos):
        path = paint(folder / f"{number}.jpg", RED, size=(20 + number, 20))
        if number % 2:
            exiftool(path, *(f"-{tag}={word}" for tag in ("Subject", "Keywords") for word in OLD))
        else:
            write(path.with_suffix(".xmp"), xmp(sorted(OLD)))
    open_library(Stores(), folder).reword(
        lambda w: (w.rename("Bycicle", "Bicycle"), w.rename("cats", "cat"), w.remove("misc"))
    )
    sidecars = _sidecars(folder)
    arguments = ["write-keywords", str(folder), "--sync", "--embed"]
    for _ in range(kills):
        command = [sys.executable, "-c", _LAUNCHER, *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            for _ in range(rng.randrange(1, photos // 2 + 1)):
                process.stdout.readline()
            time.sleep(rng.uniform(0, 0.01))
            assert process.poll() is None
            process.kill()
        found = [set(each) for each in words(folder).values()]
        assert len(found) == photos and all(each in (OLD, NEW) for each in found)
        assert run("write-keywords", folder, "--undo").code == 0
        assert [set(each) for each in words(folder).values()] == [OLD] * photos
        assert _sidecars(folder) == sidecars
        yield found.count(NEW)
    assert run(*arguments).code == 0
    assert [set(each) for each in words(folder).values()] == [NEW] * photos


def _sidecars(folder):
    return {name: data for name, data in snapshot(folder).items() if name.endswith(".xmp")}
