"""Learns your own words from captioned photos. Public is what `__all__` lists, and no more."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from patchword_core.errors import PatchwordError
from patchword_core.records import Annotation, Segment, WordScore

if TYPE_CHECKING:
    from patchword_core.learning.segments.mlboost import MLBoost
    from patchword_core.learning.words.tree_crf import TreeCRF
    from patchword_core.model.model import Model, load_model
    from patchword_core.outlines.editing.outliner import Outliner
    from patchword_core.workflows.api import segment, train

__all__ = [
    "Annotation",
    "MLBoost",
    "Model",
    "Outliner",
    "PatchwordError",
    "Segment",
    "TreeCRF",
    "WordScore",
    "load_model",
    "segment",
    "train",
]

# ONNX Runtime reads this as it loads. Its own switch comes after it has stored a device id.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, so that commands and workers start without scikit-learn.
_HOMES = {
    "MLBoost": "learning.segments.mlboost",
    "TreeCRF": "learning.words.tree_crf",
    "Model": "model.model",
    "load_model": "model.model",
    "Outliner": "outlines.editing.outliner",
    "segment": "workflows.api",
    "train": "workflows.api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
