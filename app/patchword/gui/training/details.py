"""A model's held-out figures for objects, words and regions, beside those of guessing."""

from collections.abc import Sequence
from operator import attrgetter
from typing import TypeVar

from PySide6.QtWidgets import QTabWidget, QWidget

from patchword.gui.theme import tone
from patchword.gui.widgets.cards import Figure, Figures
from patchword.gui.widgets.layouts import vbox
from patchword.gui.widgets.table import Column, RecordModel, RecordTable
from patchword.gui.widgets.text import Label, percent
from patchword_core.figures import NOT_MEASURABLE, basis, findings, how_often_named, span
from patchword_core.object_quality import ObjectQuality, WordObjects
from patchword_core.phrasing import counted
from patchword_core.predictions import Lexicon
from patchword_core.records import Quality, WordQuality
from patchword_core.region_quality import RegionQuality, WordRegions

Row = TypeVar("Row")
_OF_WORDS = {
    "precision": ("Precision", "its words that are right"),
    "recall": ("Recall", "true words that it finds"),
    "f1": ("Overall (F1)", "the two in one figure"),
    "mean_average_precision": ("Search (mAP)", "right photos come first"),
}
_OF_OBJECTS = {
    "recall": ("Found", "true objects that it finds"),
    "precision": ("Right", "its objects that are right"),
    "count_error": ("Count error", "how far a photo's counts are off"),
}
_HOW_TO_CHECK = "“Check the regions” teaches them with about two minutes of questions."


class Details(QTabWidget):
    def __init__(self, quality: Quality, lexicon: Lexicon) -> None:
        super().__init__()
        regions = lexicon.regions
        if regions.objects:
            self.addTab(_objects(regions.objects), "Objects")
        self.addTab(_words(quality), "Words")
        overlap = "unchecked" if regions.mean_iou is None else f"IoU {regions.mean_iou:.2f}"
        self.addTab(_regions(regions), f"Regions: {overlap}")


def _page(
    figures: Sequence[Figure],
    notes: Sequence[str],
    columns: Sequence[Column[Row]],
    rows: Sequence[Row],
) -> QWidget:
    table = RecordTable(RecordModel([Column("Word", attrgetter("word")), *columns]), 1)
    table.records.set_rows(rows)
    texts = (Label(note, wrap=True) for note in notes)
    vbox(Figures(figures), *texts, (table, 1) if rows else None, on=(page := QWidget()), spacing=8)
    return page


def _count(title: str, name: str, meaning: str = "") -> Column[Row]:
    number = attrgetter(name)
    return Column(
        title,
        lambda row: "" if number(row) is None else f"{number(row):,}",
        lambda row: number(row) or 0,
        6,
        meaning=meaning,
    )


def _words(quality: Quality) -> QWidget:
    def headline(name: str) -> Figure:
        title, meaning = _OF_WORDS[name]
        shown = percent(getattr(quality.model, name))
        if name in quality.lower_bounds:
            shown = f"≥ {shown}"
        elif name == "f1" and quality.f1_range:
            meaning = f"likely {span(quality.f1_range)}"
        guessing = percent(getattr(quality.baseline, name))
        return Figure(shown, title, f"{meaning}\nguessing: {guessing}")

    columns: list[Column[WordQuality]] = [
        _count("Photos", "examples"),
        _count("Scenes", "scenes", "How many independent scenes those are from. A burst is one."),
        _share("precision", "Of the photos that the model gave this word, how many have it."),
        _share("recall", "Of the photos that have this word, how many the model found."),
    ]
    if quality.lower_bounds:
        meaning = "How often the captions name this word when it is in the photo."
        columns.append(
            Column("Named", how_often_named, attrgetter("naming_rate"), 6.5, meaning=meaning)
        )
    figures = [headline(name) for name in _OF_WORDS if quality.measured]
    tested = [f"{basis(quality)} Guessing picks the commonest words."] * quality.measured
    return _page(figures, [*tested, *findings(quality)], columns, quality.words)


def _share(figure: str, meaning: str) -> Column[WordQuality]:
    def text(word: WordQuality) -> str:
        likely = getattr(word, f"{figure}_range")
        shown = percent(getattr(word, figure)) + (f" ({span(likely)})" if likely else "")
        if figure == "precision" and word.naming_rate < 1:
            shown = f"at least {percent(word.precision)}"
        return shown if word.measurable else NOT_MEASURABLE

    return Column(
        figure.title(),
        text,
        lambda word: getattr(word, figure) if word.measurable else -1,
        10.4,
        colour=lambda word: None if word.measurable else tone("muted"),
        meaning=f"{meaning} In brackets is its likely range.",
    )


def _objects(quality: ObjectQuality) -> QWidget:
    def share(figure: str) -> Column[WordObjects]:
        return Column(
            _OF_OBJECTS[figure][0],
            lambda word: percent(getattr(word.scores, figure)) if word.scores else "",
            lambda word: getattr(word.scores, figure, -1),
            7.5,
        )

    columns: list[Column[WordObjects]] = [_count("Outlined", "objects"), _count("Photos", "photos")]
    columns += map(share, _OF_OBJECTS)
    if not all(word.scores for word in quality.words):
        columns.append(Column("Why it has no figures", attrgetter("why_unmeasured")))
    if not (scores := quality.scores):
        return _page([], [quality.verdict], columns, quality.words)
    figures = [Figure(percent(getattr(scores, name)), *_OF_OBJECTS[name]) for name in _OF_OBJECTS]
    tested = (
        f"Tested on {counted(quality.finished, 'finished photo')}, each held out. An object is "
        f"right if its box overlaps yours by half. F1 is {scores.f1:.2f}, and mAP50 "
        f"{scores.map50:.2f}."
    )
    return _page(figures, [tested], columns, quality.words)


def _regions(quality: RegionQuality) -> QWidget:
    columns: list[Column[WordRegions]] = [
        _count("Outlined", "photos"),
        Column(
            "Overlap (IoU)",
            lambda each: f"{each.iou:.2f}",
            attrgetter("iou"),
            8.5,
            meaning="The area that the regions and your outlines share, over the area of either.",
        ),
        Column(
            "Most confused with",
            attrgetter("confusion_text"),
            meaning="In brackets is its part of all this word's wrong pixels.",
        ),
        Column(
            "Cover error",
            attrgetter("cover_text"),
            lambda each: each.cover_error or 0,
            8,
            meaning="How far the word's share of one photo is from the truth, on average.",
        ),
    ]
    notes = [*quality.notes, *[_HOW_TO_CHECK] * (not quality.answers + quality.outlined)]
    return _page([], notes, columns, quality.words)
