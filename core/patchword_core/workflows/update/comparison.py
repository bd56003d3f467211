"""How a model's successor differs from it, in sentences, and whether it may take its place."""

from typing import NamedTuple

from patchword_core.phrasing import counted, some
from patchword_core.predictions import Lexicon
from patchword_core.records import Quality, WordQuality
from patchword_core.vocabulary.hierarchy import leaf
from patchword_core.vocabulary.spelling import word_key

_FIGURES = {"recall": "True words found", "precision": "Suggestions that are right"}
# The falls, in points, from which the user decides: of F1, of a figure whose fall may have another
# cause, and of precision or recall alone.
_FALL, _FALL_IN_DOUBT, _FALL_OF_A_PART = 1, 5, 10


class Comparison(NamedTuple):
    """`doubt` says why the successor should not be used unasked, and is "" if it may be."""

    changes: tuple[str, ...]
    doubt: str


def compare(before: Quality, after: Quality) -> Comparison:
    """Compare two models' words, as scored on the same photos."""
    scenes, changes = after.scenes or after.photos, []
    falls = {
        name: _points(getattr(before.model, name)) - _points(getattr(after.model, name))
        for name in ("f1", *_FIGURES)
    }
    for name, title in _FIGURES.items():
        was, now = getattr(before.model, name), getattr(after.model, name)
        line = _change(title, was, now)
        if name in after.lower_bounds:
            line += " These are lower bounds, as captions leave right words out."
        elif _is_clear(now - was, scenes):
            line += " That is more than chance would explain."
        elif falls[name]:
            line += f" With {counted(scenes, 'scene')} to test on, chance could explain that."
        changes.append(line)
    earlier = {word_key(one.word): one for one in before.words}
    gains = {one.word: _clear_gain(earlier.get(word_key(one.word)), one) for one in after.words}
    for title, words in (
        ("New words", [word for word in gains if word_key(word) not in earlier]),
        ("Found clearly more often", [word for word, gain in gains.items() if gain > 0]),
        ("Found clearly less often", [word for word, gain in gains.items() if gain < 0]),
    ):
        if words:
            changes.append(f"{title}: {some([*map(leaf, words)], 6)}.")
    # Finding more of what the captions leave out lowers an F1 that is only a bound.
    is_excused = "f1" in after.lower_bounds and falls["recall"] < 0
    is_worse = falls["f1"] >= (_FALL_IN_DOUBT if is_excused else _FALL) or any(
        falls[name] >= _FALL_OF_A_PART for name in _FIGURES if name not in after.lower_bounds
    )
    return Comparison(tuple(changes), "It did worse on the same photos." * is_worse)


def compare_regions(before: Lexicon, after: Lexicon) -> Comparison:
    """Compare the objects, or else the regions. Each model has its own outlined photos."""
    old, new = before.regions, after.regions
    if old.objects and old.objects.scores and new.objects and new.objects.scores:
        title, was, now = "Objects (F1)", old.objects.scores.f1, new.objects.scores.f1
    elif old.mean_iou is not None and new.mean_iou is not None:
        title, was, now = "Overlap with your outlines", old.mean_iou, new.mean_iou
    else:
        return Comparison((), "")
    line = f"{_change(title, was, now)} Each was tested on the photos that were outlined by then."
    is_worse = _points(was) - _points(now) >= _FALL_IN_DOUBT
    return Comparison((line,), "It matches your outlines less well." * is_worse)


def _points(share: float) -> int:
    return round(100 * share)


def _change(title: str, was: float, now: float) -> str:
    if _points(was) == _points(now):
        return f"{title}: {_points(now)}%, as before."
    return f"{title}: {'rose' if now > was else 'fell'} from {_points(was)}% to {_points(now)}%."


def _is_clear(gain: float, scenes: float) -> bool:
    """Whether the gain exceeds chance. A share of n scenes has a standard error of up to ½/√n."""
    return gain**2 * scenes > 1


def _clear_gain(before: WordQuality | None, after: WordQuality) -> float:
    """The change in a word's recall, or 0 where chance could explain it."""
    gain = after.recall - before.recall if before and after.measurable else 0.0
    return gain * _is_clear(gain, after.scenes or after.examples)
