"""One example finds the rest: the count error from one and three boxes in a photo, and the time.

    python tests/benchmarks/one_example.py [train]

It takes the test photos that have four objects of a word or more, and random ones as examples.
Where a box is offered on no such object, it also rejects the best of those, and counts the right
and the wrong among the other boxes, before and after.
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

CASES = ("cells", "red cell"), ("nwpu", "storage tank"), ("nwpu", "tennis court")
MOST_PHOTOS = 30
# A box with less overlap is on something else. One with more may only be loose.
ASTRAY = 0.25


def offered(finder, examples, rejected=()):
    found = finder.find(examples, rejected)
    return [box for box, score in zip(found.boxes, found.scores, strict=True) if score >= found.cut]


def overlaps(boxes, true):
    return ious(np.reshape(boxes, (-1, 4)), np.array(true))


def right_and_wrong(boxes, true):
    right = (overlaps(boxes, true) >= 0.5).any(axis=0).sum()
    return right, len(boxes) - right


def measure(name, word, part):
    coco, images = read(name, part)
    (number,) = (one["id"] for one in coco["categories"] if one["name"] == word)
    rng, rows, rejections, seconds = np.random.default_rng(0), {1: [], 3: []}, [], []
    for image in images:
        own = (one for one in coco["annotations"] if one["image_id"] == image["id"])
        boxes = [one["bbox"] for one in own if one["category_id"] == number]
        if len(boxes) < 4 or len(seconds) == MOST_PHOTOS:
            continue
        true = [Box.sized(*box) for box in rng.permutation(boxes)]
        finder = SimilarObjects(Places.of_user(), DATA / name / part / image["file_name"])
        for given, counts in rows.items():
            right, wrong = right_and_wrong(offered(finder, true[:given]), true[given:])
            counts.append((given + right + wrong, given + right, len(true)))
        start = time.process_time()
        first = offered(finder, true[:1])
        seconds.append(time.process_time() - start)
        if len(astray := np.flatnonzero(overlaps(first, true).max(axis=1) < ASTRAY)):
            after = offered(finder, true[:1], [first.pop(astray[0])])
            rejections.append([right_and_wrong(each, true[1:]) for each in (first, after)])
    print(f"{word}: {len(seconds)} photos, {np.median(seconds):.2f} s, at most {max(seconds):.2f}")
    for given, counts in rows.items():
        found, right, true = np.array(counts).T
        error, f1 = abs(found - true).sum() / true.sum(), 2 * right.sum() / (found + true).sum()
        print(f"  from {given}: count error {error:.2f}, F1 {f1:.2f}")
    right, wrong = np.reshape(rejections, (-1, 2, 2)).sum(axis=0).T.tolist()
    print(f"  {len(rejections)} rejections, before and after: right {right}, wrong {wrong}")


if __name__ == "__main__":
    for case in CASES:
        measure(*case, sys.argv[1] if sys.argv[1:] else "test")
