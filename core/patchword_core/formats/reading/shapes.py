"""What the shapes in every program's files share on their way to outlines."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from patchword_core.arrays import Bools
from patchword_core.errors import UnreadableFile
from patchword_core.formats.reading.figures import Frame
from patchword_core.outlines.geometry.outline import (
    Area,
    Outline,
    OutlineKind,
    ShapeSource,
    word_or_background,
)
from patchword_core.vocabulary.spelling import cleaned

# Each with its label, from bottom to top.
Shapes = Iterator[tuple[Any, Area, OutlineKind]]
# Shapes drawn on a resized copy of the photo still fit it, but not those of a turned one.
_ASPECT_TOLERANCE = 0.02
_MOST_PIXELS = 1_000_000_000
_IGNORED = ("", "__ignore__")
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, OSError)


def is_word(label: str) -> bool:
    """Whether a shape's label is one of its photo's words."""
    return label not in _IGNORED and word_or_background(label) is not None


def shape_source(path: Path, shapes: Callable[[Frame], Shapes]) -> ShapeSource:
    """`shapes` draws them for the upright photo."""

    def outlines(width: int, height: int) -> list[Outline]:
        try:
            found = list(shapes((height, width)))
        except _MALFORMED as error:
            raise UnreadableFile(f"A shape in {path.name} is malformed ({error}).") from error
        except UnreadableFile as error:
            raise UnreadableFile(f"{path.name}: ", error) from error
        return [
            Outline(word_or_background(word), area, kind)
            for label, area, kind in found
            if area and (word := cleaned(str(label or ""))) not in _IGNORED
        ]

    return ShapeSource(path, outlines)


def drawn_on(height: Any, width: Any, photo: Frame) -> Frame:
    """The size that a file's coordinates refer to. Many files leave it out, or give 0."""
    rows, columns = int(float(height or 0)), int(float(width or 0))
    if min(rows, columns) <= 0:
        return photo
    fits = abs(rows * photo[1] / (columns * photo[0]) - 1) <= _ASPECT_TOLERANCE
    if not fits or rows * columns > _MOST_PIXELS:
        raise UnreadableFile(
            f"Its shapes were drawn on an image of {columns} × {rows}, and the upright photo is "
            f"{photo[1]} × {photo[0]}."
        )
    return rows, columns


def mask_of_runs(runs: Sequence[int], frame: Frame) -> Bools:
    """From the lengths of alternating runs along the rows. The first is outside."""
    if sum(runs) != frame[0] * frame[1] or sum(runs) > _MOST_PIXELS:
        raise ValueError("its runs do not add up to its size")
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(frame)


def placed(inside: Bools, left: int, top: int, frame: Frame) -> Area:
    """A small mask at its place in the frame, less what reaches over the edge."""
    rows, columns = max(0, frame[0] - top), max(0, frame[1] - left)
    within = inside[max(0, -top) : rows, max(0, -left) : columns]
    return Area.of(within, frame, (max(0, top), max(0, left)))
