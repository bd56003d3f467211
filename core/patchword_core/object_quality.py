"""How far a model's objects can be trusted."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from patchword_core.phrasing import counted, some


@dataclass(frozen=True)
class ObjectScores:
    """Figures for boxes, of which one is right if it has an IoU of 0.5 with a true one of its word.

    `count_error` is the sum over photos and words of |found − true|, over the true total.
    """

    map50: float
    precision: float
    recall: float
    f1: float
    count_error: float


@dataclass(frozen=True)
class WordObjects:
    """One word, as learned from so many `objects` on `photos`, of which some are `finished`."""

    word: str
    objects: int
    photos: int
    finished: int
    scores: ObjectScores | None

    @property
    def why_unmeasured(self) -> str:
        """Why the word has no figures, or "" if it has."""
        if self.scores:
            return ""
        if not self.photos:
            return "The photos that taught it are not at hand."
        if self.photos == 1:
            return "It is on one photo, so none can be held out."
        if not self.finished:
            return "None of its photos is marked finished."
        return "Its photos are too alike to hold any out."


@dataclass(frozen=True)
class ObjectQuality:
    """Figures on the `finished` ones of the `photos` that taught objects, each held out.

    `stuff` are the outlined words that stay regions. Objects are `too_small` if they need more
    detail than the model has. With `only_boxes`, no outline had a shape.
    """

    photos: int
    finished: int
    scores: ObjectScores | None
    words: tuple[WordObjects, ...]
    stuff: tuple[str, ...] = ()
    too_small: bool = False
    only_boxes: bool = False

    def renamed(self, names: Mapping[str, str]) -> "ObjectQuality":
        """The quality under other names. Words that now share a name lose their figures."""
        uses = Counter(names.values())
        words = tuple(
            replace(each, word=names.get(each.word, each.word))
            for each in self.words
            if uses[names.get(each.word, "")] < 2
        )
        return replace(self, words=words, stuff=tuple(names.get(w, w) for w in self.stuff))

    @property
    def verdict(self) -> str:
        """A sentence or two for the user."""
        if not (scores := self.scores):
            return (
                "The objects are unchecked, and their counts may be far off. To measure a word, "
                "outline all the objects on two photos that have it, and mark those finished."
            )
        return (
            f"It finds {scores.recall:.0%} of the objects, and {scores.precision:.0%} of what it "
            f"finds is right. A photo's counts are off by {scores.count_error:.0%}. That is on "
            f"{counted(self.finished, 'finished photo')}, each held out."
        )

    @property
    def notes(self) -> list[str]:
        """What the user should know beside the verdict and the table of words."""
        stuff = f"These stay regions, as they are not separate things: {some(self.stuff)}."
        small = "The objects are small for this model's detail. Train again, with more detail."
        return [*[stuff] * bool(self.stuff), *[small] * self.too_small]
