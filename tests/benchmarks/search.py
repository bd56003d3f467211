"""`patchword search` in a large folder: the whole process, by the clock, after each kind of change.

    python tests/benchmarks/search.py [--photos 100000] [--folder DIR]

The folder is that of made_up_library.py, with its captions, decisions and lessons. Each change is
taken back afterwards.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from made_up_library import kept_library
from PIL import Image

from patchword_core.library import open_library
from patchword_core.store.stores import Stores

COMMAND = [sys.executable, "-c", "from patchword.cli.main import main; main()", "search"]
REPEATS = 3
SIDECAR = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:subject="{}"/></rdf:RDF>"""


def report(title, folder, query="word0 word1 -word2", repeats=REPEATS):
    """Returns the photos found."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run([*COMMAND, folder, *query.split()], capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    print(f"| {title} | {statistics.median(times):.1f} |", flush=True)
    return done.stdout.decode().splitlines()


def measure(folder):
    stores = Stores()
    print("| Since the last search | Seconds |\n|---|--:|")
    stores.cache.clear()
    report("The cache was cleared", folder, repeats=1)
    first = report("Nothing has changed", folder)[0]
    library = open_library(stores, folder)

    change = library.decide([first], reject=["word0"])
    assert first not in report("A word was rejected for a photo", folder)
    library.undo(change)

    change = library.reword(lambda words: words.rename("word0", "zero"))
    assert first in report("A word was renamed", folder, "zero word1 -word2")
    library.undo(change)

    moved = (folder / first).rename(folder / "moved.jpg")
    assert "moved.jpg" in report("A photo was moved", folder, repeats=1)
    moved.rename(folder / first)
    report("It was moved back", folder, repeats=1)

    photo = folder / first
    os.utime(photo)
    report("A photo was changed", folder, repeats=1)
    added = photo.with_name("added.jpg")
    Image.effect_noise((40, 30), 50).save(added)
    report("A photo was added", folder, repeats=1)
    added.unlink()
    report("A photo was deleted", folder, repeats=1)

    for kind, suffix, layout in ("text file", ".txt", "{}"), ("sidecar", ".xmp", SIDECAR):
        (caption := photo.with_suffix(suffix)).write_text(layout.format("word2"))
        assert first not in report(f"A {kind} was added", folder, repeats=1)
        caption.write_text(layout.format("word3"))
        assert first in report(f"A {kind} was changed", folder, repeats=1)
        caption.unlink()
        report(f"A {kind} was deleted", folder, repeats=1)

    library.vocabulary()
    change = library.reword(lambda words: words.rename("word50", "word51"))
    library.vocabulary()
    start = time.perf_counter()
    library.undo(change)
    library.vocabulary()
    undoing = time.perf_counter() - start

    open_library(stores, folder)
    with stores.catalog.writing() as db:
        db.execute("UPDATE shortlists SET serial = serial + (SELECT max(serial) FROM shortlists)")
    report("Every photo was annotated again", folder, repeats=1)
    print(f"\nTaking a merge back in the open folder takes {undoing:.2f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--folder", type=Path, help="keep the library here, for later runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(kept_library(options.folder or Path(scratch), options.photos))


if __name__ == "__main__":
    main()
