"""How each of a photo's regions is tinted and labelled."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QColor

from patchword.gui.theme.word_colours import hatchings
from patchword.gui.viewer.overlay import Mark, heat_mark, named_mark
from patchword_core.library import PhotoView
from patchword_core.outlines.geometry.outline import BACKGROUND_LABEL

# A label would hide a region smaller than this, so only each word's largest one gets it anyway.
_SMALLEST_LABELLED = 0.015


def named_marks(view: PhotoView, colour_of: Callable[[str], QColor]) -> tuple[Mark, ...]:
    largest = {each.word: each.id for each in sorted(view.segments, key=lambda each: each.area)}
    words = sorted(view.shares, key=view.shares.__getitem__, reverse=True)
    hatching = dict(zip(words, hatchings(list(map(colour_of, words))), strict=True))
    marks, renamed = [], view.renamed
    for segment in view.segments:
        word, label = segment.word, None
        if segment.id in renamed:
            label = f"✓ {word or BACKGROUND_LABEL}"
        elif segment.area >= _SMALLEST_LABELLED or largest[word] == segment.id:
            label = word
        marks.append(
            named_mark(label, colour_of(word), hatching[word]) if word else named_mark(label, None)
        )
    return tuple(marks)


def heat_marks(view: PhotoView, word: str) -> tuple[Mark, ...]:
    scores = np.zeros(len(view.segments))
    scores[view.segment_map] = view.heat_map(word)
    return tuple(map(heat_mark, scores.tolist()))
