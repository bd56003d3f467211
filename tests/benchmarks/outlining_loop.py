"""The clicks that a simulated user needs for twenty nwpu test frames, with the loop and without.

A frame is done at an IoU of 0.85 over the pixels of its things, a wrong word counting as wrong.
The user goes to the point furthest inside the largest error. On a thing, they click it with SAM,
up to three times, and take the outline if it helps. On a false region they remove it. Otherwise
they make one short stroke with the brush or the eraser. Each counts as a click; keys do not.

With the loop, a model trained on captions alone learns after each frame. The user starts from its
regions, sharpened or not, unless they are mostly wrong.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import numpy as np
from clicking import deepest, next_click
from data_sets import DATA
from PIL import Image
from scipy import ndimage

from patchword_core.library import open_library
from patchword_core.options import TrainOptions
from patchword_core.outlines.editing.clicks import encode_file, load_sam
from patchword_core.outlines.editing.edits import Editing, full_size_map
from patchword_core.outlines.editing.loop import IncrementalTrainer
from patchword_core.outlines.editing.prompts import Click
from patchword_core.outlines.geometry.outline import Area, Outline
from patchword_core.places import Places
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores
from patchword_core.workflows.train import train_model

GOAL, MOST_CLICKS, FRAMES = 0.85, 100, 20
WORDS = ["", *(DATA / "nwpu/test-masks/labels.txt").read_text().splitlines()[:-1]]


def stroke(error, x, y, radius):
    """What a brush of this radius can cover of an error, from a point and within 60 pixels."""
    window = np.s_[max(y - 60, 0) : y + 60, max(x - 60, 0) : x + 60]
    parts, _ = ndimage.label(ndimage.distance_transform_edt(error[window]) >= radius)
    path = parts == parts[y - window[0].start, x - window[1].start]
    covered = np.zeros_like(error)
    covered[window] = (ndimage.distance_transform_edt(~path) <= radius) & error[window]
    return covered


class User:
    """`objects` numbers the frame's outlines from 1, and `words` gives each one's class."""

    def __init__(self, encoded, truth):
        self.encoded, self.truth, self.clicks = encoded, truth, 0
        self.objects, self.words = np.zeros(truth.shape, np.int16), [0]

    def start_from(self, library, view):
        words = [0, *(WORDS.index(each.word or "") for each in view.segments)]
        objects = full_size_map(library, view, np.arange(1, len(words))).astype(np.int16)
        found = np.take(words, objects)
        if (found == self.truth)[found > 0].sum() >= 0.5 * (found > 0).sum():
            self.objects, self.words = objects * (found > 0), words

    def iou(self):
        found = np.take(self.words, self.objects)
        return ((found == self.truth) & (found > 0)).sum() / ((found > 0) | (self.truth > 0)).sum()

    def work(self):
        while self.iou() < GOAL and self.clicks < MOST_CLICKS:
            wrong = np.take(self.words, self.objects) != self.truth
            parts, _ = ndimage.label(wrong)
            depth, x, y = deepest(parts == np.bincount(parts[wrong]).argmax())
            word, there = self.truth[y, x], self.objects == self.objects[y, x]
            if not word and wrong[there].mean() > 0.5:
                self.clicks += 1
                self.objects[there] = 0
            elif not self.outline(x, y, wrong, depth):
                self.clicks += 1
                self.paint(stroke(wrong & (self.truth == word), x, y, depth / 3), word)
        return self

    def outline(self, x, y, wrong, depth):
        """On a thing that is missing, or in place of an outline that spills over."""
        before, spilling = self.objects, not self.truth[y, x]
        if spilling:
            own = (self.objects == self.objects[y, x]) & ~wrong
            if (own.sum() > 2 * wrong[self.objects == self.objects[y, x]].sum()) or not own.any():
                return False
            old, (_, x, y) = self.objects == self.objects[y, x], deepest(own)
        elif depth < 5:
            return False
        word, clicks, offer = self.truth[y, x], [Click(x + 0.5, y + 0.5)], None
        things = self.truth == word
        while True:
            offer = self.encoded.outline(clicks, offer)
            mask = offer.area().mask()
            if things[mask].mean() >= 0.8 or len(clicks) == 3:
                break
            x, y, inside = next_click(mask, things & mask)
            clicks.append(Click(x + 0.5, y + 0.5, inside))
        self.clicks, reached = self.clicks + len(clicks), self.iou()
        self.objects = before * ~old if spilling else before.copy()
        self.paint(mask, word)
        if self.iou() <= reached:
            self.objects = before
        return self.objects is not before

    def paint(self, mask, word):
        self.objects[mask] = len(self.words) * bool(word)
        self.words.append(word)

    def outlines(self):
        for number, window in enumerate(ndimage.find_objects(self.objects), 1):
            if window:
                corner = window[0].start, window[1].start
                area = Area.of(self.objects[window] == number, self.truth.shape, corner)
                yield Outline(WORDS[self.words[number]], area)


def run(paths, model, scratch):
    (folder := scratch / "frames").mkdir()
    for path in paths:
        shutil.copy(path, folder)
    library, sam = open_library(Stores(), folder), load_sam(Places.of_user())
    apprentice, totals = IncrementalTrainer(library, Path(shutil.copy(model, scratch))), []
    for path in paths:
        truth = np.asarray(Image.open(DATA / "nwpu/test-masks" / f"{path.name}.png"))
        truth, file = np.where(truth < len(WORDS), truth, 0), path.name
        encoded = encode_file(sam, path, None)
        blank, plain, sharp = (User(encoded, truth) for _ in range(3))
        if apprentice.outline(file):
            plain.start_from(library, library.photo(file).joined)
            change = Editing(library, file).sharpen(encoded)
            sharp.start_from(library, library.photo(file).joined)
            library.undo(change)
        starts = plain.iou(), sharp.iou()
        totals.append([user.work().clicks for user in (blank, plain, sharp)])
        print(file, *totals[-1], "from IoU {:.2f}, sharpened {:.2f}".format(*starts), flush=True)
        library.change_outlines({file: list(sharp.outlines())})
        Editing(library, file).finish(keep_suggested=False)
        apprentice.learn(Progress())
    blank, plain, sharp = np.sum(totals, axis=0)
    print(f"From blank {blank}; with the loop {plain}; with the loop and sharpening {sharp}")
    print(f"Frames that ran out of clicks: {(np.array(totals) >= MOST_CLICKS).sum(axis=0)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--step", type=int, default=6, help="1 takes the first: all airplanes")
    parser.add_argument("--model", type=Path, help="one trained on nwpu's captions alone")
    arguments = parser.parse_args()
    frames = sorted((DATA / "nwpu/test").glob("*.jpg"))[:: arguments.step][:FRAMES]
    with tempfile.TemporaryDirectory() as scratch:
        if (model := arguments.model) is None:
            options = TrainOptions(background="yes", detail="fine")
            model = Path(scratch) / "trained" / "nwpu.patchword"
            train_model(Stores(), [DATA / "nwpu/train"], options).model.save(model)
        # Outlines follow a photo wherever it is copied, so they go into a catalog of their own.
        os.environ["PATCHWORD_HOME"] = scratch
        run(frames, model, Path(scratch))
