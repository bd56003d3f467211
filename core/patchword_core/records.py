"""Results, as programs and `--json` see them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from patchword_core.arrays import Floats, Ints

# The lowest and highest that a figure is likely to be.
Range = tuple[float, float]
# With fewer independent scenes than this, figures are not shown.
FEWEST_SCENES = 5


@dataclass(frozen=True)
class WordScore:
    word: str
    score: float


@dataclass(frozen=True)
class Segment:
    """One piece of a photo's cut.

    `area` is its share of the photo, and `box` is (x, y, width, height) in upright, full-size
    pixels. `labels` holds its five best words. `word` is its name, or None when it resembles
    nothing learned or is `background`, which means that it shows none of the words.
    """

    id: int
    area: float
    box: tuple[int, int, int, int]
    labels: tuple[WordScore, ...]
    word: str | None
    background: bool = False


@dataclass(frozen=True)
class Detection:
    """One object that a model found. `box` is (x, y, width, height), in a `Segment`'s pixels."""

    word: str
    score: float
    box: tuple[int, int, int, int]


@dataclass(frozen=True, eq=False)
class Annotation:
    """What a model sees in one photo.

    `words` is the chosen set, best first, and `scores` covers the whole vocabulary.
    `segment_map` holds each pixel's segment id at a reduced size. Row `id` of `distributions`
    is that segment's distribution over the vocabulary, in the order of `scores`. `objects` are
    best first, and empty for a model that learned none. A clip's segments and objects are those
    of the frame `frame_time` seconds into it.
    """

    width: int
    height: int
    words: tuple[WordScore, ...]
    segments: tuple[Segment, ...]
    scores: Mapping[str, float] = field(repr=False)
    segment_map: Ints = field(repr=False)
    distributions: Floats = field(repr=False)
    objects: tuple[Detection, ...] = ()
    frame_time: float | None = None


@dataclass(frozen=True)
class Problem:
    """A file that could not be used, relative to its folder, and why."""

    file: str
    reason: str


@dataclass(frozen=True)
class WordQuality:
    """One word's figures on photos that training held out. `examples` counts its captions.

    `scenes` counts the groups that those are from. A model from release 0.1 has neither that nor
    the ranges. `naming_rate` is how often the training captions name it when it is there, and 1
    where nothing shows that they leave it out. Below 1, its precision is only a lower bound.
    """

    word: str
    examples: int
    precision: float
    recall: float
    average_precision: float
    baseline_precision: float
    baseline_recall: float
    scenes: int | None = None
    measurable: bool = True
    precision_range: Range | None = None
    recall_range: Range | None = None
    naming_rate: float = 1.0


@dataclass(frozen=True)
class Scores:
    """The standard measures of a model's words.

    `f1` is the field's: the harmonic mean of mean per-word precision and recall.
    """

    precision: float
    recall: float
    f1: float
    n_plus: int
    mean_average_precision: float
    macro_f1: float
    micro_f1: float
    hamming_loss: float


@dataclass(frozen=True)
class EmptyQuality:
    """Figures on the `photos` that show nothing.

    `found` is the share of them that are called probably empty, and `mistaken` the share of the
    other photos that are.
    """

    photos: int
    given_a_word: float
    found: float
    mistaken: float


@dataclass(frozen=True)
class SiteQuality:
    """Figures with each of `count` folders, days or sites held out, over `words` that two share."""

    kind: Literal["folder", "day", "site"]
    count: int
    words: int
    scores: Scores


@dataclass(frozen=True)
class Quality:
    """A model's figures beside those of always guessing the commonest words.

    Where no word is in two scenes, nothing can be held out: `measured` is False, and the model's
    figures are those of choosing no word. `group_by` says what a scene is. Where there were hardly
    any captions and the words were `accepted_in_bulk`, it is not measured either.
    `lower_bounds` names the `model` figures that are too low, as captions leave right words out.
    """

    photos: int
    model: Scores
    baseline: Scores
    words: tuple[WordQuality, ...]
    model_labelled: bool = False
    scenes: int | None = None
    measured: bool = True
    f1_range: Range | None = None
    new_site: SiteQuality | None = None
    empty: EmptyQuality | None = None
    group_by: str = "auto"
    accepted_in_bulk: bool = False
    lower_bounds: tuple[str, ...] = ()


@dataclass(frozen=True)
class Estimate:
    value: float
    range: Range


@dataclass(frozen=True)
class SpotCheck:
    """Figures from the `checked` ones among a folder's random sample of `photos`.

    Each is None until there is a suggestion, or a true word, to count.
    """

    photos: int
    checked: int
    precision: Estimate | None
    recall: Estimate | None


def rounded(value: float) -> float:
    """A score or an area to six significant digits, as JSON gives it."""
    return float(f"{value:.6g}")


def score_records(words: Iterable[WordScore]) -> list[dict[str, object]]:
    return [{"word": each.word, "score": rounded(each.score)} for each in words]


def object_records(objects: Iterable[Detection]) -> list[dict[str, object]]:
    return [{"word": one.word, "score": rounded(one.score), "box": one.box} for one in objects]


def segment_record(segment: Segment) -> dict[str, object]:
    """A segment's record, as `annotate --json` and the jsonl export give it."""
    return {
        "id": segment.id,
        "area": rounded(segment.area),
        "box": segment.box,
        "labels": score_records(segment.labels),
        "word": segment.word,
        "background": segment.background,
    }
