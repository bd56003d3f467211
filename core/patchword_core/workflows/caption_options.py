"""The choices about captions, for front ends that must start quickly."""

from patchword_core.files.captions.languages import LANGUAGES
from patchword_core.files.captions.options import CaptionOptions, SourceKind, Style

__all__ = ["LANGUAGES", "CaptionOptions", "SourceKind", "Style"]
