"""Changing words in a large library, carrying work, and killing a sync.

    python tests/benchmarks/vocabulary.py rename|work|kills

`rename` writes the catalog's rows directly. Every photo has a prediction over 100 words, and the
word that is changed is accepted on all of them. The time runs until the tree, a search and a page
of thumbnails' words have been read again.
"""

import argparse
import os
import random
import tempfile
import time
from pathlib import Path

import numpy as np
from library_scale import draw

from patchword_core.library import Library
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.places import Places
from patchword_core.predictions import Prediction
from patchword_core.store.catalog import images, results
from patchword_core.store.stores import Stores
from patchword_core.workflows.work import load_work, save_work
from support.catalog_rows import add_photo
from support.killed_syncs import kill_syncs
from support.lexicons import shaped_lexicon

WORDS = 100


def stores_in(home):
    return Stores(Places(home / "data", home / "cache", home / "settings"))


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def large_library(root, count):
    stores, folder, rng = stores_in(root), root / "photos", np.random.default_rng(0)
    lexicon = shaped_lexicon("hubs", WORDS)
    predictions = []
    for node in rng.normal(-np.log(np.arange(1, WORDS + 1)), 2, (100, WORDS)):
        scores, regions = 1 / (1 + np.exp(-node)), np.full((1, WORDS), 1 / WORDS)
        parts = np.full(WORDS - 1, 0.1), np.zeros((2, 2), int), regions, np.zeros(1, int)
        packed = results.PackedPrediction.of(Prediction(32, 24, scores, node, *parts))
        predictions.append((packed, results.shortlist(scores.astype(np.float32), lexicon)))
    for roll in range(100):
        (folder / str(roll)).mkdir(parents=True)
    with stores.catalog.writing() as db:
        model = results.add_lexicon(db, lexicon)
        for number in range(count):
            (folder / (file := f"{number % 100}/{number}.jpg")).write_bytes(b"x")
            photo = add_photo(
                db, folder, file, str(number), images.Signature(32, 24, 32, b"", b"", b"")
            )
            results.store(db, photo, model, *predictions[number % 100])
    library = Library(stores, folder)
    library.decide(library.files, accept=lexicon.words[:1])
    library.decide(library.files[::100], accept=["slip"])
    return library, lexicon.words


def rename(root, count):
    library, words = large_library(root, count)

    def show(word):
        library.word_tree(), library.summary(), library.summaries(library.files[:100])
        return len(library.search(word).files)

    def change(act, word):
        step = library.reword(act)
        assert show(word) in (0, count)
        return step

    print(f"{count:,} photos; first reading of the index: {seconds(show, words[0]):.2f} s")
    for title, act, word in (
        ("rename", lambda all_: all_.rename(words[0], "renamed"), "renamed"),
        ("move", lambda all_: all_.move("renamed", "Parent"), "Parent"),
        (
            "merge a slip on 1% into it",
            lambda all_: all_.rename("slip", "Parent|renamed"),
            "Parent",
        ),
    ):
        print(f"{title}: {seconds(change, act, word):.2f} s", flush=True)


def work(root, count):
    taken = {}
    for size in (count // 10, count):
        folder, file = root / str(size), root / f"{size}.patchwork"
        list(draw(folder, range(size)))
        library = Library(stores_in(root / f"home-{size}"), folder)
        library.decide(library.files, accept=["gull", "tern"], reject=["kelp"])
        outline = Outline("gull", Area.of(np.tri(24, 32, dtype=bool)))
        library.change_outlines({file: [outline] for file in library.files[::10]})
        saving = min(seconds(save_work, library, file) for _ in range(3))
        other = Library(stores_in(root / f"other-{size}"), folder)
        taken[size] = saving, seconds(load_work, other, file)
        assert other.word_counts() == library.word_counts()
        print(f"{size:,} photos: save {saving:.2f} s, load {taken[size][1]:.2f} s, ", end="")
        print(f"{file.stat().st_size / size:.0f} bytes a photo", flush=True)
    print("ten times the photos:", np.divide(taken[count], taken[count // 10]).round(1))


def kills(root, count):
    os.environ["PATCHWORD_HOME"] = str(root / "home")
    done = list(kill_syncs(root / "photos", count, random.Random(0), photos=24))
    print(f"{len(done)} kills lost nothing. Files changed before each: {done}")


if __name__ == "__main__":
    parts = {rename: 100_000, work: 10_000, kills: 20}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=[part.__name__ for part in parts])
    parser.add_argument("--count", type=int)
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        part = globals()[chosen.part]
        part(Path(scratch).resolve(), chosen.count or parts[part])
