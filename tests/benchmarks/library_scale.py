"""Scan, annotate, open and review at two sizes of folder.

    python tests/benchmarks/library_scale.py [--photos 100000] [--cpu-time]

The photos are 32×24 noise and the model is made up, with 1,000 words, so that what is measured is
all that grows with the folder: listing, identity, the cache, the catalog and the index. One photo
in twenty has a caption. Each stage runs in a process of its own, whose peak memory is shown.
The second pass is short, so it is the quickest of three.
"""

import argparse
import os
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
from made_up_library import LEXICON, USUAL, prediction, write_captions
from measuring import in_own_process, peak_megabytes
from PIL import Image

from patchword_core.folder.captions.scan import scan_folder
from patchword_core.library import Library
from patchword_core.places import Places
from patchword_core.store.stores import Stores
from patchword_core.workflows.annotate import annotate_folder
from support.made_up import MadeUpDescriber

QUERIES = ("word0", "word0 word1 -word2", "word500", "-word0")


class MadeUpModel(MadeUpDescriber):
    """Chooses about five words a photo, the first words most often. It is its own extractor."""

    key, max_side = "made-up", 32
    lexicon = LEXICON

    @property
    def extractor(self):
        return self

    def describe(self, image):
        return {"seed": np.array(zlib.crc32(image.pixels.tobytes()))}

    def predict(self, features):
        return [self._one(np.random.default_rng(int(photo["seed"]))) for photo in features]

    def _one(self, rng):
        return prediction(rng.normal(USUAL, 2), rng)


def draw(folder, numbers):
    for number in numbers:
        path = folder / f"roll{number % 100:02}" / f"{number:06}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.random.default_rng(number).integers(0, 256, (24, 32, 3), "u1")).save(
            path
        )
        yield path.relative_to(folder).as_posix()


def timed(work):
    clock = time.process_time if "--cpu-time" in sys.argv else time.perf_counter
    start = clock()
    result = work()
    return clock() - start, result


def scan(folder):
    return {"scan, s": timed(lambda: scan_folder(Stores(), folder))[0]}


def annotating(folder):
    return timed(
        lambda: sum(
            done.fresh for done in annotate_folder(Stores(), folder, MadeUpModel(), workers=1)
        )
    )


def annotate(folder):
    first, photos = annotating(folder)
    second, again = min(annotating(folder) for _ in range(3))
    assert again == 0
    return {
        "annotate, s": first,
        "second pass, s": second,
        "second pass, % of first": 100 * second / first,
        "catalog, bytes a photo": size_of(Places.of_user().data) / photos,
        "cache, bytes a photo": size_of(Places.of_user().cache) / photos,
    }


def browse(folder):
    figures = {}
    figures["open, s"], library = timed(lambda: Library(Stores(), folder))
    figures["recognise files, s"], _ = timed(library.recognise)
    figures["read captions after that scan, s"], _ = timed(library.read_captions)
    figures["build the index, s"], _ = timed(library.word_counts)
    middle = library.files[len(library.files) // 2]
    quick = {
        "slowest search": max(timed(lambda q=query: library.search(q))[0] for query in QUERIES),
        "view one photo": timed(lambda: library.photo(middle))[0],
        "accept one word": timed(lambda: library.decide([middle], accept=["word7"]))[0],
        "search after a decision": timed(lambda: library.search(QUERIES[1]))[0],
        "word counts": timed(library.word_counts)[0],
        "reject in 1,000 photos": timed(
            lambda: library.decide(library.files[:1000], reject=["word0"])
        )[0],
    }
    return figures | {f"{name}, ms": 1000 * seconds for name, seconds in quick.items()}


def grow(folder):
    list(draw(folder, range(10**6, 10**6 + 100)))
    seconds, computed = annotating(folder)
    return {
        "add 100 photos, s": seconds,
        "add 100 photos, computed": computed,
        "add 100 photos, read captions, s": timed(Library(Stores(), folder).read_captions)[0],
    }


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*.sqlite"))


def with_memory(stage, folder):
    return stage(folder) | {f"{stage.__name__}, peak MB": peak_megabytes()}


def measure(photos):
    figures = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["PATCHWORD_HOME"] = scratch
        folder = Path(scratch, "photos")
        write_captions(folder, list(draw(folder, range(photos))))
        for stage in (scan, annotate, browse, grow):
            figures |= in_own_process(with_memory, stage, folder)
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=int, default=100_000, help="the larger size")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    photos = parser.parse_args().photos
    small, large = measure(photos // 10), measure(photos)
    print(f"| | {photos // 10:,} photos | {photos:,} photos | ratio |\n|---|--:|--:|--:|")
    for name, value in large.items():
        print(f"| {name} | {small[name]:,.2f} | {value:,.2f} | {value / small[name]:.1f} |")


if __name__ == "__main__":
    main()
