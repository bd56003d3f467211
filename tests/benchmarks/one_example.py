"""One example finds the rest: the count error from one and three boxes in a photo, and the time.

    python tests/benchmarks/one_example.py [train]

It takes the test photos that have four objects of a word or more, and random ones as examples.
"Rejected" also turns down the best wrong box that was offered.
"""

import sys
import time

import numpy as np
from data_sets import DATA
from objects import read

from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.editing.similar import SimilarObjects
from patchword_core.outlines.geometry.areas import ious
from patchword_core.places import Places

CASES = ("cells", "red cell"), ("nwpu", "storage tank")
MOST_PHOTOS = 30


def overlaps(offered, true):
    return ious(np.reshape(offered, (-1, 4)), np.array(true))


def measure(name, word, part):
    coco, images = read(name, part)
    (number,) = (one["id"] for one in coco["categories"] if one["name"] == word)
    rng, rows, seconds = np.random.default_rng(0), {}, []
    for image in images:
        own = (one for one in coco["annotations"] if one["image_id"] == image["id"])
        boxes = [one["bbox"] for one in own if one["category_id"] == number]
        if len(boxes) < 4 or len(seconds) == MOST_PHOTOS:
            continue
        true = [Box(x, y, x + width, y + height) for x, y, width, height in rng.permutation(boxes)]
        finder = SimilarObjects(Places.of_user(), DATA / name / part / image["file_name"])
        start = time.process_time()
        first = finder.find(true[:1]).offered()
        seconds.append(time.process_time() - start)
        wrong = [
            box for box, row in zip(first, overlaps(first, true), strict=True) if row.max() < 0.1
        ]
        for title, given, offered in (
            ("one example", 1, first),
            ("one, and one rejected", 1, finder.find(true[:1], wrong[:1]).offered()),
            ("three examples", 3, finder.find(true[:3]).offered()),
        ):
            right = (overlaps(offered, true[given:]) >= 0.5).any(axis=0).sum()
            rows.setdefault(title, []).append((given + len(offered), given + right, len(true)))
    print(f"{word}: {len(seconds)} photos, {np.median(seconds):.2f} s, at most {max(seconds):.2f}")
    for title, counts in rows.items():
        found, right, true = np.array(counts).T
        error, f1 = abs(found - true).sum() / true.sum(), 2 * right.sum() / (found + true).sum()
        print(f"  {title}: count error {error:.2f}, F1 {f1:.2f}")


if __name__ == "__main__":
    for case in CASES:
        measure(*case, sys.argv[1] if sys.argv[1:] else "test")
