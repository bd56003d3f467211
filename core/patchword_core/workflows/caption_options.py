"""The choices about captions, for front ends that must start quickly."""

from patchword_core.files.captions.languages import LANGUAGES
from patchword_core.files.captions.options import BySource, CaptionOptions, SourceKind, Style

__all__ = ["LANGUAGES", "BySource", "CaptionOptions", "SourceKind", "Style"]
