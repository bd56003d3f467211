"""Small parts that every screen uses. Whatever a user typed stays plain text in them."""

from patchword.gui.widgets.job_panel import JobPanel
from patchword.gui.widgets.labels import ElidedLabel, Label
from patchword.gui.widgets.messages import confirm, show_error, show_info
from patchword.gui.widgets.text import menu_text, size_text, tooltip

__all__ = [
    "ElidedLabel",
    "JobPanel",
    "Label",
    "confirm",
    "menu_text",
    "show_error",
    "show_info",
    "size_text",
    "tooltip",
]
