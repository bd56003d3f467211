"""Words for photos that have no captions and no trained model."""

from patchword_core.workflows.suggest.suggester import (
    Suggester,
    prepare_suggester,
)
from patchword_core.workflows.suggest.word_lists import parse_words, starter_vocabulary

__all__ = [
    "Suggester",
    "parse_words",
    "prepare_suggester",
    "starter_vocabulary",
]
