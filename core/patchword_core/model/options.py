"""What the user can choose about training. Light enough for a command's start-up."""

from dataclasses import dataclass
from typing import Literal, get_args

from patchword_core.errors import PatchwordError

FeatureKind = Literal["deep", "classic", "best"]
Segmenter = Literal["ncut", "skimage"]
Form = Literal["default", "paper"]
Vote = Literal["sum", "rank"]
EdgeMeasure = Literal["cooccurrence", "mutual-information"]
GroupBy = Literal["auto", "none", "folder", "day"]
Background = Literal["auto", "yes", "no"]
Detail = Literal["normal", "fine", "tiles"]
Graph = Literal["tree", "dense"]

MAX_SEGMENTS = 64
MAX_CONCEPTS = 2000
MAX_ROUNDS = 100


@dataclass(frozen=True)
class TrainOptions:
    """None means "follow the data". `from_suggestions` lets unreviewed guesses be captions."""

    features: FeatureKind = "deep"
    min_count: int | None = None
    seed: int = 0
    segments: int | None = None
    segmenter: Segmenter = "ncut"
    boosting: Form = "default"
    concepts: int | None = None
    rounds: int | None = None
    vote: Vote | None = None
    crf: Form = "default"
    edge_measure: EdgeMeasure = "cooccurrence"
    graph: Graph = "tree"
    from_suggestions: bool = False
    group_by: GroupBy = "auto"
    background: Background = "auto"
    detail: Detail = "normal"

    def __post_init__(self) -> None:
        for name, kind in (
            ("features", FeatureKind),
            ("segmenter", Segmenter),
            ("group_by", GroupBy),
            ("background", Background),
            ("detail", Detail),
        ):
            if (value := getattr(self, name)) not in get_args(kind):
                raise PatchwordError(f"Choose {' or '.join(get_args(kind))}, not {value!r}.")
        if self.segments is not None and not 1 <= self.segments <= MAX_SEGMENTS:
            raise PatchwordError(f"The segment count must be from 1 to {MAX_SEGMENTS}.")
        if self.seed < 0 or (self.min_count is not None and self.min_count < 1):
            raise PatchwordError("The seed must be 0 or more, and the minimum count 1 or more.")


def default_segments(features: FeatureKind) -> int:
    return 10 if features == "classic" else 16


def default_min_count(photos: int) -> int:
    """The fewest examples from which a word is learned unless the user says otherwise."""
    return 2 if photos < 100 else 3 if photos < 20_000 else 5
