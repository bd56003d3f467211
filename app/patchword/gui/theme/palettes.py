"""The light and dark themes, and the few tones that carry meaning."""

from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from patchword.gui.state.settings import settings
from patchword.gui.theme.icons import app_icon

APPEARANCE_KEY = "appearance"
Tone = Literal["good", "bad", "warning", "muted", "faint", "accent"]
_Role = QPalette.ColorRole
# Pictures lie on the same neutral dark grey in both themes, so that it tints none of them.
SURROUND, ON_SURROUND, MUTED_ON_SURROUND = QColor("#181818"), QColor("#ececec"), QColor("#a0a0a0")

# Each pair is (light, dark).
_TONES = {
    "good": ("#1a7a3e", "#62c988"),
    "bad": ("#bb2d25", "#ff8a80"),
    "warning": ("#8f5b00", "#edb458"),
    "muted": ("#5e646d", "#a4aab3"),
    "faint": ("#d8dbe0", "#4b5057"),
    "accent": ("#2569c8", "#6aa6f8"),
}
# Fusion outlines boxes in a darker Window colour, which shows in the dark only on a lighter Base.
_SURFACES = {
    (_Role.Window,): ("#f4f5f7", "#212327"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#303339"),
    (_Role.AlternateBase,): ("#f6f7f9", "#34383e"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1d2025", "#e6e8eb"),
    (_Role.PlaceholderText,): ("#6d737c", "#9ba1aa"),
    (_Role.Highlight, _Role.Accent): ("#2569c8", "#3574d0"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (_Role.Link,): _TONES["accent"],
}
_BUTTON = ("#f4f5f7", "#383b41")
_DISABLED_TEXT = ("#9aa0a8", "#7d828b")
# In the dark, Fusion leaves boxes and handles all but invisible, and makes a tab's page too light.
_TICKED = {_Role.Base: "#555a64", _Role.Text: "#ffffff", _Role.WindowText: "#ffffff"}
_DARK_EXCEPTIONS = {
    "QCheckBox": _TICKED,
    "QRadioButton": _TICKED,
    "QScrollBar": {_Role.Button: "#666c76"},
    "QTabWidget": {_Role.Button: "#26292d"},
    "QTabBar": {_Role.Button: "#26292d"},
    # On a tab's page, these would take its colour.
    "QPushButton": {_Role.Button: _BUTTON[True]},
    "QComboBox": {_Role.Button: _BUTTON[True]},
}
_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}


def apply_theme(app: QApplication) -> None:
    """Set the icon, the palette, and Fusion, the one style that can be dark on every system."""
    app.setStyle("Fusion")
    app.setWindowIcon(app_icon())
    set_appearance(str(settings().value(APPEARANCE_KEY, "system")))
    # Queued, because Qt first replaces the palettes with the system's.
    app.styleHints().colorSchemeChanged.connect(_set_palettes, Qt.ConnectionType.QueuedConnection)


def set_appearance(appearance: str) -> None:
    """Switch to "light" or "dark". Any other value follows the system."""
    QApplication.styleHints().setColorScheme(_SCHEMES.get(appearance, Qt.ColorScheme.Unknown))
    QApplication.styleHints().setProperty(APPEARANCE_KEY, appearance)
    _set_palettes()


def is_dark() -> bool:
    return QApplication.palette().window().color().lightnessF() < 0.5


def tone(name: Tone) -> QColor:
    return QColor(_TONES[name][is_dark()])


def surround_palette() -> QPalette:
    """The colours of a view of pictures, and of its scroll bars."""
    palette = QPalette()
    for role in (_Role.Base, _Role.Window):
        palette.setColor(role, SURROUND)
    for role in (_Role.Text, _Role.WindowText):
        palette.setColor(role, ON_SURROUND)
    palette.setColor(_Role.Button, QColor("#555555"))
    return palette


def text_on(colour: QColor) -> QColor:
    """Black or white, whichever has more contrast with `colour`."""
    luminance = (
        0.2126 * colour.redF() ** 2.2
        + 0.7152 * colour.greenF() ** 2.2
        + 0.0722 * colour.blueF() ** 2.2
    )
    return QColor("black" if luminance > 0.18 else "white")


def _set_palettes() -> None:
    """Apply the chosen theme, or else the one that matches the system.

    The system's own accent may be unreadable here, such as black. A system that is neither light
    nor dark, as with high contrast, keeps its colours.
    """
    hints = QApplication.styleHints()
    scheme = _SCHEMES.get(hints.property(APPEARANCE_KEY)) or hints.colorScheme()
    if scheme != Qt.ColorScheme.Dark:
        is_light = scheme == Qt.ColorScheme.Light
        QApplication.setPalette(_palette(dark=False) if is_light else QPalette())
        return
    QApplication.setPalette(_palette(dark=True))
    for widget, colours in _DARK_EXCEPTIONS.items():
        palette = _palette(dark=True)
        for role, colour in colours.items():
            for group in (QPalette.ColorGroup.Active, QPalette.ColorGroup.Inactive):
                palette.setColor(group, role, QColor(colour))
        QApplication.setPalette(palette, widget)  # type: ignore[arg-type]


def _palette(dark: bool) -> QPalette:
    palette = QPalette(QColor(_BUTTON[dark]), QColor(_SURFACES[_Role.Window,][dark]))
    for roles, colours in _SURFACES.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_DISABLED_TEXT[dark]))
    return palette
