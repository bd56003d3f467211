"""Inputs for forms."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QAction, QFocusEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLineEdit,
    QMenu,
    QPushButton,
    QRadioButton,
    QSpinBox,
    QStyle,
    QWidget,
)

from patchword.gui.theme import icon
from patchword.gui.widgets.layouts import hbox, vbox
from patchword.gui.widgets.text import Label, menu_text
from patchword_core.phrasing import counted

Value = TypeVar("Value")


def button(text: str, act: Callable[[], object], icon_name: str | None = None) -> QPushButton:
    result = QPushButton(text, autoDefault=False)
    if icon_name:
        result.setIcon(icon(icon_name))
    result.clicked.connect(lambda: act())
    return result


def add_choice(menu: QMenu, text: str, is_chosen: bool, act: Callable[[], object]) -> QAction:
    """Add one of several alternatives to a menu that is filled afresh each time it opens."""
    entry = menu.addAction(menu_text(text), act)
    entry.setCheckable(True)
    entry.setChecked(is_chosen)
    return entry


class Dropdown(QComboBox, Generic[Value]):
    def __init__(self, titles: Mapping[Value, str], current: Value) -> None:
        super().__init__()
        self._values = list(titles)
        self.addItems(list(titles.values()))
        if current not in titles:
            self._values.append(current)
            self.addItem(str(current))
        self.choose(current)

    def value(self) -> Value:
        return self._values[self.currentIndex()]

    def choose(self, value: Value) -> None:
        self.setCurrentIndex(self._values.index(value))


class Options(QWidget, Generic[Value]):
    """Radio buttons, each with a title and a line of explanation."""

    changed = Signal()

    def __init__(self, options: Mapping[Value, tuple[str, str]], current: Value) -> None:
        super().__init__()
        self.buttons: dict[Value, QRadioButton] = {}
        column = vbox(on=self, margins=0, spacing=0)
        indent = self.style().pixelMetric(QStyle.PixelMetric.PM_ExclusiveIndicatorWidth) + 6
        for value, (title, explanation) in options.items():
            self.buttons[value] = radio = QRadioButton(menu_text(title))
            radio.setChecked(value == current)
            radio.setAccessibleDescription(explanation)
            radio.toggled.connect(self._announce)
            note = Label(explanation, role="muted", wrap=True)
            note.setContentsMargins(indent, 0, 0, 7)
            column.addWidget(radio)
            column.addWidget(note)

    def value(self) -> Value:
        return next(value for value, radio in self.buttons.items() if radio.isChecked())

    def _announce(self, checked: bool) -> None:
        if checked:
            self.changed.emit()


class AutomaticNumber(QSpinBox):
    """A number field whose step below its range reads "Automatic"."""

    def __init__(self, least: int, most: int, current: int | None = None) -> None:
        super().__init__(minimum=least - 1, maximum=most)
        self.setSpecialValueText("Automatic")
        self.setValue(current or self.minimum())
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("Automatic") + 40)

    def number(self) -> int | None:
        return None if self.value() == self.minimum() else self.value()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        # Typing a number should replace the word, also after a click.
        QTimer.singleShot(0, self, self.selectAll)


class PathField(QWidget):
    """A path to type, with a button that calls `browse`."""

    def __init__(self, browse: Callable[[], object], placeholder: str = "") -> None:
        super().__init__()
        self.edit = QLineEdit(placeholderText=placeholder)
        self.browse = button("Choose…", browse)
        layout = hbox(self.edit, self.browse)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.setFocusProxy(self.edit)

    def path(self) -> Path | None:
        """The typed path. A relative one starts at home, as a window has no current folder."""
        typed = self.edit.text().strip().strip('"')
        return Path.home() / os.path.expanduser(typed) if typed else None  # noqa: PTH111

    def set_path(self, path: Path | None) -> None:
        self.edit.setText(str(path or ""))


class ScopeBox(QCheckBox):
    """A tick box that limits a dialog to `shown`, the photos that a search or filter left."""

    def __init__(self, shown: Sequence[str] | None) -> None:
        super().__init__(f"Only the {counted(len(shown or ()), 'photo')} now shown")
        self._shown = shown
        if not shown:
            self.hide()

    def files(self) -> Sequence[str] | None:
        return self._shown if self.isChecked() else None
