"""The actions that a simulated user needs to box a folder's objects, with the loop and without.

The folder has no captions and no model. Its photos are taken in name order, each to an F1 of 0.95
at an IoU of 0.5. Each of these is an action: drawing a box, a key for another word, a right click,
a move of the slider, the key that removes all proposals, and the key that finishes the photo. The
user removes the wrong proposals, except a loose one that a new box will replace.

As in the window, the model learns after each photo, and the user waits those few seconds.
"""

import argparse
import json
import time
from collections import defaultdict

import numpy as np
from data_sets import DATA, home_of_its_own, linked
from scipy.optimize import linear_sum_assignment

from patchword_core.library import open_library
from patchword_core.outlines.editing.edits import CORRECTED, Editing
from patchword_core.outlines.editing.loop import IncrementalTrainer
from patchword_core.outlines.editing.offers import updated_offers
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.editing.similar import SimilarObjects
from patchword_core.outlines.geometry.areas import SAME_OBJECT, box_ious
from patchword_core.progress import Progress
from patchword_core.store.stores import Stores

GOAL, FIRST_LEARNED = 0.95, 5


def true_objects(name, part):
    """Each file's (word, box) pairs."""
    coco = json.loads((DATA / name / f"{part}-objects.json").read_text())
    words, found = {each["id"]: each["name"] for each in coco["categories"]}, defaultdict(list)
    for each in coco["annotations"]:
        found[each["image_id"]].append((words[each["category_id"]], tuple(each["bbox"])))
    return {image["file_name"]: found[image["id"]] for image in coco["images"]}


def compared(objects, truth):
    """The objects that are wrong, the true ones that are missing, and the F1."""
    ious = box_ious(np.array([one.box for one in objects]), np.array([box for _, box in truth]))
    alike = [[one.word == word for word, _ in truth] for one in objects]
    fits = (ious >= SAME_OBJECT) & np.reshape(alike, ious.shape).astype(bool)
    own = np.array([not one.is_guess for one in objects])[:, None]
    pairs = zip(*linear_sum_assignment(fits * (2 + ious + 2 * own), maximize=True), strict=True)
    right = {row: column for row, column in pairs if fits[row, column]}
    wrong = [one for row, one in enumerate(objects) if row not in right]
    missing = [one for column, one in enumerate(truth) if column not in right.values()]
    return wrong, missing, 2 * len(right) / (len(objects) + len(truth)) if objects or truth else 1


def loose(wrong, missing):
    """The wrong objects that lie roughly on a missing one of their word, one for each."""
    ious = box_ious(np.array([one.box for one in wrong]), np.array([box for _, box in missing]))
    ious *= np.reshape([[one.word == word for word, _ in missing] for one in wrong], ious.shape)
    pairs = zip(*linear_sum_assignment(ious, maximize=True), strict=True)
    return [wrong[row] for row, column in pairs if ious[row, column] >= CORRECTED]


class User:
    """Works through photos. Only one who `is_helped` is offered lookalikes."""

    def __init__(self, library, is_helped):
        self.library, self.is_helped, self.word = library, is_helped, None

    def finish(self, file, truth, offers):
        """Bring a photo to the goal, and return the number of actions."""
        library, words, actions, finder = self.library, [], 1, None
        while True:
            view = library.photo(file)
            offered = [one for each in offers.values() for one in each.proposed(view)]
            proposed = [one for one in view.objects if one.is_guess] + offered
            wrong, missing, f1 = compared([*view.objects, *offered], truth)
            wrong = [one for one in wrong if one.is_guess]
            if f1 >= GOAL or not (wrong or missing):
                Editing(library, file).finish(proposed)
                return actions
            actions += 1
            if better := self.slide(view, offers, truth, len(wrong) + len(missing)):
                offers = better
                continue
            replaced = loose(wrong, missing)
            wrong = [one for one in wrong if one not in replaced]
            if 2 * len(wrong) + len(replaced) > len(proposed) + 1:
                Editing(library, file).reject_objects(proposed)
            elif wrong:
                Editing(library, file).reject_objects(wrong[-1:])
            else:
                word, box = self.next_to_draw(missing)
                actions, self.word = actions + (word != self.word), word
                Editing(library, file).add_box(word, Box.sized(*box), proposed)
                words = list(dict.fromkeys([word, *words]))
            if self.is_helped and words:
                finder = finder or SimilarObjects(library.stores.places, library.path(file))
                offers = updated_offers(finder, library.photo(file), words, offers)

    def next_to_draw(self, missing):
        """One of middling size, of the word in hand if any of those is left."""
        word = self.word if self.word in dict(missing) else missing[0][0]
        boxes = sorted((box for its, box in missing if its == word), key=lambda b: b[2] * b[3])
        return word, boxes[len(boxes) // 2]

    @staticmethod
    def slide(view, offers, truth, errors):
        """The offers with the slider at its best, if that mends more than one error."""
        for word, latest in list(offers.items())[:1]:
            counts = range(len(latest.candidates) + 1)
            tried = [offers | {word: latest.with_count(count)} for count in counts]
            left = []
            for each in tried:
                offered = [one for its in each.values() for one in its.proposed(view)]
                wrong, missing, _ = compared([*view.objects, *offered], truth)
                left.append(len(wrong) + len(missing))
            if left and min(left) < errors - 1:
                return tried[np.argmin(left)]
        return None


def actions_for(name, part, truths, every):
    """Each photo's actions. With no `every`, nothing is proposed."""
    with home_of_its_own() as scratch:
        library = open_library(Stores(), linked(DATA / name / part, truths, scratch / "photos"))
        user, trainer, seconds = User(library, bool(every)), IncrementalTrainer(library, None), []
        for done, (file, truth) in enumerate(truths.items(), 1):
            yield user.finish(file, truth, trainer.outline(file))
            is_due = every and done >= FIRST_LEARNED and (done - FIRST_LEARNED) % every == 0
            if is_due and done < len(truths):
                start = time.process_time()
                trainer.learn(Progress())
                seconds.append(time.process_time() - start)
        if seconds[1:]:
            print(f"Learning again: {np.median(seconds[1:]):.1f} s, at most {max(seconds[1:]):.1f}")
            print("Held out at the end:", trainer.model.lexicon.regions.objects.scores)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["cells", "apples", "nwpu"])
    parser.add_argument("--part", default="test")
    parser.add_argument("--photos", type=int, help="only the first so many")
    parser.add_argument("--step", type=int, default=1, help="take one photo in so many")
    parser.add_argument("--every", type=int, default=1, help="photos between trainings")
    given = parser.parse_args()
    truths = dict(sorted(true_objects(given.set, given.part).items())[: given.photos : given.step])
    blank, loop = list(actions_for(given.set, given.part, truths, 0)), []
    for actions in actions_for(given.set, given.part, truths, given.every):
        print(len(loop) + 1, blank[len(loop)], actions, f"{time.process_time():.0f} s", flush=True)
        loop.append(actions)
    spans = {"All": np.s_[:], "Before a model": np.s_[:FIRST_LEARNED]}
    for title, span in (spans | {"Second half": np.s_[len(loop) // 2 :]}).items():
        without, helped = sum(blank[span]), sum(loop[span])
        print(f"{title}: from blank {without}, with the loop {helped} ({helped / without:.2f})")
