"""Words for photos that have no captions and no trained model."""

from patchword_core.vocabulary.word_lists import parse_words, starter_vocabulary
from patchword_core.workflows.suggest.suggester import Suggester, prepare_suggester

__all__ = ["Suggester", "parse_words", "prepare_suggester", "starter_vocabulary"]
