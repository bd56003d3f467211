"""Rows and columns of widgets, each built in one call."""

from typing import TypeVar

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

Box = TypeVar("Box", bound=QBoxLayout)
# A widget or a layout, alone or with its stretch factor; a gap in pixels; or None, which is a gap
# that takes the spare room.
Part = QWidget | QLayout | tuple[QWidget | QLayout | None, int] | int | None
# Left, top, right and bottom, or one figure for all four.
Margins = tuple[int, int, int, int] | int | None


def hbox(
    *parts: Part, on: QWidget | None = None, margins: Margins = None, spacing: int = 6
) -> QHBoxLayout:
    """The parts side by side, as the layout of `on` if that is given."""
    return fill(_set_up(QHBoxLayout(), on, margins, spacing), *parts)


def vbox(
    *parts: Part, on: QWidget | None = None, margins: Margins = None, spacing: int = 6
) -> QVBoxLayout:
    """The parts from top to bottom, as the layout of `on` if that is given."""
    return fill(_set_up(QVBoxLayout(), on, margins, spacing), *parts)


def fill(box: Box, *parts: Part) -> Box:
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, int(part is None))
        if item is None:
            box.addStretch(stretch)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QWidget):
            box.addWidget(item, stretch)
        else:
            box.addLayout(item, stretch)
    return box


def _set_up(box: Box, on: QWidget | None, margins: Margins, spacing: int) -> Box:
    box.setSpacing(spacing)
    if margins is not None:
        box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    if on is not None:
        on.setLayout(box)
    return box
