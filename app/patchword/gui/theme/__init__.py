"""Colours and icons, in light and dark."""

from patchword.gui.theme.icons import app_icon, icon, swatch
from patchword.gui.theme.palettes import apply_theme, is_dark, set_appearance, text_on, tone
from patchword.gui.theme.word_colours import word_colour

__all__ = [
    "app_icon",
    "apply_theme",
    "icon",
    "is_dark",
    "set_appearance",
    "swatch",
    "text_on",
    "tone",
    "word_colour",
]
