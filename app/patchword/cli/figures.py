"""Quality figures as tables, for train, evaluate and demo."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from patchword.cli import terminal
from patchword_core.figures import NOT_MEASURABLE, findings, how_often_named
from patchword_core.object_quality import ObjectQuality, ObjectScores
from patchword_core.records import Quality, Range, WordQuality
from patchword_core.region_quality import WordRegions

if TYPE_CHECKING:
    from patchword_core.training.mask_scoring import PixelScores
    from patchword_core.workflows.evaluate import Evaluation

_MEASURES = {
    "precision": "Mean precision",
    "recall": "Mean recall",
    "f1": "F1 of those two",
    "n_plus": "Words ever found (N+)",
    "mean_average_precision": "Mean average precision",
    "macro_f1": "Macro-F1",
    "micro_f1": "Micro-F1",
    "hamming_loss": "Hamming loss",
}

_OBJECT_FIGURES = {
    "Precision": "precision",
    "Recall": "recall",
    "F1": "f1",
    "mAP50": "map50",
    "Count error": "count_error",
}


def print_quality(
    quality: Quality, more: list[tuple[str, float, float | None]] | None = None
) -> None:
    headings = ["Word", "Photos", "Scenes", "Precision", "Recall", "Average precision"]
    headings += ["Named when there"] * bool(quality.lower_bounds)
    terminal.print_table(
        headings, [_word_row(word)[: len(headings)] for word in quality.words if word.examples]
    )
    rows = [
        (
            label + ", at least" * (name in quality.lower_bounds),
            getattr(quality.model, name),
            getattr(quality.baseline, name),
        )
        for name, label in _MEASURES.items()
    ]
    terminal.say("")
    terminal.print_table(
        ["Measure", "Model", "Word frequency"],
        [[label, _figure(own), _figure(baseline)] for label, own, baseline in rows + (more or [])],
    )
    if quality.f1_range and "f1" not in quality.lower_bounds:
        terminal.say(
            f"\nF1 is likely to lie from {quality.f1_range[0]:.2f} to {quality.f1_range[1]:.2f}."
        )
    for finding in findings(quality):
        terminal.say(finding)


def print_evaluation(evaluation: "Evaluation") -> None:
    more: list[tuple[str, float, float | None]] = [
        ("MLBoost's top-n score", evaluation.top_n, evaluation.baseline_top_n),
        ("Calibration error", evaluation.calibration_error, None),
    ]
    print_quality(evaluation.quality, more)
    if evaluation.pixels:
        terminal.say("")
        print_pixel_scores(evaluation.pixels)


def print_pixel_scores(pixels: "PixelScores") -> None:
    print_regions(pixels.regions)
    rows = {
        "Pixel accuracy": pixels.pixel_accuracy,
        "Class accuracy": pixels.class_accuracy,
        "Mean IoU": pixels.mean_iou,
        "Background given a word": pixels.background_named,
    }
    terminal.print_table(
        ["Measure", "Regions"],
        [[label, _figure(value)] for label, value in rows.items() if value is not None],
    )


def print_objects(quality: ObjectQuality) -> None:
    terminal.say(f"{quality.verdict}\n")
    rows = [
        [one.word, one.objects, one.photos, *_object_figures(one.scores)] for one in quality.words
    ]
    total = sum(one.objects for one in quality.words)
    if len(rows) > 1:
        rows.append(["All words", total, quality.photos, *_object_figures(quality.scores)])
    terminal.print_table(["Object", "Outlined", "Photos", *_OBJECT_FIGURES], rows)
    reasons = [f"{one.word}: {one.why_unmeasured}" for one in quality.words if not one.scores]
    for line in (*reasons, *quality.notes, ""):
        terminal.say(line)


def print_object_scores(scores: ObjectScores) -> None:
    terminal.print_table(["", *_OBJECT_FIGURES], [["Objects", *_object_figures(scores)]])
    terminal.say("")


def _object_figures(scores: ObjectScores | None) -> list[object]:
    return [_figure(getattr(scores, name, None)) for name in _OBJECT_FIGURES.values()]


def print_regions(words: Sequence[WordRegions]) -> None:
    terminal.print_table(
        ["Region", "Photos", "IoU", "Most confused with", "Cover error"],
        [
            [each.word, each.photos, _figure(each.iou), each.confusion_text, each.cover_text]
            for each in words
        ],
    )
    terminal.say("")


def _word_row(word: WordQuality) -> list[object]:
    figures = [NOT_MEASURABLE, "", ""]
    if word.measurable:
        bound = "at least " * (word.naming_rate < 1)
        figures = [
            bound + _ranged(word.precision, None if bound else word.precision_range),
            _ranged(word.recall, word.recall_range),
            _figure(word.average_precision),
        ]
    return [word.word, word.examples, _figure(word.scenes), *figures, how_often_named(word)]


def _ranged(value: float, likely: Range | None) -> str:
    return _figure(value) + (f" ({likely[0]:.2f}-{likely[1]:.2f})" if likely else "")


def _figure(value: float | None) -> str:
    return "" if value is None else str(value) if isinstance(value, int) else f"{value:.3f}"
