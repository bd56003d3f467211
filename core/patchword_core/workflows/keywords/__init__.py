"""Writing a folder's words as XMP keywords, and taking a write back."""

from patchword_core.options import KeywordOptions, SidecarStyle
from patchword_core.workflows.keywords.records import (
    KeywordChange,
    KeywordReport,
)
from patchword_core.workflows.keywords.undoing import plan_undo, undo_keywords
from patchword_core.workflows.keywords.writing import (
    can_embed,
    plan_keywords,
    remember_encoding,
    write_keywords,
)

__all__ = [
    "KeywordChange",
    "KeywordOptions",
    "KeywordReport",
    "SidecarStyle",
    "can_embed",
    "plan_keywords",
    "plan_undo",
    "remember_encoding",
    "undo_keywords",
    "write_keywords",
]
