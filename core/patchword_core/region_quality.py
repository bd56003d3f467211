"""How far a model's regions can be trusted."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from patchword_core.object_quality import ObjectQuality
from patchword_core.phrasing import counted, some

# Below this, regions and outlines disagree on more than twice the area that they share.
_POOR_IOU = 1 / 3


@dataclass(frozen=True)
class WordRegions:
    """One word's regions against the outlines on `photos` photos that the model had not seen.

    `confused_with` takes the largest part, `confusion`, of the pixels that the word gets wrong
    either way. `cover_error` is the mean gap between a photo's true and found share, and
    `cover_bias` the mean of found less true; both need photos that are outlined all over.
    """

    word: str
    photos: int
    iou: float
    confused_with: str | None
    confusion: float
    cover_error: float | None
    cover_bias: float | None

    @property
    def confusion_text(self) -> str:
        if not self.confusion:
            return ""
        return f"{self.confused_with or 'no name'} ({self.confusion:.0%})"

    @property
    def cover_text(self) -> str:
        """The cover error as text, in percentage points of the photo's area."""
        return "" if self.cover_error is None else f"±{100 * self.cover_error:.1f} points"


@dataclass(frozen=True)
class RegionQuality:
    """What the regions were learned from, and their figures where outlines allow any.

    `background` says that captions were taken to leave much out. Of the `outlined` photos,
    `complete` are outlined all over. `unplaced` words are in nearly every caption and have no
    outline, so no region gets them. `words` may include "background". `objects` is None for a
    model that learned none.
    """

    background: bool = False
    outlined: int = 0
    complete: int = 0
    answers: int = 0
    unplaced: tuple[str, ...] = ()
    words: tuple[WordRegions, ...] = ()
    mean_iou: float | None = None
    objects: ObjectQuality | None = None

    def renamed(self, names: Mapping[str, str]) -> "RegionQuality":
        """The quality under other names. Words that now share a name lose their figures."""
        uses = Counter(names.values())
        words = tuple(
            replace(
                each,
                word=names.get(each.word, each.word),
                confused_with=names.get(each.confused_with or "", each.confused_with),
            )
            for each in self.words
            if uses[names.get(each.word, "")] < 2
        )
        unplaced = tuple(names.get(word, word) for word in self.unplaced)
        objects = self.objects and self.objects.renamed(names)
        return replace(self, unplaced=unplaced, words=words, objects=objects)

    @property
    def is_poor(self) -> bool:
        return self.mean_iou is not None and self.mean_iou < _POOR_IOU

    @property
    def verdict(self) -> str:
        """A sentence or two for the user."""
        if self.mean_iou is None:
            taught = " Your answers have taught them, but cannot measure them." * bool(self.answers)
            return (
                f"The regions are unchecked, and may be far off.{taught} To measure a word, "
                "outline it on two photos or more and learn from the outlines."
            )
        partial = " Few are outlined all over, so what spills past an outline is not counted."
        poor = " That is a poor match. Outline more photos, or for small things use more detail."
        return (
            f"The regions have a mean IoU of {self.mean_iou:.2f} on "
            f"{counted(self.outlined, 'outlined photo')}, each held out."
            f"{partial * (2 * self.complete < self.outlined)}{poor * self.is_poor}"
        )

    @property
    def notes(self) -> list[str]:
        """All that the user should know of the regions, beside the table of words."""
        background = "Captions were taken to leave much out, so the rest of a photo is background."
        return list(filter(None, [self.verdict, background * self.background, self.unplaced_note]))

    @property
    def unplaced_note(self) -> str:
        if not self.unplaced:
            return ""
        return (
            f"Captions cannot show where a word is if nearly all of them have it, so no region "
            f"is named {some(self.unplaced)}. A few outlines will place them."
        )


def verdict_on(qualities: Collection[RegionQuality]) -> str:
    """The verdict on regions that came from models of these qualities, each given once."""
    verdicts = {quality.verdict for quality in qualities}
    if len(verdicts) > 1 and any(quality.mean_iou is not None for quality in qualities):
        return (
            "The regions come from several models, so no one figure holds for them. Annotate the "
            "folder again to get one."
        )
    return min(verdicts, key=len, default="")
