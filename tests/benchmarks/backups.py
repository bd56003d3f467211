"""Time opening, backing up, checking and restoring a made-up catalog of a large archive.

python tests/benchmarks/backups.py [--photos 100000]
"""

import argparse
import os
import tempfile
import time
import zlib
from contextlib import closing
from pathlib import Path

import measuring  # noqa: F401 - it puts `support` on the path

from patchword_core.places import Places
from patchword_core.store import backups, restoring
from patchword_core.store.catalog.images import Signature
from patchword_core.store.catalog.schema import Catalog
from patchword_core.store.catalog.words import word_id
from support.catalog_rows import add_photo


def fill(places, count):
    """Every photo has a prediction of 18 kB, and every fifth has three decisions."""
    part = zlib.compress(bytes(6000), 0)
    with closing(Catalog(places)) as catalog, catalog.writing() as db:
        words = [word_id(db, f"word {number}") for number in range(260)]
        for number in range(count):
            digest = os.urandom(32).hex()
            signature = Signature(6, 4, 256, *map(os.urandom, (16, 432, 1536)))
            photo = add_photo(
                db, Path("/archive"), f"{number // 500}/{number}.jpg", digest, signature
            )
            db.execute("INSERT INTO predictions VALUES (?, ?, ?, ?)", (photo, part, part, part))
            if number % 5 == 0:
                db.execute("INSERT INTO reviews (photo) VALUES (?)", (photo,))
                for word in words[number % 250 :][:3]:
                    db.execute(
                        "INSERT INTO decisions VALUES (?, ?, 1, 1, NULL, NULL)", (photo, word)
                    )


def timed(what, work):
    start = time.perf_counter()
    work()
    print(f"{what:30} {time.perf_counter() - start:7.3f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as scratch:
        places = Places(*(Path(scratch, name) for name in ("data", "cache", "settings")))
        fill(places, parser.parse_args().photos)
        path = Catalog.path_in(places)
        timed("Opening, with its check", lambda: Catalog(places).close())
        timed("Making a copy", lambda: backups.back_up_if_due(places))
        timed("Finding that no copy is due", lambda: backups.back_up_if_due(places))
        with closing(Catalog(places)) as catalog:
            timed("Checking all of it", catalog.check_thoroughly)
        sizes = [file.stat().st_size / 1e6 for file in (path, *backups.copies(places))]
        print("The catalog has {:,.0f} MB, and its copy {:,.0f} MB.".format(*sizes))
        os.truncate(path, 0)
        timed("Restoring from the copy", lambda: restoring.restore(places))


if __name__ == "__main__":
    main()
