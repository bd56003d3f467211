"""What is on offer in one photo beside the model's objects: its doubtful ones, and lookalikes.

The offers follow the user's outlines and rejections.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from patchword_core.arrays import Bools
from patchword_core.library import PhotoObject, PhotoView
from patchword_core.library.objects import unanswered
from patchword_core.outlines.editing.prompts import Box
from patchword_core.outlines.geometry.areas import box_ious

if TYPE_CHECKING:
    from patchword_core.outlines.editing.similar import SimilarObjects

# A candidate that overlaps an object by this IoU is that object.
_TAKEN = 0.3
# The slider goes this far past twice the likely ones.
_SPARE = 10
# A doubtful object is proposed from this score, if that is this share of the photo's best one.
_LEAST_DOUBTFUL, _SHARE_OF_BEST = 0.15, 0.55
_WHOLE_BOX = np.ones((1, 1), bool)


@dataclass(frozen=True)
class Offers:
    """A word's `candidates`, best first. The first `count` are proposed.

    The count `is_chosen` once the user has set it, or answered some of them. The `doubtful`
    ones are a model's, and stay ahead of any lookalikes.
    """

    candidates: Sequence[PhotoObject]
    count: int
    is_chosen: bool = False
    doubtful: Sequence[PhotoObject] = ()

    def proposed(self, view: PhotoView) -> list[PhotoObject]:
        # A newer model may have found some of them since.
        guesses = [one for one in view.objects if one.is_guess]
        return unanswered(_clear_of(self.candidates[: self.count], guesses), view.drawn)

    def with_count(self, count: int) -> "Offers":
        return replace(self, count=count, is_chosen=True)


def first_offers(
    view: PhotoView, found: Sequence[PhotoObject], words: Collection[str]
) -> dict[str, Offers]:
    """The offers for some words that are expected, from all that a detector `found`, best first.

    A word with few examples scores too low for a photo taken at random, but not for one that
    follows a photo with that word.
    """
    left, offers = _clear_of(found, view.objects), dict[str, Offers]()
    for word in dict.fromkeys(one.word for one in left if one.word in words):
        own = [one for one in left if one.word == word]
        count = sum(o.score >= max(_LEAST_DOUBTFUL, _SHARE_OF_BEST * found[0].score) for o in own)
        offers[word] = Offers(own[: 2 * count + _SPARE], count, doubtful=own[:count])
    return offers


def updated_offers(
    finder: "SimilarObjects",
    view: PhotoView,
    words: Sequence[str],
    earlier: Mapping[str, Offers],
) -> dict[str, Offers]:
    """The offers, with lookalikes of those `words` that are outlined. No two share a thing."""
    offers, taken = {}, list(view.objects)
    for word in words:
        if any(one.word == word and not one.is_guess for one in view.objects):
            offers[word] = _offers(finder, view, word, taken, earlier.get(word))
            taken += offers[word].proposed(view)
    for word, its in earlier.items():
        if word not in words:
            count = len(_clear_of(its.candidates[: its.count], taken))
            offers[word] = replace(its, candidates=_clear_of(its.candidates, taken), count=count)
    return offers


def _offers(
    finder: "SimilarObjects",
    view: PhotoView,
    word: str,
    taken: Sequence[PhotoObject],
    earlier: Offers | None,
) -> Offers:
    own, frame = [one for one in view.objects if not one.is_guess], view.objects[0].frame
    examples = [Box.sized(*one.box) for one in own if one.word == word]
    others = [Box.sized(*one.box) for one in own if one.word != word]
    denied = [
        Box.sized(*each.area.box_on(frame))
        for each in view.drawn
        if each.denied and each.kind == "box" and each.word == word
    ]
    found = finder.find(examples, others + denied)
    candidates = [
        PhotoObject(word, score, (box.left, box.top, box.width, box.height), frame, mask=_WHOLE_BOX)
        for box, score in zip(found.boxes, found.scores, strict=True)
    ]
    doubtful = unanswered(_clear_of(earlier.doubtful, taken), view.drawn) if earlier else []
    candidates = _clear_of(candidates, [*taken, *doubtful])
    count = likely = len(doubtful) + sum(one.score >= found.cut for one in candidates)
    candidates = [*doubtful, *candidates]
    is_chosen = bool(denied) or (earlier is not None and earlier.is_chosen)
    if any(one.word == word for one in view.guesses) and not is_chosen:
        # A model that finds this word here knows better, and the slider is there if it does not.
        count = len(doubtful)
    elif earlier and (is_chosen or (earlier.count and not earlier.proposed(view))):
        # The user has begun to check them, so they hold still. Those that now fall short go.
        left = earlier.proposed(view)
        left = list(compress(left, _overlapping(left, candidates[: max(likely, earlier.count)])))
        candidates = [*left, *_clear_of(candidates, left)]
        count, is_chosen = len(left), True
    elif denied:
        count = len(doubtful)
    return Offers(candidates[: 2 * max(likely, count) + _SPARE], count, is_chosen, doubtful)


def _clear_of(some: Sequence[PhotoObject], others: Sequence[PhotoObject]) -> list[PhotoObject]:
    return list(compress(some, ~_overlapping(some, others)))


def _overlapping(some: Sequence[PhotoObject], others: Sequence[PhotoObject]) -> Bools:
    ious = box_ious(np.array([one.box for one in some]), np.array([one.box for one in others]))
    return np.asarray((ious >= _TAKEN).any(axis=1))
